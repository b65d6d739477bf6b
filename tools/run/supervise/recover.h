/* SPDX-License-Identifier: MIT */

/* Completes a dead process's capture file from its contexts' journals. */

#ifndef VPROF_RECOVER_H
#define VPROF_RECOVER_H

#include "common/record/vprof_journal.h"
#include "sources/capture/append.h"

/* Returns false if the descriptor is not a journal that this version knows. */
bool vprof_journal_read_header(int fd, struct vprof_journal_header *header);

/* Adds the records that the file lacks, and notes the call that was in progress. */
void vprof_recover(struct vprof_appender *appender, const struct vprof_lanes *lanes, int fd);

#endif

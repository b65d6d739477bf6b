/* SPDX-License-Identifier: MIT */

/* Finds all that a program has started.
 *
 * It shares the command's process group, so that it can use the terminal, and
 * so cannot be signalled as a group. What it orphans becomes the command's own
 * child. So may a shell's, across exec, and the two are told apart by a variable.
 */

#ifndef VPROF_DESCENDANTS_H
#define VPROF_DESCENDANTS_H

#include <stdint.h>
#include <sys/types.h>

#include <glib.h>

struct vprof_family {
   pid_t program;      /* 0 once it has been reaped */
   const char *marker; /* NAME=VALUE, which it was started with and nothing else has */
   /* In place of a marker, which a program can wipe: the command's other children, as pid_t. */
   const GArray *strangers;
};

/* The living members, as pid_t. */
GArray *vprof_family_list(const struct vprof_family *family);
/* A member's name, and its CPU time in clock ticks. Returns NULL if it has gone. */
char *vprof_process_name(pid_t pid, uint64_t *cpu_ticks);
/* Signals each, and returns how many there were. */
unsigned vprof_family_signal(const struct vprof_family *family, int number);

#endif

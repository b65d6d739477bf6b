/* SPDX-License-Identifier: MIT */

/* Takes the journals that recording contexts send, and so learns which processes record. */

#ifndef VPROF_JOURNALS_H
#define VPROF_JOURNALS_H

#include <stdint.h>
#include <sys/types.h>

#include "util/error.h"

struct vprof_recorded_process {
   pid_t pid;
   int pidfd;        /* -1 once it is known to have ended */
   bool known;       /* whether the status is */
   int status;       /* as from waitpid() */
   bool ended_first; /* before the command did */
};

struct vprof_received_journal {
   uint64_t stream;
   struct vprof_recorded_process *process;
   int fd; /* -1 once its records must be in the file */
   bool whole;
   uint64_t closed_ns; /* when it was first seen to be, or 0 */
};

struct vprof_journals {
   int socket;
   char *name;
   GPtrArray *processes;
   GHashTable *by_stream; /* the latest of each */
   GPtrArray *open;
   bool has_frames; /* any of them */
};
typedef struct vprof_journals vprof_journals;

/* vprof_journals_finish() must follow, even on failure. */
bool vprof_journals_init(struct vprof_journals *journals, GError **error);
/* Takes those that have come, and learns what it can of processes that have ended. Never waits. */
void vprof_journals_update(struct vprof_journals *journals);
/* Gives a moment to any process that is on its way out: it has no libraries by then. */
void vprof_journals_await(const struct vprof_journals *journals);
/* Whether a process that has not ended has recorded. */
bool vprof_journals_know(const struct vprof_journals *journals, pid_t pid);
/* Says that the command has ended, and that all who run from now on have outlived it. */
void vprof_journals_mark_orphans(struct vprof_journals *journals);
/* The last status of those that is not 0, or 0. */
int vprof_journals_orphan_status(const struct vprof_journals *journals);
/* For a process that the caller has reaped. */
void vprof_journals_set_status(struct vprof_journals *journals, pid_t pid, int status);
const struct vprof_received_journal *vprof_journals_find(const struct vprof_journals *journals,
                                                         uint64_t stream);
void vprof_journals_finish(struct vprof_journals *journals);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(vprof_journals, vprof_journals_finish)

#endif

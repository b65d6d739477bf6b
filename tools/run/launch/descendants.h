/* SPDX-License-Identifier: MIT */

/* Finds all that a program has started.
 *
 * It shares the command's process group, so that it can use the terminal, and
 * so cannot be signalled as a group. What it orphans becomes the command's own
 * child. So may a shell's, across exec, and the two are told apart by a variable.
 */

#ifndef VPROF_DESCENDANTS_H
#define VPROF_DESCENDANTS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include <glib.h>

struct vprof_family {
   pid_t program;      /* 0 once it has been reaped */
   const char *marker; /* NAME=VALUE, which it was started with and nothing else has */
   /* In place of a marker, which a program can wipe: the command's other children, as pid_t. */
   const GArray *strangers;
};

struct vprof_process_facts {
   char name[32];
   uint64_t cpu_ticks;
   bool only_forked; /* it has not called exec */
};

/* All zeros if it has gone. */
struct vprof_process_facts vprof_process_facts(pid_t pid);

/* The living members, as pid_t. */
GArray *vprof_family_list(const struct vprof_family *family);
/* Whether an array of pid_t has this one. */
bool vprof_pids_have(const GArray *pids, pid_t pid);
/* Signals each, and returns how many there were. */
unsigned vprof_family_signal(const struct vprof_family *family, int number);

#endif

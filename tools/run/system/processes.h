/* SPDX-License-Identifier: MIT */

/* Reads /proc: what a process is doing, and all that a program has started.
 *
 * A program shares the command's process group, so that it can use the terminal, and
 * so cannot be signalled as a group. What it orphans becomes the command's own
 * child. So may a shell's, across exec, and the two are told apart by a variable.
 */

#ifndef VPROF_PROCESSES_H
#define VPROF_PROCESSES_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include <glib.h>

struct vprof_process_info {
   pid_t pid, parent;
   char name[32];
   uint64_t cpu_ticks;
   bool dead;
   bool only_forked; /* it has not called exec */
};

struct vprof_family {
   pid_t program;      /* 0 once it has been reaped */
   const char *marker; /* NAME=VALUE, which it was started with and nothing else has */
   /* In place of a marker, which a program can wipe: a list of the command's other children. */
   const GArray *unrelated;
};

/* /proc/PID/NAME, or NULL. The size may be NULL. */
char *vprof_process_file(pid_t pid, const char *name, size_t *size);
/* All zeros if it has gone. */
struct vprof_process_info vprof_process_info(pid_t pid);

/* The living members, as struct vprof_process_info. */
GArray *vprof_family_list(const struct vprof_family *family);
/* All that the command has started so far, as that list. */
GArray *vprof_children_list(void);
bool vprof_processes_have(const GArray *processes, pid_t pid);
/* Signals each member, and returns how many there were. */
unsigned vprof_family_signal(const struct vprof_family *family, int number);

#define vprof_process_at(processes, i) (&g_array_index(processes, struct vprof_process_info, i))

#endif

/* SPDX-License-Identifier: MIT */

/* What an experiment on a program that it starts has in common with one on a running program. */

#ifndef VPROF_RUNNING_H
#define VPROF_RUNNING_H

#include "runner.h"
#include "util/progress.h"

struct vprof_run {
   struct vprof_runner *trial;
   struct vprof_progress progress;
   uint64_t start_ns, deadline_ns;
   uint64_t reserve_ns; /* after the deadline, for ending */
   unsigned looks;

   /* Set by the two functions at the end. */
   struct vprof_experiment *experiment;
   char **(*list_captures)(void *captures);
   void *captures;
};

/* The frame boundary's word may be NULL. */
struct vprof_experiment vprof_run_plan(struct vprof_run *run, bool in_vm, const char *frame_on);
/* Shows the progress, and returns how long to wait before the next time. */
uint64_t vprof_run_tick(struct vprof_run *run);
/* Returns true if the answer is clear, and the same as at the look before. */
bool vprof_run_look_if_due(struct vprof_run *run);
void vprof_run_look_last(struct vprof_run *run);

/* In trial_launch.c and trial_attach.c. */
bool vprof_run_launch(struct vprof_run *run, GError **error);
bool vprof_run_attach(struct vprof_run *run, GError **error);

#endif

/* SPDX-License-Identifier: MIT */

/* The programs that share a host, and how much of it each has. */

#ifndef VPROF_MODEL_PROCESSES_H
#define VPROF_MODEL_PROCESSES_H

#include "profile.h"

struct vprof_process_use {
   uint64_t pid; /* VPROF_NONE if only the host recorded it */
   const char *name;
   const char *selector; /* of the context that has most frames */
   uint64_t contexts;
   double fps;                   /* of that context, or NAN */
   double host_share, gpu_share; /* of the time, or NAN */
};

/* Also for contexts that only the host recorded, which have no process id. */
bool vprof_is_same_program(const struct vprof_recorded_context *a,
                           const struct vprof_recorded_context *b);

/* Over the whole of the context's run. */
struct vprof_process_use vprof_process_use(const struct vprof_recorded_context *context);
/* An array of those for each process of a run, the busiest first. */
GArray *vprof_processes_of_run(const struct vprof_profile *profile, uint64_t run);
int vprof_process_use_compare(const void *a, const void *b);

#endif

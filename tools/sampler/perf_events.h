/* SPDX-License-Identifier: MIT */

/* Samples one thread of another process through perf events. */

#ifndef VPROF_PERF_EVENTS_H
#define VPROF_PERF_EVENTS_H

#include "unwind.h"

struct vprof_perf_event {
   int fd;
   struct perf_event_mmap_page *header;
   size_t size; /* of the data, which follows that */
   bool sees_kernel;
   uint32_t periods;    /* between two samples */
   uint64_t counted_ns; /* of CPU time, at the last sample; or 0 */
};

/* Returns false if it is refused. */
bool vprof_perf_open(struct vprof_perf_event *event, pid_t thread, uint64_t period_ns);
void vprof_perf_slow_down(struct vprof_perf_event *event, uint64_t period_ns, uint32_t periods);
void vprof_perf_close(struct vprof_perf_event *event);

/* Visits each sample that has come. Returns how many were lost. */
uint64_t vprof_perf_read(struct vprof_perf_event *event, uint64_t period_ns,
                         void (*visit)(void *data, const struct vprof_raw_sample *sample),
                         void *data);

#endif

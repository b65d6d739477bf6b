/* SPDX-License-Identifier: MIT */

/* Streams tracks, slices, counters and CPU samples as the packets of a Perfetto trace.
 *
 * A text is sent once and then known by its address, so it must outlive the writer.
 */

#ifndef VPROF_PACKETS_H
#define VPROF_PACKETS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "model/stacks.h"
#include "perfetto.pb-c.h"

#define VPROF_MAX_ARGUMENTS 32

struct vprof_slice {
   uint64_t track, start_ns, duration_ns;
   const char *category, *name;
   bool name_is_temporary; /* it is sent each time, and need not last */
   uint64_t flow;          /* arrows join the slices that have the same one, unless it is 0 */

   unsigned argument_count;
   struct vprof_argument {
      const char *key, *text;
      uint64_t number;
   } arguments[VPROF_MAX_ARGUMENTS];
};

/* Each leaves out what is missing. */
void vprof_slice_add_number(struct vprof_slice *slice, const char *key, uint64_t number);
void vprof_slice_add_text(struct vprof_slice *slice, const char *key, const char *text);

struct vprof_packets *vprof_packets_create(FILE *out);
void vprof_packets_destroy(struct vprof_packets *packets);

/* Each makes a track, and returns its id. The unit is 0 for one of slices. */
uint64_t vprof_packets_process(struct vprof_packets *packets, int32_t pid, const char *name);
uint64_t vprof_packets_thread(struct vprof_packets *packets, int32_t pid, int32_t tid,
                              const char *name);
uint64_t vprof_packets_track(struct vprof_packets *packets, uint64_t parent, const char *name,
                             Perfetto__Counter__Unit unit);

void vprof_packets_slice(struct vprof_packets *packets, const struct vprof_slice *slice);
void vprof_packets_count(struct vprof_packets *packets, uint64_t track, uint64_t at_ns,
                         uint64_t value);
void vprof_packets_sample(struct vprof_packets *packets, int32_t pid, int32_t tid, uint64_t at_ns,
                          const struct vprof_stack_frame *stack);

#endif

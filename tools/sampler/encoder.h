/* SPDX-License-Identifier: MIT */

/* Writes samples as records. Each module, function, stack frame and thread is stated once. */

#ifndef VPROF_ENCODER_H
#define VPROF_ENCODER_H

#include "common/record/vprof_stream.h"
#include "threads.h"

struct vprof_encoder {
   struct vprof_sampling *shared;
   struct iovec ring_memory;
   struct vprof_ring ring;
   uint32_t head;
   uint64_t instance;
   uint32_t generation;

   /* Each gives numbers. */
   GHashTable *modules, *symbols, *frames, *threads;
   GArray *held;        /* samples, until they can be put in order of time */
   uint64_t reached_ns; /* as last stated */
   struct vprof_stream stream;
};

void vprof_encoder_init(struct vprof_encoder *encoder, struct vprof_sampling *shared);
void vprof_encoder_add(struct vprof_encoder *encoder, const struct vprof_raw_sample *sample,
                       const struct vprof_watched_thread *thread,
                       const struct vprof_location *locations, unsigned count);
/* Sends what was added, and says that nothing earlier than the time is to come. */
void vprof_encoder_end_round(struct vprof_encoder *encoder, uint64_t time_ns,
                             struct vprof_sampled_record news, bool is_last);

#endif

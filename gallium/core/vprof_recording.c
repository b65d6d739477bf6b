/* SPDX-License-Identifier: MIT */

#include "vprof_recording.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/hash_table.h"

#include "common/base/vprof_log.h"
#include "common/format/vprof_experiment.h"

struct vprof_recording *
vprof_recording_create(enum vprof_role role, const struct vprof_record_options *options,
                       const struct vprof_destination *destination)
{
   struct vprof_recording *recording = calloc(1, sizeof(*recording));

   if (!recording) {
      vprof_warn("out of memory; nothing is recorded");
      if (destination->fd >= 0)
         close(destination->fd);
      return NULL;
   }

   recording->writer = vprof_writer_create(destination);
   if (!recording->writer) {
      free(recording);
      return NULL;
   }
   recording->references = 1;
   recording->role = role;
   recording->options = *options;
   if (options->level < VPROF_LEVEL_CALLS)
      recording->options.slow_ns = 0;
   snprintf(recording->path, sizeof(recording->path), "%s", destination->name);
   pthread_mutex_init(&recording->stored_lock, NULL);
   return recording;
}

struct vprof_recording *
vprof_recording_hold(struct vprof_recording *recording)
{
   if (recording)
      recording->references++;
   return recording;
}

void
vprof_recording_release(struct vprof_recording *recording)
{
   if (!recording || --recording->references)
      return;
   _mesa_hash_table_u64_destroy(recording->stored);
   pthread_mutex_destroy(&recording->stored_lock);
   vprof_experiment_unmap(recording->experiment);
   vprof_writer_destroy(recording->writer);
   free(recording);
}

bool
vprof_recording_takes(struct vprof_recording *recording, uint64_t frame)
{
   return recording && recording->options.level != VPROF_LEVEL_OFF && !recording->ending &&
          vprof_frame_range_has(recording->options.frames, frame) &&
          vprof_writer_is_open(recording->writer);
}

void
vprof_recording_count(struct vprof_recording *recording, uint64_t frames)
{
   uint64_t most = recording->frames;

   while (frames > most && !atomic_compare_exchange_weak(&recording->frames, &most, frames))
      ;
   if (frames == recording->options.count)
      recording->ending = true;
}

/* SPDX-License-Identifier: MIT */

#include "vprof_guest_samples.h"

#include "common/format/vprof_option_table.h"
#include "common/sample/vprof_sampler.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct vprof_recording *destination; /* held, or NULL */
static uint64_t destination_stream;

static bool
put_block(void *data, enum vprof_lane lane, const uint8_t *block, uint32_t size)
{
   struct vprof_chunk chunk = {
      .stream = destination_stream, .size = size, .unpacked_size = size, .lane = (uint8_t)lane};

   return vprof_writer_put(data, &chunk, block);
}

static void
pass_on(void)
{
   pthread_mutex_lock(&mutex);
   if (destination)
      vprof_sampler_read(put_block, destination->writer);
   pthread_mutex_unlock(&mutex);
}

static void
set_destination(struct vprof_recording *recording, uint64_t stream)
{
   pthread_mutex_lock(&mutex);
   if (recording != destination) {
      vprof_recording_release(destination);
      destination = vprof_recording_hold(recording);
      destination_stream = stream;
      vprof_sampler_restate();
   }
   pthread_mutex_unlock(&mutex);
}

bool
vprof_guest_samples_join(struct vprof_recording *recording, uint64_t stream)
{
   const struct vprof_option_value *rate = &vprof_settings()->sample;
   uint64_t hz = recording->options.slow_ns && !rate->text ? VPROF_SPARING_HZ : rate->number;

   if (!hz || recording->role == VPROF_ROLE_LIVE)
      return false;
   set_destination(recording, stream);
   vprof_sampler_hold(&(struct vprof_sampler_plan){hz, VPROF_LANE_GUEST_CPU, pass_on});
   pass_on();
   return true;
}

void
vprof_guest_samples_leave(void)
{
   vprof_sampler_release();
}

void
vprof_guest_samples_finish(void)
{
   vprof_sampler_finish();
   if (!pthread_mutex_trylock(&mutex)) {
      vprof_recording_release(destination);
      destination = NULL;
      pthread_mutex_unlock(&mutex);
   }
}

void
vprof_guest_samples_abandon(void)
{
   vprof_sampler_abandon();
   destination = NULL;
   pthread_mutex_init(&mutex, NULL);
}

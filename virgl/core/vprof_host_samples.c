/* SPDX-License-Identifier: MIT */

#include "vprof_host_samples.h"

#include <stdlib.h>
#include <unistd.h>

#include "common/sample/vprof_sampler.h"
#include "vprof_host_settings.h"
#include "vprof_recorder.h"

static struct vprof_recorder *oldest;
static pid_t own_pid;

static void
at_exit(void)
{
   /* A helper that the VMM forked has none of our threads. */
   if (getpid() == own_pid)
      vprof_sampler_finish();
}

/* One of a program's contexts carries the samples for all of them. */
static bool
is_carrier(const struct vprof_recorder *recorder)
{
   const struct vprof_recorder *first = oldest;

   while (first->client != recorder->client || first->asked != recorder->asked)
      first = first->next_sampled;
   return first == recorder;
}

static struct vprof_recorder **
link_to(const struct vprof_recorder *recorder)
{
   struct vprof_recorder **link = &oldest;

   while (*link != recorder)
      link = &(*link)->next_sampled;
   return link;
}

void
vprof_host_samples_join(struct vprof_recorder *recorder)
{
   uint64_t hz = vprof_host_settings()->sample_hz;

   if (!hz)
      return;
   if (!own_pid) {
      own_pid = getpid();
      atexit(at_exit);
   }
   *link_to(NULL) = recorder;
   vprof_sampler_hold(&(struct vprof_sampler_plan){hz, VPROF_LANE_HOST_CPU, NULL});
   if (is_carrier(recorder))
      vprof_sampler_restate();
}

void
vprof_host_samples_leave(struct vprof_recorder *recorder)
{
   if (!vprof_host_settings()->sample_hz)
      return;
   if (is_carrier(recorder))
      vprof_sampler_restate();
   *link_to(recorder) = recorder->next_sampled;
   vprof_sampler_release();
}

static bool
send_to_carriers(void *data, enum vprof_lane lane, const uint8_t *block, uint32_t size)
{
   bool taken = true;

   (void)data;
   for (struct vprof_recorder *each = oldest; each; each = each->next_sampled)
      taken &= !is_carrier(each) || vprof_sinks_send(each, lane, block, size);
   return taken;
}

void
vprof_host_samples_deliver(void)
{
   if (oldest)
      vprof_sampler_read(send_to_carriers, NULL);
}

/* SPDX-License-Identifier: MIT */

#include "gain.h"

#include "common/base/vprof_clock.h"

struct load {
   uint64_t most_ns, all_ns;
};

static void
add_stage(struct load *load, uint64_t busy_ns)
{
   load->most_ns = vprof_max(load->most_ns, busy_ns);
   load->all_ns += busy_ns;
}

uint64_t
vprof_modelled_gain_ns(const struct vprof_metric_sums *sums, const struct vprof_saving *saving)
{
   const uint64_t *shares_ns = sums->total.shares_ns;
   uint64_t frame_ns = vprof_metric_mean(sums, VPROF_METRIC_FRAME_NS), guest_ns = 0;
   struct load before = {0}, after = {0};

   if (!sums->frames)
      return 0;
   for (enum vprof_stage stage = 0; stage < VPROF_STAGE_COUNT; stage++) {
      uint64_t busy_ns = vprof_stage_busy_ns(sums, stage);

      busy_ns = vprof_min(vprof_value_or_0(busy_ns), frame_ns);
      add_stage(&before, busy_ns);
      add_stage(&after, vprof_minus(busy_ns, saving->work_ns[stage]));
      if (stage == VPROF_STAGE_GUEST)
         guest_ns = vprof_minus(busy_ns, saving->work_ns[stage]);
   }

   uint64_t asleep_ns =
      (shares_ns[VPROF_LIMIT_IDLE] + shares_ns[VPROF_LIMIT_CAPPED]) / sums->frames;
   uint64_t working_ns = vprof_minus(frame_ns, asleep_ns + saving->latency_ns);
   uint64_t in_turn_ns = vprof_minus(vprof_min(working_ns, before.all_ns), before.most_ns);
   uint64_t then_ns =
      vprof_share(in_turn_ns, after.all_ns - after.most_ns, before.all_ns - before.most_ns);

   then_ns = vprof_minus(vprof_min(then_ns, in_turn_ns + before.most_ns - after.most_ns),
                         vprof_min(saving->overlap_ns, guest_ns));
   return vprof_min(before.most_ns + in_turn_ns - after.most_ns - then_ns + saving->latency_ns,
                    frame_ns - after.most_ns);
}

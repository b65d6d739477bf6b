/* SPDX-License-Identifier: MIT */

#include "vprof_sample.h"

/* How far the pairing of the clocks may be out. */
#define SLACK_NS (1 * VPROF_MS)

/* The shorter way round the counter. */
static int64_t
difference(const struct vprof_timer *timer, vprof_gpu_time to, vprof_gpu_time from)
{
   uint64_t forward = (to.ns - from.ns) & timer->mask;

   return (int64_t)(forward > timer->mask / 2 ? forward | ~timer->mask : forward);
}

static enum vprof_sample_status
place(const struct vprof_timer *timer, vprof_gpu_time stamp, vprof_host_time issued,
      vprof_host_time read, vprof_host_time *at)
{
   /* A narrow counter may have gone round many times since; the work ran soon after its issue. */
   vprof_gpu_time at_issue = {timer->paired_gpu.ns + (issued.ns - timer->paired_host.ns)};

   at->ns = issued.ns + (uint64_t)difference(timer, stamp, at_issue);

   if (!stamp.ns)
      return VPROF_SAMPLE_ZERO;
   if ((int64_t)(at->ns - issued.ns) < -(int64_t)SLACK_NS)
      return VPROF_SAMPLE_BACKWARD;
   return at->ns > read.ns + SLACK_NS ? VPROF_SAMPLE_IMPOSSIBLE : VPROF_SAMPLE_VALID;
}

struct vprof_sample
vprof_timer_judge(struct vprof_timer *timer, const struct vprof_stamps *stamps)
{
   vprof_host_time end;
   enum vprof_sample_status status =
      place(timer, stamps->end, stamps->end_issued, stamps->read, &end);
   uint64_t issued_ns = vprof_max(stamps->end_issued.ns,
                                  end.ns > stamps->pass_issued.ns ? stamps->pass_issued.ns : 0);
   vprof_host_time start = {
      vprof_max(stamps->begin_issued.ns ? stamps->begin_issued.ns : issued_ns, timer->last_end.ns)};

   if (status == VPROF_SAMPLE_VALID && stamps->has_begin) {
      status = place(timer, stamps->begin, stamps->begin_issued, stamps->read, &start);
      if (status == VPROF_SAMPLE_VALID && difference(timer, stamps->end, stamps->begin) < 0)
         status = VPROF_SAMPLE_BACKWARD;
   }
   if (status == VPROF_SAMPLE_VALID && end.ns + SLACK_NS < timer->last_end.ns)
      status = VPROF_SAMPLE_BACKWARD;

   if (status != VPROF_SAMPLE_VALID)
      return (struct vprof_sample){status, stamps->end_issued, 0};

   timer->last_end = end;
   return (struct vprof_sample){status, start, vprof_minus(end.ns, start.ns)};
}

struct vprof_sample
vprof_sample_within(struct vprof_sample sample, vprof_host_time from, vprof_host_time to)
{
   uint64_t whole_ns = vprof_minus(to.ns, from.ns);

   if (sample.status != VPROF_SAMPLE_VALID || sample.duration_ns >= whole_ns)
      return (struct vprof_sample){VPROF_SAMPLE_VALID, from, whole_ns};

   sample.start.ns = vprof_min(vprof_max(sample.start.ns, from.ns), to.ns - sample.duration_ns);
   return sample;
}

/* SPDX-License-Identifier: MIT */

#include "vprof_clock_fit.h"

/* Over less, the pings' own error would swamp any real drift. */
#define MIN_DRIFT_SPAN_NS VPROF_S
/* More than this is a clock that jumped, as when a VM is paused. */
#define MAX_DRIFT 0.001

static const struct vprof_ping *
quickest(const struct vprof_ping *pings, size_t count, uint64_t from_ns, uint64_t to_ns)
{
   const struct vprof_ping *best = NULL;

   for (size_t i = 0; i < count; i++) {
      if (pings[i].sent.ns >= from_ns && pings[i].sent.ns <= to_ns &&
          (!best || pings[i].round_trip_ns < best->round_trip_ns))
         best = &pings[i];
   }
   return best;
}

static struct vprof_clock_fit
through(const struct vprof_ping *ping)
{
   vprof_guest_time middle = {ping->sent.ns + ping->round_trip_ns / 2};

   return (struct vprof_clock_fit){
      .known = true,
      .at = middle,
      .offset_ns = (int64_t)(ping->answered.ns - middle.ns),
      .error_ns = (ping->round_trip_ns + 1) / 2,
   };
}

struct vprof_clock_fit
vprof_clock_fit(const struct vprof_ping *pings, size_t count)
{
   if (!count)
      return (struct vprof_clock_fit){0};

   uint64_t first_ns = pings[0].sent.ns, last_ns = pings[count - 1].sent.ns;
   uint64_t span_ns = vprof_minus(last_ns, first_ns);
   if (span_ns < MIN_DRIFT_SPAN_NS)
      return through(quickest(pings, count, 0, UINT64_MAX));

   struct vprof_clock_fit fit = through(quickest(pings, count, first_ns, first_ns + span_ns / 4));
   struct vprof_clock_fit late = through(quickest(pings, count, last_ns - span_ns / 4, last_ns));
   uint64_t change_ns = (uint64_t)late.offset_ns - (uint64_t)fit.offset_ns;
   double drift = (double)(int64_t)change_ns / (double)(int64_t)(late.at.ns - fit.at.ns);

   fit.error_ns = vprof_max(fit.error_ns, late.error_ns);
   fit.drift_known = drift >= -MAX_DRIFT && drift <= MAX_DRIFT;
   if (fit.drift_known)
      fit.drift = drift;
   else
      fit.error_ns += vprof_min(change_ns, 0 - change_ns);
   return fit;
}

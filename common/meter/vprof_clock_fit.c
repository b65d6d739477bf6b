/* SPDX-License-Identifier: MIT */

#include "vprof_clock_fit.h"

/* Over less, the pings' own error would swamp any real drift. */
#define MIN_DRIFT_SPAN_NS VPROF_S
/* More than this is a clock that jumped, as when a VM is paused. */
#define MAX_DRIFT   0.001
#define MIN_JUMP_NS (100 * VPROF_US)
/* Pings this close together see the same offset. */
#define BURST_NS (20 * VPROF_MS)
/* An end of the line is loose if its error is this much more than twice the best pings'. */
#define LOOSE_NS (100 * VPROF_US)

size_t
vprof_pings_match(struct vprof_ping *pings, size_t count, const struct vprof_pong *pongs,
                  size_t pong_count, struct vprof_ping *answered)
{
   size_t found = 0;

   for (size_t i = 0, next = 0; i < count; i++) {
      struct vprof_ping *ping = &pings[i];

      for (; next < pong_count && pongs[next].number <= ping->number; next++) {
         if (pongs[next].number == ping->number)
            ping->answered = pongs[next].at;
      }
      if (ping->answered.ns)
         answered[found++] = *ping;
   }
   return found;
}

/* The offset lies between these. */
struct bounds {
   int64_t low_ns, high_ns;
};

static struct bounds
bounds_of(const struct vprof_ping *ping)
{
   uint64_t high_ns = ping->answered.ns - ping->sent.ns;

   return (struct bounds){(int64_t)(high_ns - ping->round_trip_ns), (int64_t)high_ns};
}

static uint64_t
distance(uint64_t a, uint64_t b)
{
   return vprof_min(a - b, b - a);
}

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

/* The quickest way there and the quickest way back need not be the same ping's. */
static struct vprof_clock_fit
through_quickest(const struct vprof_ping *pings, size_t count, uint64_t from_ns, uint64_t to_ns)
{
   const struct vprof_ping *best = quickest(pings, count, from_ns, to_ns);
   struct bounds tight = bounds_of(best);

   for (size_t i = 0; i < count; i++) {
      struct bounds other = bounds_of(&pings[i]);

      if (distance(pings[i].sent.ns, best->sent.ns) > BURST_NS)
         continue;
      if (other.low_ns > tight.low_ns && other.low_ns < tight.high_ns)
         tight.low_ns = other.low_ns;
      if (other.high_ns < tight.high_ns && other.high_ns > tight.low_ns)
         tight.high_ns = other.high_ns;
   }

   uint64_t width_ns = (uint64_t)tight.high_ns - (uint64_t)tight.low_ns;
   return (struct vprof_clock_fit){
      .known = true,
      .at = {best->sent.ns + best->round_trip_ns / 2},
      .offset_ns = (int64_t)((uint64_t)tight.high_ns - width_ns / 2),
      .error_ns = (width_ns + 1) / 2,
   };
}

/* How far drift alone could take the offset between two pings. */
static uint64_t
slack_ns(const struct vprof_ping *a, const struct vprof_ping *b)
{
   return (uint64_t)(MAX_DRIFT * (double)distance(a->sent.ns, b->sent.ns));
}

size_t
vprof_clock_stretch(const struct vprof_ping *pings, size_t count)
{
   const struct vprof_ping *witness = pings;

   for (size_t i = 1; i < count; i++) {
      const struct vprof_ping *ping = &pings[i];
      uint64_t doubt_ns = witness->round_trip_ns + slack_ns(witness, ping);

      if (distance((uint64_t)bounds_of(ping).high_ns, (uint64_t)bounds_of(witness).high_ns) >
          doubt_ns + ping->round_trip_ns + MIN_JUMP_NS)
         return i;
      if (ping->round_trip_ns < doubt_ns)
         witness = ping;
   }
   return count;
}

/* The error of a level line at this end. */
static uint64_t
error_at(const struct vprof_clock_fit *level, const struct vprof_clock_fit *end)
{
   return distance((uint64_t)end->offset_ns, (uint64_t)level->offset_ns) + end->error_ns;
}

static bool
rules_out(const struct vprof_clock_fit *end, const struct vprof_clock_fit *level)
{
   return distance((uint64_t)end->offset_ns, (uint64_t)level->offset_ns) >
          level->error_ns + end->error_ns;
}

/* Where the pings at either end rule a level line out, its error reaches to them. */
static struct vprof_clock_fit
level_over(const struct vprof_ping *pings, size_t count, uint64_t first_ns, uint64_t last_ns)
{
   struct vprof_clock_fit level = through_quickest(pings, count, 0, UINT64_MAX);
   uint64_t quarter_ns = vprof_minus(last_ns, first_ns) / 4, error_ns = level.error_ns;
   const struct vprof_clock_fit ends[] = {
      through_quickest(pings, count, first_ns, first_ns + quarter_ns),
      through_quickest(pings, count, last_ns - quarter_ns, last_ns),
   };

   for (unsigned i = 0; i < 2; i++) {
      if (rules_out(&ends[i], &level))
         error_ns = vprof_max(error_ns, error_at(&level, &ends[i]));
   }
   level.error_ns = error_ns;
   return level;
}

struct vprof_clock_fit
vprof_clock_fit(const struct vprof_ping *pings, size_t count)
{
   if (!count)
      return (struct vprof_clock_fit){0};

   uint64_t first_ns = pings[0].sent.ns, last_ns = pings[count - 1].sent.ns;
   uint64_t span_ns = vprof_minus(last_ns, first_ns);
   if (span_ns < MIN_DRIFT_SPAN_NS)
      return level_over(pings, count, first_ns, last_ns);

   struct vprof_clock_fit fit = through_quickest(pings, count, first_ns, first_ns + span_ns / 4);
   struct vprof_clock_fit late = through_quickest(pings, count, last_ns - span_ns / 4, last_ns);
   uint64_t change_ns = (uint64_t)late.offset_ns - (uint64_t)fit.offset_ns;
   double drift = (double)(int64_t)change_ns / (double)(int64_t)(late.at.ns - fit.at.ns);

   /* A slow ping is mostly slow one way, so an end with only those would tilt the line. It stays
    * level if they allow that, or if the worst of drifts is less than their doubt.
    */
   struct vprof_clock_fit level = through_quickest(pings, count, 0, UINT64_MAX);
   bool allowed = !rules_out(&fit, &level) && !rules_out(&late, &level);
   uint64_t by_ends_ns = vprof_max(error_at(&level, &fit), error_at(&level, &late));
   uint64_t by_drift_ns = level.error_ns + (uint64_t)(MAX_DRIFT * (double)span_ns);
   fit.error_ns = vprof_max(fit.error_ns, late.error_ns);
   if (by_drift_ns < fit.error_ns || (allowed && fit.error_ns > 2 * level.error_ns + LOOSE_NS)) {
      level.error_ns = vprof_min(by_ends_ns, by_drift_ns);
      return level;
   }

   fit.drift_known = drift >= -MAX_DRIFT && drift <= MAX_DRIFT;
   if (fit.drift_known)
      fit.drift = drift;
   else
      fit.error_ns += vprof_min(change_ns, 0 - change_ns);
   return fit;
}

/* SPDX-License-Identifier: MIT */

#include "frame_ends.h"

/* An event that is rarer than this is part of a program's start or end. */
#define MIN_EVENTS 4

/* A stretch has an even pace if its pieces' mean frames are this near one another, */
#define PIECES 3
#define UNEVEN 1.5
/* and if no frame is a load: this many times as long as the mean, and a twentieth of the stretch.
 */
#define LOAD_TIMES 4

static enum vprof_frame_on
choose_event(const uint64_t counts[VPROF_FRAME_ON_AUTO])
{
   uint64_t finishes = counts[VPROF_FRAME_ON_FINISH], readbacks = counts[VPROF_FRAME_ON_READBACK];
   enum vprof_frame_on most = VPROF_FRAME_ON_SWAP;

   if (counts[VPROF_FRAME_ON_SWAP])
      return VPROF_FRAME_ON_SWAP;
   if (finishes >= MIN_EVENTS && (readbacks < MIN_EVENTS || finishes <= readbacks))
      return VPROF_FRAME_ON_FINISH;
   if (readbacks >= MIN_EVENTS)
      return VPROF_FRAME_ON_READBACK;
   for (enum vprof_frame_on event = 0; event < VPROF_FRAME_ON_AUTO; event++)
      most = counts[event] > counts[most] ? event : most;
   return most;
}

GArray *
vprof_frame_ends(const struct vprof_frame_log *log)
{
   const struct vprof_frame_end *stop = log->ends + MIN(log->count, VPROF_FRAME_LOG_ENDS), *end;
   g_autoptr(GHashTable) by_thread =
      g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
   uint64_t counts[VPROF_FRAME_ON_AUTO] = {0};
   GArray *most = NULL;

   for (end = log->ends; end < stop; end++) {
      if (end->thread && end->frame_on < VPROF_FRAME_ON_AUTO)
         counts[end->frame_on]++;
   }

   enum vprof_frame_on event = choose_event(counts);
   for (end = log->ends; end < stop; end++) {
      void *thread = GUINT_TO_POINTER(end->thread);
      GArray *own = g_hash_table_lookup(by_thread, thread);

      if (!thread || end->frame_on != event)
         continue;
      if (!own)
         g_hash_table_insert(by_thread, thread, own = g_array_new(false, false, sizeof(*end)));
      g_array_append_vals(own, end, 1);
      most = !most || own->len > most->len ? own : most;
   }
   return most ? g_array_ref(most) : g_array_new(false, false, sizeof(*end));
}

static uint64_t
time_ns(const GArray *ends, uint64_t first, uint64_t last)
{
   return vprof_frame_end_at(ends, last)->time_ns - vprof_frame_end_at(ends, first - 1)->time_ns;
}

uint64_t
vprof_frame_ends_since(const GArray *ends, uint64_t first)
{
   return first < ends->len ? time_ns(ends, first, ends->len - 1) : 0;
}

uint64_t
vprof_frame_ends_settled(const GArray *ends, uint64_t length_ns)
{
   uint64_t first = ends->len > PIECES ? ends->len - PIECES : 0;
   uint64_t shortest_ns = UINT64_MAX, longest_ns = 0;

   while (first && vprof_frame_ends_since(ends, first) < length_ns)
      first--;
   if (first < 2 || first < vprof_first_timed_frame(ends->len))
      return 0;

   uint64_t count = ends->len - first, whole_ns = vprof_frame_ends_since(ends, first);
   for (uint64_t frame = first; frame < ends->len; frame++) {
      if (time_ns(ends, frame, frame) > MAX(whole_ns / 20, LOAD_TIMES * whole_ns / count))
         return 0;
   }
   for (unsigned i = 0; i < PIECES; i++) {
      uint64_t from = first + count * i / PIECES, to = first + count * (i + 1) / PIECES;
      uint64_t mean_ns = time_ns(ends, from, to - 1) / (to - from);

      shortest_ns = MIN(shortest_ns, mean_ns);
      longest_ns = MAX(longest_ns, mean_ns);
   }
   return (double)longest_ns < UNEVEN * (double)shortest_ns ? first + count / PIECES : 0;
}

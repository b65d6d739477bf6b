/* SPDX-License-Identifier: MIT */

#include "durations.h"

#include <math.h>

#include "common/base/vprof_value.h"

/* Nothing shorter is doubted. What broken timers give is seconds or more. */
#define SUSPECT_NS INT64_C(100000000)
/* By this factor a call may overrun, since starts and durations come from different queries. */
#define LEEWAY 2.0
/* For the last calls of a file that does not say how long it ran. */
#define UNSTATED_REPLAY_NS 10e9
#define FEW_FRAMES         4 /* one in this many */
#define MAX_NS             86400e9

struct suspect {
   uint64_t place;
   int64_t start_ns, duration_ns;
};

void
vprof_durations_init(struct vprof_durations *durations, bool overlap)
{
   *durations = (struct vprof_durations){
      .overlap = overlap,
      .impossible = g_array_new(false, false, sizeof(uint64_t)),
      .frames = g_array_new(false, false, sizeof(uint64_t)),
      .suspects = g_array_new(false, false, sizeof(struct suspect)),
      .last_frame_timed = true,
      .shortest_ns = INT64_MAX,
   };
}

void
vprof_durations_finish(struct vprof_durations *durations)
{
   g_array_unref(durations->impossible);
   g_array_unref(durations->frames);
   g_array_unref(durations->suspects);
}

/* As doubles, which no value in a file can overflow. */
static double
between(int64_t from_ns, int64_t to_ns)
{
   int64_t exact_ns;

   return __builtin_sub_overflow(to_ns, from_ns, &exact_ns) ? (double)to_ns - (double)from_ns
                                                            : (double)exact_ns;
}

static void
judge(struct vprof_durations *durations, const struct suspect *suspect, double room_ns)
{
   if ((double)suspect->duration_ns > fmin(LEEWAY * room_ns, MAX_NS))
      g_array_append_vals(durations->impossible, &suspect->place, 1);
}

/* Where the clock has not moved on, it says nothing, and they wait for the end. */
static void
judge_by(struct vprof_durations *durations, int64_t start_ns)
{
   GArray *suspects = durations->suspects;

   while (suspects->len) {
      const struct suspect *last = &g_array_index(suspects, struct suspect, suspects->len - 1);
      if (start_ns <= last->start_ns)
         break;
      judge(durations, last, between(last->start_ns, start_ns));
      g_array_set_size(suspects, suspects->len - 1);
   }
}

void
vprof_durations_add(struct vprof_durations *durations, uint64_t place, int64_t start_ns,
                    int64_t duration_ns)
{
   if (!durations->timed++)
      durations->first_ns = durations->frame_start_ns = start_ns;
   if (durations->suspects->len && !(durations->overlap && durations->frame_timed))
      judge_by(durations, start_ns);

   durations->frame_timed = true;
   durations->shortest_ns = MIN(durations->shortest_ns, duration_ns);
   durations->nonzero += duration_ns != 0;
   durations->reached_ns = start_ns;
   if (duration_ns < 0)
      g_array_append_val(durations->impossible, place);
   else if (duration_ns > SUSPECT_NS)
      g_array_append_vals(durations->suspects, &(struct suspect){place, start_ns, duration_ns}, 1);
   else if (start_ns <= INT64_MAX - SUSPECT_NS)
      durations->reached_ns += duration_ns;
}

/* A frame runs from the last call of the one before to its own last, and so has a swap in it. */
void
vprof_durations_end_frame(struct vprof_durations *durations)
{
   double length_ns = between(durations->frame_start_ns, durations->reached_ns);
   uint64_t known_ns =
      durations->frame_timed && durations->last_frame_timed && length_ns > 0 && length_ns < MAX_NS
         ? (uint64_t)length_ns
         : VPROF_NONE;

   g_array_append_val(durations->frames, known_ns);
   durations->frame_start_ns = durations->reached_ns;
   durations->last_frame_timed = durations->frame_timed;
   durations->frame_timed = false;
}

/* If most frames have no timed call, those that do are the unusual ones, and speak for none. */
static void
judge_frames(struct vprof_durations *durations, double seconds)
{
   uint64_t *lengths_ns = (uint64_t *)durations->frames->data;

   for (unsigned i = 0; i < durations->frames->len; i++) {
      if (lengths_ns[i] != VPROF_NONE && seconds > 0 &&
          (double)lengths_ns[i] > fmax(LEEWAY * seconds * 1e9, UNSTATED_REPLAY_NS)) {
         lengths_ns[i] = VPROF_NONE;
         durations->impossible_frames++;
      }
      durations->known_frames += lengths_ns[i] != VPROF_NONE;
   }

   if (durations->known_frames * FEW_FRAMES >= durations->frames->len)
      return;
   durations->known_frames = 0;
   for (unsigned i = 0; i < durations->frames->len; i++)
      lengths_ns[i] = VPROF_NONE;
}

void
vprof_durations_close(struct vprof_durations *durations, double seconds)
{
   /* In a merged file the CPU's times are from another run than the one that is stated. */
   double replay_ns = fmax(seconds > 0 ? seconds * 1e9 : UNSTATED_REPLAY_NS,
                           between(durations->first_ns, durations->reached_ns));

   for (unsigned i = 0; i < durations->suspects->len; i++)
      judge(durations, &g_array_index(durations->suspects, struct suspect, i), replay_ns);
   g_array_set_size(durations->suspects, 0);
   judge_frames(durations, seconds);
   g_array_sort(durations->impossible, vprof_value_compare);
}

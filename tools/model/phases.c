/* SPDX-License-Identifier: MIT */

/* Changes are found by a two-sided CUSUM test on each feature of a frame. That tells the frame at
 * which one began, and neither a long frame nor two lengths in turn can set it off.
 */

#include "phases.h"

#include <inttypes.h>
#include <math.h>

#include "common/base/vprof_clock.h"
#include "util/error.h"

#define MIN_CHANGE_NS (500 * VPROF_MS)
/* The first few frames are seldom like the rest. */
#define MIN_FIRST_NS (100 * VPROF_MS)

/* Features are scaled so that these are a change of 1, which is the least that counts. */
#define LENGTH_RATIO 1.5
#define PERCENT_STEP 40.0

/* Less is noise, and more counts for no more. */
#define SLACK          0.6
#define MOST_DEVIATION 1.5

enum {
   LENGTH,
   BUSY,
   IDLE,
   FEATURES
};

struct stretch {
   struct vprof_frame_range range;
   uint64_t frames, wall_ns;
   double sums[FEATURES];
};

/* The evidence that one feature has risen, or fallen. */
struct test {
   double score;
   struct stretch before, since;
};

struct splitter {
   GArray *done; /* of struct stretch */
   struct stretch current;
   struct test tests[FEATURES][2];
};

static void
extend(struct stretch *stretch, const struct stretch *next)
{
   stretch->range.first = stretch->frames ? stretch->range.first : next->range.first;
   stretch->range.last = next->range.last;
   stretch->frames += next->frames;
   stretch->wall_ns += next->wall_ns;
   for (unsigned i = 0; i < FEATURES; i++)
      stretch->sums[i] += next->sums[i];
}

static double
change(const struct stretch *from, const struct stretch *to, unsigned feature)
{
   return to->sums[feature] / (double)to->frames - from->sums[feature] / (double)from->frames;
}

static bool
belongs_with(const struct stretch *earlier, const struct stretch *later)
{
   bool alike = true;

   for (unsigned i = 0; i < FEATURES; i++)
      alike &= fabs(change(earlier, later, i)) < 1;
   return alike || MIN(earlier->frames, later->frames) < VPROF_PHASE_MIN_FRAMES ||
          MIN(earlier->wall_ns, later->wall_ns) < MIN_FIRST_NS;
}

static void
close_stretch(GArray *done, struct stretch stretch)
{
   while (done->len) {
      struct stretch earlier = g_array_index(done, struct stretch, done->len - 1);

      if (!belongs_with(&earlier, &stretch))
         break;
      extend(&earlier, &stretch);
      stretch = earlier;
      g_array_set_size(done, done->len - 1);
   }
   g_array_append_val(done, stretch);
}

/* Returns true once the change has lasted. */
static bool
update(struct test *test, const struct stretch *current, const struct stretch *frame,
       unsigned feature, double sign)
{
   bool open = test->score > 0;
   double deviation = sign * change(open ? &test->before : current, frame, feature);

   test->score = fmax(0, test->score + CLAMP(deviation, -MOST_DEVIATION, MOST_DEVIATION) - SLACK);
   if (test->score <= 0)
      return false;
   if (!open)
      *test = (struct test){test->score, .before = *current};
   extend(&test->since, frame);
   if (test->since.frames < VPROF_PHASE_MIN_FRAMES || test->since.wall_ns < MIN_CHANGE_NS)
      return false;

   /* One that lasts and is too small must not hide the next. */
   if (test->score < (1 - SLACK) * (double)test->since.frames)
      test->score = 0;
   return test->score > 0 && deviation > SLACK;
}

static void
add_frame(struct splitter *splitter, const struct vprof_frame_time *time)
{
   const struct stretch frame = {
      {time->number, time->number},
      1,
      time->duration_ns,
      {[LENGTH] = log1p((double)time->duration_ns) / log(LENGTH_RATIO),
       [BUSY] = time->busy_percent / PERCENT_STEP,
       [IDLE] = time->idle_percent / PERCENT_STEP},
   };

   for (unsigned i = 0; splitter->current.frames && i < 2 * FEATURES; i++) {
      struct test *test = &splitter->tests[i / 2][i % 2];

      if (update(test, &splitter->current, &frame, i / 2, i % 2 ? -1 : 1)) {
         close_stretch(splitter->done, test->before);
         *splitter = (struct splitter){splitter->done, .current = test->since};
         return;
      }
   }
   extend(&splitter->current, &frame);
}

void
vprof_find_phases(struct vprof_recorded_context *context)
{
   g_autoptr(GArray) done = g_array_new(false, false, sizeof(struct stretch));
   struct splitter splitter = {.done = done};

   for (unsigned i = 0; i < context->frames->len; i++) {
      const struct vprof_frame_time *frame =
         &g_array_index(context->frames, struct vprof_frame_time, i);

      if (vprof_frame_is_timed(frame))
         add_frame(&splitter, frame);
   }
   if (splitter.current.frames)
      close_stretch(done, splitter.current);

   g_array_set_size(context->phases, 0);
   for (unsigned i = 0; i < done->len; i++)
      g_array_append_val(context->phases, g_array_index(done, struct stretch, i).range);
}

const struct vprof_recorded_context *
vprof_phase_choose(const struct vprof_profile *profile, uint64_t number,
                   struct vprof_frame_range *frames, GError **error)
{
   for (unsigned i = 0; i < profile->contexts->len; i++) {
      const struct vprof_recorded_context *context = profile->contexts->pdata[i];

      if (number - context->first_phase < context->phases->len) {
         *frames =
            g_array_index(context->phases, struct vprof_frame_range, number - context->first_phase);
         return context;
      }
   }
   vprof_fail(error, "%s has no phase %" PRIu64 "; 'virglprof report --by phase' lists them",
              profile->name, number);
   return NULL;
}

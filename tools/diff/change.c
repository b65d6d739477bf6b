/* SPDX-License-Identifier: MIT */

#include "change.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/estimate.h"

/* In median deviations: a batch that is further out is not of the same noise. */
#define OUTLYING 4.5

void
vprof_comparison_init(struct vprof_comparison *comparison, const struct vprof_context *old,
                      const struct vprof_context *new, struct vprof_frame_range range)
{
   *comparison = (struct vprof_comparison){.contexts = {old, new}, .range = range};
   for (enum vprof_age age = 0; age < VPROF_AGES; age++) {
      vprof_timed_frames_init(&comparison->timed[age], comparison->contexts[age], range);
      comparison->in_totals |= !comparison->timed[age].numbers->len;
   }

   const GArray *a = comparison->timed[VPROF_OLD].numbers,
                *b = comparison->timed[VPROF_NEW].numbers;
   comparison->paired =
      a->len && a->len == b->len && !memcmp(a->data, b->data, a->len * sizeof(uint64_t));
}

void
vprof_comparison_finish(struct vprof_comparison *comparison)
{
   for (enum vprof_age age = 0; age < VPROF_AGES; age++)
      vprof_timed_frames_finish(&comparison->timed[age]);
}

static int
batch_at(const struct vprof_timed_frames *timed, uint64_t place)
{
   return (int)(place * MIN(timed->numbers->len, VPROF_BATCHES) / timed->numbers->len);
}

int
vprof_comparison_batch(struct vprof_comparison *comparison, enum vprof_age age, uint64_t frame)
{
   if (comparison->in_totals)
      return vprof_frame_range_has(comparison->range, frame) ? 0 : -1;

   uint64_t place = vprof_timed_frames_find(&comparison->timed[age], frame);
   return place == VPROF_NONE ? -1 : batch_at(&comparison->timed[age], place);
}

struct vprof_batch_sizes
vprof_comparison_sizes(struct vprof_comparison *comparison, enum vprof_age age)
{
   const struct vprof_timed_frames *timed = &comparison->timed[age];
   struct vprof_batch_sizes sizes = {{comparison->in_totals}};

   for (uint64_t place = 0; !comparison->in_totals && place < timed->numbers->len; place++)
      sizes.frames[batch_at(timed, place)]++;
   return sizes;
}

struct vprof_change
vprof_change_of(enum vprof_metric metric)
{
   static const char *const words[VPROF_METRIC_COUNT] = {"frame", "guest", "host", "gpu"};

   return (struct vprof_change){
      .frame = VPROF_NONE,
      .gl_call = VPROF_NONE,
      .program = VPROF_NONE,
      .old_program = VPROF_NONE,
      .metric = words[metric],
   };
}

/* An absent side cost nothing, but has no figure of its own. */
static void
set_figures(struct vprof_change *change, double old_ns, double new_ns, double low_ns,
            double high_ns)
{
   double difference_ns = (isnan(new_ns) ? 0 : new_ns) - (isnan(old_ns) ? 0 : old_ns);
   bool judged = isfinite(low_ns) && isfinite(high_ns);

   change->old_ns = isnan(old_ns) ? VPROF_NONE : (uint64_t)llround(old_ns);
   change->new_ns = isnan(new_ns) ? VPROF_NONE : (uint64_t)llround(new_ns);
   change->difference_ns = llround(difference_ns);
   change->size_ns = (uint64_t)llabs(change->difference_ns);
   change->ratio = old_ns > 0 ? new_ns / old_ns : NAN;
   change->low_ns = judged ? llround(low_ns) : VPROF_SIGNED_NONE;
   change->high_ns = judged ? llround(high_ns) : VPROF_SIGNED_NONE;
   change->significant = judged ? change->low_ns > 0 || change->high_ns < 0 : VPROF_NONE;
}

static double
mean_of(const struct vprof_batches *batches, const struct vprof_batch_sizes *sizes)
{
   double sum_ns = 0, frames = 0;

   for (unsigned i = 0; i < VPROF_BATCHES; i++) {
      sum_ns += batches->sums_ns[i];
      frames += (double)sizes->frames[i];
   }
   return batches->measured && frames ? sum_ns / frames : NAN;
}

static double
batch_mean(const struct vprof_batches *batches, const struct vprof_batch_sizes *sizes, unsigned i)
{
   return sizes->frames[i] ? batches->sums_ns[i] / (double)sizes->frames[i] : NAN;
}

static int
ascending(const void *a, const void *b)
{
   return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Of those that are numbers. */
static double
median_of(const double figures[VPROF_BATCHES], unsigned *count)
{
   double sorted[VPROF_BATCHES] = {NAN};

   *count = 0;
   for (unsigned i = 0; i < VPROF_BATCHES; i++) {
      if (isfinite(figures[i]))
         sorted[(*count)++] = figures[i];
   }
   qsort(sorted, *count, sizeof(*sorted), ascending);
   return sorted[*count / 2];
}

/* A slowdown in part of a run spreads the batches, so a margin from their spread alone
 * would grow with it, and never let it show. So only the farthest may pass for a hitch.
 */
static double
margin_of(double figures[VPROF_BATCHES])
{
   double distances[VPROF_BATCHES], cut[VPROF_BATCHES], farthest = 0;
   unsigned count;
   double middle = median_of(figures, &count);

   for (unsigned i = 0; i < VPROF_BATCHES; i++) {
      distances[i] = fabs(figures[i] - middle);
      farthest = fmax(farthest, distances[i]);
   }

   double limit = OUTLYING * median_of(distances, &count);
   for (unsigned i = 0; i < VPROF_BATCHES; i++)
      cut[i] = isnan(figures[i]) ? NAN : CLAMP(figures[i], middle - limit, middle + limit);
   return fmin(vprof_mean_margin(figures, VPROF_BATCHES),
               vprof_mean_margin(cut, VPROF_BATCHES) + farthest / (count - 1.0));
}

/* Where the frames are the same, their ups and downs are not noise: only how far each
 * new batch is from the old one, whether a change multiplies their costs or adds to them.
 */
static double
paired_margin(const double old[VPROF_BATCHES], const double new[VPROF_BATCHES])
{
   double ratios[VPROF_BATCHES], unscaled[VPROF_BATCHES], added[VPROF_BATCHES];

   for (unsigned i = 0; i < VPROF_BATCHES; i++)
      ratios[i] = new[i] / old[i];

   double ratio = median_of(ratios, &(unsigned){0});
   for (unsigned i = 0; i < VPROF_BATCHES; i++) {
      unscaled[i] = new[i] - old[i] * ratio;
      added[i] = new[i] - old[i];
   }
   return fmin(margin_of(unscaled), margin_of(added));
}

void
vprof_change_from_batches(struct vprof_change *change, bool paired,
                          const struct vprof_batches *batches[VPROF_AGES],
                          const struct vprof_batch_sizes sizes[VPROF_AGES])
{
   double old_ns = mean_of(batches[VPROF_OLD], &sizes[VPROF_OLD]);
   double new_ns = mean_of(batches[VPROF_NEW], &sizes[VPROF_NEW]);
   double old[VPROF_BATCHES], new[VPROF_BATCHES];

   for (unsigned i = 0; i < VPROF_BATCHES; i++) {
      old[i] = batch_mean(batches[VPROF_OLD], &sizes[VPROF_OLD], i);
      new[i] = batch_mean(batches[VPROF_NEW], &sizes[VPROF_NEW], i);
   }

   double margin_ns = paired && old_ns > 0 && new_ns > 0 ? paired_margin(old, new)
                                                         : hypot(margin_of(old), margin_of(new));
   double difference_ns = (isnan(new_ns) ? 0 : new_ns) - (isnan(old_ns) ? 0 : old_ns);
   set_figures(change, old_ns, new_ns, difference_ns - margin_ns, difference_ns + margin_ns);
}

void
vprof_change_from_pair(struct vprof_change *change, uint64_t old_ns, uint64_t new_ns, double factor)
{
   double old = (double)old_ns, new = (double)new_ns;

   set_figures(change, old, new, new / factor - old, fmin(new *factor, 1e18) - old);
}

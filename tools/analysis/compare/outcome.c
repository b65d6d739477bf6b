/* SPDX-License-Identifier: MIT */

/* A round's two runs share the machine's state, so every figure is taken round by round.
 * The ratio is the geometric mean of the rounds' ratios, with an interval from their spread.
 */

#include "timed_run.h"

#include <math.h>

#include "common/base/vprof_clock.h"

/* An answer is clear within this factor either way, or within a third of its distance from 1. */
#define NEAR 1.03
/* A variant is held by a cap if its frames are this near to it, and it waits for this share. */
#define CAP_TOLERANCE 0.015
#define CAP_SLACK     0.05

#define run_at(rounds, i, variant) (&g_array_index(rounds, struct vprof_run_pair, i).of[variant])

/* The plain mean, so that parts add up. */
static struct vprof_estimate
mean_of(double *values, unsigned count)
{
   struct vprof_spread spread = {0};

   for (unsigned i = 0; i < count; i++)
      vprof_spread_add(&spread, values[i]);

   double value = spread.count ? spread.mean : NAN, margin = vprof_mean_margin(values, count);
   return (struct vprof_estimate){value, value - margin, value + margin};
}

static struct vprof_estimate
ratio_of(const GArray *rounds, bool shared)
{
   g_autofree double *logs = g_new(double, rounds->len);

   for (unsigned i = 0; i < rounds->len; i++) {
      const struct vprof_timed_run *base = run_at(rounds, i, VPROF_BASE),
                                   *with = run_at(rounds, i, VPROF_WITH);

      logs[i] = log(shared ? with->shared_ns / base->shared_ns : with->frame_ns / base->frame_ns);
   }

   struct vprof_estimate mean = mean_of(logs, rounds->len);
   return (struct vprof_estimate){exp(mean.value), exp(mean.low), exp(mean.high)};
}

static void
spread_over(double ns, const double *weights, enum vprof_time_part otherwise, bool fine,
            double *parts_ns)
{
   double sum = 0;

   for (enum vprof_time_part part = 0; part < VPROF_TIME_PART_COUNT; part++)
      sum += weights[part];
   for (enum vprof_time_part part = 0; part < VPROF_TIME_PART_COUNT; part++) {
      double share = sum > 0 ? weights[part] / sum : part == otherwise;

      parts_ns[fine ? part : vprof_time_parts[part].coarse] += ns * share;
   }
}

static double
part_ns(const struct vprof_timed_run *run, enum vprof_time_part part, bool fine)
{
   const struct vprof_division *division = &run->division;
   double parts_ns[VPROF_TIME_PART_COUNT] = {0};

   spread_over(run->cpu_ns, division->cpu_ns, VPROF_TIME_APP, fine, parts_ns);
   spread_over(run->frame_ns - run->cpu_ns, division->wait_ns, VPROF_TIME_IDLE, fine, parts_ns);
   return parts_ns[part];
}

static int
largest_first(const void *a, const void *b)
{
   double x = fabs(((const struct vprof_part_change *)a)->difference_ns.value),
          y = fabs(((const struct vprof_part_change *)b)->difference_ns.value);

   return (x < y) - (x > y);
}

static void
divide(struct vprof_outcome *outcome, const GArray *rounds)
{
   g_autofree double *differences = g_new(double, rounds->len);
   bool fine = true;

   for (unsigned i = 0; i < rounds->len; i++)
      fine &= run_at(rounds, i, VPROF_BASE)->division.frames &&
              run_at(rounds, i, VPROF_WITH)->division.frames;

   for (enum vprof_time_part part = 0; part < VPROF_TIME_PART_COUNT; part++) {
      struct vprof_part_change change = {.part = part};

      for (unsigned i = 0; i < rounds->len; i++) {
         double base_ns = part_ns(run_at(rounds, i, VPROF_BASE), part, fine),
                with_ns = part_ns(run_at(rounds, i, VPROF_WITH), part, fine);

         change.ns[VPROF_BASE] += base_ns / rounds->len;
         change.ns[VPROF_WITH] += with_ns / rounds->len;
         differences[i] = with_ns - base_ns;
      }
      change.difference_ns = mean_of(differences, rounds->len);
      if (change.ns[VPROF_BASE] > 0 || change.ns[VPROF_WITH] > 0)
         outcome->parts[outcome->part_count++] = change;
   }
   qsort(outcome->parts, outcome->part_count, sizeof(*outcome->parts), largest_first);
}

/* A variant that is not recorded has the other's cap, or a display's rate, if it keeps to that. */
static uint64_t
period_ns(const GArray *rounds, unsigned variant)
{
   struct vprof_spread held = {0};

   for (unsigned i = 0; i < rounds->len; i++) {
      const struct vprof_timed_run *run = run_at(rounds, i, variant);
      bool at_cap = vprof_is_display_rate(run->frame_ns);

      for (unsigned j = 0; j < rounds->len; j++) {
         for (unsigned other = 0; other < VPROF_VARIANTS; other++) {
            double cap_ns = (double)run_at(rounds, j, other)->division.period_ns;

            at_cap |= fabs(run->frame_ns - cap_ns) < CAP_TOLERANCE * cap_ns;
         }
      }
      if (at_cap && (run->division.period_ns || run->cpu_ns < (1 - CAP_SLACK) * run->frame_ns))
         vprof_spread_add(&held, run->frame_ns);
   }
   return held.count > 1 && held.count > rounds->len * 0.6 ? (uint64_t)held.mean : 0;
}

struct vprof_outcome
vprof_outcome_of(const GArray *rounds)
{
   struct vprof_outcome outcome = {.ratio = ratio_of(rounds, false), .shared_ratio = NAN};
   struct vprof_estimate shared = ratio_of(rounds, true), *ratio = &outcome.ratio;

   for (unsigned variant = 0; variant < VPROF_VARIANTS; variant++) {
      double logs = 0;

      for (unsigned i = 0; i < rounds->len; i++) {
         logs += log(run_at(rounds, i, variant)->frame_ns);
         outcome.start_up_ns[variant] += run_at(rounds, i, variant)->start_up_ns / rounds->len;
      }
      outcome.frame_ns[variant] = exp(logs / rounds->len);
      outcome.period_ns[variant] = period_ns(rounds, variant);
   }
   if (shared.low > ratio->high * NEAR || shared.high < ratio->low / NEAR) {
      outcome.shared_ratio = shared.value;
      ratio->low = fmin(ratio->low, shared.low);
      ratio->high = fmax(ratio->high, shared.high);
   }
   divide(&outcome, rounds);
   return outcome;
}

bool
vprof_outcome_is_clear(const struct vprof_outcome *outcome)
{
   const struct vprof_estimate *ratio = &outcome->ratio;
   double margin = log(ratio->high / ratio->low) / 2;

   return !isnan(outcome->shared_ratio) || margin < fmax(log(NEAR), fabs(log(ratio->value)) / 3);
}

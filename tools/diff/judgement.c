/* SPDX-License-Identifier: MIT */

#include "judgement.h"

#include "least.h"
#include "stretches.h"

/* Shares of the machine. The X server counts as other work, so there is always some. */
#define QUIET      0.15
#define MOST_USUAL 0.3
#define MOST_TAKEN 0.99
/* Some code loses more to a shared core than the host's reference loop does. */
#define SENSITIVITY 1.25
#define SAME_SPEED  0.03
/* The least CPU time of one program differs by this much, even where its runs agree. */
#define CPU_NOISE 0.03
/* Of a frame: one with so much to spare need not grow with its CPU time. */
#define SPARE_SHARE 0.25
#define FEW_FRAMES  0.05

/* The best of more runs is better by chance, so both sides bring as many. */
struct side {
   const struct vprof_run *runs;
   unsigned count;
   double least_taken;
   double frame_ns, cpu_ns, spare_ns, gap;
};

static double
taken_in(const struct vprof_run *run)
{
   const struct vprof_side *launch = &run->context->launch;
   double taken_ns = vprof_figure(vprof_side_number(launch, "others_cpu_ns")) +
                     vprof_figure(vprof_side_number(launch, "steal_ns"));
   double share = taken_ns / vprof_figure(vprof_side_number(launch, "machine_ns"));

   return share > MOST_TAKEN ? MOST_TAKEN : share;
}

static double
mean_taken(const struct vprof_runs *runs)
{
   double sum = 0;

   for (unsigned i = 0; i < runs->count; i++)
      sum += taken_in(&runs->of[i]);
   return sum / runs->count;
}

/* A thread that waits for a processor counts as idle too, in step with its CPU time. */
static double
voluntary_ns(const struct side *side, enum vprof_series series, double guest_ns)
{
   double off_ns = vprof_least_quantile(side->runs, side->count, series, FEW_FRAMES);

   return fmax(0, off_ns - 2 * guest_ns * side->least_taken / (1 - side->least_taken));
}

static struct side
measure(const struct vprof_run *runs, unsigned count)
{
   struct side side = {runs, count, NAN,
                       .frame_ns = vprof_least_of(runs, count, VPROF_SERIES_FRAME).ns};
   struct vprof_least guest = vprof_least_of(runs, count, VPROF_SERIES_GUEST);
   struct vprof_least host = vprof_least_of(runs, count, VPROF_SERIES_HOST_PROCESS);

   for (unsigned i = 0; i < count; i++)
      side.least_taken = fmin(side.least_taken, taken_in(&runs[i]));
   side.cpu_ns = isnan(side.least_taken)
                    ? NAN
                    : guest.ns + host.ns + voluntary_ns(&side, VPROF_SERIES_IDLE, guest.ns) +
                         fmax(0, vprof_least_of(runs, count, VPROF_SERIES_REAL_GPU).ns);
   side.spare_ns = voluntary_ns(&side, VPROF_SERIES_SPARE, guest.ns);
   side.gap = (guest.gap * guest.ns + host.gap * host.ns) / side.cpu_ns;
   return side;
}

/* How much longer code may take on a processor that the reference loop found this much slower. */
static double
allowance(double slowness)
{
   return slowness > 1 + SAME_SPEED ? pow(slowness, SENSITIVITY) : 1;
}

static double
mean_reference_ns(const struct vprof_run *runs, unsigned count)
{
   struct vprof_spread spread = {0};

   for (const struct vprof_run *run = runs; run < runs + count; run++) {
      for (unsigned i = 0; i < run->timed.numbers->len; i++)
         vprof_spread_add(&spread, run->series[VPROF_SERIES_REFERENCE][i]);
   }
   return spread.count ? spread.mean : NAN;
}

/* A single run's least cost is its mean, so it goes with the processor's mean speed. */
static double
reference_ns(const struct side *side)
{
   return side->count > 1
             ? vprof_least_quantile(side->runs, side->count, VPROF_SERIES_REFERENCE, 2 * FEW_FRAMES)
             : mean_reference_ns(side->runs, 1);
}

/* The most that the machine can have stretched a run's frames, against the other side's. */
static double
most_stretch(const struct vprof_run *run, const struct vprof_runs *others)
{
   double usual = fmin(mean_taken(others), MOST_USUAL);
   double slowness = mean_reference_ns(run, 1) / mean_reference_ns(others->of, others->count);

   return fmax(1, (1 - usual) / (1 - taken_in(run))) * allowance(slowness);
}

/* How much longer than the other side's mean frame all of these runs' are, whatever the machine
 * did. */
static double
sure_ratio(const struct vprof_runs *runs, const struct vprof_runs *others, bool allow)
{
   double least_ns = INFINITY;

   for (const struct vprof_run *run = runs->of; run < runs->of + runs->count; run++)
      least_ns = fmin(least_ns,
                      run->means.ns[VPROF_METRIC_FRAME] / (allow ? most_stretch(run, others) : 1));
   return least_ns / others->means.ns[VPROF_METRIC_FRAME];
}

static bool
machine_explains(const struct vprof_comparison *comparison, const struct vprof_judgement *judgement)
{
   enum vprof_age slower = judgement->frame.ratio > 1 ? VPROF_NEW : VPROF_OLD;
   const struct vprof_runs *runs = &comparison->runs[slower], *others = &comparison->runs[!slower];
   double slowness = slower == VPROF_NEW ? judgement->slowness : 1 / judgement->slowness;
   double cpu_ratio = judgement->cpu_ns[slower] / judgement->cpu_ns[!slower] / allowance(slowness);
   double change = fabs(log(judgement->frame.ratio));
   double sure = sure_ratio(runs, others, true);

   return log(sure_ratio(runs, others, false) / sure) > change / 2 && log(sure) < change / 2 &&
          log(cpu_ratio) < change / 2;
}

static bool
cpu_time_grew(const struct side *old, const struct side *new, double slowness, double limit)
{
   double whole_ns = fmax(old->cpu_ns, old->frame_ns * (1 - old->least_taken));
   double growth = (new->cpu_ns / allowance(slowness) - old->cpu_ns) / whole_ns;

   /* More work in a stage that does not limit the frame is no regression, where that can be seen.
    */
   if ((old->least_taken < QUIET || old->spare_ns > SPARE_SHARE * old->frame_ns) &&
       new->frame_ns / old->frame_ns - 1 <= limit / 2)
      return false;
   return growth > limit && growth > CPU_NOISE + fmax(0, fmin(old->gap, new->gap)) / 2;
}

static bool
work_grew(const struct vprof_comparison *comparison, enum vprof_work work, double limit)
{
   const struct vprof_runs *old = &comparison->runs[VPROF_OLD], *new = &comparison->runs[VPROF_NEW];
   double most = NAN, least = NAN;

   for (unsigned i = 0; i < old->count; i++)
      most = fmax(most, old->of[i].means.work[work]);
   for (unsigned i = 0; i < new->count; i++)
      least = fmin(least, new->of[i].means.work[work]);
   return least > most * (1 + limit);
}

/* CPU time does not show a new wait for the host, nor anything on a processor that was slower. */
static bool
counts_grew(const struct vprof_comparison *comparison, struct vprof_judgement *judgement,
            double limit)
{
   for (judgement->grown = 0; judgement->grown < VPROF_WORK_COUNT; judgement->grown++) {
      if ((judgement->grown == VPROF_WORK_ROUND_TRIPS || allowance(judgement->slowness) > 1) &&
          work_grew(comparison, judgement->grown, limit))
         return true;
   }
   return false;
}

static enum vprof_basis
weigh(const struct vprof_comparison *comparison, const struct side sides[VPROF_AGES],
      struct vprof_judgement *judgement)
{
   const struct vprof_runs *runs = comparison->runs;
   const struct side *old = &sides[VPROF_OLD], *new = &sides[VPROF_NEW];
   double limit = judgement->percent / 100;
   bool above = judgement->frame.ratio > 1 + limit, moved = vprof_frames_moved(comparison);
   /* Without CPU times to turn to, to blame the machine would let any regression through. */
   bool has_cpu = !isnan(old->cpu_ns + new->cpu_ns);
   double sure = sure_ratio(&runs[VPROF_NEW], &runs[VPROF_OLD], has_cpu);
   double allowed = sure / sure_ratio(&runs[VPROF_NEW], &runs[VPROF_OLD], false);

   if (above && moved && sure > 1 + limit)
      return VPROF_BASIS_FRAME_TIME;
   if (judgement->repeated && judgement->frame.significant == true &&
       judgement->frame.ratio * allowed > 1 + limit)
      return VPROF_BASIS_FRAME_TIME;
   if (has_cpu && (judgement->repeated || (above && moved))) {
      if (cpu_time_grew(old, new, judgement->slowness, limit))
         return VPROF_BASIS_CPU_TIME;
      if (above && new->frame_ns > old->frame_ns *(1 + limit) &&
          counts_grew(comparison, judgement, limit))
         return VPROF_BASIS_COUNTS;
   }

   if (!above)
      return VPROF_BASIS_NONE;
   if (!judgement->repeated && !moved)
      return VPROF_BASIS_SCATTER;
   return judgement->frame.ratio * allowed > 1 + limit ? VPROF_BASIS_NOISE : VPROF_BASIS_MACHINE;
}

struct vprof_judgement
vprof_judge(const struct vprof_comparison *comparison, double percent)
{
   const struct vprof_runs *old = &comparison->runs[VPROF_OLD], *new = &comparison->runs[VPROF_NEW];
   unsigned count = MIN(old->count, new->count);
   struct vprof_judgement judgement = {
      .frame = vprof_change_in_whole(comparison, VPROF_METRIC_FRAME),
      .repeated = count > 1,
      .taken = {mean_taken(old), mean_taken(new)},
      .slowness = NAN,
      .cpu_ns = {NAN, NAN},
      .percent = percent,
   };

   if (judgement.frame.metric) {
      const struct side sides[] = {measure(old->of + old->count - count, count),
                                   measure(new->of, count)};

      judgement.slowness = reference_ns(&sides[VPROF_NEW]) / reference_ns(&sides[VPROF_OLD]);
      judgement.cpu_ns[VPROF_OLD] = sides[VPROF_OLD].cpu_ns;
      judgement.cpu_ns[VPROF_NEW] = sides[VPROF_NEW].cpu_ns;
      judgement.machine_explains = machine_explains(comparison, &judgement);
      if (!isnan(percent))
         judgement.basis = weigh(comparison, sides, &judgement);
   }
   if (judgement.machine_explains && judgement.frame.significant == true)
      judgement.frame.significant = VPROF_NONE;
   if (!isnan(percent) && (old->profile->failed || new->profile->failed))
      judgement.basis = VPROF_BASIS_ENDING;
   return judgement;
}

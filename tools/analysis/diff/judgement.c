/* SPDX-License-Identifier: MIT */

#include "judgement.h"

#include "least.h"
#include "stretches.h"

/* Shares of the machine. The X server counts as other work, so there is always some. */
#define QUIET      0.15
#define MOST_TAKEN 0.99
/* Some code loses more to a shared core than the host's reference loop does. */
#define SENSITIVITY 1.5
#define SAME_SPEED  0.03
/* The least CPU time of one program differs by this much, even where its runs agree. */
#define CPU_NOISE 0.03
/* Of a frame: one with so much to spare need not grow with its CPU time. */
#define SPARE_SHARE 0.25
#define FEW_FRAMES  0.05

/* The best of more runs is better by chance, so both sides bring as many. */
struct judged_side {
   const struct vprof_run *runs;
   unsigned count;
   double least_taken;
   double parts_ns[VPROF_NEED_COUNT];
   double frame_ns, cpu_ns, spare_ns, gap, reference_ns;
};

static double
taken_in(const struct vprof_run *run)
{
   const struct vprof_side *launch = &run->context->launch;
   double taken_ns = vprof_value_real(vprof_side_number(launch, "others_cpu_ns")) +
                     vprof_value_real(vprof_side_number(launch, "steal_ns"));
   double share = taken_ns / vprof_value_real(vprof_side_number(launch, "machine_ns"));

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

/* A thread that waits for a processor counts as idle too, in step with its CPU time. Both sides
 * are allowed the busier one's wait, or a mere difference in load would show as sleep.
 */
static double
voluntary_ns(const struct judged_side *side, enum vprof_series series, double guest_ns,
             double taken)
{
   double off_ns = vprof_least_quantile(side->runs, side->count, series, FEW_FRAMES);

   return fmax(0, off_ns - 2 * guest_ns * taken / (1 - taken));
}

static double
least_taken_in(const struct vprof_run *runs, unsigned count)
{
   double least = NAN;

   for (unsigned i = 0; i < count; i++)
      least = fmin(least, taken_in(&runs[i]));
   return least;
}

double
vprof_mean_reference_ns(const struct vprof_run *runs, unsigned count)
{
   struct vprof_spread spread = {0};

   for (const struct vprof_run *run = runs; run < runs + count; run++) {
      for (unsigned i = 0; i < run->timed.numbers->len; i++)
         vprof_spread_add(&spread, run->series[VPROF_SERIES_REFERENCE][i]);
   }
   return spread.count ? spread.mean : NAN;
}

/* The reference loop's time in the run that a least cost is from: a processor's speed changes from
 * run to run. A single run's least cost is its mean, so it goes with the mean speed.
 */
static double
reference_ns(struct vprof_least least, unsigned count)
{
   return count > 1 ? vprof_least_quantile(least.run, 1, VPROF_SERIES_REFERENCE, 2 * FEW_FRAMES)
                    : vprof_mean_reference_ns(least.run, 1);
}

static struct judged_side
measure(const struct vprof_run *runs, unsigned count, double taken)
{
   struct judged_side side = {runs, count, least_taken_in(runs, count),
                              .frame_ns = vprof_least_of(runs, count, VPROF_SERIES_FRAME).ns};
   struct vprof_least guest = vprof_least_of(runs, count, VPROF_SERIES_GUEST);
   struct vprof_least host = vprof_least_of(runs, count, VPROF_SERIES_HOST_PROCESS);

   side.parts_ns[VPROF_NEED_GUEST] = guest.ns;
   side.parts_ns[VPROF_NEED_HOST] = host.ns;
   side.parts_ns[VPROF_NEED_SLEEP] = voluntary_ns(&side, VPROF_SERIES_IDLE, guest.ns, taken);
   side.parts_ns[VPROF_NEED_GPU] = fmax(0, vprof_least_of(runs, count, VPROF_SERIES_REAL_GPU).ns);
   side.cpu_ns = isnan(side.least_taken) ? NAN : 0;
   for (enum vprof_need part = 0; part < VPROF_NEED_COUNT; part++)
      side.cpu_ns += side.parts_ns[part];
   side.spare_ns = voluntary_ns(&side, VPROF_SERIES_SPARE, guest.ns, side.least_taken);
   side.gap = (guest.gap * guest.ns + host.gap * host.ns) / side.cpu_ns;
   side.reference_ns = reference_ns(guest.ns > host.ns ? guest : host, count);
   return side;
}

double
vprof_slowness_allowance(double slowness)
{
   return slowness > 1 + SAME_SPEED ? pow(slowness, SENSITIVITY) : 1;
}

double
vprof_busier_by(const struct vprof_run *run, const struct vprof_runs *others)
{
   return fmax(1, (1 - mean_taken(others)) / (1 - taken_in(run)));
}

/* The most that the machine can have stretched a run's frames, against the other side's. A frame
 * passes between guest and host, and each waits for a core in turn, so the load counts twice.
 */
static double
most_stretch(const struct vprof_run *run, const struct vprof_runs *others)
{
   double slowness =
      vprof_mean_reference_ns(run, 1) / vprof_mean_reference_ns(others->of, others->count);

   return pow(vprof_busier_by(run, others), 2) * vprof_slowness_allowance(slowness);
}

/* How much longer than the other side's mean frame all of these runs' are, whatever the machine
 * did. */
static double
sure_ratio(const struct vprof_runs *runs, const struct vprof_runs *others, bool allow)
{
   double least_ns = INFINITY;

   for (const struct vprof_run *run = runs->of; run < runs->of + runs->count; run++)
      least_ns =
         fmin(least_ns, run->means.ns[VPROF_COST_FRAME] / (allow ? most_stretch(run, others) : 1));
   return least_ns / others->means.ns[VPROF_COST_FRAME];
}

static bool
machine_explains(const struct vprof_comparison *comparison, const struct vprof_judgement *judgement)
{
   enum vprof_age slower = judgement->frame.ratio > 1 ? VPROF_NEW : VPROF_OLD;
   const struct vprof_runs *runs = &comparison->runs[slower], *others = &comparison->runs[!slower];
   double slowness = slower == VPROF_NEW ? judgement->slowness : 1 / judgement->slowness;
   double cpu_ratio =
      judgement->cpu_ns[slower] / judgement->cpu_ns[!slower] / vprof_slowness_allowance(slowness);
   double change = fabs(log(judgement->frame.ratio));
   double sure = sure_ratio(runs, others, true);

   return log(sure_ratio(runs, others, false) / sure) > change / 2 && log(sure) < change / 2 &&
          log(cpu_ratio) < change / 2;
}

/* A quicker processor hides growth. Credit for it stops at half the limit, so that code which gains
 * nothing from it cannot fail for that alone.
 */
static double
cpu_at_old_speed(const struct judged_side *new, double slowness, double limit)
{
   double on_cpu_ns = new->parts_ns[VPROF_NEED_GUEST] + new->parts_ns[VPROF_NEED_HOST];

   if (!(slowness < 1))
      return new->cpu_ns / (slowness > 1 ? pow(slowness, SENSITIVITY) : 1);
   return new->cpu_ns + on_cpu_ns *fmin(pow(slowness, -SENSITIVITY) - 1, limit / 2);
}

static bool
cpu_time_grew(const struct judged_side *old, const struct judged_side *new, double slowness,
              double limit)
{
   double whole_ns = fmax(old->cpu_ns, old->frame_ns * (1 - old->least_taken));
   double growth = (cpu_at_old_speed(new, slowness, limit) - old->cpu_ns) / whole_ns;

   /* More work in a stage that does not limit the frame is no regression, where that can be seen.
    */
   if ((old->least_taken < QUIET || old->spare_ns > SPARE_SHARE * old->frame_ns) &&
       new->frame_ns / old->frame_ns - 1 <= limit / 2)
      return false;
   return growth > limit && growth > CPU_NOISE + fmax(0, fmin(old->gap, new->gap)) / 2;
}

static bool
work_grew(const struct vprof_comparison *comparison, enum vprof_metric work, double limit)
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
   for (judgement->grown = 0; judgement->grown < VPROF_METRIC_COUNT; judgement->grown++) {
      if ((judgement->grown == VPROF_METRIC_ROUND_TRIPS ||
           vprof_slowness_allowance(judgement->slowness) > 1) &&
          work_grew(comparison, judgement->grown, limit))
         return true;
   }
   return false;
}

static enum vprof_basis
weigh(const struct vprof_comparison *comparison, const struct judged_side sides[VPROF_AGES],
      struct vprof_judgement *judgement)
{
   const struct vprof_runs *runs = comparison->runs;
   const struct judged_side *old = &sides[VPROF_OLD], *new = &sides[VPROF_NEW];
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

static enum vprof_need
part_that_grew(const struct judged_side *old, const struct judged_side *new)
{
   enum vprof_need most = 0;

   for (enum vprof_need part = 0; part < VPROF_NEED_COUNT; part++) {
      if (new->parts_ns[part] - old->parts_ns[part] > new->parts_ns[most] - old->parts_ns[most])
         most = part;
   }
   return most;
}

/* An exit status, or a capture that just stops, may be how the program always ends. */
static bool
ended_oddly(const struct vprof_recorded_context *context)
{
   const struct vprof_ending *ending = &context->ending;

   return ending->how == VPROF_HOW_EXIT
             ? ending->status != 0
             : ending->how == VPROF_HOW_UNKNOWN && context->last_used->cut_short;
}

const struct vprof_recorded_context *
vprof_runs_worst(const struct vprof_runs *runs)
{
   const GPtrArray *contexts = runs->profile->contexts;

   for (unsigned i = 0; !runs->profile->failed && i < contexts->len; i++) {
      const struct vprof_recorded_context *context = contexts->pdata[i];

      if (context->ending.how == VPROF_HOW_EXIT && context->ending.status)
         return context;
   }
   return runs->profile->failed ? runs->profile->failed : runs->of[0].context;
}

static bool
ended_badly(const struct vprof_runs *old, const struct vprof_runs *new)
{
   const struct vprof_recorded_context *before = vprof_runs_worst(old);

   return old->profile->failed || new->profile->failed ||
          (ended_oddly(vprof_runs_worst(new)) && !ended_oddly(before) && !before->truncated);
}

struct vprof_judgement
vprof_judge(const struct vprof_comparison *comparison, double percent, bool gated)
{
   const struct vprof_runs *old = &comparison->runs[VPROF_OLD], *new = &comparison->runs[VPROF_NEW];
   unsigned count = MIN(old->count, new->count);
   struct vprof_judgement judgement = {
      .frame = vprof_change_in_whole(comparison, VPROF_COST_FRAME),
      .repeated = count > 1,
      .taken = {mean_taken(old), mean_taken(new)},
      .slowness = NAN,
      .cpu_ns = {NAN, NAN},
      .percent = percent,
   };

   if (judgement.frame.metric) {
      const struct vprof_run *latest = old->of + old->count - count;
      double taken = fmax(least_taken_in(latest, count), least_taken_in(new->of, count));
      const struct judged_side sides[] = {measure(latest, count, taken),
                                          measure(new->of, count, taken)};

      judgement.part = part_that_grew(&sides[VPROF_OLD], &sides[VPROF_NEW]);
      judgement.slowness = sides[VPROF_NEW].reference_ns / sides[VPROF_OLD].reference_ns;
      judgement.cpu_ns[VPROF_OLD] = sides[VPROF_OLD].cpu_ns;
      judgement.cpu_ns[VPROF_NEW] = sides[VPROF_NEW].cpu_ns;
      judgement.machine_explains = machine_explains(comparison, &judgement);
      if (!isnan(percent))
         judgement.basis = weigh(comparison, sides, &judgement);
   }
   if (judgement.machine_explains && judgement.frame.significant == true)
      judgement.frame.significant = VPROF_NONE;
   if (gated && ended_badly(old, new))
      judgement.basis = VPROF_BASIS_ENDING;
   return judgement;
}

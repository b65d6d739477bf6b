/* SPDX-License-Identifier: MIT */

#include "diagnosis.h"

#include <math.h>

#include "analysis/cap.h"

/* As shares of the frame. */
#define NO_SAVING      0.05
#define LEAST_ABSORBED 0.01
#define MUCH_ABSORBED  0.10
#define NARROW_ENOUGH  0.30 /* the width of the verdict's interval */

#define PRECISE 0.08 /* an interval's width, at which what is still close is a tie */

/* From this many times a pixel. */
#define MUCH_OVERDRAW 5
/* From this many times what the draws alone cost. Most programs set something between two. */
#define MUCH_SWITCHING 2

/* No driver takes this long to issue a draw. */
#define EXPENSIVE_DRAW_NS 500e3

const uint32_t vprof_diagnosis_arms[VPROF_ARM_COUNT] = {
   [VPROF_ARM_COVERAGE] = VPROF_DOWN_TO_FRAGMENT | VPROF_STUB_COVERAGE,
   [VPROF_ARM_TWICE] = VPROF_DOWN_TO_GEOMETRY | VPROF_STUB_TWICE,
#define X(name, ...) [VPROF_ARM_##name] = VPROF_DOWN_TO_##name,
   VPROF_STUBS(X)
#undef X
#define X(name, safe) [VPROF_ARM_FIRST_FIX + VPROF_FIX_##name] = VPROF_FIX_BIT(VPROF_FIX_##name),
      VPROF_FIXES(X)
#undef X
};

/* Each is next to the one that it is taken from. */
const uint32_t vprof_diagnosis_order[VPROF_ARM_COUNT] = {
   VPROF_ARM_COUNTING,
   VPROF_ARM_LIGHTS,
#define X(name, safe) VPROF_ARM_FIRST_FIX + VPROF_FIX_##name,
   VPROF_FIXES(X)
#undef X
      VPROF_ARM_PLACEBO,
   VPROF_ARM_BASE,
   VPROF_ARM_TEXTURES,
   VPROF_ARM_FRAGMENT,
   VPROF_ARM_COVERAGE,
   VPROF_ARM_VIEWPORT,
   VPROF_ARM_GEOMETRY,
   VPROF_ARM_TWICE,
   VPROF_ARM_HOST_DRAWS,
   VPROF_ARM_DRAWS,
};
_Static_assert(VPROF_ARM_FIRST_FIX == 12, "a new stub's arm needs its place in the order");

const char *const vprof_frame_part_words[VPROF_PART_COUNT] = {
#define X(name, word) word,
   VPROF_PARTS(X)
#undef X
};

#define ARM(name)         (1u << VPROF_ARM_##name)
#define SHARE(arm, limit) (round->shares[arm][VPROF_LIMIT_COST(VPROF_LIMIT_##limit)])
#define WORK(arm, work)   (round->shares[arm][VPROF_WORK_COST(VPROF_GPU_WORK_##work)])

/* Without compiling, which the stubs' own shaders add to. */
static double
steady(const struct vprof_round *round, enum vprof_arm arm)
{
   return round->shares[arm][0] - SHARE(arm, COMPILE);
}

static double
transfers_and_waits(const struct vprof_round *round, enum vprof_arm arm)
{
   return SHARE(arm, UPLOAD) + SHARE(arm, READBACK) + SHARE(arm, SYNC) + SHARE(arm, PRESENT);
}

/* The placebo's frames are as unstubbed as the base's, and together they vary less. */
static double
saved_by(const struct vprof_round *round, enum vprof_arm arm)
{
   return (steady(round, VPROF_ARM_BASE) + steady(round, VPROF_ARM_PLACEBO)) / 2 -
          steady(round, arm);
}

#define STEP(from, to) (steady(round, VPROF_ARM_##from) - steady(round, VPROF_ARM_##to))

/* Waits that go with the draws are counted already. Those that come in their place are not theirs.
 */
static double
emptied_draws(const struct vprof_round *round, uint32_t with_no_stub)
{
   double waits =
      transfers_and_waits(round, VPROF_ARM_GEOMETRY) - transfers_and_waits(round, VPROF_ARM_DRAWS);

   return STEP(GEOMETRY, DRAWS) - (with_no_stub & 1u << VPROF_PART_DRAW_CALLS ? 0 : waits);
}

/* What the draws cost beyond a second one in the same state, less a multiple of that. */
static double
switching_in(const struct vprof_round *round, const void *multiple)
{
   return STEP(GEOMETRY, DRAWS) - (1 + *(const double *)multiple) * STEP(TWICE, GEOMETRY);
}

static double
gpu_time(const struct vprof_round *round, enum vprof_arm arm)
{
   return WORK(arm, PLAIN) + WORK(arm, MULTISAMPLE) + WORK(arm, COMPUTE);
}

static double
fraction(double part, double whole)
{
   return part > 0 && whole > 0 ? fmin(part / whole, 1) : 0;
}

/* The GPU's part of a frame with no draws. A software renderer does some of it inside the call. */
static double
gpu_rest(const struct vprof_round *round, const struct vprof_diagnosis *diagnosis)
{
   double gpu = SHARE(VPROF_ARM_DRAWS, GPU);

   if (!diagnosis->splits_rest)
      return 0;
   return diagnosis->software ? fmin(gpu + SHARE(VPROF_ARM_DRAWS, HOST_CPU),
                                     fmax(gpu, gpu_time(round, VPROF_ARM_DRAWS)))
                              : gpu;
}

static double
rest_of_kind(const struct vprof_round *round, const struct vprof_diagnosis *diagnosis,
             enum vprof_gpu_work work)
{
   return gpu_rest(round, diagnosis) *
          fraction(round->shares[VPROF_ARM_DRAWS][VPROF_WORK_COST(work)],
                   gpu_time(round, VPROF_ARM_DRAWS));
}

/* Of what the draws still cost the GPU in that arm. */
static double
multisampled(const struct vprof_round *round, enum vprof_arm arm)
{
   return fraction(WORK(arm, MULTISAMPLE) - WORK(VPROF_ARM_DRAWS, MULTISAMPLE),
                   gpu_time(round, arm) - gpu_time(round, VPROF_ARM_DRAWS));
}

static double
work_left(const struct vprof_round *round, enum vprof_arm arm)
{
   return SHARE(arm, GUEST_DRIVER) + SHARE(arm, HOST_CPU) + SHARE(arm, GPU);
}

/* A read waits for the rendering before it, so waits are measured with the draws
 * emptied, and the rest with none at all. Where a stub makes a part grow, as it
 * does a limiter's sleep, the part is taken from the frames `with_no_stub`.
 */
static double
part_in(const struct vprof_round *round, enum vprof_frame_part part,
        const struct vprof_diagnosis *diagnosis)
{
   uint32_t with_no_stub = diagnosis->with_no_stub;
   enum vprof_arm shaded = diagnosis->coverage_costs ? VPROF_ARM_COVERAGE : VPROF_ARM_FRAGMENT;
   enum vprof_arm emptied = with_no_stub & 1u << part ? VPROF_ARM_BASE : VPROF_ARM_GEOMETRY;
   enum vprof_arm removed = with_no_stub & 1u << part ? VPROF_ARM_BASE : VPROF_ARM_DRAWS;
   double raster = steady(round, shaded) - steady(round, VPROF_ARM_VIEWPORT);
   double switching = diagnosis->switching_costs ? switching_in(round, &(double){0}) : 0;

   switch (part) {
   case VPROF_PART_COMPILE:
      return SHARE(VPROF_ARM_BASE, COMPILE);
   case VPROF_PART_UPLOAD:
      return SHARE(emptied, UPLOAD);
   case VPROF_PART_READBACK:
      return SHARE(emptied, READBACK);
   case VPROF_PART_SYNC:
      return SHARE(emptied, SYNC);
   case VPROF_PART_PRESENT:
      return SHARE(emptied, PRESENT);
   case VPROF_PART_TEXTURE:
      return saved_by(round, VPROF_ARM_TEXTURES);
   case VPROF_PART_FRAGMENT:
      return saved_by(round, shaded);
   case VPROF_PART_RASTER:
      return raster * (1 - multisampled(round, shaded));
   case VPROF_PART_MULTISAMPLE:
      return raster * multisampled(round, shaded) +
             rest_of_kind(round, diagnosis, VPROF_GPU_WORK_MULTISAMPLE);
   case VPROF_PART_OVERDRAW:
      return diagnosis->overdraw >= MUCH_OVERDRAW ? saved_by(round, VPROF_ARM_VIEWPORT) : NAN;
   case VPROF_PART_BLIT:
      return rest_of_kind(round, diagnosis, VPROF_GPU_WORK_PLAIN);
   case VPROF_PART_COMPUTE:
      return rest_of_kind(round, diagnosis, VPROF_GPU_WORK_COMPUTE);
   case VPROF_PART_STATE:
      return switching + (diagnosis->splits_rest
                             ? work_left(round, VPROF_ARM_DRAWS) - gpu_rest(round, diagnosis)
                             : 0);
   case VPROF_PART_LIGHTS:
      return saved_by(round, VPROF_ARM_LIGHTS);
   case VPROF_PART_VERTEX:
      return STEP(VIEWPORT, GEOMETRY) +
             (diagnosis->amplifying_costs ? emptied_draws(round, with_no_stub) : 0);
   case VPROF_PART_DRAW_CALLS:
      return diagnosis->amplifying_costs ? 0 : emptied_draws(round, with_no_stub) - switching;
   case VPROF_PART_APP:
      return SHARE(removed, APP) + SHARE(removed, FRONTEND);
   case VPROF_PART_FRONTEND:
      return SHARE(removed, FRONTEND);
   case VPROF_PART_IDLE:
      return SHARE(removed, IDLE) + SHARE(removed, STARVED);
   default:
      return (diagnosis->splits_rest ? 0 : work_left(round, removed)) + SHARE(removed, UNKNOWN);
   }
}

struct lead {
   enum vprof_frame_part part, over;
   double weight;
   const struct vprof_diagnosis *diagnosis;
};

static double
lead_in(const struct vprof_round *round, const void *data)
{
   const struct lead *lead = data;

   return part_in(round, lead->part, lead->diagnosis) -
          lead->weight * part_in(round, lead->over, lead->diagnosis);
}

/* By how much one part exceeds a multiple of another. */
static struct vprof_estimate
lead_of(const struct vprof_diagnosis *diagnosis, const GArray *rounds, enum vprof_frame_part part,
        double weight, enum vprof_frame_part over)
{
   return vprof_rounds_estimate(rounds, lead_in, &(struct lead){part, over, weight, diagnosis});
}

static void
measure_part(struct vprof_diagnosis *diagnosis, const GArray *rounds, enum vprof_frame_part part)
{
   diagnosis->parts[part] = lead_of(diagnosis, rounds, part, 0, part);
   diagnosis->with_no_stub ^= 1u << part;

   struct vprof_estimate other = lead_of(diagnosis, rounds, part, 0, part);
   /* The guest's work only comes to light as the host's is removed. */
   if (other.value < diagnosis->parts[part].value &&
       !(diagnosis->host_only && part == VPROF_PART_APP))
      diagnosis->parts[part] = other;
   else
      diagnosis->with_no_stub ^= 1u << part;
}

static bool
has_expensive_draws(const struct vprof_diagnosis *diagnosis)
{
   return diagnosis->parts[VPROF_PART_DRAW_CALLS].low * diagnosis->frame_ns.value >
          EXPENSIVE_DRAW_NS * diagnosis->draws;
}

static double
coverage_in(const struct vprof_round *round, const void *data)
{
   (void)data;
   return STEP(FRAGMENT, COVERAGE);
}

static double
saving_in(const struct vprof_round *round, const void *data)
{
   unsigned arm = *(const unsigned *)data;

   return (arm == VPROF_ARM_PLACEBO ? round->shares[VPROF_ARM_BASE][0] : 1) - round->shares[arm][0];
}

/* Wherever a limiter may wait: asleep, spinning, or in the swap. */
static double
slack(const struct vprof_round *round, enum vprof_arm arm)
{
   return SHARE(arm, APP) + SHARE(arm, FRONTEND) + SHARE(arm, IDLE) + SHARE(arm, STARVED) +
          SHARE(arm, SYNC) + SHARE(arm, PRESENT);
}

static double
absorbed_in(const struct vprof_round *round, const void *data)
{
   (void)data;
   return slack(round, VPROF_ARM_DRAWS) - slack(round, VPROF_ARM_BASE);
}

static bool
stays_at_display_rate(const struct vprof_diagnosis *diagnosis)
{
   return vprof_is_display_rate(diagnosis->frame_ns.value) &&
          vprof_is_display_rate(diagnosis->frame_ns.value *
                                (1 - diagnosis->savings[VPROF_ARM_DRAWS].value));
}

/* A limiter waits longer by just what a stub removes. With next to nothing to
 * remove, or no host to say what a wait was for, only its rate gives it away.
 */
static bool
finds_limiter(struct vprof_diagnosis *diagnosis, const GArray *rounds)
{
   struct vprof_estimate absorbed = vprof_rounds_estimate(rounds, absorbed_in, NULL);
   struct vprof_estimate saving = diagnosis->savings[VPROF_ARM_DRAWS];
   enum vprof_frame_part largest = diagnosis->largest;

   if (diagnosis->host_only)
      return saving.value < NO_SAVING &&
             (largest == VPROF_PART_APP || largest == VPROF_PART_SYNC) &&
             stays_at_display_rate(diagnosis);

   diagnosis->capped = absorbed.low > MUCH_ABSORBED;
   if (saving.value >= NO_SAVING)
      return false;
   if (absorbed.low > LEAST_ABSORBED && absorbed.value > saving.high)
      return true;
   return (largest == VPROF_PART_OTHER ||
           (largest >= VPROF_PART_IDLE && largest <= VPROF_PART_PRESENT)) &&
          stays_at_display_rate(diagnosis);
}

/* Slack that grows with the stubs, while the frame may not shrink at all, needs more rounds. */
static bool
may_hide_limiter(const struct vprof_diagnosis *diagnosis, const GArray *rounds)
{
   return diagnosis->savings[VPROF_ARM_DRAWS].low <= 0 &&
          vprof_rounds_estimate(rounds, absorbed_in, NULL).low > LEAST_ABSORBED;
}

static bool
is_precise(struct vprof_estimate estimate)
{
   return estimate.high - estimate.low < PRECISE;
}

/* Returns false if some part, but for the set of those `within` it, cannot be told from the
 * largest. The rival is then the largest such.
 */
static bool
stands_out(struct vprof_diagnosis *diagnosis, const GArray *rounds, uint32_t within)
{
   bool alone = true;

   for (enum vprof_frame_part part = 0; part < VPROF_DISJOINT_PARTS; part++) {
      if (part == diagnosis->largest || within & 1u << part ||
          lead_of(diagnosis, rounds, diagnosis->largest, 1, part).low > 0)
         continue;
      if (alone || diagnosis->parts[part].value > diagnosis->parts[diagnosis->rival].value)
         diagnosis->rival = part;
      alone = false;
   }
   return alone;
}

/* The narrower stub gets the verdict if it explains most of the saving. Returns false
 * while that is in doubt, and the broader verdict, which is true either way, stands.
 */
static bool
narrow(struct vprof_diagnosis *diagnosis, const GArray *rounds)
{
   enum vprof_frame_part broad = diagnosis->largest, part = vprof_frame_part_within(broad);

   if (part == VPROF_PART_COUNT)
      return true;

   struct vprof_estimate lead = lead_of(diagnosis, rounds, part, 0.5, broad);
   if (lead.low > 0)
      diagnosis->largest = part;
   return !(lead.low <= 0 && lead.high >= 0) || lead.high - lead.low < 2 * PRECISE;
}

/* Where each pixel is drawn many times, to shade and to rasterise them is one cost. Returns the set
 * of parts that the largest now stands for.
 */
static uint32_t
find_largest(struct vprof_diagnosis *diagnosis)
{
   const uint32_t of_pixels = 1u << VPROF_PART_FRAGMENT | 1u << VPROF_PART_RASTER;

   for (enum vprof_frame_part part = 0; part < VPROF_DISJOINT_PARTS; part++) {
      if (diagnosis->parts[part].value > diagnosis->parts[diagnosis->largest].value)
         diagnosis->largest = part;
   }
   if (!(of_pixels & 1u << diagnosis->largest) ||
       isnan(diagnosis->parts[VPROF_PART_OVERDRAW].value))
      return 0;
   diagnosis->largest = VPROF_PART_OVERDRAW;
   return of_pixels | 1u << VPROF_PART_MULTISAMPLE;
}

static void
judge(struct vprof_diagnosis *diagnosis, const GArray *rounds)
{
   uint32_t within = find_largest(diagnosis);
   struct vprof_estimate share = diagnosis->parts[diagnosis->largest];

   if (finds_limiter(diagnosis, rounds)) {
      diagnosis->doubt = VPROF_DOUBT_LIMITER;
      diagnosis->settled = true;
   } else if (!stands_out(diagnosis, rounds, within)) {
      diagnosis->doubt = VPROF_DOUBT_TIE;
      diagnosis->settled = is_precise(share) && is_precise(diagnosis->parts[diagnosis->rival]);
   } else {
      diagnosis->doubt =
         diagnosis->largest == VPROF_PART_OTHER ? VPROF_DOUBT_UNSTUBBED : VPROF_DOUBT_NONE;
      if (diagnosis->largest == VPROF_PART_DRAW_CALLS && has_expensive_draws(diagnosis))
         diagnosis->doubt = VPROF_DOUBT_EXPENSIVE_DRAWS;
      diagnosis->settled =
         narrow(diagnosis, rounds) && share.high - share.low < NARROW_ENOUGH &&
         (!may_hide_limiter(diagnosis, rounds) || is_precise(diagnosis->savings[VPROF_ARM_DRAWS]));
   }
}

static double
frame_ns_in(const struct vprof_round *round, const void *data)
{
   (void)data;
   return round->unstubbed_ns;
}

static int
by_frame_time(const void *a, const void *b)
{
   double x = ((const struct vprof_round *)a)->unstubbed_ns,
          y = ((const struct vprof_round *)b)->unstubbed_ns;

   return (x > y) - (x < y);
}

static void
measure(struct vprof_diagnosis *diagnosis, GArray *rounds, uint32_t seen)
{
   diagnosis->frame_ns = vprof_rounds_estimate(rounds, frame_ns_in, NULL);
   for (unsigned arm = 0; arm < VPROF_ARM_COUNT; arm++)
      diagnosis->savings[arm] = vprof_rounds_estimate(rounds, saving_in, &arm);

   diagnosis->coverage_costs = vprof_rounds_estimate(rounds, coverage_in, NULL).low > 0;
   measure_part(diagnosis, rounds, VPROF_PART_DRAW_CALLS);
   diagnosis->amplifying_costs = seen & VPROF_SEEN_AMPLIFIED && has_expensive_draws(diagnosis);
   diagnosis->switching_costs =
      !has_expensive_draws(diagnosis) &&
      vprof_rounds_estimate(rounds, switching_in, &(double){MUCH_SWITCHING}).low > 0;
   for (enum vprof_frame_part part = 0; part < VPROF_PART_COUNT; part++)
      measure_part(diagnosis, rounds, part);
   if (!diagnosis->host_stubs)
      diagnosis->savings[VPROF_ARM_HOST_DRAWS] = (struct vprof_estimate){NAN, NAN, NAN};

   if (rounds->len) {
      g_array_sort(rounds, by_frame_time);
      diagnosis->quick_frame_ns =
         g_array_index(rounds, struct vprof_round, rounds->len / 10).unstubbed_ns;
      diagnosis->slow_frame_ns =
         g_array_index(rounds, struct vprof_round, rounds->len - 1 - rounds->len / 10).unstubbed_ns;
   }
}

struct arm_reader {
   const struct vprof_evidence *evidence;
   struct vprof_readings readings;
   double frames, draws;         /* with no stub */
   double pixels, target_pixels; /* of all contexts, in the frames in which they were counted */
   double told_ns, gpu_ns;       /* of the GPU's time, that whose kind the host has told; and all */
};

static void
read_frame(void *data, const struct vprof_frame *frame)
{
   struct arm_reader *reader = data;
   double costs_ns[VPROF_COSTS] = {(double)frame->frame_ns};

   if (frame->pixels != VPROF_NONE) {
      reader->pixels += (double)frame->pixels;
      reader->target_pixels += (double)frame->target_pixels;
   }
   if (frame->stubbing.follows)
      return;
   if (frame->stubbing.round && !frame->stubbing.stubs) {
      reader->frames++;
      reader->draws += (double)frame->draws;
   }
   for (unsigned i = 0; i < VPROF_LIMIT_COUNT; i++)
      costs_ns[VPROF_LIMIT_COST(i)] = (double)frame->shares_ns[i];
   for (unsigned i = 0; i < VPROF_GPU_WORK_COUNT; i++) {
      costs_ns[VPROF_WORK_COST(i)] = (double)frame->gpu_work_ns[i];
      reader->gpu_ns += (double)frame->gpu_work_ns[i];
      reader->told_ns += i == VPROF_GPU_WORK_UNKNOWN ? 0 : (double)frame->gpu_work_ns[i];
   }
   vprof_readings_add(&reader->readings, reader->evidence, frame, 1, costs_ns);
}

struct vprof_answer
vprof_diagnosis_analyse(void *data, const struct vprof_evidence *evidence)
{
   struct vprof_diagnosis *diagnosis = data;
   struct arm_reader reader = {.evidence = evidence};
   bool every_program = true;

   *diagnosis = (struct vprof_diagnosis){.doubt = VPROF_DOUBT_TOO_SHORT};
   vprof_readings_init(&reader.readings);
   for (unsigned i = 0; evidence->profile && i < evidence->profile->contexts->len; i++) {
      const struct vprof_recorded_context *context = evidence->profile->contexts->pdata[i];

      diagnosis->host_stubs |= vprof_side_number(&context->host, "allows_stubs") == 1;
      diagnosis->software |= vprof_side_number(&context->host, "software") == 1;
      diagnosis->host_only |= vprof_is_host_only(context);
      every_program &= context->only_program == VPROF_NONE;
      vprof_walk(context, &(struct vprof_visitor){.frame = read_frame, .data = &reader});
   }

   uint32_t unstubbed = ARM(BASE) | ARM(PLACEBO);
   g_autoptr(GArray) rounds = vprof_readings_rounds(
      &reader.readings, unstubbed | ARM(FRAGMENT) | ARM(VIEWPORT) | ARM(GEOMETRY) | ARM(DRAWS),
      unstubbed);
   vprof_readings_finish(&reader.readings);

   diagnosis->draws = reader.frames ? reader.draws / reader.frames : 0;
   diagnosis->overdraw = reader.target_pixels ? reader.pixels / reader.target_pixels : NAN;
   diagnosis->splits_rest = every_program && reader.told_ns > reader.gpu_ns / 2;
   measure(diagnosis, rounds, evidence->seen);
   if (rounds->len >= VPROF_MIN_ROUNDS)
      judge(diagnosis, rounds);

   uint64_t answer =
      diagnosis->doubt ? VPROF_PART_COUNT + diagnosis->doubt : 1 + diagnosis->largest;
   return (struct vprof_answer){diagnosis->settled ? answer : 0, rounds->len,
                                diagnosis->doubt ? NULL
                                                 : vprof_frame_part_words[diagnosis->largest]};
}

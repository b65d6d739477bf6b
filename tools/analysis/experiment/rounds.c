/* SPDX-License-Identifier: MIT */

#include "rounds.h"

#include <math.h>

struct reading {
   uint64_t place; /* the same in every replay */
   uint32_t round, arm;
   double count;
   double costs_ns[VPROF_COSTS];
};

struct reference {
   uint64_t place;
   double cost_ns;
};

struct arm_sum {
   double count, weight;
   double costs_ns[VPROF_COSTS];
};

void
vprof_readings_init(struct vprof_readings *readings)
{
   *readings = (struct vprof_readings){0};
   readings->all = g_array_new(false, false, sizeof(struct reading));
   readings->references = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
}

void
vprof_readings_finish(struct vprof_readings *readings)
{
   g_array_unref(readings->all);
   g_hash_table_unref(readings->references);
}

/* Of several replays the quickest counts, since noise only ever adds time. */
static void
add_reference(struct vprof_readings *readings, const struct reading *reading)
{
   struct reference *known = g_hash_table_lookup(readings->references, &reading->place);
   struct reference fresh = {reading->place, reading->costs_ns[0]};

   if (!known) {
      g_hash_table_add(readings->references, g_memdup2(&fresh, sizeof(fresh)));
      readings->reference_ns += fresh.cost_ns;
      readings->reference_count += reading->count;
   } else if (fresh.cost_ns < known->cost_ns) {
      readings->reference_ns -= known->cost_ns - fresh.cost_ns;
      *known = fresh;
   }
}

void
vprof_readings_add(struct vprof_readings *readings, const struct vprof_evidence *evidence,
                   const struct vprof_frame *frame, uint64_t count,
                   const double costs_ns[VPROF_COSTS])
{
   const struct vprof_stubbing *stubbing = &frame->stubbing;
   struct reading reading = {frame->context->index << 40 ^ frame->number,
                             stubbing->round,
                             stubbing->arm,
                             (double)count,
                             {0}};

   if ((stubbing->age < evidence->settling_frames && !stubbing->follows) ||
       stubbing->arm >= VPROF_MAX_ARMS || costs_ns[0] <= 0)
      return;

   memcpy(reading.costs_ns, costs_ns, sizeof(reading.costs_ns));
   if (stubbing->round)
      g_array_append_val(readings->all, reading);
   else if (evidence->paired && !stubbing->stubs)
      add_reference(readings, &reading);
}

static int
by_round(const void *a, const void *b)
{
   uint32_t x = ((const struct reading *)a)->round, y = ((const struct reading *)b)->round;

   return (x > y) - (x < y);
}

/* Returns the arm's bit, or 0 for a frame that has nothing to be paired with. */
static uint32_t
add_reading(const struct vprof_readings *readings, struct arm_sum *sums,
            const struct reading *reading)
{
   const struct reference *reference = g_hash_table_lookup(readings->references, &reading->place);
   struct arm_sum *sum = &sums[reading->arm];

   if (!reference && g_hash_table_size(readings->references))
      return 0;

   sum->count += reading->count;
   sum->weight += reference ? reference->cost_ns : reading->count;
   for (unsigned i = 0; i < VPROF_COSTS; i++)
      sum->costs_ns[i] += reading->costs_ns[i];
   return 1u << reading->arm;
}

static struct vprof_round
close_round(const struct vprof_readings *readings, const struct arm_sum *sums, uint32_t unstubbed)
{
   struct vprof_round round = {0};
   double scale = 0, arms = __builtin_popcount(unstubbed);

   for (unsigned arm = 0; arm < VPROF_MAX_ARMS; arm++) {
      if (unstubbed & 1u << arm) {
         scale += sums[arm].costs_ns[0] / sums[arm].weight / arms;
         round.unstubbed_ns += sums[arm].costs_ns[0] / sums[arm].count / arms;
      }
   }
   round.overall_ns =
      scale * (readings->reference_count ? readings->reference_ns / readings->reference_count : 1);

   for (unsigned arm = 0; arm < VPROF_MAX_ARMS; arm++) {
      for (unsigned i = 0; i < VPROF_COSTS; i++)
         round.shares[arm][i] =
            sums[arm].count ? sums[arm].costs_ns[i] / sums[arm].weight / scale : NAN;
   }
   return round;
}

GArray *
vprof_readings_rounds(struct vprof_readings *readings, uint32_t required, uint32_t unstubbed)
{
   GArray *rounds = g_array_new(false, false, sizeof(struct vprof_round));
   struct arm_sum sums[VPROF_MAX_ARMS] = {{0}};
   uint32_t present = 0;

   g_array_sort(readings->all, by_round);
   const struct reading *all = (const struct reading *)readings->all->data;
   for (unsigned i = 0; i < readings->all->len; i++) {
      bool last = i + 1 == readings->all->len || all[i + 1].round != all[i].round;

      present |= add_reading(readings, sums, &all[i]);
      if (last && (present & required) == required) {
         struct vprof_round round = close_round(readings, sums, unstubbed);
         g_array_append_val(rounds, round);
         memset(sums, 0, sizeof(sums));
         present = 0;
      }
   }
   return rounds;
}

struct vprof_estimate
vprof_rounds_estimate(const GArray *rounds, vprof_round_value value_in, const void *data)
{
   g_autofree double *values = g_new(double, rounds->len);

   for (unsigned i = 0; i < rounds->len; i++)
      values[i] = value_in(&g_array_index(rounds, struct vprof_round, i), data);
   return vprof_estimate(values, rounds->len);
}

/* SPDX-License-Identifier: MIT */

/* The verdict of `diff --fail-above` on written-down runs. */

#include "unit.h"

#include "analysis/diff/gates.h"

#define RUNS   5
#define FRAMES 40
#define MS     1e6

/* Each is 1 for the usual program on a quiet machine, but for `taken`, which is 0. */
struct conditions {
   double frame, cpu, reference;
   double taken; /* the share of the machine that other work had */
};

static const struct conditions usual = {1, 1, 1, 0};

static struct vprof_profile profile;
static struct vprof_recorded_context contexts[VPROF_AGES][RUNS];
static struct vprof_run runs[VPROF_AGES][RUNS];
static double series[VPROF_AGES][RUNS][VPROF_SERIES_COUNT][FRAMES];

/* A frame usually takes 4 ms, of which 1 is the guest's CPU time and 3 the host's. */
static void
write_run(enum vprof_age age, unsigned number, struct conditions conditions)
{
   struct vprof_recorded_context *context = &contexts[age][number];
   struct vprof_run *run = &runs[age][number];
   GHashTable *info = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
   const double values[VPROF_SERIES_COUNT] = {
      [VPROF_SERIES_FRAME] = 4 * MS * conditions.frame * (1 + number / 1000.0),
      [VPROF_SERIES_GUEST] = 1 * MS * conditions.cpu,
      [VPROF_SERIES_HOST_PROCESS] = 3 * MS * conditions.cpu,
      [VPROF_SERIES_REFERENCE] = 1000 * conditions.reference,
      [VPROF_SERIES_REAL_GPU] = NAN,
   };

   g_hash_table_insert(info, "others_cpu_ns", g_strdup_printf("%.0f", 1000 * conditions.taken));
   g_hash_table_insert(info, "steal_ns", g_strdup("0"));
   g_hash_table_insert(info, "machine_ns", g_strdup("1000"));
   *context = (struct vprof_recorded_context){.launch = {.present = true, .info = info},
                                              .ending.how = VPROF_HOW_EXIT};
   *run = (struct vprof_run){.context = context,
                             .timed.numbers = g_array_new(false, false, sizeof(uint64_t)),
                             .timed.lengths = g_array_new(false, false, sizeof(uint64_t)),
                             .means.ns[VPROF_COST_FRAME] = values[VPROF_SERIES_FRAME]};
   for (uint64_t frame = 0; frame < FRAMES; frame++) {
      g_array_append_val(run->timed.numbers, frame);
      g_array_append_vals(run->timed.lengths, &(uint64_t){(uint64_t)values[VPROF_SERIES_FRAME]}, 1);
      for (enum vprof_series i = 0; i < VPROF_SERIES_COUNT; i++) {
         run->series[i] = series[age][number][i];
         run->series[i][frame] = values[i];
      }
   }
}

/* The new side's last run may differ from its others. */
static struct vprof_comparison
write_runs(struct conditions old, struct conditions new, struct conditions last)
{
   struct vprof_comparison comparison = {.paired = true};

   profile.contexts = g_ptr_array_new();
   for (enum vprof_age age = 0; age < VPROF_AGES; age++) {
      struct vprof_runs *side = &comparison.runs[age];

      *side = (struct vprof_runs){.profile = &profile, .of = runs[age], .count = RUNS};
      for (unsigned i = 0; i < RUNS; i++) {
         write_run(age, i, age == VPROF_OLD ? old : i < RUNS - 1 ? new : last);
         side->means.ns[VPROF_COST_FRAME] += runs[age][i].means.ns[VPROF_COST_FRAME] / RUNS;
      }
   }
   return comparison;
}

static void
free_runs(void)
{
   for (enum vprof_age age = 0; age < VPROF_AGES; age++) {
      for (unsigned i = 0; i < RUNS; i++) {
         vprof_timed_frames_finish(&runs[age][i].timed);
         g_hash_table_unref(contexts[age][i].launch.info);
      }
   }
   g_ptr_array_unref(profile.contexts);
}

static enum vprof_basis
judge(struct conditions old, struct conditions new, struct conditions last)
{
   struct vprof_comparison comparison = write_runs(old, new, last);
   enum vprof_basis basis = vprof_judge(&comparison, 10, true).basis;

   free_runs();
   return basis;
}

static enum vprof_basis
judge_alike(struct conditions old, struct conditions new)
{
   return judge(old, new, new);
}

TEST(on_a_quiet_machine_the_frame_time_decides)
{
   assert_int_equal(judge_alike(usual, (struct conditions){1.05, 1.05, 1, 0}), VPROF_BASIS_NONE);
   assert_int_equal(judge_alike(usual, (struct conditions){1.15, 1.15, 1, 0}),
                    VPROF_BASIS_FRAME_TIME);
}

TEST(a_neighbour_is_no_regression_and_hides_none)
{
   const struct conditions busy = {3.5, 1, 1, 0.6};

   assert_int_equal(judge_alike(usual, busy), VPROF_BASIS_MACHINE);
   assert_int_equal(judge_alike(busy, (struct conditions){1.15, 1.15, 1, 0}), VPROF_BASIS_CPU_TIME);
}

TEST(a_slower_processor_is_no_regression)
{
   assert_int_equal(judge_alike(usual, (struct conditions){1.2, 1.2, 1.2, 0}), VPROF_BASIS_MACHINE);
}

TEST(cpu_time_goes_with_the_speed_of_its_own_run)
{
   const struct conditions old = {2, 1, 1, 0.5}, slowed = {2.3, 1.15, 1.1, 0.5};

   assert_in_range(judge(old, slowed, (struct conditions){2.6, 1.3, 1, 0.5}), VPROF_BASIS_NONE,
                   VPROF_BASIS_MACHINE);
}

TEST(a_quicker_processor_hides_no_regression_and_makes_none)
{
   const struct conditions old = {2, 1, 1, 0.5};

   assert_int_equal(judge_alike(old, (struct conditions){2.16, 1.08, 0.95, 0.5}),
                    VPROF_BASIS_CPU_TIME);
   assert_int_equal(judge_alike(old, (struct conditions){2, 1, 0.5, 0.5}), VPROF_BASIS_NONE);
}

/* So many frames of a run take 20 ms longer, and the guest's CPU time grows by `cpu_ms` in each. */
struct spikes {
   unsigned count;
   double cpu_ms;
   unsigned runs_without;
   bool are_short; /* they grow by their CPU time alone, as on a quiet machine */
};

static enum vprof_basis
judge_spikes(enum vprof_figure figure, unsigned count, struct spikes old, struct spikes new)
{
   struct vprof_comparison comparison = write_runs(usual, usual, usual);
   struct vprof_gate gate = {.figure = figure, .percent = 20};

   for (enum vprof_age age = 0; age < VPROF_AGES; age++) {
      struct spikes spikes = age == VPROF_OLD ? old : new;

      comparison.runs[age].count = count;
      for (struct vprof_run *run = runs[age] + spikes.runs_without; run < runs[age] + count;
           run++) {
         for (size_t i = 0; i < spikes.count; i++) {
            run->series[VPROF_SERIES_FRAME][4 * i] +=
               spikes.are_short ? spikes.cpu_ms * MS : 20 * MS;
            run->series[VPROF_SERIES_GUEST][4 * i] += spikes.cpu_ms * MS;
            run->hitches += !spikes.are_short;
         }
      }
   }

   struct vprof_judgement judgement = vprof_judge(&comparison, NAN, true);
   vprof_gate_judge(&gate, &comparison, &judgement);
   free_runs();
   return gate.basis;
}

TEST(slow_frames_fail_only_if_they_are_the_programs_and_no_strays)
{
   const struct spikes none = {0}, one = {1, 20, 0, false}, many = {8, 20, 0, false};
   const struct {
      unsigned runs;
      struct spikes old, new;
      enum vprof_basis basis;
   } cases[] = {
      {RUNS, none, none, VPROF_BASIS_NONE},
      {RUNS, many, many, VPROF_BASIS_NONE},
      {RUNS, none, one, VPROF_BASIS_GATE},
      {1, none, one, VPROF_BASIS_SCATTER},
      {1, none, many, VPROF_BASIS_GATE},
      {RUNS, none, {8, 20, 1, false}, VPROF_BASIS_NOISE},
      {RUNS, {8, 20, RUNS - 1, false}, many, VPROF_BASIS_NOISE},
      {RUNS, none, {8, 0, 0, false}, VPROF_BASIS_MACHINE},
      {RUNS, {8, 6, 0, true}, {8, 6, 0, false}, VPROF_BASIS_MACHINE},
   };

   for (unsigned i = 0; i < G_N_ELEMENTS(cases); i++) {
      for (enum vprof_figure figure = VPROF_FIGURE_P99; figure <= VPROF_FIGURE_HITCHES; figure++)
         assert_int_equal(judge_spikes(figure, cases[i].runs, cases[i].old, cases[i].new),
                          cases[i].basis);
   }
}

static struct vprof_change
change_between(const double before_ms[3], const double after_ms[3])
{
   struct vprof_change change = vprof_change_of(0);
   struct vprof_spread runs_ns[VPROF_AGES] = {0};

   for (unsigned i = 0; i < 3; i++) {
      vprof_spread_add(&runs_ns[VPROF_OLD], before_ms[i] * 1e6);
      vprof_spread_add(&runs_ns[VPROF_NEW], after_ms[i] * 1e6);
   }
   vprof_change_set(&change, runs_ns, (bool[VPROF_AGES]){0});
   return change;
}

TEST(a_tenfold_change_is_not_lost_in_the_longer_sides_noise)
{
   const double slow[] = {11.8, 14.5, 9.66}, quick[] = {0.97, 1.47, 1.13}, wild[] = {1, 2, 9};
   struct vprof_change gain = change_between(slow, quick);

   assert_int_equal(gain.significant, 1);
   assert_true(gain.low_ns > -(int64_t)gain.old_ns && gain.low_ns < gain.difference_ns);
   assert_int_equal(change_between(quick, slow).significant, 1);
   assert_int_equal(change_between(quick, wild).significant, 0);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(on_a_quiet_machine_the_frame_time_decides),
      cmocka_unit_test(a_neighbour_is_no_regression_and_hides_none),
      cmocka_unit_test(a_slower_processor_is_no_regression),
      cmocka_unit_test(cpu_time_goes_with_the_speed_of_its_own_run),
      cmocka_unit_test(a_quicker_processor_hides_no_regression_and_makes_none),
      cmocka_unit_test(slow_frames_fail_only_if_they_are_the_programs_and_no_strays),
      cmocka_unit_test(a_tenfold_change_is_not_lost_in_the_longer_sides_noise),
   };

   return cmocka_run_group_tests(tests, NULL, NULL);
}

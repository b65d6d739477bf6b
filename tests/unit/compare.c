/* SPDX-License-Identifier: MIT */

/* What `compare` makes of written-down frames and rounds. */

#include "unit.h"

#include <math.h>

#include "analysis/compare/timed_run.h"

#define MS UINT64_C(1000000)

static struct vprof_frame_log frame_log;
static uint64_t now_ns;

static void
note(unsigned count, uint64_t length_ns, enum vprof_frame_on frame_on, uint32_t thread)
{
   while (count--)
      frame_log.ends[frame_log.count++] =
         (struct vprof_frame_end){now_ns += length_ns, 0, frame_on, thread};
}

static int
clear(__attribute__((unused)) void **state)
{
   frame_log.count = 0;
   return 0;
}

static uint64_t
frames(void)
{
   g_autoptr(GArray) ends = vprof_frame_ends(&frame_log);

   return ends->len;
}

static uint64_t
settled(void)
{
   g_autoptr(GArray) ends = vprof_frame_ends(&frame_log);

   return vprof_frame_ends_settled(ends, 1000 * MS);
}

TEST(frames_are_the_busiest_threads_swaps_or_else_its_rarer_wait)
{
   note(50, MS, VPROF_FRAME_ON_FLUSH, 1);
   note(1, MS, VPROF_FRAME_ON_FINISH, 1);
   assert_int_equal(frames(), 50);
   note(30, MS, VPROF_FRAME_ON_READBACK, 1);
   assert_int_equal(frames(), 30);
   note(9, MS, VPROF_FRAME_ON_FINISH, 1);
   assert_int_equal(frames(), 10);
   note(3, MS, VPROF_FRAME_ON_SWAP, 1);
   note(7, MS, VPROF_FRAME_ON_SWAP, 2);
   assert_int_equal(frames(), 7);
}

TEST(loading_is_no_even_pace)
{
   for (int i = 0; i < 10; i++) {
      note(5, 5 * MS, VPROF_FRAME_ON_SWAP, 1);
      note(1, 300 * MS, VPROF_FRAME_ON_SWAP, 1);
      assert_int_equal(settled(), 0);
   }
   note(60, 10 * MS, VPROF_FRAME_ON_SWAP, 1);
   assert_int_equal(settled(), 0);
   note(45, 10 * MS, VPROF_FRAME_ON_SWAP, 1);
   assert_in_range(settled(), 60, 120);
}

/* The machine's speed changes far more from round to round than the variants differ. */
static GArray *
rounds_of(unsigned count, double base_ms, double with_ms)
{
   GArray *rounds = g_array_new(false, false, sizeof(struct vprof_run_pair));

   for (unsigned i = 0; i < count; i++) {
      double ns = MS * (1 + i % 2), jitter = 1 + 0.002 * (i % 3);
      struct vprof_run_pair round = {{
         {.frame_ns = base_ms * ns, .shared_ns = base_ms * ns, .cpu_ns = ns},
         {.frame_ns = with_ms * ns * jitter, .shared_ns = with_ms * ns * jitter, .cpu_ns = ns},
      }};

      g_array_append_val(rounds, round);
   }
   return rounds;
}

static struct vprof_timed_run *
run_at(GArray *rounds, unsigned round, unsigned variant)
{
   return &g_array_index(rounds, struct vprof_run_pair, round).of[variant];
}

TEST(rounds_cancel_the_machines_speed)
{
   g_autoptr(GArray) rounds = rounds_of(6, 3, 3.3), few = rounds_of(3, 3, 3.3);
   struct vprof_outcome outcome = vprof_outcome_of(rounds), early = vprof_outcome_of(few);

   assert_true(outcome.ratio.low > 1.09 && outcome.ratio.high < 1.11);
   assert_float_equal(outcome.frame_ns[VPROF_WITH] / outcome.frame_ns[VPROF_BASE],
                      outcome.ratio.value, 1e-6);
   assert_true(vprof_outcome_is_clear(&outcome));
   assert_true(isnan(early.ratio.low) && !vprof_outcome_is_clear(&early));
}

TEST(the_interval_holds_the_ratio_by_frame_number_too)
{
   g_autoptr(GArray) rounds = rounds_of(6, 3, 6);

   for (unsigned i = 0; i < rounds->len; i++)
      run_at(rounds, i, VPROF_BASE)->shared_ns *= 3;

   struct vprof_outcome outcome = vprof_outcome_of(rounds);
   assert_float_equal(outcome.shared_ratio, 2.0 / 3, 0.01);
   assert_true(outcome.ratio.low < 0.67 && outcome.ratio.high > 2);
}

TEST(parts_are_as_fine_as_both_sides_allow_and_add_up)
{
   const struct vprof_division recorded = {.wait_ns = {[VPROF_TIME_GPU] = 1, [VPROF_TIME_SYNC] = 3},
                                           .frames = 9};
   g_autoptr(GArray) rounds = rounds_of(6, 3, 9);

   for (unsigned i = 0; i < rounds->len; i++)
      run_at(rounds, i, VPROF_WITH)->division = recorded;

   struct vprof_outcome outcome = vprof_outcome_of(rounds);
   assert_int_equal(outcome.part_count, 3);
   assert_int_equal(outcome.parts[0].part, VPROF_TIME_SYNC);
   assert_float_equal(outcome.parts[0].difference_ns.value / MS, 1.5 * 6, 0.05);
   assert_int_equal(outcome.parts[1].part, VPROF_TIME_WAIT);
   assert_float_equal(outcome.parts[1].difference_ns.value / MS, 0, 0.05);

   for (unsigned i = 0; i < rounds->len; i++)
      run_at(rounds, i, VPROF_BASE)->division = recorded;
   outcome = vprof_outcome_of(rounds);
   assert_int_equal(outcome.parts[1].part, VPROF_TIME_GPU);
   assert_float_equal(outcome.parts[1].difference_ns.value / MS, 1.5 * 1.5, 0.05);
}

TEST(a_side_that_is_not_recorded_is_capped_if_it_keeps_to_the_others_cap)
{
   g_autoptr(GArray) rounds = rounds_of(6, 8, 8);

   for (unsigned i = 0; i < rounds->len; i++) {
      run_at(rounds, i, VPROF_BASE)->frame_ns = run_at(rounds, i, VPROF_WITH)->frame_ns = 8 * MS;
      assert_int_equal(vprof_outcome_of(rounds).period_ns[VPROF_BASE], 0);
   }
   run_at(rounds, 0, VPROF_WITH)->division.period_ns = 8 * MS;
   assert_int_equal(vprof_outcome_of(rounds).period_ns[VPROF_BASE], 8 * MS);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup(frames_are_the_busiest_threads_swaps_or_else_its_rarer_wait, clear),
      cmocka_unit_test_setup(loading_is_no_even_pace, clear),
      cmocka_unit_test(rounds_cancel_the_machines_speed),
      cmocka_unit_test(the_interval_holds_the_ratio_by_frame_number_too),
      cmocka_unit_test(parts_are_as_fine_as_both_sides_allow_and_add_up),
      cmocka_unit_test(a_side_that_is_not_recorded_is_capped_if_it_keeps_to_the_others_cap),
   };

   return cmocka_run_group_tests(tests, NULL, NULL);
}

/* SPDX-License-Identifier: MIT */

/* The schedule of an experiment, and its intervals. */

#include <math.h>

#include "analysis/experiment/rounds.h"
#include "analysis/experiment/shader_names.h"
#include "unit.h"

#define ARMS 5

static struct vprof_experiment
running_experiment(void)
{
   return (struct vprof_experiment){
      .plan = {.seed = 7,
               .block_ms = 10,
               .min_frames = 2,
               .max_frames = 5,
               .arm_count = ARMS,
               .order = {4, 1, 0, 3, 2},
               .arms = {0, 0, VPROF_STUB_DRAWS, VPROF_STUB_TEXTURES | VPROF_STUB_FRAGMENT,
                        VPROF_STUB_LIGHTS}},
      .running = true,
      .seen = VPROF_STUB_LIGHTS,
   };
}

/* Returns how many frames of this length the block in progress lasts. */
static unsigned
finish_block(struct vprof_experiment *experiment, struct vprof_participant *player,
             uint32_t frame_ms)
{
   uint32_t block = experiment->block;
   unsigned frames = 0;

   do {
      vprof_experiment_step(experiment, player, player->start_ms + ++frames * frame_ms);
   } while (player->frames || experiment->block == block);
   return frames;
}

TEST(each_round_has_every_arm_once_from_either_end)
{
   struct vprof_experiment experiment = running_experiment();
   struct vprof_participant player = {.id = 1};
   unsigned times[ARMS][ARMS] = {{0}};

   for (unsigned round = 1; round <= 5000; round++) {
      unsigned arms = 0;
      for (unsigned place = 0; place < ARMS; place++) {
         finish_block(&experiment, &player, 1);

         struct vprof_block block = vprof_experiment_block(&experiment);
         assert_int_equal(block.round, round);
         assert_int_equal(block.stubs, experiment.plan.arms[block.arm]);
         arms |= 1u << block.arm;
         times[place][block.arm]++;
      }
      assert_int_equal(arms, (1u << ARMS) - 1);
   }
   for (unsigned place = 0; place < ARMS; place++) {
      unsigned arm = experiment.plan.order[place];

      if (place != ARMS / 2)
         assert_int_equal(times[place][arm] + times[ARMS - 1 - place][arm], 5000);
      assert_in_range(times[place][arm], 2300, place == ARMS / 2 ? 5000 : 2700);
   }
}

TEST(work_that_recurs_falls_on_every_arm_alike)
{
   struct vprof_experiment experiment = running_experiment();
   struct vprof_participant player = {.id = 1};
   unsigned last_frames[5] = {0};

   /* Each block has two frames, so a round without any more has ten. */
   for (unsigned frame = 0; frame < 50000; frame++) {
      bool in_base = experiment.block && !vprof_experiment_block(&experiment).arm;

      vprof_experiment_step(&experiment, &player, frame * 100);
      last_frames[frame % 5] += in_base && vprof_experiment_block(&experiment).arm;
   }
   for (unsigned i = 0; i < 5; i++)
      assert_in_range(last_frames[i], 800, 1020);
}

TEST(an_arm_with_nothing_to_remove_is_passed_over)
{
   struct vprof_experiment experiment = running_experiment();
   struct vprof_participant player = {.id = 1};
   unsigned arms = 0;

   experiment.seen = 0;
   for (unsigned i = 0; i < 100; i++) {
      finish_block(&experiment, &player, 1);
      arms |= 1u << vprof_experiment_block(&experiment).arm;
   }
   assert_int_equal(arms, 0xf);
}

TEST(slower_frames_make_shorter_blocks)
{
   struct vprof_experiment experiment = running_experiment();
   struct vprof_participant player = {.id = 1};

   /* The first block of a round may be longer. */
   finish_block(&experiment, &player, 1);
   finish_block(&experiment, &player, 1);
   assert_int_equal(finish_block(&experiment, &player, 1), 5);
   assert_int_equal(finish_block(&experiment, &player, 20), 3);
   assert_int_equal(finish_block(&experiment, &player, 60), 2);
}

TEST(one_context_leads_until_it_resigns_or_falls_silent)
{
   struct vprof_experiment experiment = running_experiment();
   struct vprof_participant first = {.id = 1}, second = {.id = 3};

   vprof_experiment_step(&experiment, &first, 0);
   vprof_experiment_step(&experiment, &second, 900);
   assert_int_equal(experiment.leader, first.id);

   vprof_experiment_step(&experiment, &second, 1100);
   vprof_experiment_step(&experiment, &first, 1101);
   assert_int_equal(experiment.leader, second.id);

   vprof_experiment_resign(&experiment, &second);
   assert_int_equal(vprof_experiment_block(&experiment).round, 0);
   vprof_experiment_step(&experiment, &first, 1102);
   assert_int_equal(experiment.leader, first.id);
}

TEST(a_much_quicker_context_takes_the_lead_unless_one_was_chosen)
{
   static const struct {
      uint32_t chosen, times_as_quick, leader;
   } cases[] = {{0, 1, 1}, {0, 4, 3}, {1, 4, 1}, {2, 1, 3}};

   for (unsigned i = 0; i < G_N_ELEMENTS(cases); i++) {
      struct vprof_experiment experiment = running_experiment();
      struct vprof_participant first = {.id = 1}, second = {.id = 3, .context = 1};

      experiment.plan.context = cases[i].chosen;
      for (uint32_t ms = 0; ms < 200; ms++) {
         if (ms % cases[i].times_as_quick == 0)
            vprof_experiment_step(&experiment, &first, ms);
         vprof_experiment_step(&experiment, &second, ms);
         assert_true(ms < 20 || experiment.leader == cases[i].leader);
      }
   }
}

TEST(an_interval_is_students_for_the_middle_figures)
{
   double figures[] = {1000, 2, NAN, 3, 4, -50, 5, 6, 7, 8, 9};
   struct vprof_estimate estimate = vprof_estimate(figures, G_N_ELEMENTS(figures));

   /* 3 to 8 are kept. With each end counted thrice, the squares add up to 42.5. */
   assert_float_equal(estimate.value, 5.5, 1e-6);
   assert_float_equal(estimate.high - estimate.value, 4.032 * sqrt(42.5 / 30), 1e-4);
   assert_true(isnan(vprof_estimate((double[]){1, 2, 3, NAN}, 4).value));
}

/* Mostly small, and now and then a hitch fifty times as large. */
static double
noise(GRand *random)
{
   return -log(g_rand_double(random)) * (g_rand_int_range(random, 0, 10) ? 1 : 50);
}

/* The worst that stopping early can do is to stop at the first look that is wrong. */
TEST(intervals_hold_at_all_looks_together)
{
   static const unsigned looks[] = {6, 12, 24, 42, 60};
   g_autoptr(GRand) random = g_rand_new_with_seed(1);
   unsigned misled = 0, trials = 4000;

   for (unsigned runner = 0; runner < trials; runner++) {
      double figures[60];
      bool wrong = false;

      for (unsigned look = 0, count = 0; look < G_N_ELEMENTS(looks); look++) {
         while (count < looks[look])
            figures[count++] = noise(random) - noise(random);
         struct vprof_estimate estimate = vprof_estimate(figures, count);
         wrong |= estimate.low > 0 || estimate.high < 0;
      }
      misled += wrong;
   }
   assert_in_range(misled, trials / 200, trials / 20);
}

static void
add_frame(struct vprof_readings *series, uint64_t number, struct vprof_stubbing stubbing, double ns)
{
   struct vprof_recorded_context context = {0};

   vprof_readings_add(series, &(struct vprof_evidence){.settling_frames = 1, .paired = true},
                      &(struct vprof_frame){&context, .number = number, .stubbing = stubbing}, 1,
                      (double[VPROF_COSTS]){ns});
}

TEST(a_traces_frames_are_compared_with_the_same_frames_unstubbed)
{
   struct vprof_readings series;

   vprof_readings_init(&series);
   add_frame(&series, 1, (struct vprof_stubbing){.age = 1}, 100);
   add_frame(&series, 3, (struct vprof_stubbing){.age = 3}, 1000);

   /* This replay runs at half the speed, and its stub saves three quarters. */
   add_frame(&series, 1, (struct vprof_stubbing){0, 1, 0, false, 1}, 200);
   add_frame(&series, 3, (struct vprof_stubbing){1, 1, 1, false, 0}, 99999);
   add_frame(&series, 3, (struct vprof_stubbing){1, 1, 1, false, 1}, 500);

   g_autoptr(GArray) rounds = vprof_readings_rounds(&series, 3, 1);
   assert_int_equal(rounds->len, 1);
   assert_float_equal(g_array_index(rounds, struct vprof_round, 0).shares[1][0], 0.25, 1e-6);
   assert_float_equal(g_array_index(rounds, struct vprof_round, 0).overall_ns, 1100, 1e-3);
   vprof_readings_finish(&series);
}

TEST(a_shader_is_named_by_what_tells_it_apart)
{
   static const char *const cases[][2] = {
      {"// Copyright 1999\n// Engine header\n/* Bloom, second pass */\nuniform sampler2D t;",
       "Bloom, second pass"},
      {"// Engine header\n// x = 1;\nuniform sampler2D t;\nuniform lowp vec4 fog[2];\n"
       "void main() {\n// Add them up\n}",
       "uses fog, t"},
      {"//usr/share/game/sky.frag\n", "sky.frag"},
      {"// Engine header\nvoid main() {}", NULL},
   };
   g_autoptr(vprof_shader_names) names = vprof_shader_names_create(NULL);

   for (unsigned i = 0; i < G_N_ELEMENTS(cases); i++)
      vprof_shader_names_add(names, cases[i][0], "fragment", cases[i][0]);
   vprof_shader_names_add(names, "another program", "fragment", cases[0][0]);
   for (unsigned i = 0; i < G_N_ELEMENTS(cases); i++)
      assert_int_equal(g_strcmp0(vprof_shader_name(names, cases[i][0], "fragment"), cases[i][1]),
                       0);
   assert_null(vprof_shader_name(names, cases[0][0], "vertex"));
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_round_has_every_arm_once_from_either_end),
      cmocka_unit_test(work_that_recurs_falls_on_every_arm_alike),
      cmocka_unit_test(a_shader_is_named_by_what_tells_it_apart),
      cmocka_unit_test(an_arm_with_nothing_to_remove_is_passed_over),
      cmocka_unit_test(slower_frames_make_shorter_blocks),
      cmocka_unit_test(one_context_leads_until_it_resigns_or_falls_silent),
      cmocka_unit_test(a_much_quicker_context_takes_the_lead_unless_one_was_chosen),
      cmocka_unit_test(an_interval_is_students_for_the_middle_figures),
      cmocka_unit_test(intervals_hold_at_all_looks_together),
      cmocka_unit_test(a_traces_frames_are_compared_with_the_same_frames_unstubbed),
   };

   return cmocka_run_group_tests(tests, NULL, NULL);
}

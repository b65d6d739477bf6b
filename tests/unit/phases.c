/* SPDX-License-Identifier: MIT */

/* Phases and hitches, in written-down frames and calls. */

#include "unit.h"

#include "analysis/findings/findings.h"
#include "model/phases.h"

#define MS VPROF_MS

struct step {
   bool is_frame;
   struct vprof_frame frame;
   struct vprof_call call;
};

static struct vprof_profile *profile;
static struct vprof_recorded_context *context;
static struct vprof_summary summary;
static GPtrArray *scripts;
static GArray *steps; /* of the last context */
static uint64_t now_ns;

static void
walk(const struct vprof_recorded_context *walked, const struct vprof_visitor *visitor)
{
   const GArray *script = walked->data;

   for (unsigned i = 0; i < script->len; i++) {
      const struct step *step = &g_array_index(script, struct step, i);

      if (step->is_frame)
         visitor->frame(visitor->data, &step->frame);
      else
         visitor->call(visitor->data, &step->call);
   }
}

static void
add_frame(uint64_t ns, enum vprof_limit limit, uint64_t gpu_ns)
{
   bool waits = limit != VPROF_LIMIT_APP && limit != VPROF_LIMIT_IDLE;
   struct step step = {true, .frame = {.context = context, .number = context->frames->len}};
   struct vprof_frame_time time = {step.frame.number, ns,
                                   .busy_percent = limit == VPROF_LIMIT_APP ? 100 : 0,
                                   .idle_percent = limit == VPROF_LIMIT_IDLE ? 100 : 0};

   step.frame.frame_ns = step.frame.shares_ns[limit] = ns;
   step.frame.wait_ns = waits ? ns : 0;
   step.frame.gpu_ns = gpu_ns;
   step.frame.end_ns = context->last_ns = now_ns += ns;
   context->framed_ns += time.number ? ns : 0;
   g_array_append_val(context->frames, time);
   g_array_append_val(steps, step);
}

#define FRAMES(count, ns, limit) add_frames(count, (uint64_t)(ns), VPROF_LIMIT_##limit)

static void
add_frames(unsigned count, uint64_t ns, enum vprof_limit limit)
{
   while (count--)
      add_frame(ns, limit, 0);
}

/* A draw in the frame that is added next. */
static void
draw(uint64_t program, uint64_t host_ns)
{
   struct step step = {.call = {context, context->frames->len, .function = "draw_vbo",
                                .program.name = program, .start = {now_ns}, .host_ns = host_ns,
                                .gpu_ns = VPROF_NONE, .pass_gpu_ns = VPROF_NONE}};

   g_array_append_val(steps, step);
}

/* With its frame 0. */
static void
add_context(void)
{
   steps = g_array_new(false, false, sizeof(struct step));
   g_ptr_array_add(scripts, steps);
   context = vprof_profile_add_context(profile, steps);
   context->pid = 1;
   context->guest.present = context->host.present = true;
   context->frame_on = VPROF_FRAME_ON_SWAP;
   FRAMES(1, 300 * MS, COMPILE);
}

static int
set_up(__attribute__((unused)) void **state)
{
   static const struct vprof_source source = {
      .sees_driver = true, .walk = walk, .destroy = (GDestroyNotify)g_ptr_array_unref};

   scripts = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
   profile = vprof_profile_create(&source, "written", scripts);
   summary.context = NULL;
   now_ns = 0;
   add_context();
   return 0;
}

static int
tear_down(__attribute__((unused)) void **state)
{
   if (summary.context)
      vprof_summary_finish(&summary);
   vprof_profile_destroy(profile);
   return 0;
}

static void
summarise(void)
{
   if (summary.context)
      vprof_summary_finish(&summary);
   vprof_profile_settle(profile);
   vprof_summary_init(&summary, profile,
                      vprof_profile_main_context(profile, VPROF_NONE, NULL, NULL),
                      VPROF_ALL_FRAMES);
   vprof_summary_add_other_phases(&summary);
}

#define PHASE(i)                g_array_index(summary.phases, struct vprof_phase, i)
#define HITCH(i)                g_array_index(summary.hitches, struct vprof_hitch, i)
#define HEADLINE                vprof_verdict(&summary).headline
#define assert_says(text, part) assert_non_null(strstr(text, part))

TEST(a_phase_begins_at_the_frame_that_changed)
{
   FRAMES(1000, 1 * MS, UPLOAD);
   FRAMES(100, 30 * MS, GPU);
   FRAMES(1000, 1 * MS, UPLOAD);
   summarise();

   assert_int_equal(summary.phases->len, 3);
   assert_int_equal(PHASE(1).first_frame, 1001);
   assert_int_equal(PHASE(1).last_frame, 1100);
   assert_int_equal(PHASE(1).wall_ns, 3000 * MS);
   assert_int_equal(PHASE(0).limit, VPROF_LIMIT_UPLOAD);
   assert_int_equal(summary.hitches->len, 0);
   assert_string_equal(HEADLINE, "The GPU limits the frame: 60% of it is spent rendering. Across 3 "
                                 "phases, the limit is gpu for 60% of the time, upload for 40%.");
}

TEST(a_small_change_does_not_hide_a_large_one)
{
   FRAMES(1000, 1 * MS, GPU);
   FRAMES(3000, 1.35 * MS, GPU);
   FRAMES(100, 50 * MS, GPU);
   summarise();
   assert_int_equal(summary.phases->len, 2);
   assert_in_range(PHASE(1).first_frame, 4001, 4011);
}

TEST(frames_of_one_length_can_be_two_phases)
{
   FRAMES(200, 10 * MS, APP);
   FRAMES(200, 10 * MS, GPU);
   summarise();
   assert_int_equal(summary.phases->len, 2);
   assert_int_equal(PHASE(1).first_frame, 201);
}

TEST(noise_and_two_lengths_in_turn_are_one_phase)
{
   g_autoptr(GRand) random = g_rand_new_with_seed(1);

   for (unsigned i = 0; i < 20000; i++)
      FRAMES(1, (i % 3 ? 4 * MS : 1 * MS) * g_rand_double_range(random, 0.7, 1.4), GPU);
   summarise();
   assert_int_equal(summary.phases->len, 1);
   assert_int_equal(PHASE(0).frames, 20000);
}

TEST(a_menu_does_not_hide_the_game)
{
   FRAMES(800, 0.5 * MS, PRESENT);
   add_context();
   FRAMES(40, 50 * MS, GPU);
   summarise();
   assert_ptr_equal(summary.context, context);
   assert_int_equal(summary.phases->len, 2);

   struct vprof_frame_range frames;
   assert_ptr_equal(vprof_phase_choose(profile, 1, &frames, NULL), context);
   assert_int_equal(frames.last, 40);
   assert_null(vprof_phase_choose(profile, 2, &frames, NULL));
}

TEST(of_scenes_as_long_as_each_other_the_slowest_is_described)
{
   FRAMES(2050, 1 * MS, UPLOAD);
   add_context();
   FRAMES(50, 40 * MS, GPU);
   add_context();
   FRAMES(200, 10 * MS, GPU);
   summarise();
   assert_int_equal(summary.context->index, 1);
}

TEST(a_clock_beside_the_game_is_not)
{
   FRAMES(500, 20 * MS, GPU);
   now_ns = 0;
   add_context();
   FRAMES(10, 1020 * MS, IDLE);
   summarise();
   assert_int_equal(summary.context->index, 0);
   assert_int_equal(summary.phases->len, 1);
}

TEST(hitches_that_recur_are_the_limit)
{
   for (unsigned i = 0; i < 8; i++) {
      FRAMES(24, 1 * MS, PRESENT);
      FRAMES(1, 101 * MS, UPLOAD);
   }
   summarise();
   assert_int_equal(summary.phases->len, 1);
   assert_int_equal(summary.hitches->len, 8);
   assert_int_equal(HITCH(7).frame, 200);
   assert_int_equal(summary.hitch_ns, 800 * MS);
   assert_int_equal(summary.stats.low_1_percent_ns, 101 * MS);
   assert_string_equal(HEADLINE, "Uploading limits the frame: 81% of it is spent sending data to "
                                 "the host. 80% of the time goes on 8 hitches: upload.");

   struct vprof_summary alone;
   vprof_summary_init_hitches(&alone, profile, context, (struct vprof_frame_range){0, 110});
   assert_int_equal(alone.frames, 4);
   assert_int_equal(alone.hitch_ns, 400 * MS);
   assert_int_equal(alone.stats.mean_ns, 101 * MS);
   vprof_summary_finish(&alone);

   vprof_summary_init(&alone, profile, context, (struct vprof_frame_range){50, 50});
   assert_int_equal(alone.hitches->len, 1);
   vprof_summary_finish(&alone);
}

TEST(two_long_frames_in_fifty_are_the_limit)
{
   for (unsigned i = 0; i < 2; i++) {
      FRAMES(24, 1 * MS, PRESENT);
      FRAMES(1, (100 + 20 * i) * MS, UPLOAD);
   }
   summarise();
   assert_int_equal(summary.limit, VPROF_LIMIT_UPLOAD);
   assert_int_equal(summary.counted.frames, 50);
}

TEST(a_pause_is_not_the_limit)
{
   FRAMES(100, 10 * MS, GPU);
   FRAMES(1, 3000 * MS, IDLE);
   for (unsigned i = 0; i < 4; i++) {
      FRAMES(23, 10 * MS, GPU);
      FRAMES(1, 20 * MS, IDLE);
   }
   summarise();
   assert_int_equal(summary.phases->len, 1);
   assert_int_equal(summary.limit, VPROF_LIMIT_GPU);
   assert_says(HEADLINE, "61% of the time goes on 5 hitches: idle.");
}

TEST(a_missed_refresh_is_a_hitch_and_what_nobody_sees_is_not)
{
   FRAMES(50, 0.1 * MS, GPU);
   FRAMES(1, 7 * MS, GPU);
   FRAMES(50, 0.1 * MS, GPU);
   FRAMES(50, 16.7 * MS, GPU);
   FRAMES(1, 33.3 * MS, GPU);
   FRAMES(50, 16.7 * MS, GPU);
   summarise();
   assert_int_equal(summary.hitches->len, 1);
   assert_int_equal(HITCH(0).frame, 152);
}

static void
steady_frames(unsigned count)
{
   while (count--) {
      draw(1, 40 * MS);
      draw(2, 1 * MS);
      FRAMES(1, 42 * MS, HOST_CPU);
   }
}

TEST(the_cause_is_the_call_that_grew_and_not_the_largest)
{
   steady_frames(20);
   draw(1, 40 * MS);
   draw(2, 36 * MS);
   FRAMES(1, 77 * MS, HOST_CPU);
   steady_frames(20);
   summarise();
   assert_string_equal(HITCH(0).cause, "draw_vbo of program 2 on the host");
   assert_int_equal(HITCH(0).culprit.cost_ns, 35 * MS);
}

TEST(the_cause_may_be_a_frame_earlier)
{
   steady_frames(20);
   draw(3, 100 * MS);
   steady_frames(1);
   FRAMES(1, 142 * MS, HOST_CPU);
   steady_frames(20);
   summarise();
   assert_string_equal(HITCH(0).cause, "draw_vbo of program 3 on the host");
}

TEST(many_small_calls_are_named_together)
{
   steady_frames(20);
   for (unsigned i = 0; i < 50; i++)
      draw(10 + i, 4 * MS);
   FRAMES(1, 202 * MS, HOST_CPU);
   steady_frames(20);
   FRAMES(1, 100 * MS, HOST_CPU);
   summarise();
   assert_string_equal(HITCH(0).cause, "draw_vbo on the host");
   assert_null(HITCH(1).cause);
}

TEST(a_call_that_is_slow_on_either_side_in_turn_is_one_cause)
{
   for (unsigned i = 0; i < 4; i++) {
      steady_frames(20);
      draw(3, 500 * MS);
      g_array_index(steps, struct step, steps->len - 1).call.guest_ns = (i % 2 ? 510 : 490) * MS;
      FRAMES(1, 1042 * MS, UPLOAD);
   }
   steady_frames(20);
   summarise();
   assert_string_not_equal(HITCH(0).cause, HITCH(1).cause);
   assert_says(HEADLINE, "4 hitches: draw_vbo (upload)");
}

TEST(catching_up_with_the_gpu_is_no_hitch)
{
   context->off_screen = true;
   for (unsigned i = 1; i <= 500; i++)
      add_frame(i % 25 ? 11 * VPROF_US : 115 * MS, i % 25 ? VPROF_LIMIT_APP : VPROF_LIMIT_GPU,
                4600 * VPROF_US);
   summarise();
   assert_int_equal(summary.hitches->len, 0);
   assert_int_equal(summary.limit, VPROF_LIMIT_GPU);

   add_frame(2000 * MS, VPROF_LIMIT_COMPILE, 4600 * VPROF_US);
   summarise();
   assert_int_equal(summary.hitches->len, 1);
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int
main(void)
{
   const struct CMUnitTest tests[] = {
      CASE(a_phase_begins_at_the_frame_that_changed),
      CASE(a_small_change_does_not_hide_a_large_one),
      CASE(frames_of_one_length_can_be_two_phases),
      CASE(noise_and_two_lengths_in_turn_are_one_phase),
      CASE(a_menu_does_not_hide_the_game),
      CASE(of_scenes_as_long_as_each_other_the_slowest_is_described),
      CASE(a_clock_beside_the_game_is_not),
      CASE(hitches_that_recur_are_the_limit),
      CASE(two_long_frames_in_fifty_are_the_limit),
      CASE(a_pause_is_not_the_limit),
      CASE(a_missed_refresh_is_a_hitch_and_what_nobody_sees_is_not),
      CASE(the_cause_is_the_call_that_grew_and_not_the_largest),
      CASE(the_cause_may_be_a_frame_earlier),
      CASE(many_small_calls_are_named_together),
      CASE(a_call_that_is_slow_on_either_side_in_turn_is_one_cause),
      CASE(catching_up_with_the_gpu_is_no_hitch),
   };

   return cmocka_run_group_tests(tests, NULL, NULL);
}

/* SPDX-License-Identifier: MIT */

/* What a report says of written-down frames. */

#include "unit.h"

#include "analysis/findings/findings.h"
#include "analysis/gain.h"

#define MS VPROF_MS

static struct vprof_source source;
static struct vprof_profile profile;
static struct vprof_recorded_context context;
static struct vprof_summary summary;
static GArray *frames;
static struct vprof_slow_path_news slow_path; /* taken in each frame up to its own */

/* A context with both sides, over vtest. */
static int
set_up(__attribute__((unused)) void **state)
{
   source = (struct vprof_source){.sees_driver = true};
   static GPtrArray no_carriers;

   profile = (struct vprof_profile){.carriers = &no_carriers};
   context = (struct vprof_recorded_context){
      .profile = &profile,
      .source = &source,
      .guest = {.present = true, .info = g_hash_table_new(g_str_hash, g_str_equal)},
      .host = {.present = true, .info = g_hash_table_new(g_str_hash, g_str_equal)},
      .clock.known = true,
      .level = VPROF_LEVEL_CALLS,
      .frame_on = VPROF_FRAME_ON_SWAP,
      .only_program = VPROF_NONE,
      .slow_ns = VPROF_NONE,
      .frames = g_array_new(false, false, sizeof(struct vprof_frame_time)),
      .phases = g_array_new(false, false, sizeof(struct vprof_frame_range)),
      .notes = g_ptr_array_new(),
      .losses = g_ptr_array_new(),
   };
   summary.context = NULL;
   slow_path.path = VPROF_SLOW_NONE;
   frames = g_array_new(false, false, sizeof(struct vprof_metrics));
   return 0;
}

static int
tear_down(__attribute__((unused)) void **state)
{
   if (summary.context)
      vprof_summary_finish(&summary);
   g_hash_table_unref(context.guest.info);
   g_hash_table_unref(context.host.info);
   g_ptr_array_unref(context.notes);
   g_ptr_array_unref(context.losses);
   g_array_unref(context.frames);
   g_array_unref(context.phases);
   g_array_unref(frames);
   return 0;
}

static void
tell(struct vprof_side *side, const char *key, const char *value)
{
   g_hash_table_insert(side->info, (char *)key, (char *)value);
}

/* A frame of 10 ms, of which 8 go on this and 2 on the program. Every other metric is 0. */
static struct vprof_metrics
limited_by(enum vprof_limit limit)
{
   struct vprof_metrics frame = {.shares_ns[VPROF_LIMIT_APP] = 2 * MS};

   frame.frame_ns = 10 * MS;
   frame.shares_ns[limit] += 8 * MS;
   return frame;
}

static void
add_frames(struct vprof_metrics frame, unsigned count)
{
   while (count--) {
      struct vprof_frame_time time = {.number = frames->len, .duration_ns = frame.frame_ns};

      g_array_append_val(context.frames, time);
      g_array_append_val(frames, frame);
   }
}

static void
summarise(void)
{
   if (summary.context)
      vprof_summary_finish(&summary);

   struct vprof_visitor visitor =
      vprof_summary_visitor(&summary, &profile, &context, VPROF_ALL_FRAMES);
   for (unsigned i = 0; i < frames->len; i++) {
      struct vprof_frame frame = {.context = &context, .number = i};

      frame.metrics = g_array_index(frames, struct vprof_metrics, i);
      if (slow_path.path && i <= slow_path.frame)
         visitor.slow_path(visitor.data, &(struct vprof_slow_path_news){i, slow_path.path,
                                                                        .sums = slow_path.sums});
      visitor.frame(visitor.data, &frame);
   }
   visitor.end(visitor.data);
}

/* The ids of all that is found in the frames so far, with spaces between. */
static const char *
found(void)
{
   static char ids[256];

   summarise();
   g_autoptr(GArray) findings = vprof_findings(&summary, NULL);
   ids[0] = '\0';
   for (unsigned i = 0; i < findings->len; i++) {
      g_strlcat(ids, i ? " " : "", sizeof(ids));
      g_strlcat(ids, g_array_index(findings, struct vprof_finding, i).rule->id, sizeof(ids));
   }
   return ids;
}

/* The same for a run of only this frame. */
static const char *
found_in(struct vprof_metrics frame)
{
   g_array_set_size(frames, 0);
   g_array_set_size(context.frames, 0);
   add_frames(frame, 9);
   return found();
}

#define assert_says(text, part) assert_non_null(strstr(text, part))
#define HEADLINE                vprof_verdict(&summary).headline
#define ADVICE                  vprof_verdict(&summary).advice

TEST(every_limit_has_a_headline_and_advice)
{
   for (enum vprof_limit limit = 0; limit < VPROF_LIMIT_UNKNOWN; limit++) {
      assert_string_equal(found_in(limited_by(limit)), "");
      assert_int_equal(summary.limit, limit);
      assert_says(HEADLINE, limit == VPROF_LIMIT_APP ? "the frame: 100% of" : "the frame: 80% of");
      assert_non_null(ADVICE);
   }
}

TEST(a_finding_is_data)
{
   struct vprof_metrics frame = limited_by(VPROF_LIMIT_SYNC);

   frame.others_ns = 5 * MS;
   found_in(frame);

   g_autoptr(GArray) findings = vprof_findings(&summary, NULL);
   const struct vprof_finding *first = &g_array_index(findings, struct vprof_finding, 0);
   assert_string_equal(first->rule->id, "busy-neighbour");
   assert_int_equal(first->rule->who, VPROF_WHO_ADMIN);
   assert_int_equal(first->gain_ns, 5 * MS);
   assert_int_equal(first->gain_kind, VPROF_GAIN_CEILING);
   assert_int_equal(first->low_ns, VPROF_NONE);
   assert_true(g_str_has_prefix(ADVICE, first->evidence) && g_str_has_suffix(ADVICE, first->fix));
   assert_says(HEADLINE, "Synchronisation limits");
}

TEST(the_start_up_and_a_spike_do_not_decide)
{
   struct vprof_metrics spike = {.shares_ns[VPROF_LIMIT_COMPILE] = 900 * MS};

   spike.frame_ns = 900 * MS;
   add_frames(spike, 1);
   add_frames(limited_by(VPROF_LIMIT_GPU), 10);
   add_frames(spike, 1);
   summarise();
   assert_int_equal(summary.frames_timed, 11);
   assert_int_equal(summary.worst.number, 11);
   assert_string_equal(HEADLINE, "The GPU limits the frame: 80% of it is spent rendering. 89% "
                                 "of the time goes on 1 hitch: compile.");
}

static uint64_t
gain_ms(uint64_t frame_ms, struct vprof_saving saving)
{
   struct vprof_metric_sums sums = {0};
   struct vprof_metrics frame = {0};

   frame.frame_ns = frame_ms * MS;
   frame.guest_ns = 2 * MS;
   frame.host_ns = 6 * MS;
   frame.gpu_ns = 10 * MS;
   vprof_metric_sums_add(&sums, &frame);
   return (vprof_modelled_gain_ns(&sums, &saving) + MS / 2) / MS;
}

#define SAVING(...) ((struct vprof_saving){__VA_ARGS__})

TEST(stages_that_overlap_gain_only_on_the_busiest_and_until_the_next)
{
   assert_int_equal(gain_ms(10, SAVING(.work_ns[VPROF_STAGE_HOST] = 5 * MS)), 0);
   assert_int_equal(gain_ms(10, SAVING(.work_ns[VPROF_STAGE_GPU] = 3 * MS)), 3);
   assert_int_equal(gain_ms(10, SAVING(.work_ns[VPROF_STAGE_GPU] = 9 * MS)), 4);
   assert_int_equal(gain_ms(10, SAVING(.latency_ns = MS, .overlap_ns = 5 * MS)), 0);
}

TEST(stages_that_take_turns_gain_all)
{
   assert_int_equal(gain_ms(18, SAVING(.work_ns[VPROF_STAGE_HOST] = 5 * MS)), 5);
   assert_int_equal(gain_ms(18, SAVING(.work_ns[VPROF_STAGE_GPU] = 9 * MS)), 9);
   assert_int_equal(gain_ms(21, SAVING(.latency_ns = 3 * MS)), 3);
   assert_int_equal(gain_ms(21, SAVING(.latency_ns = 3 * MS, .overlap_ns = 16 * MS)), 5);
}

/* Of frames of 10 ms in the program, of which a slow path takes this much in so many. */
static const char *
found_with_path(enum vprof_slow_path path, uint64_t guest_ns, unsigned taken_in)
{
   struct vprof_metrics frame = limited_by(VPROF_LIMIT_APP);

   frame.guest_ns = frame.frame_ns;
   g_array_set_size(frames, 0);
   g_array_set_size(context.frames, 0);
   add_frames(frame, 41);
   slow_path =
      (struct vprof_slow_path_news){taken_in, path, .sums = {.count = 1, .guest_ns = guest_ns}};
   return found();
}

TEST(a_finding_is_worth_three_percent_and_recurs)
{
   assert_string_equal(found_with_path(VPROF_SLOW_FORMAT_CONVERSION, 290 * VPROF_US, 40), "");
   assert_string_equal(found_with_path(VPROF_SLOW_FORMAT_CONVERSION, 310 * VPROF_US, 40),
                       "format-conversion");
   assert_false(vprof_verdict(&summary).of_finding);
   assert_string_equal(found_with_path(VPROF_SLOW_FORMAT_CONVERSION, 2 * MS, 40),
                       "format-conversion");
   assert_says(ADVICE, "1 conversion a frame: 2.00 ms in the guest. Use the image's own");

   assert_string_equal(found_with_path(VPROF_SLOW_FORMAT_CONVERSION, 9 * MS, 3), "");
   assert_string_equal(found_with_path(VPROF_SLOW_LATE_COMPILE, 9 * MS, 3), "late-compile");
}

TEST(a_measurement_takes_the_place_of_the_model)
{
   struct vprof_measured_gain measured[VPROF_SLOW_PATH_COUNT] = {
      [VPROF_SLOW_FINISH] = {true, 4e6, 3e6, 5e6, "same"}};

   assert_string_equal(found_with_path(VPROF_SLOW_FINISH, 1, 40), "");
   g_autoptr(GArray) clear = vprof_findings(&summary, measured);
   const struct vprof_finding *first = &g_array_index(clear, struct vprof_finding, 0);
   assert_int_equal(first->gain_kind, VPROF_GAIN_MEASURED);
   assert_int_equal(first->gain_ns, 4 * MS);

   assert_string_equal(found_with_path(VPROF_SLOW_FINISH, 5 * MS, 40), "finish");
   measured[VPROF_SLOW_FINISH].low_ns = -1e6;
   g_autoptr(GArray) in_noise = vprof_findings(&summary, measured);
   assert_int_equal(in_noise->len, 0);
}

TEST(the_set_up_is_found_with_no_gain)
{
   tell(&context.guest, "persistent_maps", "0");
   tell(&context.guest, "virgl_debug", "0");
   assert_string_equal(found_in(limited_by(VPROF_LIMIT_GPU)), "");

   context.has_device = true;
   tell(&context.host, "software", "1");
   tell(&context.guest, "clock_read_ns", "900");
   assert_string_equal(found(), "software-host no-blob slow-clock");
   assert_says(HEADLINE, "The host renders in software.");
   assert_says(ADVICE, "expensive pass");

   tell(&context.guest, "virgl_debug", "8");
   assert_string_equal(found(), "software-host debug-flags slow-clock");
}

TEST(a_tiler_that_only_overlaps_when_it_is_timed_casts_doubt)
{
   struct vprof_metrics frame = limited_by(VPROF_LIMIT_APP);

   context.timing = VPROF_TIMING_PASS;
   tell(&context.host, "software", "0");
   tell(&context.host, "immediate", "0");
   frame.host_ns = frame.gpu_ns = 6 * MS;
   found_in(frame);
   assert_says(HEADLINE, "may take turns, and together they need 12.0 ms");

   tell(&context.host, "immediate", "1");
   assert_null(strstr(HEADLINE, "take turns"));
}

TEST(presenting_is_explained_by_the_transport)
{
   tell(&context.guest, "transport", "vtest");
   assert_string_equal(found_in(limited_by(VPROF_LIMIT_PRESENT)), "present-copy");

   tell(&context.guest, "transport", "device");
   context.has_device = true;
   assert_string_equal(found(), "");
   assert_says(ADVICE, "vsync");
}

TEST(the_kernel_is_blamed_for_most_of_the_driver)
{
   struct vprof_metrics frame = limited_by(VPROF_LIMIT_GUEST_DRIVER);

   frame.driver_ns = 8 * MS;
   frame.kernel_submit_ns = 4 * MS;
   found_in(frame);
   assert_says(ADVICE, "--by function");
   frame.kernel_submit_ns = 5 * MS;
   found_in(frame);
   assert_says(ADVICE, "the kernel's, in submits");
}

TEST(queueing_is_the_vmms_unless_it_is_inside_submits)
{
   struct vprof_metrics frame = limited_by(VPROF_LIMIT_SYNC);

   frame.queue_ns = 6 * MS;
   found_in(frame);
   assert_says(ADVICE, "Wait less often");
   context.has_device = true;
   found();
   assert_says(ADVICE, "It is the VMM");

   frame.kernel_submit_ns = 5 * MS;
   found_in(frame);
   assert_says(ADVICE, "something else has the vCPU");
}

TEST(a_late_fence_is_the_vmms_or_the_guests)
{
   struct vprof_metrics frame = limited_by(VPROF_LIMIT_SYNC);

   context.has_device = true;
   frame.fence_ns = 7 * MS;
   frame.late_fences = 1;
   found_in(frame);
   assert_says(ADVICE, "wakes 7.00 ms after the work is done, because");

   context.has_retires = true;
   found();
   assert_says(ADVICE, "signals in time");

   frame.fence_poll_ns = 6 * MS;
   assert_string_equal(found_in(frame), "fence-polling");
   frame.late_fences = 100;
   assert_string_equal(found_in(frame), "");
}

TEST(an_unexplained_wait_names_what_was_not_timed)
{
   struct vprof_metrics frame = limited_by(VPROF_LIMIT_UNKNOWN);

   found_in(frame);
   assert_says(HEADLINE, "80% of the frame is a wait in another context.");
   frame.gpu_ns = VPROF_NONE;
   found_in(frame);
   assert_says(HEADLINE, "the GPU was not timed");
   frame.host_ns = VPROF_NONE;
   found_in(frame);
   assert_says(HEADLINE, "the host was not timed");
   assert_null(ADVICE);
}

TEST(only_frames_that_wait_for_nothing_can_run_ahead)
{
   struct vprof_metrics frame = limited_by(VPROF_LIMIT_APP);

   frame.lag_ns = 50 * MS;
   found_in(frame);
   assert_int_equal(summary.limit, VPROF_LIMIT_APP);
   context.off_screen = true;
   found();
   assert_true(summary.runs_ahead);
   assert_int_equal(summary.limit, VPROF_LIMIT_UNKNOWN);
}

TEST(the_host_alone_gives_its_times)
{
   struct vprof_metrics frame = {0};

   context.guest.present = false;
   frame.frame_ns = 10 * MS;
   frame.host_ns = 3 * MS;
   frame.gpu_ns = VPROF_NONE;
   found_in(frame);
   assert_string_equal(HEADLINE, "In a frame of 10.0 ms, the host spends 3.00 ms on its CPU.");
}

TEST(without_frames_another_boundary_is_suggested)
{
   found();
   assert_says(HEADLINE, "it made no swap");
   assert_null(ADVICE);

   context.boundaries_seen = 1u << VPROF_FRAME_ON_FLUSH | 1u << VPROF_FRAME_ON_FINISH;
   assert_says(ADVICE, "--frame-on finish");

   context.truncated = true;
   assert_says(HEADLINE, "ends before its first whole frame");
   assert_null(ADVICE);

   add_frames(limited_by(VPROF_LIMIT_GPU), 1);
   found();
   assert_says(HEADLINE, "only frame 0");
}

TEST(losses_are_among_the_caveats)
{
   g_autoptr(GPtrArray) none = vprof_caveats(&profile, &context);
   assert_int_equal(none->len, 0);

   context.clock.known = false;
   g_ptr_array_add(context.losses, "Lost.");
   tell(&context.guest, "clock_read_ns", "299");
   tell(&context.host, "clock_read_ns", "300");

   g_autoptr(GPtrArray) caveats = vprof_caveats(&profile, &context);
   assert_int_equal(caveats->len, 3);
   assert_says(caveats->pdata[0], "clocks could not be aligned");
   assert_string_equal(caveats->pdata[1], "Lost.");
   assert_says(caveats->pdata[2], "the host's clock takes 300 ns");
}

/* Draws of 40 us go to two targets by turns, and one is timed at 1 ns. Returns the part of their
 * time that is put down to the switches.
 */
static double
share_of_switches(unsigned count, unsigned odd_one)
{
   static const char *const targets[] = {"first", "second"};
   struct vprof_slow_paths paths = {0};

   for (unsigned i = 0; i < count; i++)
      vprof_slow_paths_add_call(&paths, &(struct vprof_call){
                                           .context = &context,
                                           .kind = VPROF_KIND_DRAW,
                                           .pass = i + 1,
                                           .target = targets[i % 2],
                                           .draws = 1,
                                           .host_ns = i == odd_one ? 1 : 40 * VPROF_US,
                                        });

   uint64_t switches_ns = paths.frame[VPROF_SLOW_TARGET_SWITCHES].split_host_ns;
   vprof_slow_paths_finish(&paths);
   return (double)switches_ns / (double)(40 * VPROF_US * count);
}

TEST(a_pass_timed_at_next_to_nothing_does_not_hide_the_cost_of_later_ones)
{
   assert_true(share_of_switches(200, 20) > 0.95);
   assert_true(share_of_switches(10000, 0) > 0.9);
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int
main(void)
{
   const struct CMUnitTest tests[] = {
      CASE(every_limit_has_a_headline_and_advice),
      CASE(a_finding_is_data),
      CASE(the_start_up_and_a_spike_do_not_decide),
      CASE(stages_that_overlap_gain_only_on_the_busiest_and_until_the_next),
      CASE(stages_that_take_turns_gain_all),
      CASE(a_finding_is_worth_three_percent_and_recurs),
      CASE(a_pass_timed_at_next_to_nothing_does_not_hide_the_cost_of_later_ones),
      CASE(a_measurement_takes_the_place_of_the_model),
      CASE(the_set_up_is_found_with_no_gain),
      CASE(a_tiler_that_only_overlaps_when_it_is_timed_casts_doubt),
      CASE(presenting_is_explained_by_the_transport),
      CASE(the_kernel_is_blamed_for_most_of_the_driver),
      CASE(queueing_is_the_vmms_unless_it_is_inside_submits),
      CASE(a_late_fence_is_the_vmms_or_the_guests),
      CASE(an_unexplained_wait_names_what_was_not_timed),
      CASE(only_frames_that_wait_for_nothing_can_run_ahead),
      CASE(the_host_alone_gives_its_times),
      CASE(without_frames_another_boundary_is_suggested),
      CASE(losses_are_among_the_caveats),
   };

   return cmocka_run_group_tests(tests, NULL, NULL);
}

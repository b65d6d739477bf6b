/* SPDX-License-Identifier: MIT */

/* Clocks, GPU samples and the frame budget. */

#include "unit.h"

#include "common/meter/vprof_budget.h"
#include "common/meter/vprof_clock_fit.h"
#include "virgl/core/vprof_sample.h"

#define MS      VPROF_MS
#define WRAP    (UINT64_C(1) << 36)
#define HOST_AT (500 * VPROF_S)

TEST(the_fast_clock_stays_between_two_reads_of_the_real_one)
{
   struct vprof_clock clock = {0};
   uint64_t last_ns = 0;

   for (uint64_t end_ns = vprof_monotonic_ns() + 200 * MS; last_ns < end_ns;) {
      uint64_t before_ns = vprof_monotonic_ns();
      uint64_t ns = vprof_clock_read(&clock);
      assert_in_range(ns, vprof_max(last_ns, before_ns - 5 * VPROF_US),
                      vprof_monotonic_ns() + 5 * VPROF_US);
      last_ns = ns;
   }
}

/* Times are in milliseconds from the moment of pairing, when the GPU's counter is 5 short of
 * wrapping. */
static struct vprof_sample
judge(int begin, int end, int issued, int pass_issued)
{
   struct vprof_timer timer = {
      .mask = WRAP - 1, .paired_gpu = {WRAP - 5 * MS}, .paired_host = {HOST_AT}};

   return vprof_timer_judge(&timer, &(struct vprof_stamps){
                                       .has_begin = begin != 0,
                                       .begin = {(WRAP + (begin - 5) * MS) % WRAP},
                                       .end = {(WRAP + (end - 5) * MS) % WRAP},
                                       .begin_issued = {begin ? HOST_AT : 0},
                                       .end_issued = {HOST_AT + issued * MS},
                                       .pass_issued = {HOST_AT + pass_issued * MS},
                                       .read = {HOST_AT + 20 * MS},
                                    });
}

TEST(samples_are_judged_by_the_cpus_clock)
{
   static const struct {
      int begin, end, issued, pass_issued;
      enum vprof_sample_status status;
      uint64_t ms;
   } cases[] = {
      {2, 9, 1, 1, VPROF_SAMPLE_VALID, 7}, /* across the wrap */
      {0, 9, 3, 3, VPROF_SAMPLE_VALID, 6},
      {0, 9, 3, 7, VPROF_SAMPLE_VALID, 2},  /* ran only once its whole pass was issued */
      {0, 9, 3, 12, VPROF_SAMPLE_VALID, 6}, /* ran at once */
      {2, 5, 1, 1, VPROF_SAMPLE_ZERO, 0},
      {9, 8, 1, 1, VPROF_SAMPLE_BACKWARD, 0},
      {0, 4, 10, 10, VPROF_SAMPLE_BACKWARD, 0},
      {-9000, 9, 1, 1, VPROF_SAMPLE_BACKWARD, 0},
      {2, 30, 1, 1, VPROF_SAMPLE_IMPOSSIBLE, 0},
   };

   for (unsigned i = 0; i < sizeof(cases) / sizeof(cases[0]); i++) {
      struct vprof_sample sample =
         judge(cases[i].begin, cases[i].end, cases[i].issued, cases[i].pass_issued);
      assert_int_equal(sample.status, cases[i].status);
      assert_int_equal(sample.duration_ns, cases[i].ms * MS);
   }
}

/* The narrowest counter that GL allows goes round in 1.07 seconds. */
TEST(a_sample_that_is_read_many_wraps_later_keeps_its_length)
{
   const uint64_t mask = vprof_timer_mask(30), gpu_at = 12345, later_ns = 5 * VPROF_S;
   struct vprof_timer timer = {.mask = mask,
                               .paired_gpu = {(gpu_at + later_ns) & mask},
                               .paired_host = {HOST_AT + later_ns}};
   struct vprof_sample sample = vprof_timer_judge(&timer, &(struct vprof_stamps){
                                                             .end = {gpu_at + 4 * MS},
                                                             .end_issued = {HOST_AT},
                                                             .read = {HOST_AT + later_ns},
                                                          });

   assert_int_equal(sample.status, VPROF_SAMPLE_VALID);
   assert_int_equal(sample.duration_ns, 4 * MS);
}

TEST(a_short_run_owns_up_to_drift)
{
   /* The host gains 400 us in half a second. */
   const struct vprof_ping pings[] = {
      {{VPROF_S}, 20000, {VPROF_S + 10000}, 0},
      {{VPROF_S + 500 * VPROF_MS}, 10000, {VPROF_S + 500 * VPROF_MS + 405000}, 1},
   };
   struct vprof_clock_fit fit = vprof_clock_fit(pings, 2);

   assert_int_equal(fit.offset_ns, 400000);
   assert_int_equal(fit.error_ns, 410000);
}

TEST(the_clock_fit_holds_its_stated_error)
{
   struct vprof_ping pings[100];

   /* The host is a second behind and gains 20 ppm. Some pings are slow, and lopsided. */
   for (uint64_t i = 0; i < 100; i++) {
      uint64_t sent_ns = 10 * VPROF_S + i * VPROF_S, there_ns = 10000 + i % 7 * 90000,
               answered_ns = sent_ns + there_ns;
      pings[i] = (struct vprof_ping){
         {sent_ns}, there_ns + 30000, {answered_ns - VPROF_S + answered_ns / 50000}, i};
   }

   struct vprof_clock_fit fit = vprof_clock_fit(pings, 100);
   assert_true(fit.drift_known && fit.drift > 19.9e-6 && fit.drift < 20.1e-6);
   assert_int_equal(fit.error_ns, 20000);
   for (uint64_t ns = 10 * VPROF_S; ns < 110 * VPROF_S; ns += VPROF_S) {
      uint64_t true_ns = ns - VPROF_S + ns / 50000;
      assert_in_range(vprof_clock_to_host(&fit, (vprof_guest_time){ns}).ns, true_ns - fit.error_ns,
                      true_ns + fit.error_ns);
   }

   assert_int_equal(vprof_clock_to_host(&fit, (vprof_guest_time){0}).ns, 0);
   assert_false(vprof_clock_fit(pings, 1).drift_known);
   assert_false(vprof_clock_fit(pings, 0).known);

   /* A jump is no drift, and the error owns up to it. */
   for (unsigned i = 50; i < 100; i++)
      pings[i].answered.ns += 5 * VPROF_S;
   assert_true(vprof_clock_fit(pings, 100).error_ns > 5 * VPROF_S);
   assert_int_equal(vprof_clock_stretch(pings, 100), 50);
   assert_int_equal(vprof_clock_stretch(pings + 50, 50), 50);
}

TEST(a_burst_of_pings_is_tighter_than_any_one)
{
   /* The offset is 1000. One is quick on the way there, and the other on the way back. */
   const struct vprof_ping pings[] = {{{5000}, 100, {6010}, 0}, {{7000}, 100, {8090}, 1}};
   struct vprof_clock_fit fit = vprof_clock_fit(pings, 2);

   assert_int_equal(fit.offset_ns, 1000);
   assert_int_equal(fit.error_ns, 10);
}

TEST(a_slow_last_ping_does_not_tilt_the_line)
{
   /* The offset is 1 s. The second was on its way back for 80 ms. */
   const struct vprof_ping pings[] = {{{0}, 100, {VPROF_S + 50}, 1},
                                      {{2 * VPROF_S}, 80 * MS, {3 * VPROF_S + 50}, 2}};
   struct vprof_clock_fit fit = vprof_clock_fit(pings, 2);

   assert_int_equal(fit.offset_ns, VPROF_S);
   assert_int_equal(fit.error_ns, 50 + 2 * MS);
   assert_false(fit.drift_known);
}

TEST(a_slow_end_tilts_the_line_only_if_it_rules_a_level_one_out)
{
   /* The offset is 1 s. The second was on its way back for 2 ms. */
   struct vprof_ping pings[] = {{{0}, 100, {VPROF_S + 50}, 1},
                                {{5 * VPROF_S}, 2 * MS, {6 * VPROF_S + 50}, 2}};
   struct vprof_clock_fit fit = vprof_clock_fit(pings, 2);

   assert_int_equal(vprof_clock_to_host(&fit, pings[1].sent).ns, 6 * VPROF_S);
   assert_int_equal(fit.error_ns, 2 * MS - 50);

   pings[1].answered.ns += 3 * MS;
   fit = vprof_clock_fit(pings, 2);
   assert_true(fit.drift_known && fit.drift > 390e-6 && fit.drift < 410e-6);
}

TEST(serial_time_is_the_stamps_and_else_the_cpus)
{
   static const struct {
      struct vprof_sample stamped;
      uint64_t start_ns, duration_ns;
   } cases[] = {
      {{VPROF_SAMPLE_VALID, {110}, 30}, 110, 30}, /* the thread was woken late */
      {{VPROF_SAMPLE_VALID, {90}, 30}, 100, 30},  /* the pairing is a little out */
      {{VPROF_SAMPLE_VALID, {190}, 30}, 170, 30}, {{VPROF_SAMPLE_VALID, {100}, 500}, 100, 100},
      {{VPROF_SAMPLE_ZERO, {110}, 0}, 100, 100},
   };

   for (unsigned i = 0; i < sizeof(cases) / sizeof(cases[0]); i++) {
      struct vprof_sample sample =
         vprof_sample_within(cases[i].stamped, (vprof_host_time){100}, (vprof_host_time){200});
      assert_int_equal(sample.status, VPROF_SAMPLE_VALID);
      assert_int_equal(sample.start.ns, cases[i].start_ns);
      assert_int_equal(sample.duration_ns, cases[i].duration_ns);
   }
}

TEST(waits_are_charged_by_the_rule)
{
   static const struct {
      enum vprof_cause cause;
      struct vprof_overlap during;
      bool measured;
      enum vprof_limit limit;
   } cases[] = {
      {VPROF_CAUSE_NONE, {.cpu_ns = 10, .gpu_ns = 60}, true, VPROF_LIMIT_GPU},
      {VPROF_CAUSE_NONE, {.cpu_ns = 50, .gpu_ns = 60}, true, VPROF_LIMIT_HOST_CPU},
      {VPROF_CAUSE_NONE, {.compile_ns = 60}, true, VPROF_LIMIT_COMPILE},
      {VPROF_CAUSE_NONE, {.cpu_ns = 10}, true, VPROF_LIMIT_SYNC},
      {VPROF_CAUSE_NONE, {.cpu_ns = 10}, false, VPROF_LIMIT_UNKNOWN},
      {VPROF_CAUSE_NONE, {.cpu_ns = 60}, false, VPROF_LIMIT_HOST_CPU},
      {VPROF_CAUSE_READBACK, {.gpu_ns = 70}, true, VPROF_LIMIT_GPU},
      {VPROF_CAUSE_READBACK, {.readback_ns = 25, .gpu_ns = 30}, true, VPROF_LIMIT_READBACK},
      {VPROF_CAUSE_READBACK, {0}, false, VPROF_LIMIT_UNKNOWN},
      {VPROF_CAUSE_UPLOAD, {.gpu_ns = 70}, true, VPROF_LIMIT_GPU},
      {VPROF_CAUSE_UPLOAD, {.cpu_ns = 70}, true, VPROF_LIMIT_HOST_CPU},
      {VPROF_CAUSE_UPLOAD, {.compile_ns = 70}, true, VPROF_LIMIT_COMPILE},
      {VPROF_CAUSE_UPLOAD, {.cpu_ns = 10}, true, VPROF_LIMIT_UPLOAD},
      {VPROF_CAUSE_UPLOAD, {0}, false, VPROF_LIMIT_UNKNOWN},
      {VPROF_CAUSE_PRESENT, {.readback_ns = 70}, true, VPROF_LIMIT_PRESENT},
      {VPROF_CAUSE_PRESENT, {.gpu_ns = 70}, true, VPROF_LIMIT_GPU},
   };

   for (unsigned i = 0; i < sizeof(cases) / sizeof(cases[0]); i++) {
      bool presents = cases[i].cause == VPROF_CAUSE_PRESENT;
      struct vprof_frame_record frame = {.duration_ns = 100,
                                         .driver_ns = 5,
                                         .wait_ns = presents ? 0 : 80,
                                         .present_ns = presents ? 80 : 0};
      struct vprof_budget budget = {0};
      struct vprof_metrics metrics = {0};
      uint64_t total_ns = 0;

      vprof_budget_charge_wait(&budget,
                               &(struct vprof_wait_record){80, cases[i].cause, .round_trip = 1},
                               &cases[i].during);
      vprof_budget_close(&budget, &frame, cases[i].measured, &(struct vprof_path){0}, &metrics);
      for (unsigned j = 0; j < VPROF_LIMIT_COUNT; j++)
         total_ns += metrics.shares_ns[j];

      assert_int_equal(vprof_metrics_limit(&metrics), cases[i].limit);
      assert_int_equal(metrics.app_ns, 15);
      assert_int_equal(total_ns, 100);
   }
}

TEST(time_off_the_cpu_is_not_host_cpu_time)
{
   struct vprof_host_cost cost = vprof_host_cost_of(
      &(struct vprof_command_record){.duration_ns = 100, .gl_ns = 90, .blocked_ns = 70});

   assert_int_equal(cost.gl_driver_ns, 20);
   assert_int_equal(cost.decode_ns, 10);
   assert_int_equal(cost.blocked_ns, 70);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_fast_clock_stays_between_two_reads_of_the_real_one),
      cmocka_unit_test(samples_are_judged_by_the_cpus_clock),
      cmocka_unit_test(a_sample_that_is_read_many_wraps_later_keeps_its_length),
      cmocka_unit_test(a_short_run_owns_up_to_drift),
      cmocka_unit_test(the_clock_fit_holds_its_stated_error),
      cmocka_unit_test(a_burst_of_pings_is_tighter_than_any_one),
      cmocka_unit_test(a_slow_last_ping_does_not_tilt_the_line),
      cmocka_unit_test(a_slow_end_tilts_the_line_only_if_it_rules_a_level_one_out),
      cmocka_unit_test(serial_time_is_the_stamps_and_else_the_cpus),
      cmocka_unit_test(waits_are_charged_by_the_rule),
      cmocka_unit_test(time_off_the_cpu_is_not_host_cpu_time),
   };

   return cmocka_run_group_tests(tests, NULL, NULL);
}

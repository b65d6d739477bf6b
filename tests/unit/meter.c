/* SPDX-License-Identifier: MIT */

/* The meter, and the walk around it, on records whose costs are known. */

#include "unit.h"

#include "common/meter/vprof_host_live_meter.h"
#include "script.h"

#define US VPROF_US

/* 100 us in the program and 20 in the driver; then it waits for 300 on the host and 500 on the GPU.
 */
static void
add_frame(struct script *script)
{
   script_app(script, 100 * US);
   script_draw(script, 20 * US, 300 * US, 500 * US);
   script_finish(script, VPROF_CAUSE_NONE);
   script_frame(script);
}

static struct vprof_frame
meter_frame(struct script *script, unsigned index, unsigned count)
{
   g_autoptr(GArray) frames = script_meter(script);

   assert_int_equal(frames->len, count);
   return g_array_index(frames, struct vprof_frame, index);
}

TEST(a_wait_is_charged_to_what_the_host_did_meanwhile)
{
   g_autoptr(test_script) script = script_create(VPROF_TIMING_DRAW);

   script->latency_ns = 40 * US;
   add_frame(script);

   struct vprof_frame frame = meter_frame(script, 0, 1);
   const uint64_t shares_ns[VPROF_LIMIT_COUNT] = {
      [VPROF_LIMIT_APP] = 100 * US,      [VPROF_LIMIT_GUEST_DRIVER] = 20 * US,
      [VPROF_LIMIT_HOST_CPU] = 300 * US, [VPROF_LIMIT_GPU] = 500 * US,
      [VPROF_LIMIT_SYNC] = 80 * US,
   };
   assert_memory_equal(frame.shares_ns, shares_ns, sizeof(shares_ns));
   assert_int_equal(frame.frame_ns, 1000 * US);
   assert_int_equal(frame.guest_ns, 120 * US);
   assert_int_equal(frame.host_ns, 300 * US);
   assert_int_equal(frame.gpu_ns, 500 * US);
   assert_int_equal(frame.queue_ns, 40 * US);
   assert_int_equal(frame.fence_ns, 40 * US);
   assert_int_equal(frame.round_trips, 1);
}

TEST(work_counts_for_the_frame_that_issued_it_however_late_it_runs)
{
   g_autoptr(test_script) script = script_create(VPROF_TIMING_DRAW);

   for (uint64_t i = 1; i <= 3; i++) {
      script_draw(script, 10 * US, i * 100 * US, i * 1000 * US);
      script_flush(script);
      script_frame(script);
   }

   struct vprof_frame frame = meter_frame(script, 1, 3);
   assert_int_equal(frame.host_ns, 200 * US);
   assert_int_equal(frame.gpu_ns, 2000 * US);
   /* It ends at 20 us. The GPU begins at 110, and has 3000 of work up to here. */
   assert_int_equal(frame.lag_ns, 3090 * US);
   assert_int_equal(vprof_metrics_limit(&frame.metrics), VPROF_LIMIT_GUEST_DRIVER);
}

TEST(without_a_host_its_metrics_are_missing_and_the_limit_is_unknown)
{
   g_autoptr(test_script) script = script_create(VPROF_TIMING_DRAW);

   script->without_host = true;
   add_frame(script);

   struct vprof_frame frame = meter_frame(script, 0, 1);
   for (enum vprof_metric i = 0; i < VPROF_METRIC_COUNT; i++) {
      const struct vprof_metric_info *info = &vprof_metric_infos[i];

      assert_int_equal(frame.values[i] != VPROF_NONE, info->side == VPROF_METRIC_SIDE_GUEST &&
                                                         !info->counter &&
                                                         i != VPROF_METRIC_FRONTEND_NS);
   }
   assert_int_equal(frame.shares_ns[VPROF_LIMIT_UNKNOWN], 800 * US);
   assert_int_equal(vprof_metrics_limit(&frame.metrics), VPROF_LIMIT_UNKNOWN);
}

TEST(a_rejected_sample_costs_only_its_own_frame_its_gpu_time)
{
   g_autoptr(test_script) script = script_create(VPROF_TIMING_DRAW);

   script->status = VPROF_SAMPLE_DISJOINT;
   add_frame(script);
   script->status = VPROF_SAMPLE_VALID;
   add_frame(script);

   struct vprof_frame frame = meter_frame(script, 0, 2);
   assert_int_equal(frame.gpu_ns, VPROF_NONE);
   assert_int_equal(frame.gpu_gap, VPROF_GPU_GAP_REJECTED);
   assert_int_equal(frame.host_ns, 300 * US);
   assert_int_equal(meter_frame(script, 1, 2).gpu_ns, 500 * US);
}

TEST(a_pass_that_spans_two_frames_is_given_to_neither)
{
   g_autoptr(test_script) script = script_create(VPROF_TIMING_PASS);

   script_draw(script, 10 * US, 10 * US, 0);
   script_frame(script);
   add_frame(script);
   add_frame(script);

   for (unsigned i = 0; i < 2; i++) {
      assert_int_equal(meter_frame(script, i, 3).gpu_ns, VPROF_NONE);
      assert_int_equal(meter_frame(script, i, 3).gpu_gap, VPROF_GPU_GAP_MID_PASS);
   }
   assert_int_equal(meter_frame(script, 2, 3).gpu_ns, 500 * US);
}

TEST(dropped_records_spoil_one_frame)
{
   g_autoptr(test_script) script = script_create(VPROF_TIMING_DRAW);

   script_draw(script, 10 * US, 9000 * US, 9000 * US);
   vprof_note_dropped(&script->guest, (struct vprof_dropped_record){1});
   add_frame(script);
   add_frame(script);

   assert_int_equal(meter_frame(script, 0, 2).host_ns, VPROF_NONE);
   assert_int_equal(meter_frame(script, 0, 2).gpu_gap, VPROF_GPU_GAP_LOST);
   assert_int_equal(meter_frame(script, 1, 2).host_ns, 300 * US);
}

TEST(the_huds_work_is_not_the_programs)
{
   g_autoptr(test_script) script = script_create(VPROF_TIMING_DRAW);

   script_draw(script, 10 * US, 30 * US, 50 * US);
   script_call(script, VPROF_KIND_HUD, (struct vprof_call_record){.duration_ns = 70 * US},
               (struct vprof_command_record){.duration_ns = 900 * US}, 900 * US);
   script_flush(script);
   script_frame(script);

   struct vprof_frame frame = meter_frame(script, 0, 1);
   assert_int_equal(frame.host_ns, 30 * US);
   assert_int_equal(frame.gpu_ns, 50 * US);
   assert_int_equal(frame.command_bytes, 64);
}

TEST(wrong_guesses_are_folded_into_frame_0)
{
   g_autoptr(test_script) script = script_create(VPROF_TIMING_DRAW);

   add_frame(script);
   add_frame(script);
   script_restart(script);
   add_frame(script);
   add_frame(script);

   struct vprof_frame frame = meter_frame(script, 0, 2);
   assert_int_equal(frame.number, 0);
   assert_int_equal(frame.draws, 3);
   assert_int_equal(frame.frame_ns, 3 * (920 * US));
   assert_int_equal(frame.gpu_ns, 3 * (500 * US));
   assert_int_equal(meter_frame(script, 1, 2).frame_ns, 920 * US);
}

TEST(the_hosts_records_alone_give_frames)
{
   g_autoptr(test_script) script = script_create(VPROF_TIMING_DRAW);

   script->without_guest = true;
   add_frame(script);
   add_frame(script);

   struct vprof_frame frame = meter_frame(script, 1, 2);
   assert_int_equal(frame.number, 1);
   assert_int_equal(frame.frame_ns, 920 * US);
   assert_int_equal(frame.draws, 1);
   assert_int_equal(frame.host_ns, 300 * US);
   assert_int_equal(frame.gpu_ns, 500 * US);
   assert_int_equal(frame.guest_ns, VPROF_NONE);
   assert_int_equal(frame.app_ns, VPROF_NONE);
}

TEST(the_host_alone_charges_the_guest_for_the_time_without_work)
{
   g_autoptr(test_script) script = script_create(VPROF_TIMING_DRAW);

   script->without_guest = true;
   for (unsigned i = 0; i < 4; i++) {
      script_app(script, 1000 * US);
      script_draw(script, 0, 300 * US, 0);
      script_finish(script, VPROF_CAUSE_NONE);
      script_draw(script, 0, 0, 200 * US);
      script_finish(script, VPROF_CAUSE_NONE);
      script_frame(script);
   }

   struct vprof_frame frame = meter_frame(script, 2, 4);
   assert_int_equal(frame.frame_ns, 1500 * US);
   assert_int_equal(frame.shares_ns[VPROF_LIMIT_APP], 1000 * US);
   assert_int_equal(frame.shares_ns[VPROF_LIMIT_HOST_CPU], 300 * US);
   assert_int_equal(frame.shares_ns[VPROF_LIMIT_GPU], 200 * US);
}

TEST(on_a_running_host_late_gpu_times_still_add_up)
{
   g_autoptr(test_script) script = script_create(VPROF_TIMING_DRAW);
   struct vprof_host_live_meter *live = vprof_host_live_meter_create(VPROF_TIMING_DRAW);
   const struct vprof_metric_sums *sums = &live->stats->sums;

   /* The samples of four frames come in together, before the last of them is known to have ended.
    */
   for (unsigned i = 0; i < 3; i++)
      add_frame(script);
   script_draw(script, 20 * US, 300 * US, 500 * US);
   script_flush(script);
   vprof_stream_commit(&script->host);
   vprof_stream_commit(&script->gpu);
   const struct vprof_queued_block *first = script->lanes[VPROF_LANE_HOST].last;
   script_frame(script);
   vprof_stream_commit(&script->host);

   const struct vprof_queued_block *blocks[] = {first, script->lanes[VPROF_LANE_GPU].last,
                                                first->next};
   for (unsigned i = 0; i < G_N_ELEMENTS(blocks); i++)
      vprof_host_live_meter_read(live, blocks[i]->bytes, blocks[i]->size);
   assert_int_equal(sums->frames, 4);
   assert_int_equal(vprof_metric_mean(sums, VPROF_METRIC_HOST_NS), 300 * US);
   assert_int_equal(vprof_metric_mean(sums, VPROF_METRIC_GPU_NS), 500 * US);
   vprof_host_live_meter_destroy(live);
}

/* This fails for a new metric that is neither counted nor has a field. */
TEST(a_frame_that_is_not_kept_has_all_the_same_metrics)
{
   static const enum vprof_record_type types[] = {VPROF_RECORD_THINNED, VPROF_RECORD_SHARES,
                                                  VPROF_RECORD_BETWEEN, VPROF_RECORD_HOST_SUM};

   for (unsigned without_host = 0; without_host < 2; without_host++) {
      g_autoptr(test_script) whole = script_create(VPROF_TIMING_DRAW);
      g_autoptr(test_script) thinned = script_create(VPROF_TIMING_DRAW);

      whole->without_host = without_host;
      whole->latency_ns = 40 * US;
      script_draw(whole, 20 * US, 300 * US, 500 * US);
      script_finish(whole, VPROF_CAUSE_NONE);
      thinned->frame = whole->frame;
      thinned->now_ns = whole->now_ns;
      script_frame(whole);

      struct vprof_frame wanted = meter_frame(whole, 0, 1);
      for (unsigned i = 0; i < G_N_ELEMENTS(types) - without_host; i++) {
         struct vprof_record record = {.type = types[i]};

         vprof_metrics_encode(&wanted.metrics, &record);
         vprof_stream_put(&thinned->guest, record.type, 0, record.fields, VPROF_MAX_FIELDS);
      }
      script_frame(thinned);

      struct vprof_frame frame = meter_frame(thinned, 0, 1);
      assert_true(frame.thinned);
      assert_memory_equal(&frame.metrics, &wanted.metrics, sizeof(wanted.metrics));
   }
}

TEST(a_count_reaches_its_metric_and_an_unknown_one_is_ignored)
{
   g_autoptr(test_script) script = script_create(VPROF_TIMING_DRAW);
   struct vprof_metrics counted = {0};

   add_frame(script);
   for (enum vprof_metric i = 0; i < VPROF_METRIC_COUNT; i++)
      counted.values[i] = i;
   vprof_note_counted(&script->guest, &counted);
   vprof_note_count(&script->guest, (struct vprof_count_record){0, 5});
   vprof_note_count(&script->guest, (struct vprof_count_record){100000, 5});
   add_frame(script);

   struct vprof_frame before = meter_frame(script, 0, 2), frame = meter_frame(script, 1, 2);
   for (enum vprof_metric i = 0; i < VPROF_METRIC_COUNT; i++)
      assert_int_equal(frame.values[i], vprof_metric_infos[i].counter ? i : before.values[i]);
}

TEST(a_sum_leaves_out_what_is_missing_unless_it_needs_every_frame)
{
   struct vprof_metric_sums sums = {0};
   struct vprof_metrics frame;

   vprof_metrics_reset(&frame);
   vprof_metric_sums_add(&sums, &frame);
   frame.gpu_ns = frame.uploads = 10;
   vprof_metric_sums_add(&sums, &frame);

   assert_int_equal(vprof_metric_mean(&sums, VPROF_METRIC_GPU_NS), 10);
   assert_int_equal(vprof_metric_mean(&sums, VPROF_METRIC_UPLOADS), VPROF_NONE);
   assert_int_equal(vprof_metric_mean(&sums, VPROF_METRIC_HOST_NS), VPROF_NONE);
}

TEST(pings_without_an_answer_and_answers_without_a_ping_are_left_out)
{
   struct vprof_ping pings[] = {{.number = 2}, {.number = 3}, {.number = 5}, {.number = 6}};
   const struct vprof_pong pongs[] = {{1, {10}}, {2, {20}}, {4, {40}}, {5, {50}}};

   assert_int_equal(vprof_pings_match(pings, 4, pongs, 4, pings), 2);
   assert_int_equal(pings[0].answered.ns, 20);
   assert_int_equal(pings[1].number, 5);
   assert_int_equal(pings[1].answered.ns, 50);
}

TEST(a_ping_keeps_its_answer_once_its_pong_is_gone)
{
   struct vprof_ping pings[] = {{.number = 2}, {.number = 900}}, answered[2];

   assert_int_equal(vprof_pings_match(pings, 2, &(struct vprof_pong){2, {20}}, 1, answered), 1);
   assert_int_equal(vprof_pings_match(pings, 2, &(struct vprof_pong){900, {90}}, 1, answered), 2);
   assert_int_equal(answered[0].answered.ns, 20);
}

static void
log_call(void *data, const struct vprof_call *call)
{
   if (call->draws)
      g_string_append_printf(data, "draw %d: %d us, ", (int)call->frame, (int)(call->gpu_ns / US));
}

static void
log_frame(void *data, const struct vprof_frame *frame)
{
   g_string_append_printf(data, "frame %d: %s, ", (int)frame->number,
                          vprof_limit_word(vprof_metrics_limit(&frame->metrics)));
}

static void
log_submit(void *data, const struct vprof_submit *submit)
{
   g_string_append_printf(data, "submit %d: %d us, ", (int)submit->frame,
                          (int)(submit->host_ns / US));
}

static void
log_end(void *data)
{
   g_string_append(data, "end");
}

TEST(one_walk_gives_each_visitor_what_it_would_get_alone)
{
   static const char *const wanted[] = {
      "draw 0: 500 us, frame 0: gpu, draw 1: 500 us, frame 1: gpu, ",
      "submit 0: 300 us, submit 1: 300 us, end",
   };
   g_autoptr(test_script) script = script_create(VPROF_TIMING_DRAW);
   g_autoptr(GString) first = g_string_new(NULL);
   g_autoptr(GString) second = g_string_new(NULL);
   const struct vprof_visitor visitors[] = {
      {.call = log_call, .frame = log_frame, .data = first},
      {.submit = log_submit, .end = log_end, .data = second},
   };

   add_frame(script);
   add_frame(script);

   g_autoptr(vprof_profile) profile = script_open(script);
   vprof_walk_all(profile->contexts->pdata[0], visitors, 2);
   for (unsigned i = 0; i < 2; i++) {
      GString *log = visitors[i].data;

      assert_string_equal(log->str, wanted[i]);
      g_string_truncate(log, 0);
      vprof_walk(profile->contexts->pdata[0], &visitors[i]);
      assert_string_equal(log->str, wanted[i]);
   }
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_wait_is_charged_to_what_the_host_did_meanwhile),
      cmocka_unit_test(work_counts_for_the_frame_that_issued_it_however_late_it_runs),
      cmocka_unit_test(without_a_host_its_metrics_are_missing_and_the_limit_is_unknown),
      cmocka_unit_test(a_rejected_sample_costs_only_its_own_frame_its_gpu_time),
      cmocka_unit_test(a_pass_that_spans_two_frames_is_given_to_neither),
      cmocka_unit_test(dropped_records_spoil_one_frame),
      cmocka_unit_test(the_huds_work_is_not_the_programs),
      cmocka_unit_test(wrong_guesses_are_folded_into_frame_0),
      cmocka_unit_test(the_hosts_records_alone_give_frames),
      cmocka_unit_test(the_host_alone_charges_the_guest_for_the_time_without_work),
      cmocka_unit_test(on_a_running_host_late_gpu_times_still_add_up),
      cmocka_unit_test(a_frame_that_is_not_kept_has_all_the_same_metrics),
      cmocka_unit_test(a_count_reaches_its_metric_and_an_unknown_one_is_ignored),
      cmocka_unit_test(a_sum_leaves_out_what_is_missing_unless_it_needs_every_frame),
      cmocka_unit_test(pings_without_an_answer_and_answers_without_a_ping_are_left_out),
      cmocka_unit_test(a_ping_keeps_its_answer_once_its_pong_is_gone),
      cmocka_unit_test(one_walk_gives_each_visitor_what_it_would_get_alone),
   };

   return cmocka_run_group_tests(tests, NULL, NULL);
}

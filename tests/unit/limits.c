/* SPDX-License-Identifier: MIT */

/* The critical path and caps, on the records of a guest, a host and a GPU that overlap. */

#include "unit.h"

#include "analysis/findings/findings.h"
#include "script.h"

#define US         VPROF_US
#define MS         VPROF_MS
#define FRAMES     200
#define REFRESH_NS (VPROF_S / 60)

/* In microseconds. */
struct mix {
   uint64_t app, host, gpu;
};

static struct script *script;
static struct vprof_profile *profile;
static struct vprof_summary summary;
static GRand *chance;

static int
tear_down(__attribute__((unused)) void **state)
{
   if (profile)
      vprof_summary_finish(&summary);
   g_clear_pointer(&profile, vprof_profile_destroy);
   g_clear_pointer(&script, script_destroy);
   return 0;
}

static void
begin(void)
{
   tear_down(NULL);
   script = script_create(VPROF_TIMING_DRAW);
}

static uint64_t
about(uint64_t us)
{
   return (uint64_t)((double)(us * US) * g_rand_double_range(chance, 0.97, 1.03));
}

static void
add_work(struct mix mix)
{
   script_app(script, about(mix.app));
   script_draw(script, 0, about(mix.host), about(mix.gpu));
   script->latency_ns = (uint64_t)g_rand_int_range(chance, 10, 60) * US;
}

static enum vprof_limit
summarise(void)
{
   profile = script_open(script);
   vprof_summary_init(&summary, profile, profile->contexts->pdata[0], VPROF_ALL_FRAMES);

   uint64_t total_ns = 0;
   for (unsigned i = 0; i < VPROF_LIMIT_COUNT; i++)
      total_ns += summary.counted.total.shares_ns[i];
   assert_int_equal(total_ns, summary.counted.total.frame_ns);
   return summary.limit;
}

static enum vprof_limit
swap_frames(struct mix mix, uint64_t period_ns)
{
   begin();
   for (unsigned i = 0; i < FRAMES; i++) {
      add_work(mix);
      script_swap(script, period_ns);
      script_frame(script);
   }
   return summarise();
}

#define assert_near_us(ns, us) assert_in_range((ns) / US, (us)-400, (us) + 400)

TEST(the_stage_that_is_always_busy_is_the_limit)
{
   static const struct {
      struct mix mix;
      enum vprof_limit limit;
      uint64_t headroom_us;
   } cases[] = {
      {{1000, 1000, 10000}, VPROF_LIMIT_GPU, 9000},
      {{1000, 5000, 10000}, VPROF_LIMIT_GPU, 5000},
      {{4000, 3000, 10000}, VPROF_LIMIT_GPU, 6000},
      {{8000, 1000, 10000}, VPROF_LIMIT_GPU, 2000},
      {{1000, 10000, 6000}, VPROF_LIMIT_HOST_CPU, 4000},
      {{10000, 3000, 6000}, VPROF_LIMIT_APP, 4000},
   };

   for (unsigned i = 0; i < G_N_ELEMENTS(cases); i++) {
      assert_int_equal(swap_frames(cases[i].mix, 0), cases[i].limit);
      assert_near_us(summary.headroom.ns, cases[i].headroom_us);
   }
   assert_near_us(vprof_stage_busy_ns(&summary.counted, VPROF_STAGE_GPU), 6000);
}

TEST(halving_the_limit_gains_most)
{
   for (unsigned i = 0; i < 100; i++) {
      struct mix mix = {g_rand_int_range(chance, 500, 12000), g_rand_int_range(chance, 500, 12000),
                        g_rand_int_range(chance, 500, 12000)};
      enum vprof_limit limit = swap_frames(mix, 0);
      uint64_t frame_ns = summary.stats.mean_ns, named_ns = frame_ns, best_ns = frame_ns;

      for (unsigned j = 0; j < 3; j++) {
         swap_frames((struct mix){mix.app >> (j == 0), mix.host >> (j == 1), mix.gpu >> (j == 2)},
                     0);
         best_ns = MIN(best_ns, summary.stats.mean_ns);
         if (limit ==
             (enum vprof_limit[]){VPROF_LIMIT_APP, VPROF_LIMIT_HOST_CPU, VPROF_LIMIT_GPU}[j])
            named_ns = summary.stats.mean_ns;
      }
      assert_in_range(named_ns, best_ns, best_ns + frame_ns / 20);
   }
}

TEST(a_wait_at_the_start_of_a_frame_takes_back_the_work_that_ended_the_last)
{
   begin();
   for (unsigned i = 0; i < FRAMES; i++) {
      script_draw(script, 0, 500 * US, 16 * MS);
      script_swap(script, 0);
      script_app(script, 12 * MS);
      script_frame(script);
   }
   assert_int_equal(summarise(), VPROF_LIMIT_GPU);
   assert_true(summary.counted.total.shares_ns[VPROF_LIMIT_APP] <
               summary.counted.total.frame_ns / 20);
}

TEST(so_does_one_wait_in_many_frames)
{
   begin();
   for (unsigned i = 1; i <= FRAMES; i++) {
      add_work((struct mix){3000, 100, 4600});
      if (i % 25)
         script_flush(script);
      else
         script_finish(script, VPROF_CAUSE_NONE);
      script_frame(script);
   }
   assert_int_equal(summarise(), VPROF_LIMIT_GPU);
}

TEST(work_that_starts_late_is_not_a_late_fence)
{
   begin();
   for (unsigned i = 0; i < 10; i++) {
      script->gpu_free_ns = script->now_ns + 6 * MS;
      script_draw(script, 0, 0, 3 * MS);
      script_finish(script, VPROF_CAUSE_NONE);
      script_frame(script);
   }
   assert_int_equal(summarise(), VPROF_LIMIT_SYNC);
   assert_int_equal(vprof_metric_mean(&summary.sums, VPROF_METRIC_GPU_QUEUE_NS), 6 * MS);
   assert_int_equal(summary.sums.total.fence_ns, 0);
}

TEST(vsync_is_a_cap_with_time_to_spare)
{
   static const struct mix mixes[] = {{7000, 2000, 3000}, {1000, 1000, 9000}, {7000, 5000, 9000}};

   for (unsigned i = 0; i < G_N_ELEMENTS(mixes); i++) {
      assert_int_equal(swap_frames(mixes[i], REFRESH_NS), VPROF_LIMIT_CAPPED);
      assert_near_us(summary.cap.period_ns, REFRESH_NS / US);
      assert_in_range(summary.headroom.ns, 4 * MS, 10 * MS);
      assert_int_equal(summary.cap.missed, 0);
   }
}

TEST(a_few_missed_refreshes_are_counted_and_many_are_the_limit)
{
   begin();
   for (unsigned i = 0; i < FRAMES; i++) {
      add_work((struct mix){i % 20 == 10 ? 40000 : 2000, 500, 2000});
      script_swap(script, REFRESH_NS);
      script_frame(script);
   }
   assert_int_equal(summarise(), VPROF_LIMIT_CAPPED);
   assert_int_equal(summary.cap.late_frames, FRAMES / 20);
   assert_int_equal(summary.cap.missed, FRAMES / 20 * 2);

   assert_int_equal(swap_frames((struct mix){19000, 500, 2000}, REFRESH_NS), VPROF_LIMIT_APP);
   assert_non_null(strstr(vprof_verdict(&summary).headline, "a cap of 60.0 fps"));
}

TEST(the_wait_after_a_missed_refresh_is_no_time_to_spare)
{
   begin();
   for (unsigned i = 0; i < FRAMES; i++) {
      add_work((struct mix){1000, 500, 3000});
      script_swap(script, i % 12 == 5 ? 5 * REFRESH_NS : REFRESH_NS);
      script_frame(script);
   }
   assert_int_equal(summarise(), VPROF_LIMIT_CAPPED);
   assert_in_range(summary.headroom.ns, 10 * MS, REFRESH_NS - 2 * MS);
}

TEST(a_rate_is_no_cap_by_itself)
{
   assert_int_equal(swap_frames((struct mix){1000, 1000, REFRESH_NS / US}, 0), VPROF_LIMIT_GPU);
   assert_int_equal(swap_frames((struct mix){REFRESH_NS / US, 1000, 1000}, 0), VPROF_LIMIT_APP);

   for (unsigned gives = 0; gives < 2; gives++) {
      begin();
      for (unsigned i = 0; i < FRAMES; i++) {
         add_work((struct mix){3000, 100, 100});
         script_finish(script, VPROF_CAUSE_NONE);
         script_idle(script, gives ? script->frame_start_ns + 11 * MS - script->now_ns
                                   : REFRESH_NS - 3270 * US);
         script_frame(script);
      }
      assert_int_equal(summarise(), gives ? VPROF_LIMIT_CAPPED : VPROF_LIMIT_IDLE);
   }
}

TEST(nor_is_it_in_a_short_run_that_waits_a_little)
{
   for (unsigned run = 0; run < 50; run++) {
      begin();
      for (unsigned i = 0; i < 20; i++) {
         uint64_t jitter_ns = (uint64_t)g_rand_int_range(chance, 0, 100) * US;

         script->latency_ns = 1000 * US;
         script_draw(script, 0, 100 * US, 100 * US);
         script_finish(script, VPROF_CAUSE_NONE);
         script_app(script,
                    script->frame_start_ns + REFRESH_NS - 50 * US + jitter_ns - script->now_ns);
         script_frame(script);
      }
      assert_int_equal(summarise(), VPROF_LIMIT_APP);
   }
}

TEST(an_error_in_the_wait_for_a_core_does_not_make_a_sleep_a_limiter)
{
   begin();
   for (unsigned i = 0; i < FRAMES; i++) {
      uint64_t error_ns = (uint64_t)g_rand_int_range(chance, 0, 2000) * US;

      add_work((struct mix){1000, 100, 100});
      script_finish(script, VPROF_CAUSE_NONE);
      script_idle(script, 20 * MS);
      vprof_note_sleep(&script->guest, (struct vprof_sleep_record){.starved_ns = error_ns});
      script_frame(script);
   }
   assert_int_equal(summarise(), VPROF_LIMIT_IDLE);
}

TEST(nor_does_a_wait_for_a_core_that_grows_with_the_work)
{
   begin();
   for (unsigned i = 0; i < FRAMES; i++) {
      uint64_t more_ns = (uint64_t)g_rand_int_range(chance, 0, 2000) * US;

      add_work((struct mix){1000, 100, 100});
      script_app(script, more_ns);
      script_finish(script, VPROF_CAUSE_NONE);
      script_idle(script, 20 * MS);
      vprof_note_sleep(&script->guest, (struct vprof_sleep_record){.starved_ns = more_ns});
      script_frame(script);
   }
   assert_int_equal(summarise(), VPROF_LIMIT_IDLE);
}

/* On a busy machine a waking is about as late as the last one, which hides the clock's echo. */
static enum vprof_limit
wait_for_fences(uint64_t period_ns, int jitter_us)
{
   uint64_t late_ns = 0;

   begin();
   for (unsigned i = 0; i < FRAMES; i++) {
      uint64_t late_before_ns = late_ns;
      int64_t jitter_ns = (int64_t)g_rand_int_range(chance, -jitter_us, jitter_us) * (int64_t)US;

      late_ns = i / 20 % 2 ? 600 * US : 0;
      add_work((struct mix){1000, 500, 3000});
      script_flush(script);
      script->gpu_free_ns =
         script->frame_start_ns + period_ns + late_ns - late_before_ns + (uint64_t)jitter_ns;
      script->latency_ns = 0;
      script_finish(script, VPROF_CAUSE_NONE);
      script_frame(script);
   }
   return summarise();
}

TEST(a_steady_wait_for_an_idle_host_at_a_displays_rate_is_vsync)
{
   assert_int_equal(wait_for_fences(REFRESH_NS, 30), VPROF_LIMIT_CAPPED);
   assert_int_equal(wait_for_fences(REFRESH_NS, 1500), VPROF_LIMIT_SYNC);
   assert_int_equal(wait_for_fences(18 * MS, 30), VPROF_LIMIT_SYNC);
   assert_int_equal(wait_for_fences(20 * MS, 30), VPROF_LIMIT_SYNC);
}

/* Now and then the whole machine stops, so that a frame ends at any time between two refreshes. */
static unsigned
capped_among_stalls(unsigned runs, bool has_clock)
{
   unsigned capped = 0;

   for (unsigned run = 0; run < runs; run++) {
      begin();
      for (unsigned i = 0; i < 120; i++) {
         uint64_t start_ns = script->frame_start_ns;
         uint64_t due_ns = has_clock ? ((start_ns + 5 * MS) / REFRESH_NS + 1) * REFRESH_NS
                                     : start_ns + REFRESH_NS - 3 * MS / 2;
         int most_us = !g_rand_int_range(chance, 0, 12) ? 120000 : has_clock ? 2000 : 3000;

         add_work((struct mix){1000, 500, 3000});
         script_flush(script);
         script->gpu_free_ns = due_ns + (uint64_t)g_rand_int_range(chance, 0, most_us) * US;
         script->latency_ns = 0;
         script_finish(script, VPROF_CAUSE_NONE);
         script_frame(script);
      }
      capped += summarise() == VPROF_LIMIT_CAPPED;
   }
   return capped;
}

TEST(stalls_of_the_machine_neither_hide_vsync_nor_pass_for_it)
{
   assert_in_range(capped_among_stalls(100, true), 90, 100);
   assert_int_equal(capped_among_stalls(100, false), 0);
}

#define CASE(name) cmocka_unit_test_teardown(name, tear_down)

int
main(void)
{
   const struct CMUnitTest tests[] = {
      CASE(the_stage_that_is_always_busy_is_the_limit),
      CASE(halving_the_limit_gains_most),
      CASE(a_wait_at_the_start_of_a_frame_takes_back_the_work_that_ended_the_last),
      CASE(so_does_one_wait_in_many_frames),
      CASE(work_that_starts_late_is_not_a_late_fence),
      CASE(vsync_is_a_cap_with_time_to_spare),
      CASE(a_few_missed_refreshes_are_counted_and_many_are_the_limit),
      CASE(the_wait_after_a_missed_refresh_is_no_time_to_spare),
      CASE(a_rate_is_no_cap_by_itself),
      CASE(nor_is_it_in_a_short_run_that_waits_a_little),
      CASE(an_error_in_the_wait_for_a_core_does_not_make_a_sleep_a_limiter),
      CASE(nor_does_a_wait_for_a_core_that_grows_with_the_work),
      CASE(a_steady_wait_for_an_idle_host_at_a_displays_rate_is_vsync),
      CASE(stalls_of_the_machine_neither_hide_vsync_nor_pass_for_it),
   };

   chance = g_rand_new_with_seed(1);
   return cmocka_run_group_tests(tests, NULL, NULL);
}

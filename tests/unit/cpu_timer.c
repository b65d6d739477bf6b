/* SPDX-License-Identifier: MIT */

/* A process enters its sandbox after the sampler has last looked. Each case is a child's. */

#include "unit.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "common/sample/vprof_cpu_timer.h"
#include "tests/scenes/filter.h"

static struct vprof_sampling shared = {.interval_ns = VPROF_MS, .timer_period_ns = VPROF_MS};
static struct vprof_timed_thread *const listed = &shared.threads[0];

static void
require(bool condition)
{
   if (!condition)
      _exit(EXIT_FAILURE);
}

static void
lock_down(void)
{
   require(filter_call(SYS_timer_create, SECCOMP_RET_KILL_PROCESS) &&
           filter_call(SYS_timer_delete, SECCOMP_RET_KILL_PROCESS) &&
           filter_call(SYS_openat, SECCOMP_RET_KILL_PROCESS) &&
           filter_call(SYS_pread64, SECCOMP_RET_KILL_PROCESS));
}

/* Returns whether this thread has got its timer. */
static bool
list_this_thread(void)
{
   listed->id = gettid();
   vprof_cpu_timers_update(&shared);
   return !listed->refused;
}

static void *
run_case(void *data)
{
   void (**steps)(void) = data;

   vprof_cpu_timers_start(pthread_self());
   (*steps)();
   vprof_cpu_timers_stop(&shared);
   syscall(SYS_exit_group, EXIT_SUCCESS);
   return NULL;
}

static void
assert_survives(void (*steps)(void))
{
   pthread_t thread;
   int status = -1;

   if (!vprof_cpu_timers_are_safe())
      skip();

   pid_t child = fork();
   if (!child) {
      if (!pthread_create(&thread, NULL, run_case, &steps))
         pthread_join(thread, NULL);
      _exit(EXIT_FAILURE);
   }
   assert_int_equal(waitpid(child, &status, 0), child);
   assert_int_equal(status, 0);
}

static void
lock_down_then_list(void)
{
   lock_down();
   require(!list_this_thread());
}

TEST(no_timer_is_made_under_a_new_filter)
{
   assert_survives(lock_down_then_list);
}

static void
list_then_lock_down(void)
{
   require(list_this_thread());
   lock_down();
}

TEST(none_is_deleted_when_sampling_stops)
{
   assert_survives(list_then_lock_down);
}

static void
lock_down_then_unlist(void)
{
   list_then_lock_down();
   listed->id = 0;
   vprof_cpu_timers_update(&shared);
}

TEST(none_is_deleted_when_its_thread_ends)
{
   assert_survives(lock_down_then_unlist);
}

static void
close_files_then_lock_down(void)
{
   closefrom(3);
   lock_down_then_list();
}

TEST(none_is_made_when_the_filters_cannot_be_seen)
{
   assert_survives(close_files_then_lock_down);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(no_timer_is_made_under_a_new_filter),
      cmocka_unit_test(none_is_deleted_when_sampling_stops),
      cmocka_unit_test(none_is_deleted_when_its_thread_ends),
      cmocka_unit_test(none_is_made_when_the_filters_cannot_be_seen),
   };

   return cmocka_run_group_tests(tests, NULL, NULL);
}

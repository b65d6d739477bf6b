/* SPDX-License-Identifier: MIT */

/* The sampler of one process, which starts it: see common/sample/vprof_sampling.h.
 *
 * It ends when it is told to, or when that process ends or executes another program.
 */

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "encoder.h"

/* A library may be unloaded and another take its place. */
#define REFRESH_ROUNDS (2 * VPROF_S / VPROF_SAMPLING_ROUND_NS)
/* Whoever asks for 500 samples a second or more wants what only perf gives. */
#define LEAST_MOVED_PERIOD_NS (2 * VPROF_MS)

static struct vprof_sampling *shared;
static struct vprof_address_space space;
static struct vprof_watched_threads threads;
static struct vprof_encoder encoder;

/* What a VMM does outside the renderer is none of a guest's business. A stack that could not be
 * followed to either keeps only its top, which is mostly a JIT's code.
 */
static unsigned
cut_at_renderer(const struct vprof_location *locations, unsigned count)
{
   bool in_vmm = false;

   for (unsigned kept = count; kept; kept--) {
      if (locations[kept - 1].file->role == VPROF_MODULE_HOOKED)
         return kept;
      in_vmm |= locations[kept - 1].file->role == VPROF_MODULE_PROGRAM;
   }
   return count && !in_vmm;
}

static void
add_sample(void *data, const struct vprof_raw_sample *sample)
{
   const struct vprof_watched_thread *thread = data;
   struct vprof_location locations[VPROF_MAX_STACK_DEPTH - 1];
   unsigned count = vprof_unwind(&space, sample, locations, G_N_ELEMENTS(locations));

   threads.sampled_ns += (uint64_t)sample->periods * shared->period_ns;
   vprof_encoder_add(&encoder, sample, thread, locations,
                     shared->is_host && thread->uses_gl ? cut_at_renderer(locations, count)
                                                        : count);
}

/* Under perf, a timer's period is not a whole number of ours. */
static uint32_t
periods_of(struct vprof_watched_thread *thread, const struct vprof_stack_copy *copy)
{
   uint64_t ns = thread->owed_ns + (uint64_t)MAX(copy->periods, 1) * shared->timer_period_ns;

   thread->owed_ns = ns % shared->period_ns;
   return (uint32_t)(ns / shared->period_ns);
}

static void
read_copies(void)
{
   for (unsigned i = 0; i < VPROF_STACK_COPIES; i++) {
      const struct vprof_stack_copy *copy = &shared->copies[i];

      if (shared->states[i] != VPROF_COPY_FULL)
         continue;

      struct vprof_watched_thread *thread = g_hash_table_lookup(threads.by_id, &copy->thread);
      struct vprof_raw_sample sample = {copy->time_ns, copy->thread,
                                        thread ? periods_of(thread, copy) : 0, .stack = copy->stack,
                                        .stack_size = MIN(copy->size, sizeof(copy->stack))};
      memcpy(sample.registers, copy->registers, sizeof(sample.registers));
      if (sample.periods)
         add_sample(thread, &sample);
      shared->states[i] = VPROF_COPY_FREE;
   }
}

/* Returns how many samples were lost. Adds what to wait on for more. */
static uint64_t
read_samples(GArray *waits)
{
   uint64_t lost = atomic_exchange(&shared->lost, 0);
   GHashTableIter each;
   struct vprof_watched_thread *thread;

   read_copies();
   for (g_hash_table_iter_init(&each, threads.by_id);
        g_hash_table_iter_next(&each, NULL, (void **)&thread);) {
      if (thread->event.header) {
         lost += vprof_perf_read(&thread->event, shared->period_ns, add_sample, thread);
         g_array_append_vals(waits, &(struct pollfd){thread->event.fd, POLLIN, 0}, 1);
      }
   }
   return lost;
}

static bool
timer_would_interrupt(void)
{
   return shared->method == VPROF_CPU_METHOD_TIMER && space.has_io_uring;
}

/* A round that meets a module reads its tables, which is start-up and no frame's cost. */
static void
count_own_time(void)
{
   static uint64_t last_ns;
   static unsigned modules;
   uint64_t now_ns = vprof_thread_cpu_ns();

   if (last_ns && modules == g_hash_table_size(encoder.modules))
      shared->cpu_ns += now_ns - last_ns;
   modules = g_hash_table_size(encoder.modules);
   last_ns = now_ns;
}

static void
run(void)
{
   g_autoptr(GArray) waits = g_array_new(false, false, sizeof(struct pollfd));
   struct pollfd ended = {(int)syscall(SYS_pidfd_open, shared->process, 0), POLLIN, 0};
   uint64_t due_ns = 0;

   for (bool is_last = false; !is_last && space.is_ours && !ended.revents;) {
      uint64_t now_ns = vprof_monotonic_ns();

      is_last = shared->stop || timer_would_interrupt();
      space.is_fresh = false;
      g_array_append_val(g_array_set_size(waits, 0), ended);
      uint64_t lost = read_samples(waits);
      vprof_encoder_end_round(&encoder, now_ns,
                              (struct vprof_sampled_record){lost, threads.left_out, threads.moved},
                              is_last);

      if (now_ns >= due_ns && !is_last) {
         due_ns = now_ns + VPROF_SAMPLING_ROUND_NS;
         vprof_watched_threads_update(&threads);
         count_own_time();
         if (++shared->rounds % REFRESH_ROUNDS == 0)
            vprof_address_space_refresh(&space);
      }
      /* It may have been woken by the end of a thread, which the next update will notice. */
      struct pollfd *all = (struct pollfd *)waits->data;
      int left_ms = (int)(vprof_minus(due_ns + VPROF_MS, vprof_monotonic_ns()) / VPROF_MS);
      for (unsigned i = 1, count = is_last ? 0 : (unsigned)poll(all, waits->len, left_ms);
           count && i < waits->len; i++)
         due_ns = all[i].revents & ~POLLIN ? 0 : due_ns;
      ended.revents = all[0].revents;
   }
}

static bool
can_use_perf(void)
{
   struct vprof_perf_event event;
   bool opened = vprof_perf_open(&event, shared->process, VPROF_S);

   vprof_perf_close(&event);
   return opened;
}

/* These are all the calls that a timer needs, here or in the process. */
static bool
can_use_timers(void)
{
   int timer;

   return shared->can_time && !syscall(SYS_get_robust_list, 0, &(void *){0}, &(size_t){0}) &&
          !syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, NULL, &timer) &&
          !syscall(SYS_timer_settime, timer, 0, (long[4]){0}, NULL) &&
          !syscall(SYS_timer_delete, timer);
}

/* The kernel looks at CPU timers only at its ticks, so a period is a whole number of those. For
 * one, the timer must have expired at every tick, or what a thread does on waking would be missed.
 */
static void
fit_period_to_ticks(void)
{
   struct timespec resolution;

   clock_getres(CLOCK_MONOTONIC_COARSE, &resolution);

   uint32_t tick_ns = (uint32_t)resolution.tv_nsec;
   uint32_t ticks = MAX((shared->period_ns + tick_ns / 2) / tick_ns, 1);
   shared->timer_period_ns = ticks * tick_ns;
   shared->interval_ns = ticks > 1 ? shared->timer_period_ns : tick_ns / 64;
}

/* We have the process's seccomp filters, which may kill for a call. */
static bool
try(bool (*probe)(void))
{
   int status = -1;

   if (!threads.filters)
      return probe();

   pid_t child = fork();
   if (!child)
      _exit(!probe());
   return waitpid(child, &status, 0) == child && !status;
}

static void
choose_method(void)
{
   bool has_timers = try(can_use_timers);

   fit_period_to_ticks();
   if (try(can_use_perf)) {
      threads.may_move = has_timers && shared->period_ns > LEAST_MOVED_PERIOD_NS;
      shared->method = VPROF_CPU_METHOD_PERF;
   } else if (has_timers) {
      shared->period_ns = shared->timer_period_ns;
      shared->method = VPROF_CPU_METHOD_TIMER;
   }
}

/* Whoever reads the program's output must not wait for us too. */
static bool
take_memory(void)
{
   struct stat status;

   shared =
      !fstat(VPROF_SAMPLING_FD, &status) && status.st_size == sizeof(*shared)
         ? mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED, VPROF_SAMPLING_FD, 0)
         : MAP_FAILED;
   closefrom(0);
   return shared != MAP_FAILED && shared->version == VPROF_SAMPLING_VERSION && !chdir("/") &&
          !open("/dev/null", O_RDWR) && dup(0) == 1 && dup(0) == 2;
}

int
main(void)
{
   if (!take_memory())
      return EXIT_FAILURE;

   signal(SIGCHLD, SIG_DFL);
   setrlimit(RLIMIT_CORE, &(struct rlimit){0});
   vprof_address_space_init(&space, shared);
   vprof_watched_threads_init(&threads, shared, &space);
   if (threads.folder && space.is_ours)
      choose_method();
   if (shared->method && !timer_would_interrupt()) {
      vprof_watched_threads_update(&threads);
      vprof_encoder_init(&encoder, shared);
      run();
      vprof_watched_threads_check_filters(&threads);
   }
   shared->refusal = timer_would_interrupt() ? VPROF_REFUSAL_IO_URING
                     : shared->method        ? VPROF_REFUSAL_NONE
                     : space.maps_fd < 0     ? VPROF_REFUSAL_PRIVATE
                                             : VPROF_REFUSAL_NO_METHOD;
   shared->done = true;
   return EXIT_SUCCESS;
}

/* SPDX-License-Identifier: MIT */

#include "threads.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Most programs have many threads that never do anything. */
#define LEAST_CPU_NS (1 * VPROF_MS)
/* An idle thread is looked at in each of its first rounds, and then in one of so many. */
#define YOUNG_ROUNDS 4
#define SLOW_ROUNDS  8
/* All are looked at once the process has used this much that no sample has. */
#define UNSAMPLED_NS (10 * VPROF_MS)
/* Times that a thread gets a CPU in a second. */
#define MOVING_RUNS    200
#define CHEAP_RUNS     400
#define COUNTED_ROUNDS 3
#define MOST_PERIODS   16
#define MOST_PERIOD_NS (33 * VPROF_MS)
/* A thread's first signal uses its own stack, and needs up to 12 KiB. */
#define LEAST_STACK ((uint64_t)100 << 10)

static void
read_line(const struct vprof_watched_threads *threads, pid_t id, const char *file, char *line,
          size_t size)
{
   g_autofree char *path =
      g_strdup_printf("/proc/%d/task/%d/%s", threads->shared->process, id, file);
   int fd = open(path, O_RDONLY);
   ssize_t length = fd >= 0 ? read(fd, line, size - 1) : 0;

   if (fd >= 0)
      close(fd);
   if (length > 0)
      line[length - (line[length - 1] == '\n')] = '\0';
}

static uint64_t
read_cpu_ns(const struct vprof_watched_threads *threads, pid_t id)
{
   char line[64] = "";

   read_line(threads, id, "schedstat", line, sizeof(line));
   return g_ascii_strtoull(line, NULL, 10);
}

/* A thread that has not run yet has 0, and no stack that can be found. A kernel that keeps no
 * statistics gives 0 for the main thread too.
 */
static bool
is_busy(const struct vprof_watched_threads *threads, pid_t id)
{
   uint64_t cpu_ns = read_cpu_ns(threads, id);

   return cpu_ns ? cpu_ns >= LEAST_CPU_NS : !read_cpu_ns(threads, threads->shared->process);
}

/* In a second, since it was last asked; or 0. Rounds stand still while the process is stopped. */
static uint64_t
count_runs(const struct vprof_watched_threads *threads, struct vprof_watched_thread *thread)
{
   char line[96] = "";

   read_line(threads, thread->id, "schedstat", line, sizeof(line));

   const char *last = strrchr(line, ' ');
   uint64_t runs = last ? g_ascii_strtoull(last, NULL, 10) : 0;
   uint64_t span_ns = (threads->round - thread->runs_round) * VPROF_SAMPLING_ROUND_NS;
   uint64_t rate = thread->runs_round ? vprof_minus(runs, thread->runs) * VPROF_S / span_ns : 0;

   thread->runs = runs;
   thread->runs_round = threads->round;
   return rate;
}

static void
fit_period(struct vprof_perf_event *event, uint64_t period_ns, uint64_t runs)
{
   uint32_t periods = 1;

   while (periods < MOST_PERIODS && runs > (uint64_t)2 * periods * CHEAP_RUNS &&
          2 * period_ns * periods <= MOST_PERIOD_NS)
      periods *= 2;
   vprof_perf_slow_down(event, period_ns, periods);
}

/* By the names that Mesa and virglrenderer give theirs. No VMM calls a vCPU so. */
static bool
is_drivers(const char *name)
{
   static GRegex *pattern;

   if (!pattern)
      pattern =
         g_regex_new("^llvmpipe-[0-9]+$|^vrend-sync$|:(gdrv|gl|sh|shlo|cs|rcs|zfq|zcq)[0-9]+$",
                     G_REGEX_RAW, 0, NULL);
   return g_regex_match(pattern, name, 0, NULL);
}

/* Its id, its negative if it can have no timer, or 0. */
static pid_t
find_gl_thread(const struct vprof_sampling *shared, pid_t id)
{
   for (unsigned i = 0; i < VPROF_MAX_GL_THREADS; i++) {
      pid_t entry = shared->gl_threads[i];

      if (entry == id || entry == -id)
         return entry;
   }
   return 0;
}

/* glibc keeps a thread's descriptor, which has this list, at the top of its stack. */
static uint64_t
descriptor_of(pid_t id)
{
   void *list = NULL;

   syscall(SYS_get_robust_list, id, &list, &(size_t){0});
   return (uintptr_t)list;
}

static bool
find_stack(struct vprof_watched_threads *threads, pid_t id, uint64_t *low, uint64_t *high)
{
   GHashTableIter each;
   const struct vprof_watched_thread *other;

   /* The main one grows, and the kernel keeps room below it. */
   if (id == threads->shared->process) {
      bool found = vprof_address_space_bounds(threads->space, 0, low, high);
      *low = MIN(*low, *high - (UINT64_C(8) << 20));
      return found;
   }

   uint64_t top = descriptor_of(id);
   if (!top || !vprof_address_space_bounds(threads->space, top, low, high))
      return false;
   *high = top;

   /* Without guard pages, several stacks may be one mapping. */
   for (g_hash_table_iter_init(&each, threads->by_id);
        g_hash_table_iter_next(&each, NULL, (void **)&other);) {
      uint64_t others_top = descriptor_of(other->id);
      *low = others_top < top ? MAX(*low, others_top) : *low;
   }
   return true;
}

static bool
give_timer(struct vprof_watched_threads *threads, struct vprof_watched_thread *thread)
{
   struct vprof_sampling *shared = threads->shared;
   pid_t listed = find_gl_thread(shared, thread->id);
   uint64_t low = 0, high = 0;

   vprof_watched_threads_check_filters(threads);
   if (listed < 0 || shared->filtered ||
       vprof_task_filters(shared->process, thread->id) > threads->filters ||
       ((!find_stack(threads, thread->id, &low, &high) || high - low < LEAST_STACK) && !listed))
      return false;

   for (unsigned i = 0; i < VPROF_MAX_SAMPLED_THREADS && !thread->timer; i++) {
      if (shared->threads[i].id)
         continue;
      thread->timer = &shared->threads[i];
      thread->timer->stack_low = low;
      thread->timer->stack_high = high;
      thread->timer->refused = false;
      thread->timer->id = thread->id;
      shared->has_timers = true;
   }
   return thread->timer;
}

static void
lighten_perf(struct vprof_watched_threads *threads, struct vprof_watched_thread *thread)
{
   if (thread->runs_round && threads->round - thread->runs_round < COUNTED_ROUNDS)
      return;

   uint64_t runs = count_runs(threads, thread);

   /* One count may be high because a round was long. */
   thread->high_counts = runs > MOVING_RUNS ? thread->high_counts + 1 : 0;
   if (thread->high_counts > 1 && threads->may_move && !thread->keeps_perf &&
       (thread->uses_gl || is_drivers(thread->name))) {
      /* The process may have made a ring since its memory was last looked at. */
      vprof_address_space_refresh(threads->space);
      thread->keeps_perf = threads->space->has_io_uring || !give_timer(threads, thread);
   }
   if (thread->timer) {
      vprof_perf_close(&thread->event);
      threads->moved++;
   } else {
      fit_period(&thread->event, threads->shared->period_ns, runs);
   }
}

/* It is then taken up afresh. */
static void
return_to_perf(struct vprof_watched_thread *thread)
{
   thread->timer->id = 0;
   thread->timer = NULL;
   thread->keeps_perf = true;
   thread->state = VPROF_THREAD_IDLE;
}

static void
leave_out(struct vprof_watched_threads *threads, struct vprof_watched_thread *thread)
{
   thread->state = VPROF_THREAD_LEFT_OUT;
   threads->left_out++;
}

static void
look_at(struct vprof_watched_threads *threads, struct vprof_watched_thread *thread)
{
   struct vprof_sampling *shared = threads->shared;
   uint64_t age = threads->round - thread->first_round;

   thread->uses_gl = find_gl_thread(shared, thread->id);
   if (thread->timer && shared->method == VPROF_CPU_METHOD_PERF &&
       (thread->timer->refused || threads->space->has_io_uring)) {
      vprof_watched_threads_check_filters(threads);
      return_to_perf(thread);
   }
   if (thread->state == VPROF_THREAD_SAMPLED && thread->timer && thread->timer->refused)
      leave_out(threads, thread);
   if (thread->state == VPROF_THREAD_LEFT_OUT || thread->id == shared->own_thread ||
       (age >= YOUNG_ROUNDS && !threads->looks_at_all &&
        (age + (unsigned)thread->id) % SLOW_ROUNDS &&
        !(thread->uses_gl && thread->state == VPROF_THREAD_IDLE)))
      return;

   read_line(threads, thread->id, "comm", thread->name, sizeof(thread->name));
   if (thread->event.header)
      lighten_perf(threads, thread);
   if (thread->state == VPROF_THREAD_SAMPLED ||
       !(thread->uses_gl ||
         ((!shared->is_host || is_drivers(thread->name)) && is_busy(threads, thread->id))))
      return;

   if (shared->method == VPROF_CPU_METHOD_PERF
          ? vprof_perf_open(&thread->event, thread->id, shared->period_ns)
          : give_timer(threads, thread))
      thread->state = VPROF_THREAD_SAMPLED;
   else if (!syscall(SYS_tgkill, shared->process, thread->id, 0))
      leave_out(threads, thread);
}

void
vprof_watched_threads_check_filters(struct vprof_watched_threads *threads)
{
   struct vprof_sampling *shared = threads->shared;

   if (shared->own_thread &&
       vprof_task_filters(shared->process, shared->own_thread) > threads->filters)
      shared->filtered = true;
}

/* A VMM's vCPUs always have such time, and so do threads that were left out. */
static bool
has_unsampled_time(struct vprof_watched_threads *threads)
{
   uint64_t before_ns = threads->process_ns, sampled_ns = threads->sampled_ns;
   struct timespec now;
   clockid_t clock;

   if (threads->shared->is_host || threads->left_out ||
       clock_getcpuclockid(threads->shared->process, &clock) || clock_gettime(clock, &now))
      return false;
   threads->process_ns = (uint64_t)now.tv_sec * VPROF_S + (uint64_t)now.tv_nsec;
   threads->sampled_ns = 0;
   return threads->process_ns - before_ns > sampled_ns + UNSAMPLED_NS;
}

void
vprof_watched_threads_update(struct vprof_watched_threads *threads)
{
   GHashTableIter each;
   struct vprof_watched_thread *thread;

   threads->round++;
   threads->looks_at_all = has_unsampled_time(threads);
   g_dir_rewind(threads->folder);
   for (const char *name; (name = g_dir_read_name(threads->folder));) {
      pid_t id = (pid_t)g_ascii_strtoull(name, NULL, 10);

      thread = g_hash_table_lookup(threads->by_id, &id);
      if (!thread) {
         thread = g_new(struct vprof_watched_thread, 1);
         *thread = (struct vprof_watched_thread){id, .first_round = threads->round};
         g_hash_table_add(threads->by_id, thread);
      }
      thread->last_round = threads->round;
   }
   /* A new thread's stack may be newer than the mappings that this round has read. */
   threads->space->is_fresh = false;

   for (g_hash_table_iter_init(&each, threads->by_id);
        g_hash_table_iter_next(&each, NULL, (void **)&thread);) {
      if (thread->last_round == threads->round) {
         look_at(threads, thread);
         continue;
      }
      if (thread->timer) {
         vprof_watched_threads_check_filters(threads);
         thread->timer->id = 0;
      }
      vprof_perf_close(&thread->event);
      g_hash_table_iter_remove(&each);
   }
}

void
vprof_watched_threads_init(struct vprof_watched_threads *threads, struct vprof_sampling *shared,
                           struct vprof_address_space *space)
{
   g_autofree char *path = g_strdup_printf("/proc/%d/task", shared->process);

   *threads =
      (struct vprof_watched_threads){shared, space, g_dir_open(path, 0, NULL),
                                     g_hash_table_new_full(g_int_hash, g_int_equal, g_free, NULL),
                                     .filters = vprof_task_filters(getpid(), gettid())};
}

/* SPDX-License-Identifier: MIT */

#include "vprof_sampler.h"

#include <string.h>
#include <time.h>

#include "common/base/vprof_descriptor.h"
#include "common/base/vprof_threads.h"
#include "common/record/vprof_overhead.h"
#include "vprof_cpu_timer.h"
#include "vprof_spawn.h"

#define ROUNDS(ns) ((ns) / VPROF_SAMPLING_ROUND_NS)
/* A program may make one context after another. */
#define LINGER_NS (1 * VPROF_S)
/* An emulated guest takes many seconds to load the sampler. */
#define SILENT_NS       (60 * VPROF_S)
#define LAST_SAMPLES_NS (100 * VPROF_MS)

static const char *const refusals[VPROF_REFUSAL_COUNT] = {
#define X(name, words) words,
   VPROF_SAMPLER_REFUSALS(X)
#undef X
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t finishing = PTHREAD_COND_INITIALIZER;

static struct {
   struct vprof_sampler_plan plan;
   unsigned holders;
   bool finished;
   const char *failure; /* why it is off for good, or NULL */
   bool failure_told;

   pthread_t thread;
   bool joinable;
   struct vprof_sampling *shared; /* NULL unless the thread is at work */
   struct iovec ring_memory;
   struct vprof_ring ring;
   uint32_t tail;
   unsigned gl_threads;
   _Atomic uint64_t passed_ns; /* or 0 if nothing is to come */
} sampler;

/* The mutex is not held meanwhile. */
static void
tick(void)
{
   pthread_mutex_unlock(&mutex);
   if (sampler.plan.tick)
      sampler.plan.tick();
   pthread_mutex_lock(&mutex);
}

static void
sleep_for(uint64_t ns)
{
   uint64_t at = vprof_monotonic_ns() + ns;

   pthread_cond_clockwait(&finishing, &mutex, CLOCK_MONOTONIC,
                          &(struct timespec){(time_t)(at / VPROF_S), (long)(at % VPROF_S)});
}

/* Returns when sampling is to stop. */
static void
follow(struct vprof_sampling *shared)
{
   uint32_t rounds = 0, silent = 0, unheld = 0;
   uint64_t heard_ns = 1, cpu_ns = 0;

   while (!sampler.finished && !shared->done && unheld < ROUNDS(LINGER_NS)) {
      sleep_for(VPROF_SAMPLING_ROUND_NS);
      if (++shared->own_rounds % ROUNDS(VPROF_S) == 0 && vprof_threads_are_orphans())
         return;
      silent = rounds == shared->rounds ? silent + 1 : 0;
      rounds = shared->rounds;
      unheld = sampler.holders ? 0 : unheld + 1;
      if (silent == ROUNDS(SILENT_NS)) {
         sampler.failure = "the sampler has stopped answering";
         return;
      }

      if (shared->has_timers)
         vprof_cpu_timers_update(shared);
      tick();
      vprof_overhead_add_helper(&cpu_ns, vprof_thread_cpu_ns() + shared->cpu_ns);
      if (!silent) {
         sampler.passed_ns = heard_ns;
         heard_ns = vprof_monotonic_ns() - VPROF_SAMPLING_ROUND_NS;
      }
   }
   if (shared->done)
      sampler.failure = refusals[shared->refusal % VPROF_REFUSAL_COUNT];
}

static void *
run(void *data)
{
   struct vprof_sampling *shared = data;

   shared->own_thread = gettid();
   pthread_mutex_lock(&mutex);
   follow(shared);

   shared->stop = true;
   bool awaits = sampler.finished && shared->method && (sampler.plan.tick || shared->has_timers);
   for (uint64_t ms = 0; awaits && !shared->done && ms < LAST_SAMPLES_NS / VPROF_MS; ms++)
      sleep_for(VPROF_MS);
   vprof_cpu_timers_stop(shared);
   if (sampler.finished || sampler.failure)
      tick();
   sampler.shared = NULL;
   sampler.passed_ns = 0;
   pthread_mutex_unlock(&mutex);
   munmap(shared, sizeof(*shared));
   return NULL;
}

/* Returns why not, or NULL. */
static const char *
start(void)
{
   int fd = vprof_memfd_create(VPROF_SAMPLER_NAME, sizeof(*sampler.shared));
   struct vprof_sampling *shared =
      mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
   const char *failure =
      "it has no memory to share with the sampler, or a limit on the size of files";

   if (shared != MAP_FAILED) {
      madvise(shared, sizeof(*shared), MADV_DONTFORK);
      shared->version = VPROF_SAMPLING_VERSION;
      shared->process = getpid();
      shared->is_host = sampler.plan.lane == VPROF_LANE_HOST_CPU;
      shared->word_size = sizeof(void *);
      shared->period_ns = (uint32_t)(VPROF_S / sampler.plan.hz);
      shared->can_time = vprof_cpu_timers_are_safe();
      shared->hooked_address = (uintptr_t)start;
      failure = vprof_spawn_sampler(fd);
   }
   if (fd >= 0)
      close(fd);

   if (sampler.joinable)
      pthread_join(sampler.thread, NULL);
   sampler.joinable = !failure && !vprof_thread_start(&sampler.thread, run, shared);
   if (!sampler.joinable) {
      if (shared != MAP_FAILED)
         munmap(shared, sizeof(*shared));
      return failure ? failure : "it could not start a thread";
   }

   vprof_cpu_timers_start(sampler.thread);
   sampler.shared = shared;
   sampler.ring_memory = (struct iovec){shared->ring_memory, sizeof(shared->ring_memory)};
   vprof_ring_init(&sampler.ring, &sampler.ring_memory, 1);
   sampler.tail = 0;
   sampler.passed_ns = 1;
   return NULL;
}

static void
list_gl_thread(struct vprof_sampling *shared)
{
   pid_t id = gettid();

   if (!shared || shared->filtered)
      return;
   for (unsigned i = 0; i < VPROF_MAX_GL_THREADS; i++) {
      if (shared->gl_threads[i] == id || shared->gl_threads[i] == -id)
         return;
   }
   shared->gl_threads[sampler.gl_threads++ % VPROF_MAX_GL_THREADS] =
      vprof_cpu_timers_prepare_thread() ? id : -id;
}

void
vprof_sampler_add_thread(void)
{
   pthread_mutex_lock(&mutex);
   list_gl_thread(sampler.shared);
   pthread_mutex_unlock(&mutex);
}

void
vprof_sampler_hold(const struct vprof_sampler_plan *plan)
{
   pthread_mutex_lock(&mutex);
   sampler.holders++;
   if (!sampler.shared)
      sampler.plan = *plan;
   if (!sampler.shared && !sampler.failure && !sampler.finished) {
      sampler.failure = vprof_spawn_refusal();
      sampler.failure = sampler.failure ? sampler.failure : start();
   }
   list_gl_thread(sampler.shared);
   pthread_mutex_unlock(&mutex);
}

void
vprof_sampler_release(void)
{
   pthread_mutex_lock(&mutex);
   sampler.holders--;
   pthread_mutex_unlock(&mutex);
}

void
vprof_sampler_read(vprof_sink sink, void *data)
{
   static struct vprof_stream stream;
   struct vprof_ring_block block;

   if (pthread_mutex_trylock(&mutex))
      return;
   if (sampler.failure && !sampler.failure_told) {
      vprof_stream_init(&stream, sampler.plan.lane, sink, data);
      vprof_stream_info(&stream, VPROF_NOT_SAMPLED_KEY, "%s", sampler.failure);
      vprof_stream_commit(&stream);
      sampler.failure_told = !stream.dropped;
   }

   uint32_t head = sampler.shared ? vprof_ring_head(&sampler.ring, sampler.tail) : sampler.tail;
   while (head != sampler.tail && vprof_ring_next(&sampler.ring, &sampler.tail, head, &block)) {
      if (block.size <= sizeof(stream.block)) {
         vprof_ring_copy(&sampler.ring, &block, stream.block);
         sampler.shared->generation += !sink(data, sampler.plan.lane, stream.block, block.size);
      }
      vprof_ring_release(&sampler.ring, sampler.tail);
   }
   pthread_mutex_unlock(&mutex);
}

void
vprof_sampler_restate(void)
{
   pthread_mutex_lock(&mutex);
   sampler.failure_told = false;
   if (sampler.shared)
      sampler.shared->generation++;
   pthread_mutex_unlock(&mutex);
}

bool
vprof_sampler_has_passed(uint64_t time_ns)
{
   uint64_t passed_ns = sampler.passed_ns;

   return !passed_ns || passed_ns >= time_ns;
}

/* exit() in a signal handler may have interrupted a holder of the mutex. */
void
vprof_sampler_finish(void)
{
   struct timespec deadline;

   clock_gettime(CLOCK_REALTIME, &deadline);
   deadline.tv_sec++;
   if (pthread_mutex_timedlock(&mutex, &deadline))
      return;

   bool joins = sampler.joinable && !pthread_equal(sampler.thread, pthread_self());
   sampler.finished = true;
   sampler.joinable = false;
   pthread_cond_signal(&finishing);
   pthread_mutex_unlock(&mutex);
   deadline.tv_sec++;
   if (joins)
      pthread_timedjoin_np(sampler.thread, NULL, &deadline);
}

void
vprof_sampler_abandon(void)
{
   vprof_cpu_timers_abandon();
   memset(&sampler, 0, sizeof(sampler));
   pthread_mutex_init(&mutex, NULL);
   pthread_cond_init(&finishing, NULL);
}

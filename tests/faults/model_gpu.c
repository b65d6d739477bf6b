/* SPDX-License-Identifier: MIT */

/* Preloaded into a VMM, this is a GPU that runs beside the CPU, on a schedule that is known.
 *
 * A draw renders nothing. glDrawArrays(first, count) takes `first` microseconds of the driver's CPU
 * time, and queues `count` microseconds of GPU time. Timestamps, fences, glFinish and readbacks
 * answer from that queue by sleeping, so the GPU needs no core.
 *
 *    MODEL_GPU           the personality
 *    MODEL_GPU_OTHER_US  for `competing`: how long another context has the GPU before each batch
 *    MODEL_GPU_LOG       gets a line for each pass that ran, and for each cost that was forced on
 * it
 *
 * The personalities follow the drivers' sources and documents:
 *
 *    immediate   runs what is flushed, in order, with true timestamps, as a desktop GPU
 *    tiler       every timestamp in a pass is at its end, as on a deferred tiler
 *    last-tile   timestamps are those of the last tile, as on Freedreno
 *    blocking    a timestamp cuts the pass, and a poll or a reading of the clock waits, as on
 *                Panfrost, Asahi and ANGLE
 *    spinning    waits on the CPU, as NVIDIA's driver
 *    threaded    the driver's work is on a thread of its own, as with Mesa's threaded context
 *    competing   another context has the GPU before each batch
 *    vsync       fences are signalled at a 60 Hz refresh
 */

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>

#include <epoxy/egl.h>
#include <epoxy/gl.h>

#define US     INT64_C(1000)
#define SECOND INT64_C(1000000000)

#define START_LATENCY_NS (30 * US)
#define RELOAD_NS        (500 * US) /* to store the tiles in mid-pass, and load them again */
#define REFRESH_NS       (SECOND / 60)
#define PIXELS_PER_NS    4
#define TILE_PIXELS      (INT64_C(512) * 512)
#define IN_FLIGHT        6 /* batches; the driver holds the next one back */
#define MAX_STEPS        65536
#define MAX_QUERIES      (1 << 20)

#define REAL(name) ((__typeof__(name))eglGetProcAddress(#name))

static const struct personality {
   const char *name;
   bool tiled;     /* every stamp in a pass is at its end */
   bool last_tile; /* or as the last tile passes it */
   bool blocks;    /* a stamp submits the batch, and to poll or read the clock is to wait */
   bool spins, threaded, shared, vsync;
} personalities[] =
   {
      {.name = "immediate"},
      {"tiler", .tiled = true},
      {"last-tile", .tiled = true, .last_tile = true},
      {"blocking", .tiled = true, .blocks = true},
      {"spinning", .spins = true},
      {"threaded", .threaded = true},
      {"competing", .shared = true},
      {"vsync", .vsync = true},
},
  *gpu;

/* What has been issued and not flushed. */
static struct step {
   int64_t cost_ns;
   GLuint query;
   bool ends_pass;
} steps[MAX_STEPS];
static unsigned step_count;

static struct query {
   bool stamps;
   int64_t stamp_ns, ready_ns; /* 0 until it is flushed */
} queries[MAX_QUERIES];

static int64_t free_ns, ends_ns[IN_FLIGHT], other_ns;
static int64_t viewport_pixels, pass_pixels;
static unsigned batches;
static bool cut_in_pass;
static FILE *log_file;

static int64_t driver_free_ns;
static _Atomic int64_t driver_owed_ns;
static sem_t driver_woken;

static int64_t
read_clock(clockid_t id)
{
   struct timespec time;

   clock_gettime(id, &time);
   return time.tv_sec * SECOND + time.tv_nsec;
}

static int64_t
now(void)
{
   return read_clock(CLOCK_MONOTONIC);
}

static int64_t
later(int64_t a, int64_t b)
{
   return a > b ? a : b;
}

static void
note(const char *what, int64_t start_ns, int64_t cost_ns)
{
   if (log_file)
      fprintf(log_file, "%s %lld %lld\n", what, (long long)start_ns, (long long)cost_ns);
}

static void
burn(int64_t ns)
{
   for (int64_t end_ns = read_clock(CLOCK_THREAD_CPUTIME_ID) + ns;
        read_clock(CLOCK_THREAD_CPUTIME_ID) < end_ns;)
      continue;
}

static void
sleep_until(int64_t ns)
{
   while (now() < ns)
      clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &(struct timespec){ns / SECOND, ns % SECOND},
                      NULL);
}

static void
wait_until(int64_t ns)
{
   while (gpu->spins && now() < ns)
      sched_yield();
   sleep_until(ns);
}

/* Returns the first step of the next pass. */
static unsigned
run_pass(unsigned first)
{
   int64_t cost_ns = 0, tiles = gpu->last_tile ? later(pass_pixels / TILE_PIXELS, 1) : 1;
   unsigned end = first;

   while (end < step_count && !steps[end++].ends_pass)
      cost_ns += steps[end - 1].cost_ns;
   if (cost_ns)
      note("pass", free_ns, cost_ns);
   free_ns += cost_ns;

   for (unsigned i = first; i < end; i++) {
      cost_ns -= steps[i].cost_ns;
      queries[steps[i].query].stamp_ns =
         free_ns - (gpu->tiled && !gpu->last_tile ? 0 : cost_ns / tiles);
   }
   return end;
}

static void
submit(void)
{
   bool draws = false;

   for (unsigned i = 0; i < step_count; i++)
      draws |= steps[i].cost_ns > 0;
   if (draws)
      wait_until(ends_ns[batches % IN_FLIGHT]);
   if (step_count)
      free_ns = later(free_ns, later(now(), driver_free_ns) + START_LATENCY_NS);
   free_ns += draws && gpu->shared ? other_ns : 0;

   for (unsigned first = 0; first < step_count;)
      first = run_pass(first);
   for (unsigned i = 0; i < step_count; i++)
      queries[steps[i].query].ready_ns = free_ns;
   if (draws)
      ends_ns[batches++ % IN_FLIGHT] = free_ns;
   step_count = 0;
}

static void
add_step(struct step step)
{
   if (step_count == MAX_STEPS)
      submit();
   steps[step_count++] = step;
}

static void
add_draw(int64_t cost_ns)
{
   if (cut_in_pass)
      note("reload", now(), RELOAD_NS);
   add_step((struct step){.cost_ns = cost_ns + (cut_in_pass ? RELOAD_NS : 0)});
   pass_pixels = later(pass_pixels, viewport_pixels);
   cut_in_pass = false;
}

static void *
run_driver(void *unused)
{
   /* Mesa's name for the thread of a threaded context. */
   prctl(PR_SET_NAME, "model:gdrv0");
   while (!sem_wait(&driver_woken))
      burn(atomic_exchange(&driver_owed_ns, 0));
   return unused;
}

/* The renderer makes every draw an instanced one. */
static void
draw_arrays(GLenum mode, GLint first, GLsizei count, GLsizei instances)
{
   (void)mode, (void)instances;
   if (gpu->threaded) {
      driver_free_ns = later(driver_free_ns, now()) + first * US;
      driver_owed_ns += first * US;
      sem_post(&driver_woken);
   } else {
      burn(first * US);
   }
   add_draw(count * US);
}

/* The self-test's, which covers the viewport. */
static void
draw_instances(GLenum mode, GLint first, GLsizei count, GLsizei instances)
{
   (void)mode, (void)first, (void)count;
   add_draw(1 + viewport_pixels * instances / PIXELS_PER_NS);
}

static void
set_viewport(GLint x, GLint y, GLsizei width, GLsizei height)
{
   (void)x, (void)y;
   viewport_pixels = (int64_t)width * height;
}

static void
clear(GLbitfield buffers)
{
   (void)buffers;
}

/* The renderer calls this for each new set of targets. */
static void
set_draw_buffers(GLsizei count, const GLenum *buffers)
{
   REAL(glDrawBuffers)(count, buffers);
   if (step_count)
      add_step((struct step){.ends_pass = true});
   cut_in_pass = false;
}

/* Names are one series through all contexts. */
static void
make_queries(GLsizei count, GLuint *names)
{
   static GLuint last;

   for (GLsizei i = 0; i < count; i++) {
      do
         REAL(glGenQueries)(1, &names[i]);
      while (names[i] <= last);
      last = names[i];
   }
}

static struct query *
find_query(GLuint name)
{
   return name < MAX_QUERIES && queries[name].stamps ? &queries[name] : NULL;
}

static void
stamp(GLuint name, GLenum target)
{
   (void)target;
   queries[name] = (struct query){.stamps = true};
   cut_in_pass |= gpu->blocks && step_count && steps[step_count - 1].cost_ns;
   add_step((struct step){.query = name});
   if (gpu->blocks)
      submit();
}

/* For a call that the specification says does not wait. */
static void
stall_until(int64_t ns)
{
   if (ns > now())
      note("stall", now(), ns - now());
   wait_until(ns);
}

static void
get_availability(GLuint name, GLenum what, GLuint *value)
{
   struct query *query = find_query(name);

   if (!query) {
      REAL(glGetQueryObjectuiv)(name, what, value);
      return;
   }
   if (!query->ready_ns)
      submit();
   if (gpu->blocks)
      stall_until(query->ready_ns);
   *value = query->ready_ns <= now();
}

static void
get_result(GLuint name, GLenum what, GLuint64 *value)
{
   struct query *query = find_query(name);

   if (!query) {
      REAL(glGetQueryObjectui64v)(name, what, value);
      return;
   }
   if (!query->ready_ns)
      submit();
   wait_until(query->ready_ns);
   *value = (GLuint64)query->stamp_ns;
}

static void
get_integer64(GLenum name, GLint64 *value)
{
   if (name != GL_TIMESTAMP) {
      REAL(glGetInteger64v)(name, value);
      return;
   }
   if (gpu->blocks)
      stall_until(later(free_ns, now()) + 4 * START_LATENCY_NS);
   *value = now();
}

static void
finish(void)
{
   submit();
   wait_until(free_ns);
   cut_in_pass = false;
}

static void
read_pixels(GLint x, GLint y, GLsizei width, GLsizei height, GLenum format, GLenum type,
            GLsizei size, void *pixels)
{
   finish();
   REAL(glReadnPixelsARB)(x, y, width, height, format, type, size, pixels);
}

/* A fence is the time at which it is signalled. */
static GLsync
make_fence(GLenum condition, GLbitfield flags)
{
   int64_t *fence = malloc(sizeof(*fence));

   (void)condition, (void)flags;
   submit();
   cut_in_pass = false;
   *fence = gpu->vsync ? (free_ns / REFRESH_NS + 1) * REFRESH_NS : free_ns;
   return (GLsync)fence;
}

static GLenum
wait_for_fence(GLsync fence, GLbitfield flags, GLuint64 timeout_ns)
{
   int64_t at_ns = *(const int64_t *)fence;

   (void)flags;
   if (timeout_ns)
      sleep_until(at_ns);
   return at_ns <= now() ? GL_CONDITION_SATISFIED : GL_TIMEOUT_EXPIRED;
}

static void
queue_behind_fence(GLsync fence, GLbitfield flags, GLuint64 timeout_ns)
{
   (void)fence, (void)flags, (void)timeout_ns;
}

static void
delete_fence(GLsync fence)
{
   free(fence);
}

/* The first is asked for after the vtest server has forked. */
static const GLubyte *
get_string(GLenum name)
{
   static pthread_t driver;

   if (name != GL_RENDERER)
      return REAL(glGetString)(name);
   if (gpu->threaded && !driver)
      pthread_create(&driver, NULL, run_driver, NULL);
   if (getenv("MODEL_GPU_NAME"))
      return (const GLubyte *)getenv("MODEL_GPU_NAME");
   return (const GLubyte *)(gpu->blocks ? "Mali model GPU" : "model GPU");
}

static __attribute__((constructor)) void
install(void)
{
   const char *name = getenv("MODEL_GPU"), *other = getenv("MODEL_GPU_OTHER_US");
   const char *path = getenv("MODEL_GPU_LOG");

   for (size_t i = 0; name && i < sizeof(personalities) / sizeof(personalities[0]); i++)
      gpu = strcmp(name, personalities[i].name) ? gpu : &personalities[i];
   if (!gpu) {
      fputs("MODEL_GPU names no personality\n", stderr);
      exit(1);
   }
   other_ns = other ? strtol(other, NULL, 10) * US : 0;
   log_file = path ? fopen(path, "ae") : NULL;
   if (log_file)
      setvbuf(log_file, NULL, _IOLBF, 0);
   sem_init(&driver_woken, 0, 0);

   glDrawArraysInstancedARB = draw_arrays;
   glDrawArraysInstanced = draw_instances;
   glViewport = set_viewport;
   glClear = clear;
   glDrawBuffers = set_draw_buffers;
   glGenQueries = make_queries;
   glQueryCounter = stamp;
   glGetQueryObjectuiv = get_availability;
   glGetQueryObjectui64v = get_result;
   glGetInteger64v = get_integer64;
   glFlush = submit;
   glFinish = finish;
   glReadnPixelsARB = read_pixels;
   glFenceSync = make_fence;
   glClientWaitSync = wait_for_fence;
   glWaitSync = queue_behind_fence;
   glDeleteSync = delete_fence;
   glGetString = get_string;
}

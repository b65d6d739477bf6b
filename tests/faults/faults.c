/* SPDX-License-Identifier: MIT */

/* Preloaded into a VMM, this makes its GPU timer, its clock or its window misbehave.
 *
 * libepoxy calls GL through exported pointers, so they can be replaced from
 * here and the product needs no test hooks. FAULT chooses the fault.
 */

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <epoxy/egl.h>
#include <epoxy/gl.h>

#define SECOND       INT64_C(1000000000)
#define NARROW_BITS  36
#define EVERY        5 /* results, for the faults that come and go */
#define OFFSET_NS    (1000 * SECOND)
#define DRIFT_PER_NS 2000 /* 500 ppm */

#define VSYNC_NS     (SECOND / 30)
#define LATE_NS      (SECOND / 50)
#define PAUSE_CLEARS 10 /* between one pause and the next */

#define REAL(name) ((__typeof__(name))eglGetProcAddress(#name))

static unsigned long queries_made, results_read, flushes;
static _Atomic int64_t paused_ns;

static bool
fault_is(const char *name)
{
   const char *fault = getenv("FAULT");

   return fault && !strcmp(fault, name);
}

/* A narrow counter that wraps a fifth of a second after it is first read. */
static GLuint64
narrow(GLuint64 value)
{
   static GLuint64 wrap_at;

   wrap_at = wrap_at ? wrap_at : value + SECOND / 5;
   return (value - wrap_at) & ((UINT64_C(1) << NARROW_BITS) - 1);
}

static void
get_result(GLuint query, GLenum name, GLuint64 *value)
{
   bool now = ++results_read % EVERY == 0;

   REAL(glGetQueryObjectui64v)(query, name, value);
   if (fault_is("zeros"))
      *value = 0;
   else if (fault_is("wrap"))
      *value = narrow(*value);
   else if (fault_is("backward") && now)
      *value -= SECOND;
   else if (fault_is("huge") && now)
      *value += UINT64_C(10000000) * SECOND;
}

static void
get_availability(GLuint query, GLenum name, GLuint *value)
{
   REAL(glGetQueryObjectuiv)(query, name, value);
   if (fault_is("never") && name == GL_QUERY_RESULT_AVAILABLE)
      *value = GL_FALSE;
}

static void
get_query(GLenum target, GLenum name, GLint *value)
{
   REAL(glGetQueryiv)(target, name, value);
   if (name == GL_QUERY_COUNTER_BITS && (fault_is("wrap") || fault_is("no-bits")))
      *value = fault_is("wrap") ? NARROW_BITS : 0;
}

static void
get_integer64(GLenum name, GLint64 *value)
{
   REAL(glGetInteger64v)(name, value);
   if (name == GL_TIMESTAMP && (fault_is("wrap") || fault_is("zeros")))
      *value = fault_is("wrap") ? (GLint64)narrow((GLuint64)*value) : 0;
}

static void
get_integer(GLenum name, GLint *value)
{
   static unsigned count;

   REAL(glGetIntegerv)(name, value);
   if (name == GL_GPU_DISJOINT_EXT && fault_is("disjoint"))
      *value = ++count % EVERY == 0;
}

static const GLubyte *
get_string(GLenum name)
{
   return name == GL_RENDERER && fault_is("unnamed") ? (const GLubyte *)"unnamed"
                                                     : REAL(glGetString)(name);
}

static void
make_queries(GLsizei count, GLuint *queries)
{
   queries_made += count;
   REAL(glGenQueries)(count, queries);
}

static void
flush(void)
{
   flushes++;
   REAL(glFlush)();
}

/* With the "late" fault the thread finds its core taken when it is woken. */
static void
finish(void)
{
   REAL(glFinish)();
   if (fault_is("late"))
      nanosleep(&(struct timespec){0, LATE_NS}, NULL);
}

/* With the "pauses" fault the clock jumps a second now and then, as a paused guest sees it do. */
static void
clear(GLbitfield buffers)
{
   static unsigned count;

   if (fault_is("pauses") && ++count % PAUSE_CLEARS == 0)
      paused_ns += SECOND;
   REAL(glClear)(buffers);
}

static __attribute__((constructor)) void
install(void)
{
   glGetQueryObjectui64v = get_result;
   glGetQueryObjectuiv = get_availability;
   glGetQueryiv = get_query;
   glGetInteger64v = get_integer64;
   glGetIntegerv = get_integer;
   glGetString = get_string;
   glGenQueries = make_queries;
   glFlush = flush;
   glFinish = finish;
   glClear = clear;
}

static void
report_count(const char *variable, unsigned long count)
{
   const char *path = getenv(variable);
   FILE *file = count && path ? fopen(path, "w") : NULL;

   if (file) {
      fprintf(file, "%lu\n", count);
      fclose(file);
   }
}

static __attribute__((destructor)) void
report(void)
{
   report_count("FAULT_QUERY_COUNT", queries_made);
   report_count("FAULT_RESULT_COUNT", results_read);
   report_count("FAULT_FLUSH_COUNT", flushes);
}

/* With the "clock" fault this is another machine's clock: far ahead, and gaining.
 * With "slow-clock" it loses as much.
 */
int
clock_gettime(clockid_t clock_id, struct timespec *tp)
{
   static int (*real)(clockid_t, struct timespec *);
   static _Atomic int64_t first_ns;
   static int gain;

   if (!real) {
      gain = fault_is("clock") - fault_is("slow-clock");
      real = (int (*)(clockid_t, struct timespec *))dlsym(RTLD_NEXT, "clock_gettime");
   }

   int status = real(clock_id, tp);
   if (clock_id == CLOCK_MONOTONIC && gain) {
      int64_t ns = tp->tv_sec * SECOND + tp->tv_nsec;
      if (!first_ns)
         first_ns = ns;
      ns += OFFSET_NS + gain * (ns - first_ns) / DRIFT_PER_NS;
      *tp = (struct timespec){ns / SECOND, ns % SECOND};
   }
   if (clock_id == CLOCK_MONOTONIC)
      tp->tv_sec += paused_ns / SECOND;
   return status;
}

void SDL_GL_SwapWindow(void *window);

/* With the "vsync" fault QEMU's window waits for a 30 Hz screen, which Xvfb does not. */
void
SDL_GL_SwapWindow(void *window)
{
   void *sdl = dlopen("libSDL2-2.0.so.0", RTLD_LAZY | RTLD_NOLOAD);
   struct timespec now;

   ((void (*)(void *))dlsym(sdl, "SDL_GL_SwapWindow"))(window);
   clock_gettime(CLOCK_MONOTONIC, &now);
   if (fault_is("vsync"))
      nanosleep(&(struct timespec){0, VSYNC_NS - now.tv_nsec % VSYNC_NS}, NULL);
}

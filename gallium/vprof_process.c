/* SPDX-License-Identifier: MIT */

#include "vprof_process.h"

#include <errno.h>
#include <pthread.h>

#include "common/vprof_log.h"
#include "common/vprof_writer.h"
#include "vprof_backtrace.h"
#include "vprof_context.h"

static struct vprof_settings settings;

static struct {
   pthread_mutex_t lock;
   struct list_head contexts;
   unsigned context_count;
   bool forked;
   struct vprof_writer *writer;
} process = {
   .lock = PTHREAD_MUTEX_INITIALIZER,
   .contexts = {&process.contexts, &process.contexts},
};

static void
read_settings(void)
{
   settings.level = vprof_env_word("VIRGLPROF_RECORD", vprof_level_words, VPROF_LEVEL_CALLS);
   settings.timing = vprof_env_word("VIRGLPROF_GPU_TIMING", vprof_timing_words, VPROF_TIMING_AUTO);
   settings.frame_on =
      vprof_env_word("VIRGLPROF_FRAME_ON", vprof_frame_on_words, VPROF_FRAME_ON_SWAP);
   settings.frames = vprof_env_frame_range("VIRGLPROF_FRAMES");
   settings.counters = vprof_env_flag("VIRGLPROF_COUNTERS");

   if (vprof_env("VIRGLPROF_STUB"))
      settings.stubs = vprof_env_word_set("VIRGLPROF_STUB", vprof_stub_words, 0);
   settings.only_program = vprof_env_count("VIRGLPROF_ONLY_PROGRAM", VPROF_EVERY_PROGRAM);
   settings.stubs_on_host = vprof_env_flag("VIRGLPROF_STUB_ON_HOST");

   const char *plan = vprof_env("VIRGLPROF_EXPERIMENT");
   settings.experiment = plan ? vprof_experiment_map(plan) : NULL;
   if (plan && !settings.experiment)
      vprof_warn("VIRGLPROF_EXPERIMENT: cannot use %s: %s", plan, strerror(errno));
}

const struct vprof_settings *
vprof_process_settings(void)
{
   static pthread_once_t once = PTHREAD_ONCE_INIT;

   pthread_once(&once, read_settings);
   return &settings;
}

/* Also runs at dlclose(). Other threads may be drawing still, so only this
 * thread's context can be drained; and not even that if exit() was called by a
 * signal handler, which may have interrupted the driver with a lock held.
 */
static void
at_exit(void)
{
   struct vprof_context *ctx = vprof_context_current();

   if (ctx && ctx->armed && !vprof_backtrace_in_signal_handler())
      vprof_context_finish(ctx);
   vprof_writer_close(process.writer);
}

static void
before_fork(void)
{
   pthread_mutex_lock(&process.lock);
}

static void
after_fork_in_parent(void)
{
   pthread_mutex_unlock(&process.lock);
}

static void
after_fork_in_child(void)
{
   list_for_each_entry_safe (struct vprof_context, ctx, &process.contexts, in_process) {
      vprof_context_disown(ctx);
      list_delinit(&ctx->in_process);
   }
   vprof_writer_abandon(process.writer);
   process.writer = NULL;
   process.context_count = 0;
   process.forked = true;
   vprof_thread.mark = (struct vprof_cpu_mark){0};
   pthread_mutex_unlock(&process.lock);
}

static void
register_handlers(void)
{
   atexit(at_exit);
   pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

unsigned
vprof_process_add(struct vprof_context *ctx)
{
   static pthread_once_t once = PTHREAD_ONCE_INIT;
   const char *output = vprof_env("VIRGLPROF_OUTPUT");

   pthread_once(&once, register_handlers);

   pthread_mutex_lock(&process.lock);
   unsigned index = process.context_count++;
   if (index == 0 && output)
      process.writer = vprof_writer_create(output, process.forked, UINT64_MAX);
   list_addtail(&ctx->in_process, &process.contexts);
   pthread_mutex_unlock(&process.lock);
   return index;
}

void
vprof_process_remove(struct vprof_context *ctx)
{
   pthread_mutex_lock(&process.lock);
   list_delinit(&ctx->in_process);
   pthread_mutex_unlock(&process.lock);
}

struct vprof_writer *
vprof_process_writer(void)
{
   return process.writer;
}

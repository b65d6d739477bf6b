/* SPDX-License-Identifier: MIT */

#include "vprof_process.h"

#include "util/os_time.h"
#include "util/u_process.h"

#include "common/base/vprof_threads.h"
#include "gallium/contents/vprof_sources.h"
#include "gallium/control/vprof_controller.h"
#include "gallium/control/vprof_requests.h"
#include "gallium/core/vprof_backtrace.h"

#define EXIT_LOCK_TRIES 1000
#define EXIT_LOCK_US    1000

static struct {
   pthread_mutex_t lock;
   struct list_head contexts;
   unsigned context_count;
   bool forked;
} process = {
   .lock = PTHREAD_MUTEX_INITIALIZER,
   .contexts = {&process.contexts, &process.contexts},
};

void
vprof_process_lock(void)
{
   pthread_mutex_lock(&process.lock);
}

void
vprof_process_unlock(void)
{
   pthread_mutex_unlock(&process.lock);
}

struct list_head *
vprof_process_contexts(void)
{
   return &process.contexts;
}

bool
vprof_process_command(char command[VPROF_MAX_COMMAND_LINE])
{
   if (!util_get_command_line(command, VPROF_MAX_COMMAND_LINE) || !command[0])
      return false;
   /* It ends each argument with a space. */
   command[strlen(command) - 1] = '\0';
   return true;
}

/* Also runs at dlclose(). Other threads may be drawing still, so only this
 * thread's context can be drained; and not even that if exit() was called by a
 * signal handler, which may have interrupted the driver or us with a lock held.
 */
static void
at_exit(void)
{
   struct vprof_context *ctx = vprof_context_current();

   if (ctx && ctx->armed && !vprof_backtrace_in_signal_handler())
      vprof_context_finish(ctx);

   for (unsigned tries = 0; pthread_mutex_trylock(&process.lock); os_time_sleep(EXIT_LOCK_US)) {
      if (++tries == EXIT_LOCK_TRIES)
         return;
   }
   /* In this order, so that a client that is hung up on finds its capture whole. */
   vprof_controller_finish();
   vprof_listener_stop();
   vprof_process_unlock();
}

static void
before_fork(void)
{
   vprof_process_lock();
   vprof_sources_lock();
   vprof_desired_state_lock();
}

static void
after_fork_in_parent(void)
{
   vprof_desired_state_unlock(false);
   vprof_sources_unlock();
   vprof_process_unlock();
}

static void
after_fork_in_child(void)
{
   list_for_each_entry_safe (struct vprof_context, ctx, &process.contexts, in_process) {
      vprof_context_disown(ctx);
      list_delinit(&ctx->in_process);
   }
   vprof_listener_abandon();
   vprof_controller_abandon();
   process.context_count = 0;
   process.forked = true;
   vprof_thread.mark = (struct vprof_cpu_mark){0};

   vprof_desired_state_unlock(true);
   vprof_sources_unlock();
   vprof_process_unlock();
}

static void
register_handlers(void)
{
   atexit(at_exit);
   pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

void
vprof_process_add(struct vprof_context *ctx)
{
   static pthread_once_t once = PTHREAD_ONCE_INIT;

   pthread_once(&once, register_handlers);

   vprof_process_lock();
   ctx->facts.index = process.context_count++;
   if (ctx->facts.index == 0) {
      vprof_threads_watch();
      vprof_controller_init(process.forked);
      if (vprof_settings()->control)
         vprof_listener_start(&vprof_guest_service);
   }
   list_addtail(&ctx->in_process, &process.contexts);
   vprof_controller_introduce(ctx);
   vprof_process_unlock();
}

void
vprof_process_remove(struct vprof_context *ctx)
{
   vprof_process_lock();
   list_delinit(&ctx->in_process);
   vprof_process_unlock();
}

/* SPDX-License-Identifier: MIT */

#include "vprof_process.h"

#include "util/os_time.h"

#include "common/base/vprof_threads.h"
#include "gallium/contents/vprof_sources.h"
#include "gallium/control/vprof_guest_control.h"
#include "gallium/core/vprof_guest_samples.h"
#include "vprof_context.h"

#define EXIT_LOCK_TRIES 1000
#define EXIT_LOCK_US    1000

static unsigned context_count;
static bool forked;

/* Also runs at dlclose(). Other threads may be drawing still, so only this
 * thread's context can be drained; and not even that if exit() was called by a
 * signal handler, which may have interrupted the driver or us with a lock held.
 */
static void
at_exit(void)
{
   struct vprof_context *ctx = vprof_context_current();

   if (ctx && ctx->tracer.armed && !vprof_backtrace_in_signal_handler())
      vprof_context_finish(ctx);
   vprof_guest_samples_finish();

   for (unsigned tries = 0; pthread_mutex_trylock(&vprof_process_mutex);
        os_time_sleep(EXIT_LOCK_US)) {
      if (++tries == EXIT_LOCK_TRIES)
         return;
   }
   vprof_guest_control_finish();
   vprof_process_unlock();
}

static void
before_fork(void)
{
   vprof_process_lock();
   vprof_sources_lock();
   vprof_desired_state_lock();
   vprof_resources_lock();
}

static void
after_fork_in_parent(void)
{
   vprof_resources_unlock();
   vprof_desired_state_unlock(false);
   vprof_sources_unlock();
   vprof_process_unlock();
}

static void
after_fork_in_child(void)
{
   list_for_each_entry_safe (struct vprof_context, ctx, &vprof_process_contexts, info.link) {
      vprof_context_disown(ctx);
      list_delinit(&ctx->info.link);
   }
   vprof_guest_control_abandon();
   vprof_guest_samples_abandon();
   context_count = 0;
   forked = true;
   vprof_thread.mark = (struct vprof_cpu_mark){0};

   vprof_resources_unlock();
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
vprof_process_add(struct vprof_context_info *info)
{
   static pthread_once_t once = PTHREAD_ONCE_INIT;

   pthread_once(&once, register_handlers);

   vprof_process_lock();
   info->index = context_count++;
   if (info->index == 0) {
      vprof_threads_watch();
      vprof_guest_control_init(
         forked, (struct vprof_program_catalog){vprof_sources_list, vprof_sources_store_all});
   }
   list_addtail(&info->link, &vprof_process_contexts);
   vprof_guest_control_introduce(info);
   vprof_process_unlock();
}

void
vprof_process_remove(struct vprof_context_info *info)
{
   vprof_process_lock();
   list_delinit(&info->link);
   vprof_process_unlock();
}

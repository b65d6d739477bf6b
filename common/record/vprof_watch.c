/* SPDX-License-Identifier: MIT */

#include "vprof_watch.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>

#include "common/base/vprof_clock.h"
#include "common/base/vprof_tasks.h"

/* No load makes a thread that has slept wake so late. */
#define MIN_PAUSE_NS (400 * VPROF_MS)
#define WATCHED_NS   (1 * VPROF_S)
#define MAX_WATCHED  8

static _Atomic uint64_t due_ns, pause_from_ns, pause_to_ns;

static struct watched {
   _Atomic pid_t thread;
   _Atomic uint64_t until_ns;
   _Atomic uint8_t seen, locked; /* a bit for each of its last sleeps */
} watched[MAX_WATCHED];

void
vprof_watch_sleep(uint64_t until_ns)
{
   due_ns = until_ns;
}

void
vprof_watch_wake(void)
{
   uint64_t from_ns = due_ns, now_ns = vprof_monotonic_ns();

   if (from_ns && now_ns > from_ns + MIN_PAUSE_NS) {
      pause_from_ns = from_ns;
      pause_to_ns = now_ns;
   }
   due_ns = 0;
}

uint64_t
vprof_watch_paused_ns(uint64_t from_ns, uint64_t now_ns)
{
   uint64_t overdue_ns = due_ns;

   /* The writer may not have had its turn yet. */
   if (overdue_ns && now_ns > overdue_ns + MIN_PAUSE_NS)
      return now_ns - vprof_max(overdue_ns, from_ns);

   uint64_t paused_ns =
      vprof_minus(vprof_min(pause_to_ns, now_ns), vprof_max(pause_from_ns, from_ns));
   return paused_ns >= MIN_PAUSE_NS ? paused_ns : 0;
}

/* A futex with a timeout, which is its fourth argument, is also how many programs sleep. */
static bool
is_lock(long call, char *arguments)
{
   bool timed = false;

   for (unsigned i = 0; i < 4; i++)
      timed = strtoull(arguments, &arguments, 16);
#ifdef SYS_futex_time64
   call = call == SYS_futex_time64 ? SYS_futex : call;
#endif
   return call == SYS_futex && !timed;
}

/* A wait for the host is inside the driver, and says nothing of the program's sleep. */
static bool
is_transport(long call)
{
   return call == SYS_read || call == SYS_write || call == SYS_recvmsg || call == SYS_ioctl;
}

void
vprof_watch_threads(void)
{
   uint64_t now_ns = vprof_monotonic_ns();
   char line[128], *end;

   for (struct watched *one = watched; one < watched + MAX_WATCHED; one++) {
      if (one->until_ns < now_ns || !vprof_task_read(one->thread, "syscall", line, sizeof(line)))
         continue;

      long call = strtol(line, &end, 10);
      if (end != line && call >= 0 && !is_transport(call)) {
         one->locked = (uint8_t)(one->locked << 1 | is_lock(call, end));
         one->seen = (uint8_t)(one->seen << 1 | 1);
      }
   }
}

double
vprof_watch_locked(pid_t thread, uint64_t now_ns)
{
   struct watched *oldest = watched;

   for (struct watched *one = watched; one < watched + MAX_WATCHED; one++) {
      if (one->thread == thread) {
         unsigned seen = one->seen;

         one->until_ns = now_ns + WATCHED_NS;
         return seen ? (double)__builtin_popcount(one->locked & seen) / __builtin_popcount(seen)
                     : 0;
      }
      oldest = one->until_ns < oldest->until_ns ? one : oldest;
   }
   oldest->seen = 0;
   oldest->thread = thread;
   oldest->until_ns = now_ns + WATCHED_NS;
   return 0;
}

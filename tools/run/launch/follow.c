/* SPDX-License-Identifier: MIT */

#include "follow.h"

#include <signal.h>

#include "common/base/vprof_clock.h"

/* For how long those without Mesa may lie idle, and for how long they may work. */
#define IDLE_BEFORE_GL_NS (10 * VPROF_S)
#define BUSY_BEFORE_GL_NS (30 * VPROF_S)
#define IDLE_AFTER_GL_NS  (2 * VPROF_S)
#define BUSY_AFTER_GL_NS  (10 * VPROF_S)

enum use {
   NO_GL,
   LINKS_GL,
   LOADED_MESA,
};

/* A helper that a GL program forks has all its libraries. Where processes record, that tells. */
static enum use
use_of(const struct vprof_follower *follower, pid_t pid)
{
   g_autofree char *path = g_strdup_printf("/proc/%ld/maps", (long)pid);
   g_autofree char *maps = NULL;

   if (vprof_journals_know(follower->journals, pid))
      return LOADED_MESA;
   if (!g_file_get_contents(path, &maps, NULL, NULL))
      return NO_GL;
   if (strstr(maps, "/libgallium"))
      return follower->journals->processes->len && vprof_process_facts(pid).only_forked
                ? NO_GL
                : LOADED_MESA;
   return strstr(maps, "/libGL") || strstr(maps, "/libEGL") || strstr(maps, "/libepoxy") ? LINKS_GL
                                                                                         : NO_GL;
}

bool
vprof_follower_look(struct vprof_follower *follower)
{
   g_autoptr(GArray) pids = vprof_family_list(follower->family);
   uint64_t now_ns = vprof_monotonic_ns(), cpu_ticks = 0;
   enum use most = NO_GL;

   follower->awaited = 0;
   for (unsigned i = 0; i < pids->len; i++) {
      pid_t pid = g_array_index(pids, pid_t, i);
      enum use use = use_of(follower, pid);

      cpu_ticks += vprof_process_facts(pid).cpu_ticks;
      if (!i || use > most) {
         follower->awaited = pid;
         most = use;
      }
   }

   follower->uses_gl = most == LOADED_MESA;
   follower->game_seen |=
      follower->journals->has_frames || (follower->uses_gl && !follower->journals->processes->len);
   if (follower->uses_gl || !follower->since_ns)
      follower->since_ns = follower->active_ns = now_ns;
   if (most == LINKS_GL || cpu_ticks != follower->cpu_ticks)
      follower->active_ns = now_ns;
   follower->cpu_ticks = cpu_ticks;

   return follower->uses_gl || (pids->len && follower->patient &&
                                now_ns - follower->active_ns <
                                   (follower->game_seen ? IDLE_AFTER_GL_NS : IDLE_BEFORE_GL_NS) &&
                                now_ns - follower->since_ns <
                                   (follower->game_seen ? BUSY_AFTER_GL_NS : BUSY_BEFORE_GL_NS));
}

unsigned
vprof_follower_signal(const struct vprof_follower *follower, int number)
{
   g_autoptr(GArray) pids = vprof_family_list(follower->family);
   unsigned count = 0;

   for (unsigned i = 0; i < pids->len; i++) {
      pid_t pid = g_array_index(pids, pid_t, i);

      count += use_of(follower, pid) == LOADED_MESA && !kill(pid, number);
   }
   return count;
}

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
use_of(const struct vprof_follower *follower, const struct vprof_process_info *process)
{
   if (vprof_journals_know(follower->journals, process->pid))
      return LOADED_MESA;

   g_autofree char *maps = vprof_process_file(process->pid, "maps", NULL);
   if (!maps)
      return NO_GL;
   if (strstr(maps, "/libgallium"))
      return follower->journals->processes->len && process->only_forked ? NO_GL : LOADED_MESA;
   return strstr(maps, "/libGL") || strstr(maps, "/libEGL") || strstr(maps, "/libepoxy") ? LINKS_GL
                                                                                         : NO_GL;
}

bool
vprof_follower_scan(struct vprof_follower *follower)
{
   g_autoptr(GArray) members = vprof_family_list(follower->family);
   uint64_t now_ns = vprof_monotonic_ns(), cpu_ticks = 0;
   enum use most = NO_GL;

   follower->awaited = (struct vprof_process_info){0};
   for (unsigned i = 0; i < members->len; i++) {
      const struct vprof_process_info *process = vprof_process_at(members, i);
      enum use use = use_of(follower, process);

      cpu_ticks += process->cpu_ticks;
      if (!i || use > most) {
         follower->awaited = *process;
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

   return follower->uses_gl || (members->len && follower->patient &&
                                now_ns - follower->active_ns <
                                   (follower->game_seen ? IDLE_AFTER_GL_NS : IDLE_BEFORE_GL_NS) &&
                                now_ns - follower->since_ns <
                                   (follower->game_seen ? BUSY_AFTER_GL_NS : BUSY_BEFORE_GL_NS));
}

void
vprof_follower_signal(const struct vprof_follower *follower, int number)
{
   g_autoptr(GArray) members = vprof_family_list(follower->family);

   for (unsigned i = 0; i < members->len; i++) {
      if (use_of(follower, vprof_process_at(members, i)) == LOADED_MESA)
         kill(vprof_process_at(members, i)->pid, number);
   }
}

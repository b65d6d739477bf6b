/* SPDX-License-Identifier: MIT */

#include "vprof_contention.h"

#include <stddef.h>

#include "vprof_host_clock.h"

/* After a longer rest, a VMM that had something waiting would have got to it. */
#define MAX_REST_NS (500 * VPROF_US)

static struct {
   unsigned depth;
   vprof_host_time changed; /* when it last began or ended work */
   uint64_t busy_ns;
   uint64_t stretch_from_ns; /* what that was after the last rest */
   struct vprof_contender *unfenced;
   bool fenced; /* is what the work in progress has done */
   uint64_t fences;
} renderer;

static void
notice_rest(vprof_host_time now)
{
   if (now.ns - renderer.changed.ns > MAX_REST_NS)
      renderer.stretch_from_ns = renderer.busy_ns;
}

void
vprof_contention_enter(void)
{
   if (renderer.depth++)
      return;

   vprof_host_time now = vprof_host_now();
   notice_rest(now);
   renderer.changed = now;
}

void
vprof_contention_leave(struct vprof_contender *contender)
{
   if (--renderer.depth)
      return;

   vprof_host_time now = vprof_host_now();
   renderer.busy_ns += now.ns - renderer.changed.ns;
   renderer.changed = now;
   renderer.unfenced = renderer.fenced ? NULL : contender;
   renderer.fenced = false;
   if (contender)
      contender->seen_ns = renderer.busy_ns;
}

void
vprof_contention_forget(const struct vprof_contender *contender)
{
   if (renderer.unfenced == contender)
      renderer.unfenced = NULL;
}

uint64_t
vprof_contention_held_ns(struct vprof_contender *contender)
{
   if (!renderer.depth)
      notice_rest(vprof_host_now());

   uint64_t held_ns = renderer.busy_ns - vprof_max(renderer.stretch_from_ns, contender->seen_ns);
   contender->seen_ns = renderer.busy_ns;
   return contender->sees_others ? held_ns : 0;
}

uint64_t
vprof_contention_add_fence(void)
{
   struct vprof_contender *contender = renderer.unfenced;

   renderer.fences++;
   renderer.fenced = true;
   if (contender) {
      contender->first_fence = contender->first_fence ? contender->first_fence : renderer.fences;
      contender->last_fence = renderer.fences;
   }
   return renderer.fences;
}

bool
vprof_contender_retire(struct vprof_contender *contender, uint64_t fence)
{
   if (!contender->first_fence || fence < contender->first_fence)
      return false;
   contender->first_fence = fence < contender->last_fence ? fence + 1 : 0;
   return true;
}

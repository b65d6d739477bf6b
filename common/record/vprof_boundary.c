/* SPDX-License-Identifier: MIT */

#include "vprof_boundary.h"

/* Waits that are further apart than this many flushes are screenshots, or the like. */
#define MOST_FLUSHES UINT64_C(32)

static enum vprof_boundary
start_afresh(struct vprof_boundary_finder *finder)
{
   return finder->frames ? VPROF_BOUNDARY_FIRST_FRAME : VPROF_BOUNDARY_FRAME;
}

static enum vprof_boundary
find_at_flush(struct vprof_boundary_finder *finder, uint64_t work)
{
   if (work == finder->work_at_frame)
      return VPROF_BOUNDARY_NONE;

   finder->work_at_frame = work;
   finder->only_waits &= ++finder->flushes <= 2 * MOST_FLUSHES;
   return finder->only_waits ? VPROF_BOUNDARY_NONE : VPROF_BOUNDARY_FRAME;
}

static enum vprof_boundary
find_at_wait(struct vprof_boundary_finder *finder, uint64_t work)
{
   if (work == finder->work_at_wait)
      return VPROF_BOUNDARY_NONE;

   bool drew = work != finder->work_at_frame;
   unsigned parts = finder->flushes + drew;
   bool takes_over = !finder->only_waits && finder->has_waited && parts > 1 &&
                     parts <= MOST_FLUSHES && finder->frames <= 2 * MOST_FLUSHES;

   finder->work_at_frame = finder->work_at_wait = work;
   finder->has_waited = true;
   finder->flushes = 0;
   finder->only_waits |= takes_over;
   if (takes_over)
      return start_afresh(finder);
   return drew || finder->only_waits ? VPROF_BOUNDARY_FRAME : VPROF_BOUNDARY_NONE;
}

enum vprof_boundary
vprof_boundary_find(struct vprof_boundary_finder *finder, enum vprof_frame_on event, uint64_t work)
{
   enum vprof_boundary found = VPROF_BOUNDARY_NONE;

   if (finder->swaps)
      return event == VPROF_FRAME_ON_SWAP ? VPROF_BOUNDARY_FRAME : VPROF_BOUNDARY_NONE;

   finder->swaps = event == VPROF_FRAME_ON_SWAP;
   if (finder->swaps)
      found = start_afresh(finder);
   else if (event == VPROF_FRAME_ON_FLUSH)
      found = find_at_flush(finder, work);
   else if (event == VPROF_FRAME_ON_FINISH || event == VPROF_FRAME_ON_READBACK)
      found = find_at_wait(finder, work);
   finder->frames += found != VPROF_BOUNDARY_NONE;
   return found;
}

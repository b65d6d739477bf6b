/* SPDX-License-Identifier: MIT */

#include "vprof_mappings.h"

#include <stdatomic.h>

#include "pipe/p_defines.h"

#include "vprof_scope.h"

static _Atomic uint64_t opened, closed;

/* Mesa's upload buffers and its one for glBegin have hooks that count what goes into them. */
static bool
is_unseen(unsigned usage, const struct vprof_scope *scope, enum vprof_activity activity)
{
   bool flushes = usage & PIPE_MAP_FLUSH_EXPLICIT && !(usage & PIPE_MAP_COHERENT);

   return usage & PIPE_MAP_PERSISTENT && usage & PIPE_MAP_WRITE && !flushes && scope &&
          scope->activity == activity && !vprof_scope_is_immediate_mode(scope);
}

void
vprof_mappings_open(unsigned usage, const struct vprof_scope *scope)
{
   if (is_unseen(usage, scope, VPROF_ACTIVITY_MAP_BUFFER))
      opened++;
}

void
vprof_mappings_close(unsigned usage, const struct vprof_scope *scope)
{
   if (is_unseen(usage, scope, VPROF_ACTIVITY_UNMAP_BUFFER))
      closed++;
}

uint64_t
vprof_mappings_closed(void)
{
   return closed;
}

bool
vprof_mappings_open_since(uint64_t closed_then)
{
   return opened != closed_then;
}

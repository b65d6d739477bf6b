/* SPDX-License-Identifier: MIT */

#include "vprof_scope.h"

#include "main/mtypes.h"

#include "vprof_context.h"
#include "vprof_frame.h"
#include "vprof_hooks.h"

/* The names that Mesa gives its buffers for glBegin, display lists and glthread. */
#define IMMEDIATE_MODE_BUFFER 0xaabbccddu
#define DISPLAY_LIST_BUFFER   12345u
#define UPLOAD_BUFFER         0xffffffffu

static const struct {
   const char *gl_name;
   enum vprof_cause cause;
   enum vprof_object_kind object_kind;
} activities[VPROF_ACTIVITY_COUNT] = {
#define X(name, gl_name, cause, object) {gl_name, VPROF_CAUSE_##cause, VPROF_OBJECT_##object},
   VPROF_ACTIVITIES(X)
#undef X
};

enum vprof_cause
vprof_scope_cause(const struct vprof_scope *scope)
{
   return activities[scope->activity].cause;
}

enum vprof_object_kind
vprof_scope_object_kind(const struct vprof_scope *scope)
{
   return activities[scope->activity].object_kind;
}

static bool
is_gl_call(const struct vprof_scope *scope)
{
   if (vprof_scope_object_kind(scope) == VPROF_OBJECT_BUFFER) {
      GLuint name = ((const struct gl_buffer_object *)scope->object)->Name;
      return name != IMMEDIATE_MODE_BUFFER && name != DISPLAY_LIST_BUFFER && name != UPLOAD_BUFFER;
   }
   return activities[scope->activity].gl_name;
}

const struct vprof_scope *
vprof_scope_gl_call(const struct vprof_scope *innermost)
{
   const struct vprof_scope *found = NULL;

   for (const struct vprof_scope *scope = innermost; scope; scope = scope->outer) {
      if (is_gl_call(scope))
         found = scope;
   }
   return found;
}

void
vprof_scope_enter(struct vprof_scope *scope)
{
   scope->outer = vprof_thread.scope;
   vprof_thread.scope = scope;

   if (scope->activity == VPROF_ACTIVITY_QUAD_CLEAR || scope->activity == VPROF_ACTIVITY_QUAD_COPY)
      vprof_stub_host_set(scope->context, 0);
}

void
vprof_scope_leave(struct vprof_scope *scope)
{
   vprof_thread.scope = scope->outer;

   if (scope->activity == VPROF_ACTIVITY_FLUSH)
      vprof_frame_boundary(scope->context, VPROF_FRAME_ON_FLUSH);
   else if (scope->activity == VPROF_ACTIVITY_FINISH)
      vprof_frame_boundary(scope->context, VPROF_FRAME_ON_FINISH);
   else if (scope->activity == VPROF_ACTIVITY_TEX_IMAGE)
      vprof_contents_uploaded(scope->context);
}

static void
step_swap_depth(int step)
{
   struct vprof_thread *thread = &vprof_thread;

   if (thread->current && thread->current->level != VPROF_LEVEL_OFF && !thread->active)
      vprof_thread_end_gap(thread, vprof_thread_now(thread));
   thread->swap_depth += step;
}

int
vprof_swap_enter(void)
{
   step_swap_depth(1);
   return 0;
}

void
vprof_swap_leave(UNUSED const int *unused)
{
   step_swap_depth(-1);
}

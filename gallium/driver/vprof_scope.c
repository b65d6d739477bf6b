/* SPDX-License-Identifier: MIT */

#include "vprof_scope.h"

#include "main/mtypes.h"

#include "gallium/core/vprof_context.h"
#include "gallium/core/vprof_frame.h"
#include "gallium/vprof_hooks.h"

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

bool
vprof_scope_is_map(const struct vprof_scope *scope)
{
   return scope && scope->activity == VPROF_ACTIVITY_MAP_BUFFER &&
          vprof_scope_gl_call(scope) == scope;
}

bool
vprof_scope_is_immediate_mode(const struct vprof_scope *scope)
{
   return ((const struct gl_buffer_object *)scope->object)->Name == IMMEDIATE_MODE_BUFFER;
}

static bool
is_transfer(const struct vprof_scope *scope)
{
   return !scope->outer && vprof_scope_cause(scope) != VPROF_CAUSE_NONE;
}

/* Mesa also reads for itself, inside a draw or to take contents. */
static bool
is_readback(const struct vprof_scope *scope)
{
   struct vprof_context *ctx = scope->context;

   if (scope->activity != VPROF_ACTIVITY_MAP_BUFFER)
      return is_transfer(scope) && vprof_scope_cause(scope) == VPROF_CAUSE_READBACK &&
             is_gl_call(scope) && !vprof_thread.active;

   bool reads = ctx->maps_to_read && !vprof_thread.active;
   ctx->maps_to_read = false;
   return reads;
}

void
vprof_scope_enter(struct vprof_scope *scope)
{
   scope->activity = vprof_labels_attribute(scope->context, scope->activity);
   scope->outer = vprof_thread.scope;
   vprof_thread.scope = scope;

   if (is_transfer(scope))
      scope->context->work_before_transfer = scope->context->work;
   if (scope->activity == VPROF_ACTIVITY_QUAD_CLEAR || scope->activity == VPROF_ACTIVITY_QUAD_COPY)
      vprof_stub_host_set(scope->context, 0);
}

void
vprof_scope_leave(struct vprof_scope *scope)
{
   vprof_thread.scope = scope->outer;

   if (is_transfer(scope))
      scope->context->work = scope->context->work_before_transfer;
   if (scope->activity == VPROF_ACTIVITY_FLUSH)
      vprof_frame_boundary(scope->context, VPROF_FRAME_ON_FLUSH);
   else if (scope->activity == VPROF_ACTIVITY_FINISH)
      vprof_frame_boundary(scope->context, VPROF_FRAME_ON_FINISH);
   else if (scope->activity == VPROF_ACTIVITY_TEX_IMAGE)
      vprof_contents_uploaded(scope->context);
   else if (is_readback(scope))
      vprof_frame_boundary(scope->context, VPROF_FRAME_ON_READBACK);
}

static void
step_swap_depth(int step)
{
   struct vprof_thread *thread = &vprof_thread;

   if (thread->current && thread->current->level != VPROF_LEVEL_OFF && !thread->active)
      vprof_thread_end_gap(thread, vprof_thread_now(thread));
   thread->swap_depth += step;
}

struct vprof_swap
vprof_swap_enter(bool swaps)
{
   struct vprof_context *ctx = swaps ? vprof_context_current() : NULL;

   step_swap_depth(1);
   return (struct vprof_swap){ctx, ctx ? ctx->swaps : 0};
}

/* The swap of a pbuffer never reaches the driver. */
void
vprof_swap_leave(const struct vprof_swap *swap)
{
   step_swap_depth(-1);
   if (swap->context && swap->context == vprof_thread.current &&
       swap->context->swaps == swap->swaps_before)
      vprof_frame_off_screen_swap(swap->context);
}

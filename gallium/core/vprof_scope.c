/* SPDX-License-Identifier: MIT */

#include "vprof_scope.h"

#include "main/mtypes.h"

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

bool
vprof_scope_is_gl_call(const struct vprof_scope *scope)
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
      if (vprof_scope_is_gl_call(scope))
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

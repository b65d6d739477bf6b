/* SPDX-License-Identifier: MIT */

/* The stacks of CPU samples, and whose code each frame of one is.
 *
 * Equal stacks are one pointer, and last as long as the command.
 */

#ifndef VPROF_STACKS_H
#define VPROF_STACKS_H

#include "common/format/vprof_records.h"
#include "modules.h"

enum vprof_cpu_side {
   VPROF_CPU_GUEST,
   VPROF_CPU_HOST,
   VPROF_CPU_SIDES,
};

/* X(NAME, word). The C library and the kernel are in the layer that called them. */
#define VPROF_LAYERS(X)            \
   X(PROGRAM, "program")           \
   X(LIBRARY, "library")           \
   X(FRONTEND, "frontend")         \
   X(GUEST_DRIVER, "guest-driver") \
   X(HOST_DECODER, "host-decoder") \
   X(HOST_DRIVER, "host-driver")   \
   X(PROFILER, "profiler")         \
   X(KERNEL, "kernel") /* where perf does not say who called it */

enum vprof_layer {
#define X(name, word) VPROF_LAYER_##name,
   VPROF_LAYERS(X)
#undef X
   VPROF_LAYER_COUNT
};

extern const char *const vprof_cpu_side_words[VPROF_CPU_SIDES];
extern const char *const vprof_layer_words[VPROF_LAYER_COUNT];

struct vprof_symbol {
   struct vprof_module *module;
   enum vprof_module_role role;
   uint64_t start;
   const char *name; /* interned, and never NULL */
   bool is_named;    /* otherwise that only stands in for one */
};

struct vprof_stack_frame {
   const struct vprof_stack_frame *caller; /* or NULL */
   struct vprof_symbol symbol;
   uint64_t offset; /* in the module; in a caller, within the call */
   enum vprof_cpu_side side;

   unsigned depth; /* from 1 */
   enum vprof_layer layer;
   const char *gl_call; /* that it is inside, or NULL */
   /* Itself; or for the C library and the kernel, the innermost frame that is neither, if any is.
    */
   const struct vprof_stack_frame *owner;
};

const struct vprof_stack_frame *vprof_stack_frame(const struct vprof_stack_frame *caller,
                                                  const struct vprof_symbol *symbol,
                                                  uint64_t offset, enum vprof_cpu_side side);

static inline bool
vprof_layer_is_outside_gl(enum vprof_layer layer)
{
   return layer == VPROF_LAYER_PROGRAM || layer == VPROF_LAYER_LIBRARY;
}

/* A swap is timed as a whole, as presenting. */
static inline bool
vprof_stack_is_in_swap(const struct vprof_stack_frame *frame)
{
   return frame->gl_call && strstr(frame->gl_call, "SwapBuffers");
}

#endif

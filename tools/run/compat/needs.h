/* SPDX-License-Identifier: MIT */

/* What a VMM's options make it ask of virglrenderer. */

#ifndef VPROF_NEEDS_H
#define VPROF_NEEDS_H

#include "renderer.h"
#include "vmm.h"

struct vprof_needs {
   bool starts_renderer;
   bool egl_display; /* for certain; a window's may be either EGL or GLX */
   /* The option that asks for each, or NULL. */
   const char *options[VPROF_FEATURE_COUNT];
};

struct vprof_needs vprof_needs_of(const struct vprof_vmm *vmm);

#endif

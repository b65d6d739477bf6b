/* SPDX-License-Identifier: MIT */

/* The parts of virglrenderer that a build may have or lack. */

#ifndef VPROF_RENDERER_H
#define VPROF_RENDERER_H

#include <stdint.h>

#include "binary.h"

#define VPROF_RENDERER_SONAME "libvirglrenderer.so.1"

enum vprof_feature {
   VPROF_FEATURE_VENUS, /* and the render server, which is built with it */
   VPROF_FEATURE_NATIVE,
   VPROF_FEATURE_VIDEO,
   VPROF_FEATURE_MINIGBM,
   VPROF_FEATURE_COUNT,
};

struct vprof_feature_info {
   const char *name;
   const char *option; /* of virglrenderer's build */
   /* What only its own code has: a text, or a function that it imports. */
   const char *text, *imports[4];
};

extern const struct vprof_feature_info vprof_features[VPROF_FEATURE_COUNT];

/* A bit for each. */
uint32_t vprof_features_of(const struct vprof_binary *library);
/* Adds the renderer's functions that are among the names, and that the library lacks. */
void vprof_add_missing_functions(GPtrArray *missing, GHashTable *names,
                                 const struct vprof_binary *library);

#endif

/* SPDX-License-Identifier: MIT */

/* What the host's GL can measure, found once.
 *
 * A GL error raised by a hook would kill the guest's context, and clearing it
 * could hide one of the guest's. So every query that the hooks make is tried
 * here first, in a context that no guest has used yet, and left out if it fails.
 */

#ifndef VPROF_GL_H
#define VPROF_GL_H

#include <stdbool.h>

#include <epoxy/gl.h>

struct vprof_gl {
   char renderer[128];
   char version[128];
   bool software;
   unsigned timestamp_bits; /* 0: no timestamps */
   bool reports_disjoint;
   uint64_t disjoints; /* how often it has */
   /* Runs draws one after another, so that timestamps around one mean what they say. */
   bool immediate;

   bool counts_geometry;
   bool counts_pixels;
   GLenum occlusion_targets[3]; /* those that exist; they share one binding */
   unsigned occlusion_target_count;
};

extern struct vprof_gl vprof_gl;

/* There a timestamp may submit the pass so far, and asking for a result may wait for it. */
static inline bool
vprof_gl_is_hardware_tiler(void)
{
   return !vprof_gl.software && !vprof_gl.immediate;
}

/* The current GL context must be a new one. Another may be current afterwards. */
void vprof_gl_probe(void);

/* In vprof_self_test.c: draws a known load in a context of its own, and returns
 * true if timestamps around the draws account for it.
 */
bool vprof_self_test(void);

#endif

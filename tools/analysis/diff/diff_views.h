/* SPDX-License-Identifier: MIT */

/* The tables of `diff --by`. */

#ifndef VPROF_DIFF_VIEWS_H
#define VPROF_DIFF_VIEWS_H

#include "change.h"

struct vprof_diff_view {
   vprof_differ differ;
   enum {
      VPROF_DIFF_NEEDS_FRAMES,
      VPROF_DIFF_NEEDS_CALLS,
      VPROF_DIFF_NEEDS_SAMPLES
   } needs;
   bool in_order; /* a row is one frame or draw, and not a sum over the run */
};

/* Both are in one order, and the keys end with NULL. */
extern const char *const vprof_diff_keys[];
extern const struct vprof_diff_view vprof_diff_views[];

/* Fails if either side lacks what the view needs. */
bool vprof_diff_view_check(const struct vprof_diff_view *view,
                           const struct vprof_comparison *comparison, GError **error);

#endif

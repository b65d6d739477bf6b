/* SPDX-License-Identifier: MIT */

#include "diff_views.h"

/* X(key, differ, what it needs, whether its rows are in order) */
#define VIEWS(X)                                     \
   X("function", vprof_diff_functions, CALLS, false) \
   X("program", vprof_diff_programs, CALLS, false)   \
   X("pass", vprof_diff_passes, CALLS, false)        \
   X("frame", vprof_diff_frames, FRAMES, true)       \
   X("draw", vprof_diff_draws, CALLS, true)          \
   X("symbol", vprof_diff_symbols, SAMPLES, false)

#define X(key, ...) key,
const char *const vprof_diff_keys[] = {VIEWS(X) NULL};
#undef X

#define X(key, differ, needs, in_order) {differ, VPROF_DIFF_NEEDS_##needs, in_order},
const struct vprof_diff_view vprof_diff_views[] = {VIEWS(X)};
#undef X

bool
vprof_diff_view_check(const struct vprof_diff_view *view, const struct vprof_comparison *comparison,
                      GError **error)
{
   for (enum vprof_age age = 0; age < VPROF_AGES; age++) {
      const struct vprof_profile *profile = comparison->runs[age].profile;

      if (view->needs == VPROF_DIFF_NEEDS_SAMPLES && !profile->carriers->len)
         return vprof_fail(error, "%s has no CPU samples to compare", profile->name);
      if (view->needs == VPROF_DIFF_NEEDS_CALLS &&
          vprof_comparison_context(comparison, age)->slow_ns != VPROF_NONE)
         return vprof_fail(
            error, "%s has the calls of only its slow frames, so only frames can be compared",
            profile->name);
   }
   return true;
}

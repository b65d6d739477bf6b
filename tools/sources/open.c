/* SPDX-License-Identifier: MIT */

#include "open.h"

#include "apitrace/source.h"

/* A profile may come packed or down a pipe, so it is whatever the others are not. */
struct vprof_profile *
vprof_profile_open(char *const *paths, GError **error)
{
   if (paths[1] || vprof_looks_like_capture(paths[0]) || g_file_test(paths[0], G_FILE_TEST_IS_DIR))
      return vprof_capture_profile(paths, error);
   return vprof_apitrace_profile(paths[0], error);
}

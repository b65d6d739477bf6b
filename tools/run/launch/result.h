/* SPDX-License-Identifier: MIT */

/* Makes one capture of what the runs have recorded, or says why there is none. */

#ifndef VPROF_RESULT_H
#define VPROF_RESULT_H

#include "model/profile.h"
#include "repeats.h"

#define VPROF_NO_OUTPUT "/dev/null"

typedef void (*vprof_result_show)(const struct vprof_profile *profile,
                                  const struct vprof_recorded_context *context);

/* Before it is saved, `show` gets the context that the selector chooses, and afterwards so does
 * `show_after`. That and the selector may be NULL. Returns false, having said why, if the failure
 * is ours.
 */
bool vprof_result_save(struct vprof_repeats *runs, const char *output, const char *selector,
                       vprof_result_show show, vprof_result_show show_after);

#endif

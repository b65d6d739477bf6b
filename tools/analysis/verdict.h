/* SPDX-License-Identifier: MIT */

/* Puts a summary into words. */

#ifndef VPROF_VERDICT_H
#define VPROF_VERDICT_H

#include "summary.h"

/* What limits the frame, or why that cannot be said, in a sentence. */
char *vprof_verdict(const struct vprof_summary *summary);
/* NULL if the limit is not known. */
char *vprof_limit_sentence(const struct vprof_budget *budget);
/* What to do about it, or NULL. */
char *vprof_advice(const struct vprof_summary *summary);
/* For a context that ended no frame: another boundary to try. */
char *vprof_suggest_boundary(const struct vprof_recorded_context *context);
/* What is missing from the capture, or makes its figures mean less than they seem to. */
GPtrArray *vprof_caveats(const struct vprof_profile *profile,
                         const struct vprof_recorded_context *context);
/* Of those, only what the file has lost. */
GPtrArray *vprof_losses(const struct vprof_profile *profile,
                        const struct vprof_recorded_context *context);

/* "guest" or "host" for a one-sided capture, "apitrace" for a profile, otherwise "both". */
const char *vprof_sides(const struct vprof_recorded_context *context);

/* All that can be said without the guest. */
char *vprof_host_sentence(uint64_t frame_ns, uint64_t cpu_ns, uint64_t gpu_ns);

#endif

/* SPDX-License-Identifier: MIT */

/* What a context was recorded on, for a bug report. */

#ifndef VPROF_MODEL_ENVIRONMENT_H
#define VPROF_MODEL_ENVIRONMENT_H

#include "profile.h"

/* X(key, title) */
#define VPROF_ENVIRONMENT(X)         \
   X(guest_mesa, "Guest Mesa")       \
   X(host_mesa, "Host Mesa")         \
   X(host_renderer, "Host renderer") \
   X(virglrenderer, "virglrenderer") \
   X(vmm, "VMM")                     \
   X(guest_kernel, "Guest kernel")   \
   X(host_kernel, "Host kernel")     \
   X(guest_cpu, "Guest CPU")         \
   X(host_cpu, "Host CPU")           \
   X(virglprof, "virglprof")         \
   X(date, "Date")

/* Each is interned, or NULL if it was not recorded. */
struct vprof_environment {
#define X(key, title) const char *key;
   VPROF_ENVIRONMENT(X)
#undef X
};

struct vprof_environment vprof_context_environment(const struct vprof_recorded_context *context);
/* What is known of this machine when nothing could be recorded on it. */
struct vprof_environment vprof_local_environment(void);

#endif

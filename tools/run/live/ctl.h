/* SPDX-License-Identifier: MIT */

/* Carries out one action of `ctl`, and waits until it has taken effect.
 *
 * `start` opens the capture here and passes the descriptor, since the program may have another
 * folder, user or sandbox.
 */

#ifndef VPROF_CTL_H
#define VPROF_CTL_H

#include "status.h"

enum vprof_ctl_action {
   VPROF_CTL_STATUS,
   VPROF_CTL_START,
   VPROF_CTL_STOP,
   VPROF_CTL_STUB,
   VPROF_CTL_CONTENTS,
};

extern const char *const vprof_ctl_words[];

struct vprof_ctl {
   enum vprof_ctl_action action;
   const struct vprof_option_value *options; /* by enum vprof_option_id */
   const char *output;                       /* or NULL for the default */
   uint64_t patience_ms;

   /* The result. A change that still waits for a frame is a failure that has a status. */
   struct vprof_status status;
   bool waits;
};

bool vprof_ctl_run(struct vprof_ctl *ctl, uint64_t pid, GError **error);

/* How many frames to record, or 0. */
static inline uint64_t
vprof_ctl_count(const struct vprof_ctl *ctl)
{
   return ctl->options[VPROF_OPTION_FRAME_COUNT].number;
}

#endif

/* SPDX-License-Identifier: MIT */

/* Finds what the host did for each submit. A submit may end in mid-call, so the join is its own. */

#ifndef VPROF_SUBMITS_H
#define VPROF_SUBMITS_H

#include "model/walk.h"

/* Takes any record of the guest's lane, or without a guest of the host's. Returns true if it is of
 * a submit, and then fills in all of that but the frame.
 */
bool vprof_submit_read(const struct vprof_recorded_context *context, struct vprof_join *join,
                       const struct vprof_record *record, struct vprof_submit *submit);

#endif

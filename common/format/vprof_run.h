/* SPDX-License-Identifier: MIT */

/* Takes a run of plain calls or commands for one, for a reader that needs only their sums.
 *
 * Nearly all of a busy capture is such runs. A plain record has no more fields than a draw that did
 * nothing but draw. One with a number of over two bytes ends a run too, which keeps the loop short.
 */

#ifndef VPROF_RUN_H
#define VPROF_RUN_H

#include "vprof_decode.h"

/* Adds to a call those of its function that follow it at once, up to a position, and returns how
 * many. It ends where the last does. The record must be the one that the decoder has just given.
 */
uint64_t vprof_run_add_calls(struct vprof_decoder *decoder, struct vprof_record *call,
                             uint64_t last_position);

/* The same for a command, with those that end before the position and the time. Each must begin as
 * the one before ends.
 */
void vprof_run_add_commands(struct vprof_decoder *decoder, struct vprof_record *command,
                            uint64_t before_position, uint64_t before_ns);

#endif

/* SPDX-License-Identifier: MIT */

/* Hands a recorder's blocks to each place that wants them.
 *
 * One that has no room loses the block, and it alone is told so, ahead of the next that it takes.
 */

#ifndef VPROF_SINKS_H
#define VPROF_SINKS_H

#include "common/record/vprof_ring.h"
#include "common/record/vprof_stream.h"

struct vprof_recorder;

enum vprof_sink_kind {
   VPROF_SINK_GUEST,   /* through its ring */
   VPROF_SINK_FILE,    /* VIRGLPROF_HOST_OUTPUT's */
   VPROF_SINK_CAPTURE, /* that the control socket started */
   VPROF_SINK_COUNT,
};

#define VPROF_ALL_SINKS ((1u << VPROF_SINK_COUNT) - 1)

/* Records that a sink has lost and not been told of, and where the last of them was. */
struct vprof_loss {
   uint64_t records, time_ns, position;
};

struct vprof_sinks {
   uint32_t addressed; /* a bit for each kind */
   struct vprof_loss losses[VPROF_SINK_COUNT][VPROF_TIMED_LANES];
};

/* Sets up the recorder's two streams. */
void vprof_sinks_init(struct vprof_recorder *recorder);
/* What is written to the commands' stream from now on is only for these sinks. */
void vprof_sinks_address(struct vprof_recorder *recorder, uint32_t sinks);
/* Commits both streams, and tells of any loss that is still untold. */
void vprof_sinks_flush(struct vprof_recorder *recorder);

/* Sends a block of another lane to every sink. Returns false if any had no room. */
bool vprof_sinks_send(struct vprof_recorder *recorder, enum vprof_lane lane, const uint8_t *block,
                      uint32_t size);

/* Returns false if the guest has none. */
bool vprof_sinks_find_ring(const struct vprof_recorder *recorder, struct vprof_ring *ring);

#endif

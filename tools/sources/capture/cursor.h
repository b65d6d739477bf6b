/* SPDX-License-Identifier: MIT */

/* Cursors over a capture's lanes. Each holds one chunk at a time. */

#ifndef VPROF_CAPTURE_CURSOR_H
#define VPROF_CAPTURE_CURSOR_H

#include "capture.h"
#include "model/profile.h"

/* The chunks that were last unpacked, for cursors that follow each other. It starts as zeros. */
struct vprof_recent_chunks {
   struct {
      const struct vprof_chunk_place *place;
      GByteArray *bytes;
   } of[6];
   unsigned next;
};

void vprof_recent_chunks_finish(struct vprof_recent_chunks *recent);

/* Leaves the cursor on the first record of a lane that the context has.
 * A damaged stretch of the file reads as one DROPPED record that counts no records.
 */
void vprof_capture_read(const struct vprof_recorded_context *context, enum vprof_lane lane,
                        struct vprof_cursor *cursor);
/* The same for any lane, even an absent one. */
void vprof_lane_read(const struct vprof_lane_index *lane, struct vprof_cursor *cursor);
/* The same from one of its chunks on. `recent` may be NULL. */
void vprof_lane_read_from(const struct vprof_lane_index *lane, unsigned chunk,
                          struct vprof_recent_chunks *recent, struct vprof_cursor *cursor);

#endif

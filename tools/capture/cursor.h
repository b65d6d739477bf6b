/* SPDX-License-Identifier: MIT */

/* Walks one lane's records, holding one chunk at a time. */

#ifndef VPROF_CURSOR_H
#define VPROF_CURSOR_H

#include "capture.h"
#include "common/vprof_decode.h"

struct vprof_cursor {
   bool ended;
   struct vprof_record record; /* the current one, until the next step */

   const struct vprof_lane_index *lane;
   unsigned next_chunk;
   GByteArray *bytes;
   struct vprof_decoder decoder;
};

/* Leaves the cursor on the first record. An absent lane has ended at once. */
void vprof_cursor_init(struct vprof_cursor *cursor, const struct vprof_lanes *lanes,
                       enum vprof_lane lane);
void vprof_cursor_finish(struct vprof_cursor *cursor);

/* A damaged stretch of the file reads as one DROPPED record that counts no records. */
void vprof_cursor_step(struct vprof_cursor *cursor);

/* Returns the text as valid UTF-8. It is never freed, and equal texts are one pointer. */
const char *vprof_intern(const char *text, size_t length);

#endif

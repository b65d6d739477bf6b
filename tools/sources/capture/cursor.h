/* SPDX-License-Identifier: MIT */

/* Cursors over a capture's lanes. Each holds one chunk at a time. */

#ifndef VPROF_CAPTURE_CURSOR_H
#define VPROF_CAPTURE_CURSOR_H

#include "capture.h"
#include "common/meter/vprof_cursor.h"

/* Leaves the cursor on the first record. An absent lane has ended at once.
 * A damaged stretch of the file reads as one DROPPED record that counts no records.
 */
void vprof_cursor_init(struct vprof_cursor *cursor, const struct vprof_lanes *lanes,
                       enum vprof_lane lane);

#endif

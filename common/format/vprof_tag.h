/* SPDX-License-Identifier: MIT */

/* The tags that a wrapped guest puts in its command stream, as the body of a NOP.
 *
 * One at the head of each buffer numbers it, which is all that the join needs:
 * both sides already know each command's offset. A stock host skips NOPs.
 */

#ifndef VPROF_TAG_H
#define VPROF_TAG_H

#include "common/base/vprof_options.h"

#define VPROF_TAG_DWORDS 9

enum vprof_tag_kind {
   VPROF_TAG_SUBMIT,
   /* The next two come in buffers of their own, and are acknowledged in the ring. */
   VPROF_TAG_PING,
   VPROF_TAG_DRAIN, /* send all that is left, and stop */
   VPROF_TAG_STUBS, /* anywhere in a buffer: holds for the draws that follow */
};

struct vprof_tag {
   enum vprof_tag_kind kind;
   uint64_t stream;
   uint32_t sub_context;
   uint32_t number; /* of the submit, or of the control tag */
   uint32_t frame;
   uint32_t ring; /* a resource handle, or 0 */
   enum vprof_level level;
   enum vprof_timing timing;
   bool counters;
   uint32_t stubs;
};

void vprof_tag_encode(const struct vprof_tag *tag, uint32_t out[VPROF_TAG_DWORDS]);
/* Returns false for anything but a well-formed tag of a version that is understood. */
bool vprof_tag_decode(struct vprof_tag *tag, const uint32_t *in, uint32_t dwords);

#endif

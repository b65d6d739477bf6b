/* SPDX-License-Identifier: MIT */

/* Numbers a virgl context's command buffers with tags, and says how far they are filled.
 *
 * Over any other driver nothing is sent. Positions are 0, unless the GPU timer counts its work.
 */

#ifndef VPROF_TAGGER_H
#define VPROF_TAGGER_H

#include "common/format/vprof_records.h"
#include "common/format/vprof_tag.h"

struct virgl_cmd_buf;

struct vprof_tagger {
   /* Into the driver's context, so that the hot path needs none of its headers. */
   const unsigned *dwords;
   const unsigned *empty_dwords;
   const uint32_t *queued_dwords;
   uint64_t submit; /* the number of the buffer being filled */

   struct virgl_context *virgl; /* or NULL */
   struct vprof_tag tag;
   uint32_t *tag_place; /* in that buffer */
   unsigned local_work; /* stands for the dwords of another driver */
};

static inline uint64_t
vprof_tagger_position(const struct vprof_tagger *tagger)
{
   return vprof_position(tagger->submit,
                         *tagger->dwords == *tagger->empty_dwords ? 0 : *tagger->dwords);
}

static inline bool
vprof_tagger_has_unsent(const struct vprof_tagger *tagger)
{
   return *tagger->dwords != *tagger->empty_dwords || *tagger->queued_dwords;
}

void vprof_tagger_init(struct vprof_tagger *tagger, struct virgl_context *virgl, uint64_t stream);
void vprof_tagger_begin_buffer(struct vprof_tagger *tagger);
/* Carries a change to `tag` into the buffer being filled. */
void vprof_tagger_rewrite(struct vprof_tagger *tagger);
/* Asks the host to apply these stubs to the draws that follow. */
void vprof_tagger_send_stubs(struct vprof_tagger *tagger, uint32_t stubs);

/* Ends a buffer that is not the context's own with a tag. The caller sends it at once. */
void vprof_tagger_end_control(struct vprof_tagger *tagger, struct virgl_cmd_buf *buffer,
                              enum vprof_tag_kind kind, uint32_t number);
/* Whether the process's last buffer was this context's. */
bool vprof_tagger_sent_last(const struct vprof_tagger *tagger);

/* If the call in progress queued a transfer, returns its size, by which the
 * reader finds it among the host's, and moves the position past the queue.
 */
uint64_t vprof_tagger_claim_transfer(const struct vprof_tagger *tagger, uint64_t *position);

#endif

/* SPDX-License-Identifier: MIT */

#include "vprof_tagger.h"

#include <stdatomic.h>

#include "gallium/drivers/virgl/virgl_context.h"
#include "gallium/drivers/virgl/virgl_resource.h"
#include "gallium/drivers/virgl/virgl_screen.h"
#include "virtio-gpu/virgl_protocol.h"

#include "vprof_box.h"
#include "vprof_hooks.h"

/* Only ever compared. */
static _Atomic(const struct vprof_tagger *) last_sender;

static uint32_t *
append_tag(struct virgl_cmd_buf *buffer, const struct vprof_tag *tag)
{
   uint32_t *place = &buffer->buf[buffer->cdw + 1];

   buffer->buf[buffer->cdw] = VIRGL_CMD0(VIRGL_CCMD_NOP, 0, VPROF_TAG_DWORDS);
   buffer->cdw += 1 + VPROF_TAG_DWORDS;
   vprof_tag_encode(tag, place);
   return place;
}

void
vprof_tagger_init(struct vprof_tagger *tagger, struct virgl_context *virgl, uint64_t stream)
{
   static const unsigned zero = 0;

   tagger->dwords = &tagger->local_work;
   tagger->empty_dwords = tagger->queued_dwords = &zero;
   if (!virgl)
      return;

   tagger->virgl = virgl;
   tagger->dwords = &virgl->cbuf->cdw;
   tagger->empty_dwords = &virgl->cbuf_initial_cdw;
   tagger->queued_dwords = &virgl->queue.num_dwords;
   tagger->tag = (struct vprof_tag){.stream = stream, .sub_context = virgl->hw_sub_ctx_id};
   vprof_tagger_begin_buffer(tagger);
}

void
vprof_tagger_begin_buffer(struct vprof_tagger *tagger)
{
   atomic_store_explicit(&last_sender, tagger, memory_order_relaxed);
   tagger->tag.number = (uint32_t)++tagger->submit;
   tagger->tag_place = append_tag(tagger->virgl->cbuf, &tagger->tag);
}

void
vprof_tagger_rewrite(struct vprof_tagger *tagger)
{
   if (tagger->virgl)
      vprof_tag_encode(&tagger->tag, tagger->tag_place);
}

void
vprof_tagger_send_stubs(struct vprof_tagger *tagger, uint32_t stubs)
{
   if (!tagger->virgl)
      return;
   if (*tagger->dwords + 1 + VPROF_TAG_DWORDS > VIRGL_MAX_CMDBUF_DWORDS) {
      VPROF_SCOPE(&tagger->virgl->base, FULL_BUFFER, NULL);
      tagger->virgl->base.flush(&tagger->virgl->base, NULL, 0);
   }

   struct vprof_tag tag = tagger->tag;
   tag.kind = VPROF_TAG_STUBS;
   tag.stubs = stubs;
   append_tag(tagger->virgl->cbuf, &tag);
}

void
vprof_tagger_end_control(struct vprof_tagger *tagger, struct virgl_cmd_buf *buffer,
                         enum vprof_tag_kind kind, uint32_t number)
{
   struct vprof_tag tag = tagger->tag;

   tag.kind = kind;
   tag.number = number;
   append_tag(buffer, &tag);
   atomic_store_explicit(&last_sender, tagger, memory_order_relaxed);
}

bool
vprof_tagger_sent_last(const struct vprof_tagger *tagger)
{
   return atomic_load_explicit(&last_sender, memory_order_relaxed) == tagger;
}

uint64_t
vprof_tagger_claim_transfer(const struct vprof_tagger *tagger, uint64_t *position)
{
   const struct list_head *queue = &tagger->virgl->queue.transfer_list;

   if (list_is_empty(queue))
      return 0;

   const struct virgl_transfer *last = list_last_entry(queue, struct virgl_transfer, queue_link);
   *position = MAX2(*position, vprof_position(tagger->submit, VPROF_OFFSET_HEAD));
   return vprof_box_bytes(last->base.resource, &last->base.box);
}

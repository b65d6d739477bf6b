/* SPDX-License-Identifier: MIT */

#include "vprof_tag.h"

#include "vprof_stubs.h"

#define TAG_MAGIC   UINT32_C(0x46525056) /* "VPRF" */
#define TAG_VERSION 1

_Static_assert(VPROF_STUB_BITS <= 15, "a tag has a byte for the stubs, and 7 bits of another");

void
vprof_tag_encode(const struct vprof_tag *tag, uint32_t out[VPROF_TAG_DWORDS])
{
   out[0] = TAG_MAGIC;
   out[1] = TAG_VERSION | (uint32_t)tag->kind << 16;
   out[2] = (uint32_t)tag->stream;
   out[3] = (uint32_t)(tag->stream >> 32);
   out[4] = tag->sub_context;
   out[5] = tag->number;
   out[6] = tag->frame;
   out[7] = tag->ring;
   out[8] = (uint32_t)tag->level | (uint32_t)tag->timing << 8 | (uint32_t)tag->counters << 16 |
            (tag->stubs >> 8 & 0x7f) << 17 | tag->stubs << 24;
}

bool
vprof_tag_decode(struct vprof_tag *tag, const uint32_t *in, uint32_t dwords)
{
   if (dwords < VPROF_TAG_DWORDS || in[0] != TAG_MAGIC || (in[1] & 0xffff) != TAG_VERSION)
      return false;

   uint32_t kind = in[1] >> 16;
   uint32_t level = in[8] & 0xff;
   uint32_t timing = in[8] >> 8 & 0xff;
   *tag = (struct vprof_tag){
      .kind = (enum vprof_tag_kind)kind,
      .stream = (uint64_t)in[3] << 32 | in[2],
      .sub_context = in[4],
      .number = in[5],
      .frame = in[6],
      .ring = in[7],
      .level = (enum vprof_level)level,
      .timing = (enum vprof_timing)timing,
      .counters = in[8] >> 16 & 1,
      .stubs = in[8] >> 24 | (in[8] >> 17 & 0x7f) << 8,
   };
   return tag->stream && kind <= VPROF_TAG_STUBS && level <= VPROF_LEVEL_ALL &&
          timing <= VPROF_TIMING_SERIAL;
}

/* SPDX-License-Identifier: MIT */

#ifndef VPROF_BOX_H
#define VPROF_BOX_H

#include "pipe/p_state.h"
#include "util/format/u_format.h"

/* The size of a region without padding, which is how the host counts it too. */
static inline uint64_t
vprof_box_bytes(const struct pipe_resource *resource, const struct pipe_box *box)
{
   if (resource->target == PIPE_BUFFER)
      return (uint32_t)box->width;
   return (uint64_t)util_format_get_stride(resource->format, box->width) *
          util_format_get_nblocksy(resource->format, box->height) * box->depth;
}

#endif

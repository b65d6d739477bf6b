/* SPDX-License-Identifier: MIT */

#include "vprof_host_stubs.h"

#include <stdlib.h>

#include "virgl_protocol.h"

#include "common/format/vprof_tag.h"
#include "virgl/core/vprof_host_settings.h"
#include "virgl/vprof_host_hooks.h"

/* A sub-context that never has a stub never has this state, which is all that its draws test. */
static struct vprof_host_stubs *
state_for(struct vprof_host_stubs **stubs, uint32_t wanted)
{
   if (wanted && !*stubs)
      *stubs = calloc(1, sizeof(**stubs));
   return *stubs;
}

void
vprof_host_stubs_impose(struct vprof_host_stubs **stubs, uint32_t ordered)
{
   uint32_t imposed = vprof_host_settings()->stubs | ordered;

   if (state_for(stubs, imposed))
      (*stubs)->imposed = imposed;
}

void
vprof_host_hook_stubs_create(struct vprof_host_stubs **stubs)
{
   vprof_host_stubs_impose(stubs, 0);
}

void
vprof_host_hook_stubs_destroy(struct vprof_host_stubs *stubs)
{
   for (unsigned i = 0; stubs && i < VPROF_STAND_IN_TARGETS; i++)
      glDeleteTextures(VPROF_TEXEL_CLASS_COUNT, stubs->stand_ins[i]);
   free(stubs);
}

void
vprof_host_hook_nop(struct vrend_context *ctx, const uint32_t *command, uint32_t length)
{
   struct vprof_tag tag;

   if (!vprof_host_settings()->allow_stubs || (*command & 0xff) != VIRGL_CCMD_NOP ||
       !vprof_tag_decode(&tag, command + 1, length) || tag.kind != VPROF_TAG_STUBS)
      return;

   struct vprof_host_stubs *stubs =
      state_for(vprof_host_stubs_of(ctx), tag.stubs & VPROF_HOST_STUBS);
   if (stubs)
      stubs->asked_for = tag.stubs & VPROF_HOST_STUBS;
}

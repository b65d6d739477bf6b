/* SPDX-License-Identifier: MIT */

#include "vprof_host_stubs.h"

#include <stdlib.h>

#include "util/u_math.h"
#include "virgl_protocol.h"

#include "common/format/vprof_tag.h"
#include "virgl/core/vprof_host_settings.h"

static const struct vprof_host_stub *const by_bit[VPROF_STUB_BITS] = {
#define X(name, bit, word, key, side, ...) VPROF_IF_HOST(side, [bit] = &vprof_host_stub_##name, )
   VPROF_STUBS(X)
#undef X
};

/* Takes one stub out of a set. Returns NULL once that is empty. */
static const struct vprof_host_stub *
take(unsigned *set)
{
   return *set ? by_bit[u_bit_scan(set)] : NULL;
}

#define for_each_stub(stub, set)                       \
   for (unsigned left = (set)&VPROF_HOST_STUBS; left;) \
      for (const struct vprof_host_stub *stub; (stub = take(&left));)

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
   for_each_stub (stub, stubs ? VPROF_HOST_STUBS : 0) {
      if (stub->finish)
         stub->finish(stubs);
   }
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
      state_for(vrend_profiler_stubs(ctx), tag.stubs & VPROF_HOST_STUBS);
   if (stubs)
      stubs->asked_for = tag.stubs & VPROF_HOST_STUBS;
}

/* Mesa clears through a scissor or a mask with a fan of four vertices, in one plain colour.
 * A guest that sends no tags does not say so; but what a program draws that way is a clear too.
 */
static bool
is_clear(const struct vprof_vrend_state *state, const struct pipe_draw_info *info)
{
   return info->mode == PIPE_PRIM_TRIANGLE_FAN && info->count == 4 && !info->indexed &&
          vprof_tgsi_only_moves(state->fragment_tokens) &&
          vprof_tgsi_only_moves(state->vertex_tokens);
}

struct vprof_host_stubs *
vprof_host_draw_enter(struct vprof_host_stubs *stubs, struct vprof_draw_arguments arguments)
{
   uint32_t before = stubs->applied;

   if (!(before | stubs->asked_for | stubs->imposed))
      return NULL;

   stubs->draw = arguments;
   stubs->state = vrend_profiler_state(arguments.ctx);
   stubs->applied = stubs->asked_for;
   if (stubs->imposed && !is_clear(&stubs->state, *arguments.info))
      stubs->applied |= stubs->imposed;

   for_each_stub (stub, before ^ stubs->applied)
      vrend_profiler_invalidate(arguments.ctx, stub->replaces);
   for_each_stub (stub, stubs->applied) {
      if (stub->begin)
         stub->begin(stubs);
   }
   return stubs;
}

struct vprof_vrend_state
vprof_host_stubs_real_state(struct vrend_context *ctx)
{
   const struct vprof_host_stubs *stubs = *vrend_profiler_stubs(ctx);

   return stubs && stubs->applied ? stubs->state : vrend_profiler_state(ctx);
}

bool
vprof_host_draw_execute(struct vprof_host_stubs *stubs)
{
   bool skips = false;

   for_each_stub (stub, stubs->applied)
      skips |= stub->execute && stub->execute(stubs);
   return skips;
}

void
vprof_host_draw_leave(struct vprof_host_stubs *stubs)
{
   for_each_stub (stub, stubs->applied) {
      if (stub->end)
         stub->end(stubs);
   }
}

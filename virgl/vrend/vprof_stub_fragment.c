/* SPDX-License-Identifier: MIT */

/* The `fragment` stub. vprof_stub_tgsi.c makes its shaders, and this keeps and binds them. */

#include "vprof_host_stubs.h"

#include <stdlib.h>

/* A guest's shader has a list of these, one for each way that it has been drawn with. */
struct vprof_fragment_stub {
   struct vprof_fragment_stub *next;
   uint32_t integer_targets;
   bool keep_alpha;
   struct vrend_shader_selector *shader; /* NULL if it cannot have one */
};

void
vprof_host_hook_shader_destroy(struct vprof_fragment_stub *stubs)
{
   for (struct vprof_fragment_stub *next; stubs; stubs = next) {
      next = stubs->next;
      vrend_profiler_release_shader(stubs->shader);
      free(stubs);
   }
}

/* Returns NULL if the bound shader cannot have a stub. */
static struct vrend_shader_selector *
find_or_create(struct vrend_context *ctx, const struct vprof_vrend_state *state)
{
   struct vprof_fragment_stub *stub = *state->fragment_stubs;

   while (stub && (stub->integer_targets != state->integer_targets ||
                   stub->keep_alpha != state->alpha_test))
      stub = stub->next;
   if (!stub && (stub = malloc(sizeof(*stub)))) {
      struct tgsi_token *tokens =
         vprof_stub_tgsi(state->fragment_tokens, state->integer_targets, state->alpha_test);

      *stub = (struct vprof_fragment_stub){
         *state->fragment_stubs, state->integer_targets, state->alpha_test,
         tokens ? vrend_profiler_create_shader(ctx, tokens) : NULL};
      *state->fragment_stubs = stub;
      free(tokens);
   }
   return stub ? stub->shader : NULL;
}

/* The stub is bound only for the length of the draw, so the guest never finds it there. */
static void
begin(struct vprof_host_stubs *stubs)
{
   struct vrend_context *ctx = stubs->draw.ctx;
   struct vrend_shader_selector *shader =
      stubs->state.fragment_stubs ? find_or_create(ctx, &stubs->state) : NULL;

   stubs->real_fragment = shader ? vrend_profiler_swap_shader(ctx, shader) : NULL;
   if (shader != stubs->last_fragment)
      vrend_profiler_invalidate(ctx, VPROF_VREND_SHADERS);
   stubs->last_fragment = shader;
}

static void
end(struct vprof_host_stubs *stubs)
{
   if (stubs->real_fragment)
      vrend_profiler_swap_shader(stubs->draw.ctx, stubs->real_fragment);
}

VPROF_HOST_STUB_DEFINE(FRAGMENT) = {.replaces = VPROF_VREND_SHADERS, .begin = begin, .end = end};

/* SPDX-License-Identifier: MIT */

/* The stubs as the host applies them, to one sub-context.
 *
 * The host's owner turns them on for every guest, and a wrapped guest may ask
 * for more with a tag. They change how a draw is carried out and nothing that
 * the guest has set, so switching one off restores its state exactly.
 */

#ifndef VPROF_HOST_STUBS_H
#define VPROF_HOST_STUBS_H

#include <epoxy/gl.h>

#include "common/format/vprof_stubs.h"
#include "vprof_host_hooks.h"

#define VPROF_STAND_IN_TARGETS 8

struct vprof_host_stubs {
   uint32_t imposed;   /* by the host's owner */
   uint32_t asked_for; /* by the guest */

   /* The draw in progress, or else the last. */
   uint32_t applied;
   struct vprof_draw_arguments draw;
   struct vprof_vrend_state state;

   /* What each stub keeps. */
   struct pipe_draw_info emptied;
   struct vrend_shader_selector *real_fragment; /* while its stub is bound */
   const void *last_fragment;                   /* only ever compared */
   GLint pixel[2];                              /* all that is left of the first viewport */
   bool scissored;
   GLuint stand_ins[VPROF_STAND_IN_TARGETS][VPROF_TEXEL_CLASS_COUNT];
};

/* What one stub does to a draw while it is on. Any of these may be 0. */
struct vprof_host_stub {
   unsigned replaces; /* the parts of the renderer's state to send again when it is switched */
   void (*begin)(struct vprof_host_stubs *stubs);
   /* Just before the GL draw. Returns true to leave that out. */
   bool (*execute)(struct vprof_host_stubs *stubs);
   void (*end)(struct vprof_host_stubs *stubs);
   /* The sub-context is going, and its GL context is current. */
   void (*finish)(struct vprof_host_stubs *stubs);
};

/* Each row of VPROF_STUBS that the host applies has a file that defines this. */
#define VPROF_HOST_STUB_DEFINE(name) const struct vprof_host_stub vprof_host_stub_##name

#define X(name, bit, word, key, side, ...) VPROF_IF_HOST(side, extern VPROF_HOST_STUB_DEFINE(name);)
VPROF_STUBS(X)
#undef X

/* Sets what is imposed beyond VIRGLPROF_HOST_STUB. */
void vprof_host_stubs_impose(struct vprof_host_stubs **stubs, uint32_t ordered);

/* During a draw: the state as the guest set it, whatever the stubs have bound. */
struct vprof_vrend_state vprof_host_stubs_real_state(struct vrend_context *ctx);

/* Returns the tokens of the shader's stub, to be freed; or NULL if it cannot have one. */
struct tgsi_token *vprof_stub_tgsi(const struct tgsi_token *real, uint32_t integer_targets,
                                   bool keep_alpha);
/* Whether a shader, which may be NULL, does nothing but pass values on. */
bool vprof_tgsi_only_moves(const struct tgsi_token *tokens);

#endif

/* SPDX-License-Identifier: MIT */

/* The stubs as the host applies them, to one sub-context.
 *
 * The host's owner turns them on for every guest, and a wrapped guest may ask
 * for more with a tag. They change how a draw is carried out and nothing that
 * the guest has set, so switching one off restores its state exactly.
 */

#ifndef VPROF_HOST_STUBS_H
#define VPROF_HOST_STUBS_H

#include <stdbool.h>

#include <epoxy/gl.h>

#include "../../common/format/vprof_stubs.h"

#define VPROF_STAND_IN_TARGETS 8

struct tgsi_token;

struct vprof_host_stubs {
   uint32_t imposed;     /* by the host's owner */
   uint32_t asked_for;   /* by the guest */
   uint32_t applied;     /* to the last draw */
   const void *fragment; /* the stub that it used, or NULL; only ever compared */
   GLint pixel[2];       /* all that is left of the first viewport */
   GLuint stand_ins[VPROF_STAND_IN_TARGETS][VPROF_TEXEL_CLASS_COUNT];
};

/* Sets what is imposed beyond VIRGLPROF_HOST_STUB. */
void vprof_host_stubs_impose(struct vprof_host_stubs **stubs, uint32_t ordered);

/* Binds a stand-in to the active unit, unless the target is one that has none. */
void vprof_stand_in_bind(struct vprof_host_stubs *stubs, GLenum target, unsigned format);

/* Returns the tokens of the shader's stub, to be freed; or NULL if it cannot have one.
 * `integer_targets` has a bit for each render target that holds integers.
 */
struct tgsi_token *vprof_stub_tgsi(const struct tgsi_token *real, uint32_t integer_targets,
                                   bool keep_alpha);

/* Whether a shader, which may be NULL, does nothing but pass values on. */
bool vprof_tgsi_only_moves(const struct tgsi_token *tokens);

#endif

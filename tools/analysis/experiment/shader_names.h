/* SPDX-License-Identifier: MIT */

/* Says what tells a shader from the program's others, for one that has no label. */

#ifndef VPROF_SHADER_NAMES_H
#define VPROF_SHADER_NAMES_H

#include "model/profile.h"

struct vprof_shader_names;

/* Reads the sources that the capture holds. The profile may be NULL. */
struct vprof_shader_names *vprof_shader_names_create(const struct vprof_profile *profile);
void vprof_shader_names_destroy(struct vprof_shader_names *names);
typedef struct vprof_shader_names vprof_shader_names;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(vprof_shader_names, vprof_shader_names_destroy)

/* The hash is the program's, and the stage is as Mesa calls it. */
void vprof_shader_names_add(struct vprof_shader_names *names, const char *hash, const char *stage,
                            const char *source);
/* The first comment that no other shader has, or else its rarest uniforms; interned, or NULL. */
const char *vprof_shader_name(const struct vprof_shader_names *names, const char *hash,
                              const char *stage);

#endif

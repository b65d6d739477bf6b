/* SPDX-License-Identifier: MIT */

/* The slow paths of Mesa's front end: the branches that the patches mark. */

#include "vprof_context.h"

#include <inttypes.h>

#include "main/mtypes.h"
#include "main/shader_types.h"
#include "state_tracker/st_program.h"
#include "util/u_prim.h"

#define XXH_INLINE_ALL
#include "util/xxhash.h"

/* Of this many uploads of one default block, the first two are compared. */
#define UNIFORM_PERIOD 251

static const struct vprof_slow_use fixed_uses[] = {
   [VPROF_BRANCH_INDEX_SCAN] = {VPROF_SLOW_CLIENT_ARRAYS, .continues = true},
   [VPROF_BRANCH_BEGIN_END] = {VPROF_SLOW_CLIENT_ARRAYS, .detail = {"They come from glBegin"}},
   [VPROF_BRANCH_FEEDBACK] =
      {VPROF_SLOW_SOFTWARE_FALLBACK,
       .detail = {"GL_SELECT and GL_FEEDBACK transform vertices on the guest's CPU"}},
   [VPROF_BRANCH_BITMAP] =
      {VPROF_SLOW_SOFTWARE_FALLBACK, .has_draws = true,
       .detail = {"glBitmap makes a texture whenever the colour or the line changes"}},
   [VPROF_BRANCH_DRAW_PIXELS] = {VPROF_SLOW_SOFTWARE_FALLBACK, .has_draws = true,
                                 .detail = {"glDrawPixels makes a texture for each image"}},
   [VPROF_BRANCH_COPY_STENCIL] =
      {VPROF_SLOW_SOFTWARE_FALLBACK,
       .detail = {"glCopyPixels takes stencil values through the guest's CPU"}},
   [VPROF_BRANCH_COMPILE] = {VPROF_SLOW_LATE_COMPILE, .continues = true},
   [VPROF_BRANCH_RELEASE] = {VPROF_SLOW_CONTEXT_SWITCHES, .continues = false},
};

static const char *
name_program(struct vprof_context *ctx, uint64_t number, const char *label)
{
   if (!number)
      return "a fixed-function shader";
   snprintf(ctx->clues.program, sizeof(ctx->clues.program), "program %" PRIu64 "%s%.40s%s", number,
            label ? " \"" : "", label ? label : "", label ? "\"" : "");
   return ctx->clues.program;
}

static struct vprof_slow_use
of_uniforms(struct vprof_context *ctx, const struct gl_program *program, size_t size)
{
   struct vprof_uniform_sample *sample =
      &ctx->clues.uniforms[XXH64(&program, sizeof(void *), 0) % VPROF_UNIFORM_BLOCKS];
   const uint8_t *values = (const uint8_t *)program->Parameters->ParameterValues;
   size_t parts = ARRAY_SIZE(sample->hashes), changed = 0;

   if (sample->program != program)
      *sample = (struct vprof_uniform_sample){.program = program};

   /* The first upload after a switch is left out, so that two programs that share a slot cost
    * nothing. */
   unsigned place = sample->count++ % UNIFORM_PERIOD;
   for (size_t i = 0; (place == 1 || place == 2) && i < parts; i++) {
      uint64_t hash = XXH64(values + i * (size / parts), size / parts, 0);

      changed += hash != sample->hashes[i];
      sample->hashes[i] = hash;
   }
   if (place == 2)
      sample->mostly_unchanged = changed <= parts / 4;
   ctx->clues.sent_large_uniforms |= sample->mostly_unchanged;
   return sample->mostly_unchanged ? VPROF_USE(LARGE_UNIFORM_BLOCK, .bytes = size) : VPROF_NO_USE;
}

/* A cube's faces are done one by one, and the last settles it. */
static struct vprof_slow_use
of_mipmaps(struct vprof_context *ctx, const struct gl_texture_object *texture, GLenum target)
{
   struct vprof_resource *entry = texture->pt ? vprof_resource_of(texture->pt) : NULL;
   bool more_faces =
      target >= GL_TEXTURE_CUBE_MAP_POSITIVE_X && target < GL_TEXTURE_CUBE_MAP_NEGATIVE_Z;
   uint32_t levels =
      1 + (uint32_t)texture->Attrib.BaseLevel + ((uint32_t)texture->Attrib.MaxLevel << 8);

   if (!entry || texture->Attrib.MinLevel || texture->Attrib.MinLayer ||
       vprof_resource_is_written_unseen(ctx, texture->pt))
      levels = 0;

   bool unchanged = levels && entry->mipmapped_levels == levels;
   if (entry && !more_faces)
      entry->mipmapped_levels = levels;
   return unchanged ? VPROF_USE(MIPMAPS_EACH_FRAME, more_faces, .texture = texture) : VPROF_NO_USE;
}

#define DIFFERS(member)       (old->member != key->member)
#define ARRAY_DIFFERS(member) (memcmp(&old->member, &key->member, sizeof(key->member)) != 0)

static const char *
fragment_difference(const struct st_fp_variant_key *old, const struct st_fp_variant_key *key)
{
   return DIFFERS(st)                              ? "the context that it is used in"
          : DIFFERS(bitmap) || DIFFERS(drawpixels) ? "glBitmap or glDrawPixels"
          : DIFFERS(lower_alpha_func)              ? "the alpha test"
          : DIFFERS(lower_flatshade)               ? "flat shading"
          : DIFFERS(lower_two_sided_color)         ? "two-sided colour"
          : DIFFERS(clamp_color)                   ? "the clamping of colours"
          : DIFFERS(persample_shading)             ? "sample shading"
          : DIFFERS(fog)                           ? "fog"
          : DIFFERS(depth_textures)                ? "whether a shadow sampler has a depth texture"
          : ARRAY_DIFFERS(gl_clamp)                ? "GL_CLAMP"
                                                   : "the kinds of its textures";
}

static const char *
difference(const struct st_common_variant_key *old, const struct st_common_variant_key *key)
{
   return DIFFERS(st)                      ? "the context that it is used in"
          : DIFFERS(is_draw_shader)        ? "GL_SELECT, GL_FEEDBACK or glRasterPos"
          : DIFFERS(lower_ucp)             ? "clip planes"
          : DIFFERS(clamp_color)           ? "the clamping of colours"
          : DIFFERS(export_point_size)     ? "drawing points"
          : DIFFERS(passthrough_edgeflags) ? "edge flags"
                                           : "GL_CLAMP";
}

static struct vprof_slow_use
of_variant(struct vprof_context *ctx, const struct gl_program *program, bool is_fragment,
           const void *key)
{
   const void *first = program->variants;

   /* A stub's variant is not the program's doing. */
   if (vprof_slow_path_current(&ctx->tracer.slow) == VPROF_SLOW_LATE_COMPILE || ctx->stubs.active)
      return VPROF_NO_USE;

   const char *name = name_program(ctx, vprof_program_number(ctx->gl, program), NULL);
   if (!first)
      return VPROF_USE(LATE_COMPILE, .detail = {"It is the first use of ", name});
   return VPROF_USE(
      RECOMPILE,
      .detail = {"In ", name, ", what changed is ",
                 is_fragment ? fragment_difference(&((const struct st_fp_variant *)first)->key, key)
                             : difference(&((const struct st_common_variant *)first)->key, key)});
}

static struct vprof_slow_use
of_link(struct vprof_context *ctx, const struct gl_shader_program *program)
{
   uint64_t hash = vprof_program_hash(program);
   uint64_t *known = &ctx->clues.linked[hash % VPROF_LINKED_HASHES];
   bool again = hash && *known == hash;

   *known = hash;
   return VPROF_USE(LATE_COMPILE,
                    .detail = {"It links ", name_program(ctx, program->Name, program->Label),
                               again ? ", from sources that were linked before" : NULL});
}

static struct vprof_slow_use
choose(struct vprof_context *ctx, enum vprof_branch branch, const void *object, uintptr_t number)
{
   switch (branch) {
   case VPROF_BRANCH_VERTEX_FALLBACK:
      return number ? VPROF_USE(CLIENT_ARRAYS,
                                .detail = {"They come from arrays in the program's memory"})
                    : VPROF_USE(PRIMITIVE_CONVERSION, .continues = true);
   case VPROF_BRANCH_TRANSLATE:
      return number
                ? VPROF_NO_USE
                : VPROF_USE(
                     PRIMITIVE_CONVERSION,
                     .detail = {
                        "The host lacks an attribute's format, as it does GL_FIXED and GL_DOUBLE"});
   case VPROF_BRANCH_NEW_INDICES:
      return VPROF_USE(PRIMITIVE_CONVERSION,
                       .detail = {number == MESA_PRIM_QUADS        ? "It draws GL_QUADS"
                                  : number == MESA_PRIM_QUAD_STRIP ? "It draws GL_QUAD_STRIP"
                                  : number == MESA_PRIM_POLYGON
                                     ? "It draws GL_POLYGON"
                                     : "The host lacks the primitive, or its restart index"});
   case VPROF_BRANCH_UNIFORMS:
      return of_uniforms(ctx, object, number);
   case VPROF_BRANCH_MIPMAPS:
      return of_mipmaps(ctx, object, (GLenum)number);
   case VPROF_BRANCH_MOVE_IMAGE:
      return VPROF_USE(
         RESOURCE_CHURN, .texture = object,
         .detail = {"Its levels were defined one by one, so it is made again and copied"});
   case VPROF_BRANCH_FRAGMENT_VARIANT:
   case VPROF_BRANCH_VARIANT:
      /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
      return of_variant(ctx, object, branch == VPROF_BRANCH_FRAGMENT_VARIANT, (const void *)number);
   case VPROF_BRANCH_LINK:
      return of_link(ctx, object);
   default:
      return fixed_uses[branch];
   }
}

struct vprof_tracer *
vprof_branch_enter(struct pipe_context *pipe, enum vprof_branch branch, const void *object,
                   uintptr_t number)
{
   struct vprof_context *ctx = vprof_context(pipe);

   if (!ctx->tracer.armed)
      return NULL;

   struct vprof_slow_use use = choose(ctx, branch, object, number);
   use.continues |= use.path == vprof_slow_path_current(&ctx->tracer.slow) &&
                    branch != VPROF_BRANCH_NEW_INDICES && branch != VPROF_BRANCH_TRANSLATE;
   return use.path && vprof_slow_path_enter(&ctx->tracer, &use) ? &ctx->tracer : NULL;
}

void
vprof_branch_leave(struct vprof_tracer *tracer)
{
   vprof_slow_path_leave(tracer);
}

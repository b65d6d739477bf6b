/* SPDX-License-Identifier: MIT */

#include "vprof_counters.h"

#include "util/u_prim.h"
#include "virgl_protocol.h"

#include "vprof_gl.h"

static const GLenum targets[VPROF_COUNTER_COUNT] = {GL_VERTICES_SUBMITTED_ARB,
                                                    GL_PRIMITIVES_SUBMITTED_ARB, GL_SAMPLES_PASSED};

static bool
is_active(GLenum target)
{
   GLint query = 0;

   glGetQueryiv(target, GL_CURRENT_QUERY, &query);
   return query;
}

static bool
can_query(GLenum target)
{
   if (target != GL_SAMPLES_PASSED)
      return vprof_gl.counts_geometry && !is_active(target);

   for (unsigned i = 0; i < vprof_gl.occlusion_target_count; i++) {
      if (is_active(vprof_gl.occlusion_targets[i]))
         return false;
   }
   return vprof_gl.counts_pixels;
}

/* The renderer has checked the command's length by now. */
static struct vprof_counters_record
count_from_command(const uint32_t *command)
{
   uint32_t count = command[VIRGL_DRAW_VBO_COUNT], mode = command[VIRGL_DRAW_VBO_MODE];
   uint64_t instances =
      command[VIRGL_DRAW_VBO_INSTANCE_COUNT] ? command[VIRGL_DRAW_VBO_INSTANCE_COUNT] : 1;

   if (*command >> 16 == VIRGL_DRAW_VBO_SIZE_INDIRECT || command[VIRGL_DRAW_VBO_COUNT_FROM_SO] ||
       command[VIRGL_DRAW_VBO_PRIMITIVE_RESTART] || count > INT32_MAX)
      return (struct vprof_counters_record){0};

   struct vprof_counters_record record = {VPROF_COUNTER_VERTICES, .vertices = count * instances};
   if (mode < PIPE_PRIM_PATCHES) {
      record.known |= VPROF_COUNTER_PRIMITIVES;
      record.primitives = u_decomposed_prims_for_vertices((int)mode, (int)count) * instances;
   }
   return record;
}

void
vprof_counters_begin(struct vprof_counter_pools *pools, struct vprof_draw_counters *draw,
                     const uint32_t *command)
{
   draw->record = count_from_command(command);
   for (unsigned i = 0; i < VPROF_COUNTER_COUNT; i++) {
      draw->queries[i] = can_query(targets[i]) ? vprof_query_take(&pools->of[i]) : 0;
      if (draw->queries[i])
         glBeginQuery(targets[i], draw->queries[i]);
   }
}

void
vprof_counters_end(const struct vprof_draw_counters *draw)
{
   for (unsigned i = 0; i < VPROF_COUNTER_COUNT; i++) {
      if (draw->queries[i])
         glEndQuery(targets[i]);
   }
}

bool
vprof_counters_are_ready(const struct vprof_draw_counters *draw)
{
   for (unsigned i = 0; i < VPROF_COUNTER_COUNT; i++) {
      if (!vprof_query_is_ready(draw->queries[i]))
         return false;
   }
   return true;
}

void
vprof_counters_collect(struct vprof_counter_pools *pools, struct vprof_draw_counters *draw)
{
   uint64_t *values[VPROF_COUNTER_COUNT] = {&draw->record.vertices, &draw->record.primitives,
                                            &draw->record.pixels};

   for (unsigned i = 0; i < VPROF_COUNTER_COUNT; i++) {
      if (draw->queries[i]) {
         *values[i] = vprof_query_collect(&pools->of[i], draw->queries[i]);
         draw->record.known |= 1u << i;
      }
   }
}

void
vprof_counters_discard(struct vprof_counter_pools *pools, const struct vprof_draw_counters *draw,
                       bool gl_current)
{
   for (unsigned i = 0; i < VPROF_COUNTER_COUNT; i++)
      vprof_query_put_back(&pools->of[i], draw->queries[i], gl_current);
}

void
vprof_counter_pools_finish(struct vprof_counter_pools *pools, bool gl_current)
{
   for (unsigned i = 0; i < VPROF_COUNTER_COUNT; i++)
      vprof_query_pool_finish(&pools->of[i], gl_current);
}

/* SPDX-License-Identifier: MIT */

/* Takes a draw's indices, and each attribute from its lowest vertex to its highest.
 *
 * This is done in the GL front end, since the driver never sees the program's own arrays.
 */

#include "compiler/glsl_types.h"
#include "main/arrayobj.h"
#include "main/shader_types.h"
#include "main/varray.h"
#include "util/format/u_format.h"
#include "util/u_inlines.h"
#include "vbo/vbo.h"

#include "vprof_contents.h"
#include "vprof_store.h"

struct span {
   uint64_t first, count;
};

/* A buffer's bytes, or with no buffer the program's own memory. */
struct buffer_view {
   const uint8_t *bytes; /* NULL if they cannot be read */
   struct pipe_transfer *transfer;
};

static struct buffer_view
open_view(struct pipe_context *pipe, struct pipe_resource *buffer, uint64_t offset, uint64_t size)
{
   struct buffer_view view = {0};

   if (buffer && offset + size <= buffer->width0)
      view.bytes = pipe_buffer_map_range(pipe, buffer, (unsigned)offset, (unsigned)size,
                                         PIPE_MAP_READ, &view.transfer);
   return view;
}

static void
close_view(struct pipe_context *pipe, const struct buffer_view *view)
{
   if (view->bytes && view->transfer)
      pipe_buffer_unmap(pipe, view->transfer);
}

static uint32_t
index_at(const uint8_t *bytes, unsigned size)
{
   uint32_t wide;
   uint16_t narrow;

   if (size == 1)
      return *bytes;
   memcpy(size == 2 ? (void *)&narrow : &wide, bytes, size);
   return size == 2 ? narrow : wide;
}

/* Returns the vertices that they name. */
static struct span
take_indices(struct vprof_contents *contents, struct vprof_item_record item,
             const struct pipe_draw_info *info, const struct pipe_draw_start_count_bias *range)
{
   uint64_t offset = (uint64_t)range->start * info->index_size;
   uint64_t size = (uint64_t)range->count * sizeof(uint32_t);
   struct buffer_view view =
      info->has_user_indices
         ? (struct buffer_view){(const uint8_t *)info->index.user + offset, NULL}
         : open_view(contents->pipe, info->index.resource, offset,
                     (uint64_t)range->count * info->index_size);
   uint32_t *indices = view.bytes && size <= VPROF_MAX_ITEM_SIZE ? malloc(size) : NULL;
   int64_t low = INT64_MAX, high = -1;

   for (unsigned i = 0; indices && i < range->count; i++) {
      indices[i] = index_at(view.bytes + (size_t)i * info->index_size, info->index_size);
      if (!info->primitive_restart || indices[i] != info->restart_index) {
         low = MIN2(low, (int64_t)indices[i] + range->index_bias);
         high = MAX2(high, (int64_t)indices[i] + range->index_bias);
      }
   }
   close_view(contents->pipe, &view);

   item.kind = VPROF_ITEM_INDICES;
   item.scalar = VPROF_SCALAR_UINT;
   item.components = item.height = item.depth = 1;
   item.width = range->count;
   item.x = (uint32_t)range->index_bias;
   item.y = info->primitive_restart ? (uint64_t)info->restart_index + 1 : 0;
   vprof_store_put(contents->store, item, "", indices, size);
   free(indices);
   return low >= 0 && low <= high ? (struct span){(uint64_t)low, (uint64_t)(high - low) + 1}
                                  : (struct span){0};
}

/* GL_DOUBLE data keeps its precision, whether or not the shader takes it as doubles. */
static void
convert(const struct gl_vertex_format *format, const struct vprof_item_record *item,
        const uint8_t *in, uint64_t stride, uint8_t *out)
{
   size_t size = item->components * vprof_scalar_size(item->scalar);

   for (uint64_t i = 0; i < item->width; i++, in += stride, out += size) {
      uint32_t values[4];

      if (item->scalar != VPROF_SCALAR_DOUBLE)
         util_format_unpack_rgba(format->_PipeFormat, values, in, 1);
      memcpy(out, item->scalar == VPROF_SCALAR_DOUBLE ? (const void *)in : values, size);
   }
}

static enum vprof_scalar
scalar_of(const struct gl_vertex_format *format)
{
   if (format->User.Type == GL_DOUBLE)
      return VPROF_SCALAR_DOUBLE;
   if (util_format_is_pure_sint(format->_PipeFormat))
      return VPROF_SCALAR_INT;
   return util_format_is_pure_uint(format->_PipeFormat) ? VPROF_SCALAR_UINT : VPROF_SCALAR_FLOAT;
}

static void
name_attribute(const struct gl_context *gl, gl_vert_attrib attribute, char *name, size_t size)
{
   static const char *const fixed[VERT_ATTRIB_TEX0] = {
      [VERT_ATTRIB_POS] = "gl_Vertex",   [VERT_ATTRIB_NORMAL] = "gl_Normal",
      [VERT_ATTRIB_COLOR0] = "gl_Color", [VERT_ATTRIB_COLOR1] = "gl_SecondaryColor",
      [VERT_ATTRIB_FOG] = "gl_FogCoord", [VERT_ATTRIB_COLOR_INDEX] = "color index",
   };
   const struct gl_program *stage = gl->_Shader->CurrentProgram[MESA_SHADER_VERTEX];
   int location = (int)attribute - VERT_ATTRIB_GENERIC0;

   if (attribute < VERT_ATTRIB_TEX0)
      snprintf(name, size, "%s", fixed[attribute]);
   else if (attribute <= VERT_ATTRIB_TEX7)
      snprintf(name, size, "gl_MultiTexCoord%d", (int)attribute - VERT_ATTRIB_TEX0);
   else
      snprintf(name, size, "%s", gl_vert_attrib_name(attribute) + strlen("VERT_ATTRIB_"));

   for (unsigned i = 0; stage && location >= 0 && i < stage->sh.data->NumProgramResourceList; i++) {
      const struct gl_program_resource *resource = &stage->sh.data->ProgramResourceList[i];
      const struct gl_shader_variable *input = resource->Data;

      if (resource->Type != GL_PROGRAM_INPUT || !input->name.string ||
          !strncmp(input->name.string, "gl_", 3))
         continue;

      /* A matrix or an array takes several locations. */
      int slots = (int)glsl_count_attribute_slots(input->type, true);
      if (location >= input->location && location < input->location + slots)
         snprintf(name, size, slots > 1 ? "%s[%d]" : "%s", input->name.string,
                  location - input->location);
   }
}

/* Mesa reads no more of the program's memory than glDrawRangeElements says that there is. */
static struct span
within_declared_range(struct span span, const struct pipe_draw_info *info, int64_t bias)
{
   if (!info->index_size || !info->index_bounds_valid)
      return span;

   int64_t low = MAX2((int64_t)span.first, info->min_index + bias);
   int64_t end = MIN2((int64_t)(span.first + span.count), info->max_index + bias + 1);
   return (struct span){(uint64_t)low, (uint64_t)MAX2(end - low, 0)};
}

/* With no array, the attribute has one value for the whole draw. */
static void
take_attribute(struct vprof_contents *contents, struct vprof_item_record item,
               gl_vert_attrib attribute, const struct pipe_draw_info *info, struct span span,
               int bias)
{
   const struct gl_vertex_array_object *vao = contents->gl->Array._DrawVAO;
   bool is_array = _mesa_get_enabled_vertex_arrays(contents->gl) & VERT_BIT(attribute);
   const struct gl_array_attributes *array = is_array
                                                ? _mesa_draw_array_attrib(vao, attribute)
                                                : _vbo_current_attrib(contents->gl, attribute);
   const struct gl_vertex_buffer_binding *binding =
      is_array ? &vao->BufferBinding[array->BufferBindingIndex]
               : &(struct gl_vertex_buffer_binding){0};
   char name[256];

   if (is_array && !binding->BufferObj)
      span = within_declared_range(span, info, bias);
   if (!is_array)
      span = (struct span){0, 1};
   else if (binding->InstanceDivisor)
      span = (struct span){info->start_instance,
                           DIV_ROUND_UP((uint64_t)info->instance_count, binding->InstanceDivisor)};

   item.scalar = scalar_of(&array->Format);
   item.components = MIN2(array->Format.User.Size, 4);
   item.width = span.count;
   item.height = item.depth = 1;
   item.x = span.first;
   item.y = binding->InstanceDivisor;
   item.z = !is_array;

   uint64_t stride = (uint64_t)binding->Stride, offset = span.first * stride;
   uint64_t size = span.count * item.components * vprof_scalar_size(item.scalar);
   struct buffer_view view = {array->Ptr ? array->Ptr + offset : NULL, NULL};
   if (binding->BufferObj)
      view = open_view(contents->pipe, binding->BufferObj->buffer,
                       (uint64_t)binding->Offset + array->RelativeOffset + offset,
                       (span.count - 1) * stride + array->Format._ElementSize);

   uint8_t *values = view.bytes && size && size <= VPROF_MAX_ITEM_SIZE ? malloc(size) : NULL;
   if (values)
      convert(&array->Format, &item, view.bytes, stride, values);
   close_view(contents->pipe, &view);

   name_attribute(contents->gl, attribute, name, sizeof(name));
   vprof_store_put(contents->store, item, name, values, size);
   free(values);
}

void
vprof_vertices_take(struct vprof_contents *contents, struct vprof_item_record item,
                    const struct pipe_draw_info *info,
                    const struct pipe_draw_start_count_bias *range)
{
   if (!range->count || !info->instance_count)
      return;

   struct span span = info->index_size ? take_indices(contents, item, info, range)
                                       : (struct span){range->start, range->count};
   u_foreach_bit (attribute, (uint32_t)contents->gl->VertexProgram._Current->info.inputs_read) {
      if (span.count)
         take_attribute(contents, item, attribute, info, span, range->index_bias);
   }
}

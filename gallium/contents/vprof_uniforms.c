/* SPDX-License-Identifier: MIT */

/* Takes a draw's uniforms by name, with its program's attributes.
 *
 * The driver gets uniforms as one unnamed block, so they are read from the GL
 * program. The data is a run of records, which comes out the same when the values do.
 */

#include "compiler/glsl_types.h"
#include "main/mtypes.h"
#include "main/shader_types.h"
#include "program/prog_parameter.h"
#include "program/prog_statevars.h"
#include "util/half_float.h"
#include "util/u_dynarray.h"
#include "util/u_inlines.h"

#include "vprof_contents.h"
#include "vprof_store.h"

/* Where a variable's values are. Strides are in bytes. */
struct layout {
   const uint8_t *bytes;
   size_t size;
   size_t element_stride, column_stride, row_stride;
   bool half; /* they have 16 bits */
};

static enum vprof_scalar
scalar_of(const struct glsl_type *type)
{
   switch (type->base_type) {
   case GLSL_TYPE_FLOAT:
   case GLSL_TYPE_FLOAT16:
      return VPROF_SCALAR_FLOAT;
   case GLSL_TYPE_DOUBLE:
      return VPROF_SCALAR_DOUBLE;
   case GLSL_TYPE_INT64:
      return VPROF_SCALAR_INT64;
   case GLSL_TYPE_UINT64:
      return VPROF_SCALAR_UINT64;
   case GLSL_TYPE_UINT:
   case GLSL_TYPE_UINT16:
      return VPROF_SCALAR_UINT;
   default:
      return VPROF_SCALAR_INT;
   }
}

/* Returns room for the values, which is zeroed; or NULL. */
static uint8_t *
add_variable(struct util_dynarray *table, struct vprof_variable_record variable, const char *name,
             const char *type_name)
{
   size_t size = variable.elements * variable.components * vprof_scalar_size(variable.scalar);

   variable.name_length = strlen(name);
   variable.type_length = strlen(type_name);

   size_t length = variable.name_length + variable.type_length + size;
   uint8_t *start =
      util_dynarray_ensure_cap(table, (unsigned)(table->size + VPROF_MAX_RECORD + length));
   if (!start)
      return NULL;

   VPROF_FIELDS(variable) as = {variable};
   uint8_t *text = vprof_put_lone_record(start, VPROF_RECORD_VARIABLE, as.fields,
                                         VPROF_FIELD_COUNT(variable), length);
   table->size += (unsigned)(text + length - start);
   text = mempcpy(mempcpy(text, name, variable.name_length), type_name, variable.type_length);
   return memset(text, 0, size);
}

static void
copy_value(uint8_t *out, const uint8_t *in, const struct glsl_type *type, bool half)
{
   union gl_constant_value value = {0};
   uint16_t bits;

   if (!half && type->base_type != GLSL_TYPE_BOOL) {
      memcpy(out, in, vprof_scalar_size(scalar_of(type)));
      return;
   }

   memcpy(&bits, in, sizeof(bits));
   if (!half) {
      memcpy(&value, in, sizeof(value));
      value.u = value.u != 0;
   } else if (type->base_type == GLSL_TYPE_FLOAT16) {
      value.f = _mesa_half_to_float(bits);
   } else {
      value.i = type->base_type == GLSL_TYPE_INT16 ? (int16_t)bits : bits;
   }
   memcpy(out, &value, sizeof(value));
}

/* Matrices come out column by column, as GL takes them. Without a layout there are no values. */
static void
add_uniform(struct util_dynarray *table, const struct gl_uniform_storage *uniform,
            const char *block, const struct layout *layout)
{
   const struct glsl_type *type = uniform->type;
   unsigned rows = MAX2(type->vector_elements, 1), columns = MAX2(type->matrix_columns, 1);
   unsigned elements = MAX2(uniform->array_elements, 1), size = vprof_scalar_size(scalar_of(type));
   bool has_values = layout->bytes && (elements - 1) * layout->element_stride +
                                            (columns - 1) * layout->column_stride +
                                            (rows - 1) * layout->row_stride +
                                            (layout->half ? 2 : size) <=
                                         layout->size;
   const char *plain = uniform->name.string ? uniform->name.string : "";
   char name[512], type_name[96];

   /* Mesa has one "B.member" for all the blocks of an array. */
   if (block && strchr(block, '[') && strchr(plain, '.'))
      snprintf(name, sizeof(name), "%s%s", block, strchr(plain, '.'));
   else
      snprintf(name, sizeof(name), "%s", plain);
   snprintf(type_name, sizeof(type_name), uniform->array_elements ? "%s[%u]" : "%s",
            glsl_get_type_name(glsl_get_bare_type(type)), uniform->array_elements);

   uint8_t *out = add_variable(
      table,
      (struct vprof_variable_record){
         .role = VPROF_VARIABLE_UNIFORM,
         .scalar = scalar_of(type),
         .components = (uint64_t)rows * columns,
         .elements = has_values ? elements : 0,
         .location = uniform->block_index < 0 ? (uint64_t)uniform->remap_location + 1 : 0,
      },
      name, type_name);

   for (unsigned i = 0; out && has_values && i < elements * columns * rows; i++, out += size)
      copy_value(out,
                 layout->bytes + i / (columns * rows) * layout->element_stride +
                    i / rows % columns * layout->column_stride + i % rows * layout->row_stride,
                 type, layout->half);
}

/* As _mesa_get_uniform() finds them. */
static struct layout
default_layout(const struct gl_context *gl, const struct gl_uniform_storage *uniform)
{
   const struct glsl_type *type = uniform->type;
   bool packed =
      gl->Const.PackedDriverUniformStorage && (uniform->is_bindless || !glsl_contains_opaque(type));
   struct layout layout = {
      .bytes = (const uint8_t *)uniform->storage,
      .size = SIZE_MAX,
      .half = packed && glsl_base_type_is_16bit(type->base_type),
   };

   if (packed)
      layout.bytes = uniform->num_driver_storage ? uniform->driver_storage[0].data : NULL;
   layout.row_stride = layout.half ? 2 : vprof_scalar_size(scalar_of(type));
   layout.column_stride = align64(MAX2(type->vector_elements, 1) * layout.row_stride, 4);
   layout.element_stride = MAX2(type->matrix_columns, 1) * layout.column_stride;
   return layout;
}

static bool
is_same_array(const struct gl_uniform_block *a, const struct gl_uniform_block *b)
{
   const char *bracket = a->name.string && b->name.string ? strchr(a->name.string, '[') : NULL;

   return a == b || (bracket && !strncmp(a->name.string, b->name.string,
                                         (size_t)(bracket - a->name.string) + 1));
}

static void
add_block(struct vprof_contents *contents, struct util_dynarray *table,
          const struct gl_shader_program_data *data, unsigned index)
{
   const struct gl_uniform_block *block = &data->UniformBlocks[index];
   const struct gl_buffer_binding *binding = &contents->gl->UniformBufferBindings[block->Binding];
   struct pipe_resource *buffer = binding->BufferObject ? binding->BufferObject->buffer : NULL;
   size_t size = buffer ? vprof_min(block->UniformBufferSize,
                                    vprof_minus(buffer->width0, (uint64_t)binding->Offset))
                        : 0;
   struct pipe_transfer *transfer;
   const uint8_t *bytes =
      size ? pipe_buffer_map_range(contents->pipe, buffer, (unsigned)binding->Offset,
                                   (unsigned)size, PIPE_MAP_READ, &transfer)
           : NULL;

   for (unsigned i = 0; i < data->NumUniformStorage; i++) {
      const struct gl_uniform_storage *uniform = &data->UniformStorage[i];
      size_t scalar = vprof_scalar_size(scalar_of(uniform->type));
      size_t matrix = (size_t)MAX2(uniform->matrix_stride, 0);

      if (uniform->block_index < 0 || uniform->is_shader_storage ||
          !is_same_array(block, &data->UniformBlocks[uniform->block_index]))
         continue;
      add_uniform(
         table, uniform, block->name.string,
         &(struct layout){
            .bytes = bytes && (size_t)uniform->offset < size ? bytes + uniform->offset : NULL,
            .size = vprof_minus(size, (uint64_t)uniform->offset),
            .element_stride = (size_t)MAX2(uniform->array_stride, 0),
            .column_stride = uniform->row_major && matrix ? scalar : matrix,
            .row_stride = uniform->row_major && matrix ? matrix : scalar,
         });
   }
   if (bytes)
      pipe_buffer_unmap(contents->pipe, transfer);
}

static void
add_uniforms(struct vprof_contents *contents, struct util_dynarray *table,
             const struct gl_shader_program_data *data)
{
   for (unsigned i = 0; i < data->NumUniformStorage; i++) {
      const struct gl_uniform_storage *uniform = &data->UniformStorage[i];
      struct layout layout = default_layout(contents->gl, uniform);

      if (uniform->type->base_type == GLSL_TYPE_ATOMIC_UINT)
         layout.bytes = NULL;
      if (uniform->block_index < 0 && !uniform->hidden && !uniform->builtin &&
          !uniform->is_shader_storage)
         add_uniform(table, uniform, NULL, &layout);
   }
   for (unsigned i = 0; i < data->NumUniformBlocks; i++)
      add_block(contents, table, data, i);
}

static void
add_attributes(struct util_dynarray *table, const struct gl_shader_program_data *data)
{
   for (unsigned i = 0; i < data->NumProgramResourceList; i++) {
      const struct gl_program_resource *resource = &data->ProgramResourceList[i];
      const struct gl_shader_variable *input = resource->Data;

      if (resource->Type != GL_PROGRAM_INPUT || !input->name.string)
         continue;
      add_variable(table,
                   (struct vprof_variable_record){
                      .role = VPROF_VARIABLE_ATTRIBUTE,
                      .location = strncmp(input->name.string, "gl_", 3) != 0
                                     ? (uint64_t)input->location + 1
                                     : 0,
                   },
                   input->name.string, glsl_get_type_name(input->type));
   }
}

/* Fixed function and gl_ uniforms, under Mesa's names. Its own bookkeeping is left out. */
static void
add_state(struct gl_context *gl, struct util_dynarray *table, const struct gl_program *stage)
{
   struct gl_program_parameter_list *list = stage->Parameters;

   if (list && list->StateFlags)
      _mesa_load_state_parameters(gl, list);

   for (unsigned i = 0; list && i < list->NumParameters; i++) {
      const struct gl_program_parameter *parameter = &list->Parameters[i];
      unsigned components = MIN2(parameter->Size, 4), elements = DIV_ROUND_UP(parameter->Size, 4);
      char type_name[32];

      if (parameter->Type != PROGRAM_STATE_VAR || !parameter->Name ||
          parameter->StateIndexes[0] == STATE_FB_WPOS_Y_TRANSFORM)
         continue;

      snprintf(type_name, sizeof(type_name), elements > 1 ? "vec4[%u]" : "vec4", elements);
      uint8_t *out = add_variable(table,
                                  (struct vprof_variable_record){.scalar = VPROF_SCALAR_FLOAT,
                                                                 .components = components,
                                                                 .elements = elements},
                                  parameter->Name, components < 4 ? "float" : type_name);
      if (out)
         memcpy(out, list->ParameterValues + parameter->ValueOffset,
                parameter->Size * sizeof(float));
   }
}

void
vprof_uniforms_take(struct vprof_contents *contents, struct vprof_item_record item)
{
   struct gl_context *gl = contents->gl;
   const struct gl_program *stages[] = {
      gl->VertexProgram._Current,   gl->TessCtrlProgram._Current, gl->TessEvalProgram._Current,
      gl->GeometryProgram._Current, gl->FragmentProgram._Current,
   };
   const struct gl_shader_program_data *done = NULL;
   struct util_dynarray table;

   util_dynarray_init(&table, NULL);
   for (unsigned i = 0; i < ARRAY_SIZE(stages); i++) {
      if (!stages[i])
         continue;

      /* Only a GLSL stage has link data, and the stages of one program are next to each other. */
      const struct gl_shader_program_data *data =
         stages[i] == gl->_Shader->CurrentProgram[i] ? stages[i]->sh.data : NULL;
      if (data && data != done)
         add_uniforms(contents, &table, data);
      if (data && i == MESA_SHADER_VERTEX)
         add_attributes(&table, data);
      add_state(gl, &table, stages[i]);
      done = data;
   }

   item.object = vprof_program_number(gl, vprof_program_naming_stage(gl));
   if (table.size)
      vprof_store_put(contents->store, item, "", table.data, table.size);
   util_dynarray_fini(&table);
}

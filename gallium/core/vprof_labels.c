/* SPDX-License-Identifier: MIT */

#include "vprof_labels.h"

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "main/hash.h"
#include "main/mtypes.h"
#include "main/shader_types.h"

#include "vprof_scope.h"

static uint64_t
intern(struct vprof_labels *labels, const char *text)
{
   return vprof_strings_intern(&labels->strings, labels->stream, text);
}

void
vprof_labels_forget_program(struct vprof_labels *labels)
{
   labels->vertex = labels->fragment = NULL;
}

void
vprof_labels_forget(struct vprof_labels *labels)
{
   vprof_labels_forget_program(labels);
   labels->thread = NULL;
   labels->target_recorded = labels->group_recorded = labels->replay.recorded = false;
   labels->strings = (struct vprof_strings){0};
}

static void
note_program(struct vprof_labels *labels, const struct gl_program *stage)
{
   struct vprof_program_record record = {.name = vprof_program_number(labels->gl, stage)};

   /* A stage can outlive its program, as when Mesa draws a glBitmap that it had put off. */
   if (stage->shader_program && stage->Id &&
       _mesa_HashLookupLocked(&labels->gl->Shared->ShaderObjects, stage->Id) ==
          stage->shader_program) {
      record.hash = vprof_program_hash(stage->shader_program);
      record.label = intern(labels, stage->shader_program->Label);
   }
   vprof_note_program(labels->stream, record);
}

static void
note_draw_program(struct vprof_labels *labels)
{
   const struct gl_program *vertex = labels->gl->VertexProgram._Current;
   const struct gl_program *fragment = labels->gl->FragmentProgram._Current;

   if (likely(vertex == labels->vertex && fragment == labels->fragment))
      return;
   labels->vertex = vertex;
   labels->fragment = fragment;

   if (vertex || fragment)
      note_program(labels, vprof_program_naming_stage(labels->gl));
}

static void
note_target(struct vprof_labels *labels)
{
   const struct gl_framebuffer *fb = labels->gl->DrawBuffer;

   if (likely(labels->target_recorded) || !fb)
      return;
   labels->target_recorded = true;
   vprof_note_target(
      labels->stream,
      (struct vprof_target_record){vprof_trace_name(&labels->gl->Shared->FrameBuffers, fb->Name),
                                   fb->Width, fb->Height, intern(labels, fb->Label)});
}

static struct vprof_object_record
describe_gl_object(const struct vprof_labels *labels, const struct vprof_scope *scope,
                   const char **label)
{
   struct vprof_object_record record = {.kind = vprof_scope_object_kind(scope)};
   const struct gl_shared_state *shared = labels->gl->Shared;

   if (record.kind == VPROF_OBJECT_BUFFER) {
      const struct gl_buffer_object *buffer = scope->object;
      record.name = vprof_trace_name(&shared->BufferObjects, buffer->Name) + 1;
      *label = buffer->Label;
      record.width = (uint64_t)buffer->Size;
   } else if (record.kind == VPROF_OBJECT_TEXTURE) {
      const struct gl_texture_object *texture = scope->object;
      record.name = vprof_trace_name(&shared->TexObjects, texture->Name) + 1;
      *label = texture->Label;
      if (texture->pt) {
         record.width = texture->pt->width0;
         record.height = texture->pt->height0;
         record.depth = (uint64_t)texture->pt->depth0 * texture->pt->array_size;
      }
   } else {
      const struct gl_framebuffer *fb = scope->object;
      record.name = vprof_trace_name(&shared->FrameBuffers, fb->Name) + 1;
      *label = fb->Label;
      record.width = fb->Width;
      record.height = fb->Height;
   }
   return record;
}

void
vprof_labels_note_object(struct vprof_labels *labels, struct vprof_stream *stream,
                         const struct vprof_current_call *call)
{
   const struct pipe_resource *resource = call->resource;

   if (call->scope && call->scope->object) {
      const char *label;
      struct vprof_object_record record = describe_gl_object(labels, call->scope, &label);

      record.label = vprof_strings_intern(&labels->strings, stream, label);
      vprof_note_object(stream, record);
   } else if (resource) {
      vprof_note_object(stream, (struct vprof_object_record){
                                   .kind = resource->target == PIPE_BUFFER ? VPROF_OBJECT_BUFFER
                                                                           : VPROF_OBJECT_TEXTURE,
                                   .width = resource->width0,
                                   .height = resource->height0,
                                   .depth = (uint64_t)resource->depth0 * resource->array_size,
                                });
   }
}

static void
note_marker(struct vprof_labels *labels)
{
   struct vprof_replay *replay = &labels->replay;
   uint64_t name = replay->gl_call ? intern(labels, replay->gl_name) : 0;

   replay->recorded = true;
   vprof_note_marker(labels->stream, (struct vprof_marker_record){replay->gl_call, name});
}

static void
note_thread(struct vprof_labels *labels, const void *thread)
{
   char name[16] = "";

   prctl(PR_GET_NAME, name);
   labels->thread = thread;
   vprof_note_thread(labels->stream,
                     (struct vprof_thread_record){syscall(SYS_gettid), intern(labels, name)});
}

void
vprof_labels_note(struct vprof_labels *labels, struct vprof_current_call *call,
                  enum vprof_kind kind, const void *thread)
{
   if (kind == VPROF_KIND_DRAW) {
      note_target(labels);
      note_draw_program(labels);
   } else if (kind == VPROF_KIND_CLEAR) {
      note_target(labels);
   } else if (kind == VPROF_KIND_SHADER) {
      if (!labels->compiling && call->function != VPROF_FUNCTION_link_shader)
         call->flags |= VPROF_CALL_NO_PROGRAM;
      labels->compiling = false;
   } else if (kind == VPROF_KIND_DISPATCH && labels->gl->ComputeProgram._Current) {
      vprof_labels_forget_program(labels);
      note_program(labels, labels->gl->ComputeProgram._Current);
   }

   if (unlikely(labels->thread != thread))
      note_thread(labels, thread);
   if (unlikely(!labels->group_recorded)) {
      labels->group_recorded = true;
      vprof_note_group(labels->stream,
                       (struct vprof_group_record){intern(labels, labels->group_path)});
   }
   if (unlikely(labels->replay.gl_call))
      vprof_replay_follow(&labels->replay, call);
   if (unlikely(!labels->replay.recorded))
      note_marker(labels);
   if (unlikely(call->scope || call->resource))
      vprof_labels_note_object(labels, labels->stream, call);
}

void
vprof_labels_compile(struct vprof_labels *labels, const struct gl_program *program)
{
   /* Also because a new program may sit at a deleted one's address. */
   vprof_labels_forget_program(labels);

   if (labels->stream) {
      note_program(labels, program);
      labels->compiling = true;
   }
}

void
vprof_labels_push_group(struct vprof_labels *labels, const char *name, int length)
{
   if (labels->group_depth++ >= VPROF_MAX_GROUP_DEPTH)
      return;

   size_t start = labels->group_ends[labels->group_depth - 1];
   snprintf(labels->group_path + start, sizeof(labels->group_path) - start, "%s%.*s",
            start ? "/" : "", length, name);
   labels->group_ends[labels->group_depth] = (uint16_t)strlen(labels->group_path);
   labels->group_recorded = false;
}

void
vprof_labels_pop_group(struct vprof_labels *labels)
{
   labels->group_depth -= labels->group_depth > 0;
   if (labels->group_depth >= VPROF_MAX_GROUP_DEPTH)
      return;
   labels->group_path[labels->group_ends[labels->group_depth]] = '\0';
   labels->group_recorded = false;
}

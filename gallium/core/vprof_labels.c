/* SPDX-License-Identifier: MIT */

#include "vprof_labels.h"

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <ctype.h>

#include "compiler/nir/nir.h"
#include "main/hash.h"
#include "main/mtypes.h"
#include "main/shader_types.h"
#include "util/u_atomic.h"

#define XXH_INLINE_ALL
#include "util/xxhash.h"

#include "gallium/driver/vprof_scope.h"
#include "gallium/vprof_hooks.h"
#include "vprof_context.h"

#define MAX_LABEL_SIZE 512

/* Whether any context has had one of glretrace's markers. */
static bool replaying;

bool
vprof_labels_find(struct vprof_labels *labels, uint64_t hash, uint64_t *slot)
{
   /* Slot 0 stands for no string, and hash 0 for an empty slot. */
   *slot = 1 + hash % (VPROF_STRING_SLOTS - 1);
   hash |= 1;

   bool known = labels->strings[*slot] == hash;
   labels->strings[*slot] = hash;
   return known;
}

void
vprof_labels_define(struct vprof_context *ctx, uint64_t slot, const char *text, size_t length)
{
   vprof_stream_put_text(ctx->stream, VPROF_RECORD_STRING, &slot, 1, text, length);
}

static uint64_t
intern(struct vprof_context *ctx, const char *text)
{
   size_t length = text ? strnlen(text, MAX_LABEL_SIZE) : 0;
   uint64_t slot = 0;

   if (length && !vprof_labels_find(&ctx->labels, XXH64(text, length, 0), &slot))
      vprof_labels_define(ctx, slot, text, length);
   return slot;
}

static void
forget_program(struct vprof_labels *labels)
{
   labels->vertex = labels->fragment = NULL;
}

void
vprof_labels_forget(struct vprof_labels *labels)
{
   labels->thread = NULL;
   forget_program(labels);
   labels->target_recorded = labels->group_recorded = labels->marker_recorded = false;
   memset(labels->strings, 0, sizeof(labels->strings));
}

uint64_t
vprof_labels_source_hash(const struct gl_shader_program *program)
{
   uint64_t hash = 0;

   for (unsigned i = 0; i < MESA_SHADER_STAGES; i++) {
      const struct gl_linked_shader *linked = program->_LinkedShaders[i];
      uint64_t stage_hash;

      if (!linked || !linked->Program)
         continue;
      memcpy(&stage_hash, linked->Program->info.source_blake3, sizeof(stage_hash));
      /* In mid-link, the later stages still have it only in their NIR. */
      if (!stage_hash && linked->Program->nir)
         memcpy(&stage_hash, linked->Program->nir->info.source_blake3, sizeof(stage_hash));
      hash = hash * 31 + stage_hash;
   }
   return hash;
}

uint64_t
vprof_labels_program(const struct gl_context *gl, const struct gl_program *stage)
{
   if (!stage)
      return 0;
   return vprof_trace_name(
      stage->shader_program ? &gl->Shared->ShaderObjects : &gl->Shared->Programs, stage->Id);
}

static void
note_program(struct vprof_context *ctx, const struct gl_program *stage)
{
   struct vprof_program_record record = {.name = vprof_labels_program(ctx->gl, stage)};

   /* A stage can outlive its program, as when Mesa draws a glBitmap that it had put off. */
   if (stage->shader_program && stage->Id &&
       _mesa_HashLookupLocked(&ctx->gl->Shared->ShaderObjects, stage->Id) ==
          stage->shader_program) {
      record.hash = vprof_labels_source_hash(stage->shader_program);
      record.label = intern(ctx, stage->shader_program->Label);
   }
   vprof_note_program(ctx->stream, record);
}

/* With separate programs, or one stage fixed, the fragment stage's name stands for all. */
const struct gl_program *
vprof_labels_naming_stage(const struct gl_context *gl)
{
   const struct gl_program *vertex = gl->VertexProgram._Current;
   const struct gl_program *fragment = gl->FragmentProgram._Current;

   return fragment && (fragment->Id || !vertex) ? fragment : vertex;
}

static void
note_draw_program(struct vprof_context *ctx)
{
   const struct gl_program *vertex = ctx->gl->VertexProgram._Current;
   const struct gl_program *fragment = ctx->gl->FragmentProgram._Current;

   if (likely(vertex == ctx->labels.vertex && fragment == ctx->labels.fragment))
      return;
   ctx->labels.vertex = vertex;
   ctx->labels.fragment = fragment;

   if (vertex || fragment)
      note_program(ctx, vprof_labels_naming_stage(ctx->gl));
}

static void
note_shader_program(struct vprof_context *ctx)
{
   if (!ctx->labels.compiling && ctx->call.function != VPROF_FUNCTION_link_shader)
      ctx->call.flags |= VPROF_CALL_NO_PROGRAM;
   ctx->labels.compiling = false;
}

static void
note_target(struct vprof_context *ctx)
{
   const struct gl_framebuffer *fb = ctx->gl->DrawBuffer;

   if (likely(ctx->labels.target_recorded) || !fb)
      return;
   ctx->labels.target_recorded = true;
   vprof_note_target(ctx->stream, (struct vprof_target_record){
                                     vprof_trace_name(&ctx->gl->Shared->FrameBuffers, fb->Name),
                                     fb->Width, fb->Height, intern(ctx, fb->Label)});
}

static struct vprof_object_record
describe_gl_object(struct vprof_context *ctx, const struct vprof_scope *scope)
{
   struct vprof_object_record record = {.kind = vprof_scope_object_kind(scope)};
   const struct gl_shared_state *shared = ctx->gl->Shared;

   if (record.kind == VPROF_OBJECT_BUFFER) {
      const struct gl_buffer_object *buffer = scope->object;
      record.name = vprof_trace_name(&shared->BufferObjects, buffer->Name) + 1;
      record.label = intern(ctx, buffer->Label);
      record.width = (uint64_t)buffer->Size;
   } else if (record.kind == VPROF_OBJECT_TEXTURE) {
      const struct gl_texture_object *texture = scope->object;
      record.name = vprof_trace_name(&shared->TexObjects, texture->Name) + 1;
      record.label = intern(ctx, texture->Label);
      if (texture->pt) {
         record.width = texture->pt->width0;
         record.height = texture->pt->height0;
         record.depth = (uint64_t)texture->pt->depth0 * texture->pt->array_size;
      }
   } else {
      const struct gl_framebuffer *fb = scope->object;
      record.name = vprof_trace_name(&shared->FrameBuffers, fb->Name) + 1;
      record.label = intern(ctx, fb->Label);
      record.width = fb->Width;
      record.height = fb->Height;
   }
   return record;
}

static void
note_object(struct vprof_context *ctx)
{
   const struct vprof_scope *scope = ctx->call.scope;
   const struct pipe_resource *resource = ctx->call.resource;

   if (scope && scope->object) {
      vprof_note_object(ctx->stream, describe_gl_object(ctx, scope));
   } else if (resource) {
      vprof_note_object(
         ctx->stream,
         (struct vprof_object_record){
            .kind = resource->target == PIPE_BUFFER ? VPROF_OBJECT_BUFFER : VPROF_OBJECT_TEXTURE,
            .width = resource->width0,
            .height = resource->height0,
            .depth = (uint64_t)resource->depth0 * resource->array_size,
         });
   }
}

/* glretrace marks no swap, which would otherwise pass for the call before it. */
static bool
is_part_of_swap(const struct vprof_context *ctx, enum vprof_kind kind)
{
   enum vprof_activity activity = ctx->call.scope ? ctx->call.scope->activity : VPROF_ACTIVITY_NONE;

   return activity == VPROF_ACTIVITY_SWAP || kind == VPROF_KIND_PRESENT ||
          ctx->call.reason == VPROF_REASON_SWAP;
}

static void
end_marker(struct vprof_labels *labels)
{
   labels->marker_recorded &= !labels->gl_call;
   labels->gl_call = 0;
}

/* Besides the trace's, glretrace flushes as it changes context or thread, and finishes at the end.
 */
enum vprof_activity
vprof_labels_attribute(struct vprof_context *ctx, enum vprof_activity activity)
{
   struct vprof_labels *labels = &ctx->labels;
   bool finishes = activity == VPROF_ACTIVITY_FINISH;

   if ((!finishes && activity != VPROF_ACTIVITY_FLUSH) || likely(!p_atomic_read(&replaying)))
      return activity;

   bool is_marked = labels->gl_call && !labels->has_flushed &&
                    !strcmp(labels->gl_name, finishes ? "glFinish" : "glFlush");
   labels->has_flushed = true;
   if (is_marked)
      return activity;

   end_marker(labels);
   if (finishes)
      return VPROF_ACTIVITY_REPLAYER_FINISH;
   /* GLX begins a swap with a glFlush of its own, which glthread takes to another thread. */
   return vprof_thread.swap_depth || ctx->gl->GLThread.enabled ? activity
                                                               : VPROF_ACTIVITY_REPLAYER_FLUSH;
}

static void
note_marker(struct vprof_context *ctx, enum vprof_kind kind)
{
   struct vprof_labels *labels = &ctx->labels;

   if (labels->gl_call && is_part_of_swap(ctx, kind))
      end_marker(labels);

   if (!labels->marker_recorded) {
      labels->marker_recorded = true;
      uint64_t name = labels->gl_call ? intern(ctx, labels->gl_name) : 0;
      vprof_note_marker(ctx->stream, (struct vprof_marker_record){labels->gl_call, name});
   }
}

static void
note_thread(struct vprof_context *ctx)
{
   char name[16] = "";

   prctl(PR_GET_NAME, name);
   ctx->labels.thread = ctx->thread;
   vprof_note_thread(ctx->stream,
                     (struct vprof_thread_record){syscall(SYS_gettid), intern(ctx, name)});
}

void
vprof_labels_note(struct vprof_context *ctx, enum vprof_kind kind)
{
   struct vprof_labels *labels = &ctx->labels;

   if (kind == VPROF_KIND_DRAW) {
      note_target(ctx);
      note_draw_program(ctx);
   } else if (kind == VPROF_KIND_CLEAR) {
      note_target(ctx);
   } else if (kind == VPROF_KIND_SHADER) {
      note_shader_program(ctx);
   } else if (kind == VPROF_KIND_DISPATCH && ctx->gl->ComputeProgram._Current) {
      forget_program(labels);
      note_program(ctx, ctx->gl->ComputeProgram._Current);
   }

   if (unlikely(labels->thread != ctx->thread))
      note_thread(ctx);
   if (unlikely(!labels->group_recorded)) {
      labels->group_recorded = true;
      vprof_note_group(ctx->stream, (struct vprof_group_record){intern(ctx, labels->group_path)});
   }
   if (unlikely(labels->gl_call || !labels->marker_recorded))
      note_marker(ctx, kind);
   if (unlikely(ctx->call.scope || ctx->call.resource))
      note_object(ctx);
}

/* They read "1234 glDrawArrays(GL_POINTS, ...", perhaps with "@thread " after the number. */
bool
vprof_labels_take_marker(struct vprof_context *ctx, const char *text, size_t length)
{
   struct vprof_labels *labels = &ctx->labels;
   const char *end = text + length;
   const char *at = text;
   uint64_t number = 0;

   for (; at < end && isdigit((unsigned char)*at); at++)
      number = number * 10 + (uint64_t)(*at - '0');
   if (at == text || at == end || *at != ' ')
      return false;
   if (end - at > 1 && at[1] == '@')
      at = memchr(at + 1, ' ', (size_t)(end - at - 1));
   if (!at)
      return false;

   const char *name = ++at;
   while (at < end && (isalnum((unsigned char)*at) || *at == '_'))
      at++;
   if (at - name < 2 || memcmp(name, "gl", 2) != 0 || at == end || *at != '(')
      return false;

   size_t name_length = MIN2((size_t)(at - name), sizeof(labels->gl_name) - 1);
   memcpy(labels->gl_name, name, name_length);
   labels->gl_name[name_length] = '\0';
   labels->gl_call = number + 1;
   labels->marker_recorded = labels->has_flushed = false;
   p_atomic_set(&replaying, true);
   vprof_trace_names_read(&labels->trace_names, ctx->gl, labels->gl_name, at + 1,
                          (size_t)(end - at - 1), length >= MAX_DEBUG_MESSAGE_LENGTH - 1);
   return true;
}

void
vprof_hook_compile(struct vprof_context *ctx, const struct gl_program *program)
{
   /* Also because a new program may sit at a deleted one's address. */
   forget_program(&ctx->labels);

   if (ctx->level >= VPROF_LEVEL_CALLS) {
      note_program(ctx, program);
      ctx->labels.compiling = true;
   }
}

void
vprof_hook_label_changed(struct vprof_context *ctx)
{
   forget_program(&ctx->labels);
}

void
vprof_hook_push_group(struct vprof_context *ctx, const char *name, int length)
{
   struct vprof_labels *labels = &ctx->labels;

   if (labels->group_depth++ >= VPROF_MAX_GROUP_DEPTH)
      return;

   size_t start = labels->group_ends[labels->group_depth - 1];
   snprintf(labels->group_path + start, sizeof(labels->group_path) - start, "%s%.*s",
            start ? "/" : "", length, name);
   labels->group_ends[labels->group_depth] = (uint16_t)strlen(labels->group_path);
   labels->group_recorded = false;
}

void
vprof_hook_pop_group(struct vprof_context *ctx)
{
   struct vprof_labels *labels = &ctx->labels;

   labels->group_depth -= labels->group_depth > 0;
   if (labels->group_depth >= VPROF_MAX_GROUP_DEPTH)
      return;
   labels->group_path[labels->group_ends[labels->group_depth]] = '\0';
   labels->group_recorded = false;
}

/* SPDX-License-Identifier: MIT */

#include "vprof_sources.h"

#include "main/mtypes.h"
#include "main/shader_types.h"
#include "util/ralloc.h"

#include "gallium/core/vprof_compat.h"
#include "gallium/core/vprof_describe.h"
#include "gallium/core/vprof_desired_state.h"
#include "gallium/core/vprof_programs.h"
#include "gallium/core/vprof_trace_names.h"
#include "vprof_store.h"

/* Past this, a program's sources are had only by a capture that is running as it is linked. */
#define MAX_KEPT_BYTES ((size_t)64 << 20)

struct kept_source {
   vprof_gl_stage stage;
   char *text; /* or NULL */
};

/* Belongs to the program's link data, and is freed with it. */
struct kept_program {
   struct list_head link;
   const void *share_group;
   uint64_t name, hash;
   size_t bytes;
   unsigned count;
   struct kept_source sources[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct list_head programs = {&programs, &programs};
static size_t kept_bytes;

void
vprof_sources_lock(void)
{
   pthread_mutex_lock(&lock);
}

void
vprof_sources_unlock(void)
{
   pthread_mutex_unlock(&lock);
}

/* The texts are not its ralloc children, which would be freed before it has left the list. */
static void
forget(void *data)
{
   struct kept_program *program = data;

   vprof_sources_lock();
   list_del(&program->link);
   kept_bytes -= program->bytes;
   vprof_sources_unlock();

   for (unsigned i = 0; i < program->count; i++)
      free(program->sources[i].text);
}

/* The frame is unknown for a program that was linked before. */
static void
store_source(struct vprof_store *store, const struct kept_program *program, unsigned index,
             uint64_t frame, const char *text)
{
   struct vprof_item_record item = {
      .kind = VPROF_ITEM_SHADER,
      .frame = frame + 1,
      .x = program->hash,
      .object = program->name,
      .level = index,
   };

   vprof_store_put(store, item, _mesa_shader_stage_to_string(program->sources[index].stage), text,
                   text ? strlen(text) : 0);
}

/* What was linked is what was compiled, though the shader may have been given new text since. */
static const char *
source_of(const struct gl_shader *shader)
{
   return shader->FallbackSource ? shader->FallbackSource : shader->Source;
}

void
vprof_sources_keep(const struct gl_context *gl, const struct gl_shader_program *linked,
                   const struct vprof_context_info *info, uint64_t frame)
{
   struct kept_program *program =
      linked->data->LinkStatus
         ? rzalloc_size(linked->data,
                        sizeof(*program) + linked->NumShaders * sizeof(struct kept_source))
         : NULL;

   if (!program)
      return;
   program->share_group = gl->Shared;
   program->name = vprof_trace_name(&gl->Shared->ShaderObjects, linked->Name);
   program->hash = vprof_program_hash(linked);
   program->count = linked->NumShaders;

   vprof_sources_lock();
   for (unsigned i = 0; i < program->count; i++) {
      const char *text = source_of(linked->Shaders[i]);

      program->sources[i].stage = linked->Shaders[i]->Stage;
      program->sources[i].text = text && kept_bytes < MAX_KEPT_BYTES ? strdup(text) : NULL;
      program->bytes += program->sources[i].text ? strlen(text) : 0;
   }
   kept_bytes += program->bytes;
   list_addtail(&program->link, &programs);
   ralloc_set_destructor(program, forget);
   vprof_sources_unlock();

   /* The newest desired state counts, since the list may already have been stored under it. */
   struct vprof_desired_state desired = {0};
   vprof_desired_state_refresh(&desired);

   struct vprof_recording *capture = desired.recordings[VPROF_ROLE_CAPTURE];
   struct vprof_store *store = info && desired.contents & VPROF_CONTENT_SHADERS && capture &&
                                     capture->options.level != VPROF_LEVEL_OFF
                                  ? vprof_store_create(capture, info->id ^ capture->salt)
                                  : NULL;
   for (unsigned i = 0; store && i < program->count; i++)
      store_source(store, program, i, frame, source_of(linked->Shaders[i]));
   vprof_store_destroy(store);
   vprof_desired_state_finish(&desired);
}

void
vprof_sources_list(struct vprof_recording *recording, const struct vprof_context_info *info)
{
   struct vprof_stream *stream = vprof_describe_begin(recording, info);

   if (!stream)
      return;
   vprof_sources_lock();
   list_for_each_entry (struct kept_program, program, &programs, link) {
      if (program->share_group == info->share_group)
         vprof_note_linked(stream, (struct vprof_linked_record){program->name, program->hash});
   }
   vprof_sources_unlock();
   vprof_describe_end(stream);
}

void
vprof_sources_store_all(struct vprof_recording *recording, const struct vprof_context_info *info)
{
   struct vprof_store *store = vprof_store_create(recording, info->id ^ recording->salt);

   vprof_sources_lock();
   list_for_each_entry (struct kept_program, program, &programs, link) {
      if (!store || program->share_group != info->share_group)
         continue;
      for (unsigned i = 0; i < program->count; i++)
         store_source(store, program, i, UINT64_MAX, program->sources[i].text);
   }
   vprof_sources_unlock();
   vprof_store_destroy(store);
}

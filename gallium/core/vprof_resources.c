/* SPDX-License-Identifier: MIT */

#include "vprof_resources.h"

#include <pthread.h>
#include <stdatomic.h>

#include "util/format/u_format.h"
#include "util/hash_table.h"
#include "util/u_math.h"

/* Backtraces of where resources are made may take this long, and then this part of the time. */
#define FREE_BACKTRACES_NS (20 * VPROF_MS)
#define BACKTRACE_SHARE    200

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct hash_table *table;
static uint64_t last_id;
static _Atomic uint64_t live_bytes, peak_bytes;

void
vprof_resources_lock(void)
{
   pthread_mutex_lock(&mutex);
}

void
vprof_resources_unlock(void)
{
   pthread_mutex_unlock(&mutex);
}

static uint64_t
size_of(const struct pipe_resource *resource)
{
   uint64_t bytes = 0;

   if (resource->target == PIPE_BUFFER)
      return resource->width0;
   for (unsigned level = 0; level <= resource->last_level; level++) {
      bytes +=
         (uint64_t)util_format_get_stride(resource->format, u_minify(resource->width0, level)) *
         util_format_get_nblocksy(resource->format, u_minify(resource->height0, level)) *
         u_minify(resource->depth0, level);
   }
   return bytes * MAX2(resource->array_size, 1) * MAX2(resource->nr_samples, 1);
}

static struct vprof_resource *
add(const struct pipe_resource *resource)
{
   struct vprof_resource *entry = calloc(1, sizeof(*entry));

   if (!entry || !_mesa_hash_table_insert(table, resource, entry)) {
      free(entry);
      return NULL;
   }
   entry->id = ++last_id;
   entry->bytes = size_of(resource);
   live_bytes += entry->bytes;
   peak_bytes = vprof_max(peak_bytes, live_bytes);
   return entry;
}

struct vprof_resource *
vprof_resource_of(const struct pipe_resource *resource)
{
   vprof_resources_lock();
   table = table ? table : _mesa_pointer_hash_table_create(NULL);

   const struct hash_entry *found = table ? _mesa_hash_table_search(table, resource) : NULL;
   struct vprof_resource *entry = found ? found->data : table ? add(resource) : NULL;
   vprof_resources_unlock();
   return entry;
}

uint64_t
vprof_resource_forget(const struct pipe_resource *resource)
{
   uint64_t id = 0;

   vprof_resources_lock();
   struct hash_entry *found = table ? _mesa_hash_table_search(table, resource) : NULL;
   if (found) {
      struct vprof_resource *entry = found->data;

      id = entry->id;
      live_bytes -= entry->bytes;
      _mesa_hash_table_remove(table, found);
      free(entry);
   }
   vprof_resources_unlock();
   return id;
}

static uint64_t
intern(struct vprof_tracer *tracer, const char *text)
{
   return vprof_strings_intern(&tracer->labels.strings, tracer->labels.stream, text);
}

static uint64_t
intern_binding(struct vprof_tracer *tracer, unsigned bind)
{
   static const struct {
      unsigned bits;
      const char *word;
   } words[] = {
      {PIPE_BIND_DISPLAY_TARGET | PIPE_BIND_SCANOUT, "window"},
      {PIPE_BIND_SAMPLER_VIEW, "texture"},
      {PIPE_BIND_RENDER_TARGET, "target"},
      {PIPE_BIND_DEPTH_STENCIL, "depth"},
      {PIPE_BIND_VERTEX_BUFFER, "vertices"},
      {PIPE_BIND_INDEX_BUFFER, "indices"},
      {PIPE_BIND_CONSTANT_BUFFER, "uniforms"},
      {PIPE_BIND_STREAM_OUTPUT, "feedback"},
      {PIPE_BIND_SHADER_BUFFER | PIPE_BIND_SHADER_IMAGE, "storage"},
      {PIPE_BIND_COMMAND_ARGS_BUFFER, "indirect"},
      {PIPE_BIND_QUERY_BUFFER | PIPE_BIND_CUSTOM, "query"},
      {PIPE_BIND_SHARED, "shared"},
   };
   char text[128] = "", *end = text;

   for (unsigned i = 0; i < ARRAY_SIZE(words); i++) {
      if (bind & words[i].bits)
         end = stpcpy(stpcpy(end, end == text ? "" : " "), words[i].word);
   }
   return intern(tracer, text);
}

static void
describe(struct vprof_tracer *tracer, const struct pipe_resource *resource,
         struct vprof_resource *entry, bool is_new)
{
   bool is_buffer = resource->target == PIPE_BUFFER;

   entry->described_in = tracer->epoch;
   vprof_note_resource(
      tracer->labels.stream,
      (struct vprof_resource_record){
         .id = entry->id,
         .kind = is_buffer ? VPROF_OBJECT_BUFFER : VPROF_OBJECT_TEXTURE,
         .format = is_buffer ? 0 : intern(tracer, util_format_short_name(resource->format)),
         .binding = intern_binding(tracer, resource->bind),
         .width = resource->width0,
         .height = resource->height0,
         .depth = (uint64_t)resource->depth0 * resource->array_size,
         .levels = resource->last_level + 1u,
         .samples = resource->nr_samples,
         .bytes = entry->bytes,
         .maker = intern(tracer, entry->maker),
         .is_new = is_new,
         .live_bytes = live_bytes,
         .peak_bytes = peak_bytes,
      });
}

void
vprof_resource_note_made(struct vprof_tracer *tracer, const struct pipe_resource *resource,
                         struct vprof_resource *entry)
{
   if (!tracer->labels.stream)
      return;

   uint64_t now_ns = vprof_guest_now().ns;
   if (tracer->next_made_stack_ns < now_ns + FREE_BACKTRACES_NS * BACKTRACE_SHARE) {
      tracer->next_made_stack_ns = vprof_max(tracer->next_made_stack_ns, now_ns) +
                                   vprof_tracer_note_stack(tracer) * BACKTRACE_SHARE;
   }
   describe(tracer, resource, entry, true);
}

void
vprof_resource_note_freed(struct vprof_tracer *tracer, uint64_t id)
{
   if (tracer->labels.stream && id)
      vprof_note_freed(tracer->labels.stream, (struct vprof_freed_record){id, live_bytes});
}

void
vprof_resource_note_use(struct vprof_tracer *tracer, const struct pipe_resource *resource,
                        struct vprof_resource *entry)
{
   if (!tracer->labels.stream)
      return;
   if (entry->described_in != tracer->epoch)
      describe(tracer, resource, entry, false);
   vprof_note_uses(tracer->labels.stream, (struct vprof_uses_record){entry->id});
}

/* SPDX-License-Identifier: MIT */

#include "encoder.h"

#include "common/base/vprof_value.h"
#include "util/intern.h"
#include "util/numbering.h"

/* A process with nothing to sample still says now and then that it was watched. */
#define IDLE_NEWS_NS (250 * VPROF_MS)
/* A long run meets ever more stacks, so after this many frames the numbers start afresh. */
#define MOST_NUMBERED 32768

struct held {
   uint64_t time_ns; /* first, for sorting */
   struct vprof_cpu_sample_record record;
};

static bool
push(void *data, enum vprof_lane lane, const uint8_t *block, uint32_t size)
{
   struct vprof_encoder *encoder = data;

   return vprof_ring_push(&encoder->ring, &encoder->head, lane, block, size);
}

static void
start_afresh(struct vprof_encoder *encoder, uint64_t time_ns)
{
   GHashTable *tables[] = {encoder->modules, encoder->symbols, encoder->frames, encoder->threads};
   const struct vprof_sampling *shared = encoder->shared;

   for (unsigned i = 0; i < G_N_ELEMENTS(tables); i++)
      g_hash_table_remove_all(tables[i]);
   encoder->generation = shared->generation;
   encoder->stream.lost_context = false;
   vprof_put_sampler(
      &encoder->stream, (vprof_cpu_time){time_ns},
      (struct vprof_sampler_record){encoder->instance, shared->method, shared->period_ns});
}

void
vprof_encoder_init(struct vprof_encoder *encoder, struct vprof_sampling *shared)
{
   GHashTable **tables[] = {&encoder->modules, &encoder->symbols, &encoder->frames,
                            &encoder->threads};

   encoder->shared = shared;
   encoder->ring_memory = (struct iovec){shared->ring_memory, sizeof(shared->ring_memory)};
   vprof_ring_init(&encoder->ring, &encoder->ring_memory, 1);
   encoder->instance = vprof_stream_new_id();
   for (unsigned i = 0; i < G_N_ELEMENTS(tables); i++)
      *tables[i] = vprof_numbering_create();
   encoder->held = g_array_new(false, false, sizeof(struct held));
   vprof_stream_init(&encoder->stream, shared->is_host ? VPROF_LANE_HOST_CPU : VPROF_LANE_GUEST_CPU,
                     push, encoder);
   start_afresh(encoder, vprof_monotonic_ns());
}

static uint64_t
put_module(struct vprof_encoder *encoder, const struct vprof_mapped_file *file)
{
   struct vprof_numbered module = {.owner = file};

   if (vprof_number(encoder->modules, &module)) {
      g_autofree char *key =
         g_strconcat(file->elf ? vprof_elf_build_id(file->elf) : "-", " ", file->path, NULL);
      vprof_stream_put_text(&encoder->stream, VPROF_RECORD_MODULE,
                            (uint64_t[]){module.number, file->role}, 2, key, strlen(key));
   }
   return module.number;
}

static uint64_t
put_frame(struct vprof_encoder *encoder, uint64_t caller, struct vprof_location location)
{
   const struct vprof_mapped_file *file = location.file;
   struct vprof_numbered frame = {file, location.address, .second = caller},
                         symbol = {.owner = file};

   if (!vprof_number(encoder->frames, &frame))
      return frame.number;

   const char *name =
      file->elf ? vprof_elf_function(file->elf, location.address, &symbol.first) : NULL;
   /* No debug file will name these: generated code, the kernel, or the inside of the vDSO. */
   if (!name && *file->path == '[')
      name = file->path;
   if (vprof_number(encoder->symbols, &symbol))
      vprof_stream_put_text(&encoder->stream, VPROF_RECORD_SYMBOL,
                            (uint64_t[]){symbol.number, put_module(encoder, file), symbol.first}, 3,
                            name ? name : "", name ? strlen(name) : 0);
   vprof_note_stack_frame(&encoder->stream,
                          (struct vprof_stack_frame_record){frame.number, caller, symbol.number,
                                                            location.address - symbol.first});
   return frame.number;
}

/* One that changes its name gets a new number. */
static uint64_t
put_thread(struct vprof_encoder *encoder, const struct vprof_watched_thread *thread)
{
   struct vprof_numbered key = {vprof_intern_string(thread->name), (uint64_t)thread->id,
                                .second = thread->uses_gl};

   if (vprof_number(encoder->threads, &key))
      vprof_stream_put_text(&encoder->stream, VPROF_RECORD_CPU_THREAD,
                            (uint64_t[]){key.number, key.first, key.second}, 3, thread->name,
                            strlen(thread->name));
   return key.number;
}

void
vprof_encoder_add(struct vprof_encoder *encoder, const struct vprof_raw_sample *sample,
                  const struct vprof_watched_thread *thread, const struct vprof_location *locations,
                  unsigned count)
{
   static struct vprof_mapped_file kernel = {"[kernel]", .role = VPROF_MODULE_NO_FILE};
   static struct vprof_mapped_file unknown = {"[unknown]", .role = VPROF_MODULE_NO_FILE};
   struct held held = {sample->time_ns, {put_thread(encoder, thread), 0, sample->periods - 1}};

   while (count--)
      held.record.frame = put_frame(encoder, held.record.frame, locations[count]);
   if (sample->in_kernel || !held.record.frame)
      held.record.frame =
         put_frame(encoder, held.record.frame,
                   (struct vprof_location){sample->in_kernel ? &kernel : &unknown, 0});
   g_array_append_val(encoder->held, held);
}

void
vprof_encoder_end_round(struct vprof_encoder *encoder, uint64_t time_ns,
                        struct vprof_sampled_record news, bool is_last)
{
   struct vprof_stream *stream = &encoder->stream;
   GArray *held = encoder->held;
   bool restates =
      stream->lost_context || encoder->generation != encoder->shared->generation ||
      MAX(g_hash_table_size(encoder->frames), g_hash_table_size(encoder->threads)) > MOST_NUMBERED;

   if (!held->len && !news.lost && !restates && !is_last &&
       time_ns - encoder->reached_ns < IDLE_NEWS_NS)
      return;

   g_array_sort(held, vprof_value_compare);
   for (unsigned i = 0; i < held->len; i++) {
      const struct held *sample = &g_array_index(held, struct held, i);
      vprof_put_cpu_sample(stream, (vprof_cpu_time){sample->time_ns}, sample->record);
   }
   g_array_set_size(held, 0);
   encoder->reached_ns = time_ns;
   vprof_put_sampled(stream, (vprof_cpu_time){time_ns}, news);
   if (restates)
      start_afresh(encoder, time_ns);
   vprof_stream_commit(stream);
}

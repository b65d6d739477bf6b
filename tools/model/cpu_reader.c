/* SPDX-License-Identifier: MIT */

#include "cpu_reader.h"

#include "anonymous.h"
#include "util/intern.h"

struct lane {
   uint64_t first_ns; /* first, for sorting */
   const struct vprof_recorded_context *carrier;
};

static enum vprof_lane
lane_of(enum vprof_cpu_side side)
{
   return side == VPROF_CPU_HOST ? VPROF_LANE_HOST_CPU : VPROF_LANE_GUEST_CPU;
}

/* The host's samples go with one of each client's contexts. */
static bool
carries(const struct vprof_recorded_context *carrier, const struct vprof_recorded_context *context,
        enum vprof_cpu_side side)
{
   if (!vprof_context_has_lane(carrier, lane_of(side)))
      return false;
   if (side == VPROF_CPU_GUEST)
      return context->guest.present && vprof_is_same_process(carrier, context);
   return context->host.present && carrier->guest.present == context->guest.present &&
          vprof_side_info(&carrier->host, "client") == vprof_side_info(&context->host, "client");
}

static int
last_first(const void *a, const void *b)
{
   return vprof_value_compare(b, a);
}

/* The place for what has a number. NULL if that is more than a sampler gives out. */
static void *
place(GArray *table, uint64_t number)
{
   if (number >= VPROF_MAX_STACK_FRAMES)
      return NULL;
   if (number >= table->len)
      g_array_set_size(table, (unsigned)number + 1);
   return table->data + number * g_array_get_element_size(table);
}

static void
read_module(struct vprof_cpu_reader *reader, const struct vprof_record *record)
{
   struct vprof_symbol *module = place(reader->modules, record->module.number);

   if (module)
      *module = (struct vprof_symbol){vprof_module_find(record->text, record->text_length),
                                      .role = (enum vprof_module_role)record->module.role};
}

/* A name that the sampler lacked may have been found since. */
static void
read_symbol(struct vprof_cpu_reader *reader, const struct vprof_record *record)
{
   const struct vprof_symbol *module = place(reader->modules, record->symbol.module);
   struct vprof_symbol *symbol = place(reader->symbols, record->symbol.number);

   if (!symbol || !module || !module->module)
      return;
   *symbol = *module;
   symbol->start = record->symbol.start;
   symbol->name = record->text_length ? vprof_intern(record->text, record->text_length)
                                      : vprof_module_site(symbol->module, symbol->start)->function;
   symbol->is_named = symbol->name;
   if (!symbol->name)
      symbol->name = vprof_module_stand_in(symbol->module, symbol->start);
}

static const struct vprof_stack_frame *
frame_at(struct vprof_cpu_reader *reader, uint64_t number)
{
   return number < reader->frames->len
             ? g_array_index(reader->frames, const struct vprof_stack_frame *, number)
             : NULL;
}

static void
read_frame(struct vprof_cpu_reader *reader, const struct vprof_stack_frame_record *record)
{
   const struct vprof_stack_frame *caller = frame_at(reader, record->caller);
   const struct vprof_stack_frame **frame = place(reader->frames, record->number);
   const struct vprof_symbol *symbol = place(reader->symbols, record->symbol);

   if (frame && symbol && symbol->name &&
       (caller ? caller->depth < VPROF_MAX_STACK_DEPTH : !record->caller))
      *frame = vprof_stack_frame(caller, symbol, symbol->start + record->offset, reader->side);
}

static void
read_thread(struct vprof_cpu_reader *reader, const struct vprof_record *record)
{
   struct vprof_cpu_thread *thread = place(reader->threads, record->cpu_thread.number);

   if (thread)
      *thread = (struct vprof_cpu_thread){
         record->cpu_thread.id,
         vprof_anonymous_thread(vprof_intern(record->text, record->text_length)),
         record->cpu_thread.uses_gl};
}

static void
read_sampler(struct vprof_cpu_reader *reader, const struct vprof_record *record)
{
   GArray *tables[] = {reader->threads, reader->modules, reader->symbols, reader->frames};

   for (unsigned i = 0; i < G_N_ELEMENTS(tables); i++)
      g_array_set_size(tables[i], 0);
   if (record->sampler.instance != reader->sampler.instance ||
       record->time_ns > reader->until_ns + VPROF_S)
      reader->since_ns = record->time_ns;
   reader->sampler = record->sampler;
}

/* Its first records may be of things that were stated to another reader. */
static void
read_sample(struct vprof_cpu_reader *reader, const struct vprof_record *record)
{
   const struct vprof_cpu_thread *thread = place(reader->threads, record->cpu_sample.thread);

   if (!thread || !thread->name)
      return;
   reader->stack = frame_at(reader, record->cpu_sample.frame);
   reader->thread = *thread;
   reader->time_ns = reader->until_ns = record->time_ns;
   reader->cpu_ns = MIN(reader->sampler.period_ns, VPROF_S) *
                    (1 + MIN(record->cpu_sample.extra_periods, UINT16_MAX));
}

static void
read_record(struct vprof_cpu_reader *reader, const struct vprof_record *record)
{
   if (record->type == VPROF_RECORD_CPU_SAMPLE)
      read_sample(reader, record);
   else if (record->type == VPROF_RECORD_STACK_FRAME)
      read_frame(reader, &record->stack_frame);
   else if (record->type == VPROF_RECORD_SYMBOL)
      read_symbol(reader, record);
   else if (record->type == VPROF_RECORD_MODULE)
      read_module(reader, record);
   else if (record->type == VPROF_RECORD_CPU_THREAD)
      read_thread(reader, record);
   else if (record->type == VPROF_RECORD_SAMPLER)
      read_sampler(reader, record);
   else if (record->type == VPROF_RECORD_SAMPLED && reader->since_ns)
      reader->until_ns = record->time_ns;
}

void
vprof_cpu_reader_step(struct vprof_cpu_reader *reader)
{
   GArray *lanes = reader->lanes;

   for (reader->stack = NULL; !reader->stack && (!reader->cursor.ended || lanes->len);) {
      if (reader->cursor.ended) {
         vprof_cursor_finish(&reader->cursor);
         vprof_context_read(g_array_index(lanes, struct lane, lanes->len - 1).carrier,
                            lane_of(reader->side), &reader->cursor);
         g_array_set_size(lanes, lanes->len - 1);
      } else {
         read_record(reader, &reader->cursor.record);
         vprof_cursor_step(&reader->cursor);
      }
   }
}

static struct lane
describe_lane(const struct vprof_recorded_context *carrier, enum vprof_cpu_side side)
{
   struct vprof_cursor cursor;

   vprof_context_read(carrier, lane_of(side), &cursor);
   while (!cursor.ended && !cursor.record.time_ns)
      vprof_cursor_step(&cursor);
   vprof_cursor_finish(&cursor);
   return (struct lane){cursor.record.time_ns, carrier};
}

bool
vprof_cpu_reader_init(struct vprof_cpu_reader *reader, const struct vprof_recorded_context *context,
                      enum vprof_cpu_side side)
{
   const GPtrArray *carriers = context->profile->carriers;
   g_autoptr(GArray) lanes = g_array_new(false, false, sizeof(struct lane));

   *reader = (struct vprof_cpu_reader){.side = side, .cursor.ended = true};
   for (unsigned i = 0; i < carriers->len; i++) {
      if (carries(carriers->pdata[i], context, side))
         g_array_append_vals(lanes, (struct lane[]){describe_lane(carriers->pdata[i], side)}, 1);
   }
   if (!lanes->len)
      return false;

   g_array_sort(lanes, last_first);
   reader->lanes = g_steal_pointer(&lanes);
   reader->threads = g_array_new(false, true, sizeof(struct vprof_cpu_thread));
   reader->modules = g_array_new(false, true, sizeof(struct vprof_symbol));
   reader->symbols = g_array_new(false, true, sizeof(struct vprof_symbol));
   reader->frames = g_array_new(false, true, sizeof(const struct vprof_stack_frame *));
   vprof_cpu_reader_step(reader);
   return true;
}

void
vprof_cpu_reader_finish(struct vprof_cpu_reader *reader)
{
   GArray *arrays[] = {reader->lanes, reader->threads, reader->modules, reader->symbols,
                       reader->frames};

   for (unsigned i = 0; reader->lanes && i < G_N_ELEMENTS(arrays); i++)
      g_array_unref(arrays[i]);
   vprof_cursor_finish(&reader->cursor);
}

static void
add_lane(struct vprof_cpu_sampling *sampling, const struct vprof_recorded_context *carrier,
         enum vprof_lane lane)
{
   struct vprof_cursor cursor;
   const struct vprof_record *record = &cursor.record;
   const size_t key_length = strlen(VPROF_NOT_SAMPLED_KEY);

   for (vprof_context_read(carrier, lane, &cursor); !cursor.ended; vprof_cursor_step(&cursor)) {
      sampling->taken += record->type == VPROF_RECORD_CPU_SAMPLE;
      if (record->type == VPROF_RECORD_SAMPLER &&
          record->sampler.method <= VPROF_CPU_METHOD_TIMER) {
         sampling->method = (enum vprof_cpu_method)record->sampler.method;
         sampling->period_ns = record->sampler.period_ns;
      } else if (record->type == VPROF_RECORD_SAMPLED) {
         sampling->lost += record->sampled.lost;
         sampling->timer_threads = MAX(sampling->timer_threads, record->sampled.timer_threads);
         sampling->threads_left_out =
            MAX(sampling->threads_left_out, record->sampled.threads_left_out);
      } else if (record->type == VPROF_RECORD_INFO && record->text_length > key_length &&
                 !memcmp(record->text, VPROF_NOT_SAMPLED_KEY, key_length)) {
         sampling->why_not =
            vprof_intern(record->text + key_length, record->text_length - key_length);
      }
   }
   vprof_cursor_finish(&cursor);
}

struct vprof_cpu_sampling
vprof_cpu_sampling(const struct vprof_recorded_context *context, enum vprof_cpu_side side)
{
   const GPtrArray *carriers = context->profile->carriers;
   struct vprof_cpu_sampling sampling = {0};

   for (unsigned i = 0; i < carriers->len; i++) {
      if (carries(carriers->pdata[i], context, side))
         add_lane(&sampling, carriers->pdata[i], lane_of(side));
   }
   return sampling;
}

/* SPDX-License-Identifier: MIT */

/* Each buffer and texture that was made or transferred while calls were recorded.
 *
 * It has a GL name and label once a GL call has transferred it. Its maker is the program, the
 * window system, the driver, or Mesa and what for. Its traffic and times are sums over the calls
 * that made or transferred it in the chosen frames.
 */

#include "columns.h"
#include "model/symbols.h"

struct resource_row {
   uint64_t id, pid, run;
   const char *kind, *name, *size, *format, *binding, *maker, *stack, *where, *backtrace;
   uint64_t bytes, levels, samples;
   uint64_t made_frame, freed_frame, frames;
   uint64_t uploads, upload_bytes, readbacks, readback_bytes, traffic_bytes;
   uint64_t waits, wait_ns, guest_ns, host_ns;
   bool was_used; /* in the chosen frames */
};

#define ROW struct resource_row
static const struct vprof_column columns[] = {
   VPROF_COLUMN(pid, ID, DETAIL),
   COLUMN("resource", ID, id, KEPT),
   VPROF_COLUMN(kind, TEXT, MATCHED | DETAIL),
   VPROF_COLUMN(name, TEXT, MATCHED | OPTIONAL | KEPT),
   VPROF_COLUMN(size, TEXT, DETAIL),
   VPROF_COLUMN(bytes, BYTES, 0),
   VPROF_COLUMN(format, TEXT, MATCHED | OPTIONAL),
   VPROF_COLUMN(levels, COUNT, DETAIL),
   VPROF_COLUMN(samples, COUNT, DETAIL),
   VPROF_COLUMN(binding, TEXT, MATCHED),
   VPROF_COLUMN(maker, TEXT, MATCHED),
   VPROF_COLUMN(made_frame, ID, DETAIL),
   VPROF_COLUMN(freed_frame, ID, DETAIL),
   VPROF_COLUMN(frames, COUNT, OPTIONAL),
   VPROF_COLUMN(uploads, COUNT, 0),
   VPROF_COLUMN(upload_bytes, BYTES, DETAIL),
   VPROF_COLUMN(readbacks, COUNT, DETAIL),
   VPROF_COLUMN(readback_bytes, BYTES, DETAIL),
   VPROF_COLUMN(traffic_bytes, BYTES, 0),
   VPROF_COLUMN(waits, COUNT, DETAIL),
   VPROF_COLUMN(wait_ns, NS, 0),
   VPROF_COLUMN(guest_ns, NS, DETAIL),
   VPROF_COLUMN(host_ns, NS, DETAIL),
   VPROF_COLUMN(where, TEXT, OPTIONAL),
   VPROF_COLUMN(backtrace, TEXT, MATCHED | DETAIL),
   {0},
};

struct resources {
   GHashTable *by_id;
   GPtrArray *rows;
   /* Of the process that had most. */
   uint64_t peak_bytes, live_bytes, peak_pid;
};

static unsigned
hash_row(const void *row)
{
   return (unsigned)(((const ROW *)row)->id + 31 * ((const ROW *)row)->pid);
}

static gboolean
are_one(const void *a, const void *b)
{
   const ROW *x = a, *y = b;

   return x->id == y->id && x->pid == y->pid && x->run == y->run;
}

/* A process's contexts share their resources, so a row's parts may come in any order. */
static struct resource_row *
row_of(struct vprof_filler *filler, const struct vprof_recorded_context *context, uint64_t id)
{
   struct resources *all = filler->state;
   struct resource_row fresh = {id,
                                context->pid,
                                context->run,
                                .bytes = VPROF_NONE,
                                .made_frame = VPROF_NONE,
                                .freed_frame = VPROF_NONE,
                                .host_ns = VPROF_NONE};

   if (!all) {
      filler->state = all = g_new0(struct resources, 1);
      all->by_id = g_hash_table_new(hash_row, are_one);
      all->rows = g_ptr_array_new_with_free_func(g_free);
   }

   struct resource_row *row = g_hash_table_lookup(all->by_id, &fresh);
   if (!row) {
      row = g_memdup2(&fresh, sizeof(fresh));
      g_hash_table_add(all->by_id, row);
      g_ptr_array_add(all->rows, row);
   }
   return row;
}

static void
describe(struct resource_row *row, const struct vprof_resource_news *news)
{
   const struct vprof_resource_record *record = &news->record;
   g_autofree char *size =
      record->kind == VPROF_OBJECT_BUFFER ? NULL
      : record->depth > 1
         ? g_strdup_printf("%" G_GUINT64_FORMAT "x%" G_GUINT64_FORMAT "x%" G_GUINT64_FORMAT,
                           record->width, record->height, record->depth)
         : g_strdup_printf("%" G_GUINT64_FORMAT "x%" G_GUINT64_FORMAT, record->width,
                           record->height);

   row->kind = size ? "texture" : "buffer";
   row->size = vprof_intern_string(size);
   row->format = news->format;
   row->binding = news->binding;
   row->maker = news->maker;
   row->bytes = record->bytes;
   row->levels = record->levels;
   row->samples = MAX(record->samples, 1);
   if (record->is_new) {
      row->made_frame = news->frame;
      row->stack = news->stack;
   }
}

static void
add_news(struct vprof_filler *filler, const struct vprof_resource_news *news)
{
   struct resource_row *row = row_of(filler, news->context, news->record.id);
   struct resources *all = filler->state;

   if (news->freed)
      row->freed_frame = news->frame;
   else
      describe(row, news);

   if (news->record.peak_bytes > all->peak_bytes) {
      all->peak_bytes = news->record.peak_bytes;
      all->peak_pid = row->pid;
   }
   /* What a program frees as it exits comes after its last frame. */
   const GArray *frames = news->context->frames;
   uint64_t last =
      frames->len ? g_array_index(frames, struct vprof_frame_time, frames->len - 1).number : 0;
   if (row->pid == all->peak_pid && news->frame <= MIN(last, filler->selection->frames.last) &&
       (frames->len || !all->live_bytes))
      all->live_bytes = news->record.live_bytes;
}

static void
add_call(struct vprof_filler *filler, const struct vprof_call *call)
{
   if (!call->resource)
      return;

   struct resource_row *row = row_of(filler, call->context, call->resource);
   bool reads = call->cause == VPROF_CAUSE_READBACK && g_str_has_suffix(call->function, "_map");
   row->was_used = true;
   if (call->object && !g_str_has_prefix(call->object, "a ") && (!row->name || !reads))
      row->name = call->object;
   if (call->bytes != VPROF_NONE) {
      *(reads ? &row->readbacks : &row->uploads) += 1;
      *(reads ? &row->readback_bytes : &row->upload_bytes) += call->bytes;
      row->traffic_bytes += call->bytes;
   }
   row->waits += call->wait_ns > 0;
   row->wait_ns += call->wait_ns;
   row->guest_ns += call->guest_ns;
   vprof_value_add(&row->host_ns, call->host_ns);
}

static bool
lived_in(const struct resource_row *row, struct vprof_frame_range frames)
{
   return row->was_used || ((row->made_frame == VPROF_NONE || row->made_frame <= frames.last) &&
                            row->freed_frame >= frames.first);
}

static void
add_rows(struct vprof_filler *filler)
{
   const struct vprof_selection *selection = filler->selection;
   struct resources *all = filler->state;

   if (!all)
      return;
   if (selection->about) {
      vprof_json_put_number(selection->about, "live_bytes", all->live_bytes);
      vprof_json_put_number(selection->about, "peak_bytes", all->peak_bytes);
   }
   for (unsigned i = 0; i < all->rows->len; i++) {
      struct resource_row *row = all->rows->pdata[i];
      bool is_whole = row->made_frame <= row->freed_frame && row->freed_frame != VPROF_NONE;

      row->frames = is_whole ? row->freed_frame - row->made_frame + 1 : VPROF_NONE;
      row->where = vprof_stack_innermost(row->stack);
      row->backtrace = vprof_stack_whole(row->stack);
      if (row->kind && (selection->only_hitches ? row->was_used : lived_in(row, selection->frames)))
         vprof_view_add(filler, row);
   }
   g_hash_table_unref(all->by_id);
   g_ptr_array_unref(all->rows);
   g_free(all);
}

const struct vprof_view vprof_view_resource = {
   .meaning = "A buffer or a texture: who made it and where, how long it lived, and its traffic",
   .columns = columns,
   .row_size = sizeof(ROW),
   .profile_note = NOT_IN_PROFILES("resources"),
   .ranked = true,
   .rank_column = "traffic_bytes",
   .of_calls = true,
   .call = add_call,
   .resource = add_news,
   .finish = add_rows,
};

/* SPDX-License-Identifier: MIT */

#include "symbol_tally.h"

#define KEY_SIZE offsetof(struct vprof_symbol_row, self_ns)

/* An element of a table of times. */
struct timed {
   const void *what;
   uint64_t ns;
};

static unsigned
hash_row(const void *data)
{
   const struct vprof_symbol_row *row = data;

   return g_direct_hash(row->symbol) ^ g_direct_hash(row->thread);
}

static int
same_row(const void *a, const void *b)
{
   return !memcmp(a, b, KEY_SIZE);
}

static void
destroy_row(void *data)
{
   struct vprof_symbol_row *row = data;

   g_hash_table_unref(row->stacks);
   g_hash_table_unref(row->calls);
   g_free(row);
}

void
vprof_symbol_tally_init(struct vprof_symbol_tally *tally)
{
   *tally = (struct vprof_symbol_tally){g_hash_table_new(hash_row, same_row),
                                        g_ptr_array_new_with_free_func(destroy_row), .samples = 0};
}

void
vprof_symbol_tally_finish(struct vprof_symbol_tally *tally)
{
   g_hash_table_unref(tally->by_key);
   g_ptr_array_unref(tally->rows);
}

static GHashTable *
create_times(void)
{
   return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

static void
add_time(GHashTable *times, const void *what, uint64_t ns)
{
   struct timed *timed = g_hash_table_lookup(times, what);

   if (timed)
      timed->ns += ns;
   else
      g_hash_table_insert(times, (void *)what,
                          g_memdup2(&(struct timed){what, ns}, sizeof(*timed)));
}

/* The order settles a tie, so that a report is the same each time. */
static struct timed
longest(GHashTable *times, GCompareFunc order)
{
   struct timed best = {0};
   const struct timed *timed;
   GHashTableIter each;

   for (g_hash_table_iter_init(&each, times);
        g_hash_table_iter_next(&each, NULL, (void **)&timed);) {
      if (!best.ns || timed->ns > best.ns ||
          (timed->ns == best.ns && order(timed->what, best.what) < 0))
         best = *timed;
   }
   return best;
}

static int
by_offsets(const void *a, const void *b)
{
   const struct vprof_stack_frame *x = a, *y = b;

   for (; x && y && x->offset == y->offset; y = y->caller)
      x = x->caller;
   return x && y ? (x->offset < y->offset ? -1 : 1) : !!x - !!y;
}

static struct vprof_symbol_row *
find_row(struct vprof_symbol_tally *tally, const struct vprof_cpu_sample *sample,
         const struct vprof_stack_frame *frame)
{
   struct vprof_symbol_row key = {frame->symbol.name,
                                  frame->symbol.module->name,
                                  vprof_cpu_side_words[frame->side],
                                  vprof_layer_words[frame->layer],
                                  sample->thread->name,
                                  sample->context->pid,
                                  tally->tells_frame_thread && sample->on_frame_thread,
                                  .stack = frame,
                                  .line = VPROF_NONE};
   struct vprof_symbol_row *row = g_hash_table_lookup(tally->by_key, &key);

   if (!row) {
      key.stacks = create_times();
      key.calls = create_times();
      row = g_memdup2(&key, sizeof(key));
      g_hash_table_add(tally->by_key, row);
      g_ptr_array_add(tally->rows, row);
   }
   return row;
}

void
vprof_symbol_tally_add_self(struct vprof_symbol_tally *tally, const struct vprof_cpu_sample *sample,
                            const struct vprof_stack_frame *frame)
{
   struct vprof_symbol_row *row = find_row(tally, sample, frame);

   row->self_ns += sample->cpu_ns;
   row->samples++;
   add_time(row->stacks, frame, sample->cpu_ns);
   add_time(row->calls, sample->call, sample->cpu_ns);
}

void
vprof_symbol_tally_add_totals(struct vprof_symbol_tally *tally,
                              const struct vprof_cpu_sample *sample)
{
   tally->samples++;
   for (const struct vprof_stack_frame *frame = sample->stack; frame; frame = frame->caller) {
      struct vprof_symbol_row *row = find_row(tally, sample, frame);

      /* A function that recurses counts once. */
      row->total_ns += row->last_sample == tally->samples ? 0 : sample->cpu_ns;
      row->last_sample = tally->samples;
   }
}

static int
hottest_first(const void *a, const void *b)
{
   const struct vprof_symbol_row *x = *(void *const *)a, *y = *(void *const *)b;
   int order = vprof_value_compare(&y->self_ns, &x->self_ns);

   return order ? order : vprof_value_compare(&y->total_ns, &x->total_ns);
}

void
vprof_symbol_tally_rank(struct vprof_symbol_tally *tally)
{
   g_ptr_array_sort(tally->rows, hottest_first);
}

static const struct vprof_site *
site_of(const struct vprof_stack_frame *frame)
{
   return vprof_module_site(frame->symbol.module, frame->offset);
}

/* The number decides, since an anonymous export has other names for the files. */
static int
by_line(const void *a, const void *b)
{
   int order = g_strcmp0(a ? strrchr(a, ':') : NULL, b ? strrchr(b, ':') : NULL);

   return order ? order : g_strcmp0(a, b);
}

void
vprof_symbol_row_describe(struct vprof_symbol_row *row)
{
   g_autoptr(GHashTable) lines = create_times();
   const struct timed *timed;
   GHashTableIter each;

   row->gl_name =
      row->self_ns ? longest(row->calls, (GCompareFunc)g_strcmp0).what : row->stack->gl_call;
   for (g_hash_table_iter_init(&each, row->stacks);
        g_hash_table_iter_next(&each, NULL, (void **)&timed);)
      add_time(lines, vprof_site_line(site_of(timed->what)), timed->ns);
   row->place = longest(lines, by_line).what;

   for (g_hash_table_iter_init(&each, row->stacks);
        g_hash_table_iter_next(&each, NULL, (void **)&timed);) {
      if (vprof_site_line(site_of(timed->what)) != row->place)
         g_hash_table_iter_remove(&each);
   }
   if (row->self_ns)
      row->stack = longest(row->stacks, by_offsets).what;
   if (row->place) {
      row->file = site_of(row->stack)->file;
      row->line = site_of(row->stack)->line;
   }
}

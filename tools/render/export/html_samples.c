/* SPDX-License-Identifier: MIT */

#include "html_samples.h"

#include <inttypes.h>

#include "util/error.h"

/* Only so many functions are given their lines, since that may read debug files. */
#define PLACED 40

struct node_row {
   uint64_t parent;
   const char *name, *module, *layer, *side;
};

struct sample_row {
   uint64_t frame, node, ns;
};

#define ROW struct node_row
static const struct vprof_column node_columns[] = {
   NUMBER("parent", parent), TEXT("name", name), TEXT("module", module),
   TEXT("layer", layer),     TEXT("side", side), {0},
};
#undef ROW

#define ROW struct sample_row
static const struct vprof_column sample_columns[] = {
   NUMBER("frame", frame),
   NUMBER("node", node),
   NUMBER("ns", ns),
   {0},
};
#undef ROW

static uint64_t
find_node(struct vprof_html_samples *samples, struct node_row row)
{
   struct vprof_key key = {row.parent, {row.name, row.module ? row.module : row.side}};
   uint64_t node = vprof_tally_find(&samples->by_function, &key)->index;

   if (node == samples->nodes.rows)
      vprof_packed_add(&samples->nodes, &row);
   return node;
}

/* Stacks that differ only in their offsets are one. */
static uint64_t
node_of(struct vprof_html_samples *samples, const char *thread,
        const struct vprof_stack_frame *stack)
{
   unsigned index =
      vprof_tally_find(&samples->by_stack, &(struct vprof_key){(uintptr_t)stack, {thread}})->index;
   const char *side = vprof_cpu_side_words[stack->side];

   if (index < samples->leaves->len)
      return g_array_index(samples->leaves, uint64_t, index);

   g_autoptr(GPtrArray) frames = g_ptr_array_new();
   for (const struct vprof_stack_frame *frame = stack; frame; frame = frame->caller)
      g_ptr_array_add(frames, (void *)frame);

   uint64_t node = find_node(samples, (struct node_row){VPROF_NONE, thread, .side = side});
   for (unsigned i = frames->len; i--;) {
      const struct vprof_stack_frame *frame = frames->pdata[i];

      node =
         find_node(samples, (struct node_row){node, frame->symbol.name, frame->symbol.module->name,
                                              vprof_layer_words[frame->layer], side});
   }
   g_array_append_val(samples->leaves, node);
   return node;
}

static void
add_sample(void *data, const struct vprof_cpu_sample *sample)
{
   struct vprof_html_samples *samples = data;

   if (!vprof_frame_range_has(samples->range, sample->frame) || sample->frame > samples->last_frame)
      return;
   vprof_packed_add(&samples->samples,
                    &(struct sample_row){sample->frame,
                                         node_of(samples, sample->thread->name, sample->stack),
                                         sample->cpu_ns});
   vprof_symbol_tally_add_self(&samples->symbols, sample, sample->stack);
   if (samples->samples.rows > samples->most)
      samples->last_frame = sample->frame;
}

struct vprof_visitor
vprof_html_samples_begin(struct vprof_html_samples *samples, struct vprof_frame_range range,
                         struct vprof_texts *texts, uint64_t most)
{
   *samples = (struct vprof_html_samples){
      .range = range,
      .nodes = {.columns = node_columns, .texts = texts},
      .samples = {.columns = sample_columns, .texts = texts},
      .leaves = g_array_new(false, false, sizeof(uint64_t)),
      .most = most,
      .last_frame = VPROF_NONE,
   };
   vprof_tally_init(&samples->by_function);
   vprof_tally_init(&samples->by_stack);
   vprof_symbol_tally_init(&samples->symbols);
   return (struct vprof_visitor){.sample = add_sample, .data = samples};
}

static json_t *
places_json(struct vprof_symbol_tally *symbols)
{
   json_t *places = json_array();

   vprof_symbol_tally_rank(symbols);
   for (unsigned i = 0; i < MIN(symbols->rows->len, PLACED); i++) {
      struct vprof_symbol_row *row = symbols->rows->pdata[i];

      vprof_symbol_row_describe(row);
      if (row->place)
         vprof_json_put(places, NULL,
                        json_pack("{sososo}", "name", vprof_json_text(row->symbol), "module",
                                  vprof_json_text(row->module), "place",
                                  vprof_json_text(row->place)));
   }
   return places;
}

void
vprof_html_samples_end(struct vprof_html_samples *samples, json_t *object, GPtrArray *notes)
{
   vprof_json_put(object, "nodes", vprof_packed_end(&samples->nodes));
   vprof_json_put(object, "samples", vprof_packed_end(&samples->samples));
   vprof_json_put(object, "places", places_json(&samples->symbols));
   vprof_json_put_number(object, "last_sampled", samples->last_frame);
   if (samples->last_frame != VPROF_NONE)
      vprof_note(notes,
                 "The flame graphs have samples only up to frame %" PRIu64
                 ". --frames picks another stretch.",
                 samples->last_frame);
   vprof_tally_finish(&samples->by_function);
   vprof_tally_finish(&samples->by_stack);
   g_array_unref(samples->leaves);
   vprof_symbol_tally_finish(&samples->symbols);
}

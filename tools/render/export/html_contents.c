/* SPDX-License-Identifier: MIT */

#include "html_contents.h"

#include <inttypes.h>

#include "analysis/contents/picture.h"
#include "sources/capture/blobs.h"

/* So that the page can still be attached to a bug. */
#define MAX_SIDE   512
#define MAX_BYTES  ((size_t)24 << 20)
#define MAX_ITEMS  50000
#define MAX_VALUES 16

struct item_gatherer {
   const struct vprof_selection *selection;
   GHashTable *contexts, *texts;
   struct vprof_blobs *blobs;
   GHashTable *places; /* in `data`, plus one, by what it was made from */
   json_t *items, *data;
   size_t bytes;
   uint64_t left_out, absent;
};

static char *
image_address(const struct vprof_item *item, const uint8_t *data)
{
   g_autofree char *png = NULL;
   size_t size = 0;
   FILE *memory = open_memstream(&png, &size);
   bool written = memory && vprof_picture_write(memory, item, data, 0, MAX_SIDE);

   if (memory)
      fclose(memory);
   g_autofree char *text = written ? g_base64_encode((const uint8_t *)png, size) : NULL;
   return text ? g_strconcat("data:image/png;base64,", text, NULL) : NULL;
}

static json_t *
uniforms_json(const struct vprof_item *item, const uint8_t *data)
{
   g_autoptr(GArray) variables = vprof_variables_read(data, item->record.size);
   json_t *rows = json_array();

   for (unsigned i = 0; i < variables->len; i++) {
      const struct vprof_variable *variable = &g_array_index(variables, struct vprof_variable, i);
      json_t *row = vprof_json_put(rows, NULL, json_object());
      json_t *values = vprof_json_put(row, "values", json_array());

      vprof_json_put_text(row, "role", variable->role);
      vprof_json_put_text(row, "type", variable->type);
      vprof_json_put_text(row, "name", variable->name);
      vprof_json_put_number(row, "count", variable->count);
      for (uint64_t j = 0; j < MIN(variable->count, MAX_VALUES); j++)
         vprof_json_put(values, NULL,
                        json_string(vprof_scalar_text(variable->scalar, variable->values, j).text));
   }
   return rows;
}

/* NULL if an image cannot be drawn. */
static json_t *
data_json(const struct vprof_item *item, const uint8_t *data)
{
   if (item->kind == VPROF_ITEM_UNIFORMS)
      return uniforms_json(item, data);
   if (!vprof_item_is_image(item))
      return vprof_json_text((const char *)data);

   g_autofree char *address = image_address(item, data);
   return address ? json_string(address) : NULL;
}

/* Returns 0 if it is not to be had. */
static size_t
place_of(struct item_gatherer *gatherer, const struct vprof_item *item)
{
   const struct vprof_item_record *record = &item->record;
   g_autofree char *key = g_strdup_printf("%" PRIx64 " %" PRIx64 " %u %" PRIu64, record->key_low,
                                          record->key_high, item->kind, record->width);
   size_t place = GPOINTER_TO_SIZE(g_hash_table_lookup(gatherer->places, key));

   /* Sources are small, come last, and serve many draws. */
   if (place || (gatherer->bytes > MAX_BYTES && item->kind != VPROF_ITEM_SHADER))
      return place;
   if (!gatherer->blobs)
      gatherer->blobs = vprof_blobs_index(gatherer->selection->profile);

   g_autofree uint8_t *data = vprof_blobs_load(gatherer->blobs, record);
   json_t *json = data ? data_json(item, data) : NULL;
   if (!json)
      return 0;
   gatherer->bytes += json_dumpb(json, NULL, 0, JSON_COMPACT | JSON_ENCODE_ANY);
   json_array_append_new(gatherer->data, json);
   place = json_array_size(gatherer->data);
   g_hash_table_insert(gatherer->places, g_steal_pointer(&key), GSIZE_TO_POINTER(place));
   return place;
}

static void
gather(void *data, const struct vprof_item *item)
{
   struct item_gatherer *gatherer = data;
   const struct vprof_selection *selection = gatherer->selection;
   bool is_shader = item->kind == VPROF_ITEM_SHADER;
   const char *hash = is_shader ? vprof_intern_hash(item->record.x) : NULL;
   unsigned context = GPOINTER_TO_UINT(g_hash_table_lookup(gatherer->contexts, item->context));
   /* A program may have been linked by a context that the page does not have. */
   bool is_shown = is_shader ? g_hash_table_contains(gatherer->texts, hash)
                             : context && vprof_frame_range_has(selection->frames, item->frame);

   if (!is_shown || item->kind == VPROF_ITEM_ATTRIBUTE || item->kind == VPROF_ITEM_INDICES)
      return;

   bool has_room = is_shader || json_array_size(gatherer->items) < MAX_ITEMS;
   size_t place = has_room && item->record.size ? place_of(gatherer, item) : 0;
   if (!place) {
      ++*(item->record.size ? &gatherer->left_out : &gatherer->absent);
      return;
   }

   json_t *object = vprof_json_put(gatherer->items, NULL, json_object());
   g_autofree char *detail = vprof_item_detail(item);
   vprof_json_put_text(object, "kind", vprof_item_words[item->kind]);
   vprof_json_put_number(object, "context", (uint64_t)context - 1);
   vprof_json_put_number(object, "frame", item->frame);
   vprof_json_put_number(object, "call", item->call);
   vprof_json_put_text(object, "hash", hash);
   vprof_json_put_text(object, "name", item->name);
   vprof_json_put_text(object, "detail", detail);
   vprof_json_put_number(object, "data", place - 1);
}

json_t *
vprof_html_contents(const struct vprof_selection *selection, GHashTable *contexts,
                    GHashTable *texts, GPtrArray *notes)
{
   g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
   struct item_gatherer gatherer = {
      selection, contexts, texts, NULL, places, json_array(), .data = json_array()};

   /* Choosing the context here would walk it again, to learn which shaders it uses. */
   uint64_t lost = vprof_items_visit(selection->profile,
                                     &(struct vprof_item_choice){NULL, VPROF_NONE, VPROF_NONE},
                                     gather, &gatherer);
   if (gatherer.blobs)
      vprof_blobs_destroy(gatherer.blobs);
   if (gatherer.left_out)
      vprof_note(notes,
                 "The page leaves out %s. --frames picks a stretch, and "
                 "'virglprof inspect' extracts them all.",
                 vprof_text_counted(gatherer.left_out, "captured item").text);
   if (lost + gatherer.absent)
      vprof_note(notes, "The capture lacks %s; 'virglprof inspect' says why.",
                 vprof_text_counted(lost + gatherer.absent, "item").text);
   return json_pack("{soso}", "items", gatherer.items, "data", gatherer.data);
}

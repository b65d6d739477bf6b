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

struct gatherer {
   const struct vprof_selection *selection;
   GHashTable *texts;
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

static char *
uniforms_text(const struct vprof_item *item, const uint8_t *data)
{
   g_autoptr(GArray) variables = vprof_variables_read(data, item->record.size);
   GString *text = g_string_new(NULL);

   for (unsigned i = 0; i < variables->len; i++) {
      const struct vprof_variable *variable = &g_array_index(variables, struct vprof_variable, i);

      g_string_append_printf(text, "%s %s %s", variable->role, variable->type, variable->name);
      for (uint64_t j = 0; j < MIN(variable->count, MAX_VALUES); j++)
         g_string_append_printf(text, "%s%s", j ? ", " : " = ",
                                vprof_scalar_text(variable->scalar, variable->values, j).text);
      g_string_append(text, variable->count > MAX_VALUES ? ", ...\n" : "\n");
   }
   return g_string_free(text, false);
}

/* Returns 0 if it is not to be had. */
static size_t
place_of(struct gatherer *gatherer, const struct vprof_item *item)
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
   g_autofree char *text = !data                               ? NULL
                           : vprof_item_is_image(item)         ? image_address(item, data)
                           : item->kind == VPROF_ITEM_UNIFORMS ? uniforms_text(item, data)
                                                               : g_strdup((const char *)data);
   if (!text)
      return 0;
   gatherer->bytes += strlen(text);
   json_array_append_new(gatherer->data, vprof_json_text(text));
   place = json_array_size(gatherer->data);
   g_hash_table_insert(gatherer->places, g_steal_pointer(&key), GSIZE_TO_POINTER(place));
   return place;
}

static void
gather(void *data, const struct vprof_item *item)
{
   struct gatherer *gatherer = data;
   const struct vprof_selection *selection = gatherer->selection;
   bool is_shader = item->kind == VPROF_ITEM_SHADER;
   const char *hash = is_shader ? vprof_intern_hash(item->record.x) : NULL;
   /* A program may have been linked by another context of its share group. */
   bool is_shown = is_shader ? item->context->pid == selection->contexts[0]->pid &&
                                  g_hash_table_contains(gatherer->texts, hash)
                             : item->context == selection->contexts[0] &&
                                  vprof_frame_range_has(selection->frames, item->frame);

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
   vprof_json_put_number(object, "frame", item->frame);
   vprof_json_put_number(object, "call", item->call);
   vprof_json_put_text(object, "hash", hash);
   vprof_json_put_text(object, "name", item->name);
   vprof_json_put_text(object, "detail", detail);
   vprof_json_put_number(object, "data", place - 1);
}

json_t *
vprof_html_contents(const struct vprof_selection *selection, GHashTable *texts, GPtrArray *notes)
{
   g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
   struct gatherer gatherer = {selection, texts, NULL, places, json_array(), .data = json_array()};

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

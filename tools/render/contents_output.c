/* SPDX-License-Identifier: MIT */

#include "contents_output.h"

#include <inttypes.h>

#include "sources/capture/blobs.h"
#include "util/intern.h"
#include "util/table.h"

/* Of an array, in a row. Its file has them all. */
#define VALUES_SHOWN 16
/* The same, in a table of more than one call. */
#define VALUES_GLIMPSED 4

#define OPTIONAL VPROF_COLUMN_OPTIONAL

struct kind_row {
   const char *kind;
   uint64_t items, distinct, first_frame, last_frame, bytes;
};

#define ROW struct kind_row
static const struct vprof_column kind_columns[] = {
   VPROF_COLUMN(kind, TEXT, VPROF_COLUMN_KEPT),
   VPROF_COLUMN(items, COUNT, 0),
   VPROF_COLUMN(distinct, COUNT, 0),
   VPROF_COLUMN(first_frame, ID, 0),
   VPROF_COLUMN(last_frame, ID, 0),
   VPROF_COLUMN(bytes, BYTES, 0),
   {0},
};
#undef ROW

struct overview {
   struct kind_row rows[VPROF_ITEM_KIND_COUNT];
   GHashTable *keys;
};

static void
count_item(void *data, const struct vprof_item *item)
{
   struct overview *overview = data;
   struct kind_row *row = &overview->rows[item->kind];
   uint64_t key = item->record.key_low + item->kind;

   if (!row->items++)
      *row = (struct kind_row){vprof_item_words[item->kind], 1, 0, VPROF_NONE, VPROF_NONE, 0};
   row->first_frame = MIN(row->first_frame, item->frame);
   row->last_frame = MAX(row->last_frame + 1, item->frame + 1) - 1;
   if (item->record.size && g_hash_table_add(overview->keys, g_memdup2(&key, sizeof(key)))) {
      row->distinct++;
      row->bytes += item->record.size;
   }
}

static void
warn_of_lost(uint64_t lost)
{
   if (lost)
      vprof_say("%s lost to a slow disk or a damaged file", vprof_text_counted(lost, "item").text);
}

void
vprof_contents_write_overview(FILE *out, const struct vprof_profile *profile,
                              const struct vprof_item_choice *choice)
{
   g_autoptr(GHashTable) keys = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
   struct overview overview = {.keys = keys};
   uint64_t lost = vprof_items_visit(profile, choice, count_item, &overview);
   struct vprof_table *table = vprof_table_begin(out, kind_columns, sizeof(struct kind_row),
                                                 &(struct vprof_table_options){0});

   for (unsigned i = 0; i < VPROF_ITEM_KIND_COUNT; i++) {
      if (overview.rows[i].items)
         vprof_table_add(table, &overview.rows[i]);
   }
   vprof_table_end(table);
   fflush(out);
   warn_of_lost(lost);
}

struct item_row {
   uint64_t pid, context, frame, call, program, location, bytes;
   const char *kind, *name, *detail, *value, *key, *file, *note;
};

#define ROW struct item_row
static const struct vprof_column item_columns[] = {
   VPROF_COLUMN(pid, ID, VPROF_COLUMN_HIDDEN),
   VPROF_COLUMN(context, ID, 0),
   VPROF_COLUMN(frame, ID, 0),
   VPROF_COLUMN(call, ID, 0),
   VPROF_COLUMN(kind, TEXT, VPROF_COLUMN_KEPT),
   VPROF_COLUMN(program, ID, OPTIONAL),
   VPROF_COLUMN(name, TEXT, VPROF_COLUMN_KEPT),
   VPROF_COLUMN(detail, TEXT, 0),
   VPROF_COLUMN(location, ID, OPTIONAL),
   VPROF_COLUMN(bytes, BYTES, VPROF_COLUMN_HIDDEN),
   VPROF_COLUMN(key, TEXT, VPROF_COLUMN_HIDDEN),
   VPROF_COLUMN(note, TEXT, OPTIONAL),
   VPROF_COLUMN(value, TEXT, OPTIONAL | VPROF_COLUMN_KEPT | VPROF_COLUMN_WRAPPED),
   VPROF_COLUMN(file, TEXT, VPROF_COLUMN_HIDDEN),
   {0},
};
#undef ROW

struct lister {
   FILE *out;
   struct vprof_table_options options;
   struct vprof_table *table; /* NULL until there is a row */
   struct vprof_blobs *blobs;
   struct vprof_extractor *extractor;
   GString *sources; /* to go below the table, or NULL */
   GError *error;
};

static void
add_row(struct lister *lister, const struct item_row *row)
{
   if (!lister->table)
      lister->table = vprof_table_begin(lister->out, item_columns, sizeof(*row), &lister->options);
   vprof_table_add(lister->table, row);
}

static uint64_t
values_shown(const struct lister *lister)
{
   return lister->options.format == VPROF_FORMAT_TABLE && !lister->sources ? VALUES_GLIMPSED
                                                                           : VALUES_SHOWN;
}

/* Commas part the groups of `each` values. */
static const char *
values_text(uint64_t scalar, const uint8_t *values, uint64_t count, uint64_t each, uint64_t most)
{
   g_autoptr(GString) text = g_string_new(NULL);

   for (uint64_t i = 0; i < MIN(count, most); i++)
      g_string_append_printf(text, "%s%s",
                             !i                      ? ""
                             : i % each || each == 1 ? " "
                                                     : ", ",
                             vprof_scalar_text(scalar, values, i).text);
   if (count > most)
      g_string_append(text, " ...");
   return count ? vprof_intern_string(text->str) : NULL;
}

static void
add_variables(struct lister *lister, struct item_row row, const uint8_t *data)
{
   g_autoptr(GArray) variables = vprof_variables_read(data, row.bytes);

   for (unsigned i = 0; i < variables->len; i++) {
      const struct vprof_variable *variable = &g_array_index(variables, struct vprof_variable, i);

      row.kind = variable->role;
      row.name = variable->name;
      row.location = variable->location;
      row.detail = variable->type;
      row.bytes = variable->count * vprof_scalar_size(variable->scalar);
      row.value = values_text(variable->scalar, variable->values, variable->count, 1,
                              lister->options.format == VPROF_FORMAT_TABLE ? values_shown(lister)
                                                                           : UINT64_MAX);
      add_row(lister, &row);
   }
}

static void
add_source(GString *sources, const struct vprof_item *item, const char *text)
{
   g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
   g_autofree char *stage = vprof_text_printable(item->name);

   g_string_append_printf(sources, "\nProgram %s, %s shader\n", vprof_item_number(item).text,
                          stage);
   for (unsigned i = 0; lines[i] && (lines[i + 1] || *lines[i]); i++) {
      g_autofree char *line = vprof_text_printable(g_strchomp(g_strdelimit(lines[i], "\t", ' ')));
      g_string_append_printf(sources, "%5u  %s\n", i + 1, line);
   }
}

static struct item_row
row_of(const struct vprof_item *item)
{
   const struct vprof_item_record *record = &item->record;
   bool of_program = item->kind == VPROF_ITEM_UNIFORMS || item->kind == VPROF_ITEM_SHADER;
   g_autofree char *detail = vprof_item_detail(item);
   g_autofree char *key =
      g_strdup_printf("%016" PRIx64 "%016" PRIx64, record->key_high, record->key_low);

   return (struct item_row){
      .pid = item->context->pid,
      .context = item->context->index,
      .frame = item->frame,
      .call = item->call,
      .program = of_program ? record->object : VPROF_NONE,
      .location = VPROF_NONE,
      .bytes = record->size ? record->size : VPROF_NONE,
      .kind = vprof_item_words[item->kind],
      .name = *item->name ? item->name : NULL,
      .detail = *detail ? vprof_intern_string(detail) : NULL,
      .key = record->size ? vprof_intern_string(key) : NULL,
   };
}

static void
list_item(void *user, const struct vprof_item *item)
{
   struct lister *lister = user;
   const struct vprof_item_record *record = &item->record;

   if (lister->error)
      return;

   struct item_row row = row_of(item);
   bool needed = lister->extractor || !vprof_item_is_image(item);
   g_autofree uint8_t *data = needed ? vprof_blobs_load(lister->blobs, record) : NULL;
   if (!record->size || (needed && !data))
      row.note = vprof_item_absence(item);
   if (data && lister->extractor)
      row.file = vprof_extract(lister->extractor, item, data, &lister->error);

   if (data && item->kind == VPROF_ITEM_UNIFORMS) {
      add_variables(lister, row, data);
      return;
   }
   if (data && item->kind == VPROF_ITEM_SHADER && lister->sources)
      add_source(lister->sources, item, (const char *)data);
   if (data && (item->kind == VPROF_ITEM_ATTRIBUTE || item->kind == VPROF_ITEM_INDICES))
      row.value =
         values_text(record->scalar, data, record->width * record->components, record->components,
                     values_shown(lister) / record->components * record->components);
   add_row(lister, &row);
}

bool
vprof_contents_write(FILE *out, const struct vprof_profile *profile,
                     const struct vprof_item_choice *choice, enum vprof_format format,
                     struct vprof_extractor *extractor, GError **error)
{
   g_autoptr(vprof_blobs) blobs = vprof_blobs_index(profile);
   g_autoptr(GString) sources =
      format == VPROF_FORMAT_TABLE && choice->call != VPROF_NONE ? g_string_new(NULL) : NULL;
   struct lister lister = {out, {.format = format}, NULL, blobs, extractor, sources, NULL};
   uint64_t lost = vprof_items_visit(profile, choice, list_item, &lister);

   if (lister.table)
      vprof_table_end(lister.table);
   if (sources)
      fputs(sources->str, out);
   fflush(out);
   warn_of_lost(lost);

   if (lister.error) {
      g_propagate_error(error, lister.error);
      return false;
   }
   return lister.table ||
          vprof_fail(error,
                     "%s has no contents there; 'virglprof inspect' with no option says "
                     "which frames have, and --frame which calls",
                     profile->name);
}

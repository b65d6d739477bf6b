/* SPDX-License-Identifier: MIT */

#include "table.h"

#include <inttypes.h>
#include <math.h>

#include "common/base/vprof_value.h"
#include "layout.h"
#include "table_fit.h"

/* A terminal table takes its column widths from this many rows. */
#define ROWS_MEASURED    10000
#define MAX_TEXT_COLUMNS 48
#define REAL_DIGITS      6
/* That the numbers in later rows may need. */
#define LATER_DIGITS 2

struct vprof_table {
   FILE *out;
   const struct vprof_column *columns;
   struct vprof_table_options options;
   GArray *held;
   bool pruned;
   bool started;
   uint64_t written;
   unsigned terminal; /* its width, or 0 if this goes elsewhere */
   unsigned count;
   struct vprof_fitted fitted[]; /* of each column */
};

static uint64_t
number_in(const void *row, const struct vprof_column *column)
{
   return G_STRUCT_MEMBER(uint64_t, row, column->offset);
}

static int64_t
signed_in(const void *row, const struct vprof_column *column)
{
   return G_STRUCT_MEMBER(int64_t, row, column->offset);
}

bool
vprof_column_is_real(const struct vprof_column *column)
{
   return column->type == VPROF_CELL_SHARE || column->type == VPROF_CELL_RATIO;
}

static double
real_in(const void *row, const struct vprof_column *column)
{
   return G_STRUCT_MEMBER(double, row, column->offset);
}

static const char *
text_in(const void *row, const struct vprof_column *column)
{
   return G_STRUCT_MEMBER(const char *, row, column->offset);
}

bool
vprof_cell_is_missing(const void *row, const struct vprof_column *column)
{
   if (column->type == VPROF_CELL_TEXT)
      return !text_in(row, column);
   if (column->type == VPROF_CELL_SIGNED_NS)
      return signed_in(row, column) == VPROF_SIGNED_NONE;
   return vprof_column_is_real(column) ? !isfinite(real_in(row, column))
                                       : number_in(row, column) >= VPROF_BELOW_NOISE;
}

static const void *
held_row(const struct vprof_table *table, unsigned index)
{
   return table->held->data + (size_t)index * g_array_get_element_size(table->held);
}

/* A terminal table's cells have units, so its headings have none. */
static char *
heading_of(const struct vprof_column *column)
{
   /* "frame" would head two columns. */
   if (!strcmp(column->name, "frame_ns"))
      return g_strdup("time");
   return g_strndup(column->name,
                    strlen(column->name) - (g_str_has_suffix(column->name, "_ns") ? 3 : 0));
}

const struct vprof_column *
vprof_column_find(const struct vprof_column *columns, const char *name, GError **error)
{
   g_autoptr(GString) names = g_string_new(NULL);

   for (const struct vprof_column *column = columns; column->name; column++) {
      g_autofree char *heading = heading_of(column);

      if (!strcmp(column->name, name) || !strcmp(heading, name))
         return column;
      g_string_append_printf(names, "%s%s", names->len ? ", " : "", column->name);
   }
   vprof_fail(error, "this table has no column '%s'; it has %s", name, names->str);
   return NULL;
}

/* Amounts go down and names go up. What is missing comes last. */
static int
compare_cells(const void *a, const void *b, const struct vprof_column *column)
{
   if (vprof_cell_is_missing(a, column) || vprof_cell_is_missing(b, column))
      return vprof_cell_is_missing(a, column) - vprof_cell_is_missing(b, column);
   if (column->type == VPROF_CELL_TEXT)
      return strcmp(text_in(a, column), text_in(b, column));
   if (column->type == VPROF_CELL_SIGNED_NS)
      return (signed_in(a, column) < signed_in(b, column)) -
             (signed_in(a, column) > signed_in(b, column));
   if (vprof_column_is_real(column))
      return (real_in(a, column) < real_in(b, column)) - (real_in(a, column) > real_in(b, column));

   int order =
      (number_in(a, column) > number_in(b, column)) - (number_in(a, column) < number_in(b, column));
   return column->type == VPROF_CELL_ID ? order : -order;
}

static int
compare_rows(const void *a, const void *b, void *data)
{
   const struct vprof_table_options *options = data;
   int order = compare_cells(a, b, options->sort);

   for (unsigned i = 0; !order && i < G_N_ELEMENTS(options->tiebreaks) && options->tiebreaks[i];
        i++)
      order = compare_cells(a, b, options->tiebreaks[i]);
   return order;
}

static void
sort_held(struct vprof_table *table)
{
   g_array_sort_with_data(table->held, compare_rows, &table->options);
   if (table->options.top && table->held->len > table->options.top)
      g_array_set_size(table->held, (unsigned)table->options.top);
}

static char *
readable_cell(const void *row, const struct vprof_column *column, unsigned most)
{
   if (column->type == VPROF_CELL_NS && number_in(row, column) == VPROF_BELOW_NOISE)
      return g_strdup("below noise");
   if (vprof_cell_is_missing(row, column))
      return g_strdup("-");

   switch (column->type) {
   case VPROF_CELL_ID:
      return g_strdup_printf("%" PRIu64, number_in(row, column));
   case VPROF_CELL_COUNT:
      return g_strdup(vprof_text_count(number_in(row, column)).text);
   case VPROF_CELL_NS:
      return g_strdup(vprof_text_duration(number_in(row, column)).text);
   case VPROF_CELL_SIGNED_NS:
      return g_strdup(vprof_text_signed_duration(signed_in(row, column)).text);
   case VPROF_CELL_SHARE:
      return g_strdup_printf("%.1f%%", 100 * real_in(row, column));
   case VPROF_CELL_RATIO:
      return g_strdup_printf("%.2f", real_in(row, column));
   case VPROF_CELL_FLAG:
      return g_strdup(number_in(row, column) ? "yes" : "no");
   case VPROF_CELL_BYTES:
      return g_strdup(vprof_text_bytes(number_in(row, column)).text);
   default:
      return vprof_text_fit(text_in(row, column), most);
   }
}

static bool
is_shown(const struct vprof_column *column, const struct vprof_column *sort)
{
   if (column->flags & VPROF_COLUMN_WITH_SORTED) {
      g_autofree char *word = g_strndup(column->name, strcspn(column->name, "_") + 1);
      return sort && strstr(sort->name, word);
   }
   return !(column->flags & VPROF_COLUMN_HIDDEN) &&
          (!(column->flags & VPROF_COLUMN_DETAIL) || column == sort);
}

/* What the rows are in order of: the first of the sort's columns in which any has a value. */
static const struct vprof_column *
deciding_column(const struct vprof_table *table)
{
   const struct vprof_table_options *options = &table->options;
   const struct vprof_column *columns[] = {options->sort, options->tiebreaks[0],
                                           options->tiebreaks[1]};

   for (unsigned i = 0; table->held->len && i < G_N_ELEMENTS(columns) && columns[i]; i++) {
      if (!vprof_cell_is_missing(held_row(table, 0), columns[i]))
         return columns[i];
   }
   return options->sort;
}

static struct vprof_fitted
measure_column(const struct vprof_table *table, const struct vprof_column *column, bool complete)
{
   g_autofree char *heading = heading_of(column), *first = NULL;
   unsigned most = table->terminal ? table->terminal : MAX_TEXT_COLUMNS;
   struct vprof_fitted fitted = {vprof_text_columns(heading),
                                 .is_text = column->type == VPROF_CELL_TEXT};
   bool empty = complete, varies = false;

   for (unsigned row = 0; row < table->held->len; row++) {
      g_autofree char *cell = readable_cell(held_row(table, row), column, most);

      fitted.wanted = MAX(fitted.wanted, vprof_text_columns(cell));
      empty &= vprof_cell_is_missing(held_row(table, row), column);
      first = first ? first : g_strdup(cell);
      varies |= strcmp(first, cell) != 0;
   }
   if (empty && column->flags & VPROF_COLUMN_OPTIONAL)
      return (struct vprof_fitted){0};
   if (table->terminal && !complete && varies && !fitted.is_text)
      fitted.wanted += LATER_DIGITS;

   bool is_place = !strcmp(column->name, "pid") || !strcmp(column->name, "context");
   bool is_kept = column == deciding_column(table) || column == table->options.kept ||
                  column->flags & VPROF_COLUMN_KEPT;
   fitted.width = fitted.wanted;
   fitted.worth = is_kept                          ? VPROF_WORTH_KEEPING
                  : empty || (is_place && !varies) ? VPROF_WORTH_NOTHING
                  : column->flags & (VPROF_COLUMN_WITH_SORTED | VPROF_COLUMN_MINOR)
                     ? VPROF_WORTH_LITTLE
                     : VPROF_WORTH_SOME;
   return fitted;
}

static void
measure(struct vprof_table *table, bool complete)
{
   for (unsigned i = 0; i < table->count; i++) {
      if (is_shown(&table->columns[i], deciding_column(table)))
         table->fitted[i] = measure_column(table, &table->columns[i], complete);
   }
   if (table->terminal)
      vprof_table_fit(table->fitted, table->count, table->terminal);
}

static void
name_left_out(const struct vprof_table *table)
{
   g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);

   for (unsigned i = 0; i < table->count; i++) {
      if (table->fitted[i].wanted && !table->fitted[i].width)
         g_ptr_array_add(names, heading_of(&table->columns[i]));
   }
   if (!names->len)
      return;

   g_autofree char *list = vprof_text_list(names);
   g_autofree char *text = g_strdup_printf("(No room for %s. A pipe gets all.)", list);
   vprof_text_wrap(table->out, "", 0, text, table->terminal);
}

static void
write_wrapped(FILE *out, const char *cell, unsigned indent, unsigned width)
{
   g_auto(GStrv) lines = vprof_text_lines(cell, width, width);

   for (char **line = lines; *line; line++)
      fprintf(out, "%*s%s\n", line == lines ? 0 : (int)indent, "", *line);
}

/* A NULL row is the heading. Outside a terminal, the last column's text is never cut. */
static void
write_terminal_row(const struct vprof_table *table, const void *row)
{
   unsigned last = 0, used = 0;

   for (unsigned i = 0; i < table->count; i++)
      last = table->fitted[i].width ? i : last;

   for (unsigned i = 0; i <= last; i++) {
      const struct vprof_column *column = &table->columns[i];
      unsigned width = table->fitted[i].width, gap = used ? VPROF_COLUMN_GAP : 0;
      if (!width)
         continue;

      bool wraps = table->terminal && i == last && column->flags & VPROF_COLUMN_WRAPPED;
      unsigned most = table->terminal && !wraps ? width : i == last ? UINT_MAX : MAX_TEXT_COLUMNS;
      g_autofree char *heading = row ? NULL : heading_of(column);
      g_autofree char *cell =
         row ? readable_cell(row, column, most) : vprof_text_fit(heading, width);
      int pad = MAX(0, (int)width - (int)vprof_text_columns(cell));
      bool left = column->type == VPROF_CELL_TEXT;

      fprintf(table->out, "%*s", (int)gap + (left ? 0 : pad), "");
      if (wraps) {
         write_wrapped(table->out, cell, used + gap, width);
         return;
      }
      fprintf(table->out, "%s%*s", cell, left && i < last ? pad : 0, "");
      used += gap + width;
   }
   fputc('\n', table->out);
}

static void
write_markdown_row(const struct vprof_table *table, const void *row)
{
   g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
   g_autoptr(GString) alignment = g_string_new(NULL);

   for (unsigned i = 0; i < table->count; i++) {
      const struct vprof_column *column = &table->columns[i];

      if (table->fitted[i].width) {
         g_ptr_array_add(cells, row ? readable_cell(row, column, UINT_MAX) : heading_of(column));
         g_string_append_c(alignment, column->type == VPROF_CELL_TEXT ? 'l' : 'r');
      }
   }
   g_ptr_array_add(cells, NULL);
   if (row)
      vprof_markdown_row(table->out, (const char *const *)cells->pdata);
   else
      vprof_markdown_table(table->out, (const char *const *)cells->pdata, alignment->str);
}

static void
write_csv_row(const struct vprof_table *table, const void *row)
{
   for (const struct vprof_column *column = table->columns; column->name; column++) {
      if (column != table->columns)
         fputc(',', table->out);
      if (!row)
         fputs(column->name, table->out);
      else if (vprof_cell_is_missing(row, column))
         continue;
      else if (column->type == VPROF_CELL_TEXT)
         vprof_csv_text(table->out, text_in(row, column));
      else if (column->type == VPROF_CELL_SIGNED_NS)
         fprintf(table->out, "%" PRId64, signed_in(row, column));
      else if (vprof_column_is_real(column))
         fprintf(table->out, "%.*g", REAL_DIGITS, real_in(row, column));
      else if (column->type == VPROF_CELL_FLAG)
         fputs(number_in(row, column) ? "true" : "false", table->out);
      else
         fprintf(table->out, "%" PRIu64, number_in(row, column));
   }
   fputc('\n', table->out);
}

static json_t *
json_cell(const void *row, const struct vprof_column *column)
{
   if (vprof_cell_is_missing(row, column))
      return json_null();

   switch (column->type) {
   case VPROF_CELL_TEXT:
      return vprof_json_text(text_in(row, column));
   case VPROF_CELL_SIGNED_NS:
      return vprof_json_signed(signed_in(row, column));
   case VPROF_CELL_SHARE:
   case VPROF_CELL_RATIO:
      return json_real(real_in(row, column));
   case VPROF_CELL_FLAG:
      return json_boolean(number_in(row, column));
   default:
      return vprof_json_number(number_in(row, column));
   }
}

json_t *
vprof_row_json(const struct vprof_column *columns, const void *row)
{
   json_t *object = json_object();

   for (const struct vprof_column *column = columns; column->name; column++)
      json_object_set_new_nocheck(object, column->name, json_cell(row, column));
   return object;
}

static void
write_json_row(const struct vprof_table *table, const void *row)
{
   json_t *object = vprof_row_json(table->columns, row);

   fputs(table->written ? ",\n    " : "\n    ", table->out);
   json_dumpf(object, table->out, JSON_REAL_PRECISION(REAL_DIGITS));
   json_decref(object);
}

static void
write_json_start(const struct vprof_table *table)
{
   const char *key;
   json_t *value;

   fprintf(table->out, "{\n  \"schema\": %d,\n", VPROF_JSON_SCHEMA);
   json_object_foreach (table->options.about, key, value) {
      fprintf(table->out, "  \"%s\": ", key);
      json_dumpf(value, table->out, JSON_ENCODE_ANY | JSON_REAL_PRECISION(REAL_DIGITS));
      fputs(",\n", table->out);
   }
   fputs("  \"rows\": [", table->out);
}

static void
write_row(struct vprof_table *table, const void *row)
{
   if (table->options.top && table->written >= table->options.top)
      return;

   if (table->options.format == VPROF_FORMAT_TABLE && vprof_is_markdown())
      write_markdown_row(table, row);
   else if (table->options.format == VPROF_FORMAT_TABLE)
      write_terminal_row(table, row);
   else if (table->options.format == VPROF_FORMAT_CSV)
      write_csv_row(table, row);
   else if (row)
      write_json_row(table, row);
   else
      write_json_start(table);
   table->written += row != NULL;
}

static void
start(struct vprof_table *table, bool complete)
{
   if (table->options.format == VPROF_FORMAT_TABLE)
      measure(table, complete);
   write_row(table, NULL);
   for (unsigned i = 0; i < table->held->len; i++)
      write_row(table, held_row(table, i));
   table->started = true;
}

struct vprof_table *
vprof_table_begin(FILE *out, const struct vprof_column *columns, size_t row_size,
                  const struct vprof_table_options *options)
{
   size_t count = 0;

   while (columns[count].name)
      count++;

   struct vprof_table *table = g_malloc0(sizeof(*table) + count * sizeof(table->fitted[0]));
   table->count = (unsigned)count;
   table->terminal = vprof_terminal_columns(out);
   table->out = out;
   table->columns = columns;
   table->options = *options;
   table->held = g_array_new(false, false, (unsigned)row_size);
   return table;
}

static bool
matches(const struct vprof_table *table, const void *row)
{
   for (const struct vprof_column *column = table->columns; column->name; column++) {
      if (column->flags & VPROF_COLUMN_MATCHED && text_in(row, column) &&
          g_regex_match(table->options.match, text_in(row, column), 0, NULL))
         return true;
   }
   return false;
}

void
vprof_table_add(struct vprof_table *table, const void *row)
{
   const struct vprof_table_options *options = &table->options;

   for (unsigned i = 0; i < VPROF_MAX_THRESHOLDS; i++) {
      const struct vprof_column *column = options->at_least[i].column;
      if (column &&
          (vprof_cell_is_missing(row, column) || number_in(row, column) < options->at_least[i].ns))
         return;
   }
   if (options->match && !matches(table, row))
      return;
   if (table->started) {
      write_row(table, row);
      return;
   }

   /* Once the held rows have been cut down, the last of them is the one to beat. */
   if (options->sort && table->pruned &&
       compare_rows(row, held_row(table, (unsigned)options->top - 1), &table->options) >= 0)
      return;

   g_array_append_vals(table->held, row, 1);
   if (!options->sort && table->held->len >= ROWS_MEASURED) {
      start(table, false);
   } else if (options->sort && options->top &&
              table->held->len / 2 >= MAX(options->top, ROWS_MEASURED)) {
      sort_held(table);
      table->pruned = true;
   }
}

uint64_t
vprof_table_end(struct vprof_table *table)
{
   if (table->options.sort)
      sort_held(table);
   if (!table->started)
      start(table, true);
   if (table->options.format == VPROF_FORMAT_JSON)
      fputs(table->written ? "\n  ]\n}\n" : "]\n}\n", table->out);
   if (table->options.format == VPROF_FORMAT_TABLE)
      name_left_out(table);

   uint64_t written = table->written;
   g_array_unref(table->held);
   g_free(table);
   return written;
}

void
vprof_table_write(FILE *out, const struct vprof_column *columns, const GArray *rows,
                  const struct vprof_table_options *options)
{
   size_t size = g_array_get_element_size((GArray *)rows);
   struct vprof_table *table = vprof_table_begin(out, columns, size, options);

   for (unsigned i = 0; i < rows->len; i++)
      vprof_table_add(table, rows->data + i * size);
   vprof_table_end(table);
}

/* SPDX-License-Identifier: MIT */

#include "table_options.h"

struct vprof_row_values vprof_rows;

const struct vprof_command_option vprof_row_options[] = {
   VPROF_OWN_OPTION(&vprof_rows.top, "top", NUMBER, "N", "Only the N largest rows", .least = 1),
   VPROF_OWN_OPTION(&vprof_rows.sort, "sort", TEXT, "COLUMN", "Order the rows by this column"),
   {.value = &vprof_rows.frames, .option = &vprof_options[VPROF_OPTION_FRAMES]},
   VPROF_OWN_OPTION(&vprof_rows.match, "match", TEXT, "REGEX",
                    "Only rows with a name, label or group that matches"),
   VPROF_OWN_OPTION(&vprof_rows.context, "context", TEXT, "[PID:]N",
                    "Only this context, or the main one of the program of this name"),
   VPROF_DOCUMENT_FORMAT_OPTION(&vprof_rows.format),
   {0},
};

bool
vprof_row_options_apply(const struct vprof_column *columns, struct vprof_table_options *table,
                        GError **error)
{
   const char *match = vprof_rows.match.text;

   table->format = vprof_format_written(vprof_rows.format.number);
   table->top = vprof_rows.top.number;
   if (vprof_rows.sort.text) {
      table->sort = vprof_column_find(columns, vprof_rows.sort.text, error);
      if (!table->sort)
         return false;
   }
   if (match) {
      if (!g_utf8_validate(match, -1, NULL))
         return vprof_fail(error, "--match takes UTF-8 text");
      table->match = g_regex_new(match, G_REGEX_OPTIMIZE, 0, error);
      g_prefix_error(error, "--match: ");
   }
   return !match || table->match;
}

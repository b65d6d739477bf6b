/* SPDX-License-Identifier: MIT */

#include "table_options.h"

bool
vprof_row_options_parse(const struct vprof_row_options *given, const struct vprof_column *columns,
                        struct vprof_table_options *table, struct vprof_frame_range *frames,
                        GError **error)
{
   int format = VPROF_FORMAT_TABLE;

   if (!vprof_cli_word("format", given->format, vprof_format_words, &format, error) ||
       !vprof_cli_frames(given->frames, frames, error))
      return false;
   table->format = (enum vprof_format)format;

   if (given->top && (!vprof_parse_count(given->top, &table->top) || !table->top))
      return vprof_fail(error, "--top takes a number from 1 up, not '%s'", given->top);
   if (given->sort) {
      table->sort = vprof_column_find(columns, given->sort, error);
      if (!table->sort)
         return false;
   }
   if (given->match) {
      if (!g_utf8_validate(given->match, -1, NULL))
         return vprof_fail(error, "--match takes UTF-8 text");
      table->match = g_regex_new(given->match, G_REGEX_OPTIMIZE, 0, error);
      g_prefix_error(error, "--match: ");
   }
   return !given->match || table->match;
}

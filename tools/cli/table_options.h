/* SPDX-License-Identifier: MIT */

/* The options with which `report` and `diff` choose rows. */

#ifndef VPROF_TABLE_OPTIONS_H
#define VPROF_TABLE_OPTIONS_H

#include "cli.h"
#include "util/table.h"

/* As given. */
struct vprof_row_options {
   char *top, *sort, *match, *frames, *context, *format;
};

/* clang-format off */
#define VPROF_ROW_OPTIONS(given)                                                           \
   VPROF_TEXT_OPTION("top", 0, &(given).top, "N", "Only the N largest rows"),              \
   VPROF_TEXT_OPTION("sort", 0, &(given).sort, "COLUMN", "Order the rows by this column"), \
   VPROF_TEXT_OPTION("frames", 0, &(given).frames, "FIRST-LAST", "Only these frames"),     \
   VPROF_TEXT_OPTION("match", 0, &(given).match, "REGEX",                                  \
                     "Only rows with a name, label or group that matches"),                \
   VPROF_TEXT_OPTION("context", 0, &(given).context, "[PID:]N",                            \
                     "This context, not the one with most frames"),                        \
   VPROF_TEXT_OPTION("format", 0, &(given).format, "FORMAT", "table (default), csv or json")
/* clang-format on */

/* The columns may be NULL if --sort was not given. */
bool vprof_row_options_parse(const struct vprof_row_options *given,
                             const struct vprof_column *columns, struct vprof_table_options *table,
                             struct vprof_frame_range *frames, GError **error);

#endif

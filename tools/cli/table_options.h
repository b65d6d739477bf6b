/* SPDX-License-Identifier: MIT */

/* The options with which `report` and `diff` choose rows. */

#ifndef VPROF_TABLE_OPTIONS_H
#define VPROF_TABLE_OPTIONS_H

#include "command.h"
#include "util/table.h"

struct vprof_row_values {
   struct vprof_option_value top, sort, frames, match, context, format;
};

extern struct vprof_row_values vprof_rows;
extern const struct vprof_command_option vprof_row_options[];

/* The columns may be NULL if --sort was not given. */
bool vprof_row_options_apply(const struct vprof_column *columns, struct vprof_table_options *table,
                             GError **error);

#endif

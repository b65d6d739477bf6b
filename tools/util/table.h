/* SPDX-License-Identifier: MIT */

/* Filters, sorts and writes rows, as a table for a terminal or in Markdown, or as CSV or JSON.
 *
 * A row is any struct, described by its columns. Unless they must be sorted,
 * rows are written as they come, so that a table of any length takes little
 * memory; and so does a sorted one with a limit.
 */

#ifndef VPROF_TABLE_H
#define VPROF_TABLE_H

#include <stddef.h>

#include "error.h"
#include "format.h"

enum vprof_cell_type {
   VPROF_CELL_ID, /* a number that names something, and sorts upward */
   VPROF_CELL_COUNT,
   VPROF_CELL_NS,
   VPROF_CELL_BYTES,
   VPROF_CELL_FLAG,
   /* Those are uint64_t. */
   VPROF_CELL_SHARE,     /* a double, which is NAN if missing */
   VPROF_CELL_RATIO,     /* likewise */
   VPROF_CELL_SIGNED_NS, /* an int64_t */
   VPROF_CELL_TEXT,      /* a const char * that outlives the table */
};

#define VPROF_COLUMN_MATCHED  (1u << 0) /* by --match */
#define VPROF_COLUMN_OPTIONAL (1u << 1) /* a terminal table leaves it out when it is empty */
#define VPROF_COLUMN_DETAIL   (1u << 2) /* a terminal table leaves it out unless sorted by it */
#define VPROF_COLUMN_HIDDEN   (1u << 3) /* a terminal table always leaves it out */
/* A terminal table has it when sorted by a column with the same word in it, as "gpu" is in
 * "gpu_ns". */
#define VPROF_COLUMN_WITH_SORTED (1u << 4)
/* A narrow terminal never leaves it out, as it names the row or is what the table is for. */
#define VPROF_COLUMN_KEPT  (1u << 5)
#define VPROF_COLUMN_MINOR (1u << 6) /* a narrow terminal leaves it out before the others */
/* As the last in a terminal, its text goes on in further lines and is not cut. */
#define VPROF_COLUMN_WRAPPED (1u << 7)

struct vprof_column {
   const char *name; /* NULL after the last */
   enum vprof_cell_type type;
   size_t offset;
   unsigned flags;
};

/* The column of a member of the same name, in the type that the file has defined as ROW. */
/* clang-format off */
#define VPROF_COLUMN(member, type, flags) {#member, VPROF_CELL_##type, offsetof(ROW, member), flags}
/* clang-format on */

#define VPROF_MAX_THRESHOLDS 3

struct vprof_table_options {
   enum vprof_format format;
   const struct vprof_column *sort;         /* or NULL */
   const struct vprof_column *tiebreaks[2]; /* likewise */
   const struct vprof_column *kept;         /* however narrow the terminal is; or NULL */
   uint64_t top;                            /* 0: all */
   const GRegex *match;                     /* or NULL */
   struct {
      const struct vprof_column *column; /* or NULL */
      uint64_t ns;
   } at_least[VPROF_MAX_THRESHOLDS];
   json_t *about; /* the members that go beside "rows" */
};

/* Finds a column by its name or its heading. */
const struct vprof_column *vprof_column_find(const struct vprof_column *columns, const char *name,
                                             GError **error);

bool vprof_column_is_real(const struct vprof_column *column);
bool vprof_cell_is_missing(const void *row, const struct vprof_column *column);
json_t *vprof_row_json(const struct vprof_column *columns, const void *row);

struct vprof_table *vprof_table_begin(FILE *out, const struct vprof_column *columns,
                                      size_t row_size, const struct vprof_table_options *options);
void vprof_table_add(struct vprof_table *table, const void *row);
/* Frees the table. Returns how many rows it wrote. */
uint64_t vprof_table_end(struct vprof_table *table);
/* All three, for rows that are at hand. */
void vprof_table_write(FILE *out, const struct vprof_column *columns, const GArray *rows,
                       const struct vprof_table_options *options);

#endif

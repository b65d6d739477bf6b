/* SPDX-License-Identifier: MIT */

/* The parts that every result is laid out in. Each is written as text, which fits a terminal if it
 * goes to one, or as Markdown while markdown.h has a document open.
 */

#ifndef VPROF_LAYOUT_H
#define VPROF_LAYOUT_H

#include "markdown.h"
#include "text.h"

#define VPROF_TEXT_WIDTH  88
#define VPROF_TEXT_INDENT 9

/* Whether it takes a terminal's escape sequences. */
bool vprof_is_terminal(FILE *out);
/* 0 for a pipe or a file, or a terminal that does not say. */
unsigned vprof_terminal_columns(FILE *out);
/* The room for a line: a terminal's, or else VPROF_TEXT_WIDTH. */
unsigned vprof_layout_columns(FILE *out);

/* Writes words in lines of up to `columns`, after a heading that takes `indent` of them. */
void vprof_text_wrap(FILE *out, const char *heading, unsigned indent, const char *text,
                     unsigned columns);
/* The advice may be NULL. */
void vprof_text_headline(FILE *out, const char *headline, const char *advice);
void vprof_text_field(FILE *out, const char *heading, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* A field that is cut to one line of text. */
void vprof_text_short_field(FILE *out, const char *heading, const char *text);
/* An item of a numbered list, and a field of that. */
void vprof_text_item(FILE *out, unsigned number, const char *text);
void vprof_text_item_field(FILE *out, const char *heading, const char *text);
/* Text parts its sections by empty lines, and Markdown by headings. */
void vprof_text_gap(FILE *out);
void vprof_text_section(FILE *out, const char *title);

/* A few rows under a title, each with a name, a figure and a phrase. */
struct vprof_ranking {
   const char *headings[3]; /* which only Markdown has */
   unsigned name_width;     /* in a pipe or a file */
   GArray *rows;
};

/* The figure comes padded to its column's width. The stack goes under the last row. */
void vprof_ranking_add(struct vprof_ranking *ranking, const char *name, const char *figure,
                       const char *detail);
void vprof_ranking_add_stack(struct vprof_ranking *ranking, const char *stack);
/* Frees the rows. Without any it writes nothing. */
void vprof_ranking_write(FILE *out, struct vprof_ranking *ranking, const char *title_format, ...)
   G_GNUC_PRINTF(3, 4);

#endif

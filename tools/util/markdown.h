/* SPDX-License-Identifier: MIT */

/* Markdown as GitHub and GitLab render it. While a document is open, layout.h and table.h write
 * that in place of a terminal's text.
 */

#ifndef VPROF_MARKDOWN_H
#define VPROF_MARKDOWN_H

#include <stdbool.h>
#include <stdio.h>

#include <glib.h>

enum vprof_markdown_block {
   VPROF_MARKDOWN_ALONE, /* a heading, a paragraph or code */
   VPROF_MARKDOWN_BULLETS,
   VPROF_MARKDOWN_NUMBERS,
   VPROF_MARKDOWN_TABLE,
};

void vprof_markdown_begin(FILE *out, const char *title);
bool vprof_is_markdown(void);
/* Keeps a warning for the document's notes. Returns false if none is open. */
bool vprof_markdown_note(const char *sentence);
void vprof_markdown_write_notes(FILE *out);
void vprof_markdown_end(void);

/* Any text, such that it renders as itself and links to nothing. */
char *vprof_markdown_text(const char *text);

/* Each begins its block, unless the last line was of the same list or table. */
void vprof_markdown_line(FILE *out, enum vprof_markdown_block block, const char *before,
                         const char *text, const char *after);
void vprof_markdown_heading(FILE *out, const char *text);
void vprof_markdown_fence(FILE *out, bool opens);
/* The alignment has an 'l' or an 'r' for each heading, and the cells end with a NULL. */
void vprof_markdown_table(FILE *out, const char *const *headings, const char *alignment);
void vprof_markdown_row(FILE *out, const char *const *cells);

#endif

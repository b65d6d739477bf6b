/* SPDX-License-Identifier: MIT */

/* Reads what `glretrace --pcpu` or `--pgpu` prints, a line at a time, in constant memory.
 *
 * Such files are saved from terminals and scripts, so any other text is passed
 * over and counted. A line that begins as a call must be one.
 *
 * It accepts CRLF, a byte order mark, blank lines, any spacing, columns in another order, unknown
 * or missing memory columns, and no header. A last call with no newline counts as cut off.
 */

#ifndef VPROF_READER_H
#define VPROF_READER_H

#include "call_line.h"
#include "lines.h"

enum vprof_event {
   VPROF_EVENT_CALL,
   VPROF_EVENT_FRAME_END,
   /* The rest end a trace, unless it has yet to begin. */
   VPROF_EVENT_HEADER,
   VPROF_EVENT_RENDERED,
   VPROF_EVENT_END,
   VPROF_EVENT_FAILED,
};

#define VPROF_QUOTE_SIZE 160

struct vprof_quote {
   uint64_t line; /* 0: there is none */
   char text[VPROF_QUOTE_SIZE];
};

struct vprof_reader {
   struct vprof_lines lines;
   uint64_t line_number;
   uint64_t calls;

   /* Until the next step. */
   enum vprof_event event;
   struct vprof_call_line call;
   char text[VPROF_MAX_CALL_LINE]; /* of a Rendered line, with its newline */
   double seconds;                 /* that it states */

   struct vprof_layout layout;
   bool has_header, in_trailer;
   bool looking_ahead;
   uint64_t other_lines;
   uint64_t cut_line, tabbed_line;
   struct vprof_quote first_other, first_error;
};

/* vprof_reader_finish() must follow, even on failure. */
bool vprof_reader_init(struct vprof_reader *reader, const char *path, GError **error);
void vprof_reader_finish(struct vprof_reader *reader);

/* A file that turns out to hold no call fails at its end. */
enum vprof_event vprof_reader_step(struct vprof_reader *reader, GError **error);

/* Returns a reader of what comes next, which ends after some hundreds of lines.
 * It needs no finishing, and is stale once the original has stepped.
 */
struct vprof_reader vprof_reader_look_ahead(const struct vprof_reader *reader);

/* At the end: whether the file was cut off, and sentences on all that was amiss. */
bool vprof_reader_was_cut(const struct vprof_reader *reader);
void vprof_reader_add_notes(const struct vprof_reader *reader, GPtrArray *notes);

#endif

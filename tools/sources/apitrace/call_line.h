/* SPDX-License-Identifier: MIT */

/* The line that glretrace writes for a call, and the header that names its columns.
 *
 * One parser is quick, and takes only what glretrace itself writes. Any other
 * spacing or order of columns is first rewritten as that, so that whatever
 * reads a call sees a single form.
 */

#ifndef VPROF_CALL_LINE_H
#define VPROF_CALL_LINE_H

#include <stdint.h>

#include "util/error.h"

#define VPROF_APITRACE_HEADER                                                                   \
   "# call no gpu_start gpu_dura cpu_start cpu_dura vsize_start vsize_dura rss_start rss_dura " \
   "pixels program name\n"

enum vprof_field {
   VPROF_FIELD_NO,
   VPROF_FIELD_GPU_START,
   VPROF_FIELD_GPU_DURA,
   VPROF_FIELD_CPU_START,
   VPROF_FIELD_CPU_DURA,
   VPROF_FIELD_VSIZE_START,
   VPROF_FIELD_VSIZE_DURA,
   VPROF_FIELD_RSS_START,
   VPROF_FIELD_RSS_DURA,
   VPROF_FIELD_PIXELS,
   VPROF_FIELD_PROGRAM,
   VPROF_FIELD_NAME,
   VPROF_FIELD_COUNT,
};

#define VPROF_MAX_FUNCTION_NAME 200
#define VPROF_MAX_CALL_LINE     512
#define VPROF_MAX_COLUMNS       64

struct vprof_call_line {
   const char *text; /* with single spaces, and no terminator */
   unsigned length;
   unsigned starts[VPROF_FIELD_COUNT];
   int64_t values[VPROF_FIELD_NAME];
};

static inline const char *
vprof_call_line_name(const struct vprof_call_line *call, unsigned *length)
{
   *length = call->length - call->starts[VPROF_FIELD_NAME];
   return call->text + call->starts[VPROF_FIELD_NAME];
}

/* glretrace writes two zeros for what it did not time. */
static inline bool
vprof_call_line_has(const struct vprof_call_line *call, enum vprof_field start)
{
   return call->values[start] || call->values[start + 1];
}

/* Returns what follows the line's newline, or NULL if it is not just as glretrace writes it.
 * Here and below, eight more bytes must be readable after a text's end.
 */
const char *vprof_call_line_parse(struct vprof_call_line *call, const char *text);

struct vprof_word {
   const char *text;
   int length;
};

static inline bool
vprof_word_is(struct vprof_word word, const char *text)
{
   return !strncmp(word.text, text, (size_t)word.length) && strlen(text) == (size_t)word.length;
}

/* Splits at spaces, tabs and carriage returns. Returns the count, which may exceed the room. */
unsigned vprof_words_split(const char *text, const char *end, struct vprof_word *words,
                           unsigned room);

/* Which column holds each field. */
struct vprof_layout {
   bool standard;
   unsigned column_count;
   int columns[VPROF_FIELD_COUNT]; /* -1: absent */
};

struct vprof_layout vprof_layout_standard(void);
/* Both take the words after "call". */
bool vprof_layout_parse(struct vprof_layout *layout, const struct vprof_word *words, unsigned count,
                        GError **error);
bool vprof_call_line_rewrite(struct vprof_call_line *call, char text[VPROF_MAX_CALL_LINE],
                             const struct vprof_layout *layout, const struct vprof_word *words,
                             unsigned count, GError **error);

#endif

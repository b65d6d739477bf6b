/* SPDX-License-Identifier: MIT */

/* Numbers and users' text, as a person reads them in a terminal. */

#ifndef VPROF_TEXT_H
#define VPROF_TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include <glib.h>

/* Returned by value, so that it can be an argument of printf(). */
struct vprof_short_text {
   char text[56];
};

/* Each gives "-" for VPROF_NONE. */
struct vprof_short_text vprof_text_duration(uint64_t ns);
struct vprof_short_text vprof_text_signed_duration(int64_t ns);
struct vprof_short_text vprof_text_fps(uint64_t frame_ns);
struct vprof_short_text vprof_text_bytes(uint64_t bytes);
struct vprof_short_text vprof_text_count(uint64_t count);
/* "1 call", or "1,234 calls". */
struct vprof_short_text vprof_text_counted(uint64_t count, const char *noun);
/* A mean, with a decimal only where it matters. */
struct vprof_short_text vprof_text_rate(uint64_t total, uint64_t frames);
struct vprof_short_text vprof_text_percent(uint64_t part, uint64_t whole);

/* Returns a copy with control characters, and bytes that are not UTF-8, escaped. */
char *vprof_text_printable(const char *text);
/* The same, cut with "..." to at most this many columns. */
char *vprof_text_fit(const char *text, unsigned columns);
unsigned vprof_text_columns(const char *printable);
/* Its words in at least one line of up to `columns`. A word of more than `most` is broken. */
char **vprof_text_lines(const char *printable, unsigned columns, unsigned most);

/* For sorting an array of strings. */
int vprof_text_compare(const void *a, const void *b);
/* "a, b, c", or NULL if there are none. It ends the array with a NULL. */
char *vprof_text_list(GPtrArray *texts);

/* A bar up to `columns` wide, in ASCII unless the locale is UTF-8. */
char *vprof_text_bar(double fraction, unsigned columns);
/* A bar that is solid up to `low`, and shaded from there to `high`. */
char *vprof_text_interval(double low, double high, unsigned columns);

#endif

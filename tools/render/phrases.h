/* SPDX-License-Identifier: MIT */

/* Builds lists of phrases, as in "3 draws, 1 submit". */

#ifndef VPROF_PHRASES_H
#define VPROF_PHRASES_H

#include <inttypes.h>

#include <glib.h>

#include "util/layout.h"

#define DURATION(ns) vprof_text_duration(ns).text
#define COUNT(count) vprof_text_count(count).text

void vprof_phrase(GString *list, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* How many there are in a mean frame. Without a plural, the noun takes an s. */
void vprof_phrase_rate(GString *list, uint64_t total, uint64_t frames, const char *noun,
                       const char *plural);
/* Writes the list as a field of a result, unless it is empty, and frees it. */
void vprof_phrases_write(FILE *out, const char *heading, GString *list);

#endif

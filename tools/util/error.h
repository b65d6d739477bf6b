/* SPDX-License-Identifier: MIT */

/* Errors and warnings of the virglprof command. */

#ifndef VPROF_ERROR_H
#define VPROF_ERROR_H

#include <stdbool.h>

#include <glib.h>

#include "exit_status.h"

/* Sets the error, and returns false. */
bool vprof_fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Writes "virglprof: ..." to standard error, with control characters escaped. A Markdown document
 * that is open gets it instead. */
void vprof_say(const char *format, ...) G_GNUC_PRINTF(1, 2);
void vprof_say_each(const GPtrArray *sentences);
/* Adds a sentence to an array that frees them. */
void vprof_note(GPtrArray *sentences, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif

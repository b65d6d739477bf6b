/* SPDX-License-Identifier: MIT */

/* Writes one HTML file: the page's script and style, and the JSON that the script draws. */

#ifndef VPROF_PAGE_H
#define VPROF_PAGE_H

#include "util/error.h"
#include "util/format.h"

/* The most that any of its tables has. */
#define VPROF_PAGE_ROWS 500

/* The kind is one of those in page/src/main.ts. The data's `source` gives the title. */
bool vprof_page_write(FILE *out, const char *kind, json_t *data, GError **error);

/* For --html: fails now if the page could not be saved later. The path and the inputs may be NULL.
 */
bool vprof_page_check(const char *path, char *const *inputs, GError **error);
/* Saves a page of what `write` prints as JSON. */
bool vprof_page_save(const char *path, const char *kind, void (*write)(FILE *out, const void *data),
                     const void *data, GError **error);

#endif

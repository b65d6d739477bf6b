/* SPDX-License-Identifier: MIT */

/* The formats of `export`, other than apitrace's. docs/export.md describes each. */

#ifndef VPROF_EXPORT_H
#define VPROF_EXPORT_H

#include "analysis/views.h"

void vprof_perfetto_write(FILE *out, const struct vprof_selection *selection);

/* Of the selection's first context. Sentences on what the page leaves out are added to the notes.
 */
bool vprof_html_write(FILE *out, const struct vprof_selection *selection, GPtrArray *notes,
                      GError **error);

/* Adds one run to a database, which may be an empty file. It is all there, or none of it. */
bool vprof_sqlite_write(const char *path, const char *shown_as, const char *run_name,
                        const struct vprof_selection *selection, GError **error);

#endif

/* SPDX-License-Identifier: MIT */

/* The formats of `export`, other than apitrace's. docs/export.md describes each. */

#ifndef VPROF_EXPORT_H
#define VPROF_EXPORT_H

#include "analysis/views/views.h"

void vprof_perfetto_write(FILE *out, const struct vprof_selection *selection);

/* Each fails if there is no CPU sample. */
bool vprof_folded_write(FILE *out, const struct vprof_selection *selection, GError **error);
bool vprof_pprof_write(FILE *out, const struct vprof_selection *selection, GError **error);

/* Of the selection's first context, and for the whole run of the others too. Sentences on what it
 * leaves out are added to the notes. */
bool vprof_html_write(FILE *out, const struct vprof_selection *selection, GPtrArray *notes,
                      GError **error);

/* Adds the capture's runs to the database at the path, whole or not at all; or else writes them to
 * the empty temporary file that is to replace that.
 */
bool vprof_sqlite_write(const char *temporary, const char *path, const char *run_name,
                        const struct vprof_selection *selection, GError **error);
/* Fails for another program's database, which may be in use and so cannot even be renamed. */
bool vprof_sqlite_check_owner(const char *path, GError **error);

#endif

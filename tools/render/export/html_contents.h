/* SPDX-License-Identifier: MIT */

/* Gathers the captured images, uniforms and shaders that a page shows. */

#ifndef VPROF_HTML_CONTENTS_H
#define VPROF_HTML_CONTENTS_H

#include "analysis/views/views.h"

/* Of the contexts that have a place in the page, which is their value in `contexts` less one.
 * Shaders are kept if their interned hash is among the keys of `texts`. Adds a note if some had to
 * be left out.
 */
json_t *vprof_html_contents(const struct vprof_selection *selection, GHashTable *contexts,
                            GHashTable *texts, GPtrArray *notes);

#endif

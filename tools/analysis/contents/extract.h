/* SPDX-License-Identifier: MIT */

/* Writes items to a folder, as PNG, CSV and GLSL files. */

#ifndef VPROF_EXTRACT_H
#define VPROF_EXTRACT_H

#include "items.h"

struct vprof_extractor {
   const struct vprof_profile *profile;
   const char *folder;
   bool names_contexts;
   GHashTable *stems; /* how often each has been used */
   uint64_t files;
   uint64_t backups; /* of files that were there, and differed */
   const char *first_backup;
};
typedef struct vprof_extractor vprof_extractor;

bool vprof_extractor_init(struct vprof_extractor *extractor, const struct vprof_profile *profile,
                          const char *folder, GError **error);
void vprof_extractor_finish(struct vprof_extractor *extractor);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(vprof_extractor, vprof_extractor_finish)

/* Returns the interned path of the item's first file, or NULL on failure. */
const char *vprof_extract(struct vprof_extractor *extractor, const struct vprof_item *item,
                          const uint8_t *data, GError **error);

#endif

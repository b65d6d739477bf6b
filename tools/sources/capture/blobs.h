/* SPDX-License-Identifier: MIT */

/* Finds an item's data, which is stored once for a file and may be in any of its contexts. */

#ifndef VPROF_BLOBS_H
#define VPROF_BLOBS_H

#include "model/profile.h"

/* Reads through all of its data once. */
struct vprof_blobs *vprof_blobs_index(const struct vprof_profile *profile);
void vprof_blobs_destroy(struct vprof_blobs *blobs);
typedef struct vprof_blobs vprof_blobs;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(vprof_blobs, vprof_blobs_destroy)

/* Returns the item's `size` bytes and then a zero, or NULL if they are not all there. */
uint8_t *vprof_blobs_load(struct vprof_blobs *blobs, const struct vprof_item_record *item);

#endif

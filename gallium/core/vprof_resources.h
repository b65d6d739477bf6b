/* SPDX-License-Identifier: MIT */

/* What is known of each of the process's buffers and textures, and the records that describe them.
 *
 * This is a table beside the driver's own objects, since a pipe_resource is copied as a template.
 * An entry lasts as long as its resource. Contexts that share one may race on the hints in it, and
 * then at worst a slow path is misjudged.
 */

#ifndef VPROF_RESOURCES_H
#define VPROF_RESOURCES_H

#include "vprof_tracer.h"

struct vprof_resource {
   uint64_t id, bytes;
   const char *maker;
   uint64_t described_in; /* a tracer's `epoch` */

   bool was_staged;           /* so the host has written it */
   bool packs, unpacks;       /* pixels were read into it, or uploaded from it */
   bool was_remade;           /* just after one like it was destroyed */
   uint32_t mipmapped_levels; /* the range that they were made for; 0 if it was written since */

   /* Of its last upload. See vprof_transfer_paths.c. */
   struct vprof_upload_sample {
      struct pipe_box box;
      uint64_t hash;
      unsigned count;
      bool unchanged;
   } upload;
};

/* Adds an entry if there is none, as for a resource that was imported. NULL without memory. */
struct vprof_resource *vprof_resource_of(const struct pipe_resource *resource);
/* Returns the id that it had, or 0. */
uint64_t vprof_resource_forget(const struct pipe_resource *resource);

/* These record only if calls are recorded. The last is for the call in progress. */
void vprof_resource_note_made(struct vprof_tracer *tracer, const struct pipe_resource *resource,
                              struct vprof_resource *entry);
void vprof_resource_note_freed(struct vprof_tracer *tracer, uint64_t id);
void vprof_resource_note_use(struct vprof_tracer *tracer, const struct pipe_resource *resource,
                             struct vprof_resource *entry);

/* Around fork(). */
void vprof_resources_lock(void);
void vprof_resources_unlock(void);

#endif

/* SPDX-License-Identifier: MIT */

/* What the sampled process has mapped where. */

#ifndef VPROF_ADDRESS_SPACE_H
#define VPROF_ADDRESS_SPACE_H

#include <glib.h>

#include "common/sample/vprof_sampling.h"
#include "model/elf_file.h"

/* It lasts, so that it can be known by its address. */
struct vprof_mapped_file {
   const char *path;
   enum vprof_module_role role;
   struct vprof_elf_file *elf; /* or NULL */
   bool opened;
};

struct vprof_location {
   struct vprof_mapped_file *file; /* NULL if there is no code there */
   uint64_t address;               /* the file's own; 0 if it is none */
};

struct vprof_address_space {
   const struct vprof_sampling *shared;
   int maps_fd; /* kept, since the process may later forbid opening it */
   char *program;
   GArray *mappings;
   GHashTable *files;
   bool is_fresh; /* it was read in this round */
   bool has_io_uring;
   bool is_ours; /* it still has the shared memory, which exec and death end */
};

void vprof_address_space_init(struct vprof_address_space *space,
                              const struct vprof_sampling *shared);
/* Does nothing while it is fresh. */
void vprof_address_space_refresh(struct vprof_address_space *space);

/* If the address is sure to be code, and is not known as that, the mappings are read again. */
struct vprof_location vprof_address_space_locate(struct vprof_address_space *space,
                                                 uint64_t address, bool is_sure);

/* The bounds of the mapping that has the address, or with 0 of the main thread's stack. */
bool vprof_address_space_bounds(struct vprof_address_space *space, uint64_t address, uint64_t *low,
                                uint64_t *high);

#endif

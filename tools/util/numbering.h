/* SPDX-License-Identifier: MIT */

/* Numbers things from 1, in the order in which they are first met, so that each is stated once. */

#ifndef VPROF_NUMBERING_H
#define VPROF_NUMBERING_H

#include <stdbool.h>
#include <stdint.h>

#include <glib.h>

/* A thing is known by the first three. */
struct vprof_numbered {
   const void *owner;
   uint64_t first, second;
   uint64_t number;
};

GHashTable *vprof_numbering_create(void);
/* Sets its number. Returns true if that is new. */
bool vprof_number(GHashTable *numbering, struct vprof_numbered *thing);

#endif

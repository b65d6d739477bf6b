/* SPDX-License-Identifier: MIT */

#include "numbering.h"

static unsigned
hash(const void *data)
{
   const struct vprof_numbered *thing = data;
   uint64_t sum = ((uintptr_t)thing->owner + thing->first) * 1000003 + thing->second;

   return (unsigned)(sum * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

static int
same(const void *a, const void *b)
{
   const struct vprof_numbered *x = a, *y = b;

   return x->owner == y->owner && x->first == y->first && x->second == y->second;
}

GHashTable *
vprof_numbering_create(void)
{
   return g_hash_table_new_full(hash, same, g_free, NULL);
}

bool
vprof_number(GHashTable *numbering, struct vprof_numbered *thing)
{
   const struct vprof_numbered *known = g_hash_table_lookup(numbering, thing);

   thing->number = known ? known->number : g_hash_table_size(numbering) + 1;
   return !known && g_hash_table_add(numbering, g_memdup2(thing, sizeof(*thing)));
}

/* SPDX-License-Identifier: MIT */

#include "vprof_strings.h"

#include <string.h>

#define XXH_INLINE_ALL
#include "util/xxhash.h"

#define MAX_LABEL_SIZE 512

bool
vprof_strings_find(struct vprof_strings *strings, const void *key, size_t size, uint64_t *slot)
{
   uint64_t hash = XXH64(key, size, 0);

   /* Slot 0 stands for no string, and hash 0 for an empty slot. */
   *slot = 1 + hash % (VPROF_STRING_SLOTS - 1);
   hash |= 1;

   bool known = strings->hashes[*slot] == hash;
   strings->hashes[*slot] = hash;
   return known;
}

uint64_t
vprof_strings_intern(struct vprof_strings *strings, struct vprof_stream *stream, const char *text)
{
   size_t length = text ? strnlen(text, MAX_LABEL_SIZE) : 0;
   uint64_t slot = 0;

   if (length && !vprof_strings_find(strings, text, length, &slot))
      vprof_stream_put_text(stream, VPROF_RECORD_STRING, &slot, 1, text, length);
   return slot;
}

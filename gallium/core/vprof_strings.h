/* SPDX-License-Identifier: MIT */

/* Lets records name a string by its slot, in a table that the reader keeps a copy of. */

#ifndef VPROF_STRINGS_H
#define VPROF_STRINGS_H

#include "common/record/vprof_stream.h"

/* All zeros says that the reader holds none. */
struct vprof_strings {
   uint64_t hashes[VPROF_STRING_SLOTS];
};

/* Returns the slot, which is 0 for NULL or "". Records the text if the reader lacks it. */
uint64_t vprof_strings_intern(struct vprof_strings *strings, struct vprof_stream *stream,
                              const char *text);

/* For a text that is expensive to make: finds the slot of the one that this key stands for. Returns
 * true if the reader holds it there already; otherwise the caller must record it.
 */
bool vprof_strings_find(struct vprof_strings *strings, const void *key, size_t size,
                        uint64_t *slot);

#endif

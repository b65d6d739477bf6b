/* SPDX-License-Identifier: MIT */

#include "intern.h"

#include <inttypes.h>

#include <glib.h>

#define BLOCK_BYTES (64 << 10)

/* Not g_intern_string(): it abandons its whole table every 2,048 texts, so its memory grows with
 * the square of their number.
 */
const char *
vprof_intern_string(const char *text)
{
   static GStringChunk *texts;

   if (!texts)
      texts = g_string_chunk_new(BLOCK_BYTES);
   return text ? g_string_chunk_insert_const(texts, text) : NULL;
}

const char *
vprof_intern(const char *text, size_t length)
{
   g_autofree char *valid = g_utf8_make_valid(text, (gssize)length);

   return vprof_intern_string(valid);
}

const char *
vprof_intern_hash(uint64_t hash)
{
   g_autofree char *digits = hash ? g_strdup_printf("%016" PRIx64, hash) : NULL;

   return vprof_intern_string(digits);
}

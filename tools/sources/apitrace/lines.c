/* SPDX-License-Identifier: MIT */

#include "lines.h"

#include <errno.h>

#define CAPACITY  VPROF_MAX_LINE
#define WIDE_SIZE 16384
#define PADDING   16
#define BOM_SIZE  3

/* Returns how many bytes it wrote, which is 0 only at the end. */
static ssize_t
read_utf16(struct vprof_lines *lines, char *out, size_t room, GError **error)
{
   size_t left = room;

   while (left == room) {
      char *in = lines->wide;
      bool stopped = g_iconv(lines->from_utf16, &in, &lines->wide_size, &out, &left) == (size_t)-1;

      if (stopped && errno == EILSEQ) {
         vprof_fail(error, "%s begins as UTF-16, but does not go on so", lines->name);
         return -1;
      }
      memmove(lines->wide, in, lines->wide_size);
      if (left != room)
         break;

      ssize_t got = vprof_unpacker_read(lines->unpacker, lines->wide + lines->wide_size,
                                        WIDE_SIZE - lines->wide_size, error);
      if (got <= 0)
         return got;
      lines->wide_size += (size_t)got;
   }
   return (ssize_t)(room - left);
}

/* Stops short of the last few bytes, which a character might not fit in. */
static bool
fill(struct vprof_lines *lines, size_t wanted, GError **error)
{
   while (!lines->last && lines->size + 8 < wanted) {
      char *out = lines->buffer + lines->size;
      ssize_t got = lines->from_utf16
                       ? read_utf16(lines, out, wanted - lines->size, error)
                       : vprof_unpacker_read(lines->unpacker, out, wanted - lines->size, error);
      if (got < 0)
         return false;
      lines->size += (size_t)got;
      lines->last = !got;
   }
   return true;
}

static void
follow_byte_order_mark(struct vprof_lines *lines)
{
   bool little = g_str_has_prefix(lines->buffer, "\xff\xfe");

   if (g_str_has_prefix(lines->buffer, "\xef\xbb\xbf")) {
      lines->next += BOM_SIZE;
   } else if (little || g_str_has_prefix(lines->buffer, "\xfe\xff")) {
      lines->from_utf16 = g_iconv_open("UTF-8", little ? "UTF-16LE" : "UTF-16BE");
      lines->wide = g_malloc(WIDE_SIZE);
      lines->wide_size = lines->size - 2;
      memcpy(lines->wide, lines->buffer + 2, lines->wide_size);
      lines->size = 0;
      lines->last = false;
   }
}

bool
vprof_lines_init(struct vprof_lines *lines, const char *path, GError **error)
{
   *lines = (struct vprof_lines){.name = strcmp(path, "-") ? path : "standard input",
                                 .buffer = g_malloc0(CAPACITY + PADDING)};
   lines->next = lines->buffer;
   lines->unpacker = vprof_unpacker_open(path, lines->name, error);
   if (!lines->unpacker || !fill(lines, WIDE_SIZE, error))
      return false;
   follow_byte_order_mark(lines);
   return vprof_lines_refill(lines, error);
}

void
vprof_lines_finish(struct vprof_lines *lines)
{
   if (lines->from_utf16)
      g_iconv_close(lines->from_utf16);
   vprof_unpacker_destroy(lines->unpacker);
   g_free(lines->wide);
   g_free(lines->buffer);
}

bool
vprof_lines_refill(struct vprof_lines *lines, GError **error)
{
   lines->size -= (size_t)(lines->next - lines->buffer);
   memmove(lines->buffer, lines->next, lines->size);
   lines->next = lines->end = lines->buffer;
   if (!fill(lines, CAPACITY, error))
      return false;

   const char *newline = memrchr(lines->buffer, '\n', lines->size);
   lines->buffer[lines->size] = '\0';
   if (lines->last)
      lines->end = lines->buffer + lines->size;
   else if (newline)
      lines->end = newline + 1;
   return true;
}

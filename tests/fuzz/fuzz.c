/* SPDX-License-Identifier: MIT */

#include "fuzz.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

struct input
take_piece(struct input *input, size_t size)
{
   struct input piece = {input->data, size < input->size ? size : input->size};

   input->data += piece.size;
   input->size -= piece.size;
   return piece;
}

uint32_t
take(struct input *input, unsigned bytes)
{
   struct input piece = take_piece(input, bytes);
   uint32_t value = 0;

   for (size_t i = 0; i < piece.size; i++)
      value |= (uint32_t)piece.data[i] << 8 * i;
   return value;
}

void
require(bool holds, const char *what)
{
   if (!holds) {
      fprintf(stderr, "fuzz: it does not hold that %s\n", what);
      abort();
   }
}

FILE *
scratch_file(unsigned which, char **path)
{
   static FILE *files[2];
   static char paths[2][32];

   if (!files[which])
      files[which] = fdopen(memfd_create("fuzz", 0), "w");
   require(files[which] && !ftruncate(fileno(files[which]), 0), "there is a scratch file");
   rewind(files[which]);
   snprintf(paths[which], sizeof(paths[which]), "/proc/self/fd/%d", fileno(files[which]));
   *path = paths[which];
   return files[which];
}

FILE *
nowhere(void)
{
   static FILE *file;

   file = file ? file : fopen("/dev/null", "w");
   return file;
}

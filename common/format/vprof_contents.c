/* SPDX-License-Identifier: MIT */

#include "vprof_contents.h"

#include <stddef.h>

const char *const vprof_content_words[] = {
#define X(name, word) word,
   VPROF_CONTENTS(X)
#undef X
      NULL,
};

unsigned
vprof_scalar_size(uint64_t scalar)
{
   static const uint8_t sizes[] = {0, 1, 4, 4, 4, 8, 8, 8};

   return scalar < sizeof(sizes) ? sizes[scalar] : 0;
}

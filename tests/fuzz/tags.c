/* SPDX-License-Identifier: MIT */

/* What a guest can send the host's hooks. */

#include "fuzz.h"

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
   start_renderer();
   play_guest(&(struct input){data, size});
   end_guest();
   return 0;
}

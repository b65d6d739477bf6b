/* SPDX-License-Identifier: MIT */

#include "vprof_log.h"

#include <stdarg.h>
#include <stdio.h>

void
vprof_warn(const char *format, ...)
{
   char text[1024];
   va_list args;

   va_start(args, format);
   vsnprintf(text, sizeof(text), format, args);
   va_end(args);
   fprintf(stderr, "virglprof: %s\n", text);
}

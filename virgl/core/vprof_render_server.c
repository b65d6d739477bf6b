/* SPDX-License-Identifier: MIT */

#include "vprof_render_server.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

char *
vprof_render_server_path(char *installed, char beside[PATH_MAX])
{
   static const char in_this_library;
   Dl_info library;
   const char *end = dladdr(&in_this_library, &library) ? strrchr(library.dli_fname, '/') : NULL;

   if (!end)
      return installed;

   int length = snprintf(beside, PATH_MAX, "%.*s/%s", (int)(end - library.dli_fname),
                         library.dli_fname, basename(installed));
   return length < PATH_MAX && !access(beside, X_OK) ? beside : installed;
}

/* SPDX-License-Identifier: MIT */

/* Has the dynamic loader find our Mesa, whatever a start script makes of LD_LIBRARY_PATH.
 *
 * glvnd takes a path for an EGL vendor, but only a name for a GLX one, and
 * libgbm has no vendors at all. LD_PRELOAD would load Mesa into every shell, and
 * scripts replace it as freely. This goes in LD_AUDIT. It binds no symbols, so
 * it costs nothing once libraries are loaded.
 */

#include "audit.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Copied at the start, since a program may overwrite its environment with its title. */
static char *libraries, *log_path;

static char *
copy_variable(const char *name)
{
   const char *value = secure_getenv(name);

   return value ? strdup(value) : NULL;
}

unsigned
la_version(unsigned version)
{
   libraries = copy_variable(VPROF_AUDIT_LIBRARIES);
   log_path = copy_variable(VPROF_AUDIT_LOG);
   return version < LAV_CURRENT ? version : LAV_CURRENT;
}

static void
note(const char *key, const char *value)
{
   char line[PATH_MAX];
   int fd = log_path ? open(log_path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NONBLOCK) : -1;
   int length = snprintf(line, sizeof(line), "%s=%.*s\n", key, PATH_MAX / 2, value ? value : "");

   if (fd >= 0) {
      (void)!write(fd, line, (size_t)length);
      close(fd);
   }
}

static bool
is_among(const char *name, const char *const *prefixes)
{
   for (; *prefixes; prefixes++) {
      if (!strncmp(name, *prefixes, strlen(*prefixes)))
         return true;
   }
   return false;
}

/* The loader's lock is held, and it copies the result. */
static char *
find_ours(const char *name)
{
   static char path[PATH_MAX];

   for (const char *next = libraries; next && *next;) {
      int length = (int)strcspn(next, ":");

      snprintf(path, sizeof(path), "%.*s", length, next);
      if (!strcmp(basename(path), name))
         return path;
      next += length + (next[length] == ':');
   }
   return NULL;
}

char *
la_objsearch(const char *name, uintptr_t *cookie, unsigned flag)
{
   char *ours = flag == LA_SER_ORIG ? find_ours(name) : NULL;

   (void)cookie;
   if (ours && is_among(name, (const char *[]){"libGLX_", "libEGL_", NULL})) {
      note("LD_LIBRARY_PATH", getenv("LD_LIBRARY_PATH"));
      note("GALLIUM_DRIVER", getenv("GALLIUM_DRIVER"));
      note("VIRGLPROF_OUTPUT", getenv("VIRGLPROF_OUTPUT"));
   }
   return ours ? ours : (char *)name;
}

unsigned
la_objopen(struct link_map *map, Lmid_t lmid, uintptr_t *cookie)
{
   (void)lmid;
   (void)cookie;
   if (is_among(basename(map->l_name),
                (const char *[]){"libGL", "libEGL", "libOSMesa", "libvulkan", NULL}))
      note(VPROF_AUDIT_LOADED, map->l_name);
   return 0;
}

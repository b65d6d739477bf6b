/* SPDX-License-Identifier: MIT */

/* Has the dynamic loader find our Mesa, whatever a start script makes of LD_LIBRARY_PATH.
 *
 * glvnd takes a path for an EGL vendor, but only a name for a GLX one, and
 * libgbm has no vendors at all. LD_PRELOAD would load Mesa into every shell, and
 * scripts replace it as freely. This goes in LD_AUDIT. It binds no symbols, so
 * it costs nothing once libraries are loaded.
 *
 * With an audit library glibc sizes static TLS before it has seen the program's
 * libraries, and refuses one that needs much, as jemalloc and TSan do. More room
 * would come out of every thread's stack. So such a program is started again
 * without this, before any of its code has run.
 */

#include "audit.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "analysis/compare/frame_log.h"

/* glibc keeps about three times this spare, and libraries that are loaded later need some. */
#define MOST_STATIC_TLS 512

static char **arguments;
static bool started;
static size_t static_tls;

/* Copied at the start, since a program may overwrite its environment with its title. */
static char *libraries, *log_path;

static char *
copy_variable(const char *name)
{
   const char *value = secure_getenv(name);

   return value ? strdup(value) : NULL;
}

__attribute__((constructor)) static void
keep_arguments(int count, char **given)
{
   (void)count;
   arguments = given;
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

static bool
has_static_tls(const struct link_map *map)
{
   for (const ElfW(Dyn) *entry = map->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
      if (entry->d_tag == DT_FLAGS)
         return entry->d_un.d_val & DF_STATIC_TLS;
   }
   return false;
}

static size_t
tls_size(const char *path)
{
   int fd = open(path, O_RDONLY | O_CLOEXEC);
   ElfW(Ehdr) file = {0};
   ElfW(Phdr) segment;
   size_t size = 0;

   if (fd < 0)
      return 0;
   for (size_t i = 0, count = pread(fd, &file, sizeof(file), 0) > 0 ? file.e_phnum : 0; i < count;
        i++) {
      if (pread(fd, &segment, sizeof(segment), (off_t)(file.e_phoff + i * sizeof(segment))) > 0 &&
          segment.p_type == PT_TLS)
         size = segment.p_memsz;
   }
   close(fd);
   return size;
}

/* The command puts this library first in LD_AUDIT, but for the frame timer, which must stay and so
 * comes with more room. A loader that was run by name is left alone.
 */
static void
start_again(void)
{
   const char *search = getenv("LD_LIBRARY_PATH"), *audit = getenv("LD_AUDIT");
   const char *others = audit ? strchr(audit, ':') : NULL;
   char program[PATH_MAX] = "", *path = NULL;

   if (!audit || getenv(VPROF_FRAME_LOG_VARIABLE) || !getauxval(AT_BASE) ||
       readlink("/proc/self/exe", program, PATH_MAX - 1) < 0)
      return;

   if (libraries && *libraries) {
      const char *slash = memrchr(libraries, '/', strcspn(libraries, ":"));

      if (slash && asprintf(&path, "%.*s%s%s", (int)(slash - libraries), libraries,
                            search && *search ? ":" : "", search ? search : "") > 0)
         setenv("LD_LIBRARY_PATH", path, true);
      free(path);
   }
   if (others)
      setenv("LD_AUDIT", others + 1, true);
   else
      unsetenv("LD_AUDIT");
   execv(program, arguments);
}

void
la_activity(uintptr_t *cookie, unsigned flag)
{
   (void)cookie;
   started |= flag == LA_ACT_CONSISTENT;
}

unsigned
la_objopen(struct link_map *map, Lmid_t lmid, uintptr_t *cookie)
{
   (void)cookie;
   if (!started && lmid == LM_ID_BASE && *map->l_name && has_static_tls(map) &&
       (static_tls += tls_size(map->l_name)) > MOST_STATIC_TLS)
      start_again();
   if (is_among(basename(map->l_name),
                (const char *[]){"libGL", "libEGL", "libOSMesa", "libvulkan", NULL}))
      note(VPROF_AUDIT_LOADED, map->l_name);
   return 0;
}

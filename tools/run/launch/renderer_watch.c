/* SPDX-License-Identifier: MIT */

#include "renderer_watch.h"

#include <stdlib.h>

#include "descendants.h"
#include "install.h"

#define FIRST_PAUSE_US 2000
#define LAST_PAUSE_US  200000

/* The library's path, or NULL. A line of the map ends with it. */
static char *
renderer_of(pid_t pid)
{
   g_autofree char *path = g_strdup_printf("/proc/%ld/maps", (long)pid);
   g_autofree char *maps = NULL;
   const char *found =
      g_file_get_contents(path, &maps, NULL, NULL) ? strstr(maps, "/libvirglrenderer.so") : NULL;

   if (!found)
      return NULL;
   while (found > maps && found[-1] != '\n')
      found--;
   found = strchr(found, '/');
   return g_strndup(found, strcspn(found, "\n"));
}

static void
announce(const struct vprof_renderer_watch *watch, pid_t pid)
{
   g_autofree char *link = g_strdup_printf("/proc/%ld/exe", (long)pid);
   g_autofree char *path = g_strdup_printf("/proc/%ld/cmdline", (long)pid);
   g_autofree char *program = g_file_read_link(link, NULL);
   g_autofree char *words = NULL;
   g_autoptr(GPtrArray) argv = g_ptr_array_new();
   size_t size;

   vprof_say("process %ld has loaded the instrumented virglrenderer", (long)pid);
   if (!watch->found || !program || !g_file_get_contents(path, &words, &size, NULL))
      return;
   for (char *word = words; word < words + size; word += strlen(word) + 1)
      g_ptr_array_add(argv, word == words ? program : word);
   g_ptr_array_add(argv, NULL);
   watch->found((char **)argv->pdata);
}

static void
look(struct vprof_renderer_watch *watch, const char *ours)
{
   g_autoptr(GArray) pids = vprof_family_list(&(struct vprof_family){.marker = watch->marker});

   for (unsigned i = 0; i < pids->len && !watch->found_ours && !watch->other; i++) {
      g_autofree char *loaded = renderer_of(g_array_index(pids, pid_t, i));

      watch->found_ours = loaded && g_str_has_prefix(loaded, ours);
      if (watch->found_ours)
         announce(watch, g_array_index(pids, pid_t, i));
      else
         watch->other = g_steal_pointer(&loaded);
   }
   if (watch->other)
      vprof_say("the VMM has loaded %s instead of virglprof's, so nothing is recorded",
                watch->other);
}

static void *
run(void *data)
{
   struct vprof_renderer_watch *watch = data;
   g_autofree char *link = vprof_install_renderer();
   g_autofree char *ours = realpath(link, NULL);

   for (unsigned long pause_us = FIRST_PAUSE_US;
        !g_atomic_int_get(&watch->stopping) && !watch->found_ours && !watch->other;
        pause_us = MIN(pause_us * 3 / 2, LAST_PAUSE_US)) {
      g_usleep(pause_us);
      look(watch, ours ? ours : link);
   }
   return NULL;
}

void
vprof_renderer_watch_start(struct vprof_renderer_watch *watch, const char *marker,
                           void (*found)(char **argv))
{
   *watch = (struct vprof_renderer_watch){.marker = marker, .found = found};
   watch->thread = g_thread_new("watch", run, watch);
}

void
vprof_renderer_watch_stop(struct vprof_renderer_watch *watch)
{
   g_atomic_int_set(&watch->stopping, true);
   g_thread_join(watch->thread);
}

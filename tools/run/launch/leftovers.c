/* SPDX-License-Identifier: MIT */

#include "leftovers.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "sources/capture/capture.h"

#define MOST_LISTED 3

struct leftover {
   char *folder;
   time_t made;
};

const char *
vprof_temporary_parent(void)
{
   const size_t room =
      sizeof(((struct sockaddr_un *)0)->sun_path) - sizeof("/" VPROF_FOLDER_PREFIX "XXXXXX/socket");

   return strlen(g_get_tmp_dir()) <= room && g_path_is_absolute(g_get_tmp_dir()) ? g_get_tmp_dir()
                                                                                 : "/tmp";
}

int
vprof_folder_claim(const char *folder)
{
   int fd = open(folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

   if (fd < 0 || !flock(fd, LOCK_EX | LOCK_NB))
      return fd;
   close(fd);
   return -1;
}

/* One with no capture is not tried, lest its maker be about to claim it. */
static bool
is_left_over(const char *folder, time_t *made)
{
   struct stat status;

   if (lstat(folder, &status) || !S_ISDIR(status.st_mode) || status.st_uid != getuid())
      return false;

   g_auto(GStrv) captures = vprof_captures_in(folder);
   int fd = captures[0] ? vprof_folder_claim(folder) : -1;
   *made = status.st_mtime;
   return fd >= 0 && !close(fd);
}

static int
newest_first(const void *a, const void *b)
{
   const struct leftover *x = a, *y = b;

   return (x->made < y->made) - (x->made > y->made);
}

static char *
describe(const struct leftover *leftover)
{
   g_autoptr(GDateTime) made = g_date_time_new_from_unix_local(leftover->made);
   g_autofree char *when = made ? g_date_time_format(made, "%F %R") : g_strdup("an unknown date");

   return g_strdup_printf("a run of %s left its recording in %s; 'virglprof report' reads that "
                          "folder, and removing it ends this notice",
                          when, leftover->folder);
}

GPtrArray *
vprof_leftovers(void)
{
   g_autoptr(GDir) listing = g_dir_open(vprof_temporary_parent(), 0, NULL);
   g_autoptr(GArray) found = g_array_new(false, false, sizeof(struct leftover));
   GPtrArray *sentences = g_ptr_array_new_with_free_func(g_free);

   for (const char *name; listing && (name = g_dir_read_name(listing));) {
      struct leftover leftover = {g_build_filename(vprof_temporary_parent(), name, NULL), 0};

      if (g_pattern_match_simple(VPROF_FOLDER_PREFIX "??????", name) &&
          is_left_over(leftover.folder, &leftover.made))
         g_array_append_val(found, leftover);
      else
         g_free(leftover.folder);
   }

   g_array_sort(found, newest_first);
   for (unsigned i = 0; i < found->len; i++) {
      struct leftover *leftover = &g_array_index(found, struct leftover, i);

      if (i < MOST_LISTED)
         g_ptr_array_add(sentences, describe(leftover));
      g_free(leftover->folder);
   }
   if (found->len > MOST_LISTED)
      g_ptr_array_add(sentences,
                      g_strdup_printf("%u older ones are beside those", found->len - MOST_LISTED));
   return sentences;
}

/* SPDX-License-Identifier: MIT */

#include "temp_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "sources/capture/capture.h"
#include "util/files.h"

#define PREFIX      "virglprof-"
#define MOST_LISTED 3

struct leftover {
   const char *folder;
   time_t made;
};

/* $TMPDIR, unless that would make a socket's name too long. */
static const char *
parent(void)
{
   const size_t room =
      sizeof(((struct sockaddr_un *)0)->sun_path) - sizeof("/" PREFIX "XXXXXX/socket");

   return strlen(g_get_tmp_dir()) <= room && g_path_is_absolute(g_get_tmp_dir()) ? g_get_tmp_dir()
                                                                                 : "/tmp";
}

static int
lock(const char *folder)
{
   int fd = open(folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

   if (fd < 0 || !flock(fd, LOCK_EX | LOCK_NB))
      return fd;
   close(fd);
   return -1;
}

bool
vprof_temp_folder_init(struct vprof_temp_folder *folder, GError **error)
{
   g_autofree char *path = g_build_filename(parent(), PREFIX "XXXXXX", NULL);

   if (!g_mkdtemp(path))
      return vprof_fail(error, "cannot make a temporary folder in %s: %s", parent(),
                        g_strerror(errno));
   folder->lock = lock(path);
   folder->path = g_steal_pointer(&path);
   return true;
}

void
vprof_temp_folder_finish(struct vprof_temp_folder *folder)
{
   if (!folder->path)
      return;

   g_auto(GStrv) paths = vprof_files_in(folder->path, "*");
   for (char **path = paths; *path; path++) {
      if (!folder->keep_captures || !g_str_has_suffix(*path, ".vprof"))
         unlink(*path);
   }
   rmdir(folder->path);
   if (folder->lock >= 0)
      close(folder->lock);
   g_free(folder->path);
}

/* One with no capture is not tried, lest its maker be about to lock it. */
static bool
is_left_over(const char *folder, time_t *made)
{
   struct stat status;

   if (lstat(folder, &status) || !S_ISDIR(status.st_mode) || status.st_uid != getuid())
      return false;

   g_auto(GStrv) captures = vprof_captures_in(folder);
   int fd = captures[0] ? lock(folder) : -1;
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
   g_auto(GStrv) folders = vprof_files_in(parent(), PREFIX "??????");
   g_autoptr(GArray) found = g_array_new(false, false, sizeof(struct leftover));
   GPtrArray *sentences = g_ptr_array_new_with_free_func(g_free);

   for (char **folder = folders; *folder; folder++) {
      struct leftover leftover = {*folder, 0};

      if (is_left_over(*folder, &leftover.made))
         g_array_append_val(found, leftover);
   }
   g_array_sort(found, newest_first);

   for (unsigned i = 0; i < MIN(found->len, MOST_LISTED); i++)
      g_ptr_array_add(sentences, describe(&g_array_index(found, struct leftover, i)));
   if (found->len > MOST_LISTED)
      vprof_note(sentences, "%u older ones are beside those", found->len - MOST_LISTED);
   return sentences;
}

/* SPDX-License-Identifier: MIT */

#include "output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/vprof_backup.h"
#include "files.h"

static bool
cannot_write(GError **error, const char *path)
{
   return vprof_fail(error, "cannot write %s: %s", path, g_strerror(errno));
}

/* Only one is ever being built. */
static const char *volatile unfinished;

static void
remove_and_die(int number)
{
   if (unfinished)
      unlink(unfinished);
   raise(number);
}

static void
remove_on_signals(const char *path)
{
   static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXFSZ};
   struct sigaction before, action = {.sa_handler = remove_and_die, .sa_flags = SA_RESETHAND};

   unfinished = path;
   for (unsigned i = 0; i < G_N_ELEMENTS(numbers); i++) {
      if (!sigaction(numbers[i], NULL, &before) && before.sa_handler == SIG_DFL)
         sigaction(numbers[i], &action, NULL);
   }
}

static void
forget_temporary(struct vprof_output_file *out)
{
   unfinished = NULL;
   g_clear_pointer(&out->temporary, g_free);
}

static bool
set_path(struct vprof_output_file *out, const char *path, GError **error)
{
   bool follows = !out->no_follow && g_file_test(path, G_FILE_TEST_IS_SYMLINK);
   char *target = follows ? realpath(path, NULL) : NULL;

   out->name = path;
   out->path = target ? target : g_strdup(path);
   return *path || vprof_fail(error, "the output's name is empty");
}

bool
vprof_output_file_open(struct vprof_output_file *out, const char *path, GError **error)
{
   struct stat status;

   if (!set_path(out, path, error))
      return false;

   bool exists = !(out->no_follow ? lstat : stat)(path, &status) && !S_ISLNK(status.st_mode);
   if (exists && S_ISDIR(status.st_mode))
      return vprof_fail(error, "cannot write %s: it is a folder; name a file in it", path);
   if (exists && !S_ISREG(status.st_mode))
      return vprof_fail(error, "cannot write %s: it is not a regular file", path);
   if (exists && access(path, W_OK) && errno != ENOENT)
      return cannot_write(error, path);

   g_autofree char *temporary = g_strdup_printf("%s.XXXXXX", out->path);
   int fd =
      g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, exists ? (int)(status.st_mode & 0777) : 0666);
   if (fd < 0)
      return cannot_write(error, path);
   out->temporary = g_steal_pointer(&temporary);
   remove_on_signals(out->temporary);
   out->file = fdopen(fd, "w");
   return out->file || cannot_write(error, path);
}

bool
vprof_output_stream_open(struct vprof_output_file *out, const char *path, GError **error)
{
   bool standard = !path || !strcmp(path, "-");
   struct stat status;

   if (!standard && (stat(path, &status) || S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
      return vprof_output_file_open(out, path, error);

   out->name = standard ? "the output" : path;
   out->file = standard ? fdopen(dup(STDOUT_FILENO), "w") : fopen(path, "we");
   return out->file || cannot_write(error, out->name);
}

/* Its holder removes the lock's file, so one that was waited for may no longer be the lock. */
static bool
lock(struct vprof_output_file *out, GError **error)
{
   g_autofree char *path = g_strconcat(out->path, ".~lock~", NULL);
   struct stat held, named;

   for (;;) {
      out->lock_fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
      if (out->lock_fd < 0)
         return cannot_write(error, access(path, F_OK) ? out->name : path);
      if (flock(out->lock_fd, LOCK_EX) || fstat(out->lock_fd, &held) ||
          (!lstat(path, &named) && held.st_dev == named.st_dev && held.st_ino == named.st_ino))
         break;
      close(out->lock_fd);
   }
   out->lock = g_steal_pointer(&path);
   return true;
}

static void
unlock(struct vprof_output_file *out)
{
   if (out->lock) {
      unlink(out->lock);
      close(out->lock_fd);
   }
   g_clear_pointer(&out->lock, g_free);
}

bool
vprof_output_file_hold(struct vprof_output_file *out, const char *path, GError **error)
{
   if (!set_path(out, path, error) || !lock(out, error))
      return false;
   remove_on_signals(out->lock);
   return true;
}

static bool
have_same_bytes(const char *a, const char *b)
{
   g_autoptr(GMappedFile) one = vprof_file_map(a);
   g_autoptr(GMappedFile) other = vprof_file_map(b);
   size_t size = one ? g_mapped_file_get_length(one) : 0;

   return size && other && size == g_mapped_file_get_length(other) &&
          !memcmp(g_mapped_file_get_contents(one), g_mapped_file_get_contents(other), size);
}

static bool
needs_backup(const struct vprof_output_file *out)
{
   unsigned parts = vprof_backup_count_parts(out->path);
   struct stat status;

   if (parts != 1 || lstat(out->path, &status) || !S_ISREG(status.st_mode))
      return parts;
   return status.st_size && !have_same_bytes(out->path, out->temporary);
}

static bool
put_in_place(struct vprof_output_file *out, struct vprof_backup *backup, GError **error)
{
   sigset_t all, before;
   bool done = true;

   if (!lock(out, error))
      return false;

   bool keeps = needs_backup(out);
   sigfillset(&all);
   sigprocmask(SIG_BLOCK, &all, &before);
   if (keeps && !vprof_backup_make(backup, out->path)) {
      done = vprof_fail(error, "cannot keep the earlier %s as %s~: %s; choose another name",
                        out->name, out->path, g_strerror(errno));
   } else if (rename(out->temporary, out->path)) {
      done = cannot_write(error, out->name);
      vprof_backup_undo(backup);
   }
   unlock(out);
   sigprocmask(SIG_SETMASK, &before, NULL);
   return done;
}

bool
vprof_output_file_commit(struct vprof_output_file *out, GError **error)
{
   struct vprof_backup backup = {0};

   if (fflush(out->file) || ferror(out->file) || fclose(g_steal_pointer(&out->file)))
      return cannot_write(error, out->name);
   if (out->temporary && !put_in_place(out, &backup, error))
      return false;
   forget_temporary(out);

   out->backup = backup.made ? g_strdup(vprof_backup_name(out->path, 0).text) : NULL;
   if (backup.number && !out->quiet)
      vprof_say("the earlier %s is kept as %s, and the one before as %s", out->name, out->backup,
                vprof_backup_name(out->path, backup.number).text);
   else if (out->backup && !out->quiet)
      vprof_say("the earlier %s is kept as %s", out->name, out->backup);
   return true;
}

void
vprof_output_file_finish(struct vprof_output_file *out)
{
   if (out->file)
      fclose(out->file);
   if (out->temporary)
      unlink(out->temporary);
   forget_temporary(out);
   unlock(out);
   g_free(out->path);
   g_free(out->backup);
}

bool
vprof_output_check_inputs(const char *path, char *const *inputs, GError **error)
{
   for (; path && *inputs && g_file_test(path, G_FILE_TEST_IS_REGULAR); inputs++) {
      if (vprof_is_same_file(path, *inputs))
         return vprof_fail(error, "the output %s is also an input; choose another name", path);
   }
   return true;
}

bool
vprof_output_check_captures(const char *path, char *const *inputs, GError **error)
{
   for (char *const *input = inputs; *input; input++) {
      g_auto(GStrv) captures = vprof_files_in(*input, "*.vprof");

      if (!vprof_output_check_inputs(path, captures, error))
         return false;
   }
   return vprof_output_check_inputs(path, inputs, error);
}

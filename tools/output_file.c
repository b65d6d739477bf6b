/* SPDX-License-Identifier: MIT */

#include "output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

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

bool
vprof_output_file_open(struct vprof_output_file *out, const char *path, GError **error)
{
   struct stat status;
   bool exists = !stat(path, &status);

   out->name = path;
   if (!*path)
      return vprof_fail(error, "the output's name is empty");
   if (exists && S_ISDIR(status.st_mode))
      return vprof_fail(error, "cannot write %s: it is a folder; name a file in it", path);
   if (exists && !S_ISREG(status.st_mode))
      return vprof_fail(error, "cannot write %s: it is not a regular file", path);
   if (exists && access(path, W_OK))
      return cannot_write(error, path);

   /* Through a link, and not over it. */
   out->path = exists ? realpath(path, NULL) : g_strdup(path);
   if (!out->path)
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

bool
vprof_output_file_commit(struct vprof_output_file *out, GError **error)
{
   if (fflush(out->file) || ferror(out->file) || fclose(g_steal_pointer(&out->file)) ||
       (out->temporary && rename(out->temporary, out->path)))
      return cannot_write(error, out->name);
   forget_temporary(out);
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
   g_free(out->path);
}

bool
vprof_output_check_inputs(const char *path, char *const *inputs, GError **error)
{
   struct stat ours, theirs;

   for (; path && *inputs && !stat(path, &ours) && S_ISREG(ours.st_mode); inputs++) {
      if (!stat(*inputs, &theirs) && ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino)
         return vprof_fail(error, "the output %s is also an input; choose another name", path);
   }
   return true;
}

/* SPDX-License-Identifier: MIT */

#include "vprof_capture_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/vprof_log.h"

/* Not blocking, lest a FIFO with no reader hang the program. */
#define OPEN_FLAGS (O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK)
#define MAX_TRIES  1000
/* Room for a process id, a number and their separators. */
#define SUFFIX_ROOM 32

/* Returns false if the result is too long. */
static bool
expand(const char *pattern, char path[PATH_MAX], bool *has_pid)
{
   size_t length = 0;

   for (; *pattern && length < PATH_MAX - 2 * SUFFIX_ROOM; pattern++) {
      if (pattern[0] == '%' && pattern[1] == 'p') {
         length += (size_t)snprintf(path + length, SUFFIX_ROOM, "%ld", (long)getpid());
         *has_pid = true;
         pattern++;
      } else {
         path[length++] = *pattern;
         pattern += pattern[0] == '%' && pattern[1] == '%';
      }
   }
   path[length] = '\0';
   return !*pattern;
}

static void
insert_number(char path[PATH_MAX], long number)
{
   const char *slash = strrchr(path, '/');
   char *dot = strrchr(path, '.');
   char *at = dot && dot > (slash ? slash + 1 : path) ? dot : path + strlen(path);
   char suffix[SUFFIX_ROOM];
   size_t length = (size_t)snprintf(suffix, sizeof(suffix), "-%ld", number);

   memmove(at + length, at, strlen(at) + 1);
   memcpy(at, suffix, length);
}

/* Fails only if another holds it: some file systems have no locks. */
static bool
lock(int fd)
{
   return !flock(fd, LOCK_EX | LOCK_NB) || errno != EWOULDBLOCK;
}

static int
open_new(char path[PATH_MAX])
{
   char first[PATH_MAX];
   int fd = open(path, OPEN_FLAGS | O_EXCL, 0666);

   memcpy(first, path, strlen(path) + 1);
   for (long number = 2; fd < 0 && errno == EEXIST && number < MAX_TRIES; number++) {
      memcpy(path, first, strlen(first) + 1);
      insert_number(path, number);
      fd = open(path, OPEN_FLAGS | O_EXCL, 0666);
   }
   if (fd >= 0)
      lock(fd);
   return fd;
}

bool
vprof_capture_file_claim(int fd)
{
   struct stat status;

   if (fstat(fd, &status))
      return false;
   return S_ISCHR(status.st_mode) || (lock(fd) && (!status.st_size || !ftruncate(fd, 0)));
}

static bool
is_at(const struct stat *opened, const char *path)
{
   struct stat named;

   return !stat(path, &named) && named.st_dev == opened->st_dev && named.st_ino == opened->st_ino;
}

int
vprof_capture_file_open_anew(const char *path, struct vprof_backup *backup)
{
   mode_t mode = 0666;

   backup->made = false;
   for (unsigned tries = 0; tries < MAX_TRIES; tries++) {
      int fd = open(backup->made ? backup->path : path, OPEN_FLAGS, mode);
      struct stat status;

      if (fd < 0) {
         int error = errno;
         vprof_backup_undo(backup);
         errno = error;
         return -1;
      }

      /* Its size is read under the lock. Until then another process may write it or rename it. */
      bool sound =
         !fstat(fd, &status) && (S_ISCHR(status.st_mode) || (lock(fd) && !fstat(fd, &status)));
      bool current = sound && is_at(&status, backup->made ? backup->path : path);
      if (current && (!S_ISREG(status.st_mode) || !status.st_size))
         return fd;
      if (current) {
         /* With links followed, so that they lead to the file that takes its place. */
         char target[PATH_MAX];

         sound = realpath(path, target) && vprof_backup_make(backup, target);
         mode = status.st_mode & 0777;
      }

      int error = errno;
      close(fd);
      errno = error;
      if (!sound)
         return -1;
   }
   errno = EWOULDBLOCK;
   return -1;
}

const char *
vprof_capture_file_strerror(int error)
{
   return error == EWOULDBLOCK ? "a capture is being written to it"
          : error == ENXIO     ? "nothing is reading it"
          : error == ETIMEDOUT ? "its reader or its disk has stopped taking data"
                               : strerror(error);
}

int
vprof_capture_file_open(const char *pattern, bool forked, char path[PATH_MAX])
{
   bool has_pid = false;

   if (!expand(pattern, path, &has_pid)) {
      errno = ENAMETOOLONG;
      return -1;
   }
   if (has_pid)
      return open_new(path);

   if (!forked) {
      struct vprof_backup backup;
      int fd = vprof_capture_file_open_anew(path, &backup);

      if (fd >= 0 || errno != EWOULDBLOCK)
         return fd;
   }
   insert_number(path, (long)getpid());
   return open_new(path);
}

int
vprof_capture_file_open_or_warn(const char *pattern, bool forked, char path[PATH_MAX])
{
   int fd = vprof_capture_file_open(pattern, forked, path);

   if (fd < 0)
      vprof_warn("cannot write %s: %s; nothing is recorded", path,
                 vprof_capture_file_strerror(errno));
   return fd;
}

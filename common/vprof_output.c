/* SPDX-License-Identifier: MIT */

#include "vprof_output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "vprof_container.h"
#include "vprof_log.h"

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
   return fd;
}

bool
vprof_output_claim(int fd)
{
   if (flock(fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
      return false;
   /* EINVAL: a pipe or a device, which has nothing to replace. */
   return !ftruncate(fd, 0) || errno == EINVAL;
}

int
vprof_output_open_anew(const char *path, const char *aside, bool *moved)
{
   int fd = open(path, OPEN_FLAGS, 0666);
   struct stat status;

   *moved = fd >= 0 && !flock(fd, LOCK_EX | LOCK_NB) && !lstat(path, &status) &&
            S_ISREG(status.st_mode) && status.st_size > VPROF_FILE_HEADER_SIZE &&
            !rename(path, aside);
   if (!*moved)
      return fd;
   close(fd);
   return open(path, OPEN_FLAGS, status.st_mode & 0777);
}

static int
open_unless_in_use(const char *path, bool *in_use)
{
   char aside[PATH_MAX + 1];
   bool moved;

   snprintf(aside, sizeof(aside), "%s~", path);
   int fd = vprof_output_open_anew(path, aside, &moved);

   if (fd < 0 || vprof_output_claim(fd))
      return fd;

   int error = errno;
   *in_use = error == EWOULDBLOCK;
   close(fd);
   errno = error;
   return -1;
}

int
vprof_output_open(const char *pattern, bool forked, char path[PATH_MAX])
{
   bool has_pid = false;

   if (!expand(pattern, path, &has_pid)) {
      errno = ENAMETOOLONG;
      return -1;
   }
   if (has_pid)
      return open_new(path);

   if (!forked) {
      bool in_use = false;
      int fd = open_unless_in_use(path, &in_use);
      if (!in_use)
         return fd;
   }
   insert_number(path, (long)getpid());
   return open_new(path);
}

int
vprof_output_open_or_warn(const char *pattern, bool forked, char path[PATH_MAX])
{
   int fd = vprof_output_open(pattern, forked, path);

   if (fd < 0)
      vprof_warn("cannot write %s: %s; nothing is recorded", path, strerror(errno));
   return fd;
}

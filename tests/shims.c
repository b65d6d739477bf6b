/* SPDX-License-Identifier: MIT */

/* Preloaded into a program, to stand in for what a test cannot arrange.
 *
 * SHIM_SLOW_FILE=PATH: emptying that file makes PATH.begun, and lasts until there is PATH.done.
 * SHIM_SET_GROUP_ID=1: the program looks as if it were set-group-id.
 */

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define POLL_US 1000

static void
hold_if_slow(int fd)
{
   const char *path = getenv("SHIM_SLOW_FILE");
   struct stat opened, named;
   char sign[PATH_MAX];

   if (!path || fstat(fd, &opened) || stat(path, &named) || opened.st_ino != named.st_ino ||
       opened.st_dev != named.st_dev)
      return;

   snprintf(sign, sizeof(sign), "%s.begun", path);
   close(open(sign, O_WRONLY | O_CREAT, 0666));
   snprintf(sign, sizeof(sign), "%s.done", path);
   while (access(sign, F_OK))
      usleep(POLL_US);
}

/* With meson's _FILE_OFFSET_BITS, this is ftruncate64. */
int
ftruncate(int fd, off_t length)
{
   hold_if_slow(fd);
   return (int)syscall(SYS_ftruncate, fd, length);
}

gid_t
getegid(void)
{
   return (gid_t)syscall(SYS_getegid) + !!getenv("SHIM_SET_GROUP_ID");
}

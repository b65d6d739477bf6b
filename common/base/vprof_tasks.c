/* SPDX-License-Identifier: MIT */

#include "vprof_tasks.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "vprof_clock.h"

unsigned
vprof_tasks_list(pid_t *ids, unsigned most)
{
   DIR *folder = opendir("/proc/self/task");
   unsigned count = 0;

   if (!folder)
      return 0;
   for (const struct dirent *entry; count < most && (entry = readdir(folder));) {
      ids[count] = (pid_t)strtol(entry->d_name, NULL, 10);
      count += ids[count] > 0;
   }
   closedir(folder);
   return count;
}

bool
vprof_task_read(pid_t id, const char *file, char *line, size_t size)
{
   char path[64];

   snprintf(path, sizeof(path), "/proc/self/task/%d/%s", (int)id, file);
   int fd = open(path, O_RDONLY | O_CLOEXEC);
   ssize_t length = fd >= 0 ? read(fd, line, size - 1) : 0;
   if (fd >= 0)
      close(fd);

   line[length > 0 ? length : 0] = '\0';
   line[strcspn(line, "\n")] = '\0';
   return length > 0;
}

uint64_t
vprof_task_cpu_ns(pid_t id)
{
   struct timespec time = {0};

   clock_gettime(vprof_task_clock(id), &time);
   return (uint64_t)time.tv_sec * VPROF_S + (uint64_t)time.tv_nsec;
}

int
vprof_task_open_status(pid_t process, pid_t id)
{
   char path[64];

   snprintf(path, sizeof(path), "/proc/%d/task/%d/status", (int)process, (int)id);
   return open(path, O_RDONLY | O_CLOEXEC);
}

unsigned
vprof_task_read_filters(int status_fd)
{
   char status[8192];
   ssize_t length = read(status_fd, status, sizeof(status) - 1);

   status[length > 0 ? length : 0] = '\0';

   const char *count = strstr(status, "\nSeccomp:\t2\nSeccomp_filters:");
   if (count)
      return (unsigned)strtoul(strchr(count, '_') + strlen("_filters:"), NULL, 10);
   return strstr(status, "\nSeccomp:\t0") ? 0 : UINT_MAX;
}

unsigned
vprof_task_filters(pid_t process, pid_t id)
{
   int fd = vprof_task_open_status(process, id);
   unsigned filters = vprof_task_read_filters(fd);

   if (fd >= 0)
      close(fd);
   return filters;
}

/* SPDX-License-Identifier: MIT */

/* A file descriptor that the program may close behind our back, and reuse for a file of its own. */

#ifndef VPROF_DESCRIPTOR_H
#define VPROF_DESCRIPTOR_H

#include <stdbool.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

struct vprof_descriptor {
   int fd;
   dev_t device;
   ino_t inode;
};

static inline struct vprof_descriptor
vprof_descriptor_of(int fd)
{
   struct stat status = {0};

   if (fd >= 0)
      fstat(fd, &status);
   return (struct vprof_descriptor){fd, status.st_dev, status.st_ino};
}

static inline bool
vprof_descriptor_is_ours(const struct vprof_descriptor *descriptor)
{
   struct vprof_descriptor now = vprof_descriptor_of(descriptor->fd);

   return descriptor->fd >= 0 && now.device == descriptor->device && now.inode == descriptor->inode;
}

static inline void
vprof_descriptor_close(const struct vprof_descriptor *descriptor)
{
   if (vprof_descriptor_is_ours(descriptor))
      close(descriptor->fd);
}

/* Returns -1 on failure. Past a limit on file size, ftruncate() would kill the program. */
static inline int
vprof_memfd_create(const char *name, size_t size)
{
   struct rlimit limit;
   int fd = !getrlimit(RLIMIT_FSIZE, &limit) && limit.rlim_cur >= size
               ? memfd_create(name, MFD_CLOEXEC)
               : -1;

   if (fd < 0 || !ftruncate(fd, (off_t)size))
      return fd;
   close(fd);
   return -1;
}

#endif

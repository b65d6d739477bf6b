/* SPDX-License-Identifier: MIT */

/* Loads the drivers, and makes a root out of the host's files. */

#include "guest.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <net/if.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define OVER_9P "trans=virtio,version=9p2000.L,msize=512000"

static void
mount_at(const char *path, const char *source, const char *type, unsigned long flags,
         const char *options)
{
   mkdir(path, 0755);
   if (mount(source, path, type, flags, options))
      fail("%s could not be mounted", path);
}

static void
load_modules(void)
{
   glob_t found = {0};

   glob("/modules/*.ko", 0, NULL, &found);
   for (size_t i = 0; i < found.gl_pathc; i++) {
      int fd = open(found.gl_pathv[i], O_RDONLY | O_CLOEXEC);
      /* A console on the screen would draw. */
      const char *options = strstr(found.gl_pathv[i], "drm_kms_helper") ? "fbdev_emulation=0" : "";

      if (fd < 0 || (syscall(SYS_finit_module, fd, options, 0) && errno != EEXIST))
         fail("%s could not be loaded", found.gl_pathv[i]);
      close(fd);
      unlink(found.gl_pathv[i]);
   }
   globfree(&found);
}

static void
raise_loopback(void)
{
   int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);

   if (fd >= 0) {
      ioctl(fd, SIOCSIFFLAGS, &(struct ifreq){.ifr_name = "lo", .ifr_flags = IFF_UP});
      close(fd);
   }
}

void
system_start(void)
{
   mount_at("/dev", "dev", "devtmpfs", 0, NULL);
   load_modules();
   raise_loopback();
}

/* Programs expect to write to their home and to /tmp. That goes to memory, and is thrown away. */
void
system_enter_host_root(void)
{
   mount_at("/host", "root", "9p", MS_RDONLY, OVER_9P ",cache=loose");
   mount_at("/memory", "memory", "tmpfs", 0, "mode=755");
   mkdir("/memory/upper", 0755);
   mkdir("/memory/work", 0755);
   mount_at("/new", "root", "overlay", 0,
            "lowerdir=/host,upperdir=/memory/upper,workdir=/memory/work");

   /* A chroot alone would forbid user namespaces, which browsers' sandboxes need. */
   if (chdir("/new") || mount(".", "/", NULL, MS_MOVE, NULL) || chroot(".") || chdir("/"))
      fail("the host's files could not be made the root");

   mount_at("/dev", "dev", "devtmpfs", 0, NULL);
   mount_at("/dev/pts", "pts", "devpts", 0, NULL);
   mount_at("/dev/shm", "shm", "tmpfs", 0, NULL);
   mount_at("/proc", "proc", "proc", 0, NULL);
   mount_at("/sys", "sys", "sysfs", 0, NULL);
   mount_at("/run/udev", "udev", "tmpfs", 0, NULL);
   mount_at("/run/virglprof", "run", "tmpfs", 0, "mode=700");
   mount_at("/tmp/.X11-unix", "x11", "tmpfs", 0, NULL);

   if (symlink("/proc/self/fd", "/dev/fd") || symlink("fd/0", "/dev/stdin") ||
       symlink("fd/1", "/dev/stdout") || symlink("fd/2", "/dev/stderr"))
      fail("/dev could not be written to");
}

/* Without a cache, so that the host has each write at once. */
void
system_mount_share(unsigned number, const char *path)
{
   char tag[32];

   snprintf(tag, sizeof(tag), "share%u", number);
   mount_at(path, tag, "9p", 0, OVER_9P ",cache=mmap");
}

/* SPDX-License-Identifier: MIT */

#include "vprof_journal.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "common/base/vprof_descriptor.h"
#include "common/base/vprof_options.h"

/* The socket is made for each message, since a program may close any that is kept. */
static void
send_descriptor(const char *name, int fd)
{
   struct sockaddr_un address = {.sun_family = AF_UNIX};
   size_t length = strnlen(name, sizeof(address.sun_path) - 1);
   _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(fd))] = {0};
   struct msghdr message = {
      .msg_name = &address,
      .msg_namelen = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length),
      .msg_control = control,
      .msg_controllen = sizeof(control),
   };
   struct cmsghdr *rights = CMSG_FIRSTHDR(&message);

   memcpy(address.sun_path + 1, name, length);
   *rights = (struct cmsghdr){
      .cmsg_len = CMSG_LEN(sizeof(fd)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
   memcpy(CMSG_DATA(rights), &fd, sizeof(fd));

   int sender = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
   if (sender >= 0) {
      sendmsg(sender, &message, MSG_NOSIGNAL);
      close(sender);
   }
}

static size_t
size_of(bool shared)
{
   return shared ? VPROF_JOURNAL_MAX_SIZE : sizeof(struct vprof_journal);
}

static void
init(struct vprof_journal *journal, uint64_t stream, bool shared)
{
   journal->header = (struct vprof_journal_header){
      .stream = stream,
      .version = VPROF_JOURNAL_VERSION,
      .block_at = offsetof(struct vprof_journal, stream.block),
      .block_size_at = offsetof(struct vprof_journal, stream.size),
      .ring_at = offsetof(struct vprof_journal, ring_memory),
      .host_ring_at = offsetof(struct vprof_journal, host_ring_memory),
   };
   journal->shared = shared;
   journal->host_memory = (struct iovec){journal->host_ring_memory, VPROF_RING_SIZE};
   vprof_ring_init(&journal->host_ring, &journal->host_memory, 1);
}

struct vprof_journal *
vprof_journal_create(uint64_t stream, bool share)
{
   const char *name = share ? vprof_env(VPROF_JOURNAL_VARIABLE) : NULL;
   int fd = name ? vprof_memfd_create("virglprof", VPROF_JOURNAL_MAX_SIZE) : -1;
   struct vprof_journal *journal = mmap(NULL, size_of(fd >= 0), PROT_READ | PROT_WRITE,
                                        fd >= 0 ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS, fd, 0);

   if (journal != MAP_FAILED) {
      init(journal, stream, fd >= 0);
      if (fd >= 0)
         send_descriptor(name, fd);
   }
   if (fd >= 0)
      close(fd);
   return journal != MAP_FAILED ? journal : NULL;
}

void
vprof_journal_destroy(struct vprof_journal *journal)
{
   if (journal) {
      journal->header.closed = true;
      munmap(journal, size_of(journal->shared));
   }
}

/* SPDX-License-Identifier: MIT */

#include "channel.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

bool
vprof_write_all(int fd, const void *bytes, size_t size)
{
   for (size_t done = 0; done < size;) {
      ssize_t written = write(fd, (const char *)bytes + done, size - done);

      if (written >= 0)
         done += (size_t)written;
      else if (errno == EAGAIN)
         poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
      else if (errno != EINTR)
         return false;
   }
   return true;
}

static bool
read_all(int fd, void *bytes, size_t size)
{
   for (size_t done = 0; done < size;) {
      ssize_t got = read(fd, (char *)bytes + done, size - done);

      if (got > 0)
         done += (size_t)got;
      else if (got == 0 || errno != EINTR)
         return false;
   }
   return true;
}

bool
vprof_packet_send(int fd, enum vprof_packet_type type, uint32_t number, const void *payload,
                  size_t size)
{
   uint32_t header[] = {type, number, (uint32_t)size};

   return vprof_write_all(fd, header, sizeof(header)) && vprof_write_all(fd, payload, size);
}

bool
vprof_packet_receive(int fd, struct vprof_packet *packet)
{
   if (!read_all(fd, packet, offsetof(struct vprof_packet, payload)) ||
       packet->size > VPROF_PACKET_MAX || !read_all(fd, packet->payload, packet->size))
      return false;
   packet->payload[packet->size] = '\0';
   return true;
}

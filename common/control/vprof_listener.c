/* SPDX-License-Identifier: MIT */

#include "vprof_listener.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/vprof_clock.h"
#include "common/base/vprof_descriptor.h"
#include "common/base/vprof_log.h"
#include "common/base/vprof_threads.h"
#include "common/record/vprof_stream.h"

#define MAX_CLIENTS  16
#define BUSY_POLL_MS 2
#define IDLE_POLL_MS 1000
/* For the rest of a command, once it has begun. */
#define COMMAND_NS (2 * VPROF_S)

struct client {
   struct vprof_descriptor socket;
   uint64_t heard_ns; /* when it connected, or began its last command */
   size_t size;
   struct vprof_peer peer;
};

static struct {
   const struct vprof_service *service;
   bool running, stopping;
   pthread_t thread;
   struct vprof_descriptor socket;
   struct client *clients[MAX_CLIENTS];
   struct vprof_message reply;
} listener;

static bool
is_engaged(const struct vprof_peer *peer)
{
   return peer->watches || peer->leases || peer->awaited != VPROF_AWAITS_NOTHING;
}

static void
close_fds(struct vprof_peer *peer)
{
   while (peer->fd_count)
      close(peer->fds[--peer->fd_count]);
}

static void
forget(struct client **client)
{
   vprof_descriptor_close(&(*client)->socket);
   close_fds(&(*client)->peer);
   free(*client);
   *client = NULL;
}

static void
hang_up(struct client **client)
{
   listener.service->release(&(*client)->peer);
   forget(client);
}

static bool
send_reply(int fd)
{
   const struct vprof_message *reply = &listener.reply;

   return send(fd, reply->bytes, reply->size, MSG_DONTWAIT | MSG_NOSIGNAL) == (ssize_t)reply->size;
}

static void
refuse(int fd, const char *why)
{
   vprof_message_error(&listener.reply, why);
   send_reply(fd);
}

/* Returns a free place. Failing that, the client that has longest held nothing loses its own. */
static struct client **
find_place(void)
{
   struct client **oldest = NULL;

   for (struct client **place = listener.clients; place < listener.clients + MAX_CLIENTS; place++) {
      if (!*place)
         return place;
      if (!is_engaged(&(*place)->peer) && (!oldest || (*place)->heard_ns < (*oldest)->heard_ns))
         oldest = place;
   }
   if (oldest)
      hang_up(oldest);
   return oldest;
}

/* Returns false if trying again at once would be no use. */
static bool
admit(void)
{
   int fd = accept4(listener.socket.fd, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
   struct ucred peer;

   if (fd < 0)
      return errno == EAGAIN || errno == ECONNABORTED;

   bool allowed = !getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof(peer)}) &&
                  (peer.uid == geteuid() || peer.uid == 0);
   struct client **place = allowed ? find_place() : NULL;
   if (place)
      *place = calloc(1, sizeof(**place));
   if (place && *place) {
      (*place)->socket = vprof_descriptor_of(fd);
      (*place)->heard_ns = vprof_monotonic_ns();
   } else {
      refuse(fd, allowed ? "it has too many clients"
                         : "permission denied: only its own user and root may control it");
      close(fd);
   }
   return true;
}

/* Returns what recvmsg() does. */
static ssize_t
receive(struct client *client, size_t wanted)
{
   struct vprof_peer *peer = &client->peer;
   union {
      struct cmsghdr header;
      char room[CMSG_SPACE(VPROF_MAX_CONTROL_FDS * sizeof(int))];
   } control;
   struct iovec data = {peer->command + client->size, wanted - client->size};
   struct msghdr message = {.msg_iov = &data,
                            .msg_iovlen = 1,
                            .msg_control = &control,
                            .msg_controllen = sizeof(control)};
   ssize_t got = recvmsg(client->socket.fd, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
   const struct cmsghdr *rights = got > 0 ? CMSG_FIRSTHDR(&message) : NULL;

   if (rights && rights->cmsg_level == SOL_SOCKET && rights->cmsg_type == SCM_RIGHTS) {
      close_fds(peer);
      peer->fd_count = (unsigned)((rights->cmsg_len - CMSG_LEN(0)) / sizeof(int));
      memcpy(peer->fds, CMSG_DATA(rights), peer->fd_count * sizeof(int));
   }
   if (got > 0 && !client->size)
      client->heard_ns = vprof_monotonic_ns();
   client->size += got > 0 ? (size_t)got : 0;
   return got;
}

/* Reads up to the end of one command, and runs it. Returns false to hang up. */
static bool
read_command(struct client *client)
{
   for (;;) {
      bool has_header = client->size >= VPROF_CONTROL_HEADER;
      size_t length = has_header ? vprof_message_header(client->peer.command).length : 0;

      if (length > VPROF_MAX_COMMAND) {
         char why[96];

         snprintf(why, sizeof(why), "the command is too long: %zu bytes, and the limit is %d",
                  length, VPROF_MAX_COMMAND);
         refuse(client->socket.fd, why);
         return false;
      }
      if (client->size == VPROF_CONTROL_HEADER + length) {
         bool replied = listener.service->run(&client->peer, &listener.reply);
         close_fds(&client->peer);
         client->size = 0;
         return !replied || send_reply(client->socket.fd);
      }

      ssize_t got = receive(client, VPROF_CONTROL_HEADER + length);
      if (got == 0 && client->size)
         refuse(client->socket.fd, "the command is truncated");
      if (got <= 0)
         return got < 0 && errno == EAGAIN;
   }
}

static bool
serve(struct client *client, short events)
{
   if (!vprof_descriptor_is_ours(&client->socket))
      return false;
   if (client->peer.awaited != VPROF_AWAITS_NOTHING)
      return !(events & (POLLHUP | POLLERR)) &&
             (!listener.service->resume(&client->peer, &listener.reply) ||
              send_reply(client->socket.fd));
   if (events && !read_command(client))
      return false;

   bool late = client->size && vprof_monotonic_ns() - client->heard_ns > COMMAND_NS;
   if (late)
      refuse(client->socket.fd, "the command is truncated: the rest of it did not come");
   return !late;
}

/* Returns true if some client waits for something that poll() cannot see. */
static bool
serve_all(const struct pollfd *polled)
{
   bool busy = false, watched = false;

   for (unsigned i = 0; i < MAX_CLIENTS; i++) {
      struct client **client = &listener.clients[i];

      if (*client && !serve(*client, polled[i].revents))
         hang_up(client);
      busy |= *client && (*client)->peer.awaited != VPROF_AWAITS_NOTHING;
      watched |= *client && (*client)->peer.watches;
   }
   listener.service->set_watched(watched);
   return busy;
}

static void *
run(void *data)
{
   struct pollfd polled[MAX_CLIENTS + 1];
   bool busy = false, accepts = true;

   (void)data;
   listener.service->lock();
   while (!listener.stopping && !vprof_threads_are_orphans()) {
      for (unsigned i = 0; i < MAX_CLIENTS; i++) {
         const struct client *client = listener.clients[i];
         polled[i] =
            (struct pollfd){client ? client->socket.fd : -1,
                            client && client->peer.awaited == VPROF_AWAITS_NOTHING ? POLLIN : 0, 0};
      }
      polled[MAX_CLIENTS] = (struct pollfd){listener.socket.fd, accepts ? POLLIN : 0, 0};

      listener.service->unlock();
      poll(polled, MAX_CLIENTS + 1, busy ? BUSY_POLL_MS : IDLE_POLL_MS);
      listener.service->lock();
      if (listener.stopping)
         break;

      listener.service->tick();
      busy = serve_all(polled);
      busy |= listener.service->tick();
      if (listener.socket.fd >= 0 && !vprof_descriptor_is_ours(&listener.socket))
         listener.socket.fd = -1;
      accepts = !polled[MAX_CLIENTS].revents || (listener.socket.fd >= 0 && admit());
   }
   listener.service->unlock();
   return NULL;
}

/* The plain name may be in use: by a process in another PID namespace, or by another user. */
static bool
bind_and_listen(int fd)
{
   struct sockaddr_un address;
   char name[64];
   int length = snprintf(name, sizeof(name), VPROF_SOCKET_PREFIX "%ld", (long)getpid());

   if (bind(fd, (struct sockaddr *)&address, vprof_control_address(&address, name))) {
      snprintf(name + length, sizeof(name) - (size_t)length, ".%" PRIx64, vprof_stream_new_id());
      if (bind(fd, (struct sockaddr *)&address, vprof_control_address(&address, name)))
         return false;
   }
   return !listen(fd, SOMAXCONN);
}

void
vprof_listener_start(const struct vprof_service *service)
{
   int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
   int error = fd >= 0 && bind_and_listen(fd) ? 0 : errno;

   listener.socket = vprof_descriptor_of(fd);
   listener.service = service;
   listener.stopping = false;
   if (!error)
      error = vprof_thread_start(&listener.thread, run, NULL);
   listener.running = !error;
   if (error) {
      vprof_warn("cannot open the control socket: %s", strerror(error));
      if (fd >= 0)
         close(fd);
   }
}

void
vprof_listener_stop(void)
{
   if (!listener.running || listener.stopping)
      return;

   listener.stopping = true;
   if (vprof_descriptor_is_ours(&listener.socket))
      shutdown(listener.socket.fd, SHUT_RDWR);
   listener.service->unlock();
   pthread_join(listener.thread, NULL);
   listener.service->lock();
   vprof_listener_abandon();
}

void
vprof_listener_abandon(void)
{
   if (!listener.running)
      return;

   for (unsigned i = 0; i < MAX_CLIENTS; i++) {
      if (listener.clients[i])
         forget(&listener.clients[i]);
   }
   vprof_descriptor_close(&listener.socket);
   listener.running = false;
}

/* SPDX-License-Identifier: MIT */

#include "client.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "common/base/vprof_clock.h"
#include "common/record/vprof_capture_file.h"
#include "util/intern.h"

/* How long a reply may take, beyond what the command was told to wait. */
#define REPLY_MS 3000

/* Whose socket it is comes from the kernel, since anyone can take any name. */
static struct vprof_client *
connect_to(const char *name)
{
   int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
   struct sockaddr_un address;
   struct ucred peer;

   if (fd < 0)
      return NULL;
   if (connect(fd, (struct sockaddr *)&address, vprof_control_address(&address, name)) ||
       getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof(peer)}) || !peer.pid) {
      close(fd);
      return NULL;
   }

   struct vprof_client *client = g_new0(struct vprof_client, 1);
   client->fd = fd;
   client->pid = (uint64_t)peer.pid;
   return client;
}

void
vprof_client_destroy(struct vprof_client *client)
{
   if (client)
      close(client->fd);
   g_free(client);
}

static int
by_pid(const void *a, const void *b)
{
   return vprof_value_compare(&(*(struct vprof_client *const *)a)->pid,
                              &(*(struct vprof_client *const *)b)->pid);
}

/* A listener's name is also that of each connection to it. */
static GHashTable *
listed_names(void)
{
   GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
   g_autofree char *sockets = NULL;

   if (g_file_get_contents("/proc/net/unix", &sockets, NULL, NULL)) {
      for (const char *at = sockets; (at = strstr(at, " @" VPROF_SOCKET_PREFIX));) {
         at += strlen(" @");
         g_hash_table_add(names, g_strndup(at, strcspn(at, "\n")));
      }
      return names;
   }

   /* Android hides that file. */
   g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
   for (const char *name; processes && (name = g_dir_read_name(processes));) {
      if (g_ascii_isdigit(*name))
         g_hash_table_add(names, g_strconcat(VPROF_SOCKET_PREFIX, name, NULL));
   }
   return names;
}

GPtrArray *
vprof_client_connect_all(void)
{
   GPtrArray *clients = g_ptr_array_new_with_free_func((GDestroyNotify)vprof_client_destroy);
   g_autoptr(GHashTable) names = listed_names();
   GHashTableIter each;
   void *name;

   for (g_hash_table_iter_init(&each, names); g_hash_table_iter_next(&each, &name, NULL);) {
      struct vprof_client *client = connect_to(name);
      if (client)
         g_ptr_array_add(clients, client);
   }
   g_ptr_array_sort(clients, by_pid);
   return clients;
}

struct vprof_client *
vprof_client_connect(uint64_t pid, GError **error)
{
   g_autofree char *name = g_strdup_printf(VPROF_SOCKET_PREFIX "%" PRIu64, pid);
   struct vprof_client *named = connect_to(name);

   if (named && named->pid == pid)
      return named;
   vprof_client_destroy(named);

   g_autoptr(GPtrArray) all = vprof_client_connect_all();
   for (unsigned i = 0; i < all->len; i++) {
      if (((struct vprof_client *)all->pdata[i])->pid == pid)
         return g_ptr_array_steal_index(all, i);
   }

   if (kill((pid_t)pid, 0) && errno == ESRCH)
      vprof_fail(error, "there is no process %" PRIu64 "; 'virglprof list' shows the programs",
                 pid);
   else
      vprof_fail(error,
                 "process %" PRIu64 " is not listening: it has made no GL context under "
                 "virglprof's wrapper. 'virglprof list' shows those that have, and 'virglprof run "
                 "--record off -- PROGRAM' starts one. A VMM needs 'virglprof host --control', and "
                 "vtest's server has a process for each client",
                 pid);
   return NULL;
}

void
vprof_client_begin(struct vprof_client *client, const char *word)
{
   vprof_message_begin(&client->command, word);
   client->fd_count = 0;
}

void
vprof_client_add(struct vprof_client *client, const char *key, const char *value)
{
   if (value)
      vprof_message_add(&client->command, "%s=%s", key, value);
}

void
vprof_client_add_options(struct vprof_client *client,
                         const struct vprof_option_value options[VPROF_OPTION_COUNT])
{
   for (enum vprof_option_id id = 0; id < VPROF_OPTION_COUNT; id++) {
      if (vprof_options[id].key)
         vprof_client_add(client, vprof_options[id].key, options[id].text);
   }
}

/* A failure shows when the reply is read, which may say why the program hung up. */
static void
send_command(struct vprof_client *client)
{
   union {
      struct cmsghdr header;
      char room[CMSG_SPACE(sizeof(client->fds))];
   } control = {0};
   struct iovec data = {client->command.bytes, client->command.size};
   struct msghdr message = {.msg_iov = &data, .msg_iovlen = 1};
   size_t size = client->fd_count * sizeof(int);

   if (size) {
      control.header = (struct cmsghdr){
         .cmsg_len = CMSG_LEN(size), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
      memcpy(CMSG_DATA(&control.header), client->fds, size);
      message.msg_control = &control;
      message.msg_controllen = CMSG_SPACE(size);
   }
   sendmsg(client->fd, &message, MSG_NOSIGNAL);
}

static bool
receive(struct vprof_client *client, size_t size, uint64_t deadline_ns, GError **error)
{
   struct vprof_message *reply = &client->reply;

   while (reply->size < size) {
      uint64_t left_ms = vprof_minus(deadline_ns, vprof_monotonic_ns()) / VPROF_MS;

      poll(&(struct pollfd){client->fd, POLLIN, 0}, 1, (int)MIN(left_ms, INT_MAX));
      ssize_t got = recv(client->fd, reply->bytes + reply->size, size - reply->size, 0);
      if (got > 0) {
         reply->size += (size_t)got;
      } else if (got == 0 || (errno != EAGAIN && errno != EINTR)) {
         client->state = VPROF_CLIENT_GONE;
         return vprof_fail(error, "process %" PRIu64 " has ended, or let go of GL", client->pid);
      } else if (!left_ms) {
         client->state = VPROF_CLIENT_SILENT;
         return vprof_fail(error, "process %" PRIu64 " does not answer; is it stopped?",
                           client->pid);
      }
   }
   return true;
}

static bool
read_reply(struct vprof_client *client, uint64_t deadline_ns, GError **error)
{
   struct vprof_message *reply = &client->reply;

   reply->size = 0;
   if (!receive(client, VPROF_CONTROL_HEADER, deadline_ns, error))
      return false;

   size_t length = vprof_message_header(reply->bytes).length;
   bool sound = length && length <= VPROF_MAX_REPLY;
   if (sound && !receive(client, VPROF_CONTROL_HEADER + length, deadline_ns, error))
      return false;
   if (sound && !reply->bytes[reply->size - 1])
      return true;

   client->state = VPROF_CLIENT_SILENT;
   return vprof_fail(error, "process %" PRIu64 " sent a garbled reply", client->pid);
}

bool
vprof_client_ask(struct vprof_client *client, uint64_t patience_ms, GError **error)
{
   bool ends_file = !strcmp(vprof_message_word(client->command.bytes), "stop");
   uint64_t allowed_ms = patience_ms + REPLY_MS + (ends_file ? VPROF_DISK_MS : 0);

   client->state = VPROF_CLIENT_SOUND;
   vprof_message_add_number(&client->command, "patience", patience_ms);
   send_command(client);
   if (!read_reply(client, vprof_monotonic_ns() + allowed_ms * VPROF_MS, error)) {
      vprof_message_begin(&client->reply, "error");
      return false;
   }
   if (!strcmp(vprof_message_word(client->reply.bytes), "ok"))
      return true;

   const char *why = vprof_client_text(client, "message");
   client->state = VPROF_CLIENT_REFUSED;
   return vprof_fail(error, "process %" PRIu64 " refused: %s", client->pid,
                     why ? why : "it gave no reason");
}

bool
vprof_client_status(struct vprof_client *client, GError **error)
{
   vprof_client_begin(client, "status");
   return vprof_client_ask(client, 0, error);
}

/* Opened here, because the program may have another folder, user or sandbox. */
bool
vprof_client_ask_with_file(struct vprof_client *client, const char *path, uint64_t patience_ms,
                           GError **error)
{
   g_autofree char *absolute = g_canonicalize_filename(path, NULL);
   bool existed =
      g_file_test(path, G_FILE_TEST_EXISTS) || g_file_test(path, G_FILE_TEST_IS_SYMLINK);
   struct vprof_backup backup;
   int fd = vprof_capture_file_open_anew(path, &backup);

   if (fd < 0)
      return vprof_fail(error, "cannot write %s: %s", path, vprof_capture_file_strerror(errno));

   client->fds[1] = client->fds[0];
   client->fds[0] = fd;
   client->fd_count++;
   vprof_client_add(client, "path", absolute);

   bool accepted = vprof_client_ask(client, patience_ms, error);

   /* A program that is only stopped will carry the command out when it goes on. */
   if (!accepted && client->state != VPROF_CLIENT_SILENT && lseek(fd, 0, SEEK_END) == 0) {
      vprof_backup_undo(&backup);
      if (!existed)
         unlink(path);
   }
   close(fd);
   if (backup.made)
      vprof_say("the earlier %s is now %s~", path, backup.path);
   return accepted;
}

const char *
vprof_client_text(const struct vprof_client *client, const char *key)
{
   const char *text = vprof_message_get(client->reply.bytes, key);

   return text ? vprof_intern(text, strlen(text)) : NULL;
}

uint64_t
vprof_client_number(const struct vprof_client *client, const char *key)
{
   const char *text = vprof_message_get(client->reply.bytes, key);
   uint64_t number;

   return text && vprof_parse_count(text, &number) ? number : VPROF_NONE;
}

bool
vprof_client_says(const struct vprof_client *client, const char *key, const char *value)
{
   return !g_strcmp0(vprof_message_get(client->reply.bytes, key), value);
}

char *
vprof_client_no_frame_advice(const struct vprof_client *client)
{
   const char *seen = vprof_client_text(client, "boundaries");

   if (vprof_client_is_host(client) && !vprof_client_number(client, "contexts"))
      return g_strdup("The guest has no GL context yet.");
   if (vprof_client_number(client, "frames") || !seen || !strcmp(seen, "none"))
      return g_strdup("The program may be paused, hidden or very slow.");
   return g_strdup_printf("It has never ended one; try --frame-on %s.",
                          strstr(seen, "swap")     ? "swap"
                          : strstr(seen, "finish") ? "finish"
                          : strstr(seen, "flush")  ? "flush"
                                                   : "marker");
}

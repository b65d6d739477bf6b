/* SPDX-License-Identifier: MIT */

/* Control commands, sent to this process's own socket while it has a guest.
 *
 * The input is a byte of flags, then commands with a newline after each. Unless a flag says to send
 * it as it is, each gets its header, and a zero byte for each space.
 */

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "common/control/vprof_control.h"
#include "fuzz.h"

#define RAW       1
#define WITH_FILE 2

static void
send_bytes(int socket, void *bytes, size_t size, bool with_file)
{
   union {
      struct cmsghdr header;
      char room[CMSG_SPACE(sizeof(int))];
   } control = {{CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS}};
   int fd = fileno(nowhere());

   memcpy(CMSG_DATA(&control.header), &fd, sizeof(fd));
   sendmsg(socket,
           &(struct msghdr){.msg_iov = &(struct iovec){bytes, size},
                            .msg_iovlen = 1,
                            .msg_control = with_file ? &control : NULL,
                            .msg_controllen = with_file ? sizeof(control) : 0},
           MSG_NOSIGNAL | MSG_DONTWAIT);
}

static void
send_command(int socket, struct input text, bool with_file)
{
   static struct vprof_message message;
   uint32_t header[] = {(uint32_t)text.size + 1, VPROF_CONTROL_VERSION};
   char *body = mempcpy(message.bytes, header, sizeof(header));

   for (size_t i = 0; i < text.size; i++)
      body[i] = (char)(text.data[i] == ' ' ? 0 : text.data[i]);
   body[text.size] = 0;
   send_bytes(socket, message.bytes, sizeof(header) + text.size + 1, with_file);
}

static int
connect_to_self(void)
{
   struct sockaddr_un address;
   char name[32];
   int fd = socket(AF_UNIX, SOCK_STREAM, 0);

   snprintf(name, sizeof(name), VPROF_SOCKET_PREFIX "%d", getpid());
   socklen_t length = vprof_control_address(&address, name);
   require(!connect(fd, (struct sockaddr *)&address, length), "the socket is listening");
   return fd;
}

/* A busy context, so that there is something to command. */
static void
draw_frame(void)
{
   static uint8_t steps[] = {15, 3, 0, 6, 0, 0, 0, 0, 0, 0, 0xff, 4};

   steps[6]++;
   steps[7]++;
   play_guest(&(struct input){steps, sizeof(steps)});
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
   static struct vprof_message reply;
   struct input input = {data, size < VPROF_MAX_REPLY ? size : VPROF_MAX_REPLY};
   unsigned flags = take(&input, 1);

   start_renderer();
   draw_frame();

   int client = connect_to_self();
   if (flags & RAW)
      send_bytes(client, (void *)input.data, input.size, flags & WITH_FILE);
   while (input.size && !(flags & RAW)) {
      const uint8_t *end = memchr(input.data, '\n', input.size);

      send_command(client, take_piece(&input, end ? (size_t)(end - input.data) : input.size),
                   flags & WITH_FILE);
      take(&input, 1);
   }
   draw_frame();

   /* The first client may be left waiting, but must keep nobody else from an answer. */
   int other = connect_to_self();
   send_command(other, (struct input){(const uint8_t *)"status", strlen("status")}, false);
   /* libFuzzer's timer interrupts the wait now and then. */
   struct pollfd answer = {other, POLLIN, 0};
   require(TEMP_FAILURE_RETRY(poll(&answer, 1, 10000)) == 1 &&
              read(other, reply.bytes, sizeof(reply.bytes)) > VPROF_CONTROL_HEADER &&
              !strcmp(vprof_message_word(reply.bytes), "ok"),
           "another client is answered");
   close(other);
   close(client);
   return 0;
}

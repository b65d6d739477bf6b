/* SPDX-License-Identifier: MIT */

/* The messages of the control socket. docs/control.md has the commands.
 *
 * A message is its length and the protocol's version, then texts that each end
 * with a zero byte: a word, and any number of KEY=VALUE. Either side ignores a
 * key that it does not know.
 */

#ifndef VPROF_CONTROL_H
#define VPROF_CONTROL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/format/vprof_option_table.h"
#include <sys/socket.h>
#include <sys/un.h>

#define VPROF_CONTROL_VERSION 1
#define VPROF_CONTROL_HEADER  8
#define VPROF_MAX_COMMAND     8192 /* without the header */
#define VPROF_MAX_REPLY       65536
#define VPROF_MAX_CONTROL_FDS 2

/* The process id follows; and if that name is taken, a dot and a random number. */
#define VPROF_SOCKET_PREFIX "virglprof."

/* How long the end of a capture may take to be written. */
#define VPROF_DISK_MS 10000

struct vprof_message {
   size_t size; /* with the header */
   char bytes[VPROF_CONTROL_HEADER + VPROF_MAX_REPLY];
};

void vprof_message_begin(struct vprof_message *message, const char *word);
/* Adds one text. One that does not fit is left out. */
void vprof_message_add(struct vprof_message *message, const char *format, ...)
   __attribute__((format(printf, 2, 3)));
void vprof_message_add_number(struct vprof_message *message, const char *key, uint64_t value);
/* Makes the whole of a reply that refuses a command. */
void vprof_message_error(struct vprof_message *message, const char *why);

struct vprof_message_header {
   uint32_t length, version;
};

struct vprof_message_header vprof_message_header(const char bytes[VPROF_CONTROL_HEADER]);

/* These take a whole message, whose last byte is zero. */
static inline const char *
vprof_message_word(const char *bytes)
{
   return bytes + VPROF_CONTROL_HEADER;
}

/* The key's first value after this one, or with NULL its first of all. NULL if there is none. */
const char *vprof_message_next(const char *bytes, const char *key, const char *after);

static inline const char *
vprof_message_get(const char *bytes, const char *key)
{
   return vprof_message_next(bytes, key, NULL);
}

/* Fills in an abstract socket's address, and returns its length. */
socklen_t vprof_control_address(struct sockaddr_un *address, const char *name);

#endif

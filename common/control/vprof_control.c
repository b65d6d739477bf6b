/* SPDX-License-Identifier: MIT */

#include "vprof_control.h"

#include <endian.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void
vprof_message_begin(struct vprof_message *message, const char *word)
{
   message->size = VPROF_CONTROL_HEADER;
   vprof_message_add(message, "%s", word);
}

void
vprof_message_add(struct vprof_message *message, const char *format, ...)
{
   size_t room = sizeof(message->bytes) - message->size;
   va_list args;

   va_start(args, format);
   size_t length = (size_t)vsnprintf(message->bytes + message->size, room, format, args);
   va_end(args);
   if (length >= room)
      return;
   message->size += length + 1;

   uint32_t header[] = {htole32((uint32_t)(message->size - VPROF_CONTROL_HEADER)),
                        htole32(VPROF_CONTROL_VERSION)};
   memcpy(message->bytes, header, sizeof(header));
}

void
vprof_message_add_number(struct vprof_message *message, const char *key, uint64_t value)
{
   vprof_message_add(message, "%s=%" PRIu64, key, value);
}

void
vprof_message_error(struct vprof_message *message, const char *why)
{
   vprof_message_begin(message, "error");
   vprof_message_add(message, "message=%s", why);
}

struct vprof_message_header
vprof_message_header(const char bytes[VPROF_CONTROL_HEADER])
{
   uint32_t words[2];

   memcpy(words, bytes, sizeof(words));
   return (struct vprof_message_header){le32toh(words[0]), le32toh(words[1])};
}

const char *
vprof_message_next(const char *bytes, const char *key, const char *after)
{
   const char *end = vprof_message_word(bytes) + vprof_message_header(bytes).length;
   const char *text = after ? after : vprof_message_word(bytes);
   size_t length = strlen(key);

   for (text += strlen(text) + 1; text < end; text += strlen(text) + 1) {
      if (!strncmp(text, key, length) && text[length] == '=')
         return text + length + 1;
   }
   return NULL;
}

socklen_t
vprof_control_address(struct sockaddr_un *address, const char *name)
{
   size_t length = strnlen(name, sizeof(address->sun_path) - 1);

   *address = (struct sockaddr_un){.sun_family = AF_UNIX};
   memcpy(address->sun_path + 1, name, length);
   return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length);
}

/* SPDX-License-Identifier: MIT */

/* A connection to a running program's control socket. Its replies are not trusted. */

#ifndef VPROF_CLIENT_H
#define VPROF_CLIENT_H

#include "common/base/vprof_value.h"
#include "common/control/vprof_control.h"
#include "common/format/vprof_option_table.h"
#include "util/error.h"

#define VPROF_DEFAULT_OUTPUT "virglprof.vprof"
#define VPROF_NO_LISTENER \
   "no program is listening; 'virglprof run --record off -- PROGRAM' starts one"

struct vprof_client {
   int fd;
   uint64_t pid;
   enum {
      VPROF_CLIENT_SOUND,
      VPROF_CLIENT_REFUSED, /* the last command was */
      VPROF_CLIENT_SILENT,
      VPROF_CLIENT_GONE,
   } state;

   /* The caller builds the command, and may add descriptors to go with it. */
   struct vprof_message command;
   int fds[VPROF_MAX_CONTROL_FDS];
   unsigned fd_count;

   struct vprof_message reply;
};
typedef struct vprof_client vprof_client;

struct vprof_client *vprof_client_connect(uint64_t pid, GError **error);
/* Connects to every program that is listening, in order of process id. */
GPtrArray *vprof_client_connect_all(void);
void vprof_client_destroy(struct vprof_client *client);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(vprof_client, vprof_client_destroy)

void vprof_client_begin(struct vprof_client *client, const char *word);
/* A value that is NULL is left out. */
void vprof_client_add(struct vprof_client *client, const char *key, const char *value);
/* Adds the key of each that was given. */
void vprof_client_add_options(struct vprof_client *client,
                              const struct vprof_option_value options[VPROF_OPTION_COUNT]);
/* Sends the command, which may wait this long for a frame. A refusal is an error. */
bool vprof_client_ask(struct vprof_client *client, uint64_t patience_ms, GError **error);
bool vprof_client_status(struct vprof_client *client, GError **error);

/* Opens a file for the command to record into, keeping an earlier one as a backup.
 * If the command is refused, the folder is left as it was.
 */
bool vprof_client_ask_with_file(struct vprof_client *client, const char *path, uint64_t patience_ms,
                                GError **error);

/* Of the last reply. The text is interned, and NULL if absent; the number is then VPROF_NONE. */
const char *vprof_client_text(const struct vprof_client *client, const char *key);
uint64_t vprof_client_number(const struct vprof_client *client, const char *key);
bool vprof_client_says(const struct vprof_client *client, const char *key, const char *value);

/* Whether it is a VMM, whose contexts are its guest's. */
static inline bool
vprof_client_is_host(const struct vprof_client *client)
{
   return vprof_client_says(client, "side", "host");
}

/* What to try when no frame comes. */
char *vprof_client_no_frame_advice(const struct vprof_client *client);

#endif

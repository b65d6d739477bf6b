/* SPDX-License-Identifier: MIT */

/* What a running program says that it is doing, as a row. */

#ifndef VPROF_STATUS_H
#define VPROF_STATUS_H

#include "client.h"
#include "util/table.h"

struct vprof_status {
   bool is_host;
   bool can_stop; /* a capture is in progress, other than that of `host -o` */
   uint64_t pid;
   const char *name, *state;
   uint64_t contexts, context, frames, frame_age_ns;
   const char *stubs, *contents; /* NULL if there are none */
   uint64_t only_program;
   const char *output; /* the capture in progress, or else the last */
   uint64_t frames_recorded;
   const char *frame_on, *transport, *renderer, *command;
};

extern const struct vprof_column vprof_status_columns[];

struct vprof_status vprof_status_of(const struct vprof_client *client);
/* The same, but the output is never that of `host -o`. */
struct vprof_status vprof_status_of_capture(const struct vprof_client *client);
/* One for each program that is listening, or in a VMM for each context of its guest. */
GArray *vprof_status_list(void);
/* The numbers of those contexts, as texts, from a VMM's last reply. */
GPtrArray *vprof_status_guests(const struct vprof_client *client);

/* Takes a process id, or a name that just one row of that list has. A guest's name sets the
 * context too, and is not looked for if that is NULL.
 */
bool vprof_find_process(const char *text, uint64_t *pid, struct vprof_option_value *context,
                        GError **error);

#endif

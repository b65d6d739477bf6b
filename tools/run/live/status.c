/* SPDX-License-Identifier: MIT */

#include "status.h"

#include <inttypes.h>

#include "run/system/processes.h"
#include "util/intern.h"

#define COLUMN(member, type, flags)                                            \
   {                                                                           \
#member, VPROF_CELL_##type, offsetof(struct vprof_status, member), flags \
   }

const struct vprof_column vprof_status_columns[] = {
   COLUMN(pid, ID, VPROF_COLUMN_KEPT),
   COLUMN(name, TEXT, VPROF_COLUMN_KEPT),
   COLUMN(state, TEXT, 0),
   COLUMN(contexts, COUNT, 0),
   COLUMN(context, ID, 0),
   COLUMN(frames, COUNT, 0),
   COLUMN(frame_age_ns, NS, VPROF_COLUMN_HIDDEN),
   COLUMN(stubs, TEXT, VPROF_COLUMN_OPTIONAL),
   COLUMN(only_program, ID, VPROF_COLUMN_OPTIONAL),
   COLUMN(contents, TEXT, VPROF_COLUMN_OPTIONAL),
   COLUMN(output, TEXT, VPROF_COLUMN_HIDDEN),
   COLUMN(frames_recorded, COUNT, VPROF_COLUMN_HIDDEN),
   COLUMN(frame_on, TEXT, VPROF_COLUMN_HIDDEN),
   COLUMN(transport, TEXT, 0),
   COLUMN(renderer, TEXT, VPROF_COLUMN_HIDDEN),
   COLUMN(command, TEXT, 0),
   {0},
};

static const char *
list_of(const struct vprof_client *client, const char *key)
{
   return vprof_client_says(client, key, "none") ? NULL : vprof_client_text(client, key);
}

struct vprof_status
vprof_status_of_capture(const struct vprof_client *client)
{
   bool recording = vprof_client_text(client, "output");

   return (struct vprof_status){
      .pid = client->pid,
      .is_host = vprof_client_is_host(client),
      .can_stop = recording,
      .name = vprof_client_text(client, "name"),
      .state = vprof_client_text(client, "state"),
      .contexts = vprof_client_number(client, "contexts"),
      .context = vprof_client_number(client, "context"),
      .frames = vprof_client_number(client, "frames"),
      .frame_age_ns = vprof_client_number(client, "frame_age_ns"),
      .stubs = list_of(client, "stubs"),
      .contents = list_of(client, "contents"),
      .only_program = vprof_client_number(client, "only_program"),
      .output = vprof_client_text(client, recording ? "output" : "last_output"),
      .frames_recorded = vprof_client_number(client, recording ? "frames_recorded" : "last_frames"),
      .frame_on = vprof_client_text(client, "frame_on"),
      .transport = vprof_client_text(client, "transport"),
      .renderer = vprof_client_text(client, "renderer"),
      .command = vprof_client_text(client, "command"),
   };
}

struct vprof_status
vprof_status_of(const struct vprof_client *client)
{
   struct vprof_status status = vprof_status_of_capture(client);

   if (!status.can_stop && vprof_client_text(client, "host_output")) {
      status.output = vprof_client_text(client, "host_output");
      status.frames_recorded = vprof_client_number(client, "host_frames");
   }
   return status;
}

GPtrArray *
vprof_status_guests(const struct vprof_client *client)
{
   GPtrArray *contexts = g_ptr_array_new_with_free_func(g_free);

   for (const char *text = NULL; (text = vprof_message_next(client->reply.bytes, "guest", text));)
      g_ptr_array_add(contexts, g_strdup(text));
   return contexts;
}

/* Returns false if it has none. */
static bool
add_guests(GArray *rows, struct vprof_client *client)
{
   g_autoptr(GPtrArray) contexts = vprof_status_guests(client);

   for (unsigned i = 0; i < contexts->len && client->state != VPROF_CLIENT_SILENT; i++) {
      vprof_client_begin(client, "status");
      vprof_client_add(client, "context", contexts->pdata[i]);
      if (vprof_client_ask(client, 0, NULL)) {
         struct vprof_status status = vprof_status_of(client);
         g_array_append_val(rows, status);
      }
   }
   return contexts->len;
}

GArray *
vprof_status_list(void)
{
   g_autoptr(GPtrArray) clients = vprof_client_connect_all();
   GArray *rows = g_array_new(false, false, sizeof(struct vprof_status));

   for (unsigned i = 0; i < clients->len; i++) {
      struct vprof_client *client = clients->pdata[i];
      bool answered = vprof_client_status(client, NULL);
      struct vprof_status status = vprof_status_of(client);

      if (client->state == VPROF_CLIENT_SILENT) {
         status.name = vprof_intern_string(vprof_process_info((pid_t)client->pid).name);
         status.state = "not answering";
      }
      if (answered ? !add_guests(rows, client) : client->state == VPROF_CLIENT_SILENT)
         g_array_append_val(rows, status);
   }
   return rows;
}

bool
vprof_find_process(const char *text, uint64_t *pid, struct vprof_option_value *context,
                   GError **error)
{
   if (vprof_parse_count(text, pid) && *pid && *pid <= INT_MAX)
      return true;

   g_autoptr(GArray) rows = vprof_status_list();
   g_autoptr(GString) list = g_string_new(NULL);
   const struct vprof_status *found = NULL;
   unsigned count = 0;
   bool some_draw = false;
   for (unsigned i = 0; i < rows->len; i++) {
      const struct vprof_status *row = &g_array_index(rows, struct vprof_status, i);

      some_draw |= !g_strcmp0(row->name, text) && vprof_value_or_0(row->frames);
   }
   for (unsigned i = 0; i < rows->len; i++) {
      const struct vprof_status *row = &g_array_index(rows, struct vprof_status, i);

      /* A VMM lists each of a program's contexts, and most end no frames. */
      if (g_strcmp0(row->name, text) ||
          (row->is_host && some_draw && !vprof_value_or_0(row->frames)))
         continue;
      found = row;
      g_string_append_printf(list, "%s%" PRIu64, count++ ? ", or " : "", row->pid);
      if (row->is_host)
         g_string_append_printf(list, " --context %" PRIu64, row->context);
   }
   if (!found)
      return vprof_fail(error,
                        "'%s' is not a process id, or the name of a listening program; "
                        "'virglprof list' shows them",
                        text);
   if (count > 1)
      return vprof_fail(error, "%u are named '%s'; choose %s", count, text, list->str);

   *pid = found->pid;
   if (found->is_host && found->context != VPROF_NONE) {
      g_autofree char *number = g_strdup_printf("%" PRIu64, found->context);
      *context =
         (struct vprof_option_value){.text = vprof_intern_string(number), .number = found->context};
   }
   return true;
}

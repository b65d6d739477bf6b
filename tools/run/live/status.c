/* SPDX-License-Identifier: MIT */

#include "status.h"

#include <inttypes.h>

#include "util/text.h"

#define COLUMN(member, type, flags)                                            \
   {                                                                           \
#member, VPROF_CELL_##type, offsetof(struct vprof_status, member), flags \
   }

const struct vprof_column vprof_status_columns[] = {
   COLUMN(pid, ID, 0),
   COLUMN(name, TEXT, 0),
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

static const char *
or_else(const char *text, const char *fallback)
{
   return text ? text : fallback;
}

void
vprof_status_write(FILE *out, const struct vprof_status *status)
{
   g_autoptr(GString) text = g_string_new(NULL);

   g_string_printf(text, "%s (process %" PRIu64 ")", or_else(status->command, "unknown"),
                   status->pid);
   if (status->is_host && status->context != VPROF_NONE)
      g_string_append_printf(text, ", for %s in its guest", or_else(status->name, "unknown"));
   vprof_text_field(out, "Program", text->str);

   g_string_printf(text, "%s", vprof_text_counted(status->contexts, "context").text);
   if (status->context != VPROF_NONE)
      g_string_printf(text, "%s in context %" PRIu64 " of %s, on %s",
                      vprof_text_count(status->frames).text, status->context,
                      vprof_text_count(status->contexts).text,
                      or_else(status->renderer, "unknown"));
   if (status->frame_age_ns != VPROF_NONE)
      g_string_append_printf(text, "; the last ended %s ago",
                             vprof_text_duration(status->frame_age_ns).text);
   vprof_text_field(out, "Frames", text->str);

   g_string_assign(text, or_else(status->state, "unknown"));
   if (status->output)
      g_string_append_printf(
         text, "%s %s in %s", g_strcmp0(status->state, "idle") ? ":" : "; the last capture has",
         vprof_text_counted(status->frames_recorded, "frame").text, status->output);
   vprof_text_field(out, "State", text->str);

   g_string_assign(text, or_else(status->stubs, "none"));
   if (status->stubs && status->only_program != VPROF_NONE)
      g_string_append_printf(text, ", in the draws of program %" PRIu64, status->only_program);
   vprof_text_field(out, "Stubs", text->str);
   vprof_text_field(out, "Contents", or_else(status->contents, "none"));
}

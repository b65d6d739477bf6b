/* SPDX-License-Identifier: MIT */

#include "status_output.h"

#include <inttypes.h>

#include "util/layout.h"

static const char *
or_else(const char *text, const char *fallback)
{
   return text ? text : fallback;
}

static void
write_status(FILE *out, const struct vprof_status *status)
{
   g_autoptr(GString) text = g_string_new(NULL);

   g_string_printf(text, "%s (process %" PRIu64 ")", or_else(status->command, "unknown"),
                   status->pid);
   if (status->is_host && status->context != VPROF_NONE)
      g_string_append_printf(text, ", for %s in its guest", or_else(status->name, "unknown"));
   vprof_text_field(out, "Program", "%s", text->str);

   g_string_printf(text, "%s", vprof_text_counted(status->contexts, "context").text);
   if (status->context != VPROF_NONE)
      g_string_printf(text, "%s in context %" PRIu64 " (%s open), on %s",
                      vprof_text_count(status->frames).text, status->context,
                      vprof_text_count(status->contexts).text,
                      or_else(status->renderer, "unknown"));
   if (status->frame_age_ns != VPROF_NONE)
      g_string_append_printf(text, "; the last ended %s ago",
                             vprof_text_duration(status->frame_age_ns).text);
   vprof_text_field(out, "Frames", "%s", text->str);

   g_string_assign(text, or_else(status->state, "unknown"));
   if (status->output)
      g_string_append_printf(
         text, "%s %s in %s", g_strcmp0(status->state, "idle") ? ":" : "; the last capture has",
         vprof_text_counted(status->frames_recorded, "frame").text, status->output);
   vprof_text_field(out, "State", "%s", text->str);

   g_string_assign(text, or_else(status->stubs, "none"));
   if (status->stubs && status->only_program != VPROF_NONE)
      g_string_append_printf(text, ", in the draws of program %" PRIu64, status->only_program);
   vprof_text_field(out, "Stubs", "%s", text->str);
   vprof_text_field(out, "Contents", "%s", or_else(status->contents, "none"));
}

static void
write_sentence(FILE *out, const struct vprof_ctl *ctl, const struct vprof_status *status)
{
   const char *list = ctl->action == VPROF_CTL_STUB ? status->stubs : status->contents;
   g_autofree char *path = vprof_text_printable(status->output ? status->output : "");
   g_autofree char *words = vprof_text_printable(list ? list : "none");

   if (ctl->action == VPROF_CTL_STUB)
      fprintf(out, "Stubs: %s.\n", words);
   else if (ctl->action == VPROF_CTL_CONTENTS)
      fprintf(out, "Contents: %s%s.\n", words,
              list && !g_strcmp0(status->state, "idle") ? ", from the next 'start' on" : "");
   else if (ctl->action == VPROF_CTL_START && !vprof_ctl_count(ctl))
      fprintf(out, "Recording to %s.\n", path);
   else
      fprintf(out, "Wrote %s to %s.\n", vprof_text_counted(status->frames_recorded, "frame").text,
              path);
}

void
vprof_ctl_write(FILE *out, const struct vprof_ctl *ctl, enum vprof_format format)
{
   json_auto_t *object = json_pack("{si}", "schema", VPROF_JSON_SCHEMA);

   json_object_update_new(object, vprof_row_json(vprof_status_columns, &ctl->status));
   vprof_json_put(object, "in_effect", json_boolean(!ctl->waits));
   if (format != VPROF_FORMAT_TABLE)
      vprof_json_write(out, object, format);
   else if (ctl->action == VPROF_CTL_STATUS)
      write_status(out, &ctl->status);
   else if (!ctl->waits)
      write_sentence(out, ctl, &ctl->status);
}

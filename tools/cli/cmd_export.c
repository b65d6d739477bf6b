/* SPDX-License-Identifier: MIT */

#include <unistd.h>

#include "analysis/verdict.h"
#include "cli.h"
#include "render/apitrace_output.h"
#include "render/export/export.h"
#include "util/output_file.h"
#include "util/text.h"

enum format {
   PERFETTO,
   HTML,
   SQLITE,
   APITRACE,
};
static const char *const formats[] = {"perfetto", "html", "sqlite", "apitrace", NULL};

static struct {
   char *to, *output, *context, *frames, *name;
   gboolean append;
} given;

static const GOptionEntry entries[] = {
   VPROF_TEXT_OPTION("to", 0, &given.to, "FORMAT", "perfetto, html, sqlite or apitrace"),
   VPROF_TEXT_OPTION("output", 'o', &given.output, "FILE", "Write here (default: standard output)"),
   VPROF_TEXT_OPTION(
      "context", 0, &given.context, "[PID:]N",
      "Only this context (default: all, or for html and apitrace the one with most frames)"),
   VPROF_TEXT_OPTION("frames", 0, &given.frames, "FIRST-LAST", "Only these frames"),
   VPROF_FLAG_OPTION("append", &given.append, "sqlite: add this run to those in the database"),
   VPROF_TEXT_OPTION("name", 0, &given.name, "NAME",
                     "sqlite: what to call the run (default: its file)"),
   {0},
};

static const struct vprof_usage usage = {
   "FILE... --to FORMAT [-o OUT]",
   "Converts a capture or an apitrace profile: to a timeline for ui.perfetto.dev, a report in\n"
   "one HTML file, an SQLite database, or a profile as glretrace prints it.",
   "Examples:\n"
   "  virglprof export game.vprof --to html -o game.html\n"
   "  virglprof export game.vprof --to perfetto --frames 100-120 -o game.pftrace\n"
   "  virglprof export game.vprof --to sqlite --append --name nightly -o runs.db\n",
};

static bool
check_options(enum format format, GError **error)
{
   bool to_stdout = !given.output || !strcmp(given.output, "-");

   if (format != SQLITE && (given.append || given.name))
      return vprof_fail(error, "--%s goes with --to sqlite", given.append ? "append" : "name");
   if (format == APITRACE && given.frames)
      return vprof_fail(error,
                        "an apitrace profile has no frame numbers, so --frames cannot pick any");
   if (to_stdout && (format == SQLITE || (format != APITRACE && isatty(STDOUT_FILENO))))
      return vprof_fail(error, "say where to write it, with -o FILE");
   return true;
}

static bool
check_frames(const struct vprof_selection *selection, GError **error)
{
   for (unsigned i = 0; i < selection->context_count; i++) {
      const GArray *frames = selection->contexts[i]->frames;

      for (unsigned j = 0; j < frames->len; j++) {
         if (vprof_frame_range_has(selection->frames,
                                   g_array_index(frames, struct vprof_frame_time, j).number))
            return true;
      }
   }
   return !given.frames ||
          vprof_fail(error, "%s has no frame in %s", selection->profile->name, given.frames);
}

static bool
write_out(enum format format, struct vprof_output_file *out,
          const struct vprof_selection *selection, GPtrArray *notes, GError **error)
{
   const struct vprof_recorded_context *context = selection->contexts[0];

   switch (format) {
   case PERFETTO:
      vprof_perfetto_write(out->file, selection);
      return true;
   case HTML:
      return vprof_html_write(out->file, selection, notes, error);
   case SQLITE:
      return (!given.append || vprof_output_file_hold(out, given.output, error)) &&
             vprof_sqlite_write(out->temporary, given.output,
                                given.name ? given.name : selection->profile->name, selection,
                                error);
   default:
      if (!context->calls && context->guest.present)
         return vprof_fail(error, "%s holds no calls; record with --record calls",
                           selection->profile->name);
      vprof_apitrace_write(out->file, context, notes);
      return true;
   }
}

static void
name_others(const struct vprof_profile *profile, const struct vprof_recorded_context *context,
            GPtrArray *notes)
{
   const struct vprof_recorded_context *longest = NULL;
   unsigned count = 0;

   for (unsigned i = 0; i < profile->contexts->len; i++) {
      const struct vprof_recorded_context *other = profile->contexts->pdata[i];

      if (other == context || !other->frames->len)
         continue;
      count++;
      if (!longest || other->frames->len > longest->frames->len)
         longest = other;
   }
   if (!longest)
      return;

   g_autofree char *name = vprof_context_selector(profile, longest);
   g_ptr_array_add(notes,
                   count == 1
                      ? g_strdup_printf("Another context has frames too: --context %s.", name)
                      : g_strdup_printf("%s other contexts have frames too, such as --context %s. "
                                        "'virglprof report --by context' lists them.",
                                        vprof_text_count(count).text, name));
}

static bool
open_output(struct vprof_output_file *out, enum format format, GError **error)
{
   if (format != SQLITE)
      return vprof_output_stream_open(out, given.output, error);
   return given.append || (vprof_output_file_open(out, given.output, error) &&
                           vprof_sqlite_check_owner(given.output, error));
}

static bool
convert(char **files, enum format format, struct vprof_frame_range frames, GError **error)
{
   g_auto(vprof_output_file) out = {0};
   g_autoptr(vprof_profile) profile = NULL;

   if (vprof_output_check_captures(given.output, files, error) && open_output(&out, format, error))
      profile = vprof_profile_open(files, error);

   const struct vprof_recorded_context *context =
      profile ? vprof_profile_choose(profile, given.context, error) : NULL;
   if (!context)
      return false;

   struct vprof_selection selection = {profile, &context, 1, frames};
   g_autoptr(GPtrArray) notes = vprof_losses(profile, context);
   bool takes_all = format == PERFETTO || format == SQLITE;
   if (takes_all && !given.context) {
      selection.contexts = (const struct vprof_recorded_context *const *)profile->contexts->pdata;
      selection.context_count = profile->contexts->len;
   }
   if (!check_frames(&selection, error) || !write_out(format, &out, &selection, notes, error) ||
       (out.file && !vprof_output_file_commit(&out, error)))
      return false;

   g_autofree char *ending = vprof_ending_sentence(profile, context);
   if (format == SQLITE && out.backup)
      vprof_say("%s now has this capture alone; --append adds a run to those in it", given.output);
   if (ending)
      vprof_say("%s", ending);
   if (!takes_all && !given.context)
      name_others(profile, context, notes);
   vprof_say_each(notes);
   return true;
}

int
vprof_export_main(char **argv)
{
   g_autoptr(GError) error = NULL;
   g_auto(GStrv) files = vprof_cli_parse(argv, &usage, entries, &error);
   struct vprof_frame_range frames = VPROF_ALL_FRAMES;
   int format = 0;

   if (files && !files[0])
      vprof_fail(&error, "name a capture to convert, such as virglprof.vprof");
   else if (files && !given.to)
      vprof_fail(&error, "say what to convert it to: --to perfetto, html, sqlite or apitrace");
   if (error || !vprof_cli_word("to", given.to, formats, &format, &error) ||
       !vprof_cli_frames(given.frames, &frames, &error) || !check_options(format, &error))
      return vprof_cli_misused("export", error, VPROF_EXIT_USAGE);

   return convert(files, format, frames, &error) ? VPROF_EXIT_SUCCESS
                                                 : vprof_cli_failed(error, VPROF_EXIT_FAILURE);
}

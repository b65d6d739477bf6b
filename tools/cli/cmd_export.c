/* SPDX-License-Identifier: MIT */

#include <unistd.h>

#include "command.h"
#include "model/anonymous.h"
#include "render/apitrace_output.h"
#include "render/export/export.h"
#include "run/system/browser.h"
#include "sources/open.h"
#include "util/output_file.h"
#include "util/text.h"

enum format {
   PERFETTO,
   HTML,
   SQLITE,
   APITRACE,
   FOLDED,
   PPROF,
};
static const char *const formats[] = {"perfetto", "html",  "sqlite", "apitrace",
                                      "folded",   "pprof", NULL};

static struct {
   struct vprof_option_value to, output, context, frames, append, name, anonymous, open;
} given;

static const struct vprof_command_option options[] = {
   VPROF_OWN_OPTION(&given.to, "to", WORD, "FORMAT", "%s", .words = formats,
                    .fallback = VPROF_NONE),
   VPROF_OUTPUT_OPTION(&given.output, "FILE", "Write here (default: standard output)"),
   VPROF_OWN_OPTION(&given.context, "context", TEXT, "[PID:]N",
                    "Only this context (default: all, or for apitrace the longest)"),
   {.value = &given.frames, .option = &vprof_options[VPROF_OPTION_FRAMES]},
   VPROF_OWN_OPTION(&given.anonymous, "anonymous", FLAG, NULL,
                    "Leave out arguments, paths, labels, shader source and contents"),
   VPROF_OWN_OPTION(&given.open, "open", FLAG, NULL,
                    "html: show it in the browser. Without -o it is written beside the capture"),
   VPROF_OWN_OPTION(&given.append, "append", FLAG, NULL,
                    "sqlite: add this run to those in the database"),
   VPROF_OWN_OPTION(&given.name, "name", TEXT, "NAME",
                    "sqlite: what to call the run (default: its file)"),
   {0},
};

/* It implies the format and the output. */
static bool
settle_open(const char *input, GError **error)
{
   if (given.to.text && given.to.number != HTML)
      return vprof_fail(error, "--open goes with --to html");
   if (!g_strcmp0(given.output.text, "-"))
      return vprof_fail(error, "--open needs a file to show, so -o cannot be standard output");
   given.to = (struct vprof_option_value){.text = formats[HTML], .number = HTML};
   if (!given.output.text)
      given.output.text = vprof_page_beside(strcmp(input, "-") != 0 ? input : "virglprof");
   return true;
}

static bool
check(const struct vprof_invocation *invocation, GError **error)
{
   if (!invocation->operands[0])
      return vprof_fail(error, "name a capture to convert, such as virglprof.vprof");
   if (given.open.number && !settle_open(invocation->operands[0], error))
      return false;

   uint64_t format = given.to.number;
   bool to_stdout = !given.output.text || !strcmp(given.output.text, "-");
   if (!given.to.text)
      return vprof_fail(
         error,
         "say what to convert it to: --to perfetto, html, sqlite, apitrace, folded or pprof");
   if (format != SQLITE && (given.append.number || given.name.text))
      return vprof_fail(error, "--%s goes with --to sqlite",
                        given.append.number ? "append" : "name");
   if (format == APITRACE && given.frames.text)
      return vprof_fail(error,
                        "an apitrace profile has no frame numbers, so --frames cannot pick any");
   if (to_stdout &&
       (format == SQLITE || (format != APITRACE && format != FOLDED && isatty(STDOUT_FILENO))))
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
   return !given.frames.text ||
          vprof_fail(error, "%s has no frame in %s", selection->profile->name, given.frames.text);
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
   case FOLDED:
      return vprof_folded_write(out->file, selection, error);
   case PPROF:
      return vprof_pprof_write(out->file, selection, error);
   case HTML:
      return vprof_html_write(out->file, selection, notes, error);
   case SQLITE:
      return (!given.append.number || vprof_output_file_hold(out, given.output.text, error)) &&
             vprof_sqlite_write(out->temporary, given.output.text,
                                given.name.text ? given.name.text : selection->profile->name,
                                selection, error);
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
   if (count == 1)
      vprof_note(notes, "Another context has frames too: --context %s.", name);
   else
      vprof_note(notes,
                 "%s other contexts have frames too, such as --context %s. "
                 "'virglprof report --by context' lists them.",
                 vprof_text_count(count).text, name);
}

static bool
open_output(struct vprof_output_file *out, enum format format, GError **error)
{
   if (format != SQLITE)
      return vprof_output_stream_open(out, given.output.text, error);
   return given.append.number || (vprof_output_file_open(out, given.output.text, error) &&
                                  vprof_sqlite_check_owner(given.output.text, error));
}

static bool
run(struct vprof_invocation *invocation, GError **error)
{
   enum format format = (enum format)given.to.number;
   char **files = invocation->operands;
   g_auto(vprof_output_file) out = {0};
   g_autoptr(vprof_profile) profile = NULL;

   if (given.anonymous.number)
      vprof_anonymous_begin();
   if (vprof_output_check_captures(given.output.text, files, error) &&
       open_output(&out, format, error))
      profile = vprof_profile_open(files, error);

   const struct vprof_recorded_context *context =
      profile ? vprof_profile_main_context(profile, VPROF_NONE, given.context.text, error) : NULL;
   if (!context)
      return false;

   struct vprof_selection selection = {profile, &context, 1, given.frames.frames,
                                       .whole_run = !given.context.text && !given.frames.text};
   g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
   bool takes_all = format != HTML && format != APITRACE;
   if (takes_all && !given.context.text) {
      selection.contexts = (const struct vprof_recorded_context *const *)profile->contexts->pdata;
      selection.context_count = profile->contexts->len;
   }
   if (!check_frames(&selection, error) || !write_out(format, &out, &selection, notes, error) ||
       (out.file && !vprof_output_file_commit(&out, error)))
      return false;

   g_autofree char *ending = vprof_ending_sentence(profile, context);
   if (format == SQLITE && out.backup)
      vprof_say("%s now has this capture alone; --append adds a run to those in it",
                given.output.text);
   if (ending)
      vprof_say("%s", ending);
   if (!given.context.text && (format == APITRACE || (format == HTML && given.frames.text)))
      name_others(profile, context, notes);
   vprof_say_each(context->losses);
   vprof_say_each(notes);
   return !given.open.number || vprof_browser_open(given.output.text, error);
}

const struct vprof_command vprof_command_export = {
   .name = "export",
   .job = "Convert a capture for other tools",
   .operands = "FILE... --to FORMAT [-o OUT]",
   .summary =
      "Converts a capture or an apitrace profile: to a timeline for ui.perfetto.dev, a report in\n"
      "one HTML file, an SQLite database, or a profile as glretrace prints it. Its CPU samples\n"
      "can also go to folded stacks, for flame graphs, or to pprof.",
   .examples = "Examples:\n"
               "  virglprof export game.vprof --open\n"
               "  virglprof export game.vprof --to html --anonymous -o game.html\n"
               "  virglprof export game.vprof --to perfetto --frames 100-120 -o game.pftrace\n"
               "  virglprof export game.vprof --to sqlite --append --name nightly -o runs.db\n",
   .options = {options},
   .check = check,
   .run = run,
};

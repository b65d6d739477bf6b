/* SPDX-License-Identifier: MIT */

#include "analysis/verdict.h"
#include "cli.h"
#include "output/apitrace_output.h"
#include "output_file.h"

static struct {
   char *to, *output, *context;
} given;

static const GOptionEntry entries[] = {
   VPROF_TEXT_OPTION("to", 0, &given.to, "FORMAT", "apitrace: a profile as glretrace prints it"),
   VPROF_TEXT_OPTION("output", 'o', &given.output, "FILE", "Write here (default: standard output)"),
   VPROF_TEXT_OPTION("context", 0, &given.context, "[PID:]N",
                     "This context, not the one with most frames"),
   {0},
};

static const struct vprof_usage usage = {
   "FILE --to FORMAT [-o OUT]",
   "Converts a capture for other tools.",
   "Example:\n"
   "  virglprof run --gpu-timing serial -o game.vprof game.trace\n"
   "  virglprof export game.vprof --to apitrace -o game.prof\n",
};

static bool export(char **files, GError **error)
{
   g_auto(vprof_output_file) out = {0};
   g_autoptr(vprof_profile) profile = NULL;

   if (vprof_output_check_inputs(given.output, files, error) &&
       vprof_output_stream_open(&out, given.output, error))
      profile = vprof_profile_open(files, error);

   const struct vprof_context *context =
      profile ? vprof_profile_choose(profile, given.context, error) : NULL;
   if (!context)
      return false;
   if (!context->calls && context->guest.present)
      return vprof_fail(error, "%s holds no calls; record with --record calls", profile->name);

   g_autoptr(GPtrArray) notes = vprof_losses(profile, context);
   vprof_apitrace_write(out.file, context, notes);
   if (!vprof_output_file_commit(&out, error))
      return false;

   for (unsigned i = 0; i < profile->contexts->len && !given.context; i++) {
      const struct vprof_context *other = profile->contexts->pdata[i];
      g_autofree char *name = vprof_context_selector(profile, other);

      if (other != context && other->frames->len)
         g_ptr_array_add(notes,
                         g_strdup_printf("Another context has frames too: --context %s.", name));
   }
   vprof_say_each(notes);
   return true;
}

int
vprof_export_main(char **argv)
{
   g_autoptr(GError) error = NULL;
   g_auto(GStrv) files = vprof_cli_parse(argv, &usage, entries, &error);

   if (files && !files[0])
      vprof_fail(&error, "name a capture to convert, such as virglprof.vprof");
   else if (files && !given.to)
      vprof_fail(&error, "say what to convert it to: --to apitrace");
   else if (files)
      vprof_cli_word("to", given.to, (const char *[]){"apitrace", NULL}, &(int){0}, &error);
   if (error)
      return vprof_cli_misused("export", error, VPROF_EXIT_USAGE);

   return export(files, &error) ? VPROF_EXIT_SUCCESS : vprof_cli_failed(error, VPROF_EXIT_FAILURE);
}

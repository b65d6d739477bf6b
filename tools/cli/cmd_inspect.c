/* SPDX-License-Identifier: MIT */

#include "cli.h"
#include "render/contents_output.h"

static char *frame, *call, *context, *extract, *format;

static const GOptionEntry entries[] = {
   VPROF_TEXT_OPTION("frame", 0, &frame, "N", "Only this frame's contents"),
   VPROF_TEXT_OPTION("call", 0, &call, "N", "Only this call's, as 'report --by call' numbers them"),
   VPROF_TEXT_OPTION("extract", 0, &extract, "DIR", "Write them here, as PNG, CSV and GLSL files"),
   VPROF_TEXT_OPTION("context", 0, &context, "[PID:]N", "Only this context's"),
   VPROF_TEXT_OPTION("format", 0, &format, "FORMAT", "table (default), csv or json"),
   {0},
};

static const struct vprof_usage usage = {
   "FILE",
   "Shows the images, uniforms, vertices and shaders in a capture made with --contents.",
   "Examples:\n"
   "  virglprof inspect virglprof.vprof --frame 100\n"
   "  virglprof inspect virglprof.vprof --call 5120 --extract draw\n",
};

static bool
check_has_contents(const struct vprof_profile *profile, GError **error)
{
   for (unsigned i = 0; i < profile->contexts->len; i++) {
      const struct vprof_recorded_context *each = profile->contexts->pdata[i];
      if (each->lanes->of[VPROF_LANE_ITEMS].file)
         return true;
   }
   return vprof_fail(error,
                     "%s holds no contents. Record them with 'virglprof run --contents LIST', or "
                     "switch them on with 'virglprof ctl PID contents LIST'",
                     profile->name);
}

static bool
inspect(const struct vprof_profile *profile, struct vprof_item_choice *choice,
        enum vprof_format chosen, GError **error)
{
   g_auto(vprof_extractor) extractor = {0};

   if (context)
      choice->context = vprof_profile_choose(profile, context, error);
   if ((context && !choice->context) || !check_has_contents(profile, error) ||
       (extract && !vprof_extractor_init(&extractor, profile, extract, error)))
      return false;

   bool overview = chosen == VPROF_FORMAT_TABLE && !frame && !call && !extract;
   if (overview) {
      vprof_contents_write_overview(stdout, profile, choice);
      vprof_say(
         "--frame N lists a frame's, --call N shows a call's, and --extract DIR writes files");
      return true;
   }

   bool written =
      vprof_contents_write(stdout, profile, choice, chosen, extract ? &extractor : NULL, error);
   if (written && extract && chosen == VPROF_FORMAT_TABLE)
      vprof_say("wrote %s to %s", vprof_text_counted(extractor.files, "file").text, extract);
   if (extractor.backups)
      vprof_say("kept %s that differed, %sas %s",
                vprof_text_counted(extractor.backups, "earlier file").text,
                extractor.backups > 1 ? "such " : "", extractor.first_backup);
   return written;
}

int
vprof_inspect_main(char **argv)
{
   g_autoptr(GError) error = NULL;
   g_auto(GStrv) files = vprof_cli_parse(argv, &usage, entries, &error);
   struct vprof_item_choice choice = {NULL, VPROF_NONE, VPROF_NONE};
   int chosen = VPROF_FORMAT_TABLE;

   if (files && g_strv_length(files) != 1)
      vprof_fail(&error, "name one capture to inspect, such as virglprof.vprof");
   if (error || !vprof_cli_count("frame", frame, &choice.frame, &error) ||
       !vprof_cli_count("call", call, &choice.call, &error) ||
       !vprof_cli_word("format", format, vprof_format_words, &chosen, &error))
      return vprof_cli_misused("inspect", error, VPROF_EXIT_USAGE);

   g_autoptr(vprof_profile) profile = vprof_profile_open(files, &error);
   if (!profile || !inspect(profile, &choice, chosen, &error))
      return vprof_cli_failed(error, VPROF_EXIT_FAILURE);
   return VPROF_EXIT_SUCCESS;
}

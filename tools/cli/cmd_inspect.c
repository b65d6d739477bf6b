/* SPDX-License-Identifier: MIT */

#include "command.h"
#include "render/contents_output.h"
#include "sources/open.h"

static struct vprof_option_value frame, call, context, extract, format;

static const struct vprof_command_option options[] = {
   VPROF_OWN_OPTION(&frame, "frame", NUMBER, "N", "Only this frame's contents",
                    .fallback = VPROF_NONE),
   VPROF_OWN_OPTION(&call, "call", NUMBER, "N",
                    "Only this call's, as 'report --by call' numbers them", .fallback = VPROF_NONE),
   VPROF_OWN_OPTION(&extract, "extract", TEXT, "DIR",
                    "Write them here, as PNG, CSV and GLSL files"),
   VPROF_OWN_OPTION(&context, "context", TEXT, "[PID:]N", "Only this context's"),
   VPROF_FORMAT_OPTION(&format),
   {0},
};

static bool
check(const struct vprof_invocation *invocation, GError **error)
{
   return g_strv_length(invocation->operands) == 1 ||
          vprof_fail(error, "name one capture to inspect, such as virglprof.vprof");
}

static bool
check_has_contents(const struct vprof_profile *profile, GError **error)
{
   for (unsigned i = 0; i < profile->contexts->len; i++) {
      const struct vprof_recorded_context *each = profile->contexts->pdata[i];
      if (vprof_context_has_lane(each, VPROF_LANE_ITEMS))
         return true;
   }
   return vprof_fail(error,
                     "%s holds no contents. Record them with 'virglprof run --contents LIST', or "
                     "switch them on with 'virglprof ctl PID contents LIST'",
                     profile->name);
}

static bool
run(struct vprof_invocation *invocation, GError **error)
{
   g_autoptr(vprof_profile) profile = vprof_profile_open(invocation->operands, error);
   g_auto(vprof_extractor) extractor = {0};
   struct vprof_item_choice choice = {NULL, frame.number, call.number};
   bool as_table = format.number == VPROF_FORMAT_TABLE;

   if (profile && context.text)
      choice.context = vprof_profile_choose(profile, context.text, error);
   if (!profile || *error || !check_has_contents(profile, error) ||
       (extract.text && !vprof_extractor_init(&extractor, profile, extract.text, error)))
      return false;

   if (as_table && !frame.text && !call.text && !extract.text) {
      vprof_contents_write_overview(stdout, profile, &choice);
      vprof_say(
         "--frame N lists a frame's, --call N shows a call's, and --extract DIR writes files");
      return true;
   }

   bool written = vprof_contents_write(stdout, profile, &choice, format.number,
                                       extract.text ? &extractor : NULL, error);
   if (written && extract.text && as_table)
      vprof_say("wrote %s to %s", vprof_text_counted(extractor.files, "file").text, extract.text);
   if (extractor.backups)
      vprof_say("kept %s that differed, %sas %s",
                vprof_text_counted(extractor.backups, "earlier file").text,
                extractor.backups > 1 ? "such " : "", extractor.first_backup);
   return written;
}

const struct vprof_command vprof_command_inspect = {
   .name = "inspect",
   .job = "Show or extract a capture's images, uniforms, vertices and shaders",
   .operands = "FILE",
   .summary = "Shows the images, uniforms, vertices and shaders in a capture made with --contents.",
   .examples = "Examples:\n"
               "  virglprof inspect virglprof.vprof --frame 100\n"
               "  virglprof inspect virglprof.vprof --call 5120 --extract draw\n",
   .options = {options},
   .check = check,
   .run = run,
};

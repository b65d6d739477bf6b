/* SPDX-License-Identifier: MIT */

#include "result.h"

#include <sys/stat.h>
#include <sys/statvfs.h>

#include "loader_log.h"
#include "run/system/install.h"
#include "sources/capture/pack.h"
#include "sources/capture/sites.h"
#include "sources/open.h"
#include "util/text.h"

/* A write that failed may have left this much free. */
#define FULL_BYTES (256 * UINT64_C(1024))

static void
keep_parts(const struct vprof_repeats *runs)
{
   for (unsigned i = 0; i < runs->launches->len; i++) {
      struct vprof_launch *launch = &g_array_index(runs->launches, struct vprof_launch, i);

      launch->folder.keep_captures = true;
      if (launch->parts)
         vprof_say("the recording is kept in %s, and 'virglprof report' reads the files there",
                   launch->parts);
   }
}

static void
explain_no_capture(const struct vprof_launch *launch, const char *program, int status)
{
   g_autofree char *missing = vprof_install_missing_libraries();
   g_autofree char *cause = missing ? NULL : vprof_loader_log_explain(launch->env);

   if (missing) {
      vprof_say("no capture: virglprof's Mesa needs libraries that this system lacks: %s", missing);
   } else if (cause) {
      vprof_say("no capture: '%s' %s", program, cause);
   } else if (status) {
      vprof_say("no capture: '%s' ended with status %d before it made a GL context", program,
                status);
   } else {
      vprof_say("no capture: '%s' never used GL, or not through virglprof's Mesa", program);
      vprof_say("that is bypassed by a script that clears the environment, by sudo, and by what "
                "'virglprof doctor' lists: another vendor's GL, zink, Vulkan, Flatpak, Steam");
   }
}

/* Returns true if it is so. */
static bool
explain_no_room(const struct vprof_launch *launch)
{
   struct statvfs disk;
   bool full = !statvfs(launch->parts, &disk) && disk.f_bavail * disk.f_frsize < FULL_BYTES;

   if (full)
      vprof_say("no frame was recorded, because %s is full; make room, or %s", launch->parts,
                strcmp(launch->parts, launch->folder.path) != 0 ? "give --keep-parts another folder"
                                                                : "set TMPDIR");
   return full;
}

static bool
save(struct vprof_repeats *runs, const struct vprof_profile *profile, const char *output)
{
   g_autoptr(GError) error = NULL;
   struct stat status;

   if (!strcmp(output, VPROF_NO_OUTPUT))
      return true;
   if (!vprof_pack(vprof_profile_capture(profile), VPROF_PACK_ALL, output, runs->quiet, &error)) {
      vprof_say("%s", error->message);
      keep_parts(runs);
      return false;
   }

   g_autofree char *quoted = output[strspn(output, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "./_-")]
                                ? g_shell_quote(output)
                                : g_strdup(output);
   if (!stat(output, &status) && !runs->quiet)
      vprof_say("wrote %s (%s); for tables: virglprof report %s --by KEY", output,
                vprof_text_bytes((uint64_t)status.st_size).text, quoted);
   return true;
}

/* Calls without frames still have totals, or a crash, to show. They get a name of their own where
 * they would take the place of an earlier capture.
 */
static bool
save_frameless(struct vprof_repeats *runs, const struct vprof_profile *profile,
               const struct vprof_recorded_context *context, const char *output)
{
   bool exists = strcmp(output, VPROF_NO_OUTPUT) != 0 && g_file_test(output, G_FILE_TEST_EXISTS);
   bool was_asked = context->level != VPROF_LEVEL_OFF;
   const char *range = vprof_side_info(&context->guest, "frames");

   if (context->calls && !exists)
      return save(runs, profile, output);
   if (strcmp(output, VPROF_NO_OUTPUT) != 0)
      vprof_say("%s %s, because %s", output, exists ? "is left as it was" : "is not written",
                !was_asked                 ? "recording was off"
                : range && !context->calls ? "the program did not reach those frames"
                                           : "no frame was recorded");
   if (!context->calls)
      return !was_asked || !range;

   int stem = (int)(strlen(output) - (g_str_has_suffix(output, ".vprof") ? strlen(".vprof") : 0));
   g_autofree char *other = g_strdup_printf("%.*s-no-frames.vprof", stem, output);
   return save(runs, profile, other);
}

bool
vprof_result_save(struct vprof_repeats *runs, const char *output, const char *selector,
                  vprof_result_show show, vprof_result_show show_after)
{
   const struct vprof_launch *last =
      &g_array_index(runs->launches, struct vprof_launch, runs->launches->len - 1);
   g_autoptr(GError) error = NULL;

   if (!runs->captures[0]) {
      if (last->parts && explain_no_room(last))
         return false;
      if (runs->started && runs->workload->plan.stock_guest)
         vprof_say("no capture: '%s' sent the host no GL", runs->workload->command[0]);
      else if (runs->started)
         explain_no_capture(last, runs->workload->command[0], runs->status);
      return true;
   }

   g_autoptr(vprof_profile) profile = vprof_profile_open(runs->captures, &error);
   const struct vprof_recorded_context *fullest =
      profile ? vprof_profile_choose(profile, NULL, &error) : NULL;
   if (profile && !(fullest && fullest->frames->len) && explain_no_room(last))
      return false;

   if (fullest)
      vprof_sites_resolve(vprof_profile_capture(profile));

   const struct vprof_recorded_context *context =
      fullest ? vprof_profile_main_context(profile, VPROF_NONE, selector, &error) : NULL;
   if (context)
      show(profile, context);
   else
      vprof_say("%s", error->message);
   if (!profile)
      keep_parts(runs);

   bool saved = fullest && (fullest->frames->len
                               ? save(runs, profile, output)
                               : save_frameless(runs, profile, fullest, output) || runs->status);
   if (context && show_after)
      show_after(profile, context);
   return saved && context;
}

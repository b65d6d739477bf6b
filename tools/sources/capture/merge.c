/* SPDX-License-Identifier: MIT */

#include "merge.h"

#include "pack.h"
#include "sites.h"
#include "source.h"
#include "util/text.h"

/* The file's busiest context, or NULL if the other side could not have recorded any of it. */
static const struct vprof_recorded_context *
main_context(GHashTable *contexts, const struct vprof_file *file)
{
   const struct vprof_recorded_context *best = NULL;

   for (unsigned i = 0; i < file->stream_ids->len; i++) {
      const struct vprof_recorded_context *context =
         g_hash_table_lookup(contexts, &g_array_index(file->stream_ids, uint64_t, i));

      if (context && (context->asked_host || context->calls || !file->has_guest) &&
          (!best || context->frames->len > best->frames->len))
         best = context;
   }
   return best;
}

static bool
check_sides(const struct vprof_capture *capture, GError **error)
{
   const struct vprof_file *first = capture->files->pdata[0];
   unsigned guests = 0;

   for (unsigned i = 0; i < capture->files->len; i++) {
      const struct vprof_file *file = capture->files->pdata[i];
      if (!file->stream_ids->len && !file->from_folder)
         return vprof_fail(error, "%s holds no GL context", file->path);
      guests += file->has_guest;
   }
   if (!guests)
      return vprof_fail(error,
                        "%s is a host's capture, and so are the others; a guest's is needed too",
                        first->path);
   if (guests == capture->files->len) {
      return vprof_fail(
         error, "these are all guests' captures, so from different runs or processes; each is "
                "merged with the host-*.vprof of its own run");
   }
   return true;
}

static bool
check_strays(const struct vprof_profile *profile, GError **error)
{
   const struct vprof_capture *capture = vprof_profile_capture(profile);
   g_autoptr(GHashTable) contexts = g_hash_table_new(g_int64_hash, g_int64_equal);
   unsigned partnered = 0;

   for (unsigned i = 0; i < profile->contexts->len; i++) {
      struct vprof_recorded_context *context = profile->contexts->pdata[i];
      g_hash_table_insert(contexts, (void *)&context->stream, context);
   }
   for (unsigned i = 0; i < capture->files->len; i++) {
      const struct vprof_file *file = capture->files->pdata[i];
      const struct vprof_recorded_context *context = main_context(contexts, file);

      if (file->has_partner) {
         partnered++;
      } else if (file->from_folder && !file->has_guest) {
         continue;
      } else if (context && !file->has_guest && vprof_side_number(&context->host, "tagged") == 0) {
         return vprof_fail(error,
                           "%s is from a different run: its guest (%s) was not wrapped, so no "
                           "guest capture goes with it",
                           file->path, vprof_context_program(context));
      } else if (context) {
         return vprof_fail(
            error, "%s (%s) is from a different run: none of its contexts is in the %s capture",
            file->path, vprof_context_program(context), file->has_guest ? "host's" : "guest's");
      }
   }
   return partnered ||
          vprof_fail(error,
                     "these captures are from different runs: they have no context in common");
}

/* Records are read only if some file has no partner, to tell whether it should have. */
static bool
check_one_run(const struct vprof_capture *capture, char *const *paths, GError **error)
{
   for (unsigned i = 0; i < capture->files->len; i++) {
      const struct vprof_file *file = capture->files->pdata[i];

      if (!file->has_partner && (file->has_guest || !file->from_folder)) {
         g_autoptr(vprof_profile) profile = vprof_capture_profile(paths, error);
         return profile && check_strays(profile, error);
      }
   }
   return true;
}

static void
warn_of_truncated(const struct vprof_capture *capture)
{
   const char *first = NULL;
   unsigned count = 0;

   for (unsigned i = 0; i < capture->files->len; i++) {
      const struct vprof_file *file = capture->files->pdata[i];

      if (file->truncated && (file->has_guest || file->has_partner) && !count++)
         first = file->path;
   }
   if (count > 1)
      vprof_say("%s and %s are truncated or damaged; what they hold was merged", first,
                vprof_text_counted(count - 1, "other file").text);
   else if (count)
      vprof_say("%s is truncated or damaged; what it holds was merged", first);
}

bool
vprof_captures_merge(char *const *paths, const char *output, GError **error)
{
   g_autoptr(vprof_capture) capture =
      vprof_pack_check_path(output, error) ? vprof_capture_open(paths, error) : NULL;

   if (!capture || !check_sides(capture, error) || !check_one_run(capture, paths, error))
      return false;
   vprof_sites_resolve(capture);
   if (!vprof_pack(capture, VPROF_PACK_GUESTS, output, false, error))
      return false;
   warn_of_truncated(capture);
   return true;
}

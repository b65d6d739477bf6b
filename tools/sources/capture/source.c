/* SPDX-License-Identifier: MIT */

#include "source.h"

#include "cursor.h"
#include "index.h"
#include "model/anonymous.h"
#include "scan.h"
#include "sites.h"
#include "util/intern.h"
#include "walk.h"

static void
destroy(void *data)
{
   vprof_capture_destroy(data);
}

static const struct vprof_source source = {
   .name = "capture",
   .subject = "Program",
   .gpu_advice = "'virglprof run --gpu-timing serial'",
   .sees_driver = true,
   .walk = vprof_capture_walk,
   .read = vprof_capture_read,
   .destroy = destroy,
};

static void
note_losses(const struct vprof_profile *profile, struct vprof_recorded_context *context)
{
   if (context->damaged_stretches)
      vprof_note(context->losses,
                 "The file is damaged; the records in the damaged parts are missing.");
   else if (vprof_context_is_truncated(profile, context))
      vprof_note(context->losses, "Truncated: the capture ends early, as when a program is killed. "
                                  "What is here is sound.");
   if (context->records_dropped)
      vprof_note(context->losses,
                 "Records were dropped because they came faster than they could be written.");
}

struct vprof_profile *
vprof_capture_profile(char *const *paths, GError **error)
{
   struct vprof_capture *capture = vprof_capture_open(paths, error);

   if (!capture)
      return NULL;

   struct vprof_profile *profile = vprof_profile_create(
      &source, vprof_intern_string(vprof_is_anonymous() ? "the capture" : paths[0]), capture);
   vprof_sites_load(capture);
   profile->truncated = capture->truncated;
   profile->has_stray_host = capture->has_stray_host;
   for (unsigned i = 0; i < capture->streams->len; i++) {
      struct vprof_recorded_context *context =
         vprof_profile_add_context(profile, capture->streams->pdata[i]);

      vprof_index_load(capture->streams->pdata[i]);
      vprof_context_scan(context);
      note_losses(profile, context);
   }
   vprof_profile_settle(profile);
   return profile;
}

const struct vprof_capture *
vprof_profile_capture(const struct vprof_profile *profile)
{
   return profile->source == &source ? profile->data : NULL;
}

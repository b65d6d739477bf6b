/* SPDX-License-Identifier: MIT */

#include "rule.h"

static void
explain_no_guest(struct vprof_check *check)
{
   const struct vprof_side *host = &check->context->host;

   if (vprof_side_number(host, "tagged") != 1)
      vprof_found(check,
                  "One-sided: the guest was not wrapped, so calls are host commands, programs and "
                  "framebuffers have the host's numbers, and frames are guessed.",
                  NULL);
   else if (vprof_side_number(host, "asked") == 0)
      vprof_found(check,
                  "One-sided: the guest was wrapped but not recording, so calls are host commands.",
                  NULL);
   else
      vprof_found(check, "One-sided: only the host is here.", "Merge it with the guest's capture.");
}

/* NULL if the user did not ask for it. */
static const char *
why_no_host(const struct vprof_profile *profile, const struct vprof_recorded_context *context)
{
   if (vprof_has_transport(context, "none"))
      return "the driver is not virgl, so there is no host";
   if (profile->has_stray_host)
      return "the host's capture is from a different run, so it was not joined";
   if (!context->frames->len && vprof_context_is_truncated(profile, context))
      return "the capture ends before any of the host's records";
   if (context->timed_by_guest)
      return "the host sent nothing back. It is stock, lacks VIRGLPROF_HOST=1, or leaves times out "
             "of VIRGLPROF_HOST_ALLOW";
   if (context->asked_host)
      return "the host sent nothing back. It is stock, lacks VIRGLPROF_HOST=1, or leaves times out "
             "of VIRGLPROF_HOST_ALLOW and wrote a file to merge";
   return NULL;
}

void
vprof_check_one_sided(struct vprof_check *check)
{
   const struct vprof_recorded_context *context = check->context;
   bool guest = context->guest.present, host = context->host.present;
   const char *why = guest && !host ? why_no_host(check->profile, context) : NULL;

   if (why)
      vprof_found(check, vprof_sentence("One-sided: %s.", why), NULL);
   else if (host && !guest)
      explain_no_guest(check);
   else if (host && !context->clock.known)
      vprof_found(check,
                  "The clocks could not be aligned, so waits are not charged to the host's work.",
                  NULL);
}

/* SPDX-License-Identifier: MIT */

#include "rule.h"

#define DURATION(ns) vprof_text_duration(ns).text

static const char *
misses(const struct vprof_cap *cap)
{
   if (!cap->late_frames)
      return "No frame was late.";
   return vprof_sentence("%s of %s came late, and missed %s refresh%s.",
                         vprof_text_count(cap->late_frames).text,
                         vprof_text_counted(cap->frames, "frame").text,
                         vprof_text_count(cap->missed).text, cap->missed == 1 ? "" : "es");
}

static const char *
what_would_help(const struct vprof_summary *summary)
{
   const struct vprof_cap *cap = &summary->cap;
   uint64_t work_ns = vprof_minus(cap->period_ns, summary->headroom.ns);

   if (vprof_is_display_rate((double)cap->period_ns / 2) && cap->period_ns > VPROF_S / 45 &&
       work_ns > cap->period_ns / 2)
      return vprof_sentence("If the display refreshes every %s, each frame misses one: work that "
                            "fits in that would double the rate.",
                            DURATION(cap->period_ns / 2));
   if (cap->late_frames > cap->frames / 100)
      return "Only those frames are worth making faster: 'report --hitches' describes them.";
   return "Faster work would save power, but gain no frames. Lift the cap to see the next limit.";
}

void
vprof_check_capped(struct vprof_check *check)
{
   const struct vprof_summary *summary = check->summary;
   const struct vprof_cap *cap = &summary->cap;
   const char *rate = vprof_keep(g_strdup(vprof_text_fps(cap->period_ns).text));

   if (!cap->period_ns || summary->runs_ahead)
      return;
   if (summary->limit != VPROF_LIMIT_CAPPED) {
      vprof_found(check, NULL, NULL)->remark =
         vprof_sentence("Frames wait for a cap of %s fps: %s", rate, misses(cap));
      return;
   }

   if (vprof_is_host_only(check->context)) {
      vprof_found(check, misses(cap), what_would_help(summary))->headline =
         vprof_sentence("The frame rate is capped at %s fps by vsync or a limiter, and the host "
                        "has %s of each frame to spare.",
                        rate, DURATION(summary->headroom.ns));
      return;
   }

   /* A limiter that spins looks like work. */
   bool spins =
      summary->headroom.next == VPROF_STAGE_GUEST && summary->headroom.ns < cap->period_ns / 20;
   const char *cause = !cap->in_program             ? "vsync or the compositor"
                       : check->context->has_device ? "a frame limiter or a page flip"
                                                    : "a frame limiter";
   vprof_found(check, misses(cap), what_would_help(summary))->headline = vprof_sentence(
      "The frame rate is capped at %s fps by %s%s.", rate, cause,
      spins ? ", which keeps the CPU busy"
            : vprof_sentence(", with %s of each frame to spare", DURATION(summary->headroom.ns)));
}

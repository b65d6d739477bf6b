/* SPDX-License-Identifier: MIT */

#include "rule.h"

#define BY_SYMBOL "'report --by symbol' shows in which functions."

struct advice {
   const char *evidence, *fix;
};

/* The headline is "SUBJECT limits the frame: N% of it is WHAT." */
static const struct {
   const char *subject, *what;
   struct advice anywhere, in_vm;
} limits[VPROF_LIMIT_COUNT] = {
   [VPROF_LIMIT_APP] = {"The program's own CPU work",
                        "spent outside the driver",
                        .anywhere = {NULL, BY_SYMBOL},
                        {"That includes any time that a busy VMM or its viewer stalls the vCPU.",
                         BY_SYMBOL}},
   [VPROF_LIMIT_FRONTEND] = {"Mesa's GL front end", "spent there, before the driver is called",
                             .anywhere = {NULL, BY_SYMBOL}},
   [VPROF_LIMIT_IDLE] =
      {"Sleeping",
       "spent off the CPU, outside the driver",
       .anywhere = {NULL, "Look for a sleep, or a wait for input, a file or another process."},
       {"That is outside the renderer.", "Look for a sleep, a wait for input, or a page flip "
                                         "that waits for the VMM's viewer."}},
   [VPROF_LIMIT_STARVED] =
      {"A lack of CPU",
       "spent ready to run, with no CPU to run on",
       .anywhere = {"It is not your draws: other threads or processes have the cores.",
                    "Stop those, or give the program more cores."},
       {"It is not your draws: something else has the vCPU, in the guest or on the host.",
        "Stop that, or give the VM more cores."}},
   [VPROF_LIMIT_GUEST_DRIVER] = {"The guest's driver", "spent in its calls",
                                 .anywhere = {NULL, "'report --by function' shows which."}},
   [VPROF_LIMIT_HOST_CPU] =
      {"The host's CPU", "spent decoding and in the GL driver",
       .anywhere = {NULL, "'report --by function' shows which calls cost the host most."}},
   [VPROF_LIMIT_GPU] =
      {"The GPU", "spent rendering",
       .anywhere =
          {NULL,
           "Start with the most expensive pass below. 'virglprof diagnose' names the stage."}},
   [VPROF_LIMIT_COMPILE] =
      {"Compiling", "spent on new shaders",
       .anywhere = {NULL,
                    "Make programs ahead of time. 'report --by program' shows which are new."}},
   [VPROF_LIMIT_UPLOAD] =
      {"Uploading", "spent sending data to the host",
       .anywhere = {NULL,
                    "Send less, and do not write to a buffer that is still being drawn from."}},
   [VPROF_LIMIT_READBACK] = {"Reading back", "spent fetching data from the host",
                             .anywhere = {"Each read waits for all work before it.",
                                          "Read once a frame, or a frame late."}},
   [VPROF_LIMIT_SYNC] = {"Synchronisation", "a wait while the host has no work",
                         .anywhere = {"That is the latency of round trips and fences.",
                                      "Wait less often: see the stalls."}},
   [VPROF_LIMIT_PRESENT] =
      {"Presenting",
       "spent getting the image to the window",
       .anywhere = {"The drawing itself is cheap. This cost grows with the window's size.", NULL},
       {"It is not your draws: the swap waits for the window system, which "
        "waits for vsync, or for the VMM to show the last frame.",
        NULL}},
};

struct vprof_limit_words
vprof_limit_words(enum vprof_limit limit)
{
   return (struct vprof_limit_words){limits[limit].subject, limits[limit].what};
}

char *
vprof_limit_sentence(const struct vprof_metrics *metrics, enum vprof_limit limit)
{
   if (!limits[limit].subject)
      return NULL;
   return g_strdup_printf("%s limits the frame: %s of it is %s.", limits[limit].subject,
                          vprof_text_percent(metrics->shares_ns[limit], metrics->frame_ns).text,
                          limits[limit].what);
}

static const char *
why_unknown(const struct vprof_summary *summary)
{
   const struct vprof_metrics *counted = &summary->counted.total;
   const char *why = ", and the host was not timed";

   if (summary->sums.measured.gpu_ns > summary->frames_timed / 2)
      why = " in another context";
   else if (summary->sums.measured.host_ns || vprof_has_transport(summary->context, "none"))
      why = ", and the GPU was not timed";
   return vprof_sentence(
      "The limit is not known: %s of the frame is a wait%s.",
      vprof_text_percent(counted->shares_ns[VPROF_LIMIT_UNKNOWN], counted->frame_ns).text, why);
}

static uint64_t
host_and_gpu_ns(const struct vprof_summary *summary)
{
   return vprof_value_sum(vprof_stage_busy_ns(&summary->counted, VPROF_STAGE_HOST),
                          vprof_stage_busy_ns(&summary->counted, VPROF_STAGE_GPU));
}

/* A tiler starts on nothing until it is flushed, and a timestamp after a pass flushes it. */
static bool
may_take_turns_unrecorded(const struct vprof_summary *summary)
{
   const struct vprof_side *host = &summary->context->host;

   return summary->limit == VPROF_LIMIT_APP && summary->context->timing == VPROF_TIMING_PASS &&
          !vprof_side_number(host, "immediate") && !vprof_side_number(host, "software") &&
          host_and_gpu_ns(summary) != VPROF_NONE &&
          host_and_gpu_ns(summary) > summary->stats.mean_ns;
}

/* NULL if most of the limit's share is there to be gained. */
static const char *
doubt_of_gain(const struct vprof_summary *summary, uint64_t share_ns)
{
   static const char *const stages[] = {"the guest's CPU", "the host's CPU", "the GPU"};
   const struct vprof_metrics *counted = &summary->counted.total;

   if (may_take_turns_unrecorded(summary))
      return vprof_sentence("But timing its passes lets this GPU begin early. Unrecorded, it and "
                            "the host may take turns, and together they need %s.",
                            vprof_text_duration(host_and_gpu_ns(summary)).text);
   if (summary->headroom.ns < share_ns / 2 && summary->headroom.next < VPROF_STAGE_COUNT)
      return vprof_sentence("It can get only %s shorter before %s limits it.",
                            vprof_text_duration(summary->headroom.ns).text,
                            stages[summary->headroom.next]);
   if (counted->shares_ns[VPROF_LIMIT_UNKNOWN] > counted->frame_ns / 5)
      return vprof_sentence(
         "But %s is a wait for work that was not timed, and that may be what sets the pace.",
         vprof_text_percent(counted->shares_ns[VPROF_LIMIT_UNKNOWN], counted->frame_ns).text);
   return NULL;
}

void
vprof_check_limit(struct vprof_check *check)
{
   const struct vprof_summary *summary = check->summary;
   enum vprof_limit limit = summary->limit;

   if (!summary->frames_timed || summary->runs_ahead || limit == VPROF_LIMIT_CAPPED ||
       (!check->context->guest.present &&
        (limit == VPROF_LIMIT_UNKNOWN || limit == VPROF_LIMIT_APP)))
      return;
   if (limit == VPROF_LIMIT_UNKNOWN) {
      vprof_found(check, NULL, NULL)->headline = why_unknown(summary);
      return;
   }

   bool in_vm = check->context->has_device && limits[limit].in_vm.evidence;
   struct advice advice = in_vm ? limits[limit].in_vm : limits[limit].anywhere;
   if (limit == VPROF_LIMIT_APP && !summary->hot.frames[VPROF_CPU_GUEST])
      advice = (struct advice){"That includes Mesa's GL front end.",
                               vprof_how_to_sample(check->context, VPROF_CPU_GUEST)};

   if (limit == VPROF_LIMIT_HOST_CPU && vprof_side_number(&check->context->host, "software") == 1)
      advice = (struct advice){
         "A software renderer does vertex work inside the draw call, so that counts here too.",
         "'virglprof diagnose' tells them apart."};

   if (limit == VPROF_LIMIT_HOST_CPU && vprof_context_infers_host(check->context))
      advice = (struct advice){"That is time in which the GPU waited for work that had been sent.",
                               "'virglprof diagnose' says whether fewer draws would help."};

   bool mixed = limit == VPROF_LIMIT_GPU && vprof_context_mixes_gpu_and_host(check->context);
   struct vprof_finding *finding =
      vprof_found_cost(check, summary->counted.total.shares_ns[limit], advice.evidence, advice.fix);
   finding->headline =
      mixed ? vprof_sentence(
                 "The host or its GPU limits the frame: %s of it is spent issuing passes and "
                 "rendering them, which a guest cannot tell apart here.",
                 vprof_text_percent(summary->counted.total.shares_ns[limit],
                                    summary->counted.total.frame_ns)
                    .text)
            : vprof_keep(vprof_limit_sentence(&summary->counted.total, limit));
   finding->remark = doubt_of_gain(summary, finding->gain_ns);
   if (summary->headroom.ns != VPROF_NONE) {
      finding->gain_ns = summary->headroom.ns;
      finding->gain_kind = VPROF_GAIN_MODELLED;
   }
}

/* SPDX-License-Identifier: MIT */

#include "verdict.h"

#include <inttypes.h>

#include "common/format/vprof_contents.h"
#include "util/text.h"

#define SLOW_CLOCK_NS 300
#define SLOW_FENCE_NS (500 * VPROF_US)
#define MANY_DRAWS    1000

/* The sentence is "SUBJECT limits the frame: N% of it is WHAT." */
static const struct {
   const char *subject;
   const char *what;
   const char *advice;
} limits[VPROF_LIMIT_UNKNOWN] = {
   [VPROF_LIMIT_APP] =
      {"The program's own CPU work", "spent outside the driver",
       "That includes Mesa's GL front end. A CPU profiler in the guest will say where."},
   [VPROF_LIMIT_IDLE] =
      {"Sleeping", "spent off the CPU, outside the driver",
       "Look for a frame limiter, a wait for input or another thread, or a starved vCPU."},
   [VPROF_LIMIT_GUEST_DRIVER] = {"The guest's driver", "spent in its calls",
                                 "'report --by function' shows which."},
   [VPROF_LIMIT_HOST_CPU] = {"The host's CPU", "a wait for decoding and the GL driver",
                             "'report --by function' shows which calls cost the host most."},
   [VPROF_LIMIT_GPU] =
      {"The GPU", "a wait for rendering",
       "Start with the most expensive pass below. 'virglprof diagnose' names the stage."},
   [VPROF_LIMIT_COMPILE] =
      {"Compiling", "spent on new shaders",
       "Make programs ahead of time. 'report --by program' shows which are new."},
   [VPROF_LIMIT_UPLOAD] =
      {"Uploading", "spent sending data to the host",
       "Send less, and do not write to a buffer that is still being drawn from."},
   [VPROF_LIMIT_READBACK] =
      {"Reading back", "spent fetching data from the host",
       "Each read waits for all work before it. Read once a frame, or a frame late."},
   [VPROF_LIMIT_SYNC] =
      {"Synchronisation", "a wait while the host has no work",
       "That is the latency of round trips and fences. Wait less often: see the stalls."},
   [VPROF_LIMIT_PRESENT] = {"Presenting", "spent getting the image to the window",
                            "The drawing itself is cheap. This cost grows with the window's size."},
};

const char *
vprof_sides(const struct vprof_recorded_context *context)
{
   if (!context->guest.present)
      return context->apitrace ? "apitrace" : "host";
   return context->host.present ? "both" : "guest";
}

static bool
has_transport(const struct vprof_recorded_context *context, const char *name)
{
   return !g_strcmp0(vprof_side_info(&context->guest, "transport"), name);
}

static char *
explain_no_frames(const struct vprof_summary *summary)
{
   const struct vprof_recorded_context *context = summary->context;
   const char *wanted = vprof_side_info(&context->guest, "frames");

   if (context->apitrace && !context->apitrace->cpu.timed && !context->apitrace->gpu.timed)
      return g_strdup("Every time in the profile is 0, so nothing was measured.");
   if (summary->frames_slowed)
      return g_strdup("Capturing contents slowed the frames, so there are no statistics. "
                      "'virglprof inspect' shows the contents.");
   if (summary->frames > 1)
      return g_strdup("The length of no frame is known.");
   if (summary->frames)
      return g_strdup(
         "There is only frame 0 to go by, which holds the start-up and is left out of statistics.");
   if (context->frames->len) {
      return g_strdup_printf(
         "No frame is in that range: the capture has frames %" PRIu64 " to %" PRIu64 ".",
         g_array_index(context->frames, struct vprof_frame_time, 0).number,
         g_array_index(context->frames, struct vprof_frame_time, context->frames->len - 1).number);
   }
   if (context->apitrace)
      return g_strdup("The profile has no frame_end line, and so no whole frame.");
   if (context->level == VPROF_LEVEL_OFF)
      return g_strdup("Nothing was recorded, because recording was off and no 'ctl start' came.");
   if (!context->guest.present &&
       (context->width || !vprof_context_is_truncated(summary->profile, context)))
      return g_strdup(
         "No frames could be told apart, as with a program that has no window. These are totals.");
   if (vprof_context_is_truncated(summary->profile, context))
      return g_strdup("The capture ends before its first whole frame.");
   if (wanted && !context->calls)
      return g_strdup_printf("Nothing was recorded: the program ended before frames %s.", wanted);

   const char *frame_on = vprof_side_info(&context->guest, "frame_on");
   if (!g_strcmp0(frame_on, "auto"))
      return g_strdup("The program ended no frame in this context. These are totals.");
   return g_strdup_printf("The program ended no frame: it made no %s.",
                          frame_on ? frame_on : "swap");
}

static char *
sum_up_profile(const struct vprof_summary *summary)
{
   uint64_t cpu_ns = vprof_value_mean(summary->guest_ns, summary->frames_timed);
   uint64_t gpu_ns = vprof_value_mean(summary->gpu_ns, summary->gpu_frames);
   GString *text = g_string_new(NULL);

   g_string_printf(text, "In a frame of %s, the calls take",
                   vprof_text_duration(summary->stats.mean_ns).text);
   if (cpu_ns != VPROF_NONE)
      g_string_append_printf(text, " %s on the CPU%s", vprof_text_duration(cpu_ns).text,
                             gpu_ns != VPROF_NONE ? " and" : "");
   if (gpu_ns != VPROF_NONE || cpu_ns == VPROF_NONE)
      g_string_append_printf(text, " %s on the GPU", vprof_text_duration(gpu_ns).text);
   return g_string_free(g_string_append_c(text, '.'), false);
}

char *
vprof_host_sentence(uint64_t frame_ns, uint64_t cpu_ns, uint64_t gpu_ns)
{
   GString *text = g_string_new(NULL);

   g_string_printf(text, "In a frame of %s, the host spends %s on its CPU",
                   vprof_text_duration(frame_ns).text, vprof_text_duration(cpu_ns).text);
   if (gpu_ns != VPROF_NONE)
      g_string_append_printf(text, " and %s on the GPU", vprof_text_duration(gpu_ns).text);
   return g_string_free(g_string_append_c(text, '.'), false);
}

static char *
sum_up_host(const struct vprof_summary *summary)
{
   uint64_t cpu_ns = vprof_value_mean(vprof_host_cost_cpu_ns(&summary->host), summary->host_frames);

   return vprof_host_sentence(summary->stats.mean_ns, cpu_ns,
                              vprof_value_mean(summary->gpu_ns, summary->gpu_frames));
}

char *
vprof_limit_sentence(const struct vprof_budget *budget)
{
   enum vprof_limit limit = vprof_budget_limit(budget);

   if (limit == VPROF_LIMIT_UNKNOWN)
      return NULL;
   return g_strdup_printf("%s limits the frame: %s of it is %s.", limits[limit].subject,
                          vprof_text_percent(budget->shares_ns[limit], budget->frame_ns).text,
                          limits[limit].what);
}

char *
vprof_verdict(const struct vprof_summary *summary)
{
   const struct vprof_budget *typical = &summary->typical;
   struct vprof_short_text share =
      vprof_text_percent(typical->shares_ns[summary->limit], typical->frame_ns);

   if (!summary->frames_timed)
      return explain_no_frames(summary);
   if (summary->context->apitrace)
      return sum_up_profile(summary);
   if (!summary->context->guest.present)
      return sum_up_host(summary);
   if (summary->runs_ahead)
      return g_strdup(
         "The limit is not known: the program never waits for its frames and runs ahead "
         "of the host, so their times are only those of issuing them.");
   if (summary->limit != VPROF_LIMIT_UNKNOWN)
      return vprof_limit_sentence(typical);

   const char *awaited =
      summary->host_frames || has_transport(summary->context, "none") ? "GPU" : "host";
   if (summary->gpu_frames > summary->frames_timed / 2)
      return g_strdup_printf(
         "The limit is not known: %s of the frame is a wait in another context.", share.text);
   return g_strdup_printf(
      "The limit is not known: %s of the frame is a wait, and the %s was not timed.", share.text,
      awaited);
}

char *
vprof_suggest_boundary(const struct vprof_recorded_context *context)
{
   static const char *const events[] = {"swaps buffers", "calls glFlush", "calls glFinish",
                                        "inserts debug markers", "reads back"};
   static const enum vprof_frame_on preferred[] = {VPROF_FRAME_ON_SWAP, VPROF_FRAME_ON_FINISH,
                                                   VPROF_FRAME_ON_MARKER, VPROF_FRAME_ON_READBACK,
                                                   VPROF_FRAME_ON_FLUSH};

   for (unsigned i = 0; i < G_N_ELEMENTS(preferred); i++) {
      if (context->boundaries_seen & 1u << preferred[i])
         return g_strdup_printf("It %s, though: try --frame-on %s.", events[preferred[i]],
                                vprof_frame_on_words[preferred[i]]);
   }
   return g_strdup("Have it call glFlush or glFinish after each frame's drawing.");
}

/* Inside the submit call, a VMM that holds the vCPU looks just like a thread that took it. */
static char *
explain_queueing(const struct vprof_summary *summary)
{
   if (summary->kernel.submit_ns > summary->budget.between.queue_ns / 2)
      return g_strdup("It is not your draws: submits are held up as they are sent. Either the VMM "
                      "is busy, as when a viewer waits for vsync, or something else has the vCPU.");
   return g_strdup("It is the VMM, not your draws: it is busy outside the renderer, as when a "
                   "viewer waits for vsync, and takes submits up late.");
}

/* NULL if the idle waits have no one cause. */
static char *
explain_sync(const struct vprof_summary *summary)
{
   const struct vprof_between *between = &summary->typical.between;
   uint64_t half_ns = summary->typical.shares_ns[VPROF_LIMIT_SYNC] / 2;

   if (between->others_ns > half_ns)
      return g_strdup("It is not your draws: other contexts hold the host, which serves one at a "
                      "time. 'virglprof host' records them all.");
   if (!summary->context->has_device)
      return NULL;
   if (between->queue_ns > half_ns)
      return explain_queueing(summary);

   uint64_t latency_ns = between->fence_ns / MAX(between->fences, 1);
   if (between->fence_ns <= half_ns || latency_ns < SLOW_FENCE_NS)
      return NULL;
   if (!summary->context->has_retires)
      return g_strdup_printf(
         "It is not your draws: the guest wakes %s after the work is done, because the VMM "
         "is slow to say so or the vCPU is busy. Wait less often: see the stalls.",
         vprof_text_duration(latency_ns).text);
   if (between->poll_ns < between->fence_ns / 2)
      return g_strdup_printf(
         "It is not your draws: the VMM signals in time, but the guest wakes %s after the "
         "work is done. Look for something else that has its vCPU, in the guest or on the host.",
         vprof_text_duration(latency_ns).text);
   return g_strdup_printf(
      "It is the VMM, not your draws: the guest wakes %s after the work is done. A VMM may poll "
      "fences on a timer, and not while its viewer waits for vsync. Wait less often: see the "
      "stalls.",
      vprof_text_duration(latency_ns).text);
}

char *
vprof_advice(const struct vprof_summary *summary)
{
   const struct vprof_recorded_context *context = summary->context;
   bool recorded = context->calls || !vprof_side_info(&context->guest, "frames");

   if (!context->frames->len && context->guest.present && context->level != VPROF_LEVEL_OFF &&
       recorded && !vprof_context_is_truncated(summary->profile, context))
      return summary->unfinished_draws || context->boundaries_seen ? vprof_suggest_boundary(context)
                                                                   : NULL;
   if (context->apitrace && summary->frames_timed)
      return g_strdup("A profile has no swaps or waits, so it cannot say what limits the frame. "
                      "'virglprof run' on the trace can.");
   if (!context->guest.present && summary->frames_timed)
      return g_strdup("Only the host was recorded, so what limits the frame is not known.");
   if (summary->runs_ahead)
      return g_strdup("'virglprof diagnose' makes each frame wait, and names the stage. So does a "
                      "glFinish at the end of each.");
   if (!summary->frames_timed || summary->limit == VPROF_LIMIT_UNKNOWN)
      return NULL;

   if (summary->limit == VPROF_LIMIT_HOST_CPU &&
       summary->draws_issued / summary->frames_timed >= MANY_DRAWS)
      return g_strdup("Each draw has a fixed cost there, so batch or instance them.");
   if (summary->limit == VPROF_LIMIT_HOST_CPU && vprof_side_number(&context->host, "software") == 1)
      return g_strdup("A software renderer does vertex work inside the draw call, so that counts "
                      "here too. 'virglprof diagnose' tells them apart.");
   if (summary->limit == VPROF_LIMIT_PRESENT && has_transport(context, "vtest"))
      return g_strdup(
         "vtest copies each frame back to show it, which a virtio-gpu guest does not.");
   if (summary->limit == VPROF_LIMIT_APP && context->has_device)
      return g_strdup("That includes Mesa's GL front end, and any time that a busy VMM or its "
                      "viewer stalls the vCPU. A CPU profiler in the guest will say where.");
   if (summary->limit == VPROF_LIMIT_IDLE && context->has_device)
      return g_strdup(
         "That is outside the renderer. Look for a frame limiter, a starved vCPU, or a "
         "page flip that waits for the VMM's viewer.");
   if (summary->limit == VPROF_LIMIT_PRESENT && context->has_device)
      return g_strdup("It is not your draws: the swap waits for the window system, which waits for "
                      "vsync, or for the VMM to show the last frame.");
   if (summary->limit == VPROF_LIMIT_GUEST_DRIVER &&
       summary->kernel.submit_ns > summary->budget.guest.driver_ns / 2)
      return g_strdup(
         "Most of that is the kernel's, in submits. 'report --by submit' says why each was sent.");

   char *cause = summary->limit == VPROF_LIMIT_SYNC ? explain_sync(summary) : NULL;
   return cause ? cause : g_strdup(limits[summary->limit].advice);
}

static void add(GPtrArray *caveats, const char *format, ...) G_GNUC_PRINTF(2, 3);

static void
add(GPtrArray *caveats, const char *format, ...)
{
   va_list args;

   va_start(args, format);
   g_ptr_array_add(caveats, g_strdup_vprintf(format, args));
   va_end(args);
}

static void
add_sides(GPtrArray *caveats, const struct vprof_profile *profile,
          const struct vprof_recorded_context *context)
{
   bool tagged = vprof_side_number(&context->host, "tagged") == 1;

   if (!context->guest.present && tagged && vprof_side_number(&context->host, "asked") == 0)
      add(caveats,
          "One-sided: the guest was wrapped but not recording, so calls are host commands.");
   else if (!context->guest.present && tagged)
      add(caveats, "One-sided: only the host is here. Merge it with the guest's capture.");
   else if (!context->guest.present)
      add(caveats, "One-sided: the guest was not wrapped, so calls are host commands, programs and "
                   "framebuffers have the host's numbers, and frames are guessed.");
   else if (has_transport(context, "none"))
      add(caveats, "One-sided: the driver is not virgl, so there is no host.");
   else if (!context->host.present && vprof_capture_has_stray_host(profile->capture))
      add(caveats, "One-sided: the host's capture is from a different run, so it was not joined.");
   else if (!context->host.present && !context->frames->len &&
            vprof_context_is_truncated(profile, context))
      add(caveats, "One-sided: the capture ends before any of the host's records.");
   else if (!context->host.present && context->asked_host)
      add(caveats, "One-sided: the host sent nothing back. It is stock, lacks VIRGLPROF_HOST=1, or "
                   "leaves times out of VIRGLPROF_HOST_ALLOW and wrote a file to merge.");
   else if (context->host.present && !context->clock.known)
      add(caveats, "The clocks could not be aligned, so waits are not charged to the host's work.");

   if (context->guest.present && vprof_side_number(&context->host, "shows_others") == 0)
      add(caveats, "The host does not tell how long other contexts held it up, so that is part of "
                   "queueing. Add others to its VIRGLPROF_HOST_ALLOW.");
   if (vprof_side_info(&context->guest, "emulated"))
      add(caveats, "The guest's CPU is emulated, so its own times are several times too long.");
   if (context->pauses)
      add(caveats,
          "The guest's clock lost %s in %s, as when a VM is paused. Each stretch was aligned by "
          "itself.",
          vprof_text_duration(context->paused_ns).text,
          vprof_text_counted(context->pauses, "jump").text);
}

static void
add_timer(GPtrArray *caveats, const struct vprof_recorded_context *context)
{
   const char *note = vprof_side_info(&context->host, "gpu_timing_note");

   if (note && context->timing == VPROF_TIMING_OFF)
      add(caveats, "GPU time is unavailable: %s.", note);
   else if (note)
      add(caveats, "Another timer mode was used: %s.", note);

   if (context->timing == VPROF_TIMING_PASS &&
       !g_strcmp0(vprof_side_info(&context->guest, "frame_on"), "marker"))
      add(caveats, "A frame that a marker ends in mid-pass has no GPU time. Flush before the "
                   "marker, or use --gpu-timing serial.");

   if (context->timing == VPROF_TIMING_PASS && context->off_screen)
      add(caveats, "The swap of a pbuffer does not flush, "
                   "and a frame that ends in mid-pass has no GPU time. Call glFinish before it.");

   if (context->samples[VPROF_SAMPLE_ZERO] && !context->samples[VPROF_SAMPLE_VALID])
      add(caveats,
          "GPU time is unavailable: the host's timer returns only zeros. Try --gpu-timing serial.");
   else if (vprof_context_invalid_samples(context) > context->samples[VPROF_SAMPLE_UNFINISHED] &&
            !context->samples[VPROF_SAMPLE_VALID])
      add(caveats, "GPU time is unavailable: no sample could be used. Try --gpu-timing serial.");
   else if (context->timing == VPROF_TIMING_DRAW &&
            vprof_side_number(&context->host, "immediate") == 0)
      add(caveats, "This GPU does not run draws one at a time, so draw timing is wrong on it. Use "
                   "--gpu-timing serial.");
}

static void
add_stubs(GPtrArray *caveats, const struct vprof_recorded_context *context)
{
   struct vprof_word_list list = vprof_stub_list(context->stubs);

   if (context->only_program != VPROF_NONE && context->calls && !context->used_only_program)
      add(caveats, "Nothing was stubbed, because program %" PRIu64 " was never used.",
          context->only_program);
   else if (context->only_program != VPROF_NONE)
      add(caveats, "Stubbed, in the draws of program %" PRIu64 ": %s.", context->only_program,
          list.text);
   else if (context->stubs)
      add(caveats, "Stubbed: %s.", list.text);
   if (vprof_context_host_stubs(context))
      add(caveats, "Stubbed by the host: %s.",
          vprof_stub_list(vprof_context_host_stubs(context)).text);

   if (context->stubs & VPROF_STUB_HOST_DRAWS &&
       vprof_side_number(&context->host, "allows_stubs") != 1)
      add(caveats, "host-draws needs a host that takes stubs from its guest, and this one did not "
                   "say that it does. Add stubs to its VIRGLPROF_HOST_ALLOW.");
}

static void
add_choices(GPtrArray *caveats, const struct vprof_recorded_context *context)
{
   uint64_t slowed = 0, kept = 0;

   for (unsigned i = 0; i < context->frames->len; i++) {
      slowed += g_array_index(context->frames, struct vprof_frame_time, i).slowed;
      kept += !g_array_index(context->frames, struct vprof_frame_time, i).thinned;
   }
   if (context->slow_ns != VPROF_NONE)
      add(caveats, "Calls were kept for only %s of %s: the slow ones and their neighbours.",
          vprof_text_count(kept).text, vprof_text_counted(context->frames->len, "frame").text);
   if (context->unseen_uploads)
      add(caveats, "Uploads are not known in frames in which a buffer was mapped persistently: the "
                   "driver is not told what is written there.");
   if (context->calls && !context->has_markers &&
       g_regex_match_simple("^(\\S*/)?e?glretrace ", vprof_context_program(context), G_REGEX_RAW,
                            0))
      add(caveats, "Without --markers, programs and other objects have the replay's numbers, which "
                   "may not be the trace's.");
   if (context->has_hud)
      add(caveats, "The HUD was on. Its work is not counted, but frames wait for it.");
   if (slowed)
      add(caveats, "Capturing contents (%s) slowed %s, which statistics leave out.",
          vprof_word_list(vprof_content_words, context->contents).text,
          vprof_text_counted(slowed, "frame").text);
}

static void
add_profile(GPtrArray *caveats, const struct vprof_recorded_context *context)
{
   const struct vprof_imported_trace *trace = context->apitrace;
   uint64_t without_cpu = trace->calls - trace->cpu.timed;

   if (context->samples[VPROF_SAMPLE_ZERO] || (!trace->cpu.timed && !trace->gpu.timed))
      add(caveats, "GPU time is unavailable: the timer gave only zeros.");
   if (trace->cpu.timed && without_cpu)
      add(caveats, "There is no CPU time for %s.", vprof_text_counted(without_cpu, "call").text);
}

GPtrArray *
vprof_losses(const struct vprof_profile *profile, const struct vprof_recorded_context *context)
{
   GPtrArray *caveats = g_ptr_array_new_with_free_func(g_free);

   if (context->apitrace) {
      if (context->samples[VPROF_SAMPLE_IMPOSSIBLE])
         add(caveats, "%s left out of all sums.",
             vprof_text_counted(context->samples[VPROF_SAMPLE_IMPOSSIBLE], "impossible duration")
                .text);
      uint64_t unknown = context->frames->len - vprof_trace_clock(context->apitrace)->known_frames;
      if (unknown > context->frames->len / 10 + 1)
         add(caveats,
             "%s of %s have too few timed calls to have a length, and are left out of statistics.",
             vprof_text_count(unknown).text,
             vprof_text_counted(context->frames->len, "frame").text);
      for (unsigned i = 0; i < profile->import->notes->len; i++)
         add(caveats, "%s", (const char *)profile->import->notes->pdata[i]);
      return caveats;
   }

   if (context->damaged_stretches)
      add(caveats, "The file is damaged; the records in the damaged parts are missing.");
   else if (vprof_context_is_truncated(profile, context))
      add(caveats,
          "Truncated: the capture ends early, as when a program is killed. What is here is sound.");
   if (context->records_dropped)
      add(caveats, "Records were dropped because they came faster than they could be written.");
   return caveats;
}

GPtrArray *
vprof_caveats(const struct vprof_profile *profile, const struct vprof_recorded_context *context)
{
   GPtrArray *caveats = g_ptr_array_new_with_free_func(g_free);
   const struct vprof_side *sides[] = {&context->guest, &context->host};

   if (context->apitrace) {
      add_profile(caveats, context);
   } else {
      add_sides(caveats, profile, context);
      add_timer(caveats, context);
      add_stubs(caveats, context);
      add_choices(caveats, context);
   }
   g_ptr_array_extend_and_steal(caveats, vprof_losses(profile, context));

   for (unsigned i = 0; i < G_N_ELEMENTS(sides); i++) {
      uint64_t cost_ns = vprof_side_number(sides[i], "clock_read_ns");
      if (cost_ns != VPROF_NONE && cost_ns >= SLOW_CLOCK_NS) {
         add(caveats,
             "Reading the %s's clock takes %s, which inflates short calls. Check its clock source.",
             i ? "host" : "guest", vprof_text_duration(cost_ns).text);
      }
   }
   return caveats;
}

/* SPDX-License-Identifier: MIT */

#include "experiment_output.h"

#include <math.h>

#include "analysis/findings/findings.h"
#include "phrases.h"
#include "source.h"

const struct vprof_ending_words vprof_ending_words[] = {
   [VPROF_ENDING_CLEAR] = {"clear", "until the answer was clear"},
   [VPROF_ENDING_TIME_UP] = {"time-up", "until time was up"},
   [VPROF_ENDING_EXITED] = {"exited", "until the program exited"},
   [VPROF_ENDING_INTERRUPTED] = {"interrupted", "until interrupted"},
};

int64_t
vprof_whole_ns(double ns)
{
   return isfinite(ns) ? llround(ns) : VPROF_SIGNED_NONE;
}

void
vprof_runner_write(FILE *out, const struct vprof_runner *runner, const GPtrArray *notes)
{
   g_autoptr(GString) text = g_string_new(NULL);

   g_string_printf(text, "%u rounds in %s, %s", runner->answer.rounds, DURATION(runner->elapsed_ns),
                   vprof_ending_words[runner->ending].phrase);
   if (runner->evidence.paired)
      g_string_append_printf(text, "; %u replays, with frames paired by number", runner->replays);
   else if (runner->workload->is_trace)
      g_string_append_printf(text, "; too little time to %s",
                             runner->replays ? "pair frames by number" : "replay the whole trace");
   vprof_text_field(out, "Trust", "%s", text->str);

   for (unsigned i = 0; i < notes->len; i++)
      vprof_text_field(out, "Note", "%s", (char *)notes->pdata[i]);
}

void
vprof_runner_put_json(json_t *object, const struct vprof_runner *runner, const GPtrArray *notes)
{
   const struct vprof_recorded_context *context = vprof_runner_context(runner);

   vprof_json_put_number(object, "rounds", runner->answer.rounds);
   vprof_json_put_number(object, "elapsed_ns", runner->elapsed_ns);
   vprof_json_put_text(object, "ending", vprof_ending_words[runner->ending].word);
   vprof_json_put_number(object, "replays",
                         runner->workload->is_trace ? runner->replays : VPROF_NONE);
   json_object_set_new(object, "paired", json_boolean(runner->evidence.paired));
   vprof_json_put_text(object, "gpu_timing", context ? vprof_context_timing_word(context) : NULL);
   json_object_set_new(object, "notes", vprof_json_texts(notes));
   json_object_set_new(object, "source", context ? vprof_source_json(context) : json_null());
}

void
vprof_runner_add_notes(const struct vprof_runner *runner, GPtrArray *notes)
{
   const struct vprof_recorded_context *context = vprof_runner_context(runner);
   uint32_t imposed = vprof_context_host_stubs(context);

   if (imposed)
      vprof_note(notes, "The host stubs %s throughout, also in the frames that count as unstubbed.",
                 vprof_stub_list(imposed).text);
   if (runner->evidence.seen & VPROF_SEEN_FOLLOWER && runner->context == VPROF_NONE)
      vprof_note(notes,
                 "Several contexts end frames. These go by context %" PRIu64
                 ", which ends most; --context picks another.",
                 context->index);
   if (runner->in_vmm)
      vprof_note(notes,
                 "The host ran this alone. So frames are guessed, programs have its numbers, and "
                 "fragment work that decides discard or depth counts as raster.");
   if (vprof_experiment_paces(context->frame_on, context->off_screen))
      vprof_note(notes, "Each frame was made to wait for the GPU, as the program does not. So the "
                        "guest's and the host's times add up.");
}

char *
vprof_runner_shortfall(const struct vprof_runner *runner)
{
   unsigned rounds = runner->answer.rounds;
   const struct vprof_recorded_context *context = vprof_runner_context(runner);
   const char *what = runner->workload->is_trace ? "trace" : "program";
   const char *range = runner->workload->options[VPROF_OPTION_FRAMES].text;
   bool exited = runner->ending == VPROF_ENDING_EXITED;

   if (runner->ending == VPROF_ENDING_INTERRUPTED)
      return g_strdup("The experiment was interrupted too soon.");
   if (runner->in_vmm && (!context || !context->frames->len))
      return g_strdup(
         "The host saw no frame of the program. It guesses them from what is drawn to a window.");
   if (!context && runner->evidence.profile && runner->context != VPROF_NONE)
      return g_strdup_printf("The %s made no context %" PRIu64 ".", what, runner->context);
   if (!context && exited)
      return g_strdup_printf("The %s exited without making a GL context on virglprof's Mesa. "
                             "'virglprof doctor' lists what bypasses it.",
                             what);
   if (!context)
      return g_strdup_printf(
         "The %s has not made a GL context on virglprof's Mesa yet. If it is slow to "
         "start, raise --seconds; 'virglprof doctor' lists what bypasses it.",
         what);
   if (!context->frames->len && range)
      return g_strdup_printf("The %s did not reach frames %s.", what, range);
   if (!context->frames->len && !exited &&
       !(context->boundaries_seen & ~(1u << VPROF_FRAME_ON_FLUSH)))
      return g_strdup_printf("The %s ended no frame in time. If it is only slow, raise --seconds.",
                             what);
   if (!context->frames->len) {
      g_autofree char *advice = vprof_suggest_boundary(context);
      return g_strdup_printf("The %s ended no frame%s. %s", what, exited ? "" : " in time", advice);
   }

   if (runner->replays && context->frames->len < runner->evidence.settling_frames + 2)
      return g_strdup_printf("The trace has too few frames to switch stubs in: %s.",
                             COUNT(context->frames->len));
   if (exited)
      return g_strdup_printf("The program exited too soon, after %s frames and %u of the %d rounds "
                             "needed. Make it run longer.",
                             COUNT(context->frames->len), rounds, VPROF_MIN_ROUNDS);
   return g_strdup_printf("There was time for only %u of the %d rounds needed. Raise --seconds.",
                          rounds, VPROF_MIN_ROUNDS);
}

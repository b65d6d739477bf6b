/* SPDX-License-Identifier: MIT */

#include "experiment_output.h"

#include "source.h"
#include "util/text.h"

static const struct {
   const char *word;
   const char *phrase;
} endings[] = {
   [VPROF_ENDING_CLEAR] = {"clear", "until the answer was clear"},
   [VPROF_ENDING_TIME_UP] = {"time-up", "until time was up"},
   [VPROF_ENDING_EXITED] = {"exited", "until the program exited"},
   [VPROF_ENDING_INTERRUPTED] = {"interrupted", "until interrupted"},
};

void
vprof_runner_write(FILE *out, const struct vprof_runner *trial, const GPtrArray *notes)
{
   g_autoptr(GString) text = g_string_new(NULL);

   g_string_printf(text, "%u rounds of shuffled blocks in %s, %s", trial->finding.rounds,
                   vprof_text_duration(trial->elapsed_ns).text, endings[trial->ending].phrase);
   if (trial->evidence.paired)
      g_string_append_printf(text, "; %u replays, with frames paired by number", trial->replays);
   else if (trial->target->is_trace)
      g_string_append_printf(text, "; too little time to %s",
                             trial->replays ? "pair frames by number" : "replay the whole trace");
   vprof_text_field(out, "Trust", text->str);

   for (unsigned i = 0; i < notes->len; i++)
      vprof_text_field(out, "Note", notes->pdata[i]);
}

void
vprof_runner_put_json(json_t *object, const struct vprof_runner *trial, const GPtrArray *notes)
{
   const struct vprof_recorded_context *context = vprof_runner_context(trial);

   vprof_json_put_number(object, "rounds", trial->finding.rounds);
   vprof_json_put_number(object, "elapsed_ns", trial->elapsed_ns);
   vprof_json_put_text(object, "ending", endings[trial->ending].word);
   vprof_json_put_number(object, "replays", trial->target->is_trace ? trial->replays : VPROF_NONE);
   json_object_set_new(object, "paired", json_boolean(trial->evidence.paired));
   vprof_json_put_text(object, "gpu_timing", context ? vprof_context_timing_word(context) : NULL);
   json_object_set_new(object, "notes", vprof_json_texts(notes));
   json_object_set_new(object, "source", context ? vprof_source_json(context) : json_null());
}

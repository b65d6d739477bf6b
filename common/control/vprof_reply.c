/* SPDX-License-Identifier: MIT */

#include "vprof_reply.h"

#include <inttypes.h>

#include "common/base/vprof_clock.h"
#include "common/base/vprof_value.h"
#include "common/base/vprof_version.h"
#include "common/format/vprof_contents.h"
#include "common/format/vprof_stubs.h"
#include "common/meter/vprof_live_stats.h"
#include "common/record/vprof_capture_file.h"

/* A context counts as running if it last worked this soon before the newest. */
#define RUNNING_NS (1 * VPROF_S)

static const struct vprof_control_state *const state = &vprof_control_state;

static bool
is_busier(const struct vprof_context_status *a, const struct vprof_context_status *b)
{
   if (a->is_display_server != b->is_display_server && a->frames && b->frames)
      return b->is_display_server;
   return a->frames > b->frames;
}

/* The busiest is, of those that are running, the one with the most frames. */
bool
vprof_reply_find_context(struct vprof_context_status *found, uint64_t number)
{
   uint64_t newest_ns = 0;
   bool any = false;

   for (struct vprof_context_status each = {0}; vprof_control_next_context(&each, number);)
      newest_ns = vprof_max(newest_ns, each.last_work_ns);
   for (struct vprof_context_status each = {0}; vprof_control_next_context(&each, number);) {
      if (vprof_minus(newest_ns, each.last_work_ns) <= RUNNING_NS &&
          (!any || is_busier(&each, found))) {
         *found = each;
         any = true;
      }
   }
   return any;
}

static void
add_contexts(struct vprof_message *reply, const struct vprof_context_status *shown)
{
   uint64_t count = 0;

   for (struct vprof_context_status each = {0}; state->backend->next_context(&each); count++) {
      if (state->backend->is_vmm)
         vprof_message_add_number(reply, "guest", each.number);
   }
   vprof_message_add_number(reply, "contexts", count);
   if (!shown)
      return;

   vprof_message_add_number(reply, "context", shown->number);
   vprof_message_add_number(reply, "frames", shown->frames);
   if (shown->last_frame_ns)
      vprof_message_add_number(reply, "frame_age_ns",
                               vprof_minus(vprof_monotonic_ns(), shown->last_frame_ns));
   vprof_message_add(reply, "renderer=%s", shown->renderer);
   if (shown->host_output) {
      vprof_message_add(reply, "host_output=%s", shown->host_output);
      vprof_message_add_number(reply, "host_frames", shown->host_frames);
   }
}

static void
add_capture(struct vprof_message *reply, uint64_t context, bool in_host_output)
{
   const struct vprof_control_capture *capture = &state->captures[VPROF_SLOT_CAPTURE];
   bool recording = capture->writer && (context == VPROF_NONE || capture->context == VPROF_NONE ||
                                        capture->context == context);

   vprof_message_add(reply, "state=%s",
                     vprof_control_is_experimenting() ? "experiment"
                     : recording || in_host_output    ? "recording"
                                                      : "idle");
   if (recording) {
      vprof_message_add(reply, "output=%s", capture->path);
      vprof_message_add_number(reply, "frames_recorded", capture->frames);
      if (!state->backend->is_vmm)
         vprof_message_add(reply, "record=%s", vprof_level_words[capture->options.level]);
   } else if (!capture->writer && capture->path[0]) {
      vprof_message_add(reply, "last_output=%s", capture->path);
      vprof_message_add_number(reply, "last_frames", capture->frames);
      vprof_message_add_number(reply, "last_undrained", capture->undrained);
      if (capture->error)
         vprof_message_add(reply, "last_error=%s", vprof_capture_file_strerror(capture->error));
   }
}

static void
add_settings(struct vprof_message *reply, const struct vprof_context_status *shown)
{
   struct vprof_stub_choice stubs =
      shown && shown->stubs ? shown->stubs->now : vprof_control_stubs();

   vprof_message_add(reply, "stubs=%s", vprof_stub_list(stubs.set | state->fixed_stubs).text);
   if (state->backend->is_vmm)
      return;

   if (stubs.only_program != VPROF_EVERY_PROGRAM)
      vprof_message_add_number(reply, "only_program", stubs.only_program);
   vprof_message_add(reply, "contents=%s",
                     vprof_word_list(vprof_content_words, vprof_control_contents()).text);
   vprof_message_add(reply, "frame_on=%s", vprof_frame_on_words[state->frame_on]);
}

void
vprof_reply_status(struct vprof_message *reply, uint64_t context)
{
   struct vprof_context_status found;
   const struct vprof_context_status *shown =
      vprof_reply_find_context(&found, context) ? &found : NULL;

   vprof_message_begin(reply, "ok");
   vprof_message_add(reply, "virglprof=%s", VPROF_VERSION);
   state->backend->describe(reply, shown);
   add_contexts(reply, shown);
   add_capture(reply, context, shown && shown->host_output);
   add_settings(reply, shown);
}

static void
add_stats(struct vprof_message *reply, const struct vprof_live_stats *stats)
{
   vprof_message_add(reply, "gpu_timing=%s", vprof_timing_words[stats->timing]);
   vprof_message_add_number(reply, "sum_frames", stats->sums.frames);
   for (enum vprof_metric i = 0; i < VPROF_METRIC_COUNT; i++) {
      struct vprof_sum_keys keys = vprof_sum_keys(i);

      vprof_message_add_number(reply, keys.total, stats->sums.total.values[i]);
      vprof_message_add_number(reply, keys.frames, stats->sums.measured.values[i]);
   }
   for (enum vprof_limit limit = 0; limit < VPROF_LIMIT_COUNT; limit++)
      vprof_message_add(reply, "share=%" PRIu64, stats->sums.total.shares_ns[limit]);

   vprof_message_add_number(reply, "clearings", stats->clearings);
   for (unsigned i = 0; i < stats->program_count; i++) {
      const struct vprof_live_stats_program *program = &stats->programs[i];

      vprof_message_add(reply,
                        "program=%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64
                        " %" PRIu64 " %s",
                        program->name, program->hash, program->draws, program->guest_ns,
                        program->host_ns, program->gpu_ns, program->label);
   }
}

void
vprof_reply_add_sums(struct vprof_message *reply, uint64_t context)
{
   struct vprof_context_status watched;

   if (!vprof_reply_find_context(&watched, context))
      return;
   vprof_message_add_number(reply, "watched", watched.number);
   if (watched.stats) {
      pthread_mutex_lock(&watched.stats->sums_lock);
      add_stats(reply, watched.stats);
      pthread_mutex_unlock(&watched.stats->sums_lock);
   }
}

/* SPDX-License-Identifier: MIT */

/* Says what the process is doing, from what other threads may read of its contexts. */

#include "vprof_requests.h"

#include <unistd.h>

#include "util/u_process.h"

#include "common/base/vprof_version.h"
#include "common/format/vprof_contents.h"
#include "common/record/vprof_capture_file.h"
#include "gallium/driver/vprof_process.h"
#include "vprof_controller.h"

/* A context counts as running if it ended a frame this soon before the newest. */
#define RUNNING_NS (1 * VPROF_S)

/* Of those that are running, the one with the most frames. NULL if there is no context. */
static const struct vprof_context *
busiest_context(void)
{
   const struct vprof_context *best = NULL;
   uint64_t newest_ns = 0;

   vprof_for_each_context (ctx)
      newest_ns = vprof_max(newest_ns, ctx->facts.last_frame_ns);
   vprof_for_each_context (ctx) {
      if (vprof_minus(newest_ns, ctx->facts.last_frame_ns) <= RUNNING_NS &&
          (!best || ctx->facts.frames > best->facts.frames))
         best = ctx;
   }
   return best;
}

static void
add_context(struct vprof_message *reply, const struct vprof_context *ctx)
{
   uint64_t last_ns = ctx->facts.last_frame_ns;

   vprof_message_add_number(reply, "context", ctx->facts.index);
   vprof_message_add_number(reply, "frames", ctx->facts.frames);
   if (last_ns)
      vprof_message_add_number(reply, "frame_age_ns", vprof_minus(vprof_monotonic_ns(), last_ns));
   vprof_message_add(reply, "renderer=%s", ctx->facts.renderer);
   vprof_message_add(reply, "transport=%s", ctx->facts.transport);
   vprof_message_add(reply, "boundaries=%s",
                     vprof_word_list(vprof_frame_on_words, ctx->facts.boundaries_seen).text);
}

static void
add_capture(struct vprof_message *reply)
{
   const struct vprof_recording *capture = vprof_controller_recording(VPROF_ROLE_CAPTURE);
   const struct vprof_outcome *outcome = vprof_controller_outcome();

   vprof_message_add(reply, "state=%s",
                     vprof_controller_orders()->experiment ? "experiment"
                     : capture                             ? "recording"
                                                           : "idle");
   if (vprof_controller_own_path())
      vprof_message_add(reply, "own_output=%s", vprof_controller_own_path());

   if (capture) {
      vprof_message_add(reply, "output=%s", capture->path);
      vprof_message_add(reply, "record=%s", vprof_level_words[capture->terms.level]);
      vprof_message_add_number(reply, "frames_recorded", capture->frames);
   } else if (outcome->path[0]) {
      vprof_message_add(reply, "last_output=%s", outcome->path);
      vprof_message_add_number(reply, "last_frames", outcome->frames);
      vprof_message_add_number(reply, "last_undrained", outcome->undrained);
      if (outcome->error)
         vprof_message_add(reply, "last_error=%s", vprof_capture_file_strerror(outcome->error));
   }
}

void
vprof_reply_status(struct vprof_message *reply)
{
   const struct vprof_desired_state *orders = vprof_controller_orders();
   const struct vprof_context *busiest = busiest_context();
   const char *name = util_get_process_name();
   char command[VPROF_MAX_COMMAND_LINE];

   vprof_message_begin(reply, "ok");
   vprof_message_add(reply, "virglprof=%s", VPROF_VERSION);
   vprof_message_add(reply, "name=%s", name ? name : "");
   if (vprof_process_command(command))
      vprof_message_add(reply, "command=%s", command);
   vprof_message_add_number(reply, "contexts", (uint64_t)list_length(vprof_process_contexts()));
   if (busiest)
      add_context(reply, busiest);

   add_capture(reply);
   vprof_message_add(reply, "stubs=%s", vprof_stub_list(orders->stubs).text);
   if (orders->only_program != VPROF_EVERY_PROGRAM)
      vprof_message_add_number(reply, "only_program", orders->only_program);
   vprof_message_add(reply, "contents=%s",
                     vprof_word_list(vprof_content_words, orders->contents).text);
   vprof_message_add(reply, "frame_on=%s", vprof_frame_on_words[vprof_desired_state_frame_on()]);
}

void
vprof_reply_figures(struct vprof_message *reply, uint64_t context)
{
   const struct vprof_context *chosen = context == VPROF_NONE ? busiest_context() : NULL;

   vprof_for_each_context (ctx)
      chosen = ctx->facts.index == context ? ctx : chosen;

   struct vprof_live_stats *board = chosen ? chosen->facts.board : NULL;
   if (chosen)
      vprof_message_add_number(reply, "watched", chosen->facts.index);
   if (board) {
      pthread_mutex_lock(&board->sums_lock);
      vprof_reply_board(reply, board);
      pthread_mutex_unlock(&board->sums_lock);
   }
}

/* SPDX-License-Identifier: MIT */

#include "vprof_guest_control.h"

#include "util/macros.h"
#include "util/u_process.h"

#include "common/control/vprof_command.h"
#include "common/control/vprof_control.h"
#include "common/control/vprof_listener.h"
#include "common/format/vprof_contents.h"
#include "common/format/vprof_experiment.h"
#include "common/sample/vprof_sampler.h"
#include "gallium/core/vprof_describe.h"
#include "gallium/core/vprof_desired_state.h"
#include "vprof_own_file.h"

/* Once one context has followed a change, how long a worker that ends no frames gets to. */
#define STRAGGLER_NS (250 * VPROF_MS)

static struct {
   struct vprof_recording *recordings[VPROF_ROLE_COUNT];
   struct vprof_recording *unintroduced; /* it has been told of no context yet */
   bool has_sources;                     /* the capture has those of the programs so far */
   struct vprof_program_catalog catalog;
   struct vprof_own_file own_file;
} guest;

static struct vprof_control_state *const state = &vprof_control_state;

static bool
ended_frame_within(const struct vprof_context_info *info, uint64_t span_ns)
{
   uint64_t last_ns = info->last_frame_ns;

   return last_ns && vprof_minus(vprof_monotonic_ns(), last_ns) < span_ns;
}

static bool
next_context(struct vprof_context_status *status)
{
   const struct vprof_context_info *info = status->cursor;
   struct list_head *next = info ? info->link.next : vprof_process_contexts.next;

   if (next == &vprof_process_contexts)
      return false;
   info = status->cursor = list_entry(next, struct vprof_context_info, link);
   status->number = info->index;
   status->frames = info->frames;
   status->last_work_ns = status->last_frame_ns = info->last_frame_ns;
   status->generation = info->generation;
   status->busy = ended_frame_within(info, STRAGGLER_NS);
   status->renderer = info->renderer;
   status->stats = info->live_stats;
   return true;
}

static void
describe(struct vprof_message *reply, const struct vprof_context_status *shown)
{
   const struct vprof_context_info *info = shown ? shown->cursor : NULL;
   const char *name = util_get_process_name();
   char command[VPROF_MAX_COMMAND_LINE];

   vprof_message_add(reply, "name=%s", name ? name : "");
   if (vprof_process_command(command))
      vprof_message_add(reply, "command=%s", command);
   if (vprof_own_file_is_open(&guest.own_file))
      vprof_message_add(reply, "own_output=%s", guest.own_file.path);
   if (info) {
      vprof_message_add(reply, "transport=%s", info->transport);
      vprof_message_add(reply, "boundaries=%s",
                        vprof_word_list(vprof_frame_on_words, info->boundaries_seen).text);
   }
}

/* For one that no command knows of: the live one, or a capture that only lists contexts. */
static void
drop(enum vprof_role role)
{
   /* A stuck writer's thread still needs its memory. */
   if (guest.recordings[role] && vprof_writer_close(guest.recordings[role]->writer))
      vprof_recording_release(guest.recordings[role]);
   guest.recordings[role] = NULL;
}

/* The HUD and `top` go on between captures, and outside a capture's range of frames. */
static struct vprof_recording *
create_live_recording(void)
{
   enum vprof_timing timing = state->defaults.timing;
   struct vprof_record_options options = {
      .level = VPROF_LEVEL_CALLS,
      .timing = timing == VPROF_TIMING_AUTO && !state->watched ? VPROF_TIMING_PASS : timing,
      .frames = VPROF_ALL_FRAMES,
   };
   struct vprof_recording *live =
      vprof_recording_create(VPROF_ROLE_LIVE, &options,
                             &(struct vprof_destination){-1, "the live view", false, UINT64_MAX});

   if (live)
      live->salt = vprof_stream_new_id();
   return live;
}

static bool
is_first_of_share_group(const struct vprof_context_info *info)
{
   vprof_for_each_context (other) {
      if (other->share_group == info->share_group)
         return other == info;
   }
   return false;
}

static struct vprof_desired_state
desired_state(void)
{
   const struct vprof_recording *running = guest.recordings[VPROF_ROLE_EXPERIMENT];
   struct vprof_desired_state desired = {
      .experiment =
         running && !running->ending ? running->experiment : vprof_settings()->experiment,
      .stubs = vprof_control_stubs().set,
      .only_program = vprof_control_stubs().only_program,
      .contents = vprof_control_contents(),
      .metered = (state->watched || vprof_settings()->hud) && !state->finished,
   };

   if (!desired.metered)
      drop(VPROF_ROLE_LIVE);
   else if (!guest.recordings[VPROF_ROLE_LIVE])
      guest.recordings[VPROF_ROLE_LIVE] = create_live_recording();
   memcpy(desired.recordings, guest.recordings, sizeof(desired.recordings));
   return desired;
}

static uint32_t
publish(bool at_once)
{
   for (enum vprof_slot slot = 0; slot < VPROF_SLOT_COUNT; slot++) {
      if (state->captures[slot].writer && state->captures[slot].stopped_ns)
         guest.recordings[slot]->ending = true;
   }

   bool names_shaders = guest.unintroduced && guest.unintroduced->experiment &&
                        state->captures[VPROF_SLOT_EXPERIMENT].contents & VPROF_CONTENT_SHADERS;

   /* Not as it starts: the same command may yet change where frames end, which this states. */
   vprof_desired_state_set_frame_on(state->frame_on);
   vprof_for_each_context (info) {
      vprof_describe_context(guest.unintroduced, info);
      if (guest.unintroduced && is_first_of_share_group(info))
         guest.catalog.list(guest.unintroduced, info);
      if (names_shaders && is_first_of_share_group(info))
         guest.catalog.store_sources(guest.unintroduced, info);
   }
   guest.unintroduced = NULL;

   struct vprof_desired_state desired = desired_state();
   uint32_t generation = vprof_desired_state_publish(&desired);
   if (at_once)
      vprof_desired_state_mark_applied(generation);

   /* Those that are linked from now on are stored by the context that links them. */
   bool wants_sources =
      state->captures[VPROF_SLOT_CAPTURE].writer && desired.contents & VPROF_CONTENT_SHADERS;
   vprof_for_each_context (info) {
      if (wants_sources && !guest.has_sources && is_first_of_share_group(info))
         guest.catalog.store_sources(guest.recordings[VPROF_ROLE_CAPTURE], info);
   }
   guest.has_sources = wants_sources;
   return generation;
}

static uint32_t
applied(UNUSED uint64_t context)
{
   return vprof_desired_state_applied();
}

static void
adopt(struct vprof_control_capture *capture, struct vprof_recording *recording)
{
   capture->writer = recording->writer;
   memcpy(capture->path, recording->path, sizeof(capture->path));
}

static const char *
start(struct vprof_control_capture *capture, int fd, struct vprof_experiment *experiment)
{
   enum vprof_role role = (enum vprof_role)capture->slot;
   const char *refusal = fd < 0 ? vprof_own_file_refusal(&guest.own_file, &capture->options) : NULL;
   struct vprof_destination file = {fd, capture->path, false, UINT64_MAX};

   if (refusal)
      return refusal;
   drop(role);

   struct vprof_recording *recording =
      fd < 0 ? vprof_own_file_continue(&guest.own_file, &capture->options)
             : vprof_recording_create(role, &capture->options, &file);
   if (!recording) {
      vprof_experiment_unmap(experiment);
      vprof_control_publish(false);
      return "it could not start a thread to write the capture";
   }
   recording->salt = fd < 0 ? 0 : vprof_stream_new_id();
   recording->experiment = experiment;
   guest.unintroduced = guest.recordings[role] = recording;
   adopt(capture, recording);
   return NULL;
}

static bool
poll_capture(struct vprof_control_capture *capture)
{
   capture->frames = guest.recordings[capture->slot]->frames;
   return guest.recordings[capture->slot]->ending;
}

static bool
drain(struct vprof_control_capture *capture)
{
   struct vprof_recording *recording = guest.recordings[capture->slot];
   bool is_early = !recording->left || vprof_monotonic_ns() - capture->stopped_ns < STRAGGLER_NS;

   if (vprof_monotonic_ns() - capture->stopped_ns < STRAGGLER_NS &&
       !vprof_sampler_has_passed(capture->stopped_ns))
      return false;
   vprof_for_each_context (info) {
      if (info->recording == recording && vprof_control_is_patient(capture) &&
          (is_early || ended_frame_within(info, VPROF_PATIENCE_MS * VPROF_MS)))
         return false;
   }
   vprof_for_each_context (info) {
      if (info->recording == recording) {
         vprof_describe_undrained(recording, info);
         capture->undrained |= !recording->left;
      }
   }
   return true;
}

static void
discard(struct vprof_control_capture *capture, bool closed)
{
   poll_capture(capture);
   if (closed)
      vprof_recording_release(guest.recordings[capture->slot]);
   guest.recordings[capture->slot] = NULL;
}

static const struct vprof_backend backend = {
   .lock = vprof_process_lock,
   .unlock = vprof_process_unlock,
   .next_context = next_context,
   .describe = describe,
   .publish = publish,
   .applied = applied,
   .start = start,
   .poll = poll_capture,
   .drain = drain,
   .discard = discard,
};

void
vprof_guest_control_init(bool forked, struct vprof_program_catalog catalog)
{
   const struct vprof_settings *settings = vprof_settings();
   struct vprof_control_capture *capture = &state->captures[VPROF_SLOT_CAPTURE];
   struct vprof_recording *own = vprof_own_file_open(&guest.own_file, forked);

   guest.catalog = catalog;
   guest.recordings[VPROF_ROLE_CAPTURE] = own;
   state->backend = &backend;
   state->defaults = settings->options;
   state->has_own_experiment = settings->experiment;
   state->stubs.now = (struct vprof_stub_choice){settings->stubs, settings->only_program};
   state->contents = settings->contents;
   state->frame_on = settings->frame_on;

   if (own && settings->options.level != VPROF_LEVEL_OFF) {
      *capture = (struct vprof_control_capture){.slot = VPROF_SLOT_CAPTURE,
                                                .options = settings->options,
                                                .contents = settings->contents,
                                                .context = VPROF_NONE};
      adopt(capture, own);
   }
   vprof_control_publish(false);
   if (settings->control)
      vprof_command_listen();
}

void
vprof_guest_control_introduce(const struct vprof_context_info *info)
{
   vprof_describe_context(guest.recordings[VPROF_ROLE_EXPERIMENT], info);
   vprof_describe_context(guest.recordings[VPROF_ROLE_CAPTURE], info);
}

void
vprof_guest_control_finish(void)
{
   vprof_control_finish();
   drop(VPROF_ROLE_CAPTURE);
   drop(VPROF_ROLE_LIVE);
   vprof_own_file_close(&guest.own_file);
   /* Last, so that a client that is hung up on finds its capture whole. */
   vprof_listener_stop();
}

void
vprof_guest_control_abandon(void)
{
   vprof_listener_abandon();
   for (enum vprof_role role = 0; role < VPROF_ROLE_COUNT; role++) {
      if (guest.recordings[role])
         vprof_writer_abandon(guest.recordings[role]->writer);
   }
   vprof_own_file_close(&guest.own_file);
   memset(&guest, 0, sizeof(guest));
   memset(state, 0, sizeof(*state));
}

/* SPDX-License-Identifier: MIT */

#include "vprof_controller.h"

#include <fcntl.h>
#include <unistd.h>

#include "common/base/vprof_descriptor.h"
#include "common/control/vprof_closing.h"
#include "common/control/vprof_control.h"
#include "common/format/vprof_contents.h"
#include "common/record/vprof_capture_file.h"
#include "gallium/contents/vprof_sources.h"
#include "gallium/core/vprof_describe.h"
#include "gallium/driver/vprof_process.h"

/* Once one context has obeyed, how long a worker that ends no frames gets to follow. */
#define STRAGGLER_NS (250 * VPROF_MS)

struct stubs {
   uint32_t set;
   uint64_t only_program;
};

struct slot {
   const void *holder;
   uint64_t ending_ns, patience_ns; /* since when it has been ending, or 0 */
   struct vprof_closing closing;
   bool undrained;
};

static struct {
   struct vprof_desired_state orders; /* its recordings are held by the director itself */
   struct slot slots[VPROF_ROLE_COUNT];
   struct stubs lasting, leased, in_experiment;
   const void *stub_holder;
   uint32_t lasting_contents; /* which a capture may have replaced with its own for now */
   bool watched;
   bool finished;
   struct vprof_outcome outcome;

   /* VIRGLPROF_OUTPUT's file stays open, so that a later recording can add to it. */
   bool has_own_file;
   struct vprof_descriptor own_file;
   struct vprof_record_options own_terms; /* of the frames that it has, if any */
   char own_path[PATH_MAX];
} director;

static struct vprof_recording **const recordings = director.orders.recordings;

static void
drop(enum vprof_role role)
{
   /* A stuck writer's thread still needs its memory. */
   if (vprof_writer_close(recordings[role]->writer))
      vprof_recording_release(recordings[role]);
   recordings[role] = NULL;
   director.slots[role] = (struct slot){0};
}

/* The HUD and `top` go on between captures, and outside a capture's range of frames. */
static void
provide_live_recording(void)
{
   const struct vprof_record_options *wished = &vprof_settings()->terms;
   struct vprof_record_options terms = {
      .level = VPROF_LEVEL_CALLS,
      .timing = wished->timing == VPROF_TIMING_AUTO && !director.watched ? VPROF_TIMING_PASS
                                                                         : wished->timing,
      .frames = VPROF_ALL_FRAMES,
   };

   if (recordings[VPROF_ROLE_LIVE] && !director.orders.metered)
      drop(VPROF_ROLE_LIVE);
   if (recordings[VPROF_ROLE_LIVE] || !director.orders.metered)
      return;

   recordings[VPROF_ROLE_LIVE] = vprof_recording_create(
      VPROF_ROLE_LIVE, &terms, &(struct vprof_destination){-1, "the live view", false, UINT64_MAX});
   if (recordings[VPROF_ROLE_LIVE])
      recordings[VPROF_ROLE_LIVE]->salt = vprof_stream_new_id();
}

static void
publish(void)
{
   struct vprof_desired_state *orders = &director.orders;
   const struct vprof_recording *trial = recordings[VPROF_ROLE_EXPERIMENT];
   bool experimenting = trial && !trial->ending;
   struct stubs stubs = experimenting          ? director.in_experiment
                        : director.stub_holder ? director.leased
                                               : director.lasting;

   orders->experiment = experimenting ? trial->experiment : vprof_settings()->experiment;
   orders->stubs = stubs.set;
   orders->only_program = stubs.only_program;
   orders->metered = (director.watched || vprof_settings()->hud) && !director.finished;
   provide_live_recording();
   orders->generation = vprof_desired_state_publish(orders);
}

static struct vprof_recording *
record_to_own_file(const struct vprof_record_options *terms, bool continues)
{
   int fd = vprof_descriptor_is_ours(&director.own_file)
               ? fcntl(director.own_file.fd, F_DUPFD_CLOEXEC, 0)
               : -1;

   if (fd < 0)
      return NULL;
   director.own_terms = *terms;
   return vprof_recording_create(
      VPROF_ROLE_CAPTURE, terms,
      &(struct vprof_destination){fd, director.own_path, continues, UINT64_MAX});
}

void
vprof_controller_init(bool forked)
{
   const struct vprof_settings *settings = vprof_settings();
   const char *output = vprof_env("VIRGLPROF_OUTPUT");

   director.own_file = vprof_descriptor_of(
      output ? vprof_capture_file_open_or_warn(output, forked, director.own_path) : -1);
   if (director.own_file.fd >= 0)
      recordings[VPROF_ROLE_CAPTURE] = record_to_own_file(&settings->terms, false);
   director.has_own_file = recordings[VPROF_ROLE_CAPTURE];

   director.lasting = (struct stubs){settings->stubs, settings->only_program};
   director.orders.contents = director.lasting_contents = settings->contents;
   vprof_desired_state_set_frame_on(settings->frame_on);
   publish();
}

void
vprof_controller_introduce(const struct vprof_context *ctx)
{
   vprof_describe_context(recordings[VPROF_ROLE_EXPERIMENT], ctx, false);
   vprof_describe_context(recordings[VPROF_ROLE_CAPTURE], ctx, false);
}

static void
close_file(struct vprof_recording *recording, struct slot *slot)
{
   vprof_for_each_context (ctx) {
      if (ctx->session.recording == recording) {
         vprof_describe_undrained(recording, ctx);
         slot->undrained |= !recording->left;
      }
   }
   vprof_closing_begin(&slot->closing, recording->writer);
}

void
vprof_controller_finish(void)
{
   director.finished = true;
   if (recordings[VPROF_ROLE_CAPTURE] && !director.slots[VPROF_ROLE_CAPTURE].closing.begun)
      close_file(recordings[VPROF_ROLE_CAPTURE], &director.slots[VPROF_ROLE_CAPTURE]);
   for (enum vprof_role role = 0; role < VPROF_ROLE_COUNT; role++) {
      if (recordings[role])
         drop(role);
   }
   if (director.has_own_file)
      vprof_descriptor_close(&director.own_file);
   director.has_own_file = false;
}

bool
vprof_controller_has_finished(void)
{
   return director.finished;
}

void
vprof_controller_abandon(void)
{
   for (enum vprof_role role = 0; role < VPROF_ROLE_COUNT; role++) {
      if (recordings[role])
         vprof_writer_abandon(recordings[role]->writer);
   }
   if (director.has_own_file)
      vprof_descriptor_close(&director.own_file);
   memset(&director, 0, sizeof(director));
}

struct vprof_recording *
vprof_controller_recording(enum vprof_role role)
{
   struct vprof_recording *recording = recordings[role];

   return recording && recording->terms.level != VPROF_LEVEL_OFF ? recording : NULL;
}

static bool
is_first_of_share_group(const struct vprof_context *ctx)
{
   vprof_for_each_context (other) {
      if (other->facts.share_group == ctx->facts.share_group)
         return other == ctx;
   }
   return false;
}

/* Those that are linked from now on are stored by the context that links them. */
static void
store_sources(void)
{
   struct vprof_recording *capture = vprof_controller_recording(VPROF_ROLE_CAPTURE);

   vprof_for_each_context (ctx) {
      if (capture && director.orders.contents & VPROF_CONTENT_SHADERS &&
          is_first_of_share_group(ctx))
         vprof_sources_store_all(capture, ctx);
   }
}

const char *
vprof_controller_may_start(enum vprof_role role)
{
   const struct vprof_recording *capture = vprof_controller_recording(VPROF_ROLE_CAPTURE);

   if (recordings[VPROF_ROLE_EXPERIMENT] || vprof_settings()->experiment)
      return "'diagnose' or 'shaders' is running on it";
   if (capture && role == VPROF_ROLE_CAPTURE)
      return "it is recording already";
   if (capture && capture->terms.count)
      return "it is recording a counted number of frames";
   return NULL;
}

const char *
vprof_controller_start(const struct vprof_start *start)
{
   enum vprof_role role = start->role;
   struct vprof_destination file = {start->fd, start->path, false, UINT64_MAX};

   /* That one only lists contexts. */
   if (recordings[role])
      drop(role);

   struct vprof_recording *recording = start->fd < 0
                                          ? record_to_own_file(&start->terms, true)
                                          : vprof_recording_create(role, &start->terms, &file);
   if (!recording) {
      vprof_experiment_unmap(start->experiment);
      publish();
      return "it could not start a thread to write the capture";
   }

   recording->salt = start->fd < 0 ? 0 : vprof_stream_new_id();
   recording->experiment = start->experiment;
   recordings[role] = recording;
   director.slots[role].holder = start->holder;
   director.in_experiment = (struct stubs){0, start->only_program};

   vprof_for_each_context (ctx)
      vprof_describe_context(recording, ctx, is_first_of_share_group(ctx));
   if (role == VPROF_ROLE_CAPTURE) {
      director.orders.contents = start->contents;
      store_sources();
   }
   publish();
   return NULL;
}

void
vprof_controller_stop(enum vprof_role role, uint64_t patience_ns)
{
   if (!recordings[role] || director.slots[role].ending_ns)
      return;
   recordings[role]->ending = true;
   director.slots[role].ending_ns = vprof_monotonic_ns();
   director.slots[role].patience_ns = patience_ns;
   publish();
}

const char *
vprof_controller_set_stubs(uint32_t stubs, uint64_t only_program, const void *holder)
{
   if (director.orders.experiment)
      return "'diagnose' or 'shaders' is running on it";
   *(holder ? &director.leased : &director.lasting) = (struct stubs){stubs, only_program};
   director.stub_holder = holder;
   publish();
   return NULL;
}

void
vprof_controller_set_contents(uint32_t contents)
{
   bool had_sources = director.orders.contents & VPROF_CONTENT_SHADERS;

   director.orders.contents = director.lasting_contents = contents;
   publish();
   if (!had_sources)
      store_sources();
}

void
vprof_controller_set_watched(bool watched)
{
   if (watched != director.watched) {
      director.watched = watched;
      publish();
   }
}

void
vprof_controller_release(const void *holder)
{
   for (enum vprof_role role = 0; role < VPROF_ROLE_COUNT; role++) {
      if (director.slots[role].holder == holder)
         vprof_controller_stop(role, VPROF_PATIENCE_MS * VPROF_MS);
   }
   if (director.stub_holder == holder) {
      director.stub_holder = NULL;
      publish();
   }
}

static bool
ended_frame_within(const struct vprof_context *ctx, uint64_t span_ns)
{
   uint64_t last_ns = ctx->facts.last_frame_ns;

   return last_ns && vprof_minus(vprof_monotonic_ns(), last_ns) < span_ns;
}

bool
vprof_controller_is_obeyed(uint32_t generation)
{
   vprof_for_each_context (ctx) {
      if (ctx->facts.generation < generation && ended_frame_within(ctx, STRAGGLER_NS))
         return false;
   }
   return vprof_desired_state_obeyed() >= generation;
}

static bool
is_worth_waiting_for(const struct vprof_recording *recording, const struct slot *slot)
{
   uint64_t waited_ns = vprof_monotonic_ns() - slot->ending_ns;

   vprof_for_each_context (ctx) {
      if (ctx->session.recording == recording && waited_ns < slot->patience_ns &&
          (!recording->left || waited_ns < STRAGGLER_NS ||
           ended_frame_within(ctx, VPROF_PATIENCE_MS * VPROF_MS)))
         return true;
   }
   return false;
}

static void
conclude(enum vprof_role role)
{
   struct vprof_recording *recording = recordings[role];
   struct vprof_outcome *outcome = &director.outcome;

   if (role == VPROF_ROLE_CAPTURE) {
      memcpy(outcome->path, recording->path, sizeof(outcome->path));
      director.orders.contents = director.lasting_contents;
      outcome->frames = recording->frames;
      outcome->error = director.slots[role].closing.error;
      outcome->undrained = director.slots[role].undrained;
   }

   /* Closing a stuck writer would wait, with the lock held. */
   if (!vprof_writer_is_open(recording->writer))
      drop(role);
   recordings[role] = NULL;
   director.slots[role] = (struct slot){0};
   publish();
}

bool
vprof_controller_tick(void)
{
   bool busy = false;

   for (enum vprof_role role = 0; role < VPROF_ROLE_LIVE; role++) {
      struct vprof_recording *recording = recordings[role];
      struct slot *slot = &director.slots[role];

      if (!recording)
         continue;
      if (recording->ending || !vprof_writer_is_open(recording->writer))
         vprof_controller_stop(role, VPROF_PATIENCE_MS * VPROF_MS);
      busy |= slot->ending_ns || recording->terms.count;

      if (slot->ending_ns && !slot->closing.begun && !is_worth_waiting_for(recording, slot))
         close_file(recording, slot);
      if (slot->closing.begun && vprof_closing_is_over(&slot->closing, recording->writer))
         conclude(role);
   }
   return busy;
}

const struct vprof_desired_state *
vprof_controller_orders(void)
{
   return &director.orders;
}

const struct vprof_outcome *
vprof_controller_outcome(void)
{
   return &director.outcome;
}

const char *
vprof_controller_own_path(void)
{
   return director.has_own_file && vprof_descriptor_is_ours(&director.own_file) ? director.own_path
                                                                                : NULL;
}

bool
vprof_controller_own_file_takes(const struct vprof_record_options *terms)
{
   const struct vprof_record_options *had = &director.own_terms;

   return had->level == VPROF_LEVEL_OFF ||
          ((had->level >= VPROF_LEVEL_CALLS) == (terms->level >= VPROF_LEVEL_CALLS) &&
           had->timing == terms->timing && had->slow_ns == terms->slow_ns &&
           had->counters == terms->counters);
}

/* SPDX-License-Identifier: MIT */

#include "vprof_attachment.h"

#include "common/base/vprof_log.h"
#include "common/meter/vprof_live_meter.h"
#include "vprof_describe.h"
#include "vprof_guest_samples.h"

static void
set_live_meter(struct vprof_attachment *attachment, struct vprof_tap *live_meter)
{
   vprof_writer_tap(attachment->recording->writer, attachment->id, live_meter);
   vprof_live_meter_destroy(attachment->live_meter);
   attachment->live_meter = live_meter;
}

static void
add_live_meter(struct vprof_attachment *attachment, struct vprof_stream *stream)
{
   struct vprof_context_info *info = attachment->info;

   if (!info->live_stats)
      info->live_stats = vprof_live_stats_create();

   struct vprof_live_meter_plan plan = {
      .stream = attachment->id,
      .kind_of = vprof_function_kind,
      .has_host = vprof_host_channel_answers(&attachment->channel),
      .timed_by_guest = attachment->tracer->gpu_timer,
      .timing = attachment->tracer->gpu_timer
                   ? vprof_gpu_timer_timing(attachment->tracer->gpu_timer)
                   : vprof_host_channel_timing(&attachment->channel),
      .slow_ns = attachment->slow_ns,
      .stats = info->live_stats,
   };
   struct vprof_tap *live_meter = info->live_stats ? vprof_live_meter_create(&plan) : NULL;

   if (!live_meter) {
      VPROF_WARN_ONCE("out of memory; frames are not metered as they come");
      return;
   }
   set_live_meter(attachment, live_meter);
   if (plan.has_host)
      vprof_pinger_burst(&attachment->pinger);
   stream->position = vprof_tagger_position(&attachment->tracer->tagger);
}

static void
start_host(struct vprof_attachment *attachment, const struct vprof_record_options *options,
           struct vprof_journal *journal)
{
   struct vprof_tagger *tagger = &attachment->tracer->tagger;

   tagger->tag.stream = attachment->id;
   tagger->tag.level = options->level;
   tagger->tag.timing = options->timing;
   tagger->tag.counters = options->counters;
   attachment->pinger =
      (struct vprof_pinger){.channel = &attachment->channel, .stream = &journal->stream};
   if (vprof_host_channel_open(&attachment->channel, attachment->recording->writer, journal))
      vprof_pinger_burst(&attachment->pinger);
   else
      VPROF_WARN_ONCE("could not share memory with the host; only the guest is recorded");
   vprof_tagger_rewrite(tagger);
}

static void
stop_host(struct vprof_attachment *attachment)
{
   struct vprof_host_channel *channel = &attachment->channel;

   /* The host will not wait for the GPU, so that is done here first. */
   vprof_host_channel_send(channel, VPROF_TAG_PING, true);
   if (vprof_host_channel_await_idle(channel)) {
      vprof_pinger_burst(&attachment->pinger);
      vprof_host_channel_send(channel, VPROF_TAG_DRAIN, true);
      vprof_host_channel_await_idle(channel);
   }
   vprof_host_channel_close(channel, attachment->recording->writer);
   vprof_tagger_rewrite(&attachment->tracer->tagger);
}

static void
start_gpu_timer(struct vprof_attachment *attachment, enum vprof_timing timing)
{
   struct vprof_stream *notes = vprof_describe_begin(attachment->recording, attachment->info);

   if (notes) {
      attachment->tracer->gpu_timer =
         vprof_gpu_timer_create(&attachment->gpu_timer_plan, timing, attachment->producer, notes);
      vprof_describe_end(notes);
   }
}

/* The HUD's own work can be told from the program's only call by call. */
static struct vprof_record_options
allow_for_hud(struct vprof_record_options options)
{
   if (options.level == VPROF_LEVEL_FRAMES && vprof_settings()->hud) {
      options.level = VPROF_LEVEL_CALLS;
      options.slow_ns = UINT64_MAX;
      if (options.timing == VPROF_TIMING_AUTO)
         options.timing = VPROF_TIMING_PASS;
   }
   return options;
}

void
vprof_attachment_join(struct vprof_attachment *attachment, struct vprof_recording *recording,
                      const struct vprof_desired_state *desired)
{
   struct vprof_record_options options =
      desired->experiment ? recording->options : allow_for_hud(recording->options);

   attachment->info->recording = attachment->recording = vprof_recording_hold(recording);
   attachment->id = attachment->info->id ^ recording->salt;
   attachment->slow_ns = options.slow_ns;
   attachment->frames = 0;

   struct vprof_journal *journal =
      vprof_journal_create(attachment->id, recording->role == VPROF_ROLE_CAPTURE);
   attachment->producer =
      journal ? vprof_writer_attach_journal(recording->writer, journal, NULL) : NULL;
   if (!attachment->producer) {
      VPROF_WARN_ONCE("out of memory; a context is not recorded");
      vprof_journal_destroy(journal);
      return;
   }
   journal->header.whole = !options.slow_ns;
   vprof_stream_init(&journal->stream, VPROF_LANE_GUEST, vprof_producer_sink, attachment->producer);

   attachment->sampled = vprof_guest_samples_join(recording, attachment->id);
   if (attachment->channel.winsys)
      start_host(attachment, &options, journal);
   if (!attachment->channel.winsys || vprof_host_channel_is_stock(&attachment->channel))
      start_gpu_timer(attachment, options.timing);
   if (options.slow_ns || desired->metered)
      add_live_meter(attachment, &journal->stream);
   vprof_tracer_start(attachment->tracer, journal, options.level,
                      attachment->id == attachment->last_capture ? attachment->last_capture_calls
                                                                 : 0);
}

static void
detach(struct vprof_attachment *attachment)
{
   struct vprof_writer *writer = attachment->recording->writer;
   struct vprof_journal *journal = attachment->tracer->journal;
   struct vprof_gpu_timer *gpu_timer = attachment->tracer->gpu_timer;

   attachment->tracer->gpu_timer = NULL;
   vprof_tracer_stop(attachment->tracer);
   vprof_gpu_timer_destroy(gpu_timer);
   if (attachment->sampled)
      vprof_guest_samples_leave();
   attachment->sampled = false;
   if (attachment->channel.producer)
      stop_host(attachment);
   vprof_stream_commit(&journal->stream);
   vprof_writer_detach(writer, attachment->producer);
   journal->header.whole &= !vprof_writer_error(writer);

   if (attachment->recording->role == VPROF_ROLE_CAPTURE) {
      attachment->last_capture = attachment->id;
      attachment->last_capture_calls = attachment->tracer->calls;
   }
   vprof_live_meter_destroy(attachment->live_meter);
   vprof_journal_destroy(journal);
   attachment->live_meter = NULL;
   attachment->producer = NULL;
}

void
vprof_attachment_leave(struct vprof_attachment *attachment)
{
   struct vprof_recording *recording = attachment->recording;

   if (attachment->producer)
      detach(attachment);
   attachment->info->recording = attachment->recording = NULL;
   if (recording && recording->ending)
      recording->left = true;
   vprof_recording_release(recording);
}

void
vprof_attachment_stay(struct vprof_attachment *attachment, bool metered)
{
   if (!attachment->producer)
      return;

   if (attachment->slow_ns) {
      vprof_tracer_restate_names(attachment->tracer);
   } else if (metered && !attachment->live_meter) {
      add_live_meter(attachment, vprof_tracer_stream(attachment->tracer));
      vprof_tracer_restate_names(attachment->tracer);
   } else if (!metered && attachment->live_meter) {
      set_live_meter(attachment, NULL);
   }
}

void
vprof_attachment_end_frame(struct vprof_attachment *attachment)
{
   vprof_recording_count(attachment->recording, ++attachment->frames);
   /* Otherwise the HUD's figures would come late, and several at once. */
   if (vprof_settings()->hud)
      vprof_writer_nudge(attachment->recording->writer);
}

void
vprof_attachment_begin_frame(struct vprof_attachment *attachment)
{
   vprof_guest_time start = vprof_guest_now();

   vprof_host_channel_mirror(&attachment->channel);
   if (vprof_host_channel_answers(&attachment->channel))
      vprof_pinger_keep_up(&attachment->pinger);
   attachment->tracer->overhead.total_ns += vprof_guest_now().ns - start.ns;
}

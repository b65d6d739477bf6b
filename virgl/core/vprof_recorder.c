/* SPDX-License-Identifier: MIT */

#include "vprof_recorder.h"

#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

#include "common/base/vprof_machine_facts.h"
#include "common/base/vprof_version.h"
#include "common/record/vprof_writer.h"
#include "common/sample/vprof_sampler.h"
#include "vprof_context_registry.h"
#include "vprof_host_clock.h"
#include "vprof_host_samples.h"
#include "vprof_host_settings.h"
#include "vprof_machine.h"

/* A record this long may have waited, which is worth a system call to find out. */
#define LONG_RECORD_NS (100 * VPROF_US)

struct vprof_clock vprof_host_clock;

/* The vtest server forks for each client, and their contexts are numbered as one series. */
static atomic_uint own_count, *count = &own_count;

static void __attribute__((constructor)) share_count(void)
{
   void *shared =
      mmap(NULL, sizeof(*count), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

   if (shared != MAP_FAILED)
      count = shared;
}

static uint32_t
ring_of(const struct vprof_tag *tag)
{
   return tag && tag->level != VPROF_LEVEL_OFF && vprof_host_settings()->allow_times ? tag->ring
                                                                                     : 0;
}

bool
vprof_recorder_is_wanted(const struct vprof_tag *tag)
{
   return vprof_host_writer() || ring_of(tag) || vprof_host_settings()->control;
}

void
vprof_recorder_init(struct vprof_recorder *recorder, const struct vprof_tag *tag)
{
   const struct vprof_host_settings *settings = vprof_host_settings();

   recorder->tagged = tag;
   recorder->asked = tag && tag->level != VPROF_LEVEL_OFF;
   recorder->id = recorder->asked ? tag->stream : vprof_stream_new_id();
   recorder->level = recorder->asked ? tag->level : VPROF_LEVEL_CALLS;
   recorder->counters = recorder->asked ? tag->counters : settings->counters;
   recorder->timing = recorder->asked ? tag->timing : settings->timing;
   if (recorder->timing == VPROF_TIMING_SERIAL && recorder->asked && !settings->allow_serial) {
      recorder->timing = VPROF_TIMING_AUTO;
      recorder->timing_note = "the host does not allow serial timing, which slows its other "
                              "guests. Add serial to its VIRGLPROF_HOST_ALLOW";
   }

   recorder->number = (*count)++;
   recorder->frame = tag ? tag->frame : 0;
   recorder->ring_handle = ring_of(tag);
   recorder->unmarked_ring = tag && !recorder->ring_handle ? tag->ring : 0;
   recorder->writer = vprof_host_writer();
   if (recorder->writer)
      recorder->file = vprof_writer_attach(recorder->writer, recorder->id);
   if (settings->control)
      recorder->entry = vprof_registry_join(recorder);
   /* Without a ring nothing reaches the guest, so there is nothing to keep from it. */
   recorder->contender.sees_others = settings->allow_others || !recorder->ring_handle;
   vprof_sinks_init(recorder);
   vprof_host_samples_join(recorder);
}

void
vprof_recorder_finish(struct vprof_recorder *recorder)
{
   vprof_host_samples_leave(recorder);
   if (recorder->entry)
      vprof_registry_rest(recorder->entry);
   vprof_contention_forget(&recorder->contender);
   vprof_writer_detach(recorder->writer, recorder->file);
}

static void
describe_machine(struct vprof_stream *stream)
{
   struct vprof_machine_facts facts = vprof_machine_facts();

   vprof_stream_info(stream, "vmm", "%s", program_invocation_short_name);
   vprof_stream_info(stream, "kernel", "%s", facts.kernel);
   vprof_stream_info(stream, "cpu", "%s", facts.cpu);
   vprof_stream_info(stream, "unix_time_s", "%lld", facts.unix_time_s);
}

void
vprof_recorder_introduce(struct vprof_recorder *recorder, enum vprof_sink_kind sink,
                         uint64_t number)
{
   const struct vprof_host_settings *settings = vprof_host_settings();
   struct vprof_stream *stream = &recorder->commands;

   vprof_sinks_address(recorder, sink == VPROF_SINK_CAPTURE ? 1u << sink : VPROF_ALL_SINKS);
   memset(recorder->sinks.losses[sink], 0, sizeof(recorder->sinks.losses[sink]));
   vprof_stream_info(stream, "program", "%s", recorder->name);
   vprof_stream_info(stream, "client", "%" PRIx64, recorder->client);
   vprof_stream_info(stream, "sub_context", "%" PRIu32, recorder->sub_context);
   vprof_stream_info(stream, "tagged", "%d", recorder->tagged);
   vprof_stream_info(stream, "asked", "%d", recorder->asked);
   vprof_stream_info(stream, "shows_others", "%d", recorder->contender.sees_others);
   vprof_stream_info(stream, "renderer", "%s", recorder->renderer->name);
   vprof_stream_info(stream, "virglprof", "%s", VPROF_VERSION);
   vprof_stream_info(stream, "gpu_timing", "%s", vprof_timing_words[recorder->timing]);
   if (recorder->timing_note)
      vprof_stream_info(stream, "gpu_timing_note", "%s", recorder->timing_note);
   vprof_stream_info(stream, "counters", "%d", recorder->counters);
   vprof_stream_info(stream, "allows_stubs", "%d", settings->allow_stubs);
   vprof_stream_info(stream, "stubs", "%" PRIu32, settings->stubs);
   vprof_stream_info(stream, "clock_read_ns", "%" PRIu64, vprof_clock_cost_ns());
   recorder->renderer->describe(recorder);
   if (recorder->stubs.stubs)
      vprof_note_stubs(stream, recorder->stubs);

   if (sink == VPROF_SINK_CAPTURE)
      vprof_sampler_restate();

   vprof_sinks_address(recorder, 1u << sink);
   vprof_stream_info(stream, "number", "%" PRIu64, number);
   if (settings->run)
      vprof_stream_info(stream, "run", "%s", settings->run);
   if (sink != VPROF_SINK_CAPTURE && settings->allow_others)
      vprof_sinks_address(recorder, VPROF_ALL_SINKS);
   describe_machine(stream);
   vprof_sinks_address(recorder, VPROF_ALL_SINKS);
}

/* All contexts share the thread, so each takes the cost of its own readings at once. */
static uint64_t
advance_mark(struct vprof_recorder *recorder, vprof_host_time now)
{
   uint64_t off_ns = vprof_cpu_mark_advance(&recorder->mark, now.ns);

   recorder->overhead.total_ns += vprof_cpu_mark_take_cost_ns();
   return off_ns;
}

void
vprof_recorder_restart(struct vprof_recorder *recorder)
{
   recorder->start = vprof_host_now();
   advance_mark(recorder, recorder->start);
}

void
vprof_recorder_emit(struct vprof_recorder *recorder, unsigned opcode, uint64_t position,
                    vprof_host_time now)
{
   struct vprof_command_record *record = &recorder->record;

   record->opcode = opcode;
   record->duration_ns = now.ns - recorder->start.ns;
   /* This includes what short records before it lost, but a command that ran keeps some CPU. */
   if (record->duration_ns >= LONG_RECORD_NS)
      record->blocked_ns = vprof_min(record->duration_ns - 1, advance_mark(recorder, now));

   recorder->commands.position = position;
   if (record->flags | record->blocked_ns | record->upload_ns | record->readback_ns |
       record->bytes | record->compile_ns | record->estimated_ns | record->links |
       record->slow_path) {
      vprof_put_command(&recorder->commands, recorder->start, *record);
      *record = (struct vprof_command_record){0};
   } else {
      /* As nearly every draw is. It encodes faster with its zeros known here. */
      vprof_put_command(&recorder->commands, recorder->start,
                        (struct vprof_command_record){.opcode = opcode,
                                                      .duration_ns = record->duration_ns,
                                                      .gl_ns = record->gl_ns,
                                                      .draws = record->draws});
      record->gl_ns = record->draws = 0;
   }
   vprof_stream_break(&recorder->commands);
   recorder->start = now;
}

/* Returns true if the submit is not of the same frame as the last. */
static bool
follow_frames(struct vprof_recorder *recorder, const struct vprof_tag *tag, bool frame_ended)
{
   uint32_t frame = tag ? tag->frame : recorder->frame + (frame_ended && !recorder->tagged);
   bool changed = frame != recorder->frame, new_frame = changed && recorder->end_position;

   recorder->frame = frame;
   if (new_frame && vprof_recorder_serves_host(recorder))
      vprof_note_boundary(&recorder->commands, (struct vprof_boundary_record){0});
   if (recorder->entry)
      vprof_registry_follow(recorder, new_frame);
   return changed;
}

void
vprof_recorder_begin_submit(struct vprof_recorder *recorder, const struct vprof_tag *tag,
                            uint32_t dwords, bool frame_ended)
{
   vprof_host_time arrived = vprof_host_now();
   bool frame_changed = follow_frames(recorder, tag, frame_ended);

   /* Transfers that did not fit in front of a tagged buffer count as part of it. */
   recorder->transfers_only = recorder->tagged && !tag;
   if (!recorder->transfers_only)
      recorder->submit = tag ? tag->number : recorder->submit + 1;

   uint64_t number = (uint64_t)recorder->submit + recorder->transfers_only;
   recorder->in_submit = true;
   recorder->end_position =
      vprof_position(number, recorder->transfers_only ? VPROF_OFFSET_HEAD : VPROF_OFFSET_END);

   struct vprof_host_submit_record record = {
      .dwords = dwords,
      .frame = recorder->frame,
      .tagged = tag != NULL,
      .held_ns = vprof_contention_held_ns(&recorder->contender),
      /* The helpers work for every context. */
      .overhead_ns =
         vprof_overhead_take(&recorder->overhead, frame_changed && recorder->contender.sees_others),
   };
   if (frame_changed) {
      record.process_cpu_ns = vprof_machine_process_cpu_ns();
      record.reference_ns = vprof_machine_reference_ns();
      record.driver_thread_ns = vprof_driver_threads_advance(&recorder->driver_threads);
   }
   recorder->commands.position = vprof_position(number, VPROF_OFFSET_HEAD);
   vprof_put_host_submit(&recorder->commands, arrived, record);
   recorder->overhead.total_ns += vprof_host_now().ns - arrived.ns;
}

void
vprof_recorder_end_submit(struct vprof_recorder *recorder, unsigned opcode)
{
   vprof_recorder_emit(recorder, opcode, recorder->end_position, vprof_host_now());
   recorder->in_submit = false;

   vprof_stream_commit(&recorder->commands);
   vprof_stream_commit(&recorder->samples);
   vprof_host_samples_deliver();
   recorder->overhead.total_ns += vprof_host_now().ns - recorder->start.ns;
}

void
vprof_recorder_acknowledge(struct vprof_recorder *recorder, uint32_t number)
{
   struct vprof_ring ring;

   if (vprof_sinks_find_ring(recorder, &ring)) {
      vprof_ring_set_clock(&ring, (uint32_t)(vprof_host_now().ns / VPROF_MS));
      vprof_ring_acknowledge(&ring, number, recorder->timing);
   } else if (recorder->unmarked_ring) {
      recorder->ring_handle = recorder->unmarked_ring;
      if (vprof_sinks_find_ring(recorder, &ring))
         vprof_ring_set_clock(&ring, 1);
      recorder->ring_handle = recorder->unmarked_ring = 0;
   }
}

void
vprof_recorder_answer_ping(struct vprof_recorder *recorder, uint32_t number)
{
   vprof_host_time now = vprof_host_now();

   vprof_recorder_acknowledge(recorder, number);
   vprof_put_pong(&recorder->commands, now, (struct vprof_pong_record){number});
   vprof_stream_commit(&recorder->commands);
   vprof_host_samples_deliver();
}

void
vprof_recorder_retire(struct vprof_recorder *recorder, uint64_t fence)
{
   if (!vprof_contender_retire(&recorder->contender, fence))
      return;
   vprof_put_retire(&recorder->commands, vprof_host_now(),
                    (struct vprof_retire_record){vprof_contention_held_ns(&recorder->contender)});
   vprof_stream_commit(&recorder->commands);
}

/* SPDX-License-Identifier: MIT */

#include "vprof_recorder.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "virgl-version.h"
#include "vrend_renderer.h"

#include "common/base/vprof_renderer_mark.h"
#include "common/base/vprof_version.h"
#include "common/record/vprof_writer.h"
#include "virgl/vrend/vprof_gl.h"
#include "vprof_context_registry.h"
#include "vprof_host_clock.h"
#include "vprof_host_settings.h"

#define QUOTE(words)   #words
#define TEXT_OF(macro) QUOTE(macro)

struct vprof_clock vprof_host_clock;

/* For `host` and `doctor`, which read the library without loading it. */
static const char version_mark[] __attribute__((used)) = VPROF_RENDERER_MARK TEXT_OF(VERSION);

/* The vtest server forks for each client, and their contexts are numbered as one series. */
static atomic_uint own_count, *count = &own_count;

static void __attribute__((constructor)) share_count(void)
{
   void *shared =
      mmap(NULL, sizeof(*count), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

   if (shared != MAP_FAILED)
      count = shared;
}

/* Sets `why` if the mode is not the one asked for. */
static enum vprof_timing
choose_timing(const struct vprof_tag *request, bool asked, const char **why)
{
   enum vprof_timing timing = request->timing;

   if (timing == VPROF_TIMING_SERIAL && asked && !vprof_host_settings()->allow_serial) {
      *why = "the host does not allow serial timing, which slows its other guests. Add serial to "
             "its VIRGLPROF_HOST_ALLOW";
      timing = VPROF_TIMING_AUTO;
   }
   if (timing == VPROF_TIMING_OFF || timing == VPROF_TIMING_SERIAL)
      return timing;

   if (!vprof_gl.timestamp_bits) {
      *why = "the host's GL has no timestamp queries";
      return VPROF_TIMING_OFF;
   }
   if (timing != VPROF_TIMING_AUTO)
      return timing;
   return vprof_gl.immediate && request->level >= VPROF_LEVEL_CALLS ? VPROF_TIMING_DRAW
                                                                    : VPROF_TIMING_PASS;
}

static void
describe(struct vprof_recorder *recorder)
{
   struct vprof_stream *stream = &recorder->commands;

   vprof_stream_info(stream, "program", "%s", recorder->name);
   vprof_stream_info(stream, "sub_context", "%" PRIu32, recorder->sub_context);
   vprof_stream_info(stream, "tagged", "%d", recorder->tagged);
   vprof_stream_info(stream, "asked", "%d", recorder->asked);
   vprof_stream_info(stream, "ends_frames", "%d", vprof_recorder_outlines(recorder));
   vprof_stream_info(stream, "shows_others", "%d", recorder->tenant.sees_others);
   vprof_stream_info(stream, "renderer", "%s", vprof_gl.renderer);
   vprof_stream_info(stream, "gl_version", "%s", vprof_gl.version);
   vprof_stream_info(stream, "software", "%d", vprof_gl.software);
   vprof_stream_info(stream, "timestamp_bits", "%u", vprof_gl.timestamp_bits);
   vprof_stream_info(stream, "immediate", "%d", vprof_gl.immediate);
   vprof_stream_info(stream, "virglrenderer", "%d.%d.%d", VIRGL_MAJOR_VERSION, VIRGL_MINOR_VERSION,
                     VIRGL_MICRO_VERSION);
   vprof_stream_info(stream, "virglprof", "%s", VPROF_VERSION);
   vprof_stream_info(stream, "gpu_timing", "%s", vprof_timing_words[recorder->gpu.timing]);
   if (recorder->timing_note)
      vprof_stream_info(stream, "gpu_timing_note", "%s", recorder->timing_note);
   vprof_stream_info(stream, "counters", "%d", recorder->gpu.counters);
   vprof_stream_info(stream, "allows_stubs", "%d", vprof_host_settings()->allow_stubs);
   vprof_stream_info(stream, "stubs", "%" PRIu32, vprof_host_settings()->stubs);
   vprof_stream_info(stream, "clock_read_ns", "%" PRIu64, vprof_clock_cost_ns());
   vprof_commands_name(stream);
   if (recorder->stubs)
      vprof_note_stubs(stream, (struct vprof_stubs_record){.stubs = recorder->stubs});
}

/* The number counts other contexts, so no guest gets it. */
static void
identify(struct vprof_recorder *recorder, enum vprof_sink_kind sink, uint64_t number)
{
   vprof_sinks_address(recorder, 1u << sink);
   vprof_stream_info(&recorder->commands, "number", "%" PRIu64, number);
   if (vprof_host_settings()->run)
      vprof_stream_info(&recorder->commands, "run", "%s", vprof_host_settings()->run);
   vprof_sinks_address(recorder, VPROF_ALL_SINKS);
}

void
vprof_recorder_join_capture(struct vprof_recorder *recorder, uint64_t number)
{
   vprof_sinks_address(recorder, 1u << VPROF_SINK_CAPTURE);
   memset(recorder->sinks.losses[VPROF_SINK_CAPTURE], 0, sizeof(*recorder->sinks.losses));
   describe(recorder);
   identify(recorder, VPROF_SINK_CAPTURE, number);
}

struct vprof_recorder *
vprof_recorder_create(struct vrend_context *ctx, const char *name, uint32_t sub_context,
                      const struct vprof_tag *tag)
{
   const struct vprof_host_settings *settings = vprof_host_settings();
   bool asked = tag && tag->level != VPROF_LEVEL_OFF;
   uint32_t ring_handle = asked && settings->allow_times ? tag->ring : 0;
   struct vprof_writer *writer = vprof_host_writer();
   struct vprof_recorder *recorder =
      ring_handle || writer || settings->control ? calloc(1, sizeof(*recorder)) : NULL;

   if (!recorder)
      return NULL;

   struct vprof_tag request = asked ? *tag
                                    : (struct vprof_tag){.stream = vprof_stream_new_id(),
                                                         .level = VPROF_LEVEL_CALLS,
                                                         .timing = settings->timing,
                                                         .counters = settings->counters};
   recorder->ctx = ctx;
   recorder->name = name;
   recorder->id = request.stream;
   recorder->number = (*count)++;
   recorder->sub_context = sub_context;
   recorder->level = request.level;
   recorder->tagged = tag;
   recorder->asked = asked;
   recorder->frame = tag ? tag->frame : 0;
   recorder->ring_handle = ring_handle;
   recorder->writer = writer;
   recorder->file = writer ? vprof_writer_attach(writer, recorder->id, NULL) : NULL;
   recorder->member = settings->control ? vprof_registry_join(recorder) : NULL;
   /* Without a ring nothing reaches the guest, so there is nothing to keep from it. */
   recorder->tenant.sees_others = settings->allow_others || !ring_handle;
   recorder->outline.renumbers = !recorder->tenant.sees_others;
   vprof_sinks_init(recorder);

   vprof_gpu_init(&recorder->gpu, choose_timing(&request, asked, &recorder->timing_note),
                  request.counters, &recorder->samples);
   describe(recorder);
   identify(recorder, VPROF_SINK_FILE, recorder->number);
   return recorder;
}

void
vprof_recorder_finish(struct vprof_recorder *recorder, bool gl_current)
{
   if (recorder->finished)
      return;
   recorder->finished = true;

   if (!recorder->tagged && vprof_frame_guess_next_submit(&recorder->outline))
      vprof_note_boundary(&recorder->commands, (struct vprof_boundary_record){0});
   vprof_gpu_finish(&recorder->gpu, gl_current);
   vprof_sinks_flush(recorder);
}

void
vprof_recorder_destroy(struct vprof_recorder *recorder)
{
   if (recorder->member)
      vprof_registry_rest(recorder->member);
   vprof_frame_guess_finish(&recorder->outline);
   vprof_contention_forget(&recorder->tenant);
   vprof_writer_detach(recorder->writer, recorder->file);
   free(recorder);
}

bool
vprof_recorder_is_current(const struct vprof_recorder *recorder)
{
   return (uint32_t)vrend_renderer_get_sub_ctx(recorder->ctx) == recorder->sub_context;
}

void
vprof_recorder_acknowledge(struct vprof_recorder *recorder, uint32_t number)
{
   struct vprof_ring ring;

   if (vprof_sinks_find_ring(recorder, &ring)) {
      vprof_ring_set_clock(&ring, (uint32_t)(vprof_host_now().ns / VPROF_MS));
      vprof_ring_acknowledge(&ring, number, recorder->gpu.timing);
   }
}

void
vprof_recorder_answer_ping(struct vprof_recorder *recorder, uint32_t number)
{
   vprof_host_time now = vprof_host_now();

   vprof_recorder_acknowledge(recorder, number);
   vprof_put_pong(&recorder->commands, now, (struct vprof_pong_record){number});
   vprof_stream_commit(&recorder->commands);
}

void
vprof_recorder_retire(struct vprof_recorder *recorder, uint64_t fence)
{
   if (!vprof_contender_retire(&recorder->tenant, fence))
      return;
   vprof_put_retire(&recorder->commands, vprof_host_now(),
                    (struct vprof_retire_record){vprof_contention_held_ns(&recorder->tenant)});
   vprof_stream_commit(&recorder->commands);
}

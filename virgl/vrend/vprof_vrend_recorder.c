/* SPDX-License-Identifier: MIT */

#include "vprof_vrend_recorder.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "virgl-version.h"
#include "virgl_hw.h"
#include "vrend_renderer.h"

#include "common/base/vprof_renderer_mark.h"
#include "vprof_gl.h"

#define QUOTE(words)   #words
#define TEXT_OF(macro) QUOTE(macro)

/* For `host` and `doctor`, which read the library without loading it. */
static const char version_mark[] __attribute__((used)) = VPROF_RENDERER_MARK TEXT_OF(VERSION);

/* Only among this guest's own resources. */
static bool
find_ring(const struct vprof_recorder *core, struct vprof_ring *ring)
{
   const struct vrend_resource *resource =
      vrend_renderer_ctx_res_lookup(core->context, (int)core->ring_handle);

   return resource && resource->base.bind == VIRGL_BIND_CUSTOM &&
          vprof_ring_init(ring, resource->iov, resource->num_iovs);
}

static void
describe(struct vprof_recorder *core)
{
   struct vprof_stream *stream = &core->commands;

   vprof_stream_info(stream, "gl_version", "%s", vprof_gl.version);
   vprof_stream_info(stream, "software", "%d", vprof_gl.software);
   vprof_stream_info(stream, "timestamp_bits", "%u", vprof_gl.timestamp_bits);
   vprof_stream_info(stream, "immediate", "%d", vprof_gl.immediate);
   vprof_stream_info(stream, "virglrenderer", "%d.%d.%d", VIRGL_MAJOR_VERSION, VIRGL_MINOR_VERSION,
                     VIRGL_MICRO_VERSION);
   vprof_stream_info(stream, "vtest", "%d",
                     strstr(program_invocation_short_name, "virgl_test") != NULL);
   vprof_stream_info(stream, VPROF_SLOW_PATHS_KEY, "1");
   vprof_commands_name(stream);
}

static bool
is_settled(const struct vprof_recorder *core, uint64_t position)
{
   return vprof_gpu_is_settled(&((const struct vprof_vrend_recorder *)core)->gpu, position);
}

static const struct vprof_renderer renderer = {vprof_gl.renderer, find_ring, describe, is_settled};

static void
choose_timing(struct vprof_recorder *core)
{
   if (core->timing == VPROF_TIMING_OFF || core->timing == VPROF_TIMING_SERIAL)
      return;

   if (!vprof_gl.timestamp_bits) {
      core->timing = VPROF_TIMING_OFF;
      core->timing_note = "the host's GL has no timestamp queries";
   } else if (core->timing == VPROF_TIMING_AUTO) {
      core->timing = vprof_gl.immediate && core->level >= VPROF_LEVEL_CALLS ? VPROF_TIMING_DRAW
                                                                            : VPROF_TIMING_PASS;
   }
}

struct vprof_vrend_recorder *
vprof_vrend_recorder_create(struct vrend_context *ctx, const char *name, uint64_t client,
                            uint32_t sub_context, const struct vprof_tag *tag)
{
   struct vprof_vrend_recorder *recorder =
      vprof_recorder_is_wanted(tag) ? calloc(1, sizeof(*recorder)) : NULL;

   if (!recorder)
      return NULL;

   struct vprof_recorder *core = &recorder->core;
   core->renderer = &renderer;
   core->context = ctx;
   core->sub_context = sub_context;
   core->name = name;
   core->client = client;
   vprof_recorder_init(core, tag);
   choose_timing(core);
   vprof_gpu_init(&recorder->gpu, core->timing, core->counters, &core->samples);
   recorder->guess.renumbers = !core->contender.sees_others;
   vprof_recorder_introduce(core, VPROF_SINK_FILE, core->number);
   return recorder;
}

void
vprof_vrend_recorder_flush(struct vprof_vrend_recorder *recorder, bool gl_current)
{
   if (recorder->flushed)
      return;
   recorder->flushed = true;

   vprof_command_counts_note(&recorder->counts, &recorder->core.commands);
   if (!recorder->core.tagged && vprof_frame_guess_next_submit(&recorder->guess))
      vprof_note_boundary(&recorder->core.commands, (struct vprof_boundary_record){0});
   vprof_gpu_finish(&recorder->gpu, gl_current);
   vprof_sinks_flush(&recorder->core);
}

void
vprof_vrend_recorder_destroy(struct vprof_vrend_recorder *recorder)
{
   vprof_frame_guess_finish(&recorder->guess);
   vprof_recorder_finish(&recorder->core);
   free(recorder);
}

bool
vprof_vrend_recorder_is_current(const struct vprof_vrend_recorder *recorder)
{
   return (uint32_t)vrend_profiler_sub_ctx_id(recorder->core.context) == recorder->core.sub_context;
}

void
vprof_vrend_recorder_collect(struct vprof_vrend_recorder *recorder)
{
   vprof_gpu_set_current(&recorder->gpu, true);
   vprof_gpu_set_current(&recorder->gpu, false);
   vprof_stream_commit(&recorder->core.samples);
}

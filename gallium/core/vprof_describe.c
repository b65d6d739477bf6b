/* SPDX-License-Identifier: MIT */

#include "vprof_describe.h"

#include <inttypes.h>
#include <unistd.h>

#include "util/bitscan.h"
#include "util/detect_arch.h"

#if DETECT_ARCH_X86 || DETECT_ARCH_X86_64
#include <cpuid.h>
#endif

#include "common/base/vprof_version.h"
#include "gallium/contents/vprof_sources.h"
#include "gallium/driver/vprof_process.h"
#include "vprof_call.h"

struct aside {
   struct vprof_writer *writer;
   uint64_t id;
   struct vprof_stream stream;
};

static bool
put_block(void *data, enum vprof_lane lane, const uint8_t *block, uint32_t size)
{
   const struct aside *aside = data;
   struct vprof_chunk chunk = {
      .stream = aside->id, .size = size, .unpacked_size = size, .lane = (uint8_t)lane};

   return vprof_writer_put(aside->writer, &chunk, block);
}

/* Returns NULL if there is no recording, or no memory. */
static struct aside *
begin_aside(struct vprof_recording *recording, const struct vprof_context *ctx)
{
   struct aside *aside = recording ? malloc(sizeof(*aside)) : NULL;

   if (aside) {
      aside->writer = recording->writer;
      aside->id = ctx->id ^ recording->salt;
      vprof_stream_init(&aside->stream, VPROF_LANE_GUEST, put_block, aside);
   }
   return aside;
}

/* QEMU signs the hypervisor's leaf with "TCGTCGTCGTCG" when it has no KVM. */
static bool
is_emulated(void)
{
   unsigned words[4] = {0};

#if DETECT_ARCH_X86 || DETECT_ARCH_X86_64
   __cpuid(0x40000000, words[0], words[1], words[2], words[3]);
#endif
   return !memcmp(&words[1], "TCGTCGTCGTCG", 3 * sizeof(*words));
}

/* The context may never record, so the lane is left as having ended in good order. */
static void
end_aside(struct aside *aside)
{
   struct vprof_chunk end = {
      .stream = aside->id, .lane = VPROF_LANE_GUEST, .flags = VPROF_CHUNK_LAST};

   vprof_stream_commit(&aside->stream);
   vprof_writer_put(aside->writer, &end, NULL);
   /* No journal has these, and the rest cannot be read without them. */
   vprof_writer_nudge(aside->writer);
   free(aside);
}

static void
describe_terms(struct vprof_stream *stream, const struct vprof_record_options *terms)
{
   struct vprof_frame_range frames = terms->frames;

   vprof_stream_info(stream, "record", "%s", vprof_level_words[terms->level]);
   vprof_stream_info(stream, "gpu_timing", "%s", vprof_timing_words[terms->timing]);
   vprof_stream_info(stream, "frame_on", "%s",
                     vprof_frame_on_words[vprof_desired_state_frame_on()]);
   vprof_stream_info(stream, "counters", "%d", terms->counters);
   if (terms->slow_ns)
      vprof_stream_info(stream, "keep_slower_than_ns", "%" PRIu64, terms->slow_ns);
   if (frames.last != UINT64_MAX)
      vprof_stream_info(stream, "frames", "%" PRIu64 "-%" PRIu64, frames.first, frames.last);
   else if (frames.first)
      vprof_stream_info(stream, "frames", "%" PRIu64 "-", frames.first);
}

void
vprof_describe_context(struct vprof_recording *recording, const struct vprof_context *ctx,
                       bool late)
{
   struct aside *aside = begin_aside(recording, ctx);
   char command[VPROF_MAX_COMMAND_LINE];

   if (!aside)
      return;

   struct vprof_stream *stream = &aside->stream;
   if (vprof_process_command(command))
      vprof_stream_info(stream, "command", "%s", command);
   vprof_stream_info(stream, "pid", "%ld", (long)getpid());
   vprof_stream_info(stream, "context", "%u", ctx->facts.index);
   vprof_stream_info(stream, "api", "%s", ctx->facts.api);
   vprof_stream_info(stream, "renderer", "%s", ctx->facts.renderer);
   vprof_stream_info(stream, "transport", "%s", ctx->facts.transport);
   vprof_stream_info(stream, "mesa", "%s", PACKAGE_VERSION);
   vprof_stream_info(stream, "virglprof", "%s", VPROF_VERSION);
   if (is_emulated())
      vprof_stream_info(stream, "emulated", "1");
   vprof_stream_info(stream, "clock_read_ns", "%" PRIu64, vprof_clock_cost_ns());
   describe_terms(stream, &recording->terms);
   vprof_call_name_functions(stream);

   u_foreach_bit (kind, ctx->facts.boundaries_seen)
      vprof_note_boundary(stream, (struct vprof_boundary_record){kind});
   if (late)
      vprof_sources_list(ctx->facts.share_group, stream);
   end_aside(aside);
}

void
vprof_describe_boundary(struct vprof_recording *recording, const struct vprof_context *ctx,
                        enum vprof_frame_on kind)
{
   struct aside *aside = begin_aside(recording, ctx);

   if (aside) {
      vprof_note_boundary(&aside->stream, (struct vprof_boundary_record){kind});
      end_aside(aside);
   }
}

void
vprof_describe_restart(struct vprof_recording *recording, const struct vprof_context *ctx)
{
   struct aside *aside = begin_aside(recording, ctx);

   if (aside) {
      vprof_note_restart(&aside->stream, (struct vprof_restart_record){0});
      end_aside(aside);
   }
}

void
vprof_describe_undrained(struct vprof_recording *recording, const struct vprof_context *ctx)
{
   struct aside *aside = begin_aside(recording, ctx);

   if (aside) {
      vprof_stream_info(&aside->stream, "undrained", "1");
      end_aside(aside);
   }
}

void
vprof_describe_overhead(struct vprof_recording *recording, const struct vprof_context *ctx,
                        uint64_t frame_ns)
{
   struct aside *aside = begin_aside(recording, ctx);

   if (aside) {
      vprof_stream_info(&aside->stream, VPROF_OVERHEAD_KEY, "%" PRIu64, frame_ns);
      vprof_stream_commit(&aside->stream);
      free(aside);
   }
}

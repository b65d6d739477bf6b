/* SPDX-License-Identifier: MIT */

#include "vprof_describe.h"

#include <stdlib.h>

#include <errno.h>
#include <inttypes.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "util/bitscan.h"
#include "util/detect_arch.h"

#include "common/base/vprof_machine_facts.h"
#include "common/base/vprof_version.h"
#include "vprof_call.h"
#include "vprof_desired_state.h"

#if DETECT_ARCH_X86 || DETECT_ARCH_X86_64
#include <cpuid.h>
#endif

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

struct vprof_stream *
vprof_describe_begin(struct vprof_recording *recording, const struct vprof_context_info *info)
{
   struct aside *aside = recording ? malloc(sizeof(*aside)) : NULL;

   if (!aside)
      return NULL;
   aside->writer = recording->writer;
   aside->id = info->id ^ recording->salt;
   vprof_stream_init(&aside->stream, VPROF_LANE_GUEST, put_block, aside);
   return &aside->stream;
}

void
vprof_describe_end(struct vprof_stream *stream)
{
   struct aside *aside = stream->sink_data;
   struct vprof_chunk end = {
      .stream = aside->id, .lane = VPROF_LANE_GUEST, .flags = VPROF_CHUNK_LAST};

   vprof_stream_commit(stream);
   vprof_writer_put(aside->writer, &end, NULL);
   /* No journal has these, and the rest cannot be read without them. */
   vprof_writer_nudge(aside->writer);
   free(aside);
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

static void
describe_options(struct vprof_stream *stream, const struct vprof_record_options *options)
{
   struct vprof_frame_range frames = options->frames;

   vprof_stream_info(stream, "record", "%s", vprof_level_words[options->level]);
   vprof_stream_info(stream, "gpu_timing", "%s", vprof_timing_words[options->timing]);
   vprof_stream_info(stream, "frame_on", "%s",
                     vprof_frame_on_words[vprof_desired_state_frame_on()]);
   vprof_stream_info(stream, "counters", "%d", options->counters);
   if (options->slow_ns)
      vprof_stream_info(stream, "keep_slower_than_ns", "%" PRIu64, options->slow_ns);
   if (frames.last != UINT64_MAX)
      vprof_stream_info(stream, "frames", "%" PRIu64 "-%" PRIu64, frames.first, frames.last);
   else if (frames.first)
      vprof_stream_info(stream, "frames", "%" PRIu64 "-", frames.first);
}

static void
describe_machine(struct vprof_stream *stream)
{
   struct vprof_machine_facts facts = vprof_machine_facts();

   vprof_stream_info(stream, "kernel", "%s", facts.kernel);
   vprof_stream_info(stream, "cpu", "%s", facts.cpu);
   vprof_stream_info(stream, "unix_time_s", "%lld", facts.unix_time_s);
}

/* A program may write over its name and arguments, but not over the path that it was started by. */
static void
describe_executable(struct vprof_stream *stream)
{
   const char *path = (const char *)getauxval(AT_EXECFN); /* NOLINT(performance-no-int-to-ptr) */

   if (path)
      vprof_stream_info(stream, "executable", "%s",
                        strrchr(path, '/') ? strrchr(path, '/') + 1 : path);
}

void
vprof_describe_context(struct vprof_recording *recording, const struct vprof_context_info *info)
{
   struct vprof_stream *stream = vprof_describe_begin(recording, info);
   char command[VPROF_MAX_COMMAND_LINE];

   if (!stream)
      return;

   if (vprof_process_command(command))
      vprof_stream_info(stream, "command", "%s", command);
   vprof_stream_info(stream, "name", "%s", program_invocation_short_name);
   vprof_stream_info(stream, "pid", "%ld", (long)getpid());
   vprof_stream_info(stream, "context", "%u", info->index);
   vprof_stream_info(stream, "api", "%s", info->api);
   vprof_stream_info(stream, "renderer", "%s", info->renderer);
   vprof_stream_info(stream, "transport", "%s", info->transport);
   vprof_stream_info(stream, "mesa", "%s", PACKAGE_VERSION);
   vprof_stream_info(stream, "virglprof", "%s", VPROF_VERSION);
   if (is_emulated())
      vprof_stream_info(stream, "emulated", "1");
   vprof_stream_info(stream, "clock_read_ns", "%" PRIu64, vprof_clock_cost_ns());
   vprof_stream_info(stream, VPROF_SLOW_PATHS_KEY, "1");
   vprof_stream_info(stream, "persistent_maps", "%d", info->maps_persistently);
   vprof_stream_info(stream, "virgl_debug", "%" PRIu32, info->slow_debug_flags);
   describe_executable(stream);
   describe_machine(stream);
   describe_options(stream, &recording->options);
   vprof_function_record_names(stream);

   u_foreach_bit (kind, info->boundaries_seen)
      vprof_note_boundary(stream, (struct vprof_boundary_record){kind});
   vprof_describe_end(stream);
}

void
vprof_describe_undrained(struct vprof_recording *recording, const struct vprof_context_info *info)
{
   struct vprof_stream *stream = vprof_describe_begin(recording, info);

   if (stream) {
      vprof_stream_info(stream, "undrained", "1");
      vprof_describe_end(stream);
   }
}

/* SPDX-License-Identifier: MIT */

/* Times the commands of a submit, and the tasks inside and between submits.
 *
 * Unless the guest asks for everything, state commands are not timed one by one but folded into the
 * next command that does work: the one they prepare for. So a draw costs two clock reads.
 */

#include "vprof_vrend_recorder.h"

#include <string.h>

#include "util/u_format.h"
#include "util/u_math.h"
#include "virgl_hw.h"
#include "virgl_protocol.h"
#include "vrend_debug.h"
#include "vrend_renderer.h"

#include "virgl/core/vprof_host_clock.h"
#include "vprof_host_stubs.h"

/* How much is folded into one record when only frames are wanted. */
#define FOLDED_RECORD_NS (1 * VPROF_MS)
/* Counts are noted with each frame, and this often where frames are not known. */
#define COUNTS_NS    (20 * VPROF_MS)
#define PROGRAM_BITS 65536

/* What is not a command gets a number past the protocol's. */
#define OPCODE_STATE      240
#define OPCODE_FIRST_TASK 241

static const struct {
   const char *name;
   enum vprof_kind kind;
} tasks[] = {
   [VPROF_HOST_COMPILE] = {"CREATE_SHADER", VPROF_KIND_SHADER},
   [VPROF_HOST_UPLOAD] = {"TRANSFER_TO_HOST", VPROF_KIND_TRANSFER},
   [VPROF_HOST_READBACK] = {"TRANSFER_FROM_HOST", VPROF_KIND_TRANSFER},
   [VPROF_HOST_CREATE] = {"RESOURCE_CREATE", VPROF_KIND_RESOURCE},
   [VPROF_HOST_FENCE] = {"FENCE", VPROF_KIND_FLUSH},
};

static const uint8_t kinds[256] = {
   [VIRGL_CCMD_DRAW_VBO] = VPROF_KIND_DRAW,
   [VIRGL_CCMD_LAUNCH_GRID] = VPROF_KIND_DISPATCH,
   [VIRGL_CCMD_CLEAR] = VPROF_KIND_CLEAR,
   [VIRGL_CCMD_CLEAR_SURFACE] = VPROF_KIND_CLEAR,
   [VIRGL_CCMD_CLEAR_TEXTURE] = VPROF_KIND_BLIT,
   [VIRGL_CCMD_BLIT] = VPROF_KIND_BLIT,
   [VIRGL_CCMD_RESOURCE_COPY_REGION] = VPROF_KIND_BLIT,
   [VIRGL_CCMD_TRANSFER3D] = VPROF_KIND_TRANSFER,
   [VIRGL_CCMD_COPY_TRANSFER3D] = VPROF_KIND_TRANSFER,
   [VIRGL_CCMD_RESOURCE_INLINE_WRITE] = VPROF_KIND_TRANSFER,
   [VIRGL_CCMD_LINK_SHADER] = VPROF_KIND_SHADER,
   [OPCODE_FIRST_TASK + VPROF_HOST_COMPILE] = VPROF_KIND_SHADER,
};

struct vprof_vrend_recorder *vprof_host_tasked;

/* GL programs linked and not yet drawn with, by name modulo the size. */
static uint8_t unused_programs[PROGRAM_BITS / 8];

void
vprof_commands_name(struct vprof_stream *stream)
{
   for (unsigned i = 0; i < VIRGL_MAX_COMMANDS; i++) {
      const char *name = vrend_get_comand_name((enum virgl_context_cmd)i);
      vprof_stream_name(stream, i, kinds[i], name ? name : "UNKNOWN");
   }
   vprof_stream_name(stream, OPCODE_STATE, VPROF_KIND_STATE, "STATE");
   for (unsigned i = 0; i < ARRAY_SIZE(tasks); i++)
      vprof_stream_name(stream, OPCODE_FIRST_TASK + i, tasks[i].kind, tasks[i].name);
}

static unsigned
opcode_of(uint32_t header)
{
   bool shader = (header & 0xffff) == VIRGL_CMD0(VIRGL_CCMD_CREATE_OBJECT, VIRGL_OBJECT_SHADER, 0);

   return shader ? OPCODE_FIRST_TASK + VPROF_HOST_COMPILE : header & 0xff;
}

/* The stubs are kept by the sub-context, which can be reached only while it is current. */
static void
notice_context(struct vprof_vrend_recorder *recorder)
{
   bool current = vprof_vrend_recorder_is_current(recorder);

   vprof_gpu_set_current(&recorder->gpu, current);
   if (!current || !recorder->core.entry)
      return;

   struct vprof_recorder *core = &recorder->core;
   vprof_host_stubs_impose(vrend_profiler_stubs(core->context), (uint32_t)core->stubs_due.stubs);
   if (memcmp(&core->stubs, &core->stubs_due, sizeof(core->stubs)) != 0) {
      core->stubs = core->stubs_due;
      vprof_note_stubs(&core->commands, core->stubs);
   }
}

void
vprof_commands_begin_submit(struct vprof_vrend_recorder *recorder, const struct vprof_tag *tag,
                            uint32_t dwords, uint32_t head_end)
{
   bool frame_ended = vprof_frame_guess_next_submit(&recorder->guess);

   if (frame_ended || (tag && tag->frame != recorder->core.frame) ||
       recorder->core.start.ns - recorder->counts_noted.ns > COUNTS_NS) {
      vprof_command_counts_note(&recorder->counts, &recorder->core.commands);
      recorder->counts_noted = recorder->core.start;
   }
   vprof_recorder_begin_submit(&recorder->core, tag, dwords, frame_ended);
   recorder->head_end = recorder->core.transfers_only ? dwords : head_end;
   /* An experiment counts in some frames. */
   if (tag && recorder->core.asked)
      recorder->gpu.counters = tag->counters;
   else if (recorder->core.experiment)
      recorder->gpu.counters = recorder->core.counters;
   notice_context(recorder);
   vprof_recorder_restart(&recorder->core);
}

void
vprof_commands_end_submit(struct vprof_vrend_recorder *recorder)
{
   if (!recorder->core.transfers_only)
      vprof_gpu_end_submit(&recorder->gpu, recorder->core.end_position);
   vprof_recorder_end_submit(&recorder->core, OPCODE_STATE);
   recorder->core.overhead.total_ns += recorder->gpu.spent_ns;
   recorder->gpu.spent_ns = 0;
}

static bool
switches_context(unsigned opcode)
{
   return opcode == VIRGL_CCMD_SET_SUB_CTX || opcode == VIRGL_CCMD_CREATE_SUB_CTX ||
          opcode == VIRGL_CCMD_DESTROY_SUB_CTX;
}

void
vprof_host_hook_command_begin(struct vprof_vrend_recorder *recorder, const uint32_t *command)
{
   unsigned opcode = opcode_of(*command);

   recorder->kind = kinds[opcode];
   recorder->command = command;
   recorder->linked = false;
   if (vprof_recorder_serves_host(&recorder->core))
      vprof_host_slow_paths_follow(recorder, command);

   switch (recorder->kind) {
   case VPROF_KIND_STATE:
      vprof_first_draws_follow(&recorder->first_draws, command);
      if (opcode == VIRGL_CCMD_SET_FRAMEBUFFER_STATE ||
          opcode == VIRGL_CCMD_SET_FRAMEBUFFER_STATE_NO_ATTACH || switches_context(opcode))
         vprof_gpu_end_pass(&recorder->gpu);
      else if (opcode == VIRGL_CCMD_MEMORY_BARRIER || opcode == VIRGL_CCMD_TEXTURE_BARRIER)
         vprof_gpu_barrier(&recorder->gpu);
      break;
   case VPROF_KIND_TRANSFER:
      vprof_gpu_split_pass(&recorder->gpu);
      break;
   case VPROF_KIND_CLEAR:
   case VPROF_KIND_BLIT:
      vprof_host_hook_execute(recorder, 0);
      break;
   default:
      break;
   }
   if (recorder->core.level >= VPROF_LEVEL_CALLS)
      vprof_command_counts_begin(&recorder->counts, (uint8_t)opcode, 1 + (*command >> 16),
                                 recorder->kind == VPROF_KIND_STATE);
}

void
vprof_host_hook_link(struct vprof_vrend_recorder *recorder, uint32_t program)
{
   recorder->core.record.links++;
   recorder->linked = true;
   unused_programs[program % PROGRAM_BITS / 8] |= (uint8_t)(1u << program % 8);
}

static const struct vrend_resource *
blit_source(const struct vprof_vrend_recorder *recorder)
{
   const uint32_t *command = recorder->command;

   return *command == VIRGL_CMD0(VIRGL_CCMD_BLIT, 0, VIRGL_CMD_BLIT_SIZE)
             ? vrend_renderer_ctx_res_lookup(recorder->core.context,
                                             (int)command[VIRGL_CMD_BLIT_SRC_RES_HANDLE])
             : NULL;
}

static void
describe_work(struct vprof_vrend_recorder *recorder)
{
   struct vprof_gpu *gpu = &recorder->gpu;
   unsigned level = 0;
   const struct vrend_resource *image = recorder->kind == VPROF_KIND_BLIT
                                           ? blit_source(recorder)
                                           : vrend_profiler_target(recorder->core.context, &level);
   unsigned samples = image ? MAX2(image->base.nr_samples, 1) : 1;

   gpu->work = recorder->kind == VPROF_KIND_DISPATCH ? VPROF_GPU_WORK_COMPUTE
               : samples > 1                         ? VPROF_GPU_WORK_MULTISAMPLE
                                                     : VPROF_GPU_WORK_PLAIN;
   gpu->target_pixels = 0;
   if (!gpu->counters || recorder->kind != VPROF_KIND_DRAW || !image ||
       (image == recorder->counted_target && recorder->core.frame == recorder->counted_frame))
      return;
   recorder->counted_target = image;
   recorder->counted_frame = recorder->core.frame;
   gpu->target_pixels = (uint64_t)u_minify(image->base.width0, level % 32) *
                        u_minify(image->base.height0, level % 32) * samples;
}

static __attribute__((noinline)) void
begin_gpu_work(struct vprof_vrend_recorder *recorder)
{
   describe_work(recorder);
   if (recorder->gpu.timing == VPROF_TIMING_SERIAL) {
      /* Waiting for earlier work is the profiler's doing: the record is moved past it. */
      vprof_host_time before = vprof_host_now();
      uint64_t so_far_ns = before.ns - recorder->core.start.ns;
      vprof_gpu_begin(&recorder->gpu, recorder->kind, recorder->command);
      vprof_recorder_restart(&recorder->core);
      recorder->core.start.ns -= so_far_ns;
   } else {
      uint64_t spent_ns = recorder->gpu.spent_ns;

      recorder->core.record.gl_ns +=
         vprof_gpu_begin(&recorder->gpu, recorder->kind, recorder->command);
      recorder->core.start.ns += recorder->gpu.spent_ns - spent_ns;
   }
}

void
vprof_host_hook_execute(struct vprof_vrend_recorder *recorder, uint32_t program)
{
   uint8_t *byte = &unused_programs[program % PROGRAM_BITS / 8];
   uint8_t bit = (uint8_t)(1u << program % 8);

   recorder->first_use = program ? *byte & bit : recorder->linked;
   recorder->program = program;
   *byte &= (uint8_t)~bit;
   if (recorder->core.experiment && recorder->kind == VPROF_KIND_DRAW)
      program = vprof_frame_guess_real_program(
         &recorder->guess, vprof_host_stubs_real_state(recorder->core.context), program);
   if (vprof_recorder_serves_host(&recorder->core))
      vprof_frame_guess_execute(&recorder->guess, recorder->core.context, recorder->command,
                                program, &recorder->core.commands);

   recorder->in_pass = recorder->kind == VPROF_KIND_DRAW && vprof_gpu_draws_on(&recorder->gpu);
   if (!recorder->in_pass)
      begin_gpu_work(recorder);
   recorder->gl_start = vprof_host_now();
}

/* Drivers put off much of their compiling until a program is first drawn with, in each state. */
static void
book_gl_time(struct vprof_vrend_recorder *recorder, vprof_host_time now)
{
   uint64_t gl_ns = now.ns - recorder->gl_start.ns;

   if (recorder->kind == VPROF_KIND_DRAW)
      recorder->first_use |=
         vprof_first_draws_add(&recorder->first_draws, recorder->command, recorder->program, gl_ns);
   if (recorder->first_use) {
      recorder->core.record.compile_ns += gl_ns;
      recorder->core.record.estimated_ns += gl_ns;
   } else {
      recorder->core.record.gl_ns += gl_ns;
   }
}

void
vprof_host_hook_command_end(struct vprof_vrend_recorder *recorder, const uint32_t *command,
                            uint32_t end_offset)
{
   unsigned opcode = opcode_of(*command);

   if (recorder->kind == VPROF_KIND_STATE) {
      vprof_command_counts_end(&recorder->counts, (uint8_t)opcode);
      if (switches_context(opcode))
         notice_context(recorder);
      if (recorder->core.level < VPROF_LEVEL_ALL)
         return;
   }

   vprof_host_time now = vprof_host_now();
   vprof_host_time gl_start = recorder->gl_start;
   bool serial = recorder->gpu.timing == VPROF_TIMING_SERIAL;
   bool in_head = end_offset <= recorder->head_end;
   uint64_t position = vprof_position(vprof_position_submit(recorder->core.end_position),
                                      in_head ? VPROF_OFFSET_HEAD : end_offset);

   if (gl_start.ns)
      book_gl_time(recorder, now);
   recorder->gl_start.ns = 0;
   recorder->core.record.draws += recorder->kind == VPROF_KIND_DRAW;
   if (in_head && recorder->kind == VPROF_KIND_TRANSFER)
      recorder->core.record.flags |= VPROF_COMMAND_QUEUED;

   if (recorder->core.level >= VPROF_LEVEL_CALLS || serial ||
       now.ns - recorder->core.start.ns >= FOLDED_RECORD_NS)
      vprof_recorder_emit(&recorder->core, opcode, position, now);
   vprof_overhead_count(&recorder->core.overhead, &vprof_host_clock, now.ns);

   if (gl_start.ns && recorder->in_pass) {
      vprof_gpu_drew_on(&recorder->gpu, position);
      return;
   }

   /* What the timestamps take is no command's cost. */
   uint64_t spent_ns = recorder->gpu.spent_ns;
   if (gl_start.ns)
      vprof_gpu_end(&recorder->gpu, position, recorder->first_use ? now : gl_start);
   if (gl_start.ns && serial)
      vprof_recorder_restart(&recorder->core);
   else if (recorder->core.start.ns == now.ns)
      recorder->core.start.ns += recorder->gpu.spent_ns - spent_ns;
}

static uint64_t
transfer_bytes(const struct vrend_resource *resource, const struct pipe_box *box)
{
   if (resource->base.target == PIPE_BUFFER)
      return (uint32_t)box->width;
   return (uint64_t)util_format_get_stride(resource->base.format, (unsigned)box->width) *
          util_format_get_nblocksy(resource->base.format, (unsigned)box->height) *
          (uint32_t)box->depth;
}

/* Over vtest a swap reads the window, or its damaged part. A few of its pixels are the program's
 * own read, unless the guest is there to say.
 */
static bool
may_present(const struct vprof_vrend_recorder *recorder, const struct vrend_resource *resource,
            const struct pipe_box *box)
{
   uint64_t pixels = (uint64_t)(uint32_t)box->width * (uint32_t)box->height;

   return resource->base.bind & VIRGL_BIND_DISPLAY_TARGET &&
          (recorder->core.asked ||
           pixels >= (uint64_t)resource->base.width0 * resource->base.height0 / 64);
}

void
vprof_commands_begin_task(struct vprof_vrend_recorder *recorder, enum vprof_host_task task,
                          const struct vrend_resource *resource,
                          const struct vrend_transfer_info *transfer)
{
   if (recorder->task_depth++)
      return;

   if (!recorder->core.in_submit)
      vprof_recorder_restart(&recorder->core);
   else if (task == VPROF_HOST_COMPILE && !recorder->gl_start.ns)
      vprof_gpu_compile(&recorder->gpu);
   vprof_host_tasked = recorder;
   recorder->task = task;
   recorder->task_start = recorder->core.in_submit ? vprof_host_now() : recorder->core.start;

   if (transfer) {
      recorder->core.record.bytes += transfer_bytes(resource, transfer->box);
      if (task == VPROF_HOST_READBACK && may_present(recorder, resource, transfer->box)) {
         recorder->core.record.flags |= VPROF_COMMAND_PRESENT;
         vprof_frame_guess_read_back(&recorder->guess);
      } else if (task == VPROF_HOST_READBACK) {
         vprof_host_slow_paths_read_back(recorder, resource);
      }
   }
}

void
vprof_commands_end_task(struct vprof_vrend_recorder *recorder)
{
   struct vprof_command_record *record = &recorder->core.record;

   if (--recorder->task_depth)
      return;
   vprof_host_tasked = NULL;

   vprof_host_time now = vprof_host_now();
   uint64_t duration_ns = now.ns - recorder->task_start.ns;
   switch (recorder->task) {
   case VPROF_HOST_COMPILE:
      record->compile_ns += duration_ns;
      break;
   case VPROF_HOST_UPLOAD:
      record->upload_ns += duration_ns;
      break;
   case VPROF_HOST_READBACK:
      record->readback_ns += duration_ns;
      break;
   case VPROF_HOST_FENCE:
      record->gl_ns += duration_ns;
      break;
   case VPROF_HOST_CREATE:
      break;
   }

   if (!recorder->core.in_submit) {
      /* A fence belongs to the submit before it; the rest is placed by its time. */
      if (recorder->task != VPROF_HOST_FENCE)
         record->flags |= VPROF_COMMAND_OUTSIDE;
      vprof_recorder_emit(&recorder->core, OPCODE_FIRST_TASK + recorder->task,
                          recorder->core.end_position, now);
      vprof_stream_commit(&recorder->core.commands);
   }
}

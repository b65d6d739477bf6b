/* SPDX-License-Identifier: MIT */

/* Times the commands of a submit, and the tasks inside and between submits. */

#include "virgl/core/vprof_recorder.h"

#include <inttypes.h>

#include "util/u_format.h"
#include "virgl_hw.h"
#include "virgl_protocol.h"
#include "vrend_debug.h"
#include "vrend_renderer.h"

#include "virgl/core/vprof_context_registry.h"
#include "virgl/core/vprof_host_clock.h"
#include "virgl/core/vprof_machine.h"
#include "vprof_host_stubs.h"

/* A record this long may have waited, which is worth a system call to find out. */
#define LONG_RECORD_NS (100 * VPROF_US)
/* How much is folded into one record when only frames are wanted. */
#define FOLDED_RECORD_NS (1 * VPROF_MS)
#define PROGRAM_BITS     65536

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

/* Starts a record after a stretch that is not the guest's cost. */
static void
restart(struct vprof_recorder *recorder)
{
   recorder->start = vprof_host_now();
   vprof_cpu_mark_advance(&recorder->mark, recorder->start.ns);
}

static void
emit(struct vprof_recorder *recorder, unsigned opcode, uint64_t position, vprof_host_time now)
{
   struct vprof_command_record *record = &recorder->record;

   record->opcode = opcode;
   record->duration_ns = now.ns - recorder->start.ns;
   /* This includes what short records before it lost, but a command that ran keeps some CPU. */
   if (record->duration_ns >= LONG_RECORD_NS)
      record->blocked_ns =
         vprof_min(record->duration_ns - 1, vprof_cpu_mark_advance(&recorder->mark, now.ns));

   recorder->commands.position = position;
   if (record->flags | record->blocked_ns | record->upload_ns | record->readback_ns |
       record->bytes | record->compile_ns | record->estimated_ns | record->links) {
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

/* The stubs are kept by the sub-context, which can be reached only while it is current. */
static void
notice_context(struct vprof_recorder *recorder)
{
   bool current = vprof_recorder_is_current(recorder);

   vprof_gpu_set_current(&recorder->gpu, current);
   if (!current || !recorder->member)
      return;

   vprof_host_stubs_impose(vprof_host_stubs_of(recorder->ctx), recorder->stubs_due);
   if (recorder->stubs != recorder->stubs_due) {
      recorder->stubs = recorder->stubs_due;
      vprof_note_stubs(&recorder->commands, (struct vprof_stubs_record){.stubs = recorder->stubs});
   }
}

static void
follow_frames(struct vprof_recorder *recorder, const struct vprof_tag *tag)
{
   bool guessed = vprof_frame_guess_next_submit(&recorder->outline);
   uint32_t frame = tag ? tag->frame : recorder->frame + (guessed && !recorder->tagged);
   bool new_frame = frame != recorder->frame && recorder->end_position;
   uint64_t overhead_ns;

   recorder->frame = frame;
   if (new_frame && vprof_overhead_end_frame(&recorder->overhead, &overhead_ns))
      vprof_stream_info(&recorder->commands, VPROF_OVERHEAD_KEY, "%" PRIu64, overhead_ns);
   if (new_frame && vprof_recorder_outlines(recorder))
      vprof_note_boundary(&recorder->commands, (struct vprof_boundary_record){0});
   if (recorder->member)
      vprof_registry_follow(recorder, new_frame);
   vprof_frame_guess_restate(&recorder->outline);
}

void
vprof_recorder_begin_submit(struct vprof_recorder *recorder, const struct vprof_tag *tag,
                            uint32_t dwords, uint32_t head_end)
{
   vprof_host_time arrived = vprof_host_now();
   uint32_t frame_before = recorder->frame;

   follow_frames(recorder, tag);

   /* Transfers that did not fit in front of a tagged buffer count as part of it. */
   recorder->transfers_only = recorder->tagged && !tag;
   if (!recorder->transfers_only)
      recorder->submit = tag ? tag->number : recorder->submit + 1;

   uint64_t number = (uint64_t)recorder->submit + recorder->transfers_only;
   recorder->in_submit = true;
   recorder->head_end = recorder->transfers_only ? dwords : head_end;
   recorder->end_position =
      vprof_position(number, recorder->transfers_only ? VPROF_OFFSET_HEAD : VPROF_OFFSET_END);

   struct vprof_host_submit_record record = {
      .dwords = dwords,
      .frame = recorder->frame,
      .tagged = tag != NULL,
      .held_ns = vprof_contention_held_ns(&recorder->tenant),
   };
   if (recorder->frame != frame_before) {
      record.process_cpu_ns = vprof_machine_process_cpu_ns();
      record.reference_ns = vprof_machine_reference_ns();
   }
   recorder->commands.position = vprof_position(number, VPROF_OFFSET_HEAD);
   vprof_put_host_submit(&recorder->commands, arrived, record);
   recorder->overhead.total_ns += vprof_host_now().ns - arrived.ns;
   notice_context(recorder);
   restart(recorder);
}

void
vprof_recorder_end_submit(struct vprof_recorder *recorder)
{
   if (!recorder->transfers_only)
      vprof_gpu_end_submit(&recorder->gpu, recorder->end_position);
   emit(recorder, OPCODE_STATE, recorder->end_position, vprof_host_now());
   recorder->in_submit = false;

   vprof_stream_commit(&recorder->commands);
   vprof_stream_commit(&recorder->samples);
   recorder->overhead.total_ns += vprof_host_now().ns - recorder->start.ns + recorder->gpu.spent_ns;
   recorder->gpu.spent_ns = 0;
}

void
vprof_recorder_collect(struct vprof_recorder *recorder)
{
   vprof_gpu_set_current(&recorder->gpu, true);
   vprof_gpu_set_current(&recorder->gpu, false);
   vprof_stream_commit(&recorder->samples);
}

static bool
switches_context(unsigned opcode)
{
   return opcode == VIRGL_CCMD_SET_SUB_CTX || opcode == VIRGL_CCMD_CREATE_SUB_CTX ||
          opcode == VIRGL_CCMD_DESTROY_SUB_CTX;
}

void
vprof_host_hook_command_begin(struct vprof_recorder *recorder, const uint32_t *command)
{
   unsigned opcode = opcode_of(*command);

   recorder->kind = kinds[opcode];
   recorder->command = command;
   recorder->linked = false;

   switch (recorder->kind) {
   case VPROF_KIND_STATE:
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
}

void
vprof_host_hook_link(struct vprof_recorder *recorder, uint32_t program)
{
   recorder->record.links++;
   recorder->linked = true;
   unused_programs[program % PROGRAM_BITS / 8] |= (uint8_t)(1u << program % 8);
}

void
vprof_host_hook_execute(struct vprof_recorder *recorder, uint32_t program)
{
   uint8_t *byte = &unused_programs[program % PROGRAM_BITS / 8];
   uint8_t bit = (uint8_t)(1u << program % 8);

   recorder->first_use = program ? *byte & bit : recorder->linked;
   *byte &= (uint8_t)~bit;
   if (vprof_recorder_outlines(recorder))
      vprof_frame_guess_execute(&recorder->outline, recorder->ctx, recorder->command, program,
                                &recorder->commands);

   if (recorder->gpu.timing == VPROF_TIMING_SERIAL) {
      /* Waiting for earlier work is the profiler's doing: the record is moved past it. */
      vprof_host_time before = vprof_host_now();
      uint64_t so_far_ns = before.ns - recorder->start.ns;
      vprof_gpu_begin(&recorder->gpu, recorder->kind, recorder->command);
      restart(recorder);
      recorder->start.ns -= so_far_ns;
   } else {
      recorder->record.gl_ns += vprof_gpu_begin(&recorder->gpu, recorder->kind, recorder->command);
   }
   recorder->gl_start = vprof_host_now();
}

/* Drivers put off much of their compiling until a program is first drawn with. */
static void
book_gl_time(struct vprof_recorder *recorder, vprof_host_time now)
{
   uint64_t gl_ns = now.ns - recorder->gl_start.ns;

   if (recorder->first_use) {
      recorder->record.compile_ns += gl_ns;
      recorder->record.estimated_ns += gl_ns;
   } else {
      recorder->record.gl_ns += gl_ns;
   }
}

void
vprof_host_hook_command_end(struct vprof_recorder *recorder, const uint32_t *command,
                            uint32_t end_offset)
{
   unsigned opcode = opcode_of(*command);

   if (recorder->kind == VPROF_KIND_STATE) {
      if (switches_context(opcode))
         notice_context(recorder);
      if (recorder->level < VPROF_LEVEL_ALL)
         return;
   }

   vprof_host_time now = vprof_host_now();
   vprof_host_time gl_start = recorder->gl_start;
   bool serial = recorder->gpu.timing == VPROF_TIMING_SERIAL;
   bool in_head = end_offset <= recorder->head_end;
   uint64_t position = vprof_position(vprof_position_submit(recorder->end_position),
                                      in_head ? VPROF_OFFSET_HEAD : end_offset);

   if (gl_start.ns)
      book_gl_time(recorder, now);
   recorder->gl_start.ns = 0;
   recorder->record.draws += recorder->kind == VPROF_KIND_DRAW;
   if (in_head && recorder->kind == VPROF_KIND_TRANSFER)
      recorder->record.flags |= VPROF_COMMAND_QUEUED;

   if (recorder->level >= VPROF_LEVEL_CALLS || serial ||
       now.ns - recorder->start.ns >= FOLDED_RECORD_NS)
      emit(recorder, opcode, position, now);
   vprof_overhead_count(&recorder->overhead, &vprof_host_clock, now.ns);

   if (gl_start.ns) {
      vprof_gpu_end(&recorder->gpu, position, recorder->first_use ? now : gl_start);
      if (serial)
         restart(recorder);
   }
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

void
vprof_recorder_begin_task(struct vprof_recorder *recorder, enum vprof_host_task task,
                          const struct vrend_resource *resource,
                          const struct vrend_transfer_info *transfer)
{
   if (recorder->task_depth++)
      return;

   if (!recorder->in_submit)
      restart(recorder);
   else if (task == VPROF_HOST_COMPILE && !recorder->gl_start.ns)
      vprof_gpu_compile(&recorder->gpu);
   recorder->task = task;
   recorder->task_start = recorder->in_submit ? vprof_host_now() : recorder->start;

   if (transfer) {
      recorder->record.bytes += transfer_bytes(resource, transfer->box);
      if (task == VPROF_HOST_READBACK && resource->base.bind & VIRGL_BIND_DISPLAY_TARGET) {
         recorder->record.flags |= VPROF_COMMAND_PRESENT;
         vprof_frame_guess_read_back(&recorder->outline);
      }
   }
}

void
vprof_recorder_end_task(struct vprof_recorder *recorder)
{
   struct vprof_command_record *record = &recorder->record;

   if (--recorder->task_depth)
      return;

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

   if (!recorder->in_submit) {
      /* A fence belongs to the submit before it; the rest is placed by its time. */
      if (recorder->task != VPROF_HOST_FENCE)
         record->flags |= VPROF_COMMAND_OUTSIDE;
      emit(recorder, OPCODE_FIRST_TASK + recorder->task, recorder->end_position, now);
      vprof_stream_commit(&recorder->commands);
   }
}

/* SPDX-License-Identifier: MIT */

#include "vprof_frame_guess.h"

#include <string.h>

#include "util/hash_table.h"
#include "util/u_math.h"
#include "virgl_hw.h"
#include "virgl_protocol.h"
#include "vrend_renderer.h"

#define SHOWN (VIRGL_BIND_SCANOUT | VIRGL_BIND_SHARED)

/* After this many, those that are still in use get new numbers. */
#define MAX_NUMBERS 65536

enum kind {
   PROGRAM = 1,
   TARGET,
};

static uint32_t
number_of(struct vprof_frame_guess *guess, enum kind kind, uint32_t name)
{
   uint64_t key = (uint64_t)kind << 32 | name;

   if (!guess->renumbers || !name)
      return name;
   if (!guess->numbers && !(guess->numbers = _mesa_hash_table_u64_create(NULL)))
      return 0;

   uintptr_t number = (uintptr_t)_mesa_hash_table_u64_search(guess->numbers, key);
   if (!number) {
      number = ++guess->number_count;
      if (number % MAX_NUMBERS == 0)
         _mesa_hash_table_u64_clear(guess->numbers);
      /* NOLINTNEXTLINE(performance-no-int-to-ptr): the table holds only pointers */
      _mesa_hash_table_u64_insert(guess->numbers, key, (void *)number);
   }
   return (uint32_t)number;
}

uint32_t
vprof_frame_guess_real_program(struct vprof_frame_guess *guess, struct vprof_vrend_state state,
                               uint32_t program)
{
   uint64_t key = (uintptr_t)state.vertex_tokens * UINT64_C(0x9e3779b97f4a7c15) +
                  (uintptr_t)state.fragment_tokens;

   if (!guess->programs && !(guess->programs = _mesa_hash_table_u64_create(NULL)))
      return program;

   uintptr_t first = (uintptr_t)_mesa_hash_table_u64_search(guess->programs, key);
   if (!first && program && guess->program_count < MAX_NUMBERS) {
      guess->program_count++;
      /* NOLINTNEXTLINE(performance-no-int-to-ptr): the table holds only pointers */
      _mesa_hash_table_u64_insert(guess->programs, key, (void *)(uintptr_t)program);
   }
   return first ? (uint32_t)first : program;
}

void
vprof_frame_guess_finish(struct vprof_frame_guess *guess)
{
   _mesa_hash_table_u64_destroy(guess->programs, NULL);
   _mesa_hash_table_u64_destroy(guess->numbers, NULL);
}

static void
draw_to(struct vprof_frame_guess *guess, const struct vrend_resource *resource, bool clears)
{
   if (!resource || !(resource->base.bind & SHOWN) || guess->reads_back)
      return;

   if (guess->window && (resource != guess->window || (clears && !guess->drew_window)))
      guess->turns = guess->frame_ended = true;
   guess->frame_ended |= !guess->turns;
   guess->window = resource;
   guess->drew_window = true;
}

static void
note_target(struct vprof_frame_guess *guess, const struct vrend_resource *resource, unsigned level,
            struct vprof_stream *out)
{
   struct vprof_target_record target = {
      .name = resource->base.bind & (SHOWN | VIRGL_BIND_DISPLAY_TARGET) ? 0 : resource->gl_id,
      .width = u_minify(resource->base.width0, vprof_min(level, 31)),
      .height = u_minify(resource->base.height0, vprof_min(level, 31)),
   };

   if (!guess->has_target || memcmp(&target, &guess->target, sizeof(target)) != 0) {
      struct vprof_target_record noted = target;

      noted.name = number_of(guess, TARGET, (uint32_t)target.name);
      vprof_note_target(out, noted);
   }
   guess->target = target;
   guess->has_target = true;
}

void
vprof_frame_guess_execute(struct vprof_frame_guess *guess, struct vrend_context *ctx,
                          const uint32_t *command, uint32_t program, struct vprof_stream *out)
{
   uint32_t opcode = *command & 0xff, length = *command >> 16;
   bool draws = opcode == VIRGL_CCMD_DRAW_VBO, clears = opcode == VIRGL_CCMD_CLEAR;
   unsigned level;

   if (draws || opcode == VIRGL_CCMD_LAUNCH_GRID) {
      if (!guess->has_program || guess->program != program)
         vprof_note_program(
            out, (struct vprof_program_record){.name = number_of(guess, PROGRAM, program)});
      guess->program = program;
      guess->has_program = true;
   }

   const struct vrend_resource *target =
      draws || clears ? vrend_profiler_target(ctx, &level) : NULL;
   if (target) {
      note_target(guess, target, level, out);
      draw_to(guess, target,
              clears && length >= VIRGL_OBJ_CLEAR_BUFFERS &&
                 command[VIRGL_OBJ_CLEAR_BUFFERS] & PIPE_CLEAR_COLOR0);
   } else if (opcode == VIRGL_CCMD_BLIT && length >= VIRGL_CMD_BLIT_DST_RES_HANDLE) {
      draw_to(guess,
              vrend_renderer_ctx_res_lookup(ctx, (int)command[VIRGL_CMD_BLIT_DST_RES_HANDLE]),
              false);
   }
}

void
vprof_frame_guess_read_back(struct vprof_frame_guess *guess)
{
   guess->reads_back = guess->frame_ended = true;
}

bool
vprof_frame_guess_next_submit(struct vprof_frame_guess *guess)
{
   bool ended = guess->frame_ended;

   guess->frame_ended = guess->drew_window = guess->has_program = guess->has_target = false;
   return ended;
}

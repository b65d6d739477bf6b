/* SPDX-License-Identifier: MIT */

/* What the host can tell of a context without its help: programs, targets and frames.
 *
 * Over vtest a frame ends when the window is read back. Over virtio-gpu the
 * renderer never hears of a swap. There a frame ends with the submit that turns
 * to another window buffer, or clears one again; and for a program that has done
 * neither, with each submit that draws to a window.
 */

#ifndef VPROF_FRAME_GUESS_H
#define VPROF_FRAME_GUESS_H

#include "common/record/vprof_stream.h"
#include "vprof_host_hooks.h"

/* Starts as zeros. */
struct vprof_frame_guess {
   /* GL hands out one series of names to all contexts, so gaps would show what the others made. */
   bool renumbers;
   struct hash_table_u64 *numbers; /* by kind and name, or NULL */
   uint32_t number_count;
   struct hash_table_u64 *programs; /* by their shaders, or NULL */
   uint32_t program_count;

   /* As last recorded. */
   bool has_program, has_target;
   uint32_t program;
   struct vprof_target_record target;

   const void *window; /* the last that was drawn to; only ever compared */
   bool drew_window;   /* in this submit */
   bool turns;         /* it has been seen to */
   bool reads_back;
   bool frame_ended;
};

void vprof_frame_guess_finish(struct vprof_frame_guess *guess);

/* A stub links another program. This gives the one that these shaders were first drawn with. */
uint32_t vprof_frame_guess_real_program(struct vprof_frame_guess *guess,
                                        struct vprof_vrend_state state, uint32_t program);
/* A command is about to reach GL. The program is 0 if it has none that is known. */
void vprof_frame_guess_execute(struct vprof_frame_guess *guess, struct vrend_context *ctx,
                               const uint32_t *command, uint32_t program, struct vprof_stream *out);
void vprof_frame_guess_read_back(struct vprof_frame_guess *guess);
/* Returns true if the last submit ended a frame. Each submit states its program and target anew. */
bool vprof_frame_guess_next_submit(struct vprof_frame_guess *guess);

#endif

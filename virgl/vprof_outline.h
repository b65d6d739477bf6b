/* SPDX-License-Identifier: MIT */

/* What the host can tell of a context without its help: programs, targets and frames.
 *
 * Over vtest a frame ends when the window is read back. Over virtio-gpu the
 * renderer never hears of a swap. There a frame ends with the submit that turns
 * to another window buffer, or clears one again; and for a program that has done
 * neither, with each submit that draws to a window.
 */

#ifndef VPROF_OUTLINE_H
#define VPROF_OUTLINE_H

#include "common/vprof_stream.h"
#include "vprof_host_hooks.h"

/* Starts as zeros. */
struct vprof_outline {
   /* GL hands out one series of names to all contexts, so gaps would show what the others made. */
   bool renumbers;
   struct hash_table_u64 *numbers; /* by kind and name, or NULL */
   uint32_t number_count;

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

void vprof_outline_finish(struct vprof_outline *outline);

/* A command is about to reach GL. The program is 0 if it has none that is known. */
void vprof_outline_execute(struct vprof_outline *outline, struct vrend_context *ctx,
                           const uint32_t *command, uint32_t program, struct vprof_stream *out);
void vprof_outline_read_back(struct vprof_outline *outline);
/* Returns true if the last submit ended a frame. */
bool vprof_outline_next_submit(struct vprof_outline *outline);

static inline void
vprof_outline_restate(struct vprof_outline *outline)
{
   outline->has_program = outline->has_target = false;
}

#endif

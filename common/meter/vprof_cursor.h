/* SPDX-License-Identifier: MIT */

/* Walks one lane's records, which come in pieces: a file's chunks, or blocks held in memory. */

#ifndef VPROF_CURSOR_H
#define VPROF_CURSOR_H

#include "common/format/vprof_run.h"

struct vprof_cursor {
   bool ended;
   struct vprof_record record; /* the current one, until the next step */
   struct vprof_decoder decoder;

   /* Steps to the first record after this piece, and sets `ended`. */
   void (*leave_piece)(struct vprof_cursor *cursor);
   void (*release)(void *place); /* or NULL */
   void *place;                  /* those functions' own */
};

void vprof_cursor_step(struct vprof_cursor *cursor);
void vprof_cursor_finish(struct vprof_cursor *cursor);

#endif

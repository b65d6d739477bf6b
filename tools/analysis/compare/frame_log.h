/* SPDX-License-Identifier: MIT */

/* The file in which the frame timer notes when frames end. It and the command both map it. */

#ifndef VPROF_FRAME_LOG_H
#define VPROF_FRAME_LOG_H

#include <stdatomic.h>
#include <stdint.h>

#define VPROF_FRAME_LOG_VARIABLE "VIRGLPROF_FRAME_LOG"
#define VPROF_FRAME_LOG_ENDS     (1u << 21)

struct vprof_frame_end {
   uint64_t time_ns; /* monotonic */
   uint64_t cpu_ns;  /* of the thread */
   uint32_t frame_on;
   _Atomic uint32_t thread; /* written last, and never 0 */
};

/* What the frames are drawn on. The texts may lack their NUL in the file. */
struct vprof_drawn_on {
   char renderer[128], version[128];
   int32_t viewport[4];
};

struct vprof_frame_log {
   _Atomic uint32_t events; /* a bit for each enum vprof_frame_on that is noted */
   uint32_t waits;          /* for the GPU, at the end of each frame */
   _Atomic uint64_t count;  /* it goes on past the room for them */
   struct vprof_drawn_on drawn_on;
   struct vprof_frame_end ends[VPROF_FRAME_LOG_ENDS];
};

#endif

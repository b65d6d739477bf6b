/* SPDX-License-Identifier: MIT */

/* A running context's figures: the last few frames for the HUD, and running sums for `top`. */

#ifndef VPROF_BOARD_H
#define VPROF_BOARD_H

#include <pthread.h>

#include "common/vprof_options.h"
#include "vprof_figures.h"

#define VPROF_BOARD_FRAMES   16
#define VPROF_BOARD_PROGRAMS 256
#define VPROF_BOARD_LABEL    40

struct vprof_board_sums {
   uint64_t frames, draws, submits, upload_bytes, readback_bytes;
   struct vprof_budget budget;
   uint64_t host_frames, links;
   struct vprof_host_cost host;
   uint64_t gpu_frames, gpu_ns;
};

/* X(key, member), for all but the budget's shares. A reader takes differences between readings. */
#define VPROF_BOARD_SUMS(X)                  \
   X("frames", frames)                       \
   X("draws", draws)                         \
   X("submits", submits)                     \
   X("upload_bytes", upload_bytes)           \
   X("readback_bytes", readback_bytes)       \
   X("frame_ns", budget.frame_ns)            \
   X("app_ns", budget.guest.app_ns)          \
   X("idle_ns", budget.guest.idle_ns)        \
   X("driver_ns", budget.guest.driver_ns)    \
   X("wait_ns", budget.guest.wait_ns)        \
   X("present_ns", budget.guest.present_ns)  \
   X("host_frames", host_frames)             \
   X("links", links)                         \
   X("host_decode_ns", host.decode_ns)       \
   X("host_gl_driver_ns", host.gl_driver_ns) \
   X("host_compile_ns", host.compile_ns)     \
   X("host_upload_ns", host.upload_ns)       \
   X("host_readback_ns", host.readback_ns)   \
   X("host_blocked_ns", host.blocked_ns)     \
   X("gpu_frames", gpu_frames)               \
   X("gpu_ns", gpu_ns)

struct vprof_board_program {
   uint64_t name, hash;
   uint64_t draws, guest_ns, host_ns, gpu_ns;
   char label[VPROF_BOARD_LABEL];
};

struct vprof_board {
   /* Held only for a moment, since the program's own thread takes it. */
   pthread_mutex_t recent_lock;
   struct vprof_figures recent[VPROF_BOARD_FRAMES];
   uint64_t recent_count;

   /* Held while a frame is added up. */
   pthread_mutex_t sums_lock;
   struct vprof_board_sums sums;
   enum vprof_timing timing;
   struct vprof_board_program programs[VPROF_BOARD_PROGRAMS];
   unsigned program_count;
   uint64_t clearings; /* of the programs, because there was no more room */
};

struct vprof_board *vprof_board_create(void);
void vprof_board_destroy(struct vprof_board *board);

/* These two need the lock on the sums. A program's place holds until the next is asked for. */
struct vprof_board_program *vprof_board_program(struct vprof_board *board, uint64_t name,
                                                uint64_t hash);
void vprof_board_add(struct vprof_board *board, const struct vprof_figures *frame);

/* Gives the newest frame that is no later than this one, or else the oldest. False if none. */
bool vprof_board_find(struct vprof_board *board, uint64_t number, struct vprof_figures *frame);

#endif

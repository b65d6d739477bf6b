/* SPDX-License-Identifier: MIT */

/* Switches stubs in short blocks of frames, for `diagnose` and `shaders`.
 *
 * A round is one block of each arm. Arms that are to be compared are neighbours, so that a
 * moving scene cancels out, and chance decides from which end a round begins. The schedule runs
 * inside the program, so a switch lands on its very frame at any frame rate.
 * It lives in a small file that the command and the program both map. Unlike a
 * message, what is written there is not lost if the program crashes the moment
 * after, and every process and context of the program sees the same stubs.
 */

#ifndef VPROF_EXPERIMENT_H
#define VPROF_EXPERIMENT_H

#include <stdatomic.h>
#include <stdbool.h>

#include "vprof_stubs.h"

#define VPROF_EXPERIMENT_MAGIC UINT32_C(0x34585056) /* "VPX4" */
#define VPROF_MAX_ARMS         20

/* What the program has been seen to do, above the bits of stubs that had something to remove. */
enum vprof_seen {
   VPROF_SEEN_AMPLIFIED = 1 << VPROF_STUB_BITS, /* a draw had tessellation or a geometry shader */
   VPROF_SEEN_SELECTED = 2 << VPROF_STUB_BITS,  /* the stubs were meant for a draw */
   VPROF_SEEN_FOLLOWER = 4 << VPROF_STUB_BITS,  /* a context ended frames while another led */
   VPROF_SEEN_WRITES = 8 << VPROF_STUB_BITS, /* a fragment shader wrote memory, which stubs keep */
};

/* Without those that have had nothing to remove. */
static inline uint32_t
vprof_stubs_that_apply(uint32_t stubs, uint32_t seen)
{
   return stubs & (~(VPROF_OPTIONAL_STUBS | VPROF_ALL_FIXES) | seen);
}

/* Whether each frame is made to wait for the GPU. Nothing else keeps a program with such frames
 * from running many blocks ahead of the host.
 */
static inline bool
vprof_experiment_paces(enum vprof_frame_on frame_on, bool off_screen)
{
   return off_screen || frame_on == VPROF_FRAME_ON_FLUSH || frame_on == VPROF_FRAME_ON_MARKER;
}

/* Every field has 32 bits, so that 32-bit programs lay it out the same. */
struct vprof_plan {
   uint32_t seed;
   /* A block lasts at least this long, within these numbers of frames. It has
    * the least number only if that takes ten times as long.
    */
   uint32_t block_ms, min_frames, max_frames;
   uint32_t context; /* the only one that may lead, plus one; or 0 */
   uint32_t arm_count;
   uint32_t arms[VPROF_MAX_ARMS];  /* sets of stubs */
   uint32_t order[VPROF_MAX_ARMS]; /* their numbers */
   uint32_t counting_arm; /* in which the host counts pixels, in some rounds; or 0 for none */
   uint32_t withheld;     /* an arm with one of these stubs is never run */
};

struct vprof_experiment {
   /* Written by the command. */
   uint32_t magic;
   struct vprof_plan plan;
   _Atomic uint32_t running;

   /* Written by the program. */
   _Atomic uint32_t block; /* in force: its round times VPROF_MAX_ARMS, plus its arm; or 0 */
   _Atomic uint32_t seen;
   _Atomic uint32_t next_block;
   _Atomic uint32_t leader; /* the context whose frames are counted, or 0 */
   _Atomic uint32_t leader_seen_ms;
   _Atomic uint32_t leader_frames;
};

struct vprof_block {
   uint32_t round; /* counts from 1, and is 0 while there is no block */
   uint32_t arm;
   uint32_t stubs;
};

/* One context's part in the schedule. The caller sets the first two, and the rest start as 0. */
struct vprof_participant {
   uint32_t id; /* not 0 */
   uint32_t context;

   uint32_t frames, start_ms;          /* of its block, while it leads */
   uint32_t extra_frames;              /* that the block is given */
   uint32_t own_frames, leader_frames; /* for comparing their rates, while it does not */
};

/* Returns NULL, with errno set, unless the file holds a sound plan. */
struct vprof_experiment *vprof_experiment_map(const char *path);
struct vprof_experiment *vprof_experiment_map_fd(int fd);
void vprof_experiment_unmap(struct vprof_experiment *experiment);

struct vprof_block vprof_experiment_block(const struct vprof_experiment *experiment);

/* Says that a context has ended a frame. If it leads, the next block begins when that is due.
 * The first to end a frame leads, until it resigns, falls silent, or another is much quicker.
 */
void vprof_experiment_step(struct vprof_experiment *experiment,
                           struct vprof_participant *participant, uint32_t now_ms);
/* Switches the stubs off, if this context leads. */
void vprof_experiment_resign(struct vprof_experiment *experiment,
                             const struct vprof_participant *participant);

#endif

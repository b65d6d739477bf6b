/* SPDX-License-Identifier: MIT */

/* Switches stubs in short shuffled blocks of frames, for `diagnose` and `shaders`.
 *
 * A round is one block of each arm, in an order drawn afresh. The schedule runs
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

#define VPROF_EXPERIMENT_MAGIC UINT32_C(0x31585056) /* "VPX1" */
#define VPROF_MAX_ARMS         12

/* An arm of only these is passed over until the program has given it something to remove. */
#define VPROF_OPTIONAL_STUBS (VPROF_STUB_HOST_DRAWS | VPROF_STUB_TEXTURES | VPROF_STUB_LIGHTS)
/* Beside those in `seen`: the fragment stub had to keep part of a shader. */
#define VPROF_SEEN_PARTLY_STUBBED (UINT32_C(1) << 31)

/* Every field has 32 bits, so that 32-bit programs lay it out the same. */
struct vprof_plan {
   uint32_t seed;
   /* A block lasts at least this long, within these numbers of frames. It has
    * the least number only if that takes ten times as long.
    */
   uint32_t block_ms, min_frames, max_frames;
   /* For a program that nothing else keeps from running many blocks ahead of the host. */
   uint32_t finish_each_frame;
   uint32_t arm_count;
   uint32_t arms[VPROF_MAX_ARMS]; /* sets of stubs */
};

struct vprof_experiment {
   /* Written by the command. */
   uint32_t magic;
   struct vprof_plan plan;
   _Atomic uint32_t running;

   /* Written by the program. */
   _Atomic uint32_t stubs; /* in force */
   _Atomic uint32_t seen;
   _Atomic uint32_t next_block;
   _Atomic uint32_t leader; /* the context whose frames are counted, or 0 */
   _Atomic uint32_t leader_seen_ms;
};

/* One context's place in the schedule. All zeros while it does not lead. */
struct vprof_block {
   uint32_t round; /* counts from 1 */
   uint32_t arm;
   uint32_t frames;
   uint32_t start_ms;
};

/* Returns NULL, with errno set, unless the file holds a sound plan. */
struct vprof_experiment *vprof_experiment_map(const char *path);
void vprof_experiment_unmap(struct vprof_experiment *experiment);

/* Says that a context has ended a frame, and moves it to its next block when that is due.
 * The first context to do so leads, until it resigns or falls silent. `id` is not 0.
 */
void vprof_experiment_step(struct vprof_experiment *experiment, uint32_t id, uint32_t now_ms,
                           struct vprof_block *block);
/* Switches the stubs off, if this context leads. */
void vprof_experiment_resign(struct vprof_experiment *experiment, uint32_t id,
                             struct vprof_block *block);

#endif

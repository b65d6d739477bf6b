/* SPDX-License-Identifier: MIT */

/* Knows whether a draw is the first with its program and its state.
 *
 * Drivers compile a variant of a shader for the blending, formats and samplers that it meets, and
 * do so inside the draw. Objects that come and go with each texture count only by their format.
 */

#ifndef VPROF_FIRST_DRAWS_H
#define VPROF_FIRST_DRAWS_H

#include <stdbool.h>
#include <stdint.h>

#define VPROF_STATE_SLOTS  32
#define VPROF_FORMAT_SLOTS 4096
#define VPROF_SIZE_SLOTS   4096
#define VPROF_SEEN_BITS    (1 << 18)

/* One context's. It starts as zeros. Its tables are small, so it may take new state for old. */
struct vprof_first_draws {
   uint32_t key;                      /* the sum of the slots */
   uint64_t last_sort, last_least_ns; /* the last draw's state, program and size; and least time */
   uint32_t slots[VPROF_STATE_SLOTS];
   uint16_t formats[VPROF_FORMAT_SLOTS]; /* of views and surfaces, by handle */
   uint32_t least_us[VPROF_SIZE_SLOTS];  /* of draws, by program and size; plus 1 */
   uint8_t seen[VPROF_SEEN_BITS / 8];
};

/* Takes a state command, whose length the renderer has checked against its buffer. */
void vprof_first_draws_follow(struct vprof_first_draws *draws, const uint32_t *command);
/* Takes a draw that the renderer has accepted, and its time in the driver. Returns true if there
 * has been no such draw before, and it took as long as only a compile would make it.
 */
bool vprof_first_draws_add(struct vprof_first_draws *draws, const uint32_t *command,
                           uint32_t program, uint64_t gl_ns);

#endif

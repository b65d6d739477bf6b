/* SPDX-License-Identifier: MIT */

/* Who has the renderer's one thread, and whose fences it has yet to signal.
 *
 * A context is told only of the unbroken stretch of others' work that ends as
 * its own turn comes: that is what held it up, and it could time that itself.
 */

#ifndef VPROF_CONTENTION_H
#define VPROF_CONTENTION_H

#include <stdbool.h>
#include <stdint.h>

/* One context's. It starts as zeros. */
struct vprof_contender {
   bool sees_others;
   uint64_t seen_ns; /* the renderer's busy time, when it last did this one's work */
   uint64_t first_fence, last_fence; /* outstanding, or 0 */
};

/* Around any context's work. They may nest. The contender is NULL for one that is not recorded. */
void vprof_contention_enter(void);
void vprof_contention_leave(struct vprof_contender *contender);
void vprof_contention_forget(const struct vprof_contender *contender);

/* How long others have held the renderer just now. 0 unless the contender sees others. */
uint64_t vprof_contention_held_ns(struct vprof_contender *contender);

/* Numbers a new fence, which is taken to be for the work just before it. */
uint64_t vprof_contention_add_fence(void);
/* Fences are signalled in order. Returns true if the contender was waiting for any up to this one.
 */
bool vprof_contender_retire(struct vprof_contender *contender, uint64_t fence);

#endif

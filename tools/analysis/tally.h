/* SPDX-License-Identifier: MIT */

/* Sums calls or passes by a key. */

#ifndef VPROF_TALLY_H
#define VPROF_TALLY_H

#include "model/walk.h"

struct vprof_totals {
   uint64_t calls, draws, bytes;
   uint64_t guest_ns, wait_ns, host_ns, gpu_ns;
   struct vprof_counts counts;
};

#define VPROF_NO_TOTALS               \
   ((struct vprof_totals){0,          \
                          0,          \
                          VPROF_NONE, \
                          VPROF_NONE, \
                          VPROF_NONE, \
                          VPROF_NONE, \
                          VPROF_NONE, \
                          {VPROF_NONE, VPROF_NONE, VPROF_NONE}})

struct vprof_totals vprof_totals_of(const struct vprof_call *call);
void vprof_totals_add(struct vprof_totals *sum, const struct vprof_totals *part);

/* The texts are interned, and compared by address. */
struct vprof_key {
   uint64_t number;
   const char *texts[2];
};

struct vprof_entry {
   struct vprof_key key;
   struct vprof_totals totals;
   unsigned index;    /* in order of appearance, for what a caller keeps beside it */
   const char *label; /* the last one seen */
   uint64_t program;  /* its number, where the key is its hash */

   /* The cost without its most expensive frame, or VPROF_NONE if there is no other. GPU times are
    * ranked by it, so that a spike that is too small to be rejected cannot reorder them.
    */
   uint64_t steady_ns;
   uint64_t cost_ns;

   /* For stalls. */
   enum vprof_cause cause;
   struct vprof_overlap during_wait;
   const char *stack;
   uint64_t stack_wait_ns;

   uint64_t frame, frame_cost_ns, peak_ns;
};

struct vprof_tally {
   GHashTable *by_key;
   GPtrArray *entries;
   struct vprof_entry *last;
   bool steady; /* it is ranked by steady_ns */
};

void vprof_tally_init(struct vprof_tally *tally);
void vprof_tally_finish(struct vprof_tally *tally);

/* Adds an empty entry if there is none. */
struct vprof_entry *vprof_tally_find(struct vprof_tally *tally, const struct vprof_key *key);
struct vprof_entry *vprof_tally_add(struct vprof_tally *tally, const struct vprof_key *key,
                                    const struct vprof_totals *totals, uint64_t frame,
                                    uint64_t cost_ns);
struct vprof_entry *vprof_tally_add_call(struct vprof_tally *tally, const struct vprof_key *key,
                                         const struct vprof_call *call, uint64_t cost_ns);
/* If the call has a program. It goes by name and hash, because GL reuses names. */
void vprof_tally_add_program(struct vprof_tally *tally, const struct vprof_call *call,
                             uint64_t cost_ns);
/* Puts the most expensive entries first. A steady ranking needs two frames or more. */
void vprof_tally_rank(struct vprof_tally *tally, bool steady);
/* The cost that the entry is ranked by, for one of so many frames. */
uint64_t vprof_tally_mean_ns(const struct vprof_tally *tally, const struct vprof_entry *entry,
                             uint64_t frames);

#endif

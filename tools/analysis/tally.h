/* SPDX-License-Identifier: MIT */

/* Sums calls or passes by a key. */

#ifndef VPROF_TALLY_H
#define VPROF_TALLY_H

#include "model/walk.h"

struct vprof_totals {
   uint64_t calls, draws, bytes;
   uint64_t guest_ns, wait_ns, host_ns, gpu_ns;
   struct vprof_counts counts;
   uint64_t guest_compile_ns, host_compile_ns; /* the parts of guest_ns and host_ns */
};

#define VPROF_NO_TOTALS                           \
   ((struct vprof_totals){.bytes = VPROF_NONE,    \
                          .guest_ns = VPROF_NONE, \
                          .wait_ns = VPROF_NONE,  \
                          .host_ns = VPROF_NONE,  \
                          .gpu_ns = VPROF_NONE,   \
                          .counts = {VPROF_NONE, VPROF_NONE, VPROF_NONE}})

struct vprof_totals vprof_totals_of(const struct vprof_call *call);
void vprof_totals_add(struct vprof_totals *sum, const struct vprof_totals *part);

/* On both sides. */
static inline uint64_t
vprof_totals_compile_ns(const struct vprof_totals *totals)
{
   return totals->guest_compile_ns + totals->host_compile_ns;
}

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
   const char *stack;
   uint64_t stack_wait_ns;
   uint64_t other_waits; /* that it has taken in, of other causes */

   uint64_t frames; /* that it has a cost in */
   uint64_t frame, frame_cost_ns, peak_ns;
};

struct vprof_tally {
   GHashTable *by_key;
   GPtrArray *entries;
   struct vprof_entry *last;
   bool steady; /* it is ranked by steady_ns */

   /* If the owner sets it, this is told of all that is added. */
   void (*watch)(void *data, const struct vprof_entry *entry, const struct vprof_totals *totals,
                 uint64_t frame);
   void *watch_data;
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
/* Those come last, once it has been ranked. */
void vprof_tally_drop_costless(struct vprof_tally *tally);
/* The cost that the entry is ranked by, for one of so many frames. */
uint64_t vprof_tally_mean_ns(const struct vprof_tally *tally, const struct vprof_entry *entry,
                             uint64_t frames);

/* Keeps the choice that has the majority of the time, if one has. NULL is no choice. */
const void *vprof_vote(const void *leader, uint64_t *lead_ns, const void *choice, uint64_t ns);

#endif

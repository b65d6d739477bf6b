/* SPDX-License-Identifier: MIT */

/* The guest contexts that the host's control socket can address, and what it has ordered for them.
 *
 * The control thread never touches a recorder. It leaves orders here, and each
 * context follows them on the renderer's thread, at its next frame. Neither
 * holds the lock across anything slow.
 */

#ifndef VPROF_CONTEXT_REGISTRY_H
#define VPROF_CONTEXT_REGISTRY_H

#include <limits.h>

#include "util/list.h"

#include "common/control/vprof_closing.h"
#include "vprof_host_live_stats.h"

/* A context that has sent nothing for this long is not waited for. */
#define VPROF_IDLE_NS (1 * VPROF_S)

struct vprof_recorder;
struct vrend_context;

struct vprof_stub_order {
   uint32_t stubs;
   const void *holder; /* whose lease they are under, or NULL */
   uint32_t unleased;  /* what is left when that ends */
};

struct vprof_registry_entry {
   struct list_head link;
   const struct vrend_context *ctx; /* only ever compared */
   uint32_t sub_context;
   uint64_t number;
   char name[64];

   uint64_t frames, last_frame_ns, last_submit_ns;
   struct vprof_stub_order order;
   uint32_t obeyed;                      /* the generation */
   struct vprof_host_live_stats *scorer; /* while it is watched */

   struct vprof_writer *own_writer; /* VIRGLPROF_HOST_OUTPUT's, while it is recorded there */
   uint64_t own_frames;

   /* Its part in the capture. */
   struct vprof_source *source;
   uint64_t frames_captured;
   uint64_t last_position; /* once its commands have ended, and only GPU times are due */
   bool has_been_captured;
   bool number_is_used; /* by one of its recorders, so that a later one must go by its own */
};

struct vprof_host_capture {
   struct vprof_writer *writer; /* NULL once it is over; the rest then says how it went */
   char path[PATH_MAX];
   uint64_t context; /* or VPROF_NONE for all */
   uint64_t count, frames;
   const void *holder;
   uint64_t deadline_ns; /* for the contexts to leave it; 0 until it is ending */
   struct vprof_closing closing;
};

extern struct vprof_registry {
   struct list_head members;
   uint32_t generation;
   struct vprof_stub_order newcomers;
   bool watched;
   struct vprof_host_capture capture;
} vprof_registry;

void vprof_registry_lock(void);
void vprof_registry_unlock(void);

/* For the renderer's thread. These take the lock. */

/* A context keeps its place from one recorder to the next. NULL if there is no room. */
struct vprof_registry_entry *vprof_registry_join(const struct vprof_recorder *recorder);
void vprof_registry_follow(struct vprof_recorder *recorder, bool new_frame);
void vprof_registry_score(struct vprof_registry_entry *member, const uint8_t *block, uint32_t size);
/* Returns false if the block was due in the capture, and did not fit. */
bool vprof_registry_deliver(struct vprof_registry_entry *member, enum vprof_lane lane,
                            const uint8_t *block, uint32_t size);
/* Its recorder has ended. */
void vprof_registry_rest(struct vprof_registry_entry *member);
/* Removes one sub-context, or with NULL all of the context's. */
void vprof_registry_leave(const struct vrend_context *ctx, const uint32_t *sub_context);

/* For the control thread. These need the lock. */

static inline bool
vprof_registry_entry_is(const struct vprof_registry_entry *member, uint64_t context)
{
   return context == VPROF_NONE || member->number == context;
}

void vprof_registry_end_capture(uint64_t patience_ns);
/* Closes the capture when the time has come. Returns true while that is pending. */
bool vprof_registry_tick(void);

#endif

/* SPDX-License-Identifier: MIT */

/* The process's GL contexts, as other threads may see them. */

#ifndef VPROF_CONTEXT_INFO_H
#define VPROF_CONTEXT_INFO_H

#include <pthread.h>
#include <stdatomic.h>

#include "util/list.h"

#include "common/format/vprof_records.h"

#define VPROF_MAX_COMMAND_LINE (VPROF_MAX_TEXT / 2)

struct vprof_context_info {
   struct list_head link;
   uint64_t id;
   unsigned index; /* in the order that they were made */
   const char *api, *transport;
   char renderer[128];
   bool maps_persistently;
   uint32_t slow_debug_flags; /* a bit for each enum vprof_debug_flag */
   const void *share_group;   /* only ever compared */

   _Atomic uint64_t frames, last_frame_ns;
   _Atomic uint32_t generation;      /* of the desired state that is in effect */
   _Atomic uint32_t boundaries_seen; /* a bit for each kind that was not the chosen one */
   _Atomic(const struct vprof_recording *) recording; /* that it has joined; only ever compared */
   _Atomic(struct vprof_live_stats *) live_stats;     /* NULL until its frames are first metered */
};

/* Guards the list, and all of control/. It is never held while waiting for a frame or a client. */
extern pthread_mutex_t vprof_process_mutex;
extern struct list_head vprof_process_contexts;

#define vprof_for_each_context(info) \
   list_for_each_entry (struct vprof_context_info, info, &vprof_process_contexts, link)

void vprof_process_lock(void);
void vprof_process_unlock(void);
bool vprof_process_command(char command[VPROF_MAX_COMMAND_LINE]);

#endif

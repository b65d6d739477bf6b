/* SPDX-License-Identifier: MIT */

/* One stretch of recording, which each of a process's contexts joins and leaves for itself.
 *
 * It can outlive its file, since a context that never runs again never leaves.
 *
 * For the HUD and `top` with no capture, there is one that has no file.
 */

#ifndef VPROF_RECORDING_H
#define VPROF_RECORDING_H

#include <limits.h>
#include <stdatomic.h>

#include "common/record/vprof_writer.h"
#include "vprof_settings.h"

/* A context joins the first of these that there is. */
enum vprof_role {
   VPROF_ROLE_EXPERIMENT = VPROF_SLOT_EXPERIMENT,
   VPROF_ROLE_CAPTURE = VPROF_SLOT_CAPTURE,
   VPROF_ROLE_LIVE = VPROF_SLOT_COUNT, /* has no file: it only feeds the HUD and `top` */
   VPROF_ROLE_COUNT,
};

struct vprof_recording {
   atomic_uint references;
   enum vprof_role role;
   struct vprof_record_options options;
   struct vprof_writer *writer;
   uint64_t salt;                       /* gives a context another stream id in each file */
   struct vprof_experiment *experiment; /* its own, or NULL */
   char path[PATH_MAX];

   atomic_bool ending;      /* contexts are to leave */
   atomic_bool left;        /* and one has */
   _Atomic uint64_t frames; /* the most that any has recorded */

   pthread_mutex_t stored_lock;
   struct hash_table_u64 *stored; /* the contents that the file has, or NULL */
   unsigned stored_count;
};

/* Takes the descriptor. Warns and returns NULL on failure. */
struct vprof_recording *vprof_recording_create(enum vprof_role role,
                                               const struct vprof_record_options *options,
                                               const struct vprof_destination *destination);

/* Each accepts NULL. The writer must be closed before the last reference goes. */
struct vprof_recording *vprof_recording_hold(struct vprof_recording *recording);
void vprof_recording_release(struct vprof_recording *recording);

bool vprof_recording_takes(struct vprof_recording *recording, uint64_t frame);
/* Says how many frames a context has now recorded, which may end the recording. */
void vprof_recording_count(struct vprof_recording *recording, uint64_t frames);

#endif

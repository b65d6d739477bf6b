/* SPDX-License-Identifier: MIT */

/* Starts and ends a process's recordings, and gives its contexts their orders.
 *
 * The environment's wishes come through here as well as the control socket's.
 * Every function needs the process's lock.
 */

#ifndef VPROF_CONTROLLER_H
#define VPROF_CONTROLLER_H

#include "gallium/core/vprof_desired_state.h"

struct vprof_context;

/* How the last capture ended. */
struct vprof_outcome {
   char path[PATH_MAX]; /* empty if there has been none */
   uint64_t frames;
   int error;
   bool undrained;
};

struct vprof_start {
   enum vprof_role role;
   struct vprof_record_options terms;
   uint32_t contents; /* for as long as a capture lasts */
   int fd;            /* becomes the director's if it starts; -1 for VIRGLPROF_OUTPUT's file */
   const char *path;  /* only a name for it */
   struct vprof_experiment *experiment; /* likewise the director's */
   uint64_t only_program;               /* for that */
   const void *holder;                  /* it ends when this client goes; or NULL */
};

void vprof_controller_init(bool forked);
/* Tells the open captures of a new context. */
void vprof_controller_introduce(const struct vprof_context *ctx);
/* Ends every file, waiting a bounded time for the disk. */
void vprof_controller_finish(void);
bool vprof_controller_has_finished(void);
/* For a forked child, which has the descriptors but none of the threads. */
void vprof_controller_abandon(void);

/* Each returns why it cannot be done now, or NULL. */
const char *vprof_controller_may_start(enum vprof_role role);
const char *vprof_controller_start(const struct vprof_start *start);
/* With a holder, the stubs last only until that client goes, or others are set. */
const char *vprof_controller_set_stubs(uint32_t stubs, uint64_t only_program, const void *holder);

/* The recording ends once its contexts have left, or have had this long to. */
void vprof_controller_stop(enum vprof_role role, uint64_t patience_ns);
void vprof_controller_set_contents(uint32_t contents);
void vprof_controller_set_watched(bool watched);
/* Undoes what this client holds. */
void vprof_controller_release(const void *holder);

/* Carries on with what is ending. Returns true if it should be called again soon. */
bool vprof_controller_tick(void);

const struct vprof_desired_state *vprof_controller_orders(void);
/* Whether every context that is ending frames has taken up the orders of this generation. */
bool vprof_controller_is_obeyed(uint32_t generation);
/* NULL unless it is meant to hold frames. */
struct vprof_recording *vprof_controller_recording(enum vprof_role role);
const struct vprof_outcome *vprof_controller_outcome(void);
/* VIRGLPROF_OUTPUT's file, or NULL. */
const char *vprof_controller_own_path(void);
/* A context has one set of options in a file, so what is added to that one must have the same. */
bool vprof_controller_own_file_takes(const struct vprof_record_options *terms);

#endif

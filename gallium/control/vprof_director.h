/* SPDX-License-Identifier: MIT */

/* Starts and ends a process's recordings, and gives its contexts their orders.
 *
 * The environment's wishes come through here as well as the control socket's.
 * Every function needs the process's lock.
 */

#ifndef VPROF_DIRECTOR_H
#define VPROF_DIRECTOR_H

#include "gallium/vprof_orders.h"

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
   struct vprof_terms terms;
   uint32_t contents; /* for as long as a capture lasts */
   int fd;            /* becomes the director's if it starts; -1 for VIRGLPROF_OUTPUT's file */
   const char *path;  /* only a name for it */
   struct vprof_experiment *experiment; /* likewise the director's */
   uint64_t only_program;               /* for that */
   const void *holder;                  /* it ends when this client goes; or NULL */
};

void vprof_director_init(bool forked);
/* Tells the open captures of a new context. */
void vprof_director_introduce(const struct vprof_context *ctx);
/* Ends every file, waiting a bounded time for the disk. */
void vprof_director_finish(void);
bool vprof_director_has_finished(void);
/* For a forked child, which has the descriptors but none of the threads. */
void vprof_director_abandon(void);

/* Each returns why it cannot be done now, or NULL. */
const char *vprof_director_may_start(enum vprof_role role);
const char *vprof_director_start(const struct vprof_start *start);
/* With a holder, the stubs last only until that client goes, or others are set. */
const char *vprof_director_set_stubs(uint32_t stubs, uint64_t only_program, const void *holder);

/* The recording ends once its contexts have left, or have had this long to. */
void vprof_director_stop(enum vprof_role role, uint64_t patience_ns);
void vprof_director_set_contents(uint32_t contents);
void vprof_director_set_watched(bool watched);
/* Undoes what this client holds. */
void vprof_director_release(const void *holder);

/* Carries on with what is ending. Returns true if it should be called again soon. */
bool vprof_director_tick(void);

const struct vprof_orders *vprof_director_orders(void);
/* Whether every context that is ending frames has taken up the orders of this generation. */
bool vprof_director_is_obeyed(uint32_t generation);
/* NULL unless it is meant to hold frames. */
struct vprof_recording *vprof_director_recording(enum vprof_role role);
const struct vprof_outcome *vprof_director_outcome(void);
/* VIRGLPROF_OUTPUT's file, or NULL. */
const char *vprof_director_own_path(void);
/* A context has one set of options in a file, so what is added to that one must have the same. */
bool vprof_director_own_file_takes(const struct vprof_terms *terms);

#endif

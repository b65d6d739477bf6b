/* SPDX-License-Identifier: MIT */

/* How the run that a context was recorded in came to its end. Only `run` can know. */

#ifndef VPROF_ENDING_H
#define VPROF_ENDING_H

#include <stdbool.h>
#include <stdint.h>

struct vprof_recorded_context;
struct vprof_profile;

enum vprof_how {
   VPROF_HOW_UNKNOWN,
   VPROF_HOW_EXIT,
   VPROF_HOW_SIGNAL,
   VPROF_HOW_HOST_LOST,
};

extern const char *const vprof_how_words[];

struct vprof_ending {
   enum vprof_how how;
   uint64_t status;    /* of an exit, or VPROF_NONE */
   const char *signal; /* "SIGSEGV", or NULL */
};

/* From the context's launch lane. */
struct vprof_ending vprof_ending_read(const struct vprof_recorded_context *context);

/* A crash, or a lost host. Ctrl-C and its like are how an endless program is meant to end, and an
 * exit status is the program's own business.
 */
bool vprof_ending_is_failure(const struct vprof_ending *ending);

/* The context whose ending a report on this one gives: the last that its process used, unless only
 * another process failed.
 */
const struct vprof_recorded_context *
vprof_ending_context(const struct vprof_profile *profile,
                     const struct vprof_recorded_context *context);

/* Says how that one ended, with its last frame and call. NULL if there is nothing to tell. */
char *vprof_ending_sentence(const struct vprof_profile *profile,
                            const struct vprof_recorded_context *context);
/* What to do about that context's ending, or NULL. */
const char *vprof_ending_advice(const struct vprof_recorded_context *ended);

/* Whether its process died inside one of its calls. */
bool vprof_ended_in_call(const struct vprof_recorded_context *context);

/* Each is of the context itself. NULL or VPROF_NONE if there was none. */
const char *vprof_ending_last_call(const struct vprof_recorded_context *context);
uint64_t vprof_ending_last_frame(const struct vprof_recorded_context *context);

#endif

/* SPDX-License-Identifier: MIT */

/* What control needs from the process that it runs in: a wrapped program, or a VMM.
 *
 * The control thread never calls a driver. It changes vprof_control_state and has the backend
 * publish that, and each context then follows on its own thread, between two frames.
 */

#ifndef VPROF_BACKEND_H
#define VPROF_BACKEND_H

#include <stdbool.h>
#include <stdint.h>

struct vprof_control_capture;
struct vprof_experiment;
struct vprof_live_stats;
struct vprof_message;
struct vprof_stub_setting;

/* One context, as it is now. The pointers hold while the lock does. */
struct vprof_context_status {
   void *cursor; /* the backend's own, for finding the next */
   uint64_t number, frames;
   uint64_t last_frame_ns; /* or 0 */
   uint64_t last_work_ns;  /* the same, unless the backend sees more than frames */
   uint32_t generation;    /* of the state that it follows */
   bool busy;              /* so that a command waits for it to follow */
   const char *renderer;
   struct vprof_live_stats *stats; /* or NULL */

   /* Only in a VMM. */
   bool is_display_server;
   struct vprof_stub_setting *stubs;
   const char *host_output; /* VIRGLPROF_HOST_OUTPUT's file, or NULL unless it goes there */
   uint64_t host_frames;
};

/* All but the first two are called with the lock held, and must not take long. */
struct vprof_backend {
   void (*lock)(void);
   void (*unlock)(void);

   /* Its commands may name a context, and have no say in what a program records. */
   bool is_vmm;

   /* Replaces a context with the next, or zeros with the first. Returns false after the last. */
   bool (*next_context)(struct vprof_context_status *context);
   /* Adds the keys of the status that are this side's own. `shown` may be NULL. */
   void (*describe)(struct vprof_message *reply, const struct vprof_context_status *shown);

   /* Hands the state to the contexts, and returns its generation, which only grows. With
    * `at_once` they are not to wait for a frame's end, since none may ever come.
    */
   uint32_t (*publish)(bool at_once);
   /* The newest generation that this context, or with VPROF_NONE any, has taken up. */
   uint32_t (*applied)(uint64_t context);

   /* Sets the capture's writer, or returns why it cannot. Either way it takes the descriptor and
    * the experiment, which may be NULL. With -1 the program's own file is meant, and it sets the
    * path too.
    */
   const char *(*start)(struct vprof_control_capture *capture, int fd,
                        struct vprof_experiment *experiment);
   /* Brings the capture's frames up to date. Returns true if its contexts have ended it. */
   bool (*poll)(struct vprof_control_capture *capture);
   /* Called while a capture is stopping. Returns false as long as a context is worth waiting for,
    * which none is once vprof_control_is_patient() is false. Otherwise it lets go of the rest.
    */
   bool (*drain)(struct vprof_control_capture *capture);
   /* The capture is over. Unless its writer is `closed`, that is stuck and must stay allocated. */
   void (*discard)(struct vprof_control_capture *capture, bool closed);
};

#endif

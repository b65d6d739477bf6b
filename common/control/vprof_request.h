/* SPDX-License-Identifier: MIT */

/* What a program and a VMM have in common in answering a command. */

#ifndef VPROF_REQUEST_H
#define VPROF_REQUEST_H

#include "common/meter/vprof_live_stats.h"
#include "vprof_control.h"

/* One client. It starts as zeros. */
struct vprof_peer {
   /* Filled in by the listener. */
   char command[VPROF_CONTROL_HEADER + VPROF_MAX_COMMAND];
   int fds[VPROF_MAX_CONTROL_FDS];
   unsigned fd_count;

   enum {
      VPROF_AWAITS_NOTHING,
      VPROF_AWAITS_FRAME,
      VPROF_AWAITS_FILE,
   } awaited;
   uint32_t generation;
   uint64_t deadline_ns;
   uint64_t context; /* that its last command named, or VPROF_NONE */

   bool watches;
   bool experiments; /* so that is the recording that it stops */
   bool leases;
   bool leases_frame_on;
   enum vprof_frame_on frame_on_before;
};

struct vprof_request {
   struct vprof_peer *peer;
   uint64_t patience_ns;
   bool lease;
   char error[256]; /* the first, or empty */
};

/* Checks the peer's command, and reads the keys that any may have. Returns its word, or "". */
const char *vprof_request_begin(struct vprof_request *request, struct vprof_peer *peer);
void vprof_request_fail(struct vprof_request *request, const char *format, ...)
   __attribute__((format(printf, 2, 3)));
/* Fails with the reason, if there is one. */
bool vprof_request_succeeds(struct vprof_request *request, const char *why_not);

/* NULL if the command does not give it. */
const char *vprof_request_value(const struct vprof_request *request, const char *key);
void vprof_request_check(struct vprof_request *request, const char *key, bool sound);
/* Each returns its last argument for a key that is not given. */
uint64_t vprof_request_count(struct vprof_request *request, const char *key, uint64_t count);
int vprof_request_word(struct vprof_request *request, const char *key, const char *const *words,
                       int index);
uint32_t vprof_request_set(struct vprof_request *request, const char *key, const char *const *words,
                           uint32_t set);

/* Who holds what the command changes: the peer if it asked for a lease, and otherwise NULL. */
const void *vprof_request_holder(struct vprof_request *request);

void vprof_reply_error(struct vprof_message *reply, const char *format, ...)
   __attribute__((format(printf, 2, 3)));
void vprof_reply_board(struct vprof_message *reply, const struct vprof_live_stats *board);

#endif

/* SPDX-License-Identifier: MIT */

/* Everything around one profiled program: a private folder, a vtest server or a VM, a display. */

#ifndef VPROF_SESSION_H
#define VPROF_SESSION_H

#include "run/vm/vm.h"

enum vprof_transport {
   VPROF_TRANSPORT_AUTO,
   VPROF_TRANSPORT_VTEST,
   VPROF_TRANSPORT_DEVICE,
   VPROF_TRANSPORT_QEMU,
   VPROF_TRANSPORT_NONE,
};

extern const char *const vprof_transport_words[];

struct vprof_session_plan {
   enum vprof_transport transport;
   bool bare;
   bool needs_display;
   const char *parts; /* a folder for each side's own file, or NULL to use the ring */
   char **host_env;   /* NAME=VALUE settings for the server or QEMU, or NULL */
   struct vprof_vm_plan vm;
};

struct vprof_session {
   enum vprof_transport transport; /* never auto */
   char *folder;
   int claim;               /* on the folder, or -1 */
   char *parts;             /* where the captures appear */
   GHashTable *older_parts; /* the names that were there before */
   char **env;              /* for the program */
   char *server_log;
   GPid server, display;
   struct vprof_vm vm;
   bool keep_folder;

   /* Known once the server has been stopped. */
   int host_crash;       /* a renderer's status, as from waitpid(), or 0 */
   uint64_t host_cpu_ns; /* or VPROF_NONE */
};

/* vprof_session_finish() must follow, even on failure. */
bool vprof_session_start(struct vprof_session *session, const struct vprof_session_plan *plan,
                         GError **error);
/* See vprof_program_run() and vprof_vm_run(). */
int vprof_session_run(struct vprof_session *session, char **command, char **env, GError **error);
/* The same, as vprof_supervise() does it. */
int vprof_session_supervise(struct vprof_session *session, char **command, bool quiet,
                            GError **error);
/* Stops the helpers, after which the captures are complete. */
void vprof_session_stop(struct vprof_session *session);
/* The same without waiting for the server, for when it has no file of its own to finish. */
void vprof_session_abort(struct vprof_session *session);
/* Passes on what the server has to say, which is more if the program failed. */
void vprof_session_explain(const struct vprof_session *session, bool failed);
/* The captures that this session's processes wrote. */
char **vprof_session_captures(const struct vprof_session *session);
void vprof_session_finish(struct vprof_session *session);

#endif

/* SPDX-License-Identifier: MIT */

/* Everything around one profiled program: a private folder, a vtest server or a VM, a display. */

#ifndef VPROF_LAUNCH_H
#define VPROF_LAUNCH_H

#include "run/vm/vm.h"
#include "temp_folder.h"

enum vprof_transport {
   VPROF_TRANSPORT_AUTO,
   VPROF_TRANSPORT_VTEST,
   VPROF_TRANSPORT_DEVICE,
   VPROF_TRANSPORT_QEMU,
   VPROF_TRANSPORT_NONE,
};

extern const char *const vprof_transport_words[];

/* Never auto. */
enum vprof_transport vprof_transport_resolve(enum vprof_transport transport);

struct vprof_launch_plan {
   enum vprof_transport transport;
   bool bare;
   bool stock_host; /* its hooks stay off */
   bool local;      /* the system's own GL, in place of VirGL over that transport */
   /* NULL; or the program is not wrapped, and the host records it with these options. */
   const struct vprof_option_value *stock_guest;
   bool needs_display;
   bool
      records_others; /* the host writes a file too, which has the programs that are not wrapped */
   bool samples_host;
   const char *sample_rate; /* or NULL */
   const char *parts;       /* a folder for each side's own file, or NULL to use the ring */
   char **host_env;         /* NAME=VALUE settings for the server or QEMU, or NULL */
   struct vprof_vm_plan vm;
};

struct vprof_launch {
   enum vprof_transport transport; /* never auto */
   bool stock_guest;
   struct vprof_temp_folder folder;
   char *parts;        /* where the captures appear */
   char **older_parts; /* those that were there before */
   char **env;         /* for the program */
   char *server_log;
   GPid server, display;
   struct vprof_vm vm;
   int host_crash; /* once stopped: a renderer's status, as from waitpid(), or 0 */
};

/* vprof_launch_finish() must follow, even on failure. */
bool vprof_launch_start(struct vprof_launch *launch, const struct vprof_launch_plan *plan,
                        GError **error);
/* As vprof_supervise(), in the VM if there is one. */
int vprof_launch_supervise(struct vprof_launch *launch, char **command, bool quiet, GError **error);
/* Stops the helpers, after which the captures are complete. */
void vprof_launch_stop(struct vprof_launch *launch);
/* The same without waiting for the server, for when it has no file of its own to finish. */
void vprof_launch_abort(struct vprof_launch *launch);
/* Passes on what the server has to say, which is more if the program failed. */
void vprof_launch_explain(const struct vprof_launch *launch, bool failed);
/* The captures that this launch's processes wrote. */
char **vprof_launch_captures(const struct vprof_launch *launch);
void vprof_launch_finish(struct vprof_launch *launch);

#endif

/* SPDX-License-Identifier: MIT */

/* What `run`, `diagnose` and `shaders` share: a program or trace, and how to start or reach it. */

#ifndef VPROF_WORKLOAD_H
#define VPROF_WORKLOAD_H

#include "cli/cli.h"
#include "run/launch/session.h"
#include "run/live/client.h"
#include "util/format.h"

/* As given. A subcommand lists the ones that it takes, and may set others itself. */
struct vprof_workload_options {
   char *transport, *format, *record, *gpu_timing, *frames, *frame_on, *stub, *only_program;
   char *keep_slower_than, *contents, *pid, *html;
   char *vm_accel, *vm_display;
   char **host_env, **vm_shares, **vm_arguments;
   gboolean counters, hud;
};

/* clang-format off */
#define VPROF_WORKLOAD_OPTIONS(given)                                                        \
   VPROF_TEXT_OPTION("transport", 0, &(given).transport, "KIND",                           \
                     "auto (default), vtest, device, qemu, or none for a local driver"),   \
   VPROF_TEXT_OPTION("frames", 0, &(given).frames, "FIRST-LAST", "Use only these frames"), \
   VPROF_TEXT_OPTION("frame-on", 0, &(given).frame_on, "EVENT",                            \
                     "auto (default), swap, flush, finish, readback or marker ends a frame"), \
   VPROF_LIST_OPTION("host-env", &(given).host_env, "NAME=VALUE",                          \
                     "Set a variable for the vtest server or QEMU alone"),                 \
   VPROF_TEXT_OPTION("vm-display", 0, &(given).vm_display, "KIND",                         \
                     "With qemu: x11 (default), wayland or none"),                         \
   VPROF_TEXT_OPTION("vm-accel", 0, &(given).vm_accel, "KIND",                             \
                     "With qemu: auto (default), kvm or tcg"),                             \
   VPROF_LIST_OPTION("vm-share", &(given).vm_shares, "DIR",                                \
                     "With qemu: keep what is written to this folder"),                    \
   VPROF_LIST_OPTION("vm-arg", &(given).vm_arguments, "WORD", "With qemu: add to its command"), \
   VPROF_TEXT_OPTION("format", 0, &(given).format, "FORMAT", "table (default), csv or json")
/* clang-format on */

#define VPROF_DEFAULT_OUTPUT    "virglprof.vprof"
#define VPROF_WORKLOAD_OPERANDS "(-- COMMAND [ARGUMENT...] | TRACE)"

struct vprof_workload {
   char **command; /* NULL for a running program */
   uint64_t pid;
   bool is_trace;
   enum vprof_format format;
   struct vprof_session_plan plan;
   const struct vprof_workload_options *given;
};
typedef struct vprof_workload vprof_workload;

/* Parses a subcommand's arguments into its entries, and checks those that are in `given`.
 * With `markers` or --only-program a trace's calls and objects keep their numbers, which slows the
 * replay.
 */
bool vprof_workload_parse(struct vprof_workload *target, char **argv,
                          const struct vprof_usage *usage, const GOptionEntry *entries,
                          const struct vprof_workload_options *given, bool markers, GError **error);
void vprof_workload_finish(struct vprof_workload *target);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(vprof_workload, vprof_workload_finish)

/* These two are also for `ctl`, which has options but no target. */
bool vprof_workload_check_values(const struct vprof_workload_options *given, GError **error);
void vprof_workload_add_to_command(const struct vprof_workload_options *given,
                                   struct vprof_client *client);

/* Starts the session, with the options as the wrapper's variables. See vprof_session_start(). */
bool vprof_workload_start(const struct vprof_workload *target, struct vprof_session *session,
                          GError **error);

/* An experiment steers its program through shared memory, so with --transport qemu the whole
 * subcommand is run again inside the VM. Returns its status.
 */
int vprof_workload_repeat_in_vm(const struct vprof_workload *target, char **argv);

#endif

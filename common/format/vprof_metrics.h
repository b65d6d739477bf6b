/* SPDX-License-Identifier: MIT */

/* Everything that is measured of a frame, listed once.
 *
 * A row gives a member of struct vprof_metrics, its place in the records, a key in JSON, CSV and
 * SQLite, and perhaps a graph in the HUD. Rows are in the order of the frame table's columns, so a
 * new one goes last.
 */

#ifndef VPROF_METRICS_H
#define VPROF_METRICS_H

#include "common/base/vprof_value.h"
#include "vprof_decode.h"

/* X(NAME, key, unit, side, label, help, any other members of struct vprof_metric_info) */
/* clang-format off */
#define VPROF_FRAME_METRICS(X)                                                                     \
   X(FRAME_NS, frame_ns, NS, GUEST, "frame", "The frame's length",                                 \
     SHOWN(ALWAYS))                                                                                \
   X(DRAWS, draws, COUNT, GUEST, "draw", "Draws; a multi-draw is several",                         \
     SHOWN(ALWAYS), GROUP(PER_FRAME), .hud = "draws", FIELD(FRAME, frame, draws))                  \
   X(GUEST_NS, guest_ns, NS, GUEST, "guest CPU", "CPU time of the program's thread",               \
     SHOWN(ALWAYS), FIELD(SHARES, shares, guest_ns))                                               \
   X(HOST_NS, host_ns, NS, HOST, "host CPU", "CPU time of the host's commands",                    \
     SHOWN(IF_PRESENT), .hud = "host")                                                             \
   X(GPU_NS, gpu_ns, NS, GPU, "GPU", "Time for which the GPU was at work on the frame",            \
     SHOWN(ALWAYS), .hud = "gpu", FIELD_PLUS_1(HOST_SUM, host_sum, gpu_ns))                        \
   X(APP_NS, app_ns, NS, GUEST, "app", "In the program, and Mesa's GL front end",                  \
     GROUP(GUEST_BUDGET))                                                                          \
   X(IDLE_NS, idle_ns, NS, GUEST, "idle", "Off the CPU outside the driver",                        \
     GROUP(GUEST_BUDGET))                                                                          \
   X(DRIVER_NS, driver_ns, NS, GUEST, "driver", "In the guest's driver, without its waits",        \
     GROUP(GUEST_BUDGET))                                                                          \
   X(WAIT_NS, wait_ns, NS, GUEST, "wait", "Waiting for the host, other than to present",           \
     SHOWN(IF_PRESENT), GROUP(GUEST_BUDGET), .hud = "wait")                                        \
   X(PRESENT_NS, present_ns, NS, GUEST, "present", "Presenting, and drawing Mesa's HUD",           \
     GROUP(GUEST_BUDGET), .hud = "present")                                                        \
   X(DECODE_NS, decode_ns, NS, HOST, "decode", "The host's own work on commands",                  \
     GROUP(HOST_BUDGET), FIELD(HOST_SUM, host_sum, decode_ns))                                     \
   X(GL_DRIVER_NS, gl_driver_ns, NS, HOST, "GL driver", "In the host's GL driver",                 \
     GROUP(HOST_BUDGET), FIELD(HOST_SUM, host_sum, gl_driver_ns))                                  \
   X(COMPILE_NS, compile_ns, NS, HOST, "compile", "The host compiling and linking shaders",        \
     GROUP(HOST_BUDGET), FIELD(HOST_SUM, host_sum, compile_ns))                                    \
   X(UPLOAD_NS, upload_ns, NS, HOST, "upload", "The host copying data in",                         \
     GROUP(HOST_BUDGET), FIELD(HOST_SUM, host_sum, upload_ns))                                     \
   X(READBACK_NS, readback_ns, NS, HOST, "readback", "The host copying data out",                  \
     GROUP(HOST_BUDGET), FIELD(HOST_SUM, host_sum, readback_ns))                                   \
   X(HOST_BLOCKED_NS, host_blocked_ns, NS, HOST, "blocked", "The host off the CPU in a command",   \
     FIELD(HOST_SUM, host_sum, blocked_ns))                                                        \
   X(LINKS, links, COUNT, HOST, "link", "Programs that the host linked",                           \
     GROUP(PER_FRAME), .hud = "compiles", FIELD(HOST_SUM, host_sum, links))                        \
   X(SUBMITS, submits, COUNT, GUEST, "submit", "Command buffers sent",                             \
     SHOWN(IF_PRESENT), GROUP(PER_FRAME), .hud = "submits", FIELD(SHARES, shares, submits))        \
   X(ROUND_TRIPS, round_trips, COUNT, GUEST, "round trip", "Waits for an answer from the host",    \
     SHOWN(IF_PRESENT), GROUP(PER_FRAME), FIELD(SHARES, shares, round_trips))                      \
   X(COMMAND_BYTES, command_bytes, BYTES, GUEST, "commands", "The size of the command buffers",    \
     GROUP(PER_FRAME), FIELD(SHARES, shares, command_bytes))                                       \
   X(UPLOADS, uploads, COUNT, GUEST, "upload", "Transfers to the host",                            \
     GROUP(PER_FRAME), .needs_every_frame = true, FIELD(FRAME, frame, uploads))                    \
   X(UPLOAD_BYTES, upload_bytes, BYTES, GUEST, "uploaded", "The size of the uploads",              \
     GROUP(PER_FRAME), .needs_every_frame = true, .hud = "upload",                                 \
     FIELD(FRAME, frame, upload_bytes))                                                            \
   X(READBACKS, readbacks, COUNT, GUEST, "readback", "Transfers back, other than to present",      \
     GROUP(PER_FRAME), FIELD(FRAME, frame, readbacks))                                             \
   X(READBACK_BYTES, readback_bytes, BYTES, GUEST, "read back", "The size of the readbacks",       \
     GROUP(PER_FRAME), .hud = "readback", FIELD(FRAME, frame, readback_bytes))                     \
   X(LAG_NS, lag_ns, NS, HOST, "lag", "From the frame's end in the guest to its end on the host",  \
     FIELD_PLUS_1(HOST_SUM, host_sum, lag_ns))                                                     \
   X(VERTICES, vertices, COUNT, GPU, "vertex", "Vertices drawn, with --counters",                  \
     SHOWN(IF_PRESENT), GROUP(PER_FRAME), .plural = "vertices",                                    \
     FIELD_PLUS_1(HOST_SUM, host_sum, vertices))                                                   \
   X(PRIMITIVES, primitives, COUNT, GPU, "primitive", "Primitives drawn, with --counters",         \
     SHOWN(IF_PRESENT), GROUP(PER_FRAME), FIELD_PLUS_1(HOST_SUM, host_sum, primitives))            \
   X(PIXELS, pixels, COUNT, GPU, "pixel", "Samples that passed the depth test, with --counters",   \
     SHOWN(IF_PRESENT), GROUP(PER_FRAME), FIELD_PLUS_1(HOST_SUM, host_sum, pixels))                \
   X(CALLS, calls, COUNT, GUEST, "call", "Calls recorded",                                         \
     SHOWN(ALWAYS), FIELD(THINNED, thinned, calls))                                                \
   X(QUEUE_NS, queue_ns, NS, HOST, "queueing", "Waiting while a submit was on its way",            \
     GROUP(BETWEEN), FIELD(BETWEEN, between, queue_ns))                                            \
   X(OTHERS_NS, others_ns, NS, HOST, "other contexts", "Waiting while others had the host",        \
     GROUP(BETWEEN), FIELD(BETWEEN, between, others_ns))                                           \
   X(FENCE_NS, fence_ns, NS, HOST, "fence latency", "Waiting after the work was done",             \
     GROUP(BETWEEN), FIELD(BETWEEN, between, fence_ns))                                            \
   X(FENCE_POLL_NS, fence_poll_ns, NS, HOST, "fence polling",                                      \
     "The part of that before the VMM found the fence signalled",                                  \
     GROUP(BETWEEN), FIELD(BETWEEN, between, poll_ns))                                             \
   X(KERNEL_SUBMIT_NS, kernel_submit_ns, NS, GUEST, "submits", "In the kernel, to submit",         \
     GROUP(KERNEL), FIELD(BETWEEN, between, kernel_submit_ns))                                     \
   X(KERNEL_WAIT_NS, kernel_wait_ns, NS, GUEST, "waits", "In the kernel, to wait",                 \
     GROUP(KERNEL), FIELD(BETWEEN, between, kernel_wait_ns))                                       \
   X(COMPILE_ESTIMATED_NS, compile_estimated_ns, NS, HOST, "first draws",                          \
     "The part of compile_ns that is first draws",                                                 \
     SHOWN(NEVER), FIELD(HOST_SUM, host_sum, estimated_ns))                                        \
   X(LATE_FENCES, late_fences, COUNT, HOST, "late waking", "Waits that had fence latency",         \
     SHOWN(NEVER), FIELD(BETWEEN, between, fences))                                                \
   X(APP_AND_DRIVER_NS, app_and_driver_ns, NS, GUEST, "app and driver", "app_ns plus driver_ns",   \
     SHOWN(NEVER), .hud = "guest")                                                                 \
   X(RESOURCES_CREATED, resources_created, COUNT, GUEST, "new resource",                           \
     "Buffers and textures that were given storage, for the program or by Mesa on its behalf",     \
     GROUP(PER_FRAME), .counter = 1, .hud = "resources")                                           \
   X(GPU_QUEUE_NS, gpu_queue_ns, NS, HOST, "GPU queue",                                            \
     "Held up by work that was issued to the host's driver, and had not started on the GPU",       \
     GROUP(BETWEEN), FIELD(BETWEEN, between, gpu_queue_ns))                                        \
   X(DRIVER_THREAD_NS, driver_thread_ns, NS, HOST, "GL thread",                                   \
     "CPU time of the host driver's own thread, if it has one",                                    \
     FIELD_PLUS_1(HOST_SUM, host_sum, driver_thread_ns))                                           \
   X(HOST_SPIN_NS, host_spin_ns, NS, HOST, "spinning",                                             \
     "The part of host_ns in which its driver only waited for the GPU",                            \
     FIELD(HOST_SUM, host_sum, spin_ns))                                                  \
   X(WINDOW_WAIT_NS, window_wait_ns, NS, GUEST, "window system",                                   \
     "The part of present_ns that was off the CPU, though not to wait for the host",               \
     SHOWN(NEVER))                                                                                 \
   X(FRONTEND_NS, frontend_ns, NS, GUEST, "of it Mesa",                                             \
     "The part of app_ns that is Mesa's GL front end, by CPU samples",                             \
     GROUP(GUEST_BUDGET))                                                                          \
   X(GUEST_OVERHEAD_NS, guest_overhead_ns, NS, GUEST, "recording",                                 \
     "What recording cost the guest, by its own estimate",                                         \
     SHOWN(NEVER), .counter = 2)                                                                   \
   X(HOST_OVERHEAD_NS, host_overhead_ns, NS, HOST, "recording on the host",                        \
     "The same for the host",                                                                      \
     SHOWN(NEVER), FIELD_PLUS_1(HOST_SUM, host_sum, overhead_ns))
/* clang-format on */

/* What a frame's time can be charged to. X(NAME, word) */
#define VPROF_LIMITS(X)                                           \
   X(APP, "app")                                                  \
   X(IDLE, "idle")                                                \
   X(GUEST_DRIVER, "guest-driver")                                \
   X(HOST_CPU, "host-cpu")                                        \
   X(GPU, "gpu")                                                  \
   X(COMPILE, "compile")                                          \
   X(UPLOAD, "upload")                                            \
   X(READBACK, "readback")                                        \
   X(SYNC, "sync")                                                \
   X(PRESENT, "present")                                          \
   X(UNKNOWN, NULL) /* waits for a side that was not measured */  \
   X(STARVED, "starved")                                          \
   X(CAPPED, "capped")     /* only a run of frames can show it */ \
   X(FRONTEND, "frontend") /* and only CPU samples this */

enum vprof_limit {
#define X(name, word) VPROF_LIMIT_##name,
   VPROF_LIMITS(X)
#undef X
   VPROF_LIMIT_COUNT
};

enum vprof_metric {
#define X(NAME, ...) VPROF_METRIC_##NAME,
   VPROF_FRAME_METRICS(X)
#undef X
   VPROF_METRIC_COUNT
};

enum vprof_metric_unit {
   VPROF_METRIC_UNIT_NS,
   VPROF_METRIC_UNIT_COUNT,
   VPROF_METRIC_UNIT_BYTES,
};

/* Which measures it. Without the guest's records, the host's stand in for a few of the guest's. */
enum vprof_metric_side {
   VPROF_METRIC_SIDE_GUEST,
   VPROF_METRIC_SIDE_HOST,
   VPROF_METRIC_SIDE_GPU,
};

/* As a column of the frame table. */
enum vprof_metric_shown {
   VPROF_METRIC_SHOWN_IN_DETAIL, /* in CSV and JSON, but not in a terminal */
   VPROF_METRIC_SHOWN_IF_PRESENT,
   VPROF_METRIC_SHOWN_ALWAYS,
   VPROF_METRIC_SHOWN_NEVER,
};

/* The object of the summary that has its mean. */
enum vprof_metric_group {
   VPROF_METRIC_GROUP_NONE,
   VPROF_METRIC_GROUP_GUEST_BUDGET,
   VPROF_METRIC_GROUP_HOST_BUDGET,
   VPROF_METRIC_GROUP_PER_FRAME,
   VPROF_METRIC_GROUP_BETWEEN,
   VPROF_METRIC_GROUP_KERNEL,
};

struct vprof_metric_info {
   const char *key;
   enum vprof_metric_unit unit;
   enum vprof_metric_side side;
   const char *label;  /* of a count, a noun in the singular */
   const char *plural; /* or NULL, to add an s */
   const char *help;
   const char *hud; /* what follows "virglprof-", or NULL */
   enum vprof_metric_shown shown;
   enum vprof_metric_group group;
   bool needs_every_frame; /* its sum is missing if it is missing from any frame */

   /* For what the guest counts as it goes: its number in a count record. From 1, never reused. */
   unsigned counter;

   /* For the rest: the field that stores it, if any does. Adding 1 takes VPROF_NONE to 0. */
   enum vprof_record_type record;
   unsigned field;
   bool plus_1;
};

extern const struct vprof_metric_info vprof_metric_infos[VPROF_METRIC_COUNT];

#define VPROF_METRIC_MEMBER(NAME, key, ...) uint64_t key;

/* A metric that was not measured is VPROF_NONE. The shares divide the critical
 * path, so they add up to frame_ns; or they are all 0.
 */
#define VPROF_METRICS_MEMBERS                     \
   union {                                        \
      uint64_t values[VPROF_METRIC_COUNT];        \
      struct {                                    \
         VPROF_FRAME_METRICS(VPROF_METRIC_MEMBER) \
      };                                          \
   };                                             \
   uint64_t shares_ns[VPROF_LIMIT_COUNT];

struct vprof_metrics {
   VPROF_METRICS_MEMBERS
};

/* Makes every metric missing. */
void vprof_metrics_reset(struct vprof_metrics *metrics);

/* Takes those that a record stores, and leaves the others. A count record adds to its metric. */
void vprof_metrics_decode(struct vprof_metrics *metrics, const struct vprof_record *record);
/* Sets the fields that store metrics, in a record that has its type. */
void vprof_metrics_encode(const struct vprof_metrics *metrics, struct vprof_record *record);

/* What host_ns is the sum of. */
static inline uint64_t
vprof_metrics_host_cpu_ns(const struct vprof_metrics *metrics)
{
   return metrics->decode_ns + metrics->gl_driver_ns + metrics->compile_ns + metrics->upload_ns +
          metrics->readback_ns;
}

/* The largest share. */
enum vprof_limit vprof_metrics_limit(const struct vprof_metrics *metrics);
/* NULL for VPROF_LIMIT_UNKNOWN. */
const char *vprof_limit_word(enum vprof_limit limit);

/* Of any number of frames. Starts as zeros. */
struct vprof_metric_sums {
   uint64_t frames;
   struct vprof_metrics total;    /* VPROF_NONE only where a metric needs every frame */
   struct vprof_metrics measured; /* the number of frames that had each */
};

void vprof_metric_sums_add(struct vprof_metric_sums *sums, const struct vprof_metrics *frame);

/* Over the frames that had it, or VPROF_NONE. */
static inline uint64_t
vprof_metric_mean(const struct vprof_metric_sums *sums, enum vprof_metric metric)
{
   return vprof_value_mean(sums->total.values[metric], sums->measured.values[metric]);
}

#endif

/* SPDX-License-Identifier: MIT */

/* The records of a capture. docs/format.md says what each field means.
 *
 * Every record has a time and a position in the command stream, then unsigned
 * fields, then perhaps a text. A missing field reads as 0 and an unknown one is
 * ignored, so types, fields and enum values may be appended but never moved.
 */

#ifndef VPROF_RECORDS_H
#define VPROF_RECORDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "vprof_activity.h"
#include "vprof_slow_paths.h"

/* X(NAME, name, type number, clock, fields...) */
#define VPROF_TIMED_RECORDS(X)                                                                     \
   X(CALL, call, 16, guest, function, duration_ns, flags, wait_ns, cause, activity, bytes,         \
     queued_bytes, extra_draws, blocked_ns, slow_path)                                             \
   X(WAIT, wait, 17, guest, duration_ns, cause, round_trip, request)                               \
   X(SUBMIT, submit, 18, guest, duration_ns, dwords, reason, wait_ns)                              \
   X(FRAME, frame, 19, guest, number, duration_ns, draws, idle_ns, driver_ns, wait_ns, present_ns, \
     upload_ns, readback_ns, compile_ns, uploads, upload_bytes, readbacks, readback_bytes, width,  \
     height)                                                                                       \
   X(PING, ping, 20, guest, number, duration_ns)                                                   \
   X(HOST_SUBMIT, host_submit, 48, host, dwords, frame, tagged, held_ns, process_cpu_ns,           \
     reference_ns, driver_thread_ns, overhead_ns)                                                  \
   X(COMMAND, command, 49, host, opcode, duration_ns, gl_ns, draws, flags, blocked_ns, upload_ns,  \
     readback_ns, bytes, compile_ns, estimated_ns, links, slow_path, reason, swizzle_ns)           \
   X(PONG, pong, 50, host, number)                                                                 \
   X(RETIRE, retire, 51, host, held_ns)                                                            \
   X(SAMPLE, sample, 64, host, duration_ns, status, work)                                          \
   X(SAMPLER, sampler, 96, cpu, instance, method, period_ns)                                       \
   X(CPU_SAMPLE, cpu_sample, 97, cpu, thread, frame, extra_periods)                                \
   X(SAMPLED, sampled, 98, cpu, lost, threads_left_out, timer_threads)

#define VPROF_RECORDED_SHARES   11
#define VPROF_RECORDED_STATUSES 7

/* X(NAME, name, type number, fields...). These take the time of the record before. */
#define VPROF_NOTE_RECORDS(X)                                                                      \
   X(DROPPED, dropped, 1, records)                                                                 \
   X(INFO, info, 2, key_length)                                                                    \
   X(NAME, name, 3, number, kind)                                                                  \
   X(STRING, string, 4, slot)                                                                      \
   X(GROUP, group, 32, path)                                                                       \
   X(PROGRAM, program, 33, name, hash, label)                                                      \
   X(TARGET, target, 34, name, width, height, label)                                               \
   X(MARKER, marker, 35, gl_call, name)                                                            \
   X(OBJECT, object, 36, kind, name, label, width, height, depth)                                  \
   X(STACK, stack, 37, frames)                                                                     \
   X(BOUNDARY, boundary, 38, frame_on)                                                             \
   X(RESUME, resume, 39, frame, calls)                                                             \
   X(STUBS, stubs, 40, stubs, program, round, arm, follows)                                        \
   X(SHARES, shares, 41, guest_ns, submits, command_bytes, round_trips,                            \
     shares_ns[VPROF_RECORDED_SHARES], slow)                                                       \
   X(HOST_SUM, host_sum, 42, decode_ns, gl_driver_ns, compile_ns, upload_ns, readback_ns,          \
     estimated_ns, blocked_ns, links, gpu_ns, lag_ns, vertices, primitives, pixels,                \
     driver_thread_ns, spin_ns, overhead_ns)                                                       \
   X(THINNED, thinned, 43, calls, samples[VPROF_RECORDED_STATUSES])                                \
   X(SLOWED, slowed, 44, contents)                                                                 \
   X(LINKED, linked, 45, name, hash)                                                               \
   X(BETWEEN, between, 46, kernel_submit_ns, kernel_wait_ns, known, queue_ns, others_ns, fence_ns, \
     poll_ns, fences, gpu_queue_ns)                                                                \
   X(THREAD, thread, 47, id, name)                                                                 \
   X(FRAME_REST, frame_rest, 52, blocked_ns, unseen_uploads)                                       \
   X(FRAME_ON, frame_on, 53, kind, off_screen)                                                     \
   X(RESTART, restart, 54, unused)                                                                 \
   X(COUNT, count, 55, counter, value)                                                             \
   X(SLEEP, sleep, 56, starved_ns, locked_ns, thread_ns, paused_ns)                                \
   X(SLOW_PATH, slow_path, 57, path, count, bytes, guest_ns, wait_ns)                              \
   X(SLOW_SITE, slow_site, 58, path, weight_ns, detail)                                            \
   X(RESOURCE, resource, 59, id, kind, format, binding, width, height, depth, levels, samples,     \
     bytes, maker, is_new, live_bytes, peak_bytes)                                                 \
   X(FREED, freed, 60, id, live_bytes)                                                             \
   X(USES, uses, 61, id)                                                                           \
   X(IMAGE, image, 62, hash)                                                                       \
   X(COMMANDS, commands, 63, opcode, count, bytes, timed, timed_ns)                                \
   X(COUNTERS, counters, 65, known, vertices, primitives, pixels, target_pixels)                   \
   X(SETTLED, settled, 66, unused)                                                                 \
   X(ITEM, item, 80, kind, frame, call, key_low, key_high, size, scalar, components, width,        \
     height, depth, x, y, z, object, level)                                                        \
   X(BLOB, blob, 81, key_low, key_high, offset)                                                    \
   X(VARIABLE, variable, 82, role, scalar, components, elements, location, name_length,            \
     type_length)                                                                                  \
   X(CPU_THREAD, cpu_thread, 99, number, id, uses_gl)                                              \
   X(MODULE, module, 100, number, role)                                                            \
   X(SYMBOL, symbol, 101, number, module, start)                                                   \
   X(STACK_FRAME, stack_frame, 102, number, caller, symbol, offset)                                \
   X(SITE, site, 103, offset, line, same_function, same_file, function_length)                     \
   X(CHUNK, chunk, 104, lane, checksum, count, first_ns, last_ns, busy_ns, driver_thread_ns,       \
     function, activity, has_hud, frame, calls, passes, pass_kind, overhead_ns)

enum vprof_record_type {
   /* One byte: the next record's time and position are absolute. */
   VPROF_RECORD_ORIGIN = 0,
#define X(NAME, name, number, ...) VPROF_RECORD_##NAME = (number),
   VPROF_TIMED_RECORDS(X) VPROF_NOTE_RECORDS(X)
#undef X
};

#define X(NAME, name, number, clock, ...) \
   struct vprof_##name##_record {         \
      uint64_t __VA_ARGS__;               \
   };
VPROF_TIMED_RECORDS(X)
#undef X
#define X(NAME, name, number, ...) \
   struct vprof_##name##_record {  \
      uint64_t __VA_ARGS__;        \
   };
VPROF_NOTE_RECORDS(X)
#undef X

#define VPROF_MAX_FIELDS   16
#define VPROF_MAX_TEXT     4096
#define VPROF_STRING_SLOTS 1024
#define VPROF_MAX_NAMES    256

#define X(NAME, name, ...)                                                                     \
   _Static_assert(sizeof(struct vprof_##name##_record) <= VPROF_MAX_FIELDS * sizeof(uint64_t), \
                  "the " #name " record has more than VPROF_MAX_FIELDS");
VPROF_TIMED_RECORDS(X)
VPROF_NOTE_RECORDS(X)
#undef X

/* A record's second byte: the number of fields, and whether a text follows. */
#define VPROF_SHAPE_FIELDS 0x7f
#define VPROF_SHAPE_TEXT   0x80

/* A context's timings run in three lanes, each in order of position. Its contents have two. */
enum vprof_lane {
   VPROF_LANE_GUEST = 1,
   VPROF_LANE_HOST,
   VPROF_LANE_GPU,
   VPROF_LANE_ITEMS,
   VPROF_LANE_BLOBS,
   VPROF_LANE_LAUNCH,    /* what `run` saw from outside */
   VPROF_LANE_GUEST_CPU, /* samples of its whole process */
   VPROF_LANE_HOST_CPU,
   VPROF_LANE_SITES, /* the functions and lines of its addresses */
   VPROF_LANE_INDEX, /* an outline of the first three */
   VPROF_LANE_COUNT,
};

/* One past the last of the three. */
#define VPROF_TIMED_LANES VPROF_LANE_ITEMS

/* A position is a submit number and the dword offset at which something ends. */
#define VPROF_OFFSET_BITS 20
#define VPROF_OFFSET_HEAD 1 /* the transfers queued in front of the commands */
#define VPROF_OFFSET_END  ((UINT32_C(1) << VPROF_OFFSET_BITS) - 1)

static inline uint64_t
vprof_position(uint64_t submit, uint32_t offset)
{
   return submit << VPROF_OFFSET_BITS | (offset < VPROF_OFFSET_END ? offset : VPROF_OFFSET_END);
}

static inline uint64_t
vprof_position_submit(uint64_t position)
{
   return position >> VPROF_OFFSET_BITS;
}

/* What a guest function or a host command does. */
enum vprof_kind {
   VPROF_KIND_STATE,
   VPROF_KIND_DRAW,
   VPROF_KIND_DISPATCH,
   VPROF_KIND_CLEAR,
   VPROF_KIND_BLIT,
   VPROF_KIND_TRANSFER,
   VPROF_KIND_SHADER,
   VPROF_KIND_WAIT,
   VPROF_KIND_FLUSH,
   VPROF_KIND_PRESENT,
   VPROF_KIND_RESOURCE,
   VPROF_KIND_HUD,
   VPROF_KIND_CONTENTS, /* capturing those, or other work of ours */
};

static inline bool
vprof_kind_uses_gpu(enum vprof_kind kind)
{
   return kind == VPROF_KIND_DRAW || kind == VPROF_KIND_DISPATCH || kind == VPROF_KIND_CLEAR ||
          kind == VPROF_KIND_BLIT;
}

/* Work that is done in the program's context, but is not the program's. */
static inline bool
vprof_kind_is_ours(enum vprof_kind kind)
{
   return kind == VPROF_KIND_HUD || kind == VPROF_KIND_CONTENTS;
}

/* What the program asked for that a call or a wait serves. */
enum vprof_cause {
   VPROF_CAUSE_NONE,
   VPROF_CAUSE_UPLOAD,
   VPROF_CAUSE_READBACK,
   VPROF_CAUSE_COMPILE,
   VPROF_CAUSE_PRESENT,
   VPROF_CAUSE_COUNT,
};

enum vprof_object_kind {
   VPROF_OBJECT_NONE,
   VPROF_OBJECT_BUFFER,
   VPROF_OBJECT_TEXTURE,
   VPROF_OBJECT_FRAMEBUFFER,
};

#define VPROF_CALL_NO_COMMANDS    (1u << 0) /* a draw that the driver found empty */
#define VPROF_CALL_NO_PROGRAM     (1u << 1) /* a shader that Mesa made for itself */
#define VPROF_CALL_PARTLY_STUBBED (1u << 2) /* the fragment stub kept some of its shader */
#define VPROF_CALL_AMPLIFIED      (1u << 3) /* in an experiment: tessellation or a geometry shader */
#define VPROF_CALL_LARGE          (1u << 4) /* a draw that is indirect, or has many vertices */
#define VPROF_CALL_BLENDED        (1u << 5)
#define VPROF_CALL_READS_TARGET   (1u << 6) /* may sample a texture that is also drawn to */

#define VPROF_COMMAND_OUTSIDE (1u << 0) /* asked for outside the command stream */
#define VPROF_COMMAND_QUEUED  (1u << 1) /* a transfer in the head of a submit */
#define VPROF_COMMAND_PRESENT (1u << 2) /* reads back a window */
#define VPROF_COMMAND_LARGE   (1u << 3) /* as for a call */

/* What the guest asks of the host outside its command buffers. X(NAME, word). Append only. */
#define VPROF_REQUESTS(X)                  \
   X(NONE, NULL)                           \
   X(SUBMIT, "submit")                     \
   X(CREATE, "create a resource")          \
   X(WAIT, "wait for a resource")          \
   X(IS_BUSY, "ask if a resource is busy") \
   X(FENCE, "wait for a fence")            \
   X(FETCH, "fetch a resource")            \
   X(PRESENT, "present")

enum vprof_request {
#define X(name, word) VPROF_REQUEST_##name,
   VPROF_REQUESTS(X)
#undef X
   VPROF_REQUEST_COUNT
};

/* The key of an info record: the side looks for slow paths. */
#define VPROF_SLOW_PATHS_KEY "slow_paths"

#define VPROF_COUNTER_VERTICES   (1u << 0)
#define VPROF_COUNTER_PRIMITIVES (1u << 1)
#define VPROF_COUNTER_PIXELS     (1u << 2)

/* Why a command buffer was sent. X(NAME, word) */
#define VPROF_REASONS(X)               \
   X(OTHER, "other")                   \
   X(SWAP, "swap")                     \
   X(FLUSH, "glFlush")                 \
   X(FINISH, "glFinish")               \
   X(FENCE, "fence")                   \
   X(FULL, "buffer-full")              \
   X(UPLOAD, "upload")                 \
   X(READBACK, "readback")             \
   X(QUERY, "query")                   \
   X(TRANSFERS, "transfer-queue-full") \
   X(SHADER, "shader")

enum vprof_reason {
#define X(name, word) VPROF_REASON_##name,
   VPROF_REASONS(X)
#undef X
   VPROF_REASON_COUNT
};

/* What a GPU sample is of. If it covers several kinds, the last of them here. */
enum vprof_gpu_work {
   VPROF_GPU_WORK_UNKNOWN,
   VPROF_GPU_WORK_PLAIN,
   VPROF_GPU_WORK_MULTISAMPLE, /* on a target with several samples, or a resolve of one */
   VPROF_GPU_WORK_COMPUTE,
   VPROF_GPU_WORK_COUNT,
};

/* What became of a GPU sample. X(NAME, word) */
#define VPROF_SAMPLE_STATUSES(X) \
   X(VALID, "valid")             \
   X(ZERO, "zero")               \
   X(BACKWARD, "backward")       \
   X(IMPOSSIBLE, "impossible")   \
   X(DISJOINT, "disjoint")       \
   X(POOL_FULL, "pool-full")     \
   X(UNFINISHED, "unfinished")

enum vprof_sample_status {
#define X(name, word) VPROF_SAMPLE_##name,
   VPROF_SAMPLE_STATUSES(X)
#undef X
   VPROF_SAMPLE_STATUS_COUNT
};

/* How the CPU is sampled. */
enum vprof_cpu_method {
   VPROF_CPU_METHOD_NONE,
   VPROF_CPU_METHOD_PERF,
   VPROF_CPU_METHOD_TIMER,
};

enum vprof_module_role {
   VPROF_MODULE_LIBRARY,
   VPROF_MODULE_PROGRAM,
   VPROF_MODULE_HOOKED,  /* Mesa or virglrenderer, with our code in it */
   VPROF_MODULE_NO_FILE, /* the kernel, or code that was generated */
};

/* A sampler starts afresh before it has more of any one thing that it numbers. */
#define VPROF_MAX_STACK_FRAMES (1u << 20)
#define VPROF_MAX_STACK_DEPTH  128

/* The key of an info record that says why a side's CPU is not sampled. */
#define VPROF_NOT_SAMPLED_KEY "not_sampled"

#endif

/* SPDX-License-Identifier: MIT */

/* Writes down the records of a run that never happened, with costs that the test chooses.
 *
 *    struct script *script = script_create(VPROF_TIMING_DRAW);
 *    script_app(script, 1 * VPROF_MS);
 *    script_draw(script, guest_ns, host_ns, gpu_ns);
 *    script_finish(script, VPROF_CAUSE_NONE);
 *    script_frame(script);
 *
 * The guest, the host and the GPU each do one thing at a time. The host begins on a command buffer
 * `latency_ns` after it is sent, and the guest wakes as long after its work is done. For anything
 * else, write records to the streams with vprof_note_*() and vprof_put_*().
 */

#ifndef SCRIPT_H
#define SCRIPT_H

#include "common/meter/vprof_block_queue.h"
#include "common/record/vprof_stream.h"
#include "model/walk.h"

/* The host's clock is ahead of the guest's by this. */
#define SCRIPT_OFFSET_NS (7 * VPROF_S)

struct script {
   struct vprof_stream guest, host, gpu;
   uint64_t latency_ns;              /* starts as 0 */
   bool without_guest, without_host; /* as if that side had not been recorded */
   enum vprof_sample_status status;  /* of the GPU samples that are written next */
   struct vprof_frame_record frame;  /* so far */

   enum vprof_timing timing;
   uint64_t now_ns, frame_start_ns, host_free_ns, gpu_free_ns; /* all on the guest's clock */
   uint64_t restarts;
   GArray *unsent;
   struct vprof_block_queue lanes[VPROF_TIMED_LANES];
};

struct script *script_create(enum vprof_timing timing);
void script_destroy(struct script *script);
typedef struct script test_script;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(test_script, script_destroy)

/* Time outside the driver: on the CPU, and off it. */
void script_app(struct script *script, uint64_t ns);
void script_idle(struct script *script, uint64_t ns);

/* A call that sends one command. Each kind has one function and one opcode, which it sets. */
void script_call(struct script *script, enum vprof_kind kind, struct vprof_call_record call,
                 struct vprof_command_record command, uint64_t gpu_ns);
void script_draw(struct script *script, uint64_t guest_ns, uint64_t host_ns, uint64_t gpu_ns);

/* A call that sends the command buffer; and one that then waits until all work is done. */
void script_flush(struct script *script);
void script_finish(struct script *script, enum vprof_cause cause);

/* Sends it, and waits for the one before, as a swap on virtio-gpu does. With a period, the wait
 * lasts until a multiple of that.
 */
void script_swap(struct script *script, uint64_t period_ns);

void script_frame(struct script *script);
/* The frames so far were wrong guesses. */
void script_restart(struct script *script);

/* Runs the meter alone, in memory. Returns its frames, of struct vprof_frame. */
GArray *script_meter(struct script *script);
/* Writes a capture into the current folder, and opens it. */
struct vprof_profile *script_open(struct script *script);

#endif

/* SPDX-License-Identifier: MIT */

/* Records the host's work for one guest context, whichever renderer does it.
 *
 * A renderer's folder embeds this, decodes its own protocol and times its own GPU. It adds to
 * `record` as it works, and emits it. Records follow each other without gaps, so each costs one
 * clock read.
 *
 * A long record is checked against the thread's CPU clock. Where the thread was blocked while the
 * GPU was busy, the meter charges a guest's wait to the GPU.
 */

#ifndef VPROF_RECORDER_H
#define VPROF_RECORDER_H

#include "common/format/vprof_tag.h"
#include "common/record/vprof_overhead.h"
#include "vprof_contention.h"
#include "vprof_driver_threads.h"
#include "vprof_sinks.h"

struct vprof_renderer {
   const char *name; /* of the host's driver */
   /* Looks up `ring_handle`, which is not 0. Returns false if the guest has no such ring now. */
   bool (*find_ring)(const struct vprof_recorder *recorder, struct vprof_ring *ring);
   /* Writes its own info records, and the names of its opcodes. */
   void (*describe)(struct vprof_recorder *recorder);
   /* Whether every GPU sample up to the position has been written. */
   bool (*is_settled)(const struct vprof_recorder *recorder, uint64_t position);
};

struct vprof_recorder {
   /* The renderer sets these five, and the rest start as 0. */
   const struct vprof_renderer *renderer;
   void *context;
   uint32_t sub_context;
   const char *name; /* of its program; it lasts as long as the context */
   uint64_t client;  /* random, and the same for all of that program's contexts */

   uint64_t id;
   uint64_t number; /* counts the VMM's recorders */
   bool tagged;
   bool asked; /* for by the guest, which then has its half */
   enum vprof_level level;
   bool counters;
   enum vprof_timing timing; /* the renderer replaces it with what it can do */
   const char *timing_note;  /* why that is not the mode that was asked for, or NULL */

   /* Where records go: any of the three. */
   uint32_t ring_handle;
   /* Of a guest that gets no times. It is told only that we record, lest it time the GPU too. */
   uint32_t unmarked_ring;
   uint32_t ring_head;
   struct vprof_writer *writer;
   struct vprof_producer *file;
   struct vprof_registry_entry *entry;
   struct vprof_sinks sinks;
   struct vprof_recorder *next_sampled;

   /* From the control socket: what the renderer is to apply, and what it last did. */
   struct vprof_stubs_record stubs_due, stubs;
   uint64_t experiment; /* the number of the one that it was made for, or 0 */
   bool is_stale;       /* one has begun or ended since, so the renderer is to make another */

   uint32_t frame;
   struct vprof_contender contender;
   struct vprof_driver_threads driver_threads;
   struct vprof_overhead overhead;

   /* The submit being decoded, or else the last one. */
   bool in_submit;
   bool transfers_only;
   uint32_t submit;
   uint64_t end_position;

   /* The record being built. */
   struct vprof_command_record record;
   vprof_host_time start;
   struct vprof_cpu_mark mark;

   struct vprof_stream commands;
   struct vprof_stream samples;
};

/* Whether the records would have anywhere to go. The tag may be NULL. */
bool vprof_recorder_is_wanted(const struct vprof_tag *tag);
/* Without a tag that asks for it, it is for the host's own use. */
void vprof_recorder_init(struct vprof_recorder *recorder, const struct vprof_tag *tag);
void vprof_recorder_finish(struct vprof_recorder *recorder);
/* Writes what a reader needs before the other records: for the control socket's capture alone, or
 * at first for all sinks. Only the sink that is named gets the number, which counts other contexts.
 */
void vprof_recorder_introduce(struct vprof_recorder *recorder, enum vprof_sink_kind sink,
                              uint64_t number);

/* Whether the host has a use of its own for the records, and so for frames and programs in them. */
static inline bool
vprof_recorder_serves_host(const struct vprof_recorder *recorder)
{
   return recorder->writer || recorder->entry;
}

/* The tag is NULL if the buffer has none. `frame_ended` is the renderer's guess, for such guests.
 */
void vprof_recorder_begin_submit(struct vprof_recorder *recorder, const struct vprof_tag *tag,
                                 uint32_t dwords, bool frame_ended);
/* What is left of the submit is recorded under the opcode. */
void vprof_recorder_end_submit(struct vprof_recorder *recorder, unsigned opcode);
/* Ends the record being built, and starts the next. */
void vprof_recorder_emit(struct vprof_recorder *recorder, unsigned opcode, uint64_t position,
                         vprof_host_time now);
/* Starts a record after a stretch that is not the guest's cost. */
void vprof_recorder_restart(struct vprof_recorder *recorder);

void vprof_recorder_acknowledge(struct vprof_recorder *recorder, uint32_t number);
void vprof_recorder_answer_ping(struct vprof_recorder *recorder, uint32_t number);
void vprof_recorder_retire(struct vprof_recorder *recorder, uint64_t fence);

#endif

/* SPDX-License-Identifier: MIT */

/* Walks a context as calls, frames and submits, each with both sides' costs.
 *
 * This is the model that every report reads. Strings are interned, so they
 * outlive the call and can be compared by address. A number that was not
 * measured is VPROF_NONE.
 */

#ifndef VPROF_WALK_H
#define VPROF_WALK_H

#include "common/meter/vprof_join.h"
#include "cpu_reader.h"

struct vprof_program {
   uint64_t name;    /* VPROF_NONE for a call that involves none */
   const char *hash; /* of its sources */
   const char *label;
};

/* The label may be NULL. */
char *vprof_program_name(uint64_t number, const char *label);

struct vprof_call {
   const struct vprof_recorded_context *context;
   uint64_t frame;
   uint64_t sequence;
   uint64_t position; /* where its commands end */
   uint64_t thread;   /* or 0 if the capture does not say */
   const char *thread_name;
   uint64_t gl_call;
   const char *name;     /* in a replay the GL name, and otherwise the function */
   const char *function; /* Gallium's */
   const char *gl_name;  /* of the GL call that it serves, if known */
   enum vprof_kind kind;
   enum vprof_cause cause;

   struct vprof_program program;
   const char *group;
   const char *object;
   const char *stack; /* see symbols.h */
   uint64_t pass;     /* counts from 1 in a context; 0 for a call that gives the GPU no work */
   const char *target;

   uint64_t draws;
   uint64_t draws_joined;
   uint64_t bytes;
   uint64_t submits;
   vprof_guest_time start;    /* if it has guest_ns */
   vprof_host_time gpu_start; /* if it has gpu_ns or pass_gpu_ns */
   uint64_t gpu_drawn_ns;     /* where a timeline puts its gpu_ns, if there is no GPU lane */
   uint64_t guest_ns;
   uint64_t wait_ns;
   uint64_t blocked_ns; /* off the CPU, though not waiting for the host; if it has guest_ns */
   struct vprof_overlap during_wait;
   uint64_t host_ns;
   struct vprof_host_cost host;
   uint64_t gpu_ns;      /* never set in pass mode */
   uint64_t pass_gpu_ns; /* of the pass, or the part of it, that ends with this call */
   bool sample_lost;
   bool empty;                            /* a draw of nothing */
   const struct vprof_stubbing *stubbing; /* NULL unless the guest was recorded */
   bool amplified;      /* in an experiment: by tessellation or a geometry shader */
   bool partly_stubbed; /* the fragment stub kept some of its shader */
   struct vprof_counts counts;

   enum vprof_slow_path slow_path, host_slow_path; /* as each side saw it */
   enum vprof_host_reason host_reason;
   bool large, blended, reads_target; /* of a draw: see VPROF_CALL_LARGE */
   uint64_t resource;                 /* the id of the one that it made or transferred, or 0 */
};

/* What the guest says of a slow path: its sums as a frame ends, or one place where it was taken. */
struct vprof_slow_path_news {
   uint64_t frame;
   enum vprof_slow_path path;
   struct vprof_slow_path_record sums;
   uint64_t weight_ns; /* the time that the place stands for; 0 with sums */
   const char *object, *detail, *stack;
};

/* A resource is made, is first used in a recording, or is destroyed. Ids are a process's. */
struct vprof_resource_news {
   const struct vprof_recorded_context *context;
   uint64_t frame;
   bool freed; /* then the record has only its id and live_bytes */
   struct vprof_resource_record record;
   const char *format, *binding, *maker, *stack;
};

/* Some of a frame's commands of one opcode, or one of its requests. */
struct vprof_command_use {
   const struct vprof_recorded_context *context;
   uint64_t frame;
   const char *name;
   enum vprof_kind kind;
   enum vprof_command_sort {
      VPROF_IN_BUFFER,
      VPROF_HOST_REQUEST,  /* as the host served it */
      VPROF_GUEST_REQUEST, /* as the guest waited for it */
   } sort;
   uint64_t count, bytes, data_bytes, wait_ns;
   uint64_t host_ns;         /* with the state commands before it, unless each has its own */
   uint64_t timed, timed_ns; /* a sample of state commands */
};

struct vprof_submit {
   const struct vprof_recorded_context *context;
   uint64_t frame;
   uint64_t number;
   const char *reason;
   uint64_t bytes;
   uint64_t draws;
   uint64_t transfer_bytes;
   uint64_t guest_ns;
   uint64_t wait_ns;   /* blocked while sending it */
   uint64_t queue_ns;  /* from the start of sending until the host took it up */
   uint64_t early_ns;  /* if that seems to have come first: the clocks' error */
   uint64_t others_ns; /* of the queueing, while other contexts held the host */
   vprof_guest_time sent;
   vprof_host_time arrived; /* or 0 */
   uint64_t host_ns;
   uint64_t gpu_ns;
};

struct vprof_cpu_sample {
   const struct vprof_recorded_context *context;
   uint64_t frame;
   uint64_t time_ns; /* on its side's clock */
   uint64_t cpu_ns;  /* that it stands for */
   const struct vprof_stack_frame *stack;
   const struct vprof_cpu_thread *thread;
   const char *call;     /* GL's, else Gallium's, else the host's command; or NULL */
   bool on_frame_thread; /* the one that makes the context's calls, or the renderer's */
   bool repeated;        /* a longer context of its process gives it too */
};

/* A frame follows its calls and samples. The unfinished last one has calls, but is not given. */
struct vprof_visitor {
   void (*call)(void *data, const struct vprof_call *call);
   void (*frame)(void *data, const struct vprof_frame *frame);
   void *data;
   /* The record of each wait and submit, before its call; and of each gap. */
   void (*part)(void *data, const struct vprof_record *record);
   void (*submit)(void *data, const struct vprof_submit *submit);
   void (*end)(void *data);
   void (*sample)(void *data, const struct vprof_cpu_sample *sample);
   /* The first two need `call`. */
   void (*slow_path)(void *data, const struct vprof_slow_path_news *news);
   void (*resource)(void *data, const struct vprof_resource_news *news);
   void (*command)(void *data, const struct vprof_command_use *use);
   /* All that it needs, or NULL. It may be told of any others, and of parts of them. */
   const struct vprof_frame_range *frames;
};

/* Any of a visitor's functions may be NULL, and what none asks for is not worked out. */
void vprof_walk_all(const struct vprof_recorded_context *context,
                    const struct vprof_visitor *visitors, unsigned count);
void vprof_walk(const struct vprof_recorded_context *context, const struct vprof_visitor *visitor);

/* For a source: tells where passes begin, at a new target or a change in the kind of work. */
struct vprof_pass_counter {
   uint64_t count;
   enum vprof_kind kind;
   bool open;
};

/* Takes a call, and returns whether it is in a pass. */
static inline bool
vprof_pass_counter_add(struct vprof_pass_counter *passes, enum vprof_kind kind)
{
   kind = kind == VPROF_KIND_CLEAR ? VPROF_KIND_DRAW : kind;
   if (!vprof_kind_uses_gpu(kind))
      return false;
   passes->count += !passes->open || passes->kind != kind;
   passes->open = true;
   passes->kind = kind;
   return true;
}

/* Takes any other of the guest's records. */
static inline void
vprof_pass_counter_read(struct vprof_pass_counter *passes, enum vprof_record_type type)
{
   passes->open &=
      type != VPROF_RECORD_TARGET && type != VPROF_RECORD_DROPPED && type != VPROF_RECORD_FRAME;
}

/* Takes a call. Sets its pass, and its target if it does not render. */
void vprof_pass_counter_assign(struct vprof_pass_counter *passes, struct vprof_call *call);

/* A word for why there is no GPU time, or NULL: in any of a context's frames, and in this one. */
const char *vprof_context_gpu_missing(const struct vprof_recorded_context *context);
const char *vprof_frame_gpu_missing(const struct vprof_frame *frame);

const char *vprof_reason_word(uint64_t reason);

#endif

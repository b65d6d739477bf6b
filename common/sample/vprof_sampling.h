/* SPDX-License-Identifier: MIT */

/* The memory that a sampled process shares with its sampler, and all that they say to each other.
 *
 * Unwinding needs libdw, reads files and allocates, none of which belongs in someone else's
 * process. So the sampler is a process of its own, tools/sampler/. It chooses the threads, takes
 * their stacks from perf or from our signal handler, and hands back records.
 *
 * The layout is the same for a 32-bit program.
 *
 * The sampled process starts it, and not `run`, so that a capture has samples however it was asked
 * for, and so that the host's can go back through the ring. A sample carries no frame or call: the
 * reader finds those, so sampling adds nothing to a draw.
 */

#ifndef VPROF_SAMPLING_H
#define VPROF_SAMPLING_H

#include <stdatomic.h>
#include <stdint.h>

#include "common/base/vprof_clock.h"
#include "common/record/vprof_ring.h"

#define VPROF_SAMPLER_NAME     "virglprof-sampler"
#define VPROF_SAMPLING_VERSION 2
#define VPROF_SAMPLING_FD      3
/* Each end looks at the memory this often. */
#define VPROF_SAMPLING_ROUND_NS (25 * VPROF_MS)

#define VPROF_MAX_SAMPLED_THREADS 256
#define VPROF_MAX_GL_THREADS      64
#define VPROF_STACK_COPIES        256
/* With a perf record's other fields, it is just under 32 KiB. */
#define VPROF_STACK_COPY_SIZE 32640

enum vprof_register {
   VPROF_REGISTER_PC,
   VPROF_REGISTER_SP,
   VPROF_REGISTER_FP,
   VPROF_REGISTER_LR,
   VPROF_REGISTER_COUNT,
};

enum vprof_copy_state {
   VPROF_COPY_FREE,
   VPROF_COPY_BUSY,
   VPROF_COPY_FULL,
};

/* Why a sampler has ended by itself. X(NAME, words) */
#define VPROF_SAMPLER_REFUSALS(X)                                                                  \
   X(NONE, NULL)                                                                                   \
   X(NO_METHOD, "perf events are refused, and a CPU timer cannot be used safely here")             \
   X(PRIVATE, "it does not let other processes look at it (PR_SET_DUMPABLE, or a change of user)") \
   X(IO_URING, "perf events are refused, and a CPU timer would interrupt its io_uring")

enum vprof_sampler_refusal {
#define X(name, words) VPROF_REFUSAL_##name,
   VPROF_SAMPLER_REFUSALS(X)
#undef X
   VPROF_REFUSAL_COUNT
};

struct vprof_stack_copy {
   _Alignas(8) uint64_t time_ns;
   uint64_t registers[VPROF_REGISTER_COUNT];
   int32_t thread;
   uint32_t size, periods;
   _Alignas(8) uint8_t stack[VPROF_STACK_COPY_SIZE];
};

/* A thread that is to have a timer. Its id is stored last. */
struct vprof_timed_thread {
   _Alignas(8) uint64_t stack_low;
   uint64_t stack_high;
   _Atomic int32_t id;
   _Atomic uint32_t refused; /* the process found that it cannot have one */
};

struct vprof_sampling {
   /* Set before the sampler starts. */
   uint32_t version;
   int32_t process;
   uint32_t is_host;
   uint32_t word_size;
   uint32_t period_ns;
   uint32_t can_time;
   _Alignas(8) uint64_t hooked_address; /* in the library that has our code */

   /* From the process. */
   _Atomic int32_t own_thread; /* which makes the timers */
   _Atomic uint32_t own_rounds;
   _Atomic uint32_t generation; /* a new one asks for all that is numbered to be stated again */
   _Atomic uint32_t stop;
   _Atomic uint32_t lost;
   _Atomic int32_t gl_threads[VPROF_MAX_GL_THREADS]; /* negative if one can have no timer */

   /* From the sampler. */
   _Atomic uint32_t method;             /* an enum vprof_cpu_method */
   _Atomic uint32_t has_timers;         /* under perf too, some threads may */
   uint32_t interval_ns;                /* that they are set to */
   uint32_t timer_period_ns;            /* that one of their samples stands for */
   _Alignas(8) _Atomic uint64_t cpu_ns; /* its own, but for starting up */
   _Atomic uint32_t rounds;
   _Atomic uint32_t filtered; /* seccomp may now kill the process for a call about timers */
   _Atomic uint32_t done;
   _Atomic uint32_t refusal;
   struct vprof_timed_thread threads[VPROF_MAX_SAMPLED_THREADS];

   _Atomic uint8_t states[VPROF_STACK_COPIES];
   struct vprof_stack_copy copies[VPROF_STACK_COPIES];
   _Alignas(VPROF_RING_HEADER_SIZE) uint8_t ring_memory[VPROF_RING_HEADER_SIZE + (1 << 20)];
};

#endif

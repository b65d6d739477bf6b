/* SPDX-License-Identifier: MIT */

#include "vprof_cpu_timer.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include "common/base/vprof_descriptor.h"
#include "common/base/vprof_tasks.h"

#define SETXID_SIGNAL 33
/* The program's own handlers may come to run there. It is only address space until they do. */
#define SIGNAL_STACK_SIZE ((size_t)(sizeof(void *) > 4 ? 8 : 1) << 20)
#define GUARD_SIZE        ((size_t)64 << 10)
/* Room for our signal; and for that on top of a handler of the program's, if one may run there. */
#define LEAST_SIGNAL_STACK 8192
#define LEAST_SHARED_STACK 32768
#define HANDLERS_ROUNDS    8
/* A sample on the way back from a system call stands for all of it, if that was this many periods.
 */
#define LONG_CALL_PERIODS 3
#define LEAST_PAGE        4096

/* The first Linux that leaves a CPU timer's work for the return to user space. */
#if defined(__x86_64__)
#define SAFE_KERNEL "5.10"
#define REGISTERS(context) \
   (context).gregs[REG_RIP], (context).gregs[REG_RSP], (context).gregs[REG_RBP]
#define ENDS_SYSTEM_CALL(context) ((context).gregs[REG_RCX] == (context).gregs[REG_RIP])
#elif defined(__i386__)
#define SAFE_KERNEL "5.10"
#define REGISTERS(context) \
   (context).gregs[REG_EIP], (context).gregs[REG_ESP], (context).gregs[REG_EBP]
#elif defined(__aarch64__)
#define SAFE_KERNEL        "5.16"
#define REGISTERS(context) (context).pc, (context).sp, (context).regs[29], (context).regs[30]
#else
#define REGISTERS(context) 0
#endif
#ifndef ENDS_SYSTEM_CALL
#define ENDS_SYSTEM_CALL(context) false
#endif

/* The kernel's own, since libc refuses this signal. */
struct action {
   void (*handler)(int, siginfo_t *, void *);
   unsigned long flags, restorer;
   uint32_t mask[2];
};

static struct timer {
   _Atomic pid_t thread; /* or 0 */
   int id;
   uintptr_t stack_low, stack_high;
   void *signal_stack;
} timers[VPROF_MAX_SAMPLED_THREADS];

/* A stack is its thread's until that has ended, however long ago sampling did. */
static struct signal_stack {
   pid_t thread;
   char *memory;
} signal_stacks[2 * VPROF_MAX_SAMPLED_THREADS];

/* Of the thread that makes the timers. */
static struct vprof_descriptor thread_status = {.fd = -1};
static unsigned first_filters;

static struct action libc_action;
static struct vprof_sampling *_Atomic sampling;
static atomic_uint handlers_running;
static _Atomic size_t least_signal_stack = LEAST_SIGNAL_STACK;

bool
vprof_cpu_timers_are_safe(void)
{
#if defined(SAFE_KERNEL) && defined(__GLIBC__)
   struct utsname system;

   return !uname(&system) && strverscmp(system.release, SAFE_KERNEL) >= 0;
#else
   return false;
#endif
}

/* Returns NULL if there is none to be had. */
static void *
signal_stack_for(pid_t thread)
{
   struct signal_stack *chosen = NULL;

   for (unsigned i = 0; i < sizeof(signal_stacks) / sizeof(*chosen); i++) {
      struct signal_stack *stack = &signal_stacks[i];

      if (stack->thread == thread)
         return stack->memory + GUARD_SIZE;
      if (!chosen && (!stack->memory || !vprof_task_cpu_ns(stack->thread)))
         chosen = stack;
   }
   if (chosen && !chosen->memory) {
      char *memory = mmap(NULL, GUARD_SIZE + SIGNAL_STACK_SIZE, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
      if (memory == MAP_FAILED)
         return NULL;
      mprotect(memory, GUARD_SIZE, PROT_NONE);
      chosen->memory = memory;
   }
   if (!chosen)
      return NULL;
   chosen->thread = thread;
   return chosen->memory + GUARD_SIZE;
}

/* Many runtimes have a small stack for signals only to report a crash. */
static void
look_at_handlers(void)
{
   const uint64_t crashes = 1u << SIGSEGV | 1u << SIGBUS | 1u << SIGILL | 1u << SIGFPE |
                            1u << SIGABRT | 1u << SIGTRAP | 1u << SIGSYS;
   struct sigaction action;

   for (int number = 1; number < NSIG && least_signal_stack < LEAST_SHARED_STACK; number++) {
      if (!(crashes >> number % 64 & 1) && !sigaction(number, NULL, &action) &&
          action.sa_flags & SA_ONSTACK && action.sa_handler != SIG_DFL &&
          action.sa_handler != SIG_IGN)
         least_signal_stack = LEAST_SHARED_STACK;
   }
}

bool
vprof_cpu_timers_prepare_thread(void)
{
   stack_t stack;

   look_at_handlers();
   if (sigaltstack(NULL, &stack))
      return false;
   if (!(stack.ss_flags & SS_DISABLE))
      return stack.ss_size >= least_signal_stack;
   stack = (stack_t){.ss_sp = signal_stack_for(gettid()), .ss_size = SIGNAL_STACK_SIZE};
   return stack.ss_sp && !sigaltstack(&stack, NULL);
}

/* Of a stack that is not the thread's own, only the page that is in use is known to be there. */
static __attribute__((no_sanitize("address", "thread"))) void
copy_stack(struct vprof_stack_copy *copy, const struct timer *timer, const ucontext_t *context)
{
   const uintptr_t registers[VPROF_REGISTER_COUNT] = {REGISTERS(context->uc_mcontext)};
   uintptr_t top = registers[VPROF_REGISTER_SP];
   uintptr_t end = top >= timer->stack_low && top < timer->stack_high
                      ? timer->stack_high
                      : (top + LEAST_PAGE - 1) / LEAST_PAGE * LEAST_PAGE;
   const volatile uintptr_t *from = (uintptr_t *)top; /* NOLINT(performance-no-int-to-ptr) */

   for (unsigned i = 0; i < VPROF_REGISTER_COUNT; i++)
      copy->registers[i] = registers[i];
   copy->size = (uint32_t)vprof_min(end - top, VPROF_STACK_COPY_SIZE);
   for (size_t i = 0; i < copy->size / sizeof(*from); i++)
      ((uintptr_t *)copy->stack)[i] = from[i];
}

static void
take_sample(struct vprof_sampling *shared, unsigned place, int overruns, ucontext_t *context)
{
   const struct timer *timer = &timers[place];
   uint64_t periods = ((uint64_t)overruns + 1) * shared->interval_ns / shared->timer_period_ns;

   /* The return from the handler sets the thread's stack for signals from this. */
   if (!context->uc_stack.ss_size)
      context->uc_stack = (stack_t){.ss_sp = timer->signal_stack, .ss_size = SIGNAL_STACK_SIZE};
   else if (context->uc_stack.ss_size < least_signal_stack)
      shared->threads[place].refused = true;

   for (unsigned i = 0; i < VPROF_STACK_COPIES; i++) {
      struct vprof_stack_copy *copy = &shared->copies[i];
      uint8_t state = VPROF_COPY_FREE;

      if (!atomic_compare_exchange_strong(&shared->states[i], &state, VPROF_COPY_BUSY))
         continue;
      copy->time_ns = vprof_monotonic_ns();
      copy->thread = timer->thread;
      copy->periods = periods >= LONG_CALL_PERIODS && ENDS_SYSTEM_CALL(context->uc_mcontext)
                         ? (uint32_t)periods
                         : 1;
      copy_stack(copy, timer, context);
      shared->states[i] = VPROF_COPY_FULL;
      return;
   }
   shared->lost++;
}

static void
handle(int number, siginfo_t *info, void *context)
{
   unsigned place = (unsigned)info->si_value.sival_int;

   handlers_running++;
   struct vprof_sampling *shared = sampling;
   if (info->si_code != SI_TIMER)
      libc_action.handler(number, info, context);
   else if (shared && place < VPROF_MAX_SAMPLED_THREADS && timers[place].thread &&
            timers[place].id == info->si_timerid)
      take_sample(shared, place, info->si_overrun, context);
   handlers_running--;
}

static bool
swap_action(const struct action *next, struct action *last)
{
   return !syscall(SYS_rt_sigaction, SETXID_SIGNAL, next, last, sizeof(last->mask));
}

/* glibc has set its handler by the time that there is a second thread. That one ignores timers. */
static bool
install_handler(struct vprof_sampling *shared)
{
   if (!swap_action(NULL, &libc_action) || !(libc_action.flags & SA_SIGINFO))
      return false;

   struct action ours = {handle,
                         libc_action.flags | SA_ONSTACK | SA_RESTART,
                         libc_action.restorer,
                         {UINT32_MAX, UINT32_MAX}};
   sampling = swap_action(&ours, NULL) ? shared : NULL;
   return sampling;
}

void
vprof_cpu_timers_start(pthread_t thread)
{
   thread_status = vprof_descriptor_of(vprof_task_open_status(getpid(), vprof_task_id(thread)));
   first_filters = vprof_task_read_filters(thread_status.fd);
}

/* The sampler looks for a new filter too, but its answer may be a whole round old. */
static bool
may_call_timers(struct vprof_sampling *shared)
{
   if (!shared->filtered &&
       (!vprof_descriptor_is_ours(&thread_status) || lseek(thread_status.fd, 0, SEEK_SET) ||
        vprof_task_read_filters(thread_status.fd) > first_filters))
      shared->filtered = true;
   return !shared->filtered;
}

static void
close_thread_status(void)
{
   vprof_descriptor_close(&thread_status);
   thread_status.fd = -1;
}

static bool
start_timer(struct vprof_sampling *shared, unsigned place, pid_t thread)
{
   struct timer *timer = &timers[place];
   struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                            .sigev_signo = SETXID_SIGNAL,
                            .sigev_value.sival_int = (int)place,
                            ._sigev_un._tid = thread};
   /* The call takes longs, whatever size time_t has. */
   long seconds = (long)(shared->interval_ns / VPROF_S), ns = (long)(shared->interval_ns % VPROF_S);

   timer->stack_low = (uintptr_t)shared->threads[place].stack_low;
   timer->stack_high = (uintptr_t)shared->threads[place].stack_high;
   timer->signal_stack = signal_stack_for(thread);
   if (!timer->signal_stack || !(sampling || install_handler(shared)) || !may_call_timers(shared) ||
       syscall(SYS_timer_create, vprof_task_clock(thread), &event, &timer->id))
      return false;
   timer->thread = thread;
   return !syscall(SYS_timer_settime, timer->id, 0, (long[]){seconds, ns, seconds, ns}, NULL);
}

static void
stop_timer(struct vprof_sampling *shared, struct timer *timer)
{
   if (atomic_exchange(&timer->thread, 0) && may_call_timers(shared))
      syscall(SYS_timer_delete, timer->id);
}

void
vprof_cpu_timers_update(struct vprof_sampling *shared)
{
   if (!shared->filtered && shared->own_rounds % HANDLERS_ROUNDS == 1)
      look_at_handlers();
   for (unsigned i = 0; i < VPROF_MAX_SAMPLED_THREADS; i++) {
      pid_t wanted = shared->threads[i].refused ? 0 : shared->threads[i].id;

      if (wanted == timers[i].thread)
         continue;
      stop_timer(shared, &timers[i]);
      if (wanted && (shared->filtered || !start_timer(shared, i, wanted)))
         shared->threads[i].refused = true;
   }
}

void
vprof_cpu_timers_stop(struct vprof_sampling *shared)
{
   if (!atomic_exchange(&sampling, NULL)) {
      close_thread_status();
      return;
   }
   swap_action(&libc_action, NULL);
   for (unsigned i = 0; i < VPROF_MAX_SAMPLED_THREADS; i++)
      stop_timer(shared, &timers[i]);
   close_thread_status();

   /* The first sleep is for a handler that has not counted itself yet. */
   do
      nanosleep(&(struct timespec){.tv_nsec = VPROF_MS}, NULL);
   while (handlers_running);
}

void
vprof_cpu_timers_abandon(void)
{
   if (atomic_exchange(&sampling, NULL))
      swap_action(&libc_action, NULL);
   close_thread_status();
   handlers_running = 0;
   memset(timers, 0, sizeof(timers));
   memset(signal_stacks, 0, sizeof(signal_stacks));
}

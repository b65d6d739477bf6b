/* SPDX-License-Identifier: MIT */

/* Programs that a careless sampler would change. Each fails if it notices one. */

#include <errno.h>
#include <linux/io_uring.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>

#include "filter.h"
#include "scene.h"

#define PAGE ((size_t)4096)

static volatile sig_atomic_t signals[NSIG];

static void
set_up(void)
{
   use(make_flat_program(), 0);
   bind_triangles();
}

static void
count(int number)
{
   signals[number]++;
}

/* Most of its CPU time is in calls that a signal would cut short, with every signal let through. */
static void
sleeps_frame(int number)
{
   static int poller;
   const struct timespec moment = {.tv_nsec = 1000};
   sigset_t all, none, saved;

   poller = number ? poller : epoll_create1(0);
   sigfillset(&all);
   sigemptyset(&none);
   pthread_sigmask(SIG_SETMASK, &all, &saved);
   spin(5 * MS);
   for (int i = 0; i < 50; i++) {
      if (ppoll(NULL, 0, &moment, &none) || nanosleep(&moment, NULL) ||
          epoll_pwait(poller, &(struct epoll_event){0}, 1, 0, &none) ||
          sigtimedwait(&all, NULL, &moment) != -1 || errno != EAGAIN)
         fail("a sleep was interrupted");
   }
   pthread_sigmask(SIG_SETMASK, &saved, NULL);
   draw_tiny();
}

/* It handles every signal, profiles itself, then resets them all, and changes its user. */
static void
handlers_frame(int number)
{
   bool handles = number < options.frames / 2;

   setitimer(ITIMER_PROF, &(struct itimerval){{0, handles ? 1000 : 0}, {0, handles ? 1000 : 0}},
             NULL);
   for (int i = 1; i < NSIG; i++) {
      if (i != SIGPROF && signals[i])
         fail("a signal that is not the program's came");
      if (i != SIGPROF || handles)
         sigaction(
            i, &(struct sigaction){.sa_handler = handles ? count : SIG_DFL, .sa_flags = SA_RESTART},
            NULL);
   }
   spin(10 * MS);
   if (setuid(getuid()) || (!handles && !signals[SIGPROF]))
      fail("its own signals did not work");
   draw_tiny();
}

static void
children_frame(int number)
{
   int status = 0;
   pid_t child = number % 4 ? -1 : fork();

   if (!child) {
      spin(10 * MS);
      _exit(7);
   }
   spin(10 * MS);
   if ((child > 0 && (wait(&status) != child || WEXITSTATUS(status) != 7)) ||
       waitpid(-1, NULL, WNOHANG) != -1 || errno != ECHILD)
      fail("it has a child that it did not start");
   draw_tiny();
}

static __attribute__((noinline)) void
count_to_a_million(void)
{
   for (volatile unsigned i = 0; i < 1000000; i++)
      continue;
}

static char *
guarded(size_t size)
{
   char *memory = mmap(NULL, size + 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

   if (memory == MAP_FAILED || mprotect(memory + PAGE, size, PROT_READ | PROT_WRITE))
      fail("making a stack");
   return memory + PAGE;
}

/* No signal's frame would fit in what is left. */
static void
coroutine_frame(int number)
{
   static char *stack;
   ucontext_t here, there;

   stack = number ? stack : guarded(PAGE);
   getcontext(&there);
   there.uc_stack = (stack_t){.ss_sp = stack, .ss_size = 512};
   there.uc_link = &here;
   for (int i = 0; i < 5; i++) {
      makecontext(&there, count_to_a_million, 0);
      swapcontext(&here, &there);
   }
   draw_tiny();
}

static void *
fill_stack(void *low)
{
   volatile char *used =
      __builtin_alloca((size_t)((char *)__builtin_frame_address(0) - (char *)low) - 512);

   for (;;) {
      *used = 0;
      count_to_a_million();
   }
   return NULL;
}

static void
small_stack_frame(int number)
{
   const size_t size = (size_t)PTHREAD_STACK_MIN;
   pthread_attr_t attributes;

   if (!number) {
      char *stack = guarded(size);

      pthread_attr_init(&attributes);
      pthread_attr_setstack(&attributes, stack, size);
      if (pthread_create(&(pthread_t){0}, &attributes, fill_stack, stack))
         fail("starting a thread");
   }
   spin(10 * MS);
   draw_tiny();
}

static void *
do_nothing(void *argument)
{
   return argument;
}

/* They share this thread's CPU and come after it, so they exist for a while before they run. */
static void
new_threads_frame(int number)
{
   pthread_t thread;
   cpu_set_t one;

   (void)number;
   CPU_ZERO(&one);
   CPU_SET(sched_getcpu(), &one);
   sched_setaffinity(0, sizeof(one), &one);
   for (unsigned i = 0; i < 8; i++) {
      if (pthread_create(&thread, NULL, do_nothing, NULL))
         fail("starting a thread");
      pthread_setschedparam(thread, SCHED_IDLE, &(struct sched_param){0});
      pthread_detach(thread);
   }
   spin(10 * MS);
   draw_tiny();
}

/* Generated code that leaves no way to find its caller, and is unmapped after each frame. */
static void
generated_frame(int number)
{
   (void)number;
#if defined(__x86_64__)
   /* push %rbp; mov $10000000, %ebp; 1: dec %ebp; jnz 1b; pop %rbp; ret */
   static const char code[] = "\x55\xbd\x80\x96\x98\x00\xff\xcd\x75\xfc\x5d\xc3";
   void *memory =
      mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

   memcpy(memory, code, sizeof(code));
   ((void (*)(void))memory)();
   munmap(memory, PAGE);
#endif
   spin(5 * MS);
   draw_tiny();
}

static void *
spin_briefly(void *data)
{
   spin(60 * MS);
   return data;
}

/* As a browser's GPU process, it enters its sandbox once it has GL, and goes on making threads. */
static void
locks_down_frame(int number)
{
   static const unsigned calls[] = {SYS_timer_create, SYS_timer_settime, SYS_timer_delete,
                                    SYS_perf_event_open};
   pthread_t thread;

   for (unsigned i = 0; number == 10 && i < sizeof(calls) / sizeof(*calls); i++) {
      if (!filter_call(calls[i], SECCOMP_RET_KILL_PROCESS))
         fail("entering a sandbox");
   }
   if (number > 10 && number % 10 == 0 &&
       (pthread_create(&thread, NULL, spin_briefly, NULL) || pthread_join(thread, NULL)))
      fail("starting a thread");
   spin(10 * MS);
   draw_tiny();
}

/* It has its ring before its first context, as a runtime does. */
static void
uses_io_uring(void)
{
   int fd = (int)syscall(SYS_io_uring_setup, 8, &(struct io_uring_params){0});

   result("has_ring",
          fd >= 0 && mmap(NULL, 4096, PROT_READ, MAP_SHARED, fd, IORING_OFF_SQ_RING) != MAP_FAILED);

   struct surface *surface = surface_create();
   for (int i = 0; i < options.frames; i++) {
      spin(8 * MS);
      surface_end_frame(surface);
   }
   surface_destroy(surface);
}

const struct scene fragile_scenes[] = {
   {"fragile-io-uring", 1, NULL, NULL, uses_io_uring},
   {"fragile-sleeps", 1, set_up, sleeps_frame, NULL},
   {"fragile-handlers", 1, set_up, handlers_frame, NULL},
   {"fragile-children", 1, set_up, children_frame, NULL},
   {"fragile-coroutine", 1, set_up, coroutine_frame, NULL},
   {"fragile-small-stack", 1, set_up, small_stack_frame, NULL},
   {"fragile-new-threads", 1, set_up, new_threads_frame, NULL},
   {"fragile-generated", 1, set_up, generated_frame, NULL},
   {"fragile-locks-down", 1, set_up, locks_down_frame, NULL},
   {0},
};

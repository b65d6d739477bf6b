/* SPDX-License-Identifier: MIT */

/* Scenes about the ways in which programs start and end. */

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "scene.h"

/* Each frame has `amount` draws. */
static struct surface *
draw_frames(void)
{
   struct surface *surface = surface_create();

   use(make_flat_program(), 0);
   for (int frame = 0; frame < options.frames; frame++) {
      glClear(GL_COLOR_BUFFER_BIT);
      for (int i = 0; i < options.amount; i++)
         draw_tiny();
      surface_end_frame(surface);
   }
   return surface;
}

static void
crash_after_draw(void)
{
   draw_frames();
   draw_tiny();
   raise(SIGSEGV);
}

/* The driver is the first to read the data. */
static void
crash_in_call(void)
{
   draw_frames();
   glBufferData(GL_ARRAY_BUFFER, 1 << 16, NULL, GL_STATIC_DRAW);
   glBufferSubData(GL_ARRAY_BUFFER, 0, 1 << 16, (const void *)16);
}

static void
crash_in_second_context(void)
{
   surface_destroy(draw_frames());
   options.frames = 3;
   crash_in_call();
}

/* As a crash reporter does. */
static void
fork_helper(void)
{
   struct surface *surface = draw_frames();
   pid_t helper = fork();

   if (!helper) {
      closefrom(0);
      sleep(600);
      _exit(0);
   }
   result("helper", (uint64_t)helper);
   surface_destroy(surface);
}

static void
quit(void)
{
   draw_frames();
   _exit(0);
}

static void
destroy_and_quit(void)
{
   surface_destroy(draw_frames());
   _exit(0);
}

static void
exec_at_once(void)
{
   draw_frames();
   execlp("true", "true", NULL);
   fail("exec");
}

static void
close_between(void)
{
   surface_destroy(draw_frames());
   surface_disconnect();
   closefrom(STDERR_FILENO + 1);
   surface_reconnect();
   surface_destroy(draw_frames());
}

/* The game waits until its launcher has gone, and loads for a while before it uses GL. */
static void
detach(void)
{
   int launcher[2];
   char byte;

   if (pipe(launcher) || fork())
      exit(0);
   setsid();
   close(launcher[1]);
   if (read(launcher[0], &byte, 1))
      fail("waiting for the launcher");
   usleep(300 * 1000);
   surface_destroy(draw_frames());
   result("reached_end", 1);
}

/* NOLINTBEGIN(bugprone-signal-handler,cert-sig30-c): this is what ioquake3 does at Ctrl-C */
static void
shut_down(int number)
{
   (void)number;
   make_target(64);
   glFinish();
   exit(0);
}
/* NOLINTEND(bugprone-signal-handler,cert-sig30-c) */

/* Nearly all of its time is a wait for the host's reply, so that is where the signal comes. */
static void
wait_for_alarm(void)
{
   draw_frames();
   use(make_heavy_program(), 1000);
   for (int i = 0;; i++) {
      draw_full();
      glFinish();
      if (!i)
         ualarm(50 * 1000, 0);
   }
}

static void
use_gl_in_handler(void)
{
   signal(SIGALRM, shut_down);
   wait_for_alarm();
}

const struct scene ending_scenes[] = {
   {.name = "crash-after-draw", .amount = 1, .run = crash_after_draw},
   {.name = "crash-in-call", .amount = 1, .run = crash_in_call},
   {.name = "crash-in-second-context", .amount = 1, .run = crash_in_second_context},
   {.name = "fork-helper", .amount = 1, .run = fork_helper},
   {.name = "quit", .amount = 1, .run = quit},
   {.name = "destroy-and-quit", .amount = 1, .run = destroy_and_quit},
   {.name = "exec-at-once", .amount = 1, .run = exec_at_once},
   {.name = "close-between", .amount = 1, .run = close_between},
   {.name = "die-waiting", .amount = 1, .run = wait_for_alarm},
   {.name = "gl-in-handler", .amount = 1, .run = use_gl_in_handler},
   {.name = "detach", .amount = 1, .run = detach},
   {0},
};

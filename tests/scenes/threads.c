/* SPDX-License-Identifier: MIT */

/* Scenes whose thread is off the CPU for most of each frame, each for another reason. */

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "scene.h"

#define IMAGE_SIZE 1536
#define RIVALS     3

static sem_t go, done;

static void
start(void *(*function)(void *))
{
   pthread_t thread;

   pthread_create(&thread, NULL, function, NULL);
}

static void
set_up_flat(void)
{
   use(make_flat_program(), 0);
   sem_init(&go, 0, 0);
   sem_init(&done, 0, 0);
}

static void
await_worker(int frame)
{
   (void)frame;
   sem_post(&go);
   sem_wait(&done);
   draw_tiny();
}

static void *
simulate(void *unused)
{
   prctl(PR_SET_NAME, options.text);
   for (; !sem_wait(&go); sem_post(&done))
      spin(options.amount * MS);
   return unused;
}

static void
set_up_physics(void)
{
   set_up_flat();
   start(simulate);
}

/* With --text copy its image is cheap, and is read back. */
static void *
render(void *unused)
{
   bool copies = !strcmp(options.text, "copy");
   void *pixels = malloc((size_t)IMAGE_SIZE * IMAGE_SIZE * 4);

   surface_create();
   use(make_heavy_program(), (float)options.amount);
   if (copies)
      glBindFramebuffer(GL_FRAMEBUFFER, make_target(IMAGE_SIZE));
   for (; !sem_wait(&go); sem_post(&done)) {
      (copies ? draw_tiny : draw_full)();
      for (int i = 0; copies && i < 16; i++)
         glReadPixels(0, 0, IMAGE_SIZE, IMAGE_SIZE, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
      glFinish();
   }
   free(pixels);
   return unused;
}

static void
set_up_handoff(void)
{
   set_up_flat();
   start(render);
}

static void *
spin_for_ever(void *unused)
{
   for (;;)
      spin(MS);
   return unused;
}

static void
set_up_background(void)
{
   set_up_flat();
   start(spin_for_ever);
}

static void
doze(int frame)
{
   uint64_t until_ns = now_ns() + options.amount * MS;

   (void)frame;
   if (!strcmp(options.text, "lock"))
      sem_clockwait(
         &done, CLOCK_MONOTONIC,
         &(struct timespec){(time_t)(until_ns / (1000 * MS)), (long)(until_ns % (1000 * MS))});
   else
      usleep(options.amount * 1000);
   draw_tiny();
}

static void
set_up_rivals(void)
{
   cpu_set_t one = {0};

   set_up_flat();
   CPU_SET(sched_getcpu(), &one);
   sched_setaffinity(0, sizeof(one), &one);
   for (int i = 0; i < RIVALS; i++)
      start(spin_for_ever);
}

static void
work(int frame)
{
   (void)frame;
   spin(options.amount * MS);
   draw_tiny();
}

const struct scene thread_scenes[] = {
   {"physics", 20, set_up_physics, await_worker, NULL},
   {"handoff", 200, set_up_handoff, await_worker, NULL},
   {"background", 23, set_up_background, doze, NULL},
   {"preempted", 10, set_up_rivals, work, NULL},
   {0},
};

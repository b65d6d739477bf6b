/* SPDX-License-Identifier: MIT */

/* Scenes about contexts, threads, processes and signals. */

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scene.h"

static void
draw_frames(struct surface *surface, int frames, int draws)
{
   for (int frame = 0; frame < frames; frame++) {
      glClear(GL_COLOR_BUFFER_BIT);
      for (int i = 0; i < draws; i++)
         draw_tiny();
      surface_end_frame(surface);
   }
}

static struct surface *
start(void)
{
   struct surface *surface = surface_create();

   use(make_flat_program(), 0);
   return surface;
}

static void *
run_thread(void *draws)
{
   struct surface *surface = start();

   draw_frames(surface, options.frames, *(int *)draws);
   surface_destroy(surface);
   return NULL;
}

/* Two threads share a connection. One makes `amount` draws a frame, and the other 7. */
static void
threads(void)
{
   int draws[] = {options.amount, 7};
   pthread_t thread[2];

   for (int i = 0; i < 2; i++)
      pthread_create(&thread[i], NULL, run_thread, &draws[i]);
   for (int i = 0; i < 2; i++)
      pthread_join(thread[i], NULL);
}

/* On one thread: the first window has 3 draws a frame, and the second has 5 at half the rate. */
static void
windows(void)
{
   struct surface *first = start(), *second = start();

   for (int i = 0; i < options.frames / 2; i++) {
      surface_make_current(first);
      draw_frames(first, 1, 3);
      surface_make_current(second);
      draw_frames(second, 1, 5);
      surface_make_current(first);
      draw_frames(first, 1, 3);
   }
   surface_make_current(second);
   surface_destroy(second);
   surface_destroy(first);
}

/* Destroys contexts whose work has not been flushed, let alone timed, between another's frames. */
static void
churn(void)
{
   struct surface *lasting = start();

   for (int i = 0; i < options.frames; i++) {
      struct surface *brief = surface_create();
      use(make_heavy_program(), 50);
      draw_full();
      surface_destroy(brief);

      surface_make_current(lasting);
      draw_frames(lasting, 1, 1);
   }
   surface_destroy(lasting);
}

/* Keeps 70 contexts alive at once, each with two frames. */
static void
crowd(void)
{
   struct surface *surfaces[70];
   const int count = sizeof(surfaces) / sizeof(surfaces[0]);

   for (int i = 0; i < count; i++) {
      surfaces[i] = start();
      draw_frames(surfaces[i], 2, 1);
   }
   for (int i = 0; i < count; i++) {
      surface_make_current(surfaces[i]);
      surface_destroy(surfaces[i]);
   }
}

/* For `amount` seconds, at 40 frames a second whatever they cost. Every 20th makes a context, and
 * every 10th a shader of its own.
 */
static void
soak(void)
{
   struct surface *lasting = start();
   GLuint program = 0;
   uint64_t due_ns = now_ns();

   for (unsigned frame = 0; frame < 40u * options.amount; frame++) {
      char body[80];

      if (frame % 20 == 0) {
         struct surface *brief = frame % 40 ? surface_create() : surface_create_sharing(lasting);
         GLuint own = make_flat_program();

         use(own, 0);
         draw_frames(brief, 2, 5);
         glDeleteProgram(own);
         surface_destroy(brief);
         surface_make_current(lasting);
      }
      if (frame % 10 == 0) {
         snprintf(body, sizeof(body), "color = u * %u.5;", frame);
         glDeleteProgram(program);
         program = make_program(NULL, body);
         use(program, 0);
      }
      draw_frames(lasting, 1, 100);
      for (due_ns += 25 * MS; now_ns() < due_ns;)
         usleep(5000);
   }
   surface_destroy(lasting);
}

/* Between its frames, forks a child that exits and another that runs a scene of its own. */
static void
forking(void)
{
   struct surface *surface = start();

   draw_frames(surface, options.frames / 2, 2);
   for (int i = 0; i < 2; i++) {
      pid_t child = fork();
      if (child == 0 && i == 0)
         exit(0);
      if (child == 0) {
         execl("/proc/self/exe", "scene", "plain", "--frames", "5", NULL);
         _exit(1);
      }

      int status;
      if (waitpid(child, &status, 0) != child || status)
         fail("the child");
   }
   draw_frames(surface, options.frames / 2, 2);
   surface_destroy(surface);
}

static void
replace_self(void)
{
   struct surface *surface = start();

   draw_frames(surface, options.frames, 2);
   surface_destroy(surface);
   usleep(200 * 1000);
   execl("/proc/self/exe", "scene", "plain", "--frames", "5", NULL);
   fail("exec");
}

/* Leaves its context current, with three draws after the last frame. */
static void
abandon(void)
{
   draw_frames(start(), options.frames, 1);
   for (int i = 0; i < 3; i++)
      draw_tiny();
}

/* Says when it has drawn its frames, and then goes on until it is stopped. */
static void
endless(void)
{
   struct surface *surface = start();

   draw_frames(surface, options.frames, 1);
   usleep(200 * 1000);
   printf("ready %ld\n", (long)getpid());
   fflush(stdout);
   for (int i = 0; i < 6000; i++) {
      draw_frames(surface, 1, 1);
      usleep(10 * 1000);
   }
}

/* A million draws in 50 frames; then it says so, and draws 10 small frames at leisure. */
static void
flood(void)
{
   struct surface *surface = start();

   draw_frames(surface, 50, 20000);
   puts("flooded");
   fflush(stdout);
   for (int i = 0; i < 10; i++) {
      usleep(100 * 1000);
      draw_frames(surface, 1, 3);
   }
   surface_destroy(surface);
}

static volatile sig_atomic_t signal_count;

static void
count_signal(int number)
{
   (void)number;
   signal_count++;
}

/* A timer whose handler lacks SA_RESTART interrupts the driver's socket calls. */
static void
signals(void)
{
   struct surface *surface = start();

   sigaction(SIGALRM, &(struct sigaction){.sa_handler = count_signal}, NULL);
   setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
   draw_frames(surface, options.frames, 100);
   setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
   result("signals", signal_count);
   surface_destroy(surface);
}

static void
exit_at_once(int number)
{
   (void)number;
   exit(0); /* NOLINT(bugprone-signal-handler): programs do it, which is the point */
}

static _Thread_local int signal_in_write;

/* Stands in for libc's, so that a signal arrives while the driver holds its socket. One from a
 * timer could land in malloc(), and then Mesa's own exit handler hangs.
 */
__attribute__((visibility("default"))) ssize_t
write(int fd, const void *buf, size_t n)
{
   if (signal_in_write) {
      signal_in_write = 0;
      raise(SIGALRM);
   }
   return syscall(SYS_write, fd, buf, n);
}

/* Deleting textures sends the host requests from entry points that are not timed. */
static void
exit_in_handler(void)
{
   static GLuint textures[2000];
   const int count = sizeof(textures) / sizeof(textures[0]);

   draw_frames(start(), options.frames, 1);
   glGenTextures(count, textures);
   for (int i = 0; i < count; i++) {
      glBindTexture(GL_TEXTURE_2D, textures[i]);
      glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, 4, 4);
   }

   sigaction(SIGALRM, &(struct sigaction){.sa_handler = exit_at_once}, NULL);
   signal_in_write = 1;
   glDeleteTextures(count, textures);
   pause();
}

static void *
end_frame_elsewhere(void *surface)
{
   surface_make_current(surface);
   surface_end_frame(surface);
   surface_release(surface);
   return NULL;
}

/* One thread draws and sleeps for 20 ms, and another ends the frame. */
static void
hand_over(void)
{
   struct surface *surface = start();

   for (int i = 0; i < options.frames; i++) {
      pthread_t thread;

      draw_tiny();
      usleep(20 * 1000);
      surface_release(surface);
      pthread_create(&thread, NULL, end_frame_elsewhere, surface);
      pthread_join(thread, NULL);
      surface_make_current(surface);
   }
   surface_destroy(surface);
}

/* The second context makes 150 small uploads a frame, and the first makes none. */
static void
one_uploads(void)
{
   static const uint8_t texels[4 * 4 * 4];
   struct surface *quiet = start(), *busy = start();

   make_target(128);
   for (int frame = 0; frame < options.frames; frame++) {
      surface_make_current(quiet);
      draw_frames(quiet, 1, 1);
      surface_make_current(busy);
      for (int i = 0; i < 150; i++)
         glTexSubImage2D(GL_TEXTURE_2D, 0, i % 32 * 4, i / 32 * 4, 4, 4, GL_RGBA, GL_UNSIGNED_BYTE,
                         texels);
      draw_frames(busy, 1, 1);
   }
   surface_destroy(busy);
   surface_destroy(quiet);
}

static void
use_gl_and_let_go(void)
{
   struct surface *surface = start();

   draw_frames(surface, options.frames, 1);
   surface_destroy(surface);
   surface_disconnect();
}

/* As a daemon does. It says how many of its own files then have bytes that it did not write. */
static void
close_descriptors(void)
{
   FILE *files[16];
   uint64_t strays = 0;

   use_gl_and_let_go();
   closefrom(STDERR_FILENO + 1);
   for (int i = 0; i < 16; i++) {
      char name[32];
      snprintf(name, sizeof(name), "own-%d", i);
      files[i] = fopen(name, "w");
   }
   usleep(200000);
   for (int i = 0; i < 16; i++)
      strays += !fseek(files[i], 0, SEEK_END) && ftell(files[i]);
   result("strays", strays);
}

static void
end_main_thread(void)
{
   use_gl_and_let_go();
   pthread_exit(NULL);
}

const struct scene process_scenes[] = {
   {.name = "close-descriptors", .run = close_descriptors},
   {.name = "end-main-thread", .run = end_main_thread},
   {.name = "exit-in-handler", .run = exit_in_handler},
   {.name = "hand-over", .run = hand_over},
   {.name = "one-uploads", .run = one_uploads},
   {.name = "threads", .amount = 6000, .run = threads},
   {.name = "windows", .run = windows},
   {.name = "churn", .run = churn},
   {.name = "crowd", .run = crowd},
   {.name = "soak", .amount = 10, .run = soak},
   {.name = "fork", .run = forking},
   {.name = "exec", .run = replace_self},
   {.name = "abandon", .run = abandon},
   {.name = "endless", .run = endless},
   {.name = "flood", .run = flood},
   {.name = "signals", .run = signals},
   {0},
};

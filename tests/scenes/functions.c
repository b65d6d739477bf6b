/* SPDX-License-Identifier: MIT */

/* CPU time in known functions, of the program's and of Mesa's front end. */

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "scene.h"

#define STEPS 20000
#define SIDE  512

/* The body differs with the name, so that the compiler does not make one function of several. */
#define BURNER(name, seed)                                                          \
   static __attribute__((noinline)) void name(uint64_t ns)                          \
   {                                                                                \
      for (uint64_t start_ns = thread_cpu_ns(); thread_cpu_ns() - start_ns < ns;) { \
         for (volatile unsigned step = seed; step < STEPS; step++)                  \
            continue;                                                               \
      }                                                                             \
   }

BURNER(one_share, 1)
BURNER(two_shares, 2)
BURNER(four_shares, 3)
BURNER(parse_map, 4)
BURNER(build_meshes, 5)
BURNER(place_enemies, 6)

static void
set_up(void)
{
   use(make_flat_program(), 0);
   bind_triangles();
}

/* The unit is no multiple of a kernel's tick, so that samples do not keep step with it. */
static __attribute__((noinline)) void *
simulate(void *data)
{
   uint64_t unit_ns = (uint64_t)options.amount * MS + 130000;

   one_share(unit_ns);
   two_shares(2 * unit_ns);
   four_shares(4 * unit_ns);
   return data;
}

static void
shares_frame(int number)
{
   (void)number;
   simulate(NULL);
   draw_tiny();
}

static pthread_barrier_t turn;

/* As the threads of libraries do, it blocks every signal. */
static void *
work(void *data)
{
   sigset_t all;

   sigfillset(&all);
   pthread_sigmask(SIG_SETMASK, &all, NULL);
   pthread_setname_np(pthread_self(), options.text ? options.text : "worker");
   for (;;) {
      pthread_barrier_wait(&turn);
      simulate(data);
      pthread_barrier_wait(&turn);
   }
   return NULL;
}

static void
worker_frame(int number)
{
   if (!number &&
       (pthread_barrier_init(&turn, NULL, 2) || pthread_create(&(pthread_t){0}, NULL, work, NULL)))
      fail("starting a thread");
   pthread_barrier_wait(&turn);
   pthread_barrier_wait(&turn);
   draw_tiny();
}

static __attribute__((noinline)) void
load_level(void)
{
   parse_map(30 * MS);
   build_meshes(30 * MS);
   place_enemies(30 * MS);
}

static void
levels_frame(int number)
{
   one_share(4 * MS);
   if (number % 20 == 19)
      load_level();
   draw_tiny();
}

static void *
load_when_told(void *data)
{
   pthread_barrier_wait(&turn);
   parse_map(180 * MS);
   pthread_barrier_wait(&turn);
   return data;
}

/* It takes tens of milliseconds, in one call. */
static __attribute__((noinline)) void
read_zeros(void)
{
   const size_t size = (size_t)256 << 20;
   uint64_t start_ns = thread_cpu_ns();
   char *memory = malloc(size);
   int fd = open("/dev/zero", O_RDONLY);

   if (read(fd, memory, size) <= 0)
      fail("reading zeros");
   close(fd);
   free(memory);
   result("kernel_ns", thread_cpu_ns() - start_ns);
}

static void
late_worker_frame(int number)
{
   if (!number && (pthread_barrier_init(&turn, NULL, 2) ||
                   pthread_create(&(pthread_t){0}, NULL, load_when_told, NULL)))
      fail("starting a thread");
   one_share(6 * MS);
   for (int i = 0; number == 40 && i < 2; i++)
      pthread_barrier_wait(&turn);
   if (number == 45)
      read_zeros();
   draw_tiny();
}

/* With --text same, the pixels are in the texture's own format. */
static void
convert_frame(int number)
{
   static float *pixels;
   bool same = options.text && !strcmp(options.text, "same");

   if (!number) {
      GLuint texture;

      pixels = calloc((size_t)4 * SIDE * SIDE, sizeof(*pixels));
      glGenTextures(1, &texture);
      glBindTexture(GL_TEXTURE_2D, texture);
      glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, SIDE, SIDE, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
   }
   for (int i = 0; i < options.amount; i++)
      glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, SIDE, SIDE, same ? GL_RGBA : GL_BGR,
                      same ? GL_UNSIGNED_BYTE : GL_INT, pixels);
   draw_tiny();
}

/* Nothing of this reaches the driver. */
static void
lookup_frame(int number)
{
   static GLint program;

   if (!number)
      glGetIntegerv(GL_CURRENT_PROGRAM, &program);
   for (int i = 0; i < options.amount; i++)
      glGetUniformLocation((GLuint)program, "a_uniform_that_the_program_does_not_have[3]");
   draw_tiny();
}

const struct scene function_scenes[] = {
   {"shares", 2, set_up, shares_frame, NULL},
   {"quick-shares", 0, set_up, shares_frame, NULL},
   {"worker-shares", 2, set_up, worker_frame, NULL},
   {"late-worker", 1, set_up, late_worker_frame, NULL},
   {"levels", 1, set_up, levels_frame, NULL},
   {"convert", 4, set_up, convert_frame, NULL},
   {"lookups", 200000, set_up, lookup_frame, NULL},
   {0},
};

/* SPDX-License-Identifier: MIT */

/* usage: scene NAME [--frames N] [--size N] [--amount N] [--platform P] [--gles] [--end E] [--text
 * T] */

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "scene.h"

struct options options = {
   .platform = "glx", .end = "swap", .text = "label", .frames = 20, .size = 256};

static char results[1024];
static uint64_t planted_ns;

void
fail(const char *what)
{
   fprintf(stderr, "scene: %s failed\n", what);
   exit(1);
}

static uint64_t
read_clock(clockid_t id)
{
   struct timespec time;

   clock_gettime(id, &time);
   return (uint64_t)time.tv_sec * 1000 * MS + (uint64_t)time.tv_nsec;
}

uint64_t
now_ns(void)
{
   return read_clock(CLOCK_MONOTONIC);
}

uint64_t
thread_cpu_ns(void)
{
   return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

void
spin(uint64_t ns)
{
   for (uint64_t start_ns = thread_cpu_ns(); thread_cpu_ns() - start_ns < ns;)
      continue;
}

void
result(const char *key, uint64_t value)
{
   size_t length = strlen(results);

   snprintf(results + length, sizeof(results) - length, "%s\"%s\": %" PRIu64, length ? ", " : "",
            key, value);
}

bool
mended(void)
{
   return !strcmp(options.text, "mended");
}

void
planted(int frame, uint64_t ns)
{
   planted_ns += frame ? ns : 0;
}

/* Like the profiler, this leaves frame 0 out of its means. */
static void
play(const struct scene *scene)
{
   struct surface *surface = surface_create();
   uint64_t start_ns = 0, start_cpu_ns = 0;

   scene->set_up();
   for (int i = 0; i < options.frames; i++) {
      glClear(GL_COLOR_BUFFER_BIT);
      scene->frame(i);
      surface_end_frame(surface);
      if (i == 0) {
         start_ns = now_ns();
         start_cpu_ns = read_clock(CLOCK_PROCESS_CPUTIME_ID);
      }
   }

   uint64_t timed = options.frames > 1 ? options.frames - 1 : 1;
   result("frame_ns", (now_ns() - start_ns) / timed);
   result("cpu_ns", (read_clock(CLOCK_PROCESS_CPUTIME_ID) - start_cpu_ns) / timed);
   result("planted_ns", planted_ns / timed);
   if (glGetError() != GL_NO_ERROR)
      fail("a GL call");
   surface_destroy(surface);
}

static const struct scene *
find_scene(const char *name)
{
   const struct scene *lists[] = {
      cost_scenes,     feature_scenes,   image_scenes,        stage_scenes,    process_scenes,
      live_scenes,     supplied_scenes,  ending_scenes,       fragile_scenes,  function_scenes,
      boundary_scenes, pass_scenes,      phase_scenes,        replayed_scenes, mix_scenes,
      thread_scenes,   slow_draw_scenes, slow_transfer_scenes};

   for (unsigned i = 0; name && i < sizeof(lists) / sizeof(lists[0]); i++) {
      for (const struct scene *scene = lists[i]; scene->name; scene++) {
         if (!strcmp(scene->name, name))
            return scene;
      }
   }
   fail("finding the scene");
}

static int
number(void)
{
   return (int)strtol(optarg, NULL, 10);
}

int
main(int argc, char **argv)
{
   static const struct option known[] = {
      {"frames", 1, NULL, 'f'}, {"size", 1, NULL, 's'},
      {"amount", 1, NULL, 'a'}, {"platform", 1, NULL, 'p'},
      {"gles", 0, NULL, 'g'},   {"end", 1, NULL, 'e'},
      {"text", 1, NULL, 't'},   {0},
   };

   for (int letter; (letter = getopt_long(argc, argv, "", known, NULL)) != -1;) {
      if (letter == '?')
         return 2;
      options.frames = letter == 'f' ? number() : options.frames;
      options.size = letter == 's' ? number() : options.size;
      options.amount = letter == 'a' ? number() : options.amount;
      options.platform = letter == 'p' ? optarg : options.platform;
      options.end = letter == 'e' ? optarg : options.end;
      options.text = letter == 't' ? optarg : options.text;
      options.gles |= letter == 'g';
   }

   const struct scene *scene = find_scene(argv[optind]);
   options.amount = options.amount ? options.amount : scene->amount;
   if (scene->run)
      scene->run();
   else
      play(scene);
   printf("{%s}\n", results);
   return 0;
}

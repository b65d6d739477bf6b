/* SPDX-License-Identifier: MIT */

/* A frame with chosen costs, for the model GPU: see faults/model_gpu.c.
 *
 * --text is "PACE APP HOST GPU", with the three in microseconds. The GPU's time goes to three
 * passes, as 1:2:3. Each has two draws with a barrier between. Use it with --end marker.
 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "scene.h"

#define PASSES       3
#define MAX_VERTICES 200000
#define MAX_FD       64

static char pace[16];
static int app_us, host_us, gpu_us;
static GLuint targets[PASSES];

static bool
paced(const char *name)
{
   return !strcmp(pace, name);
}

static void
set_up_mix(void)
{
   char *rest = strchr(options.text, ' ');

   if (!rest)
      fail("reading --text");
   snprintf(pace, sizeof(pace), "%.*s", (int)(rest - options.text), options.text);
   app_us = (int)strtol(rest, &rest, 10);
   host_us = (int)strtol(rest, &rest, 10);
   gpu_us = (int)strtol(rest, &rest, 10);

   use(make_flat_program(), 0);
   glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)MAX_VERTICES * 8, calloc(MAX_VERTICES, 8),
                GL_STATIC_DRAW);
   for (int i = 0; i < PASSES; i++)
      targets[i] = make_target(options.size);

   /* Any wait over vtest is for all that was sent. So to be a frame or two ahead of the host, as a
    * swap on virtio-gpu allows, the program is held back by a short queue instead.
    */
   for (int fd = 0; paced("queued") && fd < MAX_FD; fd++)
      setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &(int){1}, sizeof(int));
}

static void
draw_passes(void)
{
   for (int i = 0; i < PASSES; i++) {
      glBindFramebuffer(GL_FRAMEBUFFER, targets[i]);
      for (int half = 0; half < 2; half++) {
         glDrawArrays(GL_POINTS, host_us / PASSES / 2, gpu_us * (i + 1) / 12);
         if (!half)
            glMemoryBarrier(GL_ALL_BARRIER_BITS);
      }
   }
   glFlush();
}

/* serial  the program, the host and the GPU take turns
 * late    the program works, and then waits for the frame before
 * early   it waits for the frame before, sends this one, and then works
 * queued  it never asks to wait, so all three overlap
 */
static void
mix(int frame)
{
   (void)frame;
   if (!paced("early"))
      spin((uint64_t)app_us * 1000);
   if (paced("late") || paced("early"))
      glFinish();
   draw_passes();
   if (paced("early"))
      spin((uint64_t)app_us * 1000);
   if (paced("serial"))
      glFinish();
}

const struct scene mix_scenes[] = {
   {"mix", 0, set_up_mix, mix, NULL},
   {0},
};

/* SPDX-License-Identifier: MIT */

/* A guest that does as the input says to the real renderer, with its contexts, tags and rings.
 * Its other commands are sound: virglrenderer's own decoding is not ours to fuzz.
 */

#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>

#include "common/format/vprof_tag.h"
#include "fuzz.h"
#include "virgl_hw.h"
#include "virgl_protocol.h"
#include "virglrenderer.h"

#define CONTEXTS    2
#define RINGS       3
#define PIECES      3
#define MOST_DWORDS 512
#define MOST_STEPS  40
#define BUFFER      0 /* PIPE_BUFFER */

static bool contexts[CONTEXTS + 1];
static struct ring {
   struct iovec pieces[PIECES];
   int count;
} rings[RINGS + 1];

static void
ignore_fence(void *cookie, uint32_t fence)
{
   (void)cookie;
   (void)fence;
}

void
start_renderer(void)
{
   static struct virgl_renderer_callbacks callbacks = {.version = 1, .write_fence = ignore_fence};
   static bool started;

   if (started)
      return;
   started = true;
   setenv("VIRGLPROF_HOST_CONTROL", "1", true);
   setenv("LP_NUM_THREADS", "0", true);
   require(!virgl_renderer_init(&started, VIRGL_RENDERER_USE_EGL | VIRGL_RENDERER_USE_SURFACELESS,
                                &callbacks),
           "the renderer starts");
}

static void
remove_ring(uint32_t handle, bool only_memory)
{
   struct ring *ring = &rings[handle];

   virgl_renderer_resource_detach_iov((int)handle, NULL, NULL);
   for (int i = 0; i < ring->count; i++)
      free(ring->pieces[i].iov_base);
   ring->count = 0;
   if (!only_memory)
      virgl_renderer_resource_unref(handle);
}

/* Each piece is an allocation of its own, so that a write past one is seen. */
static void
add_ring(uint32_t context, uint32_t handle, struct input *input)
{
   static const uint32_t sizes[] = {1, 64, 4096, 4100, 8192, 16384, 65536, 131072};
   struct virgl_renderer_resource_create_args resource = {.handle = handle,
                                                          .target = BUFFER,
                                                          .format = VIRGL_FORMAT_R8_UNORM,
                                                          .bind = VIRGL_BIND_CUSTOM,
                                                          .height = 1,
                                                          .depth = 1,
                                                          .array_size = 1};
   struct ring *ring = &rings[handle];

   remove_ring(handle, false);
   ring->count = 1 + (int)(take(input, 1) % PIECES);
   for (int i = 0; i < ring->count; i++) {
      size_t size = sizes[take(input, 1) % 8];

      ring->pieces[i] = (struct iovec){calloc(1, size), size};
      resource.width += (uint32_t)size;
   }
   virgl_renderer_resource_create(&resource, NULL, 0);
   virgl_renderer_resource_attach_iov((int)handle, ring->pieces, ring->count);
   virgl_renderer_ctx_attach_resource((int)context, (int)handle);
}

static void
scribble(const struct ring *ring, struct input *input)
{
   uint32_t offset = take(input, 1), value = take(input, 4);

   if (ring->count && offset + sizeof(value) <= ring->pieces[0].iov_len)
      memcpy((char *)ring->pieces[0].iov_base + offset, &value, sizeof(value));
}

/* A sound tag with small numbers in it, of which one dword and the length may then be anything. */
static uint32_t
put_tag(uint32_t *out, struct input *input)
{
   uint32_t choice = take(input, 2), numbers = take(input, 4), damage = take(input, 1);
   uint32_t length = damage >> 4 ? VPROF_TAG_DWORDS : take(input, 1) % (VPROF_TAG_DWORDS + 1);
   struct vprof_tag tag = {.kind = choice & 3,
                           .level = choice >> 2 & 3,
                           .timing = (choice >> 4 & 7) % 5,
                           .counters = choice >> 7 & 1,
                           .stream = 1 + (choice >> 8 & 3),
                           .ring = choice >> 10 & 3,
                           .sub_context = choice >> 12 & 3,
                           .number = numbers & 0xff,
                           .frame = numbers >> 8 & 0xff,
                           .stubs = numbers >> 16 & 0xff};

   out[0] = VIRGL_CMD0(VIRGL_CCMD_NOP, 0, length);
   vprof_tag_encode(&tag, out + 1);
   if ((damage & 15) < VPROF_TAG_DWORDS)
      out[1 + (damage & 15)] = take(input, 4);
   return 1 + length;
}

static void
submit(uint32_t context, struct input *input)
{
   static const uint8_t commands[][2] = {
      {VIRGL_CCMD_SET_SUB_CTX, 1},
      {VIRGL_CCMD_CREATE_SUB_CTX, 1},
      {VIRGL_CCMD_DESTROY_SUB_CTX, 1},
      {VIRGL_CCMD_END_TRANSFERS, 0},
      {VIRGL_CCMD_CLEAR, VIRGL_OBJ_CLEAR_SIZE},
      {VIRGL_CCMD_SET_FRAMEBUFFER_STATE, 2},
   };
   uint32_t buffer[MOST_DWORDS] = {0}, size = 0;

   for (unsigned count = take(input, 1) % 16; count; count--) {
      uint32_t choice = take(input, 1);

      if (choice % 8 >= 6) {
         size += put_tag(&buffer[size], input);
         continue;
      }
      const uint8_t *command = commands[choice % 8];
      memset(&buffer[size], 0, (1 + VPROF_TAG_DWORDS) * sizeof(*buffer));
      buffer[size] = VIRGL_CMD0(command[0], 0, (uint32_t)command[1]);
      buffer[size + 1] = command[1] == 1 ? choice >> 3 & 3 : 0;
      size += 1 + command[1];
   }

   uint32_t *exact = malloc(size * sizeof(*buffer) + 1);
   memcpy(exact, buffer, size * sizeof(*buffer));
   require(!virgl_renderer_submit_cmd(exact, (int)context, (int)size),
           "no hook raises an error in the guest's context");
   free(exact);
}

static void
remove_context(uint32_t context)
{
   if (contexts[context])
      virgl_renderer_context_destroy(context);
   contexts[context] = false;
}

void
play_guest(struct input *input)
{
   static uint32_t fence;

   for (unsigned i = 0; input->size && i < MOST_STEPS; i++) {
      uint32_t step = take(input, 1), context = 1 + (step >> 7),
               handle = 1 + (step >> 4 & 7) % RINGS;

      /* A new context is left current behind the renderer's back, so a VMM must do the second. */
      if (!contexts[context]) {
         contexts[context] = !virgl_renderer_context_create(context, 5, "guest");
         virgl_renderer_force_ctx_0();
      }

      if (step % 16 == 0) {
         add_ring(context, handle, input);
      } else if (step % 16 <= 2) {
         remove_ring(handle, step % 16 == 1);
      } else if (step % 16 == 3) {
         scribble(&rings[handle], input);
      } else if (step % 16 == 4) {
         virgl_renderer_create_fence((int)++fence, context);
         virgl_renderer_poll();
      } else if (step % 16 == 5) {
         remove_context(context);
      } else {
         submit(context, input);
      }
   }
}

void
end_guest(void)
{
   for (uint32_t context = 1; context <= CONTEXTS; context++)
      remove_context(context);
   for (uint32_t handle = 1; handle <= RINGS; handle++)
      remove_ring(handle, false);
}

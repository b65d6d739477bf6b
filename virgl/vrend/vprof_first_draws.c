/* SPDX-License-Identifier: MIT */

#include "vprof_first_draws.h"

#include "virgl_protocol.h"

#define MIN_COMPILE_US   1000
#define MOST_US_A_VERTEX 100
#define MIN_RATIO        4

/* After those of the kinds of object. */
enum {
   SLOT_TARGETS = 15,
   SLOT_SAMPLERS, /* these two have one for each stage */
   SLOT_VIEWS = SLOT_SAMPLERS + 8,
};

static uint32_t
mix(uint32_t hash, uint32_t word)
{
   hash = (hash ^ word) * UINT32_C(0x9e3779b1);
   return hash ^ hash >> 15;
}

static void
set(struct vprof_first_draws *draws, unsigned slot, uint32_t value)
{
   uint32_t hash = mix(mix(slot, 0), value);

   draws->key += hash - draws->slots[slot];
   draws->slots[slot] = hash;
}

static uint32_t
hash_handles(const struct vprof_first_draws *draws, const uint32_t *handles, const uint32_t *end,
             bool by_format)
{
   uint32_t hash = 1;

   for (; handles < end; handles++)
      hash = mix(hash, by_format ? draws->formats[*handles % VPROF_FORMAT_SLOTS] : *handles);
   return hash;
}

void
vprof_first_draws_follow(struct vprof_first_draws *draws, const uint32_t *command)
{
   uint32_t length = *command >> 16, object = *command >> 8 & 0xff;
   const uint32_t *end = command + 1 + length;

   switch (length ? *command & 0xff : VIRGL_CCMD_NOP) {
   case VIRGL_CCMD_BIND_OBJECT:
      set(draws, object % SLOT_TARGETS, command[VIRGL_OBJ_BIND_HANDLE]);
      break;
   case VIRGL_CCMD_CREATE_OBJECT:
      if ((object == VIRGL_OBJECT_SAMPLER_VIEW || object == VIRGL_OBJECT_SURFACE) &&
          length >= VIRGL_OBJ_SURFACE_FORMAT)
         draws->formats[command[VIRGL_OBJ_CREATE_HANDLE] % VPROF_FORMAT_SLOTS] =
            (uint16_t)mix(0, command[VIRGL_OBJ_SURFACE_FORMAT]);
      break;
   case VIRGL_CCMD_SET_FRAMEBUFFER_STATE:
      set(draws, SLOT_TARGETS, hash_handles(draws, command + 2, end, true));
      break;
   case VIRGL_CCMD_BIND_SAMPLER_STATES:
      set(draws, SLOT_SAMPLERS + command[1] % 8, hash_handles(draws, command + 2, end, false));
      break;
   case VIRGL_CCMD_SET_SAMPLER_VIEWS:
      set(draws, SLOT_VIEWS + command[1] % 8, hash_handles(draws, command + 3, end, true));
      break;
   default:
      break;
   }
}

/* State that is animated, such as a line's width, is new in every frame. So the draw is also held
 * against others of about its size, and against what so few vertices can take.
 */
bool
vprof_first_draws_add(struct vprof_first_draws *draws, const uint32_t *command, uint32_t program,
                      uint64_t gl_ns)
{
   uint64_t vertices =
      (uint64_t)command[VIRGL_DRAW_VBO_COUNT] * (command[VIRGL_DRAW_VBO_INSTANCE_COUNT] | 1);
   uint32_t size = (uint32_t)__builtin_clzll(vertices | 1);
   uint64_t sort = (uint64_t)draws->key << 32 | (program << 6 | size);

   /* It is like the last, and no quicker. That spares two reads that may miss the cache. */
   if (sort == draws->last_sort && gl_ns >= draws->last_least_ns)
      return false;

   uint32_t *least_us = &draws->least_us[mix(mix(0, program), size) % VPROF_SIZE_SLOTS];
   uint32_t us = (uint32_t)(gl_ns / 1000) + 1, place = mix(draws->key, program) % VPROF_SEEN_BITS;
   uint8_t bit = (uint8_t)(1u << place % 8);
   bool slow = us / MIN_RATIO > *least_us || us / MOST_US_A_VERTEX > vertices;
   bool compiled = !(draws->seen[place / 8] & bit) && us > MIN_COMPILE_US && slow;

   draws->seen[place / 8] |= bit;
   *least_us = *least_us && *least_us < us ? *least_us : us;
   draws->last_sort = sort;
   draws->last_least_ns = (uint64_t)(*least_us - 1) * 1000;
   return compiled;
}

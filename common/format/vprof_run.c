/* SPDX-License-Identifier: MIT */

#include "vprof_run.h"

#define PLAIN_COMMAND_FIELDS 4
/* The type, the shape, and two bytes for each number. */
#define MOST_BYTES (2 + 2 * (2 + PLAIN_COMMAND_FIELDS))

/* `more` gets its top bit set if the number goes on. */
static inline uint64_t
take_short(const uint8_t **next, unsigned *more)
{
   uint64_t value = *(*next)++;

   if (value < 0x80)
      return value;
   *more |= **next;
   return (value & 0x7f) | (uint64_t) * (*next)++ << 7;
}

/* One that goes back is odd, and counts as going on. */
static inline uint64_t
take_step(const uint8_t **next, unsigned *more)
{
   uint64_t zigzag = take_short(next, more);

   *more |= (unsigned)(zigzag & 1) << 7;
   return zigzag >> 1;
}

uint64_t
vprof_run_add_calls(struct vprof_decoder *decoder, struct vprof_record *call,
                    uint64_t last_position)
{
   const struct vprof_call_record *first = &call->call;
   const uint8_t *start = decoder->next, *end = decoder->end;
   uint64_t time_ns = decoder->time_ns, position = decoder->position;
   uint64_t count = 0, sum_ns = first->duration_ns, last_ns = sum_ns;

   if (first->wait_ns | first->cause | first->activity | first->bytes | first->queued_bytes |
       first->blocked_ns | first->slow_path | (first->flags & VPROF_CALL_NO_COMMANDS))
      return 0;

   /* The flags are left out if they are 0. */
   while (end - start >= MOST_BYTES && start[0] == VPROF_RECORD_CALL && (start[1] | 1) == 3) {
      const uint8_t *next = start + 2;
      unsigned more = 0;
      uint64_t time_step = take_step(&next, &more), position_step = take_step(&next, &more);
      uint64_t function = take_short(&next, &more), duration_ns = take_short(&next, &more);

      if (start[1] == 3)
         take_short(&next, &more);
      if (more & 0x80 || function != first->function || position + position_step > last_position)
         break;
      start = next;
      time_ns += time_step;
      position += position_step;
      sum_ns += last_ns = duration_ns;
      count++;
   }
   decoder->next = start;
   decoder->time_ns = time_ns;
   decoder->position = call->position = position;
   call->time_ns = time_ns + last_ns - sum_ns;
   call->call.duration_ns = sum_ns;
   call->call.extra_draws += count;
   return count;
}

void
vprof_run_add_commands(struct vprof_decoder *decoder, struct vprof_record *command,
                       uint64_t before_position, uint64_t before_ns)
{
   struct vprof_command_record *first = &command->command;
   const uint8_t *start = decoder->next, *end = decoder->end;
   uint64_t time_ns = decoder->time_ns, position = decoder->position;
   uint64_t end_ns = command->time_ns + first->duration_ns, gl_ns = 0, draws = 0;

   if (first->flags | first->blocked_ns | first->upload_ns | first->readback_ns |
          first->compile_ns | first->slow_path ||
       first->gl_ns > first->duration_ns)
      return;

   while (end - start >= MOST_BYTES && start[0] == VPROF_RECORD_COMMAND &&
          start[1] == PLAIN_COMMAND_FIELDS) {
      const uint8_t *next = start + 2;
      unsigned more = 0;
      uint64_t time_step = take_step(&next, &more), position_step = take_step(&next, &more);
      uint64_t opcode = take_short(&next, &more), duration_ns = take_short(&next, &more);
      uint64_t own_gl_ns = take_short(&next, &more), own_draws = take_short(&next, &more);

      if (more & 0x80 || opcode != first->opcode || time_ns + time_step != end_ns ||
          own_gl_ns > duration_ns || position + position_step >= before_position ||
          end_ns + duration_ns >= before_ns)
         break;
      start = next;
      time_ns = end_ns;
      end_ns += duration_ns;
      position += position_step;
      gl_ns += own_gl_ns;
      draws += own_draws;
   }
   decoder->next = start;
   decoder->time_ns = time_ns;
   decoder->position = command->position = position;
   first->duration_ns = end_ns - command->time_ns;
   first->gl_ns += gl_ns;
   first->draws += draws;
}

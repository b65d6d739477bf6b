/* SPDX-License-Identifier: MIT */

/* Counts a context's commands by opcode. State commands have no records of their own, so a few of
 * each are timed here.
 */

#ifndef VPROF_COMMAND_COUNTS_H
#define VPROF_COMMAND_COUNTS_H

#include "common/record/vprof_stream.h"
#include "virgl/core/vprof_host_clock.h"

#define VPROF_COUNTED_OPCODES 256
#define VPROF_TIMED_ONE_IN    61

struct vprof_command_counts {
   struct vprof_commands_record of[VPROF_COUNTED_OPCODES];
   uint8_t until_timed[VPROF_COUNTED_OPCODES];
   uint8_t used[VPROF_COUNTED_OPCODES];
   unsigned used_count;
   vprof_host_time start; /* of the command being timed, or 0 */
};

static inline void
vprof_command_counts_begin(struct vprof_command_counts *counts, uint8_t opcode, uint32_t dwords,
                           bool is_state)
{
   if (!counts->of[opcode].count++)
      counts->used[counts->used_count++] = opcode;
   counts->of[opcode].bytes += dwords * sizeof(uint32_t);
   if (is_state && !counts->until_timed[opcode]--) {
      counts->until_timed[opcode] = VPROF_TIMED_ONE_IN - 1;
      counts->start = vprof_host_now();
   }
}

static inline void
vprof_command_counts_end(struct vprof_command_counts *counts, uint8_t opcode)
{
   if (counts->start.ns) {
      counts->of[opcode].timed++;
      counts->of[opcode].timed_ns += vprof_host_now().ns - counts->start.ns;
      counts->start.ns = 0;
   }
}

static inline void
vprof_command_counts_note(struct vprof_command_counts *counts, struct vprof_stream *stream)
{
   for (; counts->used_count; counts->used_count--) {
      struct vprof_commands_record *record = &counts->of[counts->used[counts->used_count - 1]];

      record->opcode = (uint64_t)(record - counts->of);
      vprof_note_commands(stream, *record);
      *record = (struct vprof_commands_record){0};
   }
}

#endif

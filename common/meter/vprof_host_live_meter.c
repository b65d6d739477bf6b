/* SPDX-License-Identifier: MIT */

#include "vprof_host_live_meter.h"

#include <stdlib.h>

static void
add_command(void *data, const struct vprof_record *record, const struct vprof_metered_call *call)
{
   struct vprof_live_stats_program *program = ((struct vprof_host_live_meter *)data)->program;

   if (program && record->command.draws) {
      program->draws += record->command.draws;
      program->host_ns += vprof_host_cost_cpu_ns(&call->joined.cost);
   }
}

static void
add_frame(void *data, struct vprof_frame *frame)
{
   vprof_live_stats_add(((struct vprof_host_live_meter *)data)->stats, frame);
}

struct vprof_host_live_meter *
vprof_host_live_meter_create(enum vprof_timing timing)
{
   struct vprof_host_live_meter *live = calloc(1, sizeof(*live));

   if (live)
      live->stats = vprof_live_stats_create();
   if (!live || !live->stats) {
      free(live);
      return NULL;
   }
   live->stats->timing = timing;
   vprof_meter_init(&live->meter, timing, NULL,
                    (struct vprof_meter_visitor){add_command, add_frame, live});
   live->meter.gpu_handed_in = true;
   return live;
}

void
vprof_host_live_meter_destroy(struct vprof_host_live_meter *live)
{
   if (live)
      vprof_live_stats_destroy(live->stats);
   free(live);
}

void
vprof_host_live_meter_read(struct vprof_host_live_meter *live, const uint8_t *block, uint32_t size)
{
   struct vprof_decoder decoder = vprof_decoder_for(block, size);
   struct vprof_record record;

   while (vprof_decode(&decoder, &record)) {
      if (record.type == VPROF_RECORD_PROGRAM)
         live->program = vprof_live_stats_program(live->stats, record.program.name, 0);
      vprof_meter_read_host(&live->meter, &record);
   }
}

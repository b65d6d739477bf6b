/* SPDX-License-Identifier: MIT */

#include "phase_limits.h"

#include <math.h>

static void
count(struct vprof_phase_builder *builder, const struct vprof_metrics *frame)
{
   vprof_metric_sums_add(&builder->sums, frame);
   vprof_metric_sums_add(builder->counted, frame);
}

static void
add_hitch(struct vprof_phase_builder *builder, const struct vprof_metrics *frame,
          enum vprof_limit limit)
{
   uint64_t earlier = builder->hitches[limit]++;

   builder->phase.hitches++;
   if (earlier < VPROF_RECURRING - 1) {
      builder->held[limit][earlier] = *frame;
      return;
   }
   for (unsigned i = 0; earlier == VPROF_RECURRING - 1 && i < earlier; i++)
      count(builder, &builder->held[limit][i]);
   count(builder, frame);
}

void
vprof_phase_builder_add(struct vprof_phase_builder *builder, const struct vprof_frame *frame,
                        const struct vprof_hitch *hitch)
{
   const struct vprof_recorded_context *context = frame->context;
   struct vprof_phase *phase = &builder->phase;

   for (; builder->index + 1 < context->phases->len &&
          frame->number >
             g_array_index(context->phases, struct vprof_frame_range, builder->index).last;
        builder->index++)
      vprof_phase_builder_flush(builder);

   if (!phase->frames)
      *phase = (struct vprof_phase){context->first_phase + builder->index, context->pid,
                                    context->index, .first_frame = frame->number};
   phase->last_frame = frame->number;
   phase->frames++;
   phase->wall_ns += frame->frame_ns;
   if (hitch)
      add_hitch(builder, &frame->metrics, hitch->limit);
   else
      count(builder, &frame->metrics);
}

void
vprof_phase_builder_flush(struct vprof_phase_builder *builder)
{
   const struct vprof_metrics *total = &builder->sums.total;
   struct vprof_phase *phase = &builder->phase;

   if (!phase->frames)
      return;
   phase->frame_ns = vprof_value_mean(phase->wall_ns, phase->frames);
   phase->limit = vprof_metrics_limit(total);
   phase->limit_word = vprof_limit_word(phase->limit);
   phase->limit_share =
      phase->limit_word ? (double)total->shares_ns[phase->limit] / (double)total->frame_ns : NAN;
   g_array_append_val(builder->phases, *phase);

   phase->frames = 0;
   builder->sums = (struct vprof_metric_sums){0};
   memset(builder->hitches, 0, sizeof(builder->hitches));
}

/* SPDX-License-Identifier: MIT */

#include "phase_limits.h"

#include <math.h>

/* A hitch recurs if another of its limit is shorter by less than this factor. */
#define RECURS_WITHIN 3

static void
count(struct vprof_phase_builder *builder, const struct vprof_metrics *frame)
{
   vprof_metric_sums_add(&builder->sums, frame);
   vprof_metric_sums_add(builder->counted, frame);
}

static void
add_hitch(struct vprof_phase_builder *builder, const struct vprof_metrics *frame,
          const struct vprof_hitch *hitch)
{
   struct vprof_held_hitch *held = &builder->held[hitch->limit];

   builder->phase.hitches++;
   if (builder->counts_all || hitch->excess_ns <= held->excess_ns) {
      held->next_excess_ns = MAX(held->next_excess_ns, hitch->excess_ns);
      count(builder, frame);
      return;
   }
   if (held->excess_ns)
      count(builder, &held->frame);
   *held = (struct vprof_held_hitch){*frame, hitch->excess_ns, held->excess_ns};
}

static void
release_hitches(struct vprof_phase_builder *builder)
{
   for (unsigned i = 0; i < VPROF_LIMIT_COUNT; i++) {
      struct vprof_held_hitch *held = &builder->held[i];

      if (held->excess_ns && held->next_excess_ns > held->excess_ns / RECURS_WITHIN)
         count(builder, &held->frame);
      held->excess_ns = held->next_excess_ns = 0;
   }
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
      add_hitch(builder, &frame->metrics, hitch);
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
   release_hitches(builder);
   phase->frame_ns = vprof_value_mean(phase->wall_ns, phase->frames);
   phase->limit = vprof_metrics_limit(total);
   phase->limit_word = vprof_limit_word(phase->limit);
   phase->limit_share =
      phase->limit_word ? (double)total->shares_ns[phase->limit] / (double)total->frame_ns : NAN;
   g_array_append_val(builder->phases, *phase);

   phase->frames = 0;
   builder->sums = (struct vprof_metric_sums){0};
}

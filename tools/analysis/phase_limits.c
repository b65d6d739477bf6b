/* SPDX-License-Identifier: MIT */

#include "phase_limits.h"

#include <math.h>

#include "model/phases.h"

/* A hitch recurs if another of its limit is shorter by less than this factor. */
#define RECURS_WITHIN 3
/* A stage falls behind if its work exceeds the time by this part. */
#define BEHIND_BY 25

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
   if (!builder->paced)
      builder->paced = g_array_new(false, false, sizeof(struct vprof_paced_frame));
   g_array_append_vals(builder->paced, (struct vprof_paced_frame[]){vprof_paced_frame(frame)}, 1);
   phase->last_frame = frame->number;
   phase->frames++;
   phase->wall_ns += frame->frame_ns;
   if (hitch)
      add_hitch(builder, &frame->metrics, hitch);
   else
      count(builder, &frame->metrics);
}

enum vprof_limit
vprof_limit_under_cap(const struct vprof_metrics *total, bool holds)
{
   struct vprof_metrics rest = *total;

   rest.shares_ns[VPROF_LIMIT_CAPPED] = 0;
   return holds ? VPROF_LIMIT_CAPPED : vprof_metrics_limit(&rest);
}

/* A stage that is given more work than there is time for sets the pace, though the program may not
 * yet have had to wait for it.
 */
static bool
charge_backlog(struct vprof_metric_sums *sums, uint64_t wall_ns)
{
   struct vprof_metrics *total = &sums->total;
   uint64_t host_ns = vprof_minus(total->decode_ns + total->gl_driver_ns, total->host_spin_ns);

   if (!sums->measured.guest_ns || MAX(total->gpu_ns, host_ns) <= wall_ns + wall_ns / BEHIND_BY)
      return false;
   memset(total->shares_ns, 0, sizeof(total->shares_ns));
   total->shares_ns[total->gpu_ns > host_ns ? VPROF_LIMIT_GPU : VPROF_LIMIT_HOST_CPU] =
      total->frame_ns;
   return true;
}

/* For what no single frame can show. */
static void
revise_shares(struct vprof_phase_builder *builder)
{
   g_autoptr(GArray) paced = g_steal_pointer(&builder->paced);
   struct vprof_metrics *total = &builder->sums.total, before = *total;

   if (!builder->counts_all && paced->len >= VPROF_PHASE_MIN_FRAMES) {
      builder->phase.has_backlog = charge_backlog(&builder->sums, builder->phase.wall_ns);
      builder->phase.cap = vprof_cap_find(paced, &builder->sums);
   }
   if (builder->phase.cap.period_ns)
      vprof_cap_charge(total);
   for (unsigned i = 0; i < VPROF_LIMIT_COUNT; i++)
      builder->counted->total.shares_ns[i] += total->shares_ns[i] - before.shares_ns[i];
}

void
vprof_phase_builder_flush(struct vprof_phase_builder *builder)
{
   const struct vprof_metrics *total = &builder->sums.total;
   struct vprof_phase *phase = &builder->phase;

   if (!phase->frames)
      return;
   release_hitches(builder);
   revise_shares(builder);
   phase->frame_ns = vprof_value_mean(phase->wall_ns, phase->frames);
   phase->limit = vprof_limit_under_cap(total, vprof_cap_holds(&phase->cap));
   phase->limit_word = vprof_limit_word(phase->limit);
   phase->limit_share =
      phase->limit_word ? (double)total->shares_ns[phase->limit] / (double)total->frame_ns : NAN;
   g_array_append_val(builder->phases, *phase);

   phase->frames = 0;
   builder->sums = (struct vprof_metric_sums){0};
}

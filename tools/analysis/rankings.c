/* SPDX-License-Identifier: MIT */

#include "rankings.h"

#include "model/follow.h"
#include "stalls.h"
#include "util/intern.h"

/* A call's usual cause takes in its lesser ones up to this part of its own time. */
#define MOST_FOLDED 3

/* The GPU's time if there is any to rank by, else the host's, else the guest's. Compiling is left
 * out, since it says nothing of what the next frame will cost.
 */
static uint64_t
ranked_cost(const struct vprof_recorded_context *context, bool by_gpu,
            const struct vprof_totals *totals)
{
   uint64_t ns = context->host.present ? totals->host_ns : totals->guest_ns;

   if (by_gpu || ns == VPROF_NONE)
      return by_gpu ? totals->gpu_ns : ns;
   return vprof_minus(ns,
                      context->host.present ? totals->host_compile_ns : totals->guest_compile_ns);
}

static void
add_pass(void *data, const struct vprof_pass *pass)
{
   struct vprof_rankings *rankings = data;

   vprof_tally_add(&rankings->passes, &(struct vprof_key){0, {pass->target, pass->group}},
                   &pass->totals, pass->frame,
                   ranked_cost(pass->context, rankings->passes_by_gpu, &pass->totals));
}

void
vprof_rankings_init(struct vprof_rankings *rankings, const struct vprof_recorded_context *context)
{
   *rankings = (struct vprof_rankings){
      .passes_by_gpu = context->samples[VPROF_SAMPLE_VALID],
      .programs_by_gpu = context->samples[VPROF_SAMPLE_VALID] && vprof_context_times_draws(context),
      .has_functions = !context->source->sees_driver,
      .builder = {.visit = add_pass, .data = rankings},
   };
   vprof_tally_init(&rankings->passes);
   vprof_tally_init(&rankings->programs);
   vprof_tally_init(&rankings->stalls);
   vprof_tally_init(&rankings->functions);
   vprof_tally_init(&rankings->groups);
}

void
vprof_rankings_finish(struct vprof_rankings *rankings)
{
   vprof_tally_finish(&rankings->passes);
   vprof_tally_finish(&rankings->programs);
   vprof_tally_finish(&rankings->stalls);
   vprof_tally_finish(&rankings->functions);
   vprof_tally_finish(&rankings->groups);
}

static void
add_stall(struct vprof_tally *stalls, const struct vprof_call *call)
{
   struct vprof_key key = {vprof_stall_limit(call), {vprof_stall_name(call), call->object}};
   struct vprof_entry *entry = vprof_tally_add_call(stalls, &key, call, call->wait_ns);

   entry->stack = vprof_vote(entry->stack, &entry->stack_wait_ns, call->stack, call->wait_ns);
}

void
vprof_rankings_add(struct vprof_rankings *rankings, const struct vprof_call *call)
{
   struct vprof_totals totals = vprof_totals_of(call);

   vprof_pass_builder_add(&rankings->builder, call);
   vprof_tally_add_program(&rankings->programs, call,
                           ranked_cost(call->context, rankings->programs_by_gpu, &totals));
   if (vprof_call_stalled(call))
      add_stall(&rankings->stalls, call);
   if (rankings->has_functions)
      vprof_tally_add(&rankings->functions, &(struct vprof_key){0, {call->name}}, &totals,
                      call->frame, call->context->times_cpu ? call->guest_ns : call->gpu_ns);
   if (rankings->has_groups && call->group)
      vprof_tally_add(&rankings->groups, &(struct vprof_key){0, {call->group}}, &totals,
                      call->frame, call->guest_ns);
}

struct follower {
   struct vprof_rankings *rankings;
   const struct vprof_recorded_context *context;
   const char *name;
   bool (*counts)(void *data, uint64_t frame);
   void *data;
};

static void
add_followed_call(void *data, const struct vprof_call *call)
{
   const struct follower *follower = data;
   const GArray *frames = follower->context->frames;
   unsigned index = vprof_frame_index_at(follower->context, call->start);
   struct vprof_call moved = *call;

   if (index == frames->len)
      return;
   moved.frame = g_array_index(frames, struct vprof_frame_time, index).number;
   moved.pass += call->pass ? (uint64_t)index << 32 : 0;
   moved.group = call->group ? call->group : follower->name;
   if (follower->counts(follower->data, moved.frame))
      vprof_rankings_add(follower->rankings, &moved);
}

void
vprof_rankings_add_followed(struct vprof_rankings *rankings,
                            const struct vprof_recorded_context *context,
                            const struct vprof_recorded_context *followed,
                            bool (*counts)(void *data, uint64_t frame), void *data)
{
   g_autofree char *name = g_strdup_printf("context %" G_GUINT64_FORMAT, followed->index);
   struct follower follower = {rankings, context, vprof_intern_string(name), counts, data};

   vprof_pass_builder_flush(&rankings->builder);
   vprof_walk(followed, &(struct vprof_visitor){.call = add_followed_call, .data = &follower});
}

struct usual_cause {
   struct vprof_entry *entry;
   uint64_t room_ns;
};

/* A few of a call's waits always go another way by chance, and would each take a row. That a wait
 * was for a compile is never chance, and a few long waits do not speak for many short ones.
 */
static void
fold_stalls(struct vprof_tally *stalls)
{
   struct vprof_tally calls;

   vprof_tally_init(&calls);
   vprof_tally_rank(stalls, false);

   g_autoptr(GArray) usual = g_array_new(false, true, sizeof(struct usual_cause));
   for (unsigned i = 0; i < stalls->entries->len; i++) {
      struct vprof_entry *entry = stalls->entries->pdata[i];
      struct vprof_key call = {0, {entry->key.texts[0], entry->key.texts[1]}};

      if (entry->key.number == VPROF_LIMIT_COMPILE)
         continue;

      unsigned index = vprof_tally_find(&calls, &call)->index;
      if (index == usual->len)
         g_array_set_size(usual, index + 1);

      struct usual_cause *cause = &g_array_index(usual, struct usual_cause, index);
      if (!cause->entry || entry->totals.calls > cause->entry->totals.calls) {
         *cause = (struct usual_cause){entry, entry->cost_ns / MOST_FOLDED};
      } else if (entry->cost_ns <= cause->room_ns) {
         cause->room_ns -= entry->cost_ns;
         vprof_totals_add(&cause->entry->totals, &entry->totals);
         cause->entry->cost_ns += entry->cost_ns;
         cause->entry->other_waits += entry->totals.calls;
         cause->entry->frames = MAX(cause->entry->frames, entry->frames);
         entry->cost_ns = VPROF_NONE;
      }
   }
   vprof_tally_finish(&calls);
   vprof_tally_rank(stalls, false);
   vprof_tally_drop_costless(stalls);
}

void
vprof_rankings_rank(struct vprof_rankings *rankings, uint64_t frames, uint64_t gpu_frames)
{
   vprof_pass_builder_flush(&rankings->builder);
   vprof_tally_rank(&rankings->passes, rankings->passes_by_gpu && gpu_frames > 1);
   vprof_tally_rank(&rankings->programs, rankings->programs_by_gpu && frames > 1);
   fold_stalls(&rankings->stalls);
   vprof_tally_rank(&rankings->functions, false);
   vprof_tally_rank(&rankings->groups, false);
}

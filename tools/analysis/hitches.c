/* SPDX-License-Identifier: MIT */

#include "hitches.h"

#include "model/phases.h"
#include "model/symbols.h"
#include "util/intern.h"

/* On each side. */
#define NEIGHBOURS (VPROF_PHASE_MIN_FRAMES - 1)
#define MIN_FRAMES 5
/* Half a refresh at 60 Hz. Nobody sees less. */
#define MIN_EXCESS_NS (8 * VPROF_MS)
/* Under 2, so that one missed refresh counts. */
#define MIN_RATIO 1.75

/* The frame before a hitch may have issued its work, and is compared with the two before that. */
#define WATCHED_BEFORE   3
#define NEW_FRAME_WEIGHT 0.25

#define KIND(name) (1u << VPROF_CULPRIT_##name)

/* Where the cause of each limit can lie. */
static const unsigned kinds_of[VPROF_LIMIT_COUNT] = {
   [VPROF_LIMIT_APP] = KIND(BEFORE),
   [VPROF_LIMIT_FRONTEND] = KIND(GUEST) | KIND(BEFORE),
   [VPROF_LIMIT_IDLE] = KIND(BEFORE),
   [VPROF_LIMIT_STARVED] = KIND(BEFORE),
   [VPROF_LIMIT_GUEST_DRIVER] = KIND(GUEST),
   [VPROF_LIMIT_HOST_CPU] = KIND(HOST),
   [VPROF_LIMIT_GPU] = KIND(GPU),
   [VPROF_LIMIT_COMPILE] = KIND(GUEST) | KIND(HOST),
   [VPROF_LIMIT_UPLOAD] = KIND(GUEST) | KIND(WAIT) | KIND(HOST),
   [VPROF_LIMIT_READBACK] = KIND(GUEST) | KIND(WAIT),
   [VPROF_LIMIT_SYNC] = KIND(WAIT),
   [VPROF_LIMIT_PRESENT] = KIND(GUEST) | KIND(WAIT),
   [VPROF_LIMIT_UNKNOWN] = KIND(GUEST) | KIND(WAIT) | KIND(HOST) | KIND(GPU),
};

/* The median around a frame, if that is short enough to make it a hitch. Otherwise 0. */
static uint64_t
usual_if_long(const GArray *lengths, unsigned place)
{
   const uint64_t *all = (const uint64_t *)lengths->data;
   uint64_t around[2 * NEIGHBOURS + 1];
   unsigned first = place - MIN(place, NEIGHBOURS);
   unsigned count = MIN(place + NEIGHBOURS + 1, lengths->len) - first, shorter = 0;

   if (all[place] <= MIN_EXCESS_NS || count < MIN_FRAMES)
      return 0;

   uint64_t most_ns = MIN(all[place] - MIN_EXCESS_NS, (uint64_t)((double)all[place] / MIN_RATIO));
   for (unsigned i = 0; i < count; i++) {
      around[i] = all[first + i];
      shorter += around[i] <= most_ns;
   }
   if (shorter <= count / 2)
      return 0;
   qsort(around, count, sizeof(*around), vprof_value_compare);
   return MAX(around[count / 2], 1);
}

void
vprof_hitch_finder_init(struct vprof_hitch_finder *finder,
                        const struct vprof_recorded_context *context,
                        const struct vprof_timed_frames *chosen, GArray *hitches)
{
   const GArray *numbers = chosen->numbers;
   struct vprof_timed_frames all;

   *finder =
      (struct vprof_hitch_finder){hitches, .usual = g_array_new(false, true, sizeof(uint64_t))};
   vprof_call_costs_init(&finder->costs);
   g_array_set_size(finder->usual, numbers->len + WATCHED_BEFORE);

   vprof_timed_frames_init(&all, context, VPROF_ALL_FRAMES);
   for (unsigned i = 0, place = 0; i < numbers->len; i++) {
      while (g_array_index(all.numbers, uint64_t, place) < g_array_index(numbers, uint64_t, i))
         place++;
      g_array_index(finder->usual, uint64_t, i) = usual_if_long(all.lengths, place);
   }
   vprof_timed_frames_finish(&all);
}

void
vprof_hitch_finder_finish(struct vprof_hitch_finder *finder)
{
   vprof_call_costs_finish(&finder->costs);
   for (unsigned i = 0; i < G_N_ELEMENTS(finder->functions); i++)
      vprof_function_costs_finish(&finder->functions[i]);
   g_array_unref(finder->usual);
}

static bool
is_watched(const struct vprof_hitch_finder *finder, uint64_t place)
{
   for (unsigned i = 0; i <= WATCHED_BEFORE; i++) {
      if (g_array_index(finder->usual, uint64_t, place + i))
         return true;
   }
   return false;
}

void
vprof_hitch_finder_add_call(struct vprof_hitch_finder *finder, uint64_t place,
                            const struct vprof_call *call)
{
   if (is_watched(finder, place))
      vprof_call_costs_add(&finder->costs, call);
}

/* A frame may wait for any thread of the guest's, and for the host's that runs its commands. */
void
vprof_hitch_finder_add_sample(struct vprof_hitch_finder *finder, uint64_t place,
                              const struct vprof_cpu_sample *sample)
{
   enum vprof_cpu_side side = sample->stack->side;

   if (is_watched(finder, place) && (sample->on_frame_thread || side == VPROF_CPU_GUEST))
      vprof_function_costs_add(
         &finder->functions[sample->on_frame_thread ? side : VPROF_OTHER_THREADS], sample);
}

static enum vprof_limit
limit_of_excess(const struct vprof_hitch_finder *finder, const struct vprof_frame *frame)
{
   struct vprof_metrics excess = {0};

   for (unsigned i = 0; i < VPROF_LIMIT_COUNT; i++)
      excess.shares_ns[i] =
         (uint64_t)CLAMP((double)frame->shares_ns[i] - finder->shares_ns[i], 0, (double)INT64_MAX);
   return vprof_metrics_limit(&excess);
}

/* A call that explains less than a quarter of the excess is not named. */
static void
consider(struct vprof_hitch *hitch, const struct vprof_culprit *grown, unsigned kinds)
{
   for (unsigned i = 0; i < VPROF_CULPRIT_KINDS; i++) {
      if (kinds & 1u << i && grown[i].cost_ns > MAX(hitch->culprit.cost_ns, hitch->excess_ns / 4))
         hitch->culprit = grown[i];
   }
}

static const char *
describe(const struct vprof_culprit *culprit)
{
   if (!culprit->name)
      return NULL;

   g_autofree char *name = vprof_culprit_name(culprit);
   g_autofree char *text = culprit->kind == VPROF_CULPRIT_BEFORE
                              ? g_strconcat("the time before ", name, NULL)
                              : g_strconcat(name, " ", vprof_culprit_place(culprit->kind), NULL);
   return vprof_intern_string(text);
}

/* Outside the driver no call is timed, so there the function is the cause. */
static void
name_function(struct vprof_hitch *hitch, const struct vprof_frame *frame,
              const struct vprof_grown_function *functions)
{
   bool is_outside = hitch->limit == VPROF_LIMIT_APP || hitch->limit == VPROF_LIMIT_FRONTEND;
   bool on_host = !is_outside && (hitch->culprit.name ? hitch->culprit.kind == VPROF_CULPRIT_HOST
                                                      : hitch->limit == VPROF_LIMIT_HOST_CPU);
   const struct vprof_grown_function *grown =
      &functions[on_host                                         ? VPROF_CPU_HOST
                 : frame->sleep.thread_ns > hitch->excess_ns / 2 ? VPROF_OTHER_THREADS
                                                                 : VPROF_CPU_GUEST];
   const struct vprof_stack_frame *stack = grown->stack;

   if (!stack || grown->growth_ns < hitch->excess_ns / 4 || hitch->limit == VPROF_LIMIT_GPU)
      return;
   hitch->function = stack->symbol.name;
   if (is_outside)
      hitch->culprit =
         (struct vprof_culprit){stack->gl_call ? stack->gl_call : stack->symbol.name,
                                NULL,
                                VPROF_NONE,
                                MIN(grown->growth_ns, hitch->excess_ns),
                                stack->gl_call ? VPROF_CULPRIT_FRONTEND : VPROF_CULPRIT_GUEST,
                                NULL};
   if (hitch->culprit.name && !hitch->culprit.stack && !on_host)
      hitch->culprit.stack = vprof_stack_of(stack);
}

static const struct vprof_hitch *
add_hitch(struct vprof_hitch_finder *finder, const struct vprof_frame *frame, uint64_t usual_ns,
          const struct vprof_culprit *grown, const struct vprof_grown_function *functions)
{
   enum vprof_limit limit = limit_of_excess(finder, frame);
   struct vprof_hitch hitch = {
      .frame = frame->number,
      .pid = frame->context->pid,
      .context = frame->context->index,
      .frame_ns = frame->frame_ns,
      .usual_ns = usual_ns,
      .excess_ns = vprof_minus(frame->frame_ns, usual_ns),
      .limit = limit,
      .limit_word = vprof_limit_word(limit),
   };

   bool is_hosts = vprof_is_host_only(frame->context) &&
                   (limit == VPROF_LIMIT_READBACK || limit == VPROF_LIMIT_PRESENT);

   consider(&hitch, grown, is_hosts ? KIND(HOST) : kinds_of[limit]);
   if (!hitch.culprit.name)
      consider(&hitch, finder->grown_before, kinds_of[limit] & (KIND(HOST) | KIND(GPU)));
   name_function(&hitch, frame, functions);
   if (!hitch.culprit.name)
      hitch.culprit.cost_ns = VPROF_NONE;
   hitch.cause = describe(&hitch.culprit);
   hitch.backtrace = vprof_stack_whole(hitch.culprit.stack);
   g_array_append_val(finder->hitches, hitch);
   return &g_array_index(finder->hitches, struct vprof_hitch, finder->hitches->len - 1);
}

static uint64_t
slower_stage_ns(const struct vprof_frame *frame)
{
   return MAX(frame->gpu_ns == VPROF_NONE ? 0 : frame->gpu_ns,
              frame->host_ns == VPROF_NONE ? 0 : frame->host_ns);
}

/* A program that issues frames faster than they are done must wait for them now and then. They come
 * out evenly all the same. Without GPU times, that is assumed of one whose frames wait for nothing.
 */
static bool
catches_up(const struct vprof_hitch_finder *finder, const struct vprof_frame *frame)
{
   const struct vprof_recorded_context *context = frame->context;

   if (frame->wait_ns == VPROF_NONE || frame->wait_ns <= frame->frame_ns / 2)
      return false;
   if (frame->gpu_ns == VPROF_NONE)
      return context->off_screen || context->frame_on == VPROF_FRAME_ON_FLUSH;
   return finder->frames_ahead >= 2 && frame->wait_ns / 2 <= finder->backlog_ns;
}

static void
add_ordinary(struct vprof_hitch_finder *finder, const struct vprof_frame *frame)
{
   finder->frames_ahead =
      slower_stage_ns(frame) / 2 > frame->frame_ns ? finder->frames_ahead + 1 : 0;
   for (unsigned i = 0; i < VPROF_LIMIT_COUNT; i++)
      finder->shares_ns[i] +=
         NEW_FRAME_WEIGHT * ((double)frame->shares_ns[i] - finder->shares_ns[i]);
}

const struct vprof_hitch *
vprof_hitch_finder_add_frame(struct vprof_hitch_finder *finder, uint64_t place,
                             const struct vprof_frame *frame)
{
   uint64_t usual_ns = g_array_index(finder->usual, uint64_t, place);
   struct vprof_culprit grown[VPROF_CULPRIT_KINDS] = {0};
   struct vprof_grown_function functions[G_N_ELEMENTS(finder->functions)] = {0};
   const struct vprof_hitch *hitch = NULL;

   for (unsigned i = 0; i < G_N_ELEMENTS(functions) && is_watched(finder, place); i++)
      functions[i] = vprof_function_costs_end_frame(&finder->functions[i], !usual_ns);
   if (is_watched(finder, place))
      vprof_call_costs_end_frame(&finder->costs, !usual_ns, grown);
   else
      finder->costs.last_end_ns = frame->end_ns;

   if (!usual_ns)
      add_ordinary(finder, frame);
   else if (!catches_up(finder, frame))
      hitch = add_hitch(finder, frame, usual_ns, grown, functions);
   for (unsigned i = 0; i < VPROF_CULPRIT_KINDS; i++)
      finder->grown_before[i] = hitch ? (struct vprof_culprit){0} : grown[i];
   finder->backlog_ns = vprof_minus(finder->backlog_ns + slower_stage_ns(frame), frame->frame_ns);
   return hitch;
}

const struct vprof_hitch *
vprof_hitches_find(const GArray *hitches, uint64_t frame)
{
   unsigned index;

   return g_array_binary_search((GArray *)hitches, &frame, vprof_value_compare, &index)
             ? &g_array_index(hitches, struct vprof_hitch, index)
             : NULL;
}

bool
vprof_hitches_have(const GArray *hitches, uint64_t frame)
{
   return vprof_hitches_find(hitches, frame);
}

void
vprof_hitches_group(const GArray *hitches, struct vprof_tally *groups)
{
   for (unsigned i = 0; i < hitches->len; i++) {
      const struct vprof_hitch *hitch = &g_array_index(hitches, struct vprof_hitch, i);
      const struct vprof_culprit *call = &hitch->culprit;
      const char *common =
         describe(&(struct vprof_culprit){call->name, .program = VPROF_NONE, .kind = call->kind});
      const char *anywhere = call->kind == VPROF_CULPRIT_BEFORE ? common : call->name;
      struct vprof_entry *group =
         vprof_tally_find(groups, &(struct vprof_key){hitch->limit, {anywhere}});

      /* An upload is copied on both sides, and either copy may be the longer. */
      if (!group->totals.calls++ || group->label == hitch->cause)
         group->label = hitch->cause;
      else if (g_str_has_suffix(group->label, vprof_culprit_place(call->kind)))
         group->label = common;
      else
         group->label = anywhere;
      vprof_value_add(&group->cost_ns, hitch->excess_ns);
      if (hitch->excess_ns > group->peak_ns) {
         group->peak_ns = hitch->excess_ns;
         group->frame = hitch->frame;
         group->stack = call->stack;
      }
   }
   vprof_tally_rank(groups, false);
}

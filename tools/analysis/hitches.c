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
   [VPROF_LIMIT_IDLE] = KIND(BEFORE),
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
vprof_hitch_finder_init(struct vprof_hitch_finder *finder, const struct vprof_timed_frames *timed,
                        GArray *hitches)
{
   *finder =
      (struct vprof_hitch_finder){hitches, .usual = g_array_new(false, true, sizeof(uint64_t))};
   vprof_call_costs_init(&finder->costs);
   g_array_set_size(finder->usual, timed->lengths->len + WATCHED_BEFORE);
   for (unsigned i = 0; i < timed->lengths->len; i++)
      g_array_index(finder->usual, uint64_t, i) = usual_if_long(timed->lengths, i);
}

void
vprof_hitch_finder_finish(struct vprof_hitch_finder *finder)
{
   vprof_call_costs_finish(&finder->costs);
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

static const struct vprof_hitch *
add_hitch(struct vprof_hitch_finder *finder, const struct vprof_frame *frame, uint64_t usual_ns,
          const struct vprof_culprit *grown)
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

   consider(&hitch, grown, kinds_of[limit]);
   if (!hitch.culprit.name)
      consider(&hitch, finder->grown_before, kinds_of[limit] & (KIND(HOST) | KIND(GPU)));
   if (!hitch.culprit.name)
      hitch.culprit.cost_ns = VPROF_NONE;
   hitch.cause = describe(&hitch.culprit);
   hitch.backtrace = vprof_stack_whole(hitch.culprit.stack);
   g_array_append_val(finder->hitches, hitch);
   return &g_array_index(finder->hitches, struct vprof_hitch, finder->hitches->len - 1);
}

static void
add_ordinary(struct vprof_hitch_finder *finder, const struct vprof_frame *frame)
{
   uint64_t slowest_ns = MAX(frame->gpu_ns + 1, frame->host_ns + 1); /* VPROF_NONE wraps to 0 */

   finder->frames_ahead = slowest_ns / 2 > frame->frame_ns ? finder->frames_ahead + 1 : 0;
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
   const struct vprof_hitch *hitch = NULL;

   /* A program that issues frames faster than they are done must wait for them now and then. The
    * frames come out evenly all the same.
    */
   bool catches_up = finder->frames_ahead >= 2 && frame->wait_ns > frame->frame_ns / 2;

   if (is_watched(finder, place))
      vprof_call_costs_end_frame(&finder->costs, !usual_ns, grown);
   else
      finder->costs.last_end_ns = frame->end_ns;

   if (!usual_ns)
      add_ordinary(finder, frame);
   else if (!catches_up)
      hitch = add_hitch(finder, frame, usual_ns, grown);
   for (unsigned i = 0; i < VPROF_CULPRIT_KINDS; i++)
      finder->grown_before[i] = hitch ? (struct vprof_culprit){0} : grown[i];
   return hitch;
}

bool
vprof_hitches_have(const GArray *hitches, uint64_t frame)
{
   return g_array_binary_search((GArray *)hitches, &frame, vprof_value_compare, NULL);
}

void
vprof_hitches_group(const GArray *hitches, struct vprof_tally *groups)
{
   for (unsigned i = 0; i < hitches->len; i++) {
      const struct vprof_hitch *hitch = &g_array_index(hitches, struct vprof_hitch, i);
      const struct vprof_culprit *call = &hitch->culprit;
      const char *common =
         describe(&(struct vprof_culprit){call->name, .program = VPROF_NONE, .kind = call->kind});
      struct vprof_entry *group =
         vprof_tally_find(groups, &(struct vprof_key){hitch->limit, {common}});

      group->label = !group->totals.calls++ || group->label == hitch->cause ? hitch->cause : common;
      vprof_value_add(&group->cost_ns, hitch->excess_ns);
      if (hitch->excess_ns > group->peak_ns) {
         group->peak_ns = hitch->excess_ns;
         group->frame = hitch->frame;
         group->stack = call->stack;
      }
   }
   vprof_tally_rank(groups, false);
}

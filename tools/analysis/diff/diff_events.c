/* SPDX-License-Identifier: MIT */

/* Compares single frames, or single draws.
 *
 * One is an outlier if its ratio is far from those of its like: all frames, or
 * all draws of its program. That needs no second run, since a machine that is
 * slower throughout moves them all.
 *
 * All runs are held in memory to compare their draws.
 */

#include "change.h"

#define MIN_ALIKE 8
/* For a normal distribution, three standard deviations in median deviations. */
#define OUTLYING_DEVIATIONS (3 * 1.4826)

struct event {
   uint64_t frame;
   uint64_t place; /* apitrace's number, or the draw's in its frame */
   uint64_t gl_call, program;
   const char *name;
   struct vprof_costs costs;
};

struct event_side {
   struct vprof_frame_range range;
   bool by_gl_call;
   GArray *events;
   unsigned first; /* of the run being read */
};

/* On each side, one event from each run that has it. */
struct pair {
   const struct event *events[VPROF_AGES];
   unsigned counts[VPROF_AGES];
};

static void
add_frame(void *data, const struct vprof_frame *frame)
{
   struct event_side *side = data;
   struct event event = {frame->number, 0,    VPROF_NONE,
                         VPROF_NONE,    NULL, vprof_costs_of_frame(frame)};

   if (vprof_frame_range_has(side->range, frame->number))
      g_array_append_val(side->events, event);
}

static void
add_draw(void *data, const struct vprof_call *call)
{
   struct event_side *side = data;

   if (!call->draws || !vprof_frame_range_has(side->range, call->frame))
      return;

   struct event *last = side->events->len > side->first
                           ? &g_array_index(side->events, struct event, side->events->len - 1)
                           : NULL;
   struct event event = {call->frame,   side->by_gl_call ? call->gl_call : 0,
                         call->gl_call, call->program.name,
                         call->name,    vprof_costs_of_call(call)};
   bool same_frame = last && last->frame == call->frame;

   /* One GL call may be several of the driver's draws. */
   if (same_frame && side->by_gl_call && last->place == event.place) {
      for (enum vprof_cost cost = 0; cost < VPROF_COST_COUNT; cost++)
         vprof_value_add(&last->costs.ns[cost], event.costs.ns[cost]);
      return;
   }
   if (same_frame && !side->by_gl_call)
      event.place = last->place + 1;
   g_array_append_val(side->events, event);
}

static int
by_place(const void *a, const void *b)
{
   const struct event *x = a, *y = b;

   return x->frame != y->frame ? vprof_value_compare(&x->frame, &y->frame)
                               : vprof_value_compare(&x->place, &y->place);
}

/* How many from this one on are in the given place. */
static unsigned
count_at(const GArray *events, unsigned first, const struct event *place)
{
   unsigned end = first;

   while (end < events->len && !by_place(&g_array_index(events, struct event, end), place))
      end++;
   return end - first;
}

static GArray *
pair_up(struct vprof_comparison *comparison, const GArray *old, const GArray *new)
{
   GArray *pairs = g_array_new(false, false, sizeof(struct pair));

   comparison->unmatched = 0;
   for (unsigned i = 0, j = 0; i < old->len || j < new->len;) {
      const struct event *before = i < old->len ? &g_array_index(old, struct event, i) : NULL;
      const struct event *after = j < new->len ? &g_array_index(new, struct event, j) : NULL;
      const struct event *next = !after || (before && by_place(before, after) < 0) ? before : after;
      g_assert(next);
      struct pair pair = {{before, after}, {count_at(old, i, next), count_at(new, j, next)}};

      if (pair.counts[VPROF_OLD] && pair.counts[VPROF_NEW])
         g_array_append_val(pairs, pair);
      else
         comparison->unmatched++;
      i += pair.counts[VPROF_OLD];
      j += pair.counts[VPROF_NEW];
   }
   return pairs;
}

/* Returns whether there is anything to compare. Most draws never wait. */
static bool
measure(const struct pair *pair, enum vprof_cost cost, struct vprof_spread runs_ns[VPROF_AGES])
{
   for (enum vprof_age age = 0; age < VPROF_AGES; age++) {
      runs_ns[age] = (struct vprof_spread){0};
      for (unsigned i = 0; i < pair->counts[age]; i++)
         vprof_spread_add(&runs_ns[age], vprof_value_real(pair->events[age][i].costs.ns[cost]));
      if (!runs_ns[age].count)
         return false;
   }
   return cost != VPROF_COST_WAIT || runs_ns[VPROF_OLD].mean || runs_ns[VPROF_NEW].mean;
}

/* The logarithms of the ratios of one program's draws; and then which of those are usual. */
struct event_kind {
   uint64_t program;
   GArray *logs[VPROF_COST_COUNT];
   double middles[VPROF_COST_COUNT], reaches[VPROF_COST_COUNT];
};

static void
add_ratios(GHashTable *kinds, const struct pair *pair)
{
   struct event_kind *kind = g_hash_table_lookup(kinds, &pair->events[VPROF_NEW]->program);

   if (!kind) {
      kind = g_new0(struct event_kind, 1);
      kind->program = pair->events[VPROF_NEW]->program;
      for (enum vprof_cost cost = 0; cost < VPROF_COST_COUNT; cost++)
         kind->logs[cost] = g_array_new(false, false, sizeof(double));
      g_hash_table_add(kinds, kind);
   }
   for (enum vprof_cost cost = 0; cost < VPROF_COST_COUNT; cost++) {
      struct vprof_spread runs_ns[VPROF_AGES];
      double ratio = measure(pair, cost, runs_ns)
                        ? log(runs_ns[VPROF_NEW].mean / runs_ns[VPROF_OLD].mean)
                        : NAN;

      if (isfinite(ratio))
         g_array_append_val(kind->logs[cost], ratio);
   }
}

static void
find_usual(void *key, void *value, void *data)
{
   struct event_kind *kind = key;

   (void)value;
   (void)data;
   for (enum vprof_cost cost = 0; cost < VPROF_COST_COUNT; cost++) {
      g_autoptr(GArray) logs = kind->logs[cost];

      kind->reaches[cost] = NAN;
      if (logs->len >= MIN_ALIKE) {
         kind->middles[cost] = vprof_quantile((double *)logs->data, logs->len, 0.5);
         kind->reaches[cost] =
            OUTLYING_DEVIATIONS * vprof_median_deviation((double *)logs->data, logs->len);
      }
   }
}

static void
compare(const struct pair *pair, const struct event_kind *kind, vprof_change_visit visit,
        void *data)
{
   const struct event *old = pair->events[VPROF_OLD], *new = pair->events[VPROF_NEW];

   for (enum vprof_cost cost = 0; cost < VPROF_COST_COUNT; cost++) {
      struct vprof_spread runs_ns[VPROF_AGES];

      if (!measure(pair, cost, runs_ns))
         continue;

      struct vprof_change change = vprof_change_of(cost);
      change.name = new->name;
      change.frame = new->frame;
      change.gl_call = new->gl_call;
      change.program = new->program;
      if (old->program != new->program)
         change.old_program = old->program;
      vprof_change_set(&change, runs_ns, (bool[VPROF_AGES]){0});
      if (change.ratio > 0 && !isnan(kind->reaches[cost]))
         change.outlier = fabs(log(change.ratio) - kind->middles[cost]) > kind->reaches[cost];
      visit(data, &change);
   }
}

static GArray *
read_events(const struct vprof_comparison *comparison, enum vprof_age age,
            struct vprof_visitor visitor)
{
   struct event_side side = {
      .range = comparison->range,
      .by_gl_call = vprof_comparison_context(comparison, VPROF_OLD)->has_markers &&
                    vprof_comparison_context(comparison, VPROF_NEW)->has_markers,
      .events = g_array_new(false, false, sizeof(struct event)),
   };

   visitor.data = &side;
   for (unsigned i = 0; i < comparison->runs[age].count; i++) {
      side.first = side.events->len;
      vprof_walk(comparison->runs[age].of[i].context, &visitor);
   }
   g_array_sort(side.events, by_place);
   return side.events;
}

static void
diff(struct vprof_comparison *comparison, struct vprof_visitor visitor, vprof_change_visit visit,
     void *data)
{
   g_autoptr(GHashTable) kinds = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
   g_autoptr(GArray) old = read_events(comparison, VPROF_OLD, visitor);
   g_autoptr(GArray) new = read_events(comparison, VPROF_NEW, visitor);
   g_autoptr(GArray) pairs = pair_up(comparison, old, new);

   for (unsigned i = 0; i < pairs->len; i++)
      add_ratios(kinds, &g_array_index(pairs, struct pair, i));
   g_hash_table_foreach(kinds, find_usual, NULL);

   for (unsigned i = 0; i < pairs->len; i++) {
      const struct pair *pair = &g_array_index(pairs, struct pair, i);
      compare(pair, g_hash_table_lookup(kinds, &pair->events[VPROF_NEW]->program), visit, data);
   }
}

void
vprof_diff_frames(struct vprof_comparison *comparison, vprof_change_visit visit, void *data)
{
   diff(comparison, (struct vprof_visitor){.frame = add_frame}, visit, data);
}

void
vprof_diff_draws(struct vprof_comparison *comparison, vprof_change_visit visit, void *data)
{
   vprof_diff_outside_draws(comparison, visit, data);
   diff(comparison, (struct vprof_visitor){.call = add_draw}, visit, data);
}

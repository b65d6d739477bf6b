/* SPDX-License-Identifier: MIT */

/* Compares single frames, or single draws.
 *
 * Each was measured once, so its noise is taken from its like: how far the
 * ratios of all frames, or of all draws of its program, stray from their median.
 */

#include "change.h"

#include <math.h>

#include "analysis/estimate.h"

#define MIN_ALIKE 8
/* For a normal distribution, three standard deviations in median deviations. */
#define NOISE_IN_DEVIATIONS (3 * 1.4826)

struct event {
   uint64_t frame;
   uint64_t place; /* apitrace's number, or the draw's in its frame */
   uint64_t gl_call, program;
   const char *name;
   uint64_t ns[VPROF_METRIC_COUNT];
};

struct run {
   struct vprof_frame_range range;
   bool by_gl_call;
   GArray *events;
};

struct pair {
   const struct event *old, *new;
};

static void
add_frame(void *data, const struct vprof_frame *frame)
{
   struct run *run = data;
   struct event event = {
      frame->number, 0,
      VPROF_NONE,    VPROF_NONE,
      NULL,          {frame->budget.frame_ns, frame->guest_ns, frame->host_ns, frame->gpu_ns}};

   if (vprof_frame_range_has(run->range, frame->number))
      g_array_append_val(run->events, event);
}

static void
add_draw(void *data, const struct vprof_call *call)
{
   struct run *run = data;

   if (!call->draws || !vprof_frame_range_has(run->range, call->frame))
      return;

   struct event *last =
      run->events->len ? &g_array_index(run->events, struct event, run->events->len - 1) : NULL;
   struct event event = {call->frame,   run->by_gl_call ? call->gl_call : 0,
                         call->gl_call, call->program.name,
                         call->name,    {VPROF_NONE, call->guest_ns, call->host_ns, call->gpu_ns}};
   bool same_frame = last && last->frame == call->frame;

   /* One GL call may be several of the driver's draws. */
   if (same_frame && run->by_gl_call && last->place == event.place) {
      for (enum vprof_metric metric = 0; metric < VPROF_METRIC_COUNT; metric++)
         vprof_value_add(&last->ns[metric], event.ns[metric]);
      return;
   }
   if (same_frame && !run->by_gl_call)
      event.place = last->place + 1;
   g_array_append_val(run->events, event);
}

static int
by_place(const void *a, const void *b)
{
   const struct event *x = a, *y = b;

   return x->frame != y->frame ? vprof_value_compare(&x->frame, &y->frame)
                               : vprof_value_compare(&x->place, &y->place);
}

static GArray *
pair_up(struct vprof_comparison *comparison, const GArray *old, const GArray *new)
{
   GArray *pairs = g_array_new(false, false, sizeof(struct pair));

   for (unsigned i = 0, j = 0; i < old->len && j < new->len;) {
      struct pair pair = {&g_array_index(old, struct event, i),
                          &g_array_index(new, struct event, j)};
      int order = by_place(pair.old, pair.new);

      if (!order)
         g_array_append_val(pairs, pair);
      i += order <= 0;
      j += order >= 0;
   }
   comparison->unmatched = (uint64_t)old->len + new->len - 2 * (uint64_t)pairs->len;
   return pairs;
}

static bool
is_measured(const struct pair *pair, enum vprof_metric metric)
{
   return pair->old->ns[metric] != VPROF_NONE && pair->new->ns[metric] != VPROF_NONE;
}

/* The ratios, and then the noise, of one program's draws. */
struct kind {
   uint64_t program;
   GArray *logs[VPROF_METRIC_COUNT];
   double factors[VPROF_METRIC_COUNT];
};

static void
add_ratios(GHashTable *kinds, const struct pair *pair)
{
   struct kind *kind = g_hash_table_lookup(kinds, &pair->new->program);

   if (!kind) {
      kind = g_new0(struct kind, 1);
      kind->program = pair->new->program;
      for (enum vprof_metric metric = 0; metric < VPROF_METRIC_COUNT; metric++)
         kind->logs[metric] = g_array_new(false, false, sizeof(double));
      g_hash_table_add(kinds, kind);
   }
   for (enum vprof_metric metric = 0; metric < VPROF_METRIC_COUNT; metric++) {
      double ratio = log((double)pair->new->ns[metric] / (double)pair->old->ns[metric]);
      if (is_measured(pair, metric) && isfinite(ratio))
         g_array_append_val(kind->logs[metric], ratio);
   }
}

static void
find_noise(void *key, void *value, void *data)
{
   struct kind *kind = key;

   (void)value;
   (void)data;
   for (enum vprof_metric metric = 0; metric < VPROF_METRIC_COUNT; metric++) {
      g_autoptr(GArray) logs = kind->logs[metric];
      kind->factors[metric] =
         logs->len < MIN_ALIKE
            ? NAN
            : exp(NOISE_IN_DEVIATIONS * vprof_median_deviation((double *)logs->data, logs->len));
   }
}

static void
compare(const struct pair *pair, const struct kind *kind, vprof_change_visit visit, void *data)
{
   for (enum vprof_metric metric = 0; metric < VPROF_METRIC_COUNT; metric++) {
      struct vprof_change change = vprof_change_of(metric);

      if (!is_measured(pair, metric))
         continue;
      change.name = pair->new->name;
      change.frame = pair->new->frame;
      change.gl_call = pair->new->gl_call;
      change.program = pair->new->program;
      if (pair->old->program != pair->new->program)
         change.old_program = pair->old->program;
      vprof_change_from_pair(&change, pair->old->ns[metric], pair->new->ns[metric],
                             kind->factors[metric]);
      visit(data, &change);
   }
}

static void
diff(struct vprof_comparison *comparison, struct vprof_visitor visitor, vprof_change_visit visit,
     void *data)
{
   const struct vprof_context *const *contexts = comparison->contexts;
   g_autoptr(GHashTable) kinds = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
   struct run runs[VPROF_AGES];

   for (enum vprof_age age = 0; age < VPROF_AGES; age++) {
      runs[age] = (struct run){comparison->range,
                               contexts[VPROF_OLD]->has_markers && contexts[VPROF_NEW]->has_markers,
                               g_array_new(false, false, sizeof(struct event))};
      visitor.data = &runs[age];
      vprof_replay(contexts[age], &visitor);
      g_array_sort(runs[age].events, by_place);
   }

   g_autoptr(GArray) pairs = pair_up(comparison, runs[VPROF_OLD].events, runs[VPROF_NEW].events);
   for (unsigned i = 0; i < pairs->len; i++)
      add_ratios(kinds, &g_array_index(pairs, struct pair, i));
   g_hash_table_foreach(kinds, find_noise, NULL);

   for (unsigned i = 0; i < pairs->len; i++) {
      const struct pair *pair = &g_array_index(pairs, struct pair, i);
      compare(pair, g_hash_table_lookup(kinds, &pair->new->program), visit, data);
   }
   for (enum vprof_age age = 0; age < VPROF_AGES; age++)
      g_array_unref(runs[age].events);
}

void
vprof_diff_frames(struct vprof_comparison *comparison, vprof_change_visit visit, void *data)
{
   diff(comparison, (struct vprof_visitor){.frame = add_frame}, visit, data);
}

void
vprof_diff_draws(struct vprof_comparison *comparison, vprof_change_visit visit, void *data)
{
   diff(comparison, (struct vprof_visitor){.call = add_draw}, visit, data);
}

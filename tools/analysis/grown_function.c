/* SPDX-License-Identifier: MIT */

#include "grown_function.h"

/* Of the largest growth. */
#define MOST          0.6
#define LEAST_SAMPLES 2
#define USUAL_FRAMES  4

struct cost {
   const struct vprof_stack_frame *stack; /* the one that leads in this frame, by a vote */
   unsigned lead;
   uint64_t last_sample, samples;
   double ns, usual_ns;
};

void
vprof_function_costs_add(struct vprof_function_costs *costs, const struct vprof_cpu_sample *sample)
{
   if (!costs->by_name)
      costs->by_name = g_hash_table_new_full(NULL, NULL, NULL, g_free);
   costs->samples++;

   for (const struct vprof_stack_frame *frame = sample->stack->owner; frame;
        frame = frame->caller) {
      struct cost *cost = g_hash_table_lookup(costs->by_name, frame->symbol.name);

      if (!cost)
         g_hash_table_insert(costs->by_name, (char *)frame->symbol.name,
                             cost = g_new0(struct cost, 1));
      if (cost->last_sample == costs->samples)
         continue;
      cost->last_sample = costs->samples;
      cost->samples++;
      cost->ns += (double)sample->cpu_ns;
      cost->stack = cost->lead ? cost->stack : frame;
      cost->lead += cost->stack == frame ? 1 : -1;
   }
}

static double
growth_ns(const struct cost *cost)
{
   return cost->samples >= LEAST_SAMPLES ? cost->ns - cost->usual_ns : 0;
}

static struct vprof_grown_function
find_grown(GHashTable *by_name)
{
   struct vprof_grown_function grown = {0};
   const struct cost *cost;
   GHashTableIter each;
   double most_ns = 1;

   for (g_hash_table_iter_init(&each, by_name);
        g_hash_table_iter_next(&each, NULL, (void **)&cost);)
      most_ns = MAX(most_ns, growth_ns(cost));
   for (g_hash_table_iter_init(&each, by_name);
        g_hash_table_iter_next(&each, NULL, (void **)&cost);) {
      if (growth_ns(cost) >= MOST * most_ns &&
          (!grown.stack || cost->stack->depth > grown.stack->depth))
         grown = (struct vprof_grown_function){cost->stack, (uint64_t)growth_ns(cost)};
   }
   return grown;
}

struct vprof_grown_function
vprof_function_costs_end_frame(struct vprof_function_costs *costs, bool is_usual)
{
   struct vprof_grown_function grown = {0};
   struct cost *cost;
   GHashTableIter each;

   costs->usual_frames = MIN(costs->usual_frames + is_usual, USUAL_FRAMES);
   if (!costs->by_name)
      return grown;
   if (!is_usual)
      grown = find_grown(costs->by_name);
   for (g_hash_table_iter_init(&each, costs->by_name);
        g_hash_table_iter_next(&each, NULL, (void **)&cost);) {
      *cost = (struct cost){.usual_ns =
                               cost->usual_ns +
                               (is_usual ? (cost->ns - cost->usual_ns) / costs->usual_frames : 0)};
      if (cost->usual_ns < VPROF_US)
         g_hash_table_iter_remove(&each);
   }
   return grown;
}

void
vprof_function_costs_finish(struct vprof_function_costs *costs)
{
   if (costs->by_name)
      g_hash_table_unref(costs->by_name);
}

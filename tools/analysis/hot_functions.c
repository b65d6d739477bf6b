/* SPDX-License-Identifier: MIT */

#include "hot_functions.h"

#define LEAST_SAMPLES 2
/* Of the frame. */
#define LEAST_PART 100

#define SIDE(name) (1u << VPROF_CPU_##name)

static const unsigned sides_of[VPROF_LIMIT_COUNT] = {
   [VPROF_LIMIT_APP] = SIDE(GUEST),
   [VPROF_LIMIT_FRONTEND] = SIDE(GUEST),
   [VPROF_LIMIT_GUEST_DRIVER] = SIDE(GUEST),
   [VPROF_LIMIT_HOST_CPU] = SIDE(HOST),
   [VPROF_LIMIT_COMPILE] = SIDE(GUEST) | SIDE(HOST),
   [VPROF_LIMIT_UPLOAD] = SIDE(GUEST) | SIDE(HOST),
   [VPROF_LIMIT_READBACK] = SIDE(GUEST) | SIDE(HOST),
};

void
vprof_hot_functions_init(struct vprof_hot_functions *hot)
{
   *hot = (struct vprof_hot_functions){0};
   vprof_symbol_tally_init(&hot->all);
   hot->all.tells_frame_thread = true;
   vprof_tally_init(&hot->gl_calls);
}

void
vprof_hot_functions_finish(struct vprof_hot_functions *hot)
{
   vprof_symbol_tally_finish(&hot->all);
   vprof_tally_finish(&hot->gl_calls);
}

void
vprof_hot_functions_add(struct vprof_hot_functions *hot, const struct vprof_cpu_sample *sample)
{
   const struct vprof_stack_frame *stack = sample->stack;

   /* These threads are the GPU. */
   if (g_str_has_prefix(sample->thread->name, "llvmpipe-"))
      return;
   vprof_symbol_tally_add_self(&hot->all, sample, stack->owner);
   if (stack->layer != VPROF_LAYER_FRONTEND || !sample->on_frame_thread ||
       vprof_stack_is_in_swap(stack))
      return;
   hot->frontend_ns += sample->cpu_ns;
   if (sample->call)
      vprof_value_add(
         &vprof_tally_find(&hot->gl_calls, &(struct vprof_key){0, {sample->call}})->cost_ns,
         sample->cpu_ns);
}

void
vprof_hot_functions_choose(struct vprof_hot_functions *hot, enum vprof_limit limit,
                           bool waits_for_threads, uint64_t frame_ns)
{
   const GPtrArray *rows = hot->all.rows;

   vprof_tally_rank(&hot->gl_calls, false);
   vprof_symbol_tally_rank(&hot->all);
   for (unsigned i = 0; i < rows->len && hot->count < VPROF_HOT_FUNCTIONS; i++) {
      struct vprof_symbol_row *row = rows->pdata[i];
      enum vprof_cpu_side side = row->stack->side;

      if (sides_of[limit] & 1u << side && hot->frames[side] && row->samples >= LEAST_SAMPLES &&
          (row->on_frame_thread || waits_for_threads || side == VPROF_CPU_HOST) &&
          vprof_hot_function_ns(hot, row) >= frame_ns / LEAST_PART) {
         vprof_symbol_row_describe(row);
         hot->rows[hot->count++] = row;
      }
   }
}

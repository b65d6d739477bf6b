/* SPDX-License-Identifier: MIT */

#include "shader_costs.h"

#include <inttypes.h>
#include <math.h>

/* The ranking is clear once no interval is wider than this share of all costs together. */
#define NARROW_ENOUGH 0.10

enum arm {
   BASE,
   FRAGMENT,
   VIEWPORT,
   GEOMETRY,
   NOTHING
};

const uint32_t vprof_shader_arms[VPROF_SHADER_ARM_COUNT] = {
   [FRAGMENT] = VPROF_STUB_FRAGMENT,
   [VIEWPORT] = VPROF_STUB_FRAGMENT | VPROF_STUB_VIEWPORT,
   [GEOMETRY] = VPROF_STUB_FRAGMENT | VPROF_STUB_VIEWPORT | VPROF_STUB_GEOMETRY,
};

/* A stage's cost is what goes between two arms. */
static const struct stage {
   const char *name;
   enum arm with, without;
   const char *if_partly_stubbed;
} stages[] = {
   {"fs", BASE, FRAGMENT, "less what discards, or writes depth or memory"},
   {"raster", FRAGMENT, VIEWPORT, "with the part of .fs that the stub keeps"},
   {"vs", VIEWPORT, GEOMETRY, NULL},
   {"cs", BASE, NOTHING, NULL},
};

/* A program's draws, or its dispatches. */
struct program {
   struct vprof_program id;
   bool compute;

   bool partly_stubbed;
   uint64_t draws;
   struct vprof_series series;

   /* In the frame being read. */
   uint64_t frame_draws;
   uint64_t frame_ns; /* VPROF_NONE if any of them has no time */
};

struct reader {
   const struct vprof_evidence *evidence;
   struct vprof_shader_costs *costs;
   GHashTable *programs;
   GPtrArray *in_frame;
};

static unsigned
hash_program(const void *key)
{
   const struct program *program = key;

   return (unsigned)program->id.name * 31 + g_direct_hash(program->id.hash);
}

static gboolean
is_same_program(const void *a, const void *b)
{
   const struct program *x = a, *y = b;

   return x->id.name == y->id.name && x->id.hash == y->id.hash && x->compute == y->compute;
}

static void
destroy_program(void *data)
{
   struct program *program = data;

   vprof_series_finish(&program->series);
   g_free(program);
}

static void
read_call(void *data, const struct vprof_call *call)
{
   struct reader *reader = data;
   struct program key = {.id = call->program, .compute = call->kind == VPROF_KIND_DISPATCH};

   if ((!call->draws && !key.compute) || call->empty || key.id.name == VPROF_NONE)
      return;

   struct program *program = g_hash_table_lookup(reader->programs, &key);
   if (!program) {
      program = g_memdup2(&key, sizeof(key));
      vprof_series_init(&program->series);
      g_hash_table_add(reader->programs, program);
   }
   if (!program->frame_draws)
      g_ptr_array_add(reader->in_frame, program);

   program->id = call->program;
   program->partly_stubbed |= call->partly_stubbed;
   program->frame_draws += key.compute ? 1 : call->draws;
   program->frame_ns = call->gpu_ns == VPROF_NONE || program->frame_ns == VPROF_NONE
                          ? VPROF_NONE
                          : program->frame_ns + call->gpu_ns;
   reader->costs->timed |= call->gpu_ns != VPROF_NONE;
}

static void
forget_frame(struct reader *reader)
{
   for (unsigned i = 0; i < reader->in_frame->len; i++) {
      struct program *program = reader->in_frame->pdata[i];
      program->frame_draws = program->frame_ns = 0;
   }
   g_ptr_array_set_size(reader->in_frame, 0);
}

static void
read_frame(void *data, const struct vprof_frame *frame)
{
   struct reader *reader = data;
   uint64_t replay = reader->evidence->one_replay;
   bool counted = frame->number && (replay == VPROF_NONE || replay == frame->context->pid);

   reader->costs->frames += counted && frame->stubbing.round;
   for (unsigned i = 0; i < reader->in_frame->len; i++) {
      struct program *program = reader->in_frame->pdata[i];

      program->draws += counted ? program->frame_draws : 0;
      if (program->frame_ns != VPROF_NONE)
         vprof_series_add(&program->series, reader->evidence, frame, program->frame_draws,
                          (double[VPROF_METRICS]){(double)program->frame_ns});
   }
   forget_frame(reader);
}

static double
stage_in(const struct vprof_round *round, const void *data)
{
   const struct stage *stage = data;

   /* No stub touches a dispatch, so its cost is all of its time. */
   if (stage->without == NOTHING)
      return 1;
   return round->shares[stage->with][0] - round->shares[stage->without][0];
}

static uint64_t
whole_ns(double ns)
{
   return ns >= 0.5 ? (uint64_t)llround(ns) : VPROF_NONE;
}

static struct vprof_shader_cost
cost_of(const struct program *program, const struct stage *stage, const GArray *rounds,
        uint64_t frames)
{
   g_autofree char *name = g_strdup_printf("%" PRIu64 ".%s", program->id.name, stage->name);
   struct vprof_estimate each_ns = vprof_estimate_product(
      vprof_rounds_estimate(rounds, stage_in, stage), vprof_rounds_overall_ns(rounds));
   double draws = (double)program->draws;
   bool measured = isfinite(each_ns.value), significant = each_ns.low >= 1;
   uint64_t missing = measured ? VPROF_BELOW_NOISE : VPROF_NONE;
   const char *caveat = program->partly_stubbed ? stage->if_partly_stubbed : NULL;

   return (struct vprof_shader_cost){
      .shader = g_intern_string(name),
      .stage = stage->name,
      .program = program->id,
      .draws = program->draws,
      .total_ns = significant ? whole_ns(each_ns.value * draws) : missing,
      .low_ns = significant ? whole_ns(each_ns.low * draws) : VPROF_NONE,
      .high_ns = whole_ns(each_ns.high * draws),
      .per_draw_ns = significant ? whole_ns(each_ns.value) : VPROF_NONE,
      .per_frame_ns =
         significant && frames ? whole_ns(each_ns.value * draws / (double)frames) : VPROF_NONE,
      .significant = significant,
      .rounds = rounds->len,
      .note = measured ? caveat : "used in too few frames to measure",
   };
}

static void
add_rows(struct vprof_shader_costs *costs, struct program *program)
{
   uint32_t all = (1u << VPROF_SHADER_ARM_COUNT) - 1;
   g_autoptr(GArray) rounds =
      vprof_series_rounds(&program->series, all, program->compute ? all : 1u << BASE);

   costs->rounds = MAX(costs->rounds, rounds->len);
   for (unsigned i = 0; i < G_N_ELEMENTS(stages); i++) {
      if (program->compute == (stages[i].without == NOTHING)) {
         struct vprof_shader_cost cost = cost_of(program, &stages[i], rounds, costs->frames);
         g_array_append_val(costs->rows, cost);
      }
   }
}

/* Returns true if the ranking is clear. */
static bool
find_dearest(struct vprof_shader_costs *costs)
{
   uint64_t widest_ns = 0;

   for (unsigned i = 0; i < costs->rows->len; i++) {
      const struct vprof_shader_cost *row =
         &g_array_index(costs->rows, struct vprof_shader_cost, i);

      if (row->high_ns != VPROF_NONE)
         widest_ns = MAX(widest_ns, row->high_ns - (row->significant ? row->low_ns : 0));
      if (row->significant) {
         costs->total_ns += row->total_ns;
         if (!costs->dearest || row->total_ns > costs->dearest->total_ns)
            costs->dearest = row;
      }
   }
   return costs->dearest && (double)widest_ns < NARROW_ENOUGH * (double)costs->total_ns;
}

struct vprof_finding
vprof_shader_costs_look(void *data, const struct vprof_evidence *evidence)
{
   struct vprof_shader_costs *costs = data;
   g_autoptr(GHashTable) programs =
      g_hash_table_new_full(hash_program, is_same_program, destroy_program, NULL);
   g_autoptr(GPtrArray) in_frame = g_ptr_array_new();
   struct reader reader = {evidence, costs, programs, in_frame};

   vprof_shader_costs_finish(costs);
   *costs = (struct vprof_shader_costs){
      .rows = g_array_new(false, false, sizeof(struct vprof_shader_cost))};

   for (unsigned i = 0; evidence->profile && i < evidence->profile->contexts->len; i++) {
      const struct vprof_context *context = evidence->profile->contexts->pdata[i];

      costs->samples_invalid += vprof_context_invalid_samples(context);
      vprof_replay(context, &(struct vprof_visitor){read_call, read_frame, &reader});
      forget_frame(&reader);
   }

   GHashTableIter each;
   void *program;
   for (g_hash_table_iter_init(&each, programs); g_hash_table_iter_next(&each, &program, NULL);) {
      if (((struct program *)program)->draws)
         add_rows(costs, program);
   }
   return (struct vprof_finding){find_dearest(costs) ? (uintptr_t)costs->dearest->shader : 0,
                                 costs->rounds};
}

void
vprof_shader_costs_finish(struct vprof_shader_costs *costs)
{
   g_clear_pointer(&costs->rows, g_array_unref);
}

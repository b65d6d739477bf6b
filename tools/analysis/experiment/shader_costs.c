/* SPDX-License-Identifier: MIT */

#include "shader_costs.h"

#include <inttypes.h>
#include <math.h>

#include "shader_names.h"
#include "util/intern.h"

/* The ranking is clear once no interval is wider than this share of all costs together. */
#define NARROW_ENOUGH 0.10

enum arm {
   BASE,
   FRAGMENT,
   VIEWPORT,
   GEOMETRY,
   COVERAGE,
   NOTHING
};

const uint32_t vprof_shader_arms[VPROF_SHADER_ARM_COUNT] = {
   [FRAGMENT] = VPROF_STUB_FRAGMENT,
   [VIEWPORT] = VPROF_STUB_FRAGMENT | VPROF_STUB_VIEWPORT,
   [GEOMETRY] = VPROF_STUB_FRAGMENT | VPROF_STUB_VIEWPORT | VPROF_STUB_GEOMETRY,
   [COVERAGE] = VPROF_STUB_FRAGMENT | VPROF_STUB_COVERAGE,
};

const uint32_t vprof_shader_order[VPROF_SHADER_ARM_COUNT] = {BASE, FRAGMENT, COVERAGE, VIEWPORT,
                                                             GEOMETRY};

/* A stage's cost is what goes between two arms. */
struct stage {
   const char *name;
   enum arm with, without;
   const char *note;
};

/* A program's draws, or its dispatches. */
struct program {
   struct vprof_program id;
   bool compute;
   bool follows; /* in a context whose own frames do not count */

   bool partly_stubbed, amplified;
   const char *target;
   uint64_t draws;
   struct vprof_readings readings;

   /* In the frame being read. */
   uint64_t frame_draws;
   uint64_t frame_ns; /* VPROF_NONE if any of them has no time */
};

struct cost_reader {
   const struct vprof_evidence *evidence;
   struct vprof_shader_costs *costs;
   GHashTable *programs;
   GPtrArray *in_frame;
   struct vprof_frame stretch; /* of a follower: its calls since the last switch */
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

   return x->id.name == y->id.name && x->id.hash == y->id.hash && x->compute == y->compute &&
          x->follows == y->follows;
}

static void
destroy_program(void *data)
{
   struct program *program = data;

   vprof_readings_finish(&program->readings);
   g_free(program);
}

static void
forget_frame(struct cost_reader *reader)
{
   for (unsigned i = 0; i < reader->in_frame->len; i++) {
      struct program *program = reader->in_frame->pdata[i];
      program->frame_draws = program->frame_ns = 0;
   }
   g_ptr_array_set_size(reader->in_frame, 0);
}

static void
end_frame(struct cost_reader *reader, const struct vprof_frame *frame)
{
   uint64_t replay = reader->evidence->one_replay;
   bool counted = (frame->number || frame->stubbing.follows) &&
                  (replay == VPROF_NONE || replay == frame->context->pid);

   reader->costs->frames += counted && frame->stubbing.round && !frame->stubbing.follows;
   for (unsigned i = 0; i < reader->in_frame->len; i++) {
      struct program *program = reader->in_frame->pdata[i];

      program->draws += counted ? program->frame_draws : 0;
      if (program->frame_ns != VPROF_NONE)
         vprof_readings_add(&program->readings, reader->evidence, frame, program->frame_draws,
                            (double[VPROF_COSTS]){(double)program->frame_ns});
   }
   forget_frame(reader);
}

static void
read_frame(void *data, const struct vprof_frame *frame)
{
   if (!frame->stubbing.follows)
      end_frame(data, frame);
}

/* A follower's block stands in for a frame, since it may have none. */
static void
follow(struct cost_reader *reader, const struct vprof_call *call)
{
   const struct vprof_stubbing *before = &reader->stretch.stubbing, *now = call->stubbing;

   if (before->follows == now->follows &&
       (!now->follows || (before->round == now->round && before->arm == now->arm)))
      return;
   if (before->follows)
      end_frame(reader, &reader->stretch);
   forget_frame(reader);
   reader->stretch = (struct vprof_frame){.context = call->context, .stubbing = *now};
}

static void
read_call(void *data, const struct vprof_call *call)
{
   struct cost_reader *reader = data;
   struct program key = {.id = call->program,
                         .compute = call->kind == VPROF_KIND_DISPATCH,
                         .follows = call->stubbing && call->stubbing->follows};

   if ((!call->draws && !key.compute) || call->empty || key.id.name == VPROF_NONE ||
       !call->stubbing)
      return;
   follow(reader, call);

   struct program *program = g_hash_table_lookup(reader->programs, &key);
   if (!program) {
      program = g_memdup2(&key, sizeof(key));
      vprof_readings_init(&program->readings);
      g_hash_table_add(reader->programs, program);
   }
   if (!program->frame_draws)
      g_ptr_array_add(reader->in_frame, program);

   program->id = call->program;
   program->target = key.compute ? NULL : call->target;
   program->partly_stubbed |= call->partly_stubbed;
   program->amplified |= call->amplified;
   program->frame_draws += key.compute ? 1 : call->draws;
   program->frame_ns = call->gpu_ns == VPROF_NONE || program->frame_ns == VPROF_NONE
                          ? VPROF_NONE
                          : program->frame_ns + call->gpu_ns;
   reader->costs->timed |= call->gpu_ns != VPROF_NONE;
}

static double
stage_in(const struct vprof_round *round, const void *data)
{
   const struct stage *stage = data;

   return (stage->with == BASE ? 1 : round->shares[stage->with][0]) -
          (stage->without == NOTHING ? 0 : round->shares[stage->without][0]);
}

static double
overall_ns_in(const struct vprof_round *round, const void *data)
{
   (void)data;
   return round->overall_ns;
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
   struct vprof_estimate each_ns =
      vprof_estimate_product(vprof_rounds_estimate(rounds, stage_in, stage),
                             vprof_rounds_estimate(rounds, overall_ns_in, NULL));
   double draws = (double)program->draws;
   bool measured = isfinite(each_ns.value), significant = each_ns.low >= 1;
   uint64_t missing = measured ? VPROF_BELOW_NOISE : VPROF_NONE;

   return (struct vprof_shader_cost){
      .shader = vprof_intern_string(name),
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
      .target = program->target,
      .note = measured ? stage->note : "used in too few frames to measure",
   };
}

static void
add_row(struct vprof_shader_costs *costs, const struct program *program, const GArray *rounds,
        struct stage stage)
{
   struct vprof_shader_cost cost = cost_of(program, &stage, rounds, costs->frames);

   g_array_append_val(costs->rows, cost);
}

static void
add_drawing_rows(struct vprof_shader_costs *costs, const struct program *program,
                 const GArray *rounds)
{
   struct stage fs = {"fs", BASE, FRAGMENT, NULL}, raster = {"raster", FRAGMENT, VIEWPORT, NULL};
   struct stage vs = {"vs", VIEWPORT, GEOMETRY, NULL}, left = {"", GEOMETRY, NOTHING, NULL};

   if (program->partly_stubbed &&
       vprof_rounds_estimate(rounds, stage_in, &(struct stage){"", FRAGMENT, COVERAGE, NULL}).low >
          0) {
      fs = (struct stage){"fs", BASE, COVERAGE, "with what decides discard or depth"};
      raster.with = COVERAGE;
   } else if (program->partly_stubbed) {
      raster.note = "with any discard, depth or memory work of .fs";
   }

   /* One patch may be all of the work. */
   if (program->amplified)
      vs = (struct stage){"vs", VIEWPORT, NOTHING, "with the draws' fixed cost"};
   add_row(costs, program, rounds, fs);
   add_row(costs, program, rounds, raster);
   add_row(costs, program, rounds, vs);

   uint64_t left_ns = cost_of(program, &left, rounds, 0).total_ns;
   costs->left_ns += !program->amplified && left_ns < VPROF_BELOW_NOISE ? (double)left_ns : 0;
}

/* No stub touches a dispatch, so for that every arm is as good as the base. */
static GArray *
rounds_of(struct program *program)
{
   uint32_t ladder = (1u << COVERAGE) - 1;

   return vprof_readings_rounds(&program->readings, ladder, program->compute ? ladder : 1u << BASE);
}

/* When the lead changes hands, the few draws from before are not worth rows of their own. */
static void
fold_into_twin(void *data, void *programs)
{
   struct program *program = data, key = *program;

   key.follows = !key.follows;
   struct program *twin = g_hash_table_lookup(programs, &key);
   if (!twin || twin->draws < program->draws)
      return;

   g_autoptr(GArray) rounds = rounds_of(program);
   if (rounds->len < VPROF_MIN_ROUNDS) {
      twin->draws += program->draws;
      program->draws = 0;
   }
}

static void
add_rows(struct vprof_shader_costs *costs, struct program *program)
{
   g_autoptr(GArray) rounds = rounds_of(program);

   costs->rounds = MAX(costs->rounds, rounds->len);
   if (program->compute)
      add_row(costs, program, rounds, (struct stage){"cs", BASE, NOTHING, NULL});
   else
      add_drawing_rows(costs, program, rounds);
}

static void
describe_rows(struct vprof_shader_costs *costs, const struct vprof_profile *profile)
{
   g_autoptr(vprof_shader_names) names = vprof_shader_names_create(profile);

   for (unsigned i = 0; i < costs->rows->len; i++) {
      struct vprof_shader_cost *row = &g_array_index(costs->rows, struct vprof_shader_cost, i);
      const char *stage = !strcmp(row->stage, "vs")   ? "vertex"
                          : !strcmp(row->stage, "cs") ? "compute"
                                                      : "fragment";

      row->description = row->program.label  ? row->program.label
                         : row->program.name ? vprof_shader_name(names, row->program.hash, stage)
                                             : "fixed function";
   }
}

/* The intervals are taken to be independent. */
static void
find_rival(struct vprof_shader_costs *costs)
{
   const struct vprof_shader_cost *first = costs->most_expensive;

   for (unsigned i = 0; first && i < costs->rows->len; i++) {
      const struct vprof_shader_cost *row =
         &g_array_index(costs->rows, struct vprof_shader_cost, i);

      if (row != first && row->significant &&
          (double)(first->total_ns - row->total_ns) <=
             hypot((double)(first->high_ns - first->total_ns),
                   (double)(row->high_ns - row->total_ns)) &&
          (!costs->rival || row->total_ns > costs->rival->total_ns))
         costs->rival = row;
   }
}

/* Returns true if the ranking is clear. */
static bool
find_most_expensive(struct vprof_shader_costs *costs)
{
   uint64_t widest_ns = 0;

   for (unsigned i = 0; i < costs->rows->len; i++) {
      const struct vprof_shader_cost *row =
         &g_array_index(costs->rows, struct vprof_shader_cost, i);

      if (row->high_ns != VPROF_NONE)
         widest_ns = MAX(widest_ns, row->high_ns - (row->significant ? row->low_ns : 0));
      if (row->significant) {
         costs->total_ns += row->total_ns;
         if (!costs->most_expensive || row->total_ns > costs->most_expensive->total_ns)
            costs->most_expensive = row;
      }
   }
   return costs->most_expensive && (double)widest_ns < NARROW_ENOUGH * (double)costs->total_ns;
}

struct vprof_answer
vprof_shader_costs_analyse(void *data, const struct vprof_evidence *evidence)
{
   struct vprof_shader_costs *costs = data;
   g_autoptr(GHashTable) programs =
      g_hash_table_new_full(hash_program, is_same_program, destroy_program, NULL);
   g_autoptr(GPtrArray) in_frame = g_ptr_array_new();
   struct cost_reader reader = {evidence, costs, programs, in_frame, {0}};

   vprof_shader_costs_finish(costs);
   *costs = (struct vprof_shader_costs){
      .rows = g_array_new(false, false, sizeof(struct vprof_shader_cost))};

   for (unsigned i = 0; evidence->profile && i < evidence->profile->contexts->len; i++) {
      const struct vprof_recorded_context *context = evidence->profile->contexts->pdata[i];

      costs->samples_invalid += vprof_context_invalid_samples(context);
      vprof_walk(context,
                 &(struct vprof_visitor){.call = read_call, .frame = read_frame, .data = &reader});
      forget_frame(&reader);
      reader.stretch.stubbing.follows = false;
   }

   g_autoptr(GList) all = g_hash_table_get_keys(programs);
   g_list_foreach(all, fold_into_twin, programs);
   for (const GList *each = all; each; each = each->next) {
      struct program *program = each->data;

      if (program->draws)
         add_rows(costs, program);
   }
   describe_rows(costs, evidence->profile);

   bool clear = find_most_expensive(costs);
   find_rival(costs);
   const char *lead = !costs->most_expensive ? NULL
                      : costs->rival         ? "a tie"
                                             : costs->most_expensive->shader;
   return (struct vprof_answer){clear ? (uintptr_t)lead : 0, costs->rounds, lead};
}

void
vprof_shader_costs_finish(struct vprof_shader_costs *costs)
{
   g_clear_pointer(&costs->rows, g_array_unref);
}

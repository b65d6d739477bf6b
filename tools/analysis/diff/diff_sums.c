/* SPDX-License-Identifier: MIT */

/* Compares what a mean frame spends in all, or on each call, program, pass or sampled function. */

#include "change.h"

#include <inttypes.h>

#include "analysis/passes.h"
#include "rest.h"
#include "stretches.h"
#include "util/intern.h"

/* Of the frame's change, for a part of the rest to be shown among programs, passes or draws. */
#define TELLING_SHARE 0.1

enum key {
   BY_FUNCTION,
   BY_PROGRAM,
   BY_PASS,
   BY_SYMBOL,
   BY_DRAW, /* for the rest only */
   KEY_COUNT,
};

struct costs {
   /* In the run being read. */
   double sums_ns[VPROF_COST_COUNT];
   uint64_t samples[VPROF_COST_COUNT];

   struct vprof_spread runs_ns[VPROF_COST_COUNT];
   bool measured[VPROF_COST_COUNT];
   bool matched;
};

struct sum_side {
   const struct vprof_comparison *comparison; /* NULL until it is read */
   enum key key;
   struct vprof_run *run; /* that is being read */
   struct vprof_pass_builder passes;
   struct vprof_rest frame_rest;

   struct vprof_tally tally;
   GArray *costs;              /* one for each entry */
   struct costs nothing;       /* what an entry has cost in the runs before its first */
   bool has[VPROF_COST_COUNT]; /* in any entry */
   struct costs rest[VPROF_REST_PARTS];
};

struct vprof_diff_sums {
   struct sum_side of[KEY_COUNT][VPROF_AGES];
};

static struct costs *
costs_of(struct sum_side *side, const struct vprof_entry *entry)
{
   if (entry->index == side->costs->len)
      g_array_append_val(side->costs, side->nothing);
   return &g_array_index(side->costs, struct costs, entry->index);
}

static void
add_costs(struct costs *sum, const struct vprof_costs *costs)
{
   for (enum vprof_cost cost = 0; cost < VPROF_COST_COUNT; cost++) {
      if (costs->ns[cost] != VPROF_NONE) {
         sum->sums_ns[cost] += (double)costs->ns[cost];
         sum->samples[cost]++;
      }
   }
}

static bool
counts(struct sum_side *side, uint64_t frame)
{
   return side->comparison->in_totals
             ? vprof_frame_range_has(side->comparison->range, frame)
             : vprof_timed_frames_find(&side->run->timed, frame) != VPROF_NONE;
}

static struct vprof_entry *
add(struct sum_side *side, struct vprof_key key, struct vprof_costs costs)
{
   struct vprof_entry *entry = vprof_tally_find(&side->tally, &key);

   add_costs(costs_of(side, entry), &costs);
   return entry;
}

/* Programs of one source count as one, under the name of the first. */
static void
add_program(struct sum_side *side, const struct vprof_call *call)
{
   const struct vprof_program *program = &call->program;
   struct vprof_key key = {program->hash ? 0 : program->name, {program->hash}};
   struct vprof_entry *entry = add(side, key, vprof_costs_of_call(call));

   if (!entry->totals.calls++)
      entry->program = program->name;
   if (program->label)
      entry->label = program->label;
}

/* Without its size, so that passes still match at another resolution. A host's numbers differ from
 * run to run, so there the size is all that tells framebuffers apart. A profile names no target.
 */
static char *
name_of_pass(const struct vprof_comparison *comparison, const struct vprof_pass *pass)
{
   const struct vprof_recorded_context *old = vprof_comparison_context(comparison, VPROF_OLD),
                                       *new = vprof_comparison_context(comparison, VPROF_NEW);
   const char *target = pass->target ? pass->target : "unknown";
   const char *size = g_str_has_suffix(target, ")") ? g_strrstr(target, " (") : NULL;
   bool has_guests = old->guest.present && new->guest.present;
   const char *group = has_guests ? pass->group : NULL;

   if (!old->source->sees_driver || !new->source->sees_driver)
      return g_strdup_printf("pass %" PRIu64, pass->index);
   if (!has_guests && size && !g_str_has_prefix(target, "window ("))
      return g_strconcat("framebuffers", size, NULL);
   return g_strdup_printf("%s%s%.*s", group ? group : "", group ? ": " : "",
                          size ? (int)(size - target) : INT_MAX, target);
}

static void
add_pass(void *data, const struct vprof_pass *pass)
{
   struct sum_side *side = data;
   g_autofree char *name = name_of_pass(side->comparison, pass);

   add(side, (struct vprof_key){0, {vprof_intern_string(name)}},
       vprof_costs_of_calls(&pass->totals));
}

static void
add_call(void *data, const struct vprof_call *call)
{
   struct sum_side *side = data;
   const bool has_row[] = {[BY_FUNCTION] = true,
                           [BY_PROGRAM] = call->program.name != VPROF_NONE,
                           [BY_PASS] = call->pass,
                           [BY_DRAW] = call->draws};

   if (!counts(side, call->frame))
      return;
   vprof_rest_add_call(&side->frame_rest, call, has_row[side->key], side->key == BY_PASS);
   if (side->key == BY_FUNCTION)
      add(side, (struct vprof_key){0, {call->name}}, vprof_costs_of_call(call));
   else if (side->key == BY_PROGRAM && has_row[BY_PROGRAM])
      add_program(side, call);
   else if (side->key == BY_PASS)
      vprof_pass_builder_add(&side->passes, call);
}

/* A library is told by its name, and the program and Mesa by what they are, so builds match. */
static void
add_sample(void *data, const struct vprof_cpu_sample *sample)
{
   struct sum_side *side = data;
   const struct vprof_stack_frame *frame = sample->stack;
   struct vprof_costs costs = vprof_costs_none();

   costs.ns[frame->side == VPROF_CPU_HOST ? VPROF_COST_HOST : VPROF_COST_GUEST] = sample->cpu_ns;
   if (counts(side, sample->frame))
      add(side,
          (struct vprof_key){frame->side,
                             {frame->symbol.name, frame->symbol.role == VPROF_MODULE_LIBRARY
                                                     ? frame->symbol.module->name
                                                     : NULL}},
          costs);
}

static void
add_frame(void *data, const struct vprof_frame *frame)
{
   struct sum_side *side = data;
   struct vprof_costs parts[VPROF_REST_PARTS];

   vprof_rest_end_frame(&side->frame_rest, frame, parts);
   if (side->comparison->in_totals || !counts(side, frame->number))
      return;
   for (enum vprof_rest_part part = 0; part < VPROF_REST_PARTS; part++)
      add_costs(&side->rest[part], &parts[part]);
}

/* With no number of frames, the mean is over those that have a value. */
static void
end_run(struct costs *costs, uint64_t frames)
{
   for (enum vprof_cost cost = 0; cost < VPROF_COST_COUNT; cost++) {
      vprof_spread_add(&costs->runs_ns[cost],
                       costs->sums_ns[cost] / (double)(frames ? frames : costs->samples[cost]));
      costs->measured[cost] |= costs->samples[cost] > 0;
      costs->sums_ns[cost] = 0;
      costs->samples[cost] = 0;
   }
}

/* A frame with no value says nothing of the rest, but one without some function spent 0 on it. */
static void
conclude(void *data)
{
   struct sum_side *side = data;
   uint64_t frames = side->comparison->in_totals ? 1 : side->run->timed.numbers->len;

   vprof_pass_builder_flush(&side->passes);

   for (unsigned i = 0; i < side->costs->len; i++) {
      struct costs *costs = &g_array_index(side->costs, struct costs, i);

      end_run(costs, frames);
      for (enum vprof_cost cost = 0; cost < VPROF_COST_COUNT; cost++)
         side->has[cost] |= costs->measured[cost];
   }
   end_run(&side->nothing, frames);
   for (enum vprof_rest_part part = 0; part < VPROF_REST_PARTS; part++)
      end_run(&side->rest[part], 0);
}

static struct vprof_visitor
visitor_for(struct sum_side *side, struct vprof_run *run)
{
   side->run = run;
   side->passes = (struct vprof_pass_builder){.visit = add_pass, .data = side};
   side->frame_rest = (struct vprof_rest){0};
   if (side->key == BY_SYMBOL)
      return (struct vprof_visitor){.sample = add_sample, .end = conclude, .data = side};
   return (struct vprof_visitor){
      .call = add_call, .frame = add_frame, .end = conclude, .data = side};
}

/* Reads those of a set of keys that have not been read, in one walk of each run. */
static void
read_keys(struct vprof_comparison *comparison, enum vprof_age age, unsigned keys)
{
   struct sum_side *sides[KEY_COUNT];
   struct vprof_visitor visitors[KEY_COUNT];
   unsigned count = 0;

   if (!comparison->sums)
      comparison->sums = g_new0(struct vprof_diff_sums, 1);
   for (enum key key = 0; key < KEY_COUNT; key++) {
      struct sum_side *side = &comparison->sums->of[key][age];

      if (keys & 1u << key && !side->comparison) {
         side->comparison = comparison;
         side->key = key;
         side->costs = g_array_new(false, false, sizeof(struct costs));
         vprof_tally_init(&side->tally);
         sides[count++] = side;
      }
   }
   for (unsigned run = 0; run < comparison->runs[age].count; run++) {
      for (unsigned i = 0; i < count; i++)
         visitors[i] = visitor_for(sides[i], &comparison->runs[age].of[run]);
      vprof_walk_all(comparison->runs[age].of[run].context, visitors, count);
   }
}

void
vprof_diff_sums_read(struct vprof_comparison *comparison)
{
   for (enum vprof_age age = 0; age < VPROF_AGES; age++)
      read_keys(comparison, age, (1u << BY_DRAW) - 1);
}

void
vprof_diff_sums_destroy(struct vprof_diff_sums *sums)
{
   for (enum key key = 0; sums && key < KEY_COUNT; key++) {
      for (struct sum_side *side = sums->of[key]; side < sums->of[key] + VPROF_AGES; side++) {
         if (side->comparison) {
            vprof_tally_finish(&side->tally);
            g_array_unref(side->costs);
         }
      }
   }
   g_free(sums);
}

struct differ {
   struct sum_side *sides; /* by age */
   bool of_programs;
   vprof_change_visit visit;
   void *data;
};

static void
describe(struct vprof_change *change, const struct differ *differ, const struct vprof_entry *old,
         const struct vprof_entry *new)
{
   const struct vprof_entry *latest = new ? new : old;

   change->name = differ->of_programs ? latest->label : latest->key.texts[0];
   if (!old || !new)
      change->note = old ? "only in the old" : "only in the new";
   else if (differ->sides[VPROF_NEW].key == BY_SYMBOL)
      change->note = latest->key.texts[1];
   if (!differ->of_programs)
      return;

   change->program = latest->program;
   change->program_hash = latest->key.texts[0];
   if (old && new && old->program != new->program)
      change->old_program = old->program;
   if (old && new && old->key.texts[0] && new->key.texts[0] &&
       old->key.texts[0] != new->key.texts[0])
      change->note = "its source changed";
}

/* Either entry may be NULL. A cost that one side did not measure at all is not compared, and
 * most calls never wait.
 */
static void
compare(struct differ *differ, const struct vprof_entry *old, const struct vprof_entry *new)
{
   struct sum_side *sides = differ->sides;
   const struct costs *before = old ? costs_of(&sides[VPROF_OLD], old) : &sides[VPROF_OLD].nothing;
   const struct costs *after = new ? costs_of(&sides[VPROF_NEW], new) : &sides[VPROF_NEW].nothing;

   for (enum vprof_cost cost = 0; cost < VPROF_COST_COUNT; cost++) {
      const struct vprof_spread runs_ns[] = {before->runs_ns[cost], after->runs_ns[cost]};
      struct vprof_change change = vprof_change_of(cost);

      if (!sides[VPROF_OLD].has[cost] || !sides[VPROF_NEW].has[cost] ||
          (old && !before->measured[cost]) || (new && !after->measured[cost]) ||
          (cost == VPROF_COST_WAIT && !runs_ns[VPROF_OLD].mean && !runs_ns[VPROF_NEW].mean))
         continue;
      describe(&change, differ, old, new);
      vprof_change_set(&change, runs_ns, (bool[]){!old, !new});
      differ->visit(differ->data, &change);
   }
}

static double
difference_ns(const struct vprof_comparison *comparison, enum vprof_cost cost)
{
   double ns =
      comparison->runs[VPROF_NEW].means.ns[cost] - comparison->runs[VPROF_OLD].means.ns[cost];

   return isnan(ns) ? 0 : ns;
}

/* A wait that grew with the host's or the GPU's own time would only repeat their rows. */
static bool
is_telling(const struct vprof_comparison *comparison, enum vprof_rest_part part, double ns)
{
   double work_ns =
      difference_ns(comparison, VPROF_COST_HOST) + difference_ns(comparison, VPROF_COST_GPU);

   return ns / difference_ns(comparison, VPROF_COST_FRAME) >= TELLING_SHARE &&
          (part != VPROF_REST_BUSY_HOST || work_ns / ns < 0.5);
}

static void
compare_rest(struct differ *differ, const struct vprof_comparison *comparison, bool all)
{
   if (!all && (comparison->in_totals || !vprof_frames_moved(comparison)))
      return;

   for (enum vprof_rest_part part = 0; part < VPROF_REST_PARTS; part++) {
      for (enum vprof_cost cost = 0; cost < VPROF_COST_COUNT; cost++) {
         struct vprof_spread old = differ->sides[VPROF_OLD].rest[part].runs_ns[cost];
         struct vprof_spread new = differ->sides[VPROF_NEW].rest[part].runs_ns[cost];
         struct vprof_change change = vprof_change_of(cost);

         if (!old.count || !new.count || (!old.mean && !new.mean) ||
             (!all && !is_telling(comparison, part, new.mean - old.mean)))
            continue;
         change.name = vprof_rest_words[part].name;
         change.note = !all && part == VPROF_REST_OTHER_CALLS ? "--by function says which"
                                                              : vprof_rest_words[part].note;
         vprof_change_set(&change, (struct vprof_spread[]){old, new}, (bool[VPROF_AGES]){0});
         differ->visit(differ->data, &change);
      }
   }
}

enum likeness {
   SAME_KEY,
   SAME_LABEL,
   SAME_PROGRAM
};

static bool
is_alike(const struct vprof_entry *old, const struct vprof_entry *new, enum likeness likeness)
{
   return likeness == SAME_LABEL ? old->label && old->label == new->label
                                 : old->program == new->program;
}

static const struct vprof_entry *
find_old(struct sum_side *old, const struct vprof_entry *new, enum likeness likeness)
{
   if (likeness == SAME_KEY)
      return g_hash_table_lookup(old->tally.by_key, &new->key);

   for (unsigned i = 0; i < old->tally.entries->len; i++) {
      const struct vprof_entry *entry = old->tally.entries->pdata[i];
      if (is_alike(entry, new, likeness) && !costs_of(old, entry)->matched)
         return entry;
   }
   return NULL;
}

/* A program whose source was edited is still known by its label, or else by its name. */
static void
match(struct differ *differ, enum likeness likeness)
{
   struct sum_side *old = &differ->sides[VPROF_OLD], *new = &differ->sides[VPROF_NEW];

   for (unsigned i = 0; i < new->tally.entries->len; i++) {
      const struct vprof_entry *entry = new->tally.entries->pdata[i];
      const struct vprof_entry *twin =
         costs_of(new, entry)->matched ? NULL : find_old(old, entry, likeness);

      if (twin) {
         costs_of(old, twin)->matched = costs_of(new, entry)->matched = true;
         compare(differ, twin, entry);
      }
   }
}

static void
diff(struct vprof_comparison *comparison, enum key key, vprof_change_visit visit, void *data)
{
   struct differ differ = {.of_programs = key == BY_PROGRAM, .visit = visit, .data = data};

   for (enum vprof_age age = 0; age < VPROF_AGES; age++) {
      read_keys(comparison, age, 1u << key);
      differ.sides = comparison->sums->of[key];
      for (unsigned i = 0; i < differ.sides[age].costs->len; i++)
         g_array_index(differ.sides[age].costs, struct costs, i).matched = false;
   }
   for (enum likeness like = 0; like <= (differ.of_programs ? SAME_PROGRAM : SAME_KEY); like++)
      match(&differ, like);

   for (enum vprof_age age = 0; age < VPROF_AGES; age++) {
      struct sum_side *side = &differ.sides[age];

      for (unsigned i = 0; i < side->tally.entries->len; i++) {
         const struct vprof_entry *entry = side->tally.entries->pdata[i];
         if (!costs_of(side, entry)->matched)
            compare(&differ, age == VPROF_OLD ? entry : NULL, age == VPROF_NEW ? entry : NULL);
      }
   }
   compare_rest(&differ, comparison, key == BY_FUNCTION);
}

void
vprof_diff_whole(struct vprof_comparison *comparison, vprof_change_visit visit, void *data)
{
   for (enum vprof_cost cost = 0; cost < VPROF_COST_COUNT; cost++) {
      struct vprof_change change = vprof_change_in_whole(comparison, cost);

      if (change.metric)
         visit(data, &change);
   }
}

void
vprof_diff_functions(struct vprof_comparison *comparison, vprof_change_visit visit, void *data)
{
   diff(comparison, BY_FUNCTION, visit, data);
}

void
vprof_diff_programs(struct vprof_comparison *comparison, vprof_change_visit visit, void *data)
{
   diff(comparison, BY_PROGRAM, visit, data);
}

void
vprof_diff_passes(struct vprof_comparison *comparison, vprof_change_visit visit, void *data)
{
   diff(comparison, BY_PASS, visit, data);
}

void
vprof_diff_symbols(struct vprof_comparison *comparison, vprof_change_visit visit, void *data)
{
   diff(comparison, BY_SYMBOL, visit, data);
}

void
vprof_diff_outside_draws(struct vprof_comparison *comparison, vprof_change_visit visit, void *data)
{
   diff(comparison, BY_DRAW, visit, data);
}

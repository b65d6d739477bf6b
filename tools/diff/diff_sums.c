/* SPDX-License-Identifier: MIT */

/* Compares what a mean frame spends in all, or on each function, program or pass. */

#include "change.h"

#include <inttypes.h>

#include "analysis/passes.h"
#include "intern.h"

struct costs {
   struct vprof_batches of[VPROF_METRIC_COUNT];
   bool matched;
};

struct run {
   struct vprof_comparison *comparison;
   enum vprof_age age;
   struct vprof_tally tally;
   GArray *costs;                /* one for each entry */
   bool has[VPROF_METRIC_COUNT]; /* in any entry */
   struct vprof_pass_builder passes;
   struct vprof_batch_sizes sizes[VPROF_METRIC_COUNT]; /* for the whole */
};

static struct costs *
costs_of(struct run *run, const struct vprof_entry *entry)
{
   if (entry->index >= run->costs->len)
      g_array_set_size(run->costs, entry->index + 1);
   return &g_array_index(run->costs, struct costs, entry->index);
}

static struct vprof_entry *
add(struct run *run, struct vprof_key key, uint64_t frame, const uint64_t ns[VPROF_METRIC_COUNT])
{
   int batch = vprof_comparison_batch(run->comparison, run->age, frame);
   struct vprof_entry *entry = batch < 0 ? NULL : vprof_tally_find(&run->tally, &key);

   for (enum vprof_metric metric = 0; entry && metric < VPROF_METRIC_COUNT; metric++) {
      vprof_batches_add(&costs_of(run, entry)->of[metric], batch, ns[metric]);
      run->sizes[metric].frames[batch] += ns[metric] != VPROF_NONE;
      run->has[metric] |= ns[metric] != VPROF_NONE;
   }
   return entry;
}

#define COSTS(from, frame_ns) \
   ((const uint64_t[]){frame_ns, (from)->guest_ns, (from)->host_ns, (from)->gpu_ns})

static void
add_frame(void *data, const struct vprof_frame *frame)
{
   add(data, (struct vprof_key){0}, frame->number, COSTS(frame, frame->budget.frame_ns));
}

static void
add_function(void *data, const struct vprof_call *call)
{
   add(data, (struct vprof_key){0, {call->name}}, call->frame, COSTS(call, VPROF_NONE));
}

/* Programs of one source count as one, under the name of the first. */
static void
add_program(void *data, const struct vprof_call *call)
{
   const struct vprof_program *program = &call->program;
   struct vprof_key key = {program->hash ? 0 : program->name, {program->hash}};
   struct vprof_entry *entry =
      program->name == VPROF_NONE ? NULL : add(data, key, call->frame, COSTS(call, VPROF_NONE));

   if (entry && !entry->totals.calls++)
      entry->program = program->name;
   if (entry && program->label)
      entry->label = program->label;
}

/* Without its size, so that passes still match at another resolution. A profile names no target. */
static void
add_pass(void *data, const struct vprof_pass *pass)
{
   const struct vprof_context *const *contexts = ((struct run *)data)->comparison->contexts;
   const char *target = pass->target ? pass->target : "unknown";
   const char *size = g_str_has_suffix(target, ")") ? g_strrstr(target, " (") : NULL;
   g_autofree char *name =
      contexts[VPROF_OLD]->guest.present && contexts[VPROF_NEW]->guest.present
         ? g_strdup_printf("%s%s%.*s", pass->group ? pass->group : "", pass->group ? ": " : "",
                           size ? (int)(size - target) : INT_MAX, target)
         : g_strdup_printf("pass %" PRIu64, pass->index);

   add(data, (struct vprof_key){0, {vprof_intern_string(name)}}, pass->frame,
       COSTS(&pass->totals, VPROF_NONE));
}

static void
add_call_to_pass(void *data, const struct vprof_call *call)
{
   vprof_pass_builder_add(&((struct run *)data)->passes, call);
}

static void
read_run(struct run *run, struct vprof_comparison *comparison, enum vprof_age age,
         struct vprof_visitor visitor)
{
   *run = (struct run){.comparison = comparison,
                       .age = age,
                       .costs = g_array_new(false, true, sizeof(struct costs)),
                       .passes = {.visit = add_pass, .data = run}};
   vprof_tally_init(&run->tally);
   visitor.data = run;
   vprof_replay(comparison->contexts[age], &visitor);
   vprof_pass_builder_flush(&run->passes);

   /* A frame with no figure says nothing of the whole, but one without some function spent 0 on it.
    */
   for (enum vprof_metric metric = 0; visitor.call && metric < VPROF_METRIC_COUNT; metric++)
      run->sizes[metric] = metric ? run->sizes[0] : vprof_comparison_sizes(comparison, age);
}

struct differ {
   struct run runs[VPROF_AGES];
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

/* Either entry may be NULL. A cost that one run did not measure at all is not compared. */
static void
compare(struct differ *differ, const struct vprof_entry *old, const struct vprof_entry *new)
{
   static const struct costs nothing;
   struct run *runs = differ->runs;
   const struct costs *costs[] = {old ? costs_of(&runs[VPROF_OLD], old) : &nothing,
                                  new ? costs_of(&runs[VPROF_NEW], new) : &nothing};

   for (enum vprof_metric metric = 0; metric < VPROF_METRIC_COUNT; metric++) {
      const struct vprof_batches *batches[] = {&costs[0]->of[metric], &costs[1]->of[metric]};
      struct vprof_change change = vprof_change_of(metric);

      if (!runs[VPROF_OLD].has[metric] || !runs[VPROF_NEW].has[metric] ||
          (old && !batches[VPROF_OLD]->measured) || (new && !batches[VPROF_NEW]->measured))
         continue;
      describe(&change, differ, old, new);
      vprof_change_from_batches(&change, runs->comparison->paired, batches,
                                (struct vprof_batch_sizes[]){runs[VPROF_OLD].sizes[metric],
                                                             runs[VPROF_NEW].sizes[metric]});
      differ->visit(differ->data, &change);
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
find_old(struct run *old, const struct vprof_entry *new, enum likeness likeness)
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
   struct run *old = &differ->runs[VPROF_OLD], *new = &differ->runs[VPROF_NEW];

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
diff(struct vprof_comparison *comparison, struct vprof_visitor visitor, vprof_change_visit visit,
     void *data)
{
   struct differ differ = {
      .of_programs = visitor.call == add_program, .visit = visit, .data = data};

   for (enum vprof_age age = 0; age < VPROF_AGES; age++)
      read_run(&differ.runs[age], comparison, age, visitor);
   for (enum likeness like = 0; like <= (differ.of_programs ? SAME_PROGRAM : SAME_KEY); like++)
      match(&differ, like);

   for (enum vprof_age age = 0; age < VPROF_AGES; age++) {
      struct run *run = &differ.runs[age];

      for (unsigned i = 0; i < run->tally.entries->len; i++) {
         const struct vprof_entry *entry = run->tally.entries->pdata[i];
         if (!costs_of(run, entry)->matched)
            compare(&differ, age == VPROF_OLD ? entry : NULL, age == VPROF_NEW ? entry : NULL);
      }
   }
   for (enum vprof_age age = 0; age < VPROF_AGES; age++) {
      vprof_tally_finish(&differ.runs[age].tally);
      g_array_unref(differ.runs[age].costs);
   }
}

void
vprof_diff_whole(struct vprof_comparison *comparison, vprof_change_visit visit, void *data)
{
   if (!comparison->in_totals)
      diff(comparison, (struct vprof_visitor){.frame = add_frame}, visit, data);
}

void
vprof_diff_functions(struct vprof_comparison *comparison, vprof_change_visit visit, void *data)
{
   diff(comparison, (struct vprof_visitor){.call = add_function}, visit, data);
}

void
vprof_diff_programs(struct vprof_comparison *comparison, vprof_change_visit visit, void *data)
{
   diff(comparison, (struct vprof_visitor){.call = add_program}, visit, data);
}

void
vprof_diff_passes(struct vprof_comparison *comparison, vprof_change_visit visit, void *data)
{
   diff(comparison, (struct vprof_visitor){.call = add_call_to_pass}, visit, data);
}

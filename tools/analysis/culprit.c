/* SPDX-License-Identifier: MIT */

#include "culprit.h"

#include "stalls.h"

/* A key's number is its kind, plus this many times its program's number from 1. */
#define PROGRAM_STEP (2 * (uint64_t)VPROF_CULPRIT_KINDS)
/* In place of a program: all calls of the name, since many small ones may grow together. */
#define ALL_OF_NAME VPROF_CULPRIT_KINDS

char *
vprof_culprit_name(const struct vprof_culprit *culprit)
{
   if (culprit->program == VPROF_NONE)
      return g_strconcat(culprit->name, culprit->object ? " on " : NULL, culprit->object, NULL);

   g_autofree char *program = vprof_program_name(culprit->program, NULL);
   return g_strconcat(culprit->name, " of ", program, NULL);
}

const char *
vprof_culprit_place(enum vprof_culprit_kind kind)
{
   static const char *const places[VPROF_CULPRIT_KINDS] = {
      [VPROF_CULPRIT_GUEST] = "in the guest",
      [VPROF_CULPRIT_WAIT] = "waiting",
      [VPROF_CULPRIT_HOST] = "on the host",
      [VPROF_CULPRIT_GPU] = "on the GPU",
      [VPROF_CULPRIT_BEFORE] = "outside the driver",
      [VPROF_CULPRIT_FRONTEND] = "in Mesa's front end",
   };

   return places[kind];
}

void
vprof_call_costs_init(struct vprof_call_costs *costs)
{
   *costs = (struct vprof_call_costs){0};
   for (unsigned i = 0; i < G_N_ELEMENTS(costs->frames); i++)
      vprof_tally_init(&costs->frames[i]);
}

void
vprof_call_costs_finish(struct vprof_call_costs *costs)
{
   for (unsigned i = 0; i < G_N_ELEMENTS(costs->frames); i++)
      vprof_tally_finish(&costs->frames[i]);
}

static void
add(struct vprof_call_costs *costs, struct vprof_culprit part)
{
   const struct vprof_key keys[] = {
      {part.kind + PROGRAM_STEP * (part.program + 1), {part.name, part.object}},
      {part.kind + ALL_OF_NAME, {part.name}},
   };

   for (unsigned i = 0; part.cost_ns && part.cost_ns != VPROF_NONE && i < G_N_ELEMENTS(keys); i++) {
      struct vprof_entry *entry = vprof_tally_find(&costs->frames[0], &keys[i]);

      vprof_value_add(&entry->cost_ns, part.cost_ns);
      if (part.cost_ns > entry->peak_ns) {
         entry->peak_ns = part.cost_ns;
         entry->stack = part.stack;
      }
   }
}

/* A wait for the host's work is that work's fault. */
static uint64_t
others_work_ns(const struct vprof_call *call)
{
   const struct vprof_overlap *during = &call->during_wait;

   return during->cpu_ns + during->compile_ns + during->upload_ns;
}

void
vprof_call_costs_add(struct vprof_call_costs *costs, const struct vprof_call *call)
{
   bool in_guest = call->guest_ns != VPROF_NONE;
   uint64_t wait_ns = vprof_call_stalled(call) ? call->wait_ns : 0;
   const uint64_t parts_ns[VPROF_CULPRIT_KINDS] = {
      [VPROF_CULPRIT_GUEST] = vprof_value_sum(call->guest_ns, call->blocked_ns),
      [VPROF_CULPRIT_WAIT] = vprof_minus(wait_ns, others_work_ns(call)),
      [VPROF_CULPRIT_HOST] = call->host_ns,
      [VPROF_CULPRIT_GPU] = call->gpu_ns,
      [VPROF_CULPRIT_BEFORE] =
         in_guest && costs->last_end_ns ? vprof_minus(call->start.ns, costs->last_end_ns) : 0,
   };

   for (enum vprof_culprit_kind kind = 0; kind < VPROF_CULPRIT_KINDS; kind++)
      add(costs, (struct vprof_culprit){vprof_stall_name(call), call->object, call->program.name,
                                        parts_ns[kind], kind,
                                        kind == VPROF_CULPRIT_WAIT ? call->stack : NULL});
   if (call->gpu_ns == VPROF_NONE && call->target)
      add(costs, (struct vprof_culprit){call->target, NULL, VPROF_NONE, call->pass_gpu_ns,
                                        VPROF_CULPRIT_GPU, NULL});
   if (in_guest)
      costs->last_end_ns = call->start.ns + parts_ns[VPROF_CULPRIT_GUEST] + wait_ns;
}

/* The lesser of its last costs, since work that makes a frame long may be issued a frame before. */
static uint64_t
usual_ns(struct vprof_call_costs *costs, const struct vprof_key *key)
{
   uint64_t least_ns = costs->kept ? VPROF_NONE : 0;

   for (unsigned i = 1; i <= costs->kept; i++) {
      uint64_t cost_ns = vprof_tally_find(&costs->frames[i], key)->cost_ns;
      least_ns = MIN(least_ns, cost_ns == VPROF_NONE ? 0 : cost_ns);
   }
   return least_ns;
}

static void
compare(struct vprof_call_costs *costs, struct vprof_culprit grown[VPROF_CULPRIT_KINDS])
{
   const GPtrArray *entries = costs->frames[0].entries;
   struct vprof_culprit most[PROGRAM_STEP] = {0};

   for (unsigned i = 0; i < entries->len; i++) {
      const struct vprof_entry *entry = entries->pdata[i];
      const struct vprof_key *key = &entry->key;
      struct vprof_culprit *best = &most[key->number % PROGRAM_STEP];
      uint64_t growth_ns = vprof_minus(entry->cost_ns, usual_ns(costs, key));

      if (growth_ns > best->cost_ns)
         *best = (struct vprof_culprit){key->texts[0],
                                        key->texts[1],
                                        key->number / PROGRAM_STEP - 1,
                                        growth_ns,
                                        key->number % VPROF_CULPRIT_KINDS,
                                        entry->stack};
   }
   for (unsigned i = 0; i < VPROF_CULPRIT_KINDS; i++)
      grown[i] =
         most[i].cost_ns > most[i + ALL_OF_NAME].cost_ns / 2 ? most[i] : most[i + ALL_OF_NAME];
}

void
vprof_call_costs_end_frame(struct vprof_call_costs *costs, bool keep,
                           struct vprof_culprit grown[VPROF_CULPRIT_KINDS])
{
   struct vprof_tally *frames = costs->frames;

   compare(costs, grown);
   vprof_tally_finish(&frames[keep ? 2 : 0]);
   if (keep) {
      frames[2] = frames[1];
      frames[1] = frames[0];
      costs->kept = MIN(costs->kept + 1, 2);
   }
   vprof_tally_init(&frames[0]);
}

/* SPDX-License-Identifier: MIT */

#include "tally.h"

struct vprof_totals
vprof_totals_of(const struct vprof_call *call)
{
   return (struct vprof_totals){1,
                                call->draws,
                                call->bytes,
                                call->guest_ns,
                                call->wait_ns,
                                call->host_ns,
                                call->gpu_ns,
                                call->counts,
                                call->kind == VPROF_KIND_SHADER ? vprof_value_or_0(call->guest_ns)
                                                                : 0,
                                call->host.compile_ns};
}

/* A count of some of the draws would pass for a count of all. */
static void
add_count(uint64_t *sum, uint64_t count, bool first)
{
   if (first || count == VPROF_NONE)
      *sum = count;
   else if (*sum != VPROF_NONE)
      *sum += count;
}

void
vprof_totals_add(struct vprof_totals *sum, const struct vprof_totals *part)
{
   sum->calls += part->calls;
   vprof_value_add(&sum->bytes, part->bytes);
   vprof_value_add(&sum->guest_ns, part->guest_ns);
   vprof_value_add(&sum->wait_ns, part->wait_ns);
   vprof_value_add(&sum->host_ns, part->host_ns);
   vprof_value_add(&sum->gpu_ns, part->gpu_ns);
   sum->guest_compile_ns += part->guest_compile_ns;
   sum->host_compile_ns += part->host_compile_ns;

   if (part->draws) {
      add_count(&sum->counts.vertices, part->counts.vertices, !sum->draws);
      add_count(&sum->counts.primitives, part->counts.primitives, !sum->draws);
      add_count(&sum->counts.pixels, part->counts.pixels, !sum->draws);
      sum->draws += part->draws;
   }
}

static unsigned
hash_key(const void *data)
{
   const struct vprof_key *key = data;
   uint64_t hash = key->number;

   for (unsigned i = 0; i < G_N_ELEMENTS(key->texts); i++)
      hash = (hash + (uintptr_t)key->texts[i]) * UINT64_C(0x9e3779b97f4a7c15);
   return (unsigned)(hash >> 32);
}

static int
same_key(const void *a, const void *b)
{
   const struct vprof_key *x = a, *y = b;

   return x->number == y->number && x->texts[0] == y->texts[0] && x->texts[1] == y->texts[1];
}

void
vprof_tally_init(struct vprof_tally *tally)
{
   *tally = (struct vprof_tally){g_hash_table_new(hash_key, same_key),
                                 .entries = g_ptr_array_new_with_free_func(g_free)};
}

void
vprof_tally_finish(struct vprof_tally *tally)
{
   g_hash_table_unref(tally->by_key);
   g_ptr_array_unref(tally->entries);
}

struct vprof_entry *
vprof_tally_find(struct vprof_tally *tally, const struct vprof_key *key)
{
   struct vprof_entry *entry = tally->last && same_key(&tally->last->key, key)
                                  ? tally->last
                                  : g_hash_table_lookup(tally->by_key, key);

   if (!entry) {
      entry = g_new(struct vprof_entry, 1);
      *entry = (struct vprof_entry){.key = *key,
                                    .index = tally->entries->len,
                                    .totals = VPROF_NO_TOTALS,
                                    .steady_ns = VPROF_NONE,
                                    .cost_ns = VPROF_NONE};
      g_hash_table_insert(tally->by_key, &entry->key, entry);
      g_ptr_array_add(tally->entries, entry);
   }
   return tally->last = entry;
}

struct vprof_entry *
vprof_tally_add(struct vprof_tally *tally, const struct vprof_key *key,
                const struct vprof_totals *totals, uint64_t frame, uint64_t cost_ns)
{
   struct vprof_entry *entry = vprof_tally_find(tally, key);

   vprof_totals_add(&entry->totals, totals);
   if (tally->watch)
      tally->watch(tally->watch_data, entry, totals, frame);
   if (cost_ns != VPROF_NONE) {
      entry->frames += !entry->frames || entry->frame != frame;
      entry->frame_cost_ns = (entry->frame == frame ? entry->frame_cost_ns : 0) + cost_ns;
      entry->frame = frame;
      entry->peak_ns = MAX(entry->peak_ns, entry->frame_cost_ns);
      vprof_value_add(&entry->cost_ns, cost_ns);
      entry->steady_ns =
         entry->cost_ns > entry->peak_ns ? entry->cost_ns - entry->peak_ns : VPROF_NONE;
   }
   return entry;
}

struct vprof_entry *
vprof_tally_add_call(struct vprof_tally *tally, const struct vprof_key *key,
                     const struct vprof_call *call, uint64_t cost_ns)
{
   struct vprof_totals totals = vprof_totals_of(call);

   return vprof_tally_add(tally, key, &totals, call->frame, cost_ns);
}

void
vprof_tally_add_program(struct vprof_tally *tally, const struct vprof_call *call, uint64_t cost_ns)
{
   if (call->program.name == VPROF_NONE)
      return;

   struct vprof_key key = {call->program.name, {call->program.hash}};
   struct vprof_entry *entry = vprof_tally_add_call(tally, &key, call, cost_ns);
   if (call->program.label)
      entry->label = call->program.label;
}

/* VPROF_NONE wraps round to come last. */
static int
descending(uint64_t a, uint64_t b)
{
   return (a + 1 < b + 1) - (a + 1 > b + 1);
}

static int
most_expensive_first(const void *a, const void *b, void *data)
{
   const struct vprof_tally *tally = data;
   const struct vprof_entry *x = *(struct vprof_entry *const *)a,
                            *y = *(struct vprof_entry *const *)b;
   int order = tally->steady ? descending(x->steady_ns, y->steady_ns) : 0;

   return order ? order : descending(x->cost_ns, y->cost_ns);
}

void
vprof_tally_rank(struct vprof_tally *tally, bool steady)
{
   tally->steady = steady;
   g_ptr_array_sort_with_data(tally->entries, most_expensive_first, tally);
}

void
vprof_tally_drop_costless(struct vprof_tally *tally)
{
   for (unsigned i = tally->entries->len; i--;) {
      const struct vprof_entry *entry = tally->entries->pdata[i];

      if (entry->cost_ns != VPROF_NONE)
         break;
      g_hash_table_remove(tally->by_key, &entry->key);
      g_ptr_array_remove_index(tally->entries, i);
   }
   tally->last = NULL;
}

uint64_t
vprof_tally_mean_ns(const struct vprof_tally *tally, const struct vprof_entry *entry,
                    uint64_t frames)
{
   if (!tally->steady || entry->cost_ns == VPROF_NONE)
      return vprof_value_mean(entry->cost_ns, frames);
   return vprof_value_mean(entry->cost_ns - entry->peak_ns, frames - 1);
}

const void *
vprof_vote(const void *leader, uint64_t *lead_ns, const void *choice, uint64_t ns)
{
   if (!choice)
      return leader;
   if (choice != leader && ns <= *lead_ns) {
      *lead_ns -= ns;
      return leader;
   }
   *lead_ns = choice == leader ? *lead_ns + ns : ns - *lead_ns;
   return choice;
}

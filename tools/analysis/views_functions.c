/* SPDX-License-Identifier: MIT */

/* The table of functions, which has statistics of their calls beside the sums. */

#include "views.h"

#include <math.h>

#include "distribution.h"

enum side {
   GUEST,
   HOST,
   GPU,
   SIDES
};

struct row {
   struct vprof_entry entry;
   struct vprof_statistics statistics[SIDES];
   double shares[SIDES];
};

#define ROW                           struct row
#define STATISTIC(name, type, member) VPROF_COLUMN(name, type, member, VPROF_COLUMN_WITH_SORTED)
#define SIDE_COLUMNS(name, side)                                    \
   STATISTIC(name "_share", SHARE, shares[side]),                   \
      STATISTIC(name "_mean_ns", NS, statistics[side].mean_ns),     \
      STATISTIC(name "_median_ns", NS, statistics[side].median_ns), \
      STATISTIC(name "_min_ns", NS, statistics[side].min_ns),       \
      STATISTIC(name "_max_ns", NS, statistics[side].max_ns),       \
      STATISTIC(name "_stddev_ns", NS, statistics[side].stddev_ns)

static const struct vprof_column columns[] = {
   VPROF_COLUMN("name", TEXT, entry.key.texts[0], VPROF_COLUMN_MATCHED),
   VPROF_TOTAL_COLUMNS(entry.),
   SIDE_COLUMNS("guest", GUEST),
   SIDE_COLUMNS("host", HOST),
   SIDE_COLUMNS("gpu", GPU),
   {0},
};
#undef ROW

struct summer {
   struct vprof_frame_range frames;
   struct vprof_tally tally;
   GArray *distributions; /* SIDES for each entry */
};

static struct vprof_distribution *
distributions_of(struct summer *summer, const struct vprof_entry *entry)
{
   if (entry->index >= summer->distributions->len / SIDES)
      g_array_set_size(summer->distributions, (entry->index + 1) * SIDES);
   return &g_array_index(summer->distributions, struct vprof_distribution,
                         (size_t)entry->index * SIDES);
}

static void
add(void *data, const struct vprof_call *call)
{
   struct summer *summer = data;

   if (!vprof_frame_range_has(summer->frames, call->frame))
      return;

   struct vprof_totals totals = vprof_totals_of(call);
   struct vprof_distribution *sides =
      distributions_of(summer, vprof_tally_add(&summer->tally, &(struct vprof_key){0, {call->name}},
                                               &totals, call->frame, call->gpu_ns));
   vprof_distribution_add(&sides[GUEST], call->guest_ns);
   vprof_distribution_add(&sides[HOST], call->host_ns);
   vprof_distribution_add(&sides[GPU], call->gpu_ns);
}

static void
add_again(void *data, const struct vprof_call *call)
{
   struct summer *summer = data;

   if (!vprof_frame_range_has(summer->frames, call->frame))
      return;

   struct vprof_distribution *sides = distributions_of(
      summer, vprof_tally_find(&summer->tally, &(struct vprof_key){0, {call->name}}));
   vprof_distribution_add_again(&sides[GUEST], call->guest_ns);
   vprof_distribution_add_again(&sides[HOST], call->host_ns);
   vprof_distribution_add_again(&sides[GPU], call->gpu_ns);
}

static double
share_of(uint64_t part_ns, uint64_t whole_ns)
{
   return part_ns == VPROF_NONE || !whole_ns ? NAN : (double)part_ns / (double)whole_ns;
}

static void
fill(struct vprof_table *table, const struct vprof_selection *selection)
{
   g_autoptr(GArray) distributions = g_array_new(false, true, sizeof(struct vprof_distribution));
   struct summer summer = {.frames = selection->frames, .distributions = distributions};
   struct vprof_totals all = VPROF_NO_TOTALS;

   vprof_tally_init(&summer.tally);
   vprof_selection_replay(selection, &(struct vprof_visitor){.call = add, .data = &summer});
   vprof_selection_replay(selection, &(struct vprof_visitor){.call = add_again, .data = &summer});

   const GPtrArray *entries = summer.tally.entries;
   for (unsigned i = 0; i < entries->len; i++)
      vprof_totals_add(&all, &((const struct vprof_entry *)entries->pdata[i])->totals);

   for (unsigned i = 0; i < entries->len; i++) {
      const struct vprof_entry *entry = entries->pdata[i];
      struct row row = {*entry, .shares = {share_of(entry->totals.guest_ns, all.guest_ns),
                                           share_of(entry->totals.host_ns, all.host_ns),
                                           share_of(entry->totals.gpu_ns, all.gpu_ns)}};

      for (enum side side = 0; side < SIDES; side++) {
         row.statistics[side] =
            vprof_distribution_statistics(&distributions_of(&summer, entry)[side]);
         vprof_distribution_finish(&distributions_of(&summer, entry)[side]);
      }
      vprof_table_add(table, &row);
   }
   vprof_tally_finish(&summer.tally);
}

const struct vprof_view vprof_view_function = {
   .key = "function",
   .columns = columns,
   .row_size = sizeof(struct row),
   .order = VPROF_VIEW_RANKED,
   .of_calls = true,
   .fill = fill,
};

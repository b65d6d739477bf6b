/* SPDX-License-Identifier: MIT */

/* A function's statistics. It counts rows of calls, of which one GL call may have several. A share
 * is of all calls in the chosen frames, the median is exact, and the deviation is the sample's.
 */

#include <math.h>

#include "analysis/distribution.h"
#include "columns.h"

enum function_side {
   GUEST,
   HOST,
   GPU,
   SIDES
};

struct function_row {
   struct vprof_entry entry;
   struct vprof_statistics statistics[SIDES];
   double shares[SIDES];
};

#define ROW                           struct function_row
#define STATISTIC(name, type, member) COLUMN(name, type, member, VPROF_COLUMN_WITH_SORTED)
#define SIDE_COLUMNS(name, side)                                    \
   STATISTIC(name "_share", SHARE, shares[side]),                   \
      STATISTIC(name "_mean_ns", NS, statistics[side].mean_ns),     \
      STATISTIC(name "_median_ns", NS, statistics[side].median_ns), \
      STATISTIC(name "_min_ns", NS, statistics[side].min_ns),       \
      STATISTIC(name "_max_ns", NS, statistics[side].max_ns),       \
      STATISTIC(name "_stddev_ns", NS, statistics[side].stddev_ns)

static const struct vprof_column columns[] = {
   COLUMN("name", TEXT, entry.key.texts[0], MATCHED | KEPT),
   TOTAL_COLUMNS(entry.),
   SIDE_COLUMNS("guest", GUEST),
   SIDE_COLUMNS("host", HOST),
   SIDE_COLUMNS("gpu", GPU),
   {0},
};

/* The filler's state is an array with SIDES of these for each entry. */
static struct vprof_distribution *
distributions_of(struct vprof_filler *filler, const struct vprof_entry *entry)
{
   if (!filler->state)
      filler->state = g_array_new(false, true, SIDES * sizeof(struct vprof_distribution));

   GArray *all = filler->state;
   if (entry->index >= all->len)
      g_array_set_size(all, entry->index + 1);
   return &g_array_index(all, struct vprof_distribution, (size_t)entry->index * SIDES);
}

static void
add_call(struct vprof_filler *filler, const struct vprof_call *call)
{
   struct vprof_key key = {0, {call->name}};
   struct vprof_distribution *sides =
      distributions_of(filler, vprof_tally_add_call(&filler->tally, &key, call, call->gpu_ns));

   vprof_distribution_add(&sides[GUEST], call->guest_ns);
   vprof_distribution_add(&sides[HOST], call->host_ns);
   vprof_distribution_add(&sides[GPU], call->gpu_ns);
}

static double
share_of(uint64_t part_ns, uint64_t whole_ns)
{
   return part_ns == VPROF_NONE || !whole_ns ? NAN : (double)part_ns / (double)whole_ns;
}

static void
finish(struct vprof_filler *filler)
{
   const GPtrArray *entries = filler->tally.entries;
   struct vprof_totals all = VPROF_NO_TOTALS;

   for (unsigned i = 0; i < entries->len; i++)
      vprof_totals_add(&all, &((const struct vprof_entry *)entries->pdata[i])->totals);

   for (unsigned i = 0; i < entries->len; i++) {
      const struct vprof_entry *entry = entries->pdata[i];
      struct function_row row = {*entry, .shares = {share_of(entry->totals.guest_ns, all.guest_ns),
                                                    share_of(entry->totals.host_ns, all.host_ns),
                                                    share_of(entry->totals.gpu_ns, all.gpu_ns)}};

      for (enum function_side side = 0; side < SIDES; side++)
         row.statistics[side] = vprof_distribution_end(&distributions_of(filler, entry)[side]);
      vprof_view_add(filler, &row);
   }
   g_clear_pointer(&filler->state, g_array_unref);
}

const struct vprof_view vprof_view_function = {
   .meaning = "All calls of one name, with their statistics",
   .sql_table = "functions",
   .columns = columns,
   .row_size = sizeof(ROW),
   .ranked = true,
   .of_calls = true,
   .call = add_call,
   .finish = finish,
};

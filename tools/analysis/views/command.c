/* SPDX-License-Identifier: MIT */

/* What was sent in the chosen frames, by command or request.
 *
 * Below `--record all` the host times one state command in VPROF_TIMED_ONE_IN, so their times are
 * estimates. A guest's round trip counts only if it was slow enough to have left the process.
 */

#include "columns.h"

struct command_row {
   const char *name, *kind;
   uint64_t count, bytes, data_bytes, host_ns, wait_ns;
   enum vprof_kind work;
   uint64_t timed, timed_ns;
};

#define ROW struct command_row
static const struct vprof_column columns[] = {
   COLUMN("command", TEXT, name, MATCHED | KEPT),
   VPROF_COLUMN(kind, TEXT, MATCHED),
   VPROF_COLUMN(count, COUNT, 0),
   VPROF_COLUMN(bytes, BYTES, 0),
   VPROF_COLUMN(data_bytes, BYTES, OPTIONAL),
   VPROF_COLUMN(host_ns, NS, 0),
   VPROF_COLUMN(wait_ns, NS, OPTIONAL),
   {0},
};

static void
add_if_any(uint64_t *sum, uint64_t term)
{
   vprof_value_add(sum, term ? term : VPROF_NONE);
}

static void
add_use(struct vprof_filler *filler, const struct vprof_command_use *use)
{
   static const char *const kinds[] = {"command", "host request", "guest request"};
   unsigned index =
      vprof_tally_find(&filler->tally, &(struct vprof_key){use->sort, {use->name}})->index;

   filler->state = filler->state ? filler->state : g_array_new(false, false, sizeof(ROW));

   GArray *rows = filler->state;
   if (index == rows->len)
      g_array_append_vals(rows,
                          &(ROW){use->name, kinds[use->sort], VPROF_NONE, VPROF_NONE, VPROF_NONE,
                                 VPROF_NONE, VPROF_NONE, .work = use->kind},
                          1);

   struct command_row *row = &g_array_index(rows, ROW, index);
   add_if_any(&row->count, use->count);
   add_if_any(&row->bytes, use->bytes);
   add_if_any(&row->data_bytes, use->data_bytes);
   add_if_any(&row->host_ns, use->host_ns);
   add_if_any(&row->wait_ns, use->wait_ns);
   row->timed += use->timed;
   row->timed_ns += use->timed_ns;
}

/* A state command with no record of its own is in that of the next command, or of the submit's end.
 */
static void
estimate_state(GArray *rows)
{
   struct command_row *all = (struct command_row *)rows->data;
   uint64_t state_ns = 0;

   for (struct command_row *row = all; row < all + rows->len; row++) {
      if (row->timed && row->host_ns == VPROF_NONE && row->count != VPROF_NONE)
         state_ns += row->host_ns =
            (uint64_t)((double)row->timed_ns / (double)row->timed * (double)row->count);
   }
   for (unsigned round = 0; round < 2; round++) {
      for (struct command_row *row = all; row < all + rows->len; row++) {
         bool holds_state = round ? row->work == VPROF_KIND_DRAW : !strcmp(row->name, "STATE");
         uint64_t ns = holds_state && row->host_ns != VPROF_NONE ? MIN(state_ns, row->host_ns) : 0;

         row->host_ns -= ns;
         state_ns -= ns;
      }
   }
}

static void
add_rows(struct vprof_filler *filler)
{
   g_autoptr(GArray) rows = filler->state;

   if (!rows)
      return;
   estimate_state(rows);
   for (unsigned i = 0; i < rows->len; i++) {
      const struct command_row *row = &g_array_index(rows, ROW, i);

      if (row->count != VPROF_NONE || row->host_ns)
         vprof_view_add(filler, row);
   }
}

const struct vprof_view vprof_view_command = {
   .meaning = "A VirGL command, or a request outside the command buffers",
   .columns = columns,
   .row_size = sizeof(ROW),
   .profile_note = NOT_IN_PROFILES("VirGL commands"),
   .ranked = true,
   .rank_column = "host_ns",
   .of_calls = true,
   .command = add_use,
   .finish = add_rows,
};

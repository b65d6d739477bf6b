/* SPDX-License-Identifier: MIT */

#include "command.h"
#include "run/doctor/checks.h"
#include "util/table.h"
#include "util/text.h"

#define INDENT 30

static struct vprof_option_value format;

static const struct vprof_command_option options[] = {
   VPROF_FORMAT_OPTION(&format),
   {0},
};

static const struct vprof_column columns[] = {
   {"check", VPROF_CELL_TEXT, offsetof(struct vprof_checkup, check), 0},
   {"status", VPROF_CELL_TEXT, offsetof(struct vprof_checkup, status), 0},
   {"detail", VPROF_CELL_TEXT, offsetof(struct vprof_checkup, detail), 0},
   {"fix", VPROF_CELL_TEXT, offsetof(struct vprof_checkup, fix), 0},
   {0},
};

static void
print_text(GArray *rows, bool works)
{
   for (unsigned i = 0; i < rows->len; i++) {
      const struct vprof_checkup *row = &g_array_index(rows, struct vprof_checkup, i);
      g_autofree char *heading = g_strdup_printf("%-8s %s", row->status, row->check);

      vprof_text_wrap(stdout, heading, INDENT, row->detail, VPROF_TEXT_WIDTH);
      if (row->fix)
         vprof_text_wrap(stdout, "", INDENT, row->fix, VPROF_TEXT_WIDTH);
   }
   puts(works ? "\nProfiling works here."
              : "\nProfiling cannot work until the problem above is fixed.");
}

static bool
run(G_GNUC_UNUSED struct vprof_invocation *invocation, G_GNUC_UNUSED GError **error)
{
   bool works;
   g_autoptr(GArray) rows = vprof_doctor_check(&works);
   json_auto_t *about = json_pack("{sb}", "ok", works);

   if (format.number == VPROF_FORMAT_TABLE)
      print_text(rows, works);
   else
      vprof_table_write(stdout, columns, rows,
                        &(struct vprof_table_options){.format = format.number, .about = about});
   return works;
}

const struct vprof_command vprof_command_doctor = {
   .name = "doctor",
   .job = "Check the set-up, and say how to fix what is wrong",
   .operands = "",
   .summary = "Profiles a tiny built-in program to check the set-up, and looks for what would let\n"
              "a program bypass the wrapper. Exits with 1 if profiling cannot work.",
   .examples = "Example:\n"
               "  virglprof doctor\n",
   .options = {options},
   .run = run,
};

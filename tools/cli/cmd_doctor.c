/* SPDX-License-Identifier: MIT */

#include "command.h"
#include "render/document.h"
#include "render/source.h"
#include "run/doctor/checks.h"
#include "util/layout.h"
#include "util/table.h"

#define INDENT 30

static struct vprof_option_value format;

static const struct vprof_command_option options[] = {
   VPROF_DOCUMENT_FORMAT_OPTION(&format),
   {0},
};

static const struct vprof_column columns[] = {
   {"check", VPROF_CELL_TEXT, offsetof(struct vprof_checkup, check), 0},
   {"status", VPROF_CELL_TEXT, offsetof(struct vprof_checkup, status), 0},
   {"detail", VPROF_CELL_TEXT, offsetof(struct vprof_checkup, detail), 0},
   {"fix", VPROF_CELL_TEXT, offsetof(struct vprof_checkup, fix), VPROF_COLUMN_OPTIONAL},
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
   vprof_text_gap(stdout);
   vprof_text_wrap(stdout, "", 0,
                   works ? "Profiling works here."
                         : "Profiling cannot work until the problem above is fixed.",
                   VPROF_TEXT_WIDTH);
}

static bool
run(G_GNUC_UNUSED struct vprof_invocation *invocation, G_GNUC_UNUSED GError **error)
{
   bool works;
   struct vprof_environment environment;
   g_autoptr(GArray) rows = vprof_doctor_check(&works, &environment);
   json_auto_t *about =
      json_pack("{sb, so}", "ok", works, "environment", vprof_environment_json(environment));

   vprof_document_begin(format.number, "doctor",
                        works ? "profiling works" : "profiling cannot work");
   if (format.number == VPROF_FORMAT_TABLE)
      print_text(rows, works);
   else
      vprof_table_write(stdout, columns, rows,
                        &(struct vprof_table_options){.format = vprof_format_written(format.number),
                                                      .about = about});
   vprof_document_end(NULL, environment);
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

/* SPDX-License-Identifier: MIT */

#include "command.h"
#include "render/findings_output.h"
#include "util/table.h"

struct rule_row {
   const char *id, *title, *who;
   struct vprof_rule_page page;
};

#define ROW struct rule_row
#define PAGE_COLUMN(name)                                                   \
   {                                                                        \
#name, VPROF_CELL_TEXT, offsetof(ROW, page.name), VPROF_COLUMN_DETAIL \
   }
static const struct vprof_column columns[] = {
   VPROF_COLUMN(id, TEXT, VPROF_COLUMN_KEPT),
   VPROF_COLUMN(who, TEXT, 0),
   VPROF_COLUMN(title, TEXT, 0),
   PAGE_COLUMN(why),
   PAGE_COLUMN(fix),
   PAGE_COLUMN(before),
   PAGE_COLUMN(after),
   {0},
};

static struct vprof_option_value format;
static const struct vprof_rule *chosen; /* or NULL for all */

static const struct vprof_command_option options[] = {
   VPROF_FORMAT_OPTION(&format),
   {0},
};

static bool
check(const struct vprof_invocation *invocation, GError **error)
{
   char **ids = invocation->operands;

   if (ids[0] && ids[1])
      return vprof_fail(error, "name one finding, or none for the list of all");
   return !ids[0] || (chosen = vprof_rule_find(ids[0], error));
}

static bool
run(G_GNUC_UNUSED struct vprof_invocation *invocation, G_GNUC_UNUSED GError **error)
{
   if (chosen && format.number == VPROF_FORMAT_TABLE) {
      vprof_rule_write_page(stdout, chosen);
      return true;
   }

   struct vprof_table *table = vprof_table_begin(
      stdout, columns, sizeof(ROW), &(struct vprof_table_options){.format = format.number});
   for (const struct vprof_rule *rule = vprof_rules; rule->id; rule++) {
      if (rule->page && (!chosen || rule == chosen))
         vprof_table_add(table,
                         &(ROW){rule->id, rule->title, vprof_who_words[rule->who], *rule->page});
   }
   vprof_table_end(table);
   return true;
}

const struct vprof_command vprof_command_explain = {
   .name = "explain",
   .job = "Say why a finding is slow on VirGL, and how to mend it",
   .operands = "[ID]",
   .summary = "Prints a finding's page, with code before and after. With no id, it lists them all.",
   .examples = "Example:\n"
               "  virglprof explain map-reads-back\n",
   .options = {options},
   .check = check,
   .run = run,
};

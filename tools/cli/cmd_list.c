/* SPDX-License-Identifier: MIT */

#include "command.h"
#include "run/live/status.h"

static struct vprof_option_value format;

static const struct vprof_command_option options[] = {
   VPROF_FORMAT_OPTION(&format),
   {0},
};

static bool
run(G_GNUC_UNUSED struct vprof_invocation *invocation, G_GNUC_UNUSED GError **error)
{
   g_autoptr(GArray) rows = vprof_status_list();
   json_auto_t *about = json_object();

   vprof_table_write(stdout, vprof_status_columns, rows,
                     &(struct vprof_table_options){.format = format.number, .about = about});
   if (!rows->len && format.number == VPROF_FORMAT_TABLE) {
      fflush(stdout);
      vprof_say(VPROF_NO_LISTENER);
   }
   return true;
}

const struct vprof_command vprof_command_list = {
   .name = "list",
   .job = "List the running programs that can be controlled",
   .operands = "",
   .summary = "Lists the running programs that 'ctl', 'top', 'diagnose --pid' and 'shaders --pid'\n"
              "can reach: your own, under virglprof's wrapper. A VMM under 'host --control' has a\n"
              "row for each of its guest's contexts.",
   .examples = "Example:\n"
               "  virglprof run --record off -- glxgears &\n"
               "  virglprof list\n",
   .options = {options},
   .run = run,
};

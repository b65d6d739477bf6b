/* SPDX-License-Identifier: MIT */

#include <inttypes.h>

#include "cli.h"
#include "run/live/status.h"
#include "util/intern.h"

static char *format;

static const GOptionEntry entries[] = {
   VPROF_TEXT_OPTION("format", 0, &format, "FORMAT", "table (default), csv or json"),
   {0},
};

static const struct vprof_usage usage = {
   "",
   "Lists the running programs that 'ctl', 'top', 'diagnose --pid' and 'shaders --pid'\n"
   "can reach: your own, under virglprof's wrapper. A VMM under 'host --control' has a\n"
   "row for each of its guest's contexts.",
   "Example:\n"
   "  virglprof run --record off -- glxgears &\n"
   "  virglprof list\n",
};

static const char *
name_of(uint64_t pid)
{
   g_autofree char *path = g_strdup_printf("/proc/%" PRIu64 "/comm", pid);
   g_autofree char *name = NULL;

   return g_file_get_contents(path, &name, NULL, NULL) ? vprof_intern(name, strcspn(name, "\n"))
                                                       : NULL;
}

/* Returns false if it has none. */
static bool
add_guests(struct vprof_table *table, struct vprof_client *client)
{
   g_autoptr(GPtrArray) contexts = g_ptr_array_new_with_free_func(g_free);

   for (const char *text = NULL; (text = vprof_message_next(client->reply.bytes, "guest", text));)
      g_ptr_array_add(contexts, g_strdup(text));
   for (unsigned i = 0; i < contexts->len && client->state != VPROF_CLIENT_SILENT; i++) {
      vprof_client_begin(client, "status");
      vprof_client_add(client, "context", contexts->pdata[i]);
      if (vprof_client_ask(client, 0, NULL)) {
         struct vprof_status status = vprof_status_of(client);
         vprof_table_add(table, &status);
      }
   }
   return contexts->len;
}

int
vprof_list_main(char **argv)
{
   g_autoptr(GError) error = NULL;
   g_auto(GStrv) operands = vprof_cli_parse(argv, &usage, entries, &error);
   int chosen = VPROF_FORMAT_TABLE;

   if (operands && operands[0])
      vprof_fail(&error, "list takes no operand, such as '%s'", operands[0]);
   if (error || !vprof_cli_word("format", format, vprof_format_words, &chosen, &error))
      return vprof_cli_misused("list", error, VPROF_EXIT_USAGE);

   g_autoptr(GPtrArray) clients = vprof_client_connect_all();
   struct vprof_table_options options = {.format = chosen, .about = json_object()};
   struct vprof_table *table =
      vprof_table_begin(stdout, vprof_status_columns, sizeof(struct vprof_status), &options);

   for (unsigned i = 0; i < clients->len; i++) {
      struct vprof_client *client = clients->pdata[i];
      bool answered = vprof_client_status(client, NULL);
      struct vprof_status status = vprof_status_of(client);

      if (client->state == VPROF_CLIENT_SILENT) {
         status.name = name_of(client->pid);
         status.state = "not answering";
      }
      if (answered ? !add_guests(table, client) : client->state == VPROF_CLIENT_SILENT)
         vprof_table_add(table, &status);
   }
   if (!vprof_table_end(table) && chosen == VPROF_FORMAT_TABLE) {
      fflush(stdout);
      vprof_say("no program is listening; 'virglprof run --record off -- PROGRAM' starts one");
   }
   json_decref(options.about);
   return VPROF_EXIT_SUCCESS;
}

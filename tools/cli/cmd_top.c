/* SPDX-License-Identifier: MIT */

#include <inttypes.h>
#include <unistd.h>

#include "cli.h"
#include "render/top_output.h"
#include "render/top_screen.h"
#include "util/text.h"

/* How many intervals a single reading waits for frames. */
#define MAX_INTERVALS 10

static char *context, *frame_on, *format;

static const GOptionEntry entries[] = {
   VPROF_TEXT_OPTION("context", 0, &context, "N", "This context, not the busiest"),
   VPROF_TEXT_OPTION("frame-on", 0, &frame_on, "EVENT",
                     "Meanwhile end frames at swap, flush, finish or marker"),
   VPROF_TEXT_OPTION("format", 0, &format, "FORMAT", "Print one reading, as table, csv or json"),
   {0},
};

static const struct vprof_usage usage = {
   "[PID]",
   "Shows a running program's frame budget and most expensive programs as they change. Keys\n"
   "switch stubs and recording, which end with it. Into a pipe, prints one reading.",
   "Example:\n"
   "  virglprof run --record off -- glxgears &\n"
   "  virglprof top\n",
};

static struct vprof_client *
connect_to_only_one(GError **error)
{
   g_autoptr(GPtrArray) clients = vprof_client_connect_all();
   g_autoptr(GString) names = g_string_new(NULL);

   for (unsigned i = 0; i < clients->len;) {
      struct vprof_client *client = clients->pdata[i];

      if (!vprof_client_status(client, NULL)) {
         g_ptr_array_remove_index(clients, i);
         continue;
      }
      g_string_append_printf(names, "%s%" PRIu64 " (%s)", i++ ? ", " : "", client->pid,
                             vprof_client_text(client, "name"));
   }

   if (clients->len == 1)
      return g_ptr_array_steal_index(clients, 0);
   if (clients->len)
      vprof_fail(error, "several programs are listening, so name one: %s", names->str);
   else
      vprof_fail(error,
                 "no program is listening; 'virglprof run --record off -- PROGRAM' starts one");
   return NULL;
}

static bool
print_one_reading(struct vprof_watch *watch, enum vprof_format chosen, GError **error)
{
   for (unsigned i = 0; i < MAX_INTERVALS && !watch->recent.frames; i++) {
      g_usleep(VPROF_REFRESH_MS * 1000ul);
      if (!vprof_watch_read(watch, error))
         return false;
   }

   g_autofree char *advice = vprof_client_no_frame_advice(watch->client);
   if (!watch->recent.frames)
      return vprof_fail(error, "no frame came. %s", advice);
   vprof_top_write(stdout, watch, chosen);
   return true;
}

int
vprof_top_main(char **argv)
{
   g_autoptr(GError) error = NULL;
   g_auto(GStrv) operands = vprof_cli_parse(argv, &usage, entries, &error);
   int chosen = VPROF_FORMAT_TABLE;
   uint64_t pid = 0;

   if (operands && operands[0] && operands[1])
      vprof_fail(&error, "top watches one process at a time");
   if (!operands || error || (operands[0] && !vprof_parse_pid(operands[0], &pid, &error)) ||
       !vprof_cli_count("context", context, &(uint64_t){0}, &error) ||
       !vprof_cli_word("frame-on", frame_on, vprof_frame_on_words, &(int){0}, &error) ||
       !vprof_cli_word("format", format, vprof_format_words, &chosen, &error))
      return vprof_cli_misused("top", error, VPROF_EXIT_USAGE);

   g_autoptr(vprof_client) client =
      pid ? vprof_client_connect(pid, &error) : connect_to_only_one(&error);
   g_auto(vprof_watch) watch = {client, context, frame_on, .before = NULL};
   if (!client || !vprof_watch_read(&watch, &error))
      return vprof_cli_failed(error, VPROF_EXIT_FAILURE);

   if (format || !vprof_is_terminal(stdout) || !isatty(STDIN_FILENO))
      return print_one_reading(&watch, chosen, &error)
                ? VPROF_EXIT_SUCCESS
                : vprof_cli_failed(error, VPROF_EXIT_FAILURE);
   if (vprof_screen_run(&watch, &error))
      return VPROF_EXIT_SUCCESS;
   return vprof_cli_failed(error, client->state == VPROF_CLIENT_GONE ? VPROF_EXIT_SUCCESS
                                                                     : VPROF_EXIT_FAILURE);
}

/* SPDX-License-Identifier: MIT */

#include <unistd.h>

#include "command.h"
#include "render/top_output.h"
#include "render/top_screen.h"
#include "util/text.h"

/* How many intervals a single reading waits for frames. */
#define MAX_INTERVALS 10

static struct vprof_option_value format;
static uint64_t pid;

static const struct vprof_command_option options[] = {
   VPROF_SHARED_OPTION(CONTEXT, NULL),
   VPROF_SHARED_OPTION(FRAME_ON, "Meanwhile end frames at swap, flush, finish or marker"),
   VPROF_OWN_OPTION(&format, "format", WORD, "FORMAT", "Print one reading, as table, csv or json",
                    .words = vprof_format_words),
   {0},
};

static bool
check(const struct vprof_invocation *invocation, GError **error)
{
   char **operands = invocation->operands;

   if (operands[0] && operands[1])
      return vprof_fail(error, "top watches one process at a time");
   return !operands[0] || vprof_parse_pid(operands[0], &pid, error);
}

static bool
print_one_reading(struct vprof_watch *watch, GError **error)
{
   for (unsigned i = 0; i < MAX_INTERVALS && !watch->recent.frames; i++) {
      g_usleep(VPROF_REFRESH_MS * 1000ul);
      if (!vprof_watch_read(watch, error))
         return false;
   }

   g_autofree char *advice = vprof_client_no_frame_advice(watch->client);
   if (!watch->recent.frames)
      return vprof_fail(error, "no frame came. %s", advice);
   vprof_top_write(stdout, watch, format.number);
   return true;
}

static bool
run(G_GNUC_UNUSED struct vprof_invocation *invocation, GError **error)
{
   g_autoptr(vprof_client) client =
      pid ? vprof_client_connect(pid, error) : vprof_client_connect_only(error);
   g_auto(vprof_watch) watch = {client, vprof_given[VPROF_OPTION_CONTEXT].text,
                                .frame_on = vprof_given[VPROF_OPTION_FRAME_ON].text};

   if (!client || !vprof_watch_read(&watch, error))
      return false;
   if (format.text || !vprof_is_terminal(stdout) || !isatty(STDIN_FILENO))
      return print_one_reading(&watch, error);
   return vprof_screen_run(&watch, error) || client->state == VPROF_CLIENT_GONE;
}

const struct vprof_command vprof_command_top = {
   .name = "top",
   .job = "Watch a running program's frame budget and most expensive programs",
   .operands = "[PID]",
   .summary =
      "Shows a running program's frame budget and most expensive programs as they change. Keys\n"
      "switch stubs and recording, which end with it. Into a pipe, prints one reading.",
   .examples = "Example:\n"
               "  virglprof run --record off -- glxgears &\n"
               "  virglprof top\n",
   .options = {options},
   .check = check,
   .run = run,
};

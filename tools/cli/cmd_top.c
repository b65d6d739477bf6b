/* SPDX-License-Identifier: MIT */

#include <unistd.h>

#include "command.h"
#include "render/top_output.h"
#include "render/top_screen.h"
#include "util/layout.h"

/* How many intervals a single reading waits for frames. */
#define MAX_INTERVALS 10

static const char *const views[] = {"process", NULL};
static struct vprof_option_value format, by;
static uint64_t pid;

static const struct vprof_command_option options[] = {
   VPROF_SHARED_OPTION(CONTEXT, NULL),
   VPROF_OWN_OPTION(&by, "by", WORD, "KEY",
                    "%s: list who uses the host, as when several are listening", .words = views),
   VPROF_SHARED_OPTION(FRAME_ON, "Meanwhile end frames at %s"),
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
   return !operands[0] ||
          vprof_find_process(operands[0], &pid, &vprof_given[VPROF_OPTION_CONTEXT], error);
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
is_interactive(void)
{
   return !format.text && vprof_is_terminal(stdout) && isatty(STDIN_FILENO);
}

static bool
watch_desktop(GError **error)
{
   g_auto(vprof_desktop) desktop = {.only_pid = pid};

   if (is_interactive())
      return vprof_screen_run_desktop(&desktop, error);

   /* Metering begins with the first reading. */
   for (unsigned i = 0; i < 3; i++) {
      g_usleep(i ? VPROF_REFRESH_MS * 1000ul : 0);
      vprof_desktop_read(&desktop);
   }
   vprof_top_write_desktop(stdout, &desktop, format.number);
   return true;
}

/* Sets `pid` if all that is listening is one process. */
static bool
find_listeners(bool *several, GError **error)
{
   g_autoptr(GArray) rows = vprof_status_list();

   for (unsigned i = 0; i < rows->len; i++) {
      const struct vprof_status *row = &g_array_index(rows, struct vprof_status, i);

      *several |= pid && pid != row->pid;
      pid = row->pid;
   }
   pid = *several ? 0 : pid;
   return rows->len || vprof_fail(error, VPROF_NO_LISTENER);
}

static bool
run(G_GNUC_UNUSED struct vprof_invocation *invocation, GError **error)
{
   bool named = pid, several = false;

   if (!named && !find_listeners(&several, error))
      return false;

   g_autoptr(vprof_client) client = several ? NULL : vprof_client_connect(pid, error);
   if (!several && !client)
      return false;
   if (several || by.text) {
      pid = named ? pid : 0;
      return watch_desktop(error);
   }

   g_auto(vprof_watch) watch = {client, vprof_given[VPROF_OPTION_CONTEXT].text,
                                .frame_on = vprof_given[VPROF_OPTION_FRAME_ON].text};
   if (!vprof_watch_read(&watch, error))
      return false;
   if (!is_interactive())
      return print_one_reading(&watch, error);
   return vprof_screen_run(&watch, error) || client->state == VPROF_CLIENT_GONE;
}

const struct vprof_command vprof_command_top = {
   .name = "top",
   .job = "Watch a running program's frame budget and most expensive programs",
   .operands = "[PID | NAME]",
   .summary =
      "Shows a running program's frame budget and most expensive programs as they change. Keys\n"
      "switch stubs and recording, which end with it. Into a pipe, prints one reading.\n"
      "If several programs are listening and none is named, lists their shares of the host.",
   .examples = "Example:\n"
               "  virglprof run --record off -- glxgears &\n"
               "  virglprof top\n",
   .options = {options},
   .check = check,
   .run = run,
};

/* SPDX-License-Identifier: MIT */

#include "supervise.h"

#include <sys/wait.h>
#include <unistd.h>

#include "children.h"
#include "cli/cli.h"
#include "common/record/vprof_journal.h"
#include "complete.h"
#include "follow.h"
#include "load.h"

#define LOOK_MS       50
#define SAY_AFTER_NS  (1 * VPROF_S)
#define STOP_GRACE_NS (3 * VPROF_S)

struct supervisor {
   const struct vprof_supervision *plan;
   struct vprof_journals *journals;
   struct vprof_family family;
   unsigned stops;
   int status; /* the command's, as from waitpid() */
};

/* A script may wait for an orphan to be gone. Helpers and their forks are left to their owner. */
static void
update(struct supervisor *supervisor)
{
   const GArray *strangers = supervisor->family.strangers;

   for (;;) {
      siginfo_t ended = {0};
      int status = 0;

      waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT);
      vprof_journals_update(supervisor->journals);
      if (!ended.si_pid)
         return;

      bool is_strangers = vprof_pids_have(strangers, ended.si_pid) ||
                          vprof_pids_have(strangers, getpgid(ended.si_pid));
      pid_t pid = is_strangers ? supervisor->family.program : ended.si_pid;
      if (!pid || waitpid(pid, &status, WNOHANG) <= 0)
         return;

      vprof_journals_set_status(supervisor->journals, pid, status);
      if (pid == supervisor->family.program) {
         supervisor->status = status;
         supervisor->family.program = 0;
      }
   }
}

static void
await_command(struct supervisor *supervisor)
{
   while (supervisor->family.program) {
      siginfo_t info;

      if (vprof_children_sleep(supervisor->journals->socket, -1, &info) && ++supervisor->stops &&
          !supervisor->plan->in_vm)
         vprof_program_pass_on(supervisor->family.program, &info, supervisor->stops);
      update(supervisor);
   }
}

static void
say_what_is_awaited(const struct supervisor *supervisor, const struct vprof_follower *follower)
{
   if (!supervisor->plan->quiet)
      vprof_say("'%s' has ended; waiting for %s (%ld), which it left running%s. Ctrl-C stops",
                supervisor->plan->command[0], vprof_process_facts(follower->awaited).name,
                (long)follower->awaited, follower->uses_gl ? "" : " and which has not used GL yet");
}

/* A shell has its background jobs ignore SIGINT, and one in a new session never gets it. */
static void
await_descendants(struct supervisor *supervisor)
{
   struct vprof_journals *journals = supervisor->journals;
   struct vprof_follower follower = {
      .family = &supervisor->family,
      .journals = journals,
      .patient = !supervisor->status && !supervisor->stops,
   };
   uint64_t start_ns = vprof_monotonic_ns(), stop_ns = 0;
   bool said = false;

   while (vprof_follower_look(&follower)) {
      uint64_t now_ns = vprof_monotonic_ns();
      siginfo_t info;

      if (supervisor->stops && !stop_ns) {
         stop_ns = now_ns;
         vprof_follower_signal(&follower, SIGTERM);
      } else if (stop_ns && now_ns - stop_ns > 2 * STOP_GRACE_NS) {
         break;
      } else if (stop_ns && now_ns - stop_ns > STOP_GRACE_NS) {
         vprof_follower_signal(&follower, SIGKILL);
      } else if (!stop_ns && !said && now_ns - start_ns > SAY_AFTER_NS) {
         said = true;
         say_what_is_awaited(supervisor, &follower);
      }

      /* A look reads all of /proc, which a running game should not have to compete with. */
      int timeout_ms = follower.uses_gl && said && !stop_ns ? 10 * LOOK_MS : LOOK_MS;
      supervisor->stops += vprof_children_sleep(journals->socket, timeout_ms, &info);
      follower.patient &= !supervisor->stops;
      update(supervisor);
   }
   if (follower.awaited && follower.patient && !supervisor->plan->quiet)
      vprof_say("%s (%ld) did not use GL, and is left running",
                vprof_process_facts(follower.awaited).name, (long)follower.awaited);
}

static void
complete_file(const struct supervisor *supervisor, const char *path,
              const struct vprof_load *before, const struct vprof_load *after)
{
   g_auto(vprof_appender) appender;
   g_autoptr(GError) error = NULL;

   if (vprof_appender_init(&appender, path, &error)) {
      vprof_complete(&appender, supervisor->journals, supervisor->status);
      vprof_appender_note_number(&appender, "wall_ns", after->wall_ns - before->wall_ns);
      vprof_appender_note_number(&appender, "program_cpu_ns",
                                 after->children_cpu_ns - before->children_cpu_ns);
      vprof_appender_commit(&appender, &error);
   }
   if (error)
      vprof_say("how the program ended is not recorded: %s", error->message);
}

int
vprof_supervise(const struct vprof_supervision *plan, GError **error)
{
   g_autoptr(GArray) nobody = g_array_new(false, false, sizeof(pid_t));
   g_autoptr(GArray) strangers = vprof_family_list(&(struct vprof_family){.strangers = nobody});
   g_auto(GStrv) older = vprof_captures_in(plan->folder);
   g_auto(vprof_journals) journals;
   struct supervisor supervisor = {plan, &journals, {.strangers = strangers}, 0, 0};
   int status = VPROF_EXIT_RUN_FAILED;

   if (!vprof_journals_init(&journals, error))
      return status;

   g_auto(GStrv) env =
      g_environ_setenv(g_strdupv(plan->env), VPROF_JOURNAL_VARIABLE, journals.name, true);
   struct vprof_load before = vprof_load_now();
   supervisor.family.program = vprof_program_spawn(plan->command, env, NULL, &status, error);
   if (!supervisor.family.program)
      return status;
   await_command(&supervisor);

   vprof_journals_mark_orphans(&journals);
   await_descendants(&supervisor);
   vprof_journals_await(&journals);
   update(&supervisor);

   struct vprof_load after = vprof_load_now();
   g_auto(GStrv) paths = vprof_captures_in(plan->folder);
   for (char **path = paths; *path; path++) {
      g_autofree char *name = g_path_get_basename(*path);

      if (g_str_has_prefix(name, "guest-") && !g_strv_contains((const char *const *)older, *path))
         complete_file(&supervisor, *path, &before, &after);
   }
   return vprof_shell_status(supervisor.status ? supervisor.status
                                               : vprof_journals_orphan_status(&journals));
}

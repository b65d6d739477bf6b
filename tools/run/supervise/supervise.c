/* SPDX-License-Identifier: MIT */

#include "supervise.h"

#include <unistd.h>

#include "common/record/vprof_journal.h"
#include "complete.h"
#include "follow.h"
#include "run/system/children.h"

#define SCAN_MS       50
#define SAY_AFTER_NS  (1 * VPROF_S)
#define STOP_GRACE_NS (3 * VPROF_S)

struct supervisor {
   const struct vprof_supervision *plan;
   struct vprof_journals *journals;
   struct vprof_family family;
   int status; /* the command's, as from waitpid() */
};

/* A script may wait for an orphan to be gone. Helpers and their forks are left to their owner. */
static void
update(struct supervisor *supervisor)
{
   const GArray *unrelated = supervisor->family.unrelated;

   for (;;) {
      siginfo_t ended = {0};
      int status = 0;

      waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT);
      vprof_journals_update(supervisor->journals);
      if (!ended.si_pid)
         return;

      bool is_unrelated = vprof_processes_have(unrelated, ended.si_pid) ||
                          vprof_processes_have(unrelated, getpgid(ended.si_pid));
      pid_t pid = is_unrelated ? supervisor->family.program : ended.si_pid;
      if (!pid || waitpid(pid, &status, WNOHANG) <= 0)
         return;

      vprof_journals_set_status(supervisor->journals, pid, status);
      if (pid == supervisor->family.program) {
         supervisor->status = status;
         supervisor->family.program = 0;
      }
   }
}

/* A shell has its background jobs ignore SIGINT, and one in a new session never gets it. */
static void
await_descendants(struct supervisor *supervisor)
{
   struct vprof_journals *journals = supervisor->journals;
   struct vprof_follower follower = {
      .family = &supervisor->family,
      .journals = journals,
      .patient = !supervisor->status && !vprof_children_stops(),
   };
   uint64_t start_ns = vprof_monotonic_ns(), stop_ns = 0;
   bool said = false;

   while (vprof_follower_scan(&follower)) {
      uint64_t now_ns = vprof_monotonic_ns();

      if (vprof_children_stops() && !stop_ns) {
         stop_ns = now_ns;
         vprof_follower_signal(&follower, SIGTERM);
      } else if (stop_ns && now_ns - stop_ns > 2 * STOP_GRACE_NS) {
         break;
      } else if (stop_ns && now_ns - stop_ns > STOP_GRACE_NS) {
         vprof_follower_signal(&follower, SIGKILL);
      } else if (!stop_ns && !said && now_ns - start_ns > SAY_AFTER_NS) {
         said = true;
         if (!supervisor->plan->quiet)
            vprof_say("'%s' has ended; waiting for %s (%ld), which it left running%s. Ctrl-C stops",
                      supervisor->plan->command[0], follower.awaited.name,
                      (long)follower.awaited.pid,
                      follower.uses_gl ? "" : " and which has not used GL yet");
      }

      /* A scan reads all of /proc, which a running game should not have to compete with. */
      int timeout_ms = follower.uses_gl && said && !stop_ns ? 10 * SCAN_MS : SCAN_MS;
      follower.patient &= !vprof_children_sleep(0, journals->socket, timeout_ms);
      update(supervisor);
   }
   if (follower.awaited.pid && follower.patient && !supervisor->plan->quiet)
      vprof_say("%s (%ld) did not use GL, and is left running", follower.awaited.name,
                (long)follower.awaited.pid);
}

static void
complete(struct vprof_appender *appender, void *data)
{
   const struct supervisor *supervisor = data;

   vprof_complete(appender, supervisor->journals, supervisor->status);
}

int
vprof_supervise(const struct vprof_supervision *plan, GError **error)
{
   g_autoptr(GArray) unrelated = vprof_children_list();
   g_auto(GStrv) older = vprof_captures_in(plan->folder);
   g_auto(vprof_journals) journals;
   struct supervisor supervisor = {plan, &journals, {.unrelated = unrelated}, 0};
   int status = VPROF_EXIT_RUN_FAILED;

   if (!vprof_journals_init(&journals, error))
      return status;

   g_auto(GStrv) env =
      g_environ_setenv(g_strdupv(plan->env), VPROF_JOURNAL_VARIABLE, journals.name, true);
   supervisor.family.program =
      vprof_program_start((struct vprof_child){plan->command, .env = env}, &status, error);
   if (!supervisor.family.program)
      return status;
   while (supervisor.family.program) {
      vprof_children_sleep(plan->in_vm ? 0 : supervisor.family.program, journals.socket, -1);
      update(&supervisor);
   }

   vprof_journals_mark_orphans(&journals);
   await_descendants(&supervisor);
   vprof_journals_await(&journals);
   update(&supervisor);

   g_auto(GStrv) paths = vprof_new_captures(plan->folder, older);
   g_autoptr(GError) failure = NULL;
   vprof_amend_captures(paths, "guest", complete, &supervisor, &failure);
   if (failure)
      vprof_say("how the program ended is not recorded: %s", failure->message);
   return vprof_shell_status(supervisor.status ? supervisor.status
                                               : vprof_journals_orphan_status(&journals));
}

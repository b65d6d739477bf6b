/* SPDX-License-Identifier: MIT */

#include "experiment_command.h"

#include "render/export/page.h"

static struct vprof_option_value pid, seconds, page, context, format;
static struct vprof_workload workload;

const struct vprof_command_option vprof_experiment_options[] = {
   VPROF_OWN_OPTION(&pid, "pid", TEXT, "PID",
                    "Use this running program or VMM, and leave it running"),
   VPROF_SECONDS_OPTION(&seconds),
   VPROF_PAGE_OPTION(&page),
   VPROF_OWN_OPTION(&context, "context", NUMBER, "N",
                    "Go by this context's frames, not by those of the one that ends most",
                    .fallback = VPROF_NONE),
   VPROF_FORMAT_OPTION(&format),
   {0},
};

bool
vprof_experiment_command_check(const struct vprof_invocation *invocation, bool markers,
                               GError **error)
{
   return vprof_workload_take(&workload, invocation, pid.text, markers, error);
}

bool
vprof_experiment_command_run(const struct vprof_experiment_command *command,
                             struct vprof_invocation *invocation, GError **error)
{
   g_auto(vprof_runner) runner = command->runner;

   runner.workload = &workload;
   runner.allowed_ns = seconds.number;
   runner.context = context.number;
   if (!vprof_page_check(page.text, workload.command, error))
      return false;
   if (workload.plan.transport == VPROF_TRANSPORT_QEMU) {
      invocation->status =
         vprof_workload_repeat_in_vm(&workload, invocation->argv, page.text, error);
      return !*error;
   }
   if (!vprof_runner_run(&runner, error) ||
       (command->check_result && !command->check_result(&runner, error)))
      return false;

   command->write(stdout, &runner, format.number);
   return !page.text ||
          vprof_page_save(page.text, invocation->argv[0], command->write_page, &runner, error);
}

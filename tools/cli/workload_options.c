/* SPDX-License-Identifier: MIT */

#include "workload_options.h"

#include "run/launch/trace.h"
#include "run/live/status.h"

static struct vprof_option_value transport, stock_host, host_env, vm_display, vm_accel, vm_shares,
   vm_arguments;

const struct vprof_command_option vprof_workload_options[] = {
   VPROF_OWN_OPTION(&transport, "transport", WORD, "KIND", "%s for a local driver",
                    .words = vprof_transport_words),
   VPROF_SHARED_OPTION(FRAMES, "Use only these frames"),
   VPROF_SHARED_OPTION(FRAME_ON, NULL),
   VPROF_OWN_OPTION(&stock_host, "stock-host", FLAG, NULL,
                    "Leave the host's hooks off, as on a host without virglprof"),
   VPROF_OWN_OPTION(&host_env, "host-env", TEXTS, "NAME=VALUE",
                    "Set a variable for the vtest server or QEMU alone"),
   VPROF_OWN_OPTION(&vm_display, "vm-display", WORD, "KIND", "With qemu: %s",
                    .words = vprof_vm_display_words),
   VPROF_OWN_OPTION(&vm_accel, "vm-accel", WORD, "KIND", "With qemu: %s",
                    .words = vprof_vm_accel_words),
   VPROF_OWN_OPTION(&vm_shares, "vm-share", TEXTS, "DIR",
                    "With qemu: keep what is written to this folder"),
   VPROF_OWN_OPTION(&vm_arguments, "vm-arg", TEXTS, "WORD", "With qemu: add to its command"),
   {0},
};

bool
vprof_given_check(GError **error)
{
   return !vprof_given[VPROF_OPTION_KEEP_SLOWER_THAN].text ||
          vprof_given[VPROF_OPTION_RECORD].number != VPROF_LEVEL_FRAMES ||
          vprof_fail(error, "--keep-slower-than keeps calls, and --record frames has none");
}

bool
vprof_settings_check(const char *what, char **settings, GError **error)
{
   for (; settings && *settings; settings++) {
      if (**settings == '=' || !strchr(*settings, '='))
         return vprof_fail(error, "%s takes NAME=VALUE, not '%s'", what, *settings);
   }
   return true;
}

static bool
take_plan(struct vprof_launch_plan *plan, GError **error)
{
   if (!vprof_settings_check("--host-env", host_env.texts, error))
      return false;

   *plan = (struct vprof_launch_plan){
      .transport = transport.number,
      .stock_host = stock_host.text,
      .needs_display = true,
      .host_env = host_env.texts,
      .vm = {vm_accel.number, vm_display.number, vm_shares.texts, vm_arguments.texts},
   };
   enum vprof_transport used = vprof_transport_resolve(plan->transport);
   if (stock_host.text && used != VPROF_TRANSPORT_VTEST && used != VPROF_TRANSPORT_QEMU)
      return vprof_fail(error, "--stock-host is for a host that virglprof starts, as with "
                               "--transport vtest or qemu");
   if (plan->transport != VPROF_TRANSPORT_QEMU)
      return !(vm_accel.text || vm_display.text || vm_shares.texts || vm_arguments.texts) ||
             vprof_fail(error, "the --vm options need --transport qemu");
   if (g_getenv(VPROF_IN_VM_VARIABLE))
      plan->transport = VPROF_TRANSPORT_DEVICE;
   return true;
}

static bool
take_running(struct vprof_workload *workload, const char *pid, bool has_other, GError **error)
{
   if (has_other)
      return vprof_fail(error, "give only one of --pid, a trace and a command");
   if (transport.text || host_env.texts || stock_host.text)
      return vprof_fail(error,
                        "--%s is for starting a program, and --pid names one that is running",
                        transport.text    ? "transport"
                        : stock_host.text ? "stock-host"
                                          : "host-env");

   struct vprof_option_value context = {.number = VPROF_NONE};
   bool found = vprof_find_process(pid, &workload->pid, &context, error);
   workload->guest_context = context.number;
   return found;
}

bool
vprof_workload_take(struct vprof_workload *workload, const struct vprof_invocation *invocation,
                    const char *pid, bool markers, GError **error)
{
   char **program = invocation->program, **operands = invocation->operands;
   const char *name = invocation->argv[0];

   *workload =
      (struct vprof_workload){program, .is_trace = !program && !pid, .options = vprof_given};
   if (!vprof_given_check(error) || !take_plan(&workload->plan, error))
      return false;
   if (pid)
      return take_running(workload, pid, program || operands[0], error);
   if (program && operands[0])
      return vprof_fail(error, "'%s' is not an option; give either a trace or, after --, a command",
                        operands[0]);
   if (!operands[0])
      return (program && program[0]) ||
             vprof_fail(error, "say what to profile: -- COMMAND, or an apitrace file");
   if (operands[1])
      return vprof_fail(error,
                        "a program and its arguments go after '--': virglprof %s -- %s %s ...",
                        name, operands[0], operands[1]);

   workload->command = vprof_trace_command(
      name, operands[0], markers || vprof_given[VPROF_OPTION_ONLY_PROGRAM].text, error);
   return workload->command;
}

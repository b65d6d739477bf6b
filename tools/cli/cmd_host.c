/* SPDX-License-Identifier: MIT */

#include "command.h"
#include "run/launch/host.h"

#define DEFAULT_FOLDER "virglprof-host"
#define NO_OUTPUT      "/dev/null"

static struct vprof_option_value output, force;

static const struct vprof_command_option options[] = {
   VPROF_OUTPUT_OPTION(&output, "DIR",
                       "Write captures here (default: " DEFAULT_FOLDER "); " NO_OUTPUT " for none"),
   VPROF_SHARED_OPTION(HOST_CONTROL, NULL),
   VPROF_SHARED_OPTION(HOST_GPU_TIMING, NULL),
   VPROF_SHARED_OPTION(HOST_COUNTERS, NULL),
   VPROF_SHARED_OPTION(HOST_STUB, NULL),
   VPROF_OWN_OPTION(&force, "force", FLAG, NULL,
                    "Start the VMM even if it needs what our library lacks"),
   {0},
};

static bool
check(const struct vprof_invocation *invocation, GError **error)
{
   if (invocation->operands[0] && !invocation->program)
      return vprof_fail(error, "the VMM and its own options go after '--'");
   if (invocation->operands[0])
      return vprof_fail(error, "'%s' is not an option; the folder goes after -o",
                        invocation->operands[0]);
   return (invocation->program && invocation->program[0]) ||
          vprof_fail(error, "say what to start: -- VMM ARGUMENT...");
}

static bool
run(struct vprof_invocation *invocation, GError **error)
{
   const char *folder = output.text ? output.text : DEFAULT_FOLDER;
   struct vprof_host_plan plan = {invocation->program, strcmp(folder, NO_OUTPUT) ? folder : NULL,
                                  force.text, vprof_given};

   invocation->status = vprof_host_run(&plan, error);
   return !*error;
}

const struct vprof_command vprof_command_host = {
   .name = "host",
   .job = "Start QEMU, crosvm or a vtest server, and record its guest's contexts",
   .operands = "-- VMM [ARGUMENT...]",
   .summary =
      "Starts QEMU, crosvm or a vtest server on the instrumented virglrenderer, and records\n"
      "every context of its guest. A 'virglprof run' in that guest then gets both sides.",
   .examples =
      "Examples:\n"
      "  virglprof host -- qemu-system-x86_64 -device virtio-vga-gl -display gtk,gl=on disk.img\n"
      "  virglprof host --control -o /dev/null -- virgl_test_server --use-egl-surfaceless\n",
   .options = {options},
   .program = "the VMM",
   .passes_status = true,
   .check = check,
   .run = run,
};

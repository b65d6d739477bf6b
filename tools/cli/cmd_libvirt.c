/* SPDX-License-Identifier: MIT */

#include "command.h"
#include "run/libvirt/recipe.h"

static struct vprof_option_value output, uri, force;

static const struct vprof_command_option options[] = {
   VPROF_OWN_OPTION(&uri, "connect", TEXT, "URI", "The libvirt to ask, as for virsh"),
   VPROF_OUTPUT_OPTION(&output, "DIR", "Have QEMU record every context into this folder"),
   VPROF_SHARED_OPTION(HOST_CONTROL, NULL),
   VPROF_OWN_OPTION(&force, "force", FLAG, NULL,
                    "Print them even if the domain needs what our library lacks"),
   {0},
};

static bool
check(const struct vprof_invocation *invocation, GError **error)
{
   return (invocation->operands[0] && !invocation->operands[1]) ||
          vprof_fail(error, "name one domain, or its XML file");
}

static bool
run(struct vprof_invocation *invocation, GError **error)
{
   g_autoptr(vprof_domain) domain = vprof_domain_open(invocation->operands[0], uri.text, error);
   struct vprof_host_plan plan = {
      .folder = g_strcmp0(output.text, "/dev/null") ? output.text : NULL,
      .force = force.text,
      .options = vprof_given,
   };

   return domain && vprof_recipe_write(stdout, domain, &plan, error);
}

const struct vprof_command vprof_command_libvirt = {
   .name = "libvirt",
   .job = "Print the XML and AppArmor lines that profile a libvirt domain",
   .operands = "DOMAIN | FILE.xml",
   .summary = "Prints what to add to a domain, and to AppArmor's profile, so that its QEMU loads\n"
              "the instrumented virglrenderer. It changes nothing itself.",
   .examples = "Examples:\n"
               "  virglprof libvirt --connect qemu:///system desktop\n"
               "  virglprof libvirt -o /var/lib/libvirt/virglprof --control desktop.xml\n",
   .options = {options},
   .check = check,
   .run = run,
};

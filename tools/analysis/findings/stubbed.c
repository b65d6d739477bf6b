/* SPDX-License-Identifier: MIT */

#include "rule.h"

/* NULL if the guest had none on. */
static const char *
describe_guest(const struct vprof_recorded_context *context)
{
   uint64_t program = context->only_program;

   if (program == VPROF_NONE)
      return context->stubs ? vprof_sentence("Stubbed: %s.", vprof_stub_list(context->stubs).text)
                            : NULL;
   if (context->calls && !context->used_only_program)
      return vprof_sentence("Nothing was stubbed, because program %" PRIu64 " was never used.",
                            program);
   return vprof_sentence("Stubbed, in the draws of program %" PRIu64 ": %s.", program,
                         vprof_stub_list(context->stubs).text);
}

void
vprof_check_stubbed(struct vprof_check *check)
{
   const struct vprof_recorded_context *context = check->context;
   const char *in_guest = describe_guest(context);
   uint32_t on_host = vprof_context_host_stubs(context);

   if (in_guest)
      vprof_found(check, in_guest, NULL);
   if (on_host)
      vprof_found(check, vprof_sentence("Stubbed by the host: %s.", vprof_stub_list(on_host).text),
                  NULL);
   if (context->stubs & VPROF_STUB_HOST_DRAWS &&
       vprof_side_number(&context->host, "allows_stubs") != 1)
      vprof_found(check,
                  "host-draws needs a host that takes stubs from its guest, and this one did not "
                  "say that it does.",
                  "Add stubs to its VIRGLPROF_HOST_ALLOW.");
}

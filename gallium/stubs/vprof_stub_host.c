/* SPDX-License-Identifier: MIT */

/* The `host-draws` stub, and any other that is left to the host.
 *
 * The host cannot tell the program's draws from Mesa's, nor one program from
 * another. So it is told, in the command stream, each time that the set changes.
 */

#include "vprof_stub_state.h"

void
vprof_stub_host_set(struct vprof_stubs *stubs, uint32_t set)
{
   if (set != stubs->on_host) {
      stubs->on_host = set;
      vprof_tagger_send_stubs(&stubs->tracer->tagger, set);
   }
}

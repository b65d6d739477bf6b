/* SPDX-License-Identifier: MIT */

/* The `host-draws` stub, and any other that is left to the host.
 *
 * The host cannot tell the program's draws from Mesa's, nor one program from
 * another. So it is told, in the command stream, each time that the set changes.
 */

#include "gallium/core/vprof_context.h"

void
vprof_stub_host_set(struct vprof_context *ctx, uint32_t stubs)
{
   if (stubs != ctx->stubs.on_host) {
      ctx->stubs.on_host = stubs;
      vprof_host_channel_send_stubs(ctx, stubs);
   }
}

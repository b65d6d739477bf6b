/* SPDX-License-Identifier: MIT */

/* The `host-draws` stub. All but the GL call is done, so the state is as a real draw leaves it. */

#include "vprof_host_stubs.h"

static bool
execute(UNUSED struct vprof_host_stubs *stubs)
{
   return true;
}

VPROF_HOST_STUB_DEFINE(HOST_DRAWS) = {.execute = execute};

/* SPDX-License-Identifier: MIT */

#include "vprof_closing.h"

#include <errno.h>

#include "common/base/vprof_clock.h"
#include "vprof_control.h"

/* For the writer's thread to notice that it has been given up on. */
#define GIVE_UP_NS (500 * VPROF_MS)

void
vprof_closing_begin(struct vprof_closing *closing, struct vprof_writer *writer)
{
   *closing = (struct vprof_closing){true, vprof_monotonic_ns() + VPROF_DISK_MS * VPROF_MS, 0};
   vprof_writer_end(writer);
}

bool
vprof_closing_is_over(struct vprof_closing *closing, struct vprof_writer *writer)
{
   uint64_t now_ns = vprof_monotonic_ns();

   if (!vprof_writer_is_open(writer)) {
      closing->error = closing->error ? closing->error : vprof_writer_error(writer);
      return true;
   }
   if (now_ns >= closing->deadline_ns) {
      closing->error = ETIMEDOUT;
      vprof_writer_give_up(writer);
   }
   return now_ns >= closing->deadline_ns + GIVE_UP_NS;
}

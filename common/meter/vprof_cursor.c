/* SPDX-License-Identifier: MIT */

#include "vprof_cursor.h"

void
vprof_cursor_step(struct vprof_cursor *cursor)
{
   if (!vprof_decode(&cursor->decoder, &cursor->record))
      cursor->leave_piece(cursor);
}

void
vprof_cursor_finish(struct vprof_cursor *cursor)
{
   if (cursor->release)
      cursor->release(cursor->place);
}

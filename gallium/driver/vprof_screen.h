/* SPDX-License-Identifier: MIT */

/* The hooks in a screen's function table, and in that of the virgl winsys under it.
 *
 * All screens of one driver have the same functions, and so do all winsyses of one kind. So one
 * copy of the real ones serves them all, and Mesa's structures need no pointer to it.
 */

#ifndef VPROF_SCREEN_H
#define VPROF_SCREEN_H

#include "gallium/drivers/virgl/virgl_winsys.h"
#include "pipe/p_screen.h"

bool vprof_screen_is_wrapped(const struct pipe_screen *screen);
/* NULL unless the driver is virgl. */
struct virgl_winsys *vprof_screen_winsys(struct pipe_screen *screen);

/* The caller lets only one run at a time. Returns false if there are too many kinds. */
bool vprof_winsys_wrap(struct virgl_winsys *winsys);
/* For one that is wrapped. Only the function pointers are valid. */
const struct virgl_winsys *vprof_winsys_real(const struct virgl_winsys *winsys);

#endif

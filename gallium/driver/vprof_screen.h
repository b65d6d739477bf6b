/* SPDX-License-Identifier: MIT */

/* A wrapped screen: its function tables as they were before the hooks went in. */

#ifndef VPROF_SCREEN_H
#define VPROF_SCREEN_H

#include "gallium/drivers/virgl/virgl_winsys.h"
#include "pipe/p_screen.h"

/* clang-format off */
#define VPROF_SCREEN_FUNCTIONS(X) \
   X(context_create) X(resource_create) X(fence_finish) X(flush_frontbuffer)

#define VPROF_WINSYS_FUNCTIONS(X)                                        \
   X(submit_cmd) X(resource_create) X(resource_wait) X(resource_is_busy) \
   X(fence_wait) X(transfer_get) X(flush_frontbuffer)
/* clang-format on */

/* Has no state, so screens of one driver share it and it is never freed. */
struct vprof_screen {
#define X(name) __typeof__(((struct pipe_screen *)0)->name) name;
   VPROF_SCREEN_FUNCTIONS(X)
   X(get_driver_query_info)
#undef X

   /* All NULL unless the driver is virgl. */
   struct {
#define X(name) __typeof__(((struct virgl_winsys *)0)->name) name;
      VPROF_WINSYS_FUNCTIONS(X)
#undef X
   } winsys;
};

/* Times what a virgl screen sends to the host, and its waits for it. */
void vprof_winsys_install(struct virgl_winsys *winsys, struct vprof_screen *real);

#endif

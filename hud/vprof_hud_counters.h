/* SPDX-License-Identifier: MIT */

/* The virglprof-* counters of Mesa's HUD, as driver queries that never reach the driver.
 *
 * A query stands for the frame in which it ended, and is ready once that frame
 * has been metered, a few frames later. So each frame is counted once.
 */

#ifndef VPROF_HUD_COUNTERS_H
#define VPROF_HUD_COUNTERS_H

#include "pipe/p_context.h"

/* Puts the counters under the context's query functions. The result is for free(), or is NULL. */
struct vprof_hud *vprof_hud_install(struct pipe_context *pipe);
/* Says that the HUD is about to read its queries. */
void vprof_hud_visit(struct vprof_hud *hud);

/* A screen's get_driver_query_info(), which lists the counters after the driver's own. */
int vprof_hud_query_info(struct pipe_screen *screen, unsigned index,
                         struct pipe_driver_query_info *info);

#endif

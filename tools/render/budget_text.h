/* SPDX-License-Identifier: MIT */

/* A frame's budget as `report` and `top` show it. */

#ifndef VPROF_BUDGET_TEXT_H
#define VPROF_BUDGET_TEXT_H

#include <stdio.h>

#include <glib.h>

#include "common/meter/vprof_live_stats.h"

/* Appends "gpu 56%, host-cpu 26%", with no more than this many. */
void vprof_budget_add_shares(GString *text, const struct vprof_budget *budget, unsigned most);
/* The guest's and the host's mean frame as bars, side by side. */
void vprof_budget_write(FILE *out, const struct vprof_live_stats_sums *sums, bool has_guest);

#endif

/* SPDX-License-Identifier: MIT */

/* Draws a metric of each frame as a chart in the terminal, or lists it as CSV or JSON. */

#ifndef VPROF_PLOT_H
#define VPROF_PLOT_H

#include "analysis/frame_series.h"
#include "util/table.h"

/* Fails if no frame has a value. The options' pattern is the one that the points were made with. */
bool vprof_plot_write(FILE *out, const GArray *points, enum vprof_plotted plotted,
                      const struct vprof_table_options *options, GError **error);

#endif

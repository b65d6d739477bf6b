/* SPDX-License-Identifier: MIT */

/* The mean frame of some sums, as the summary, `top` and the page show it.
 *
 * What is in it follows from the table of metrics. Each list is new, and may be empty.
 */

#ifndef VPROF_METRICS_TEXT_H
#define VPROF_METRICS_TEXT_H

#include "common/format/vprof_metrics.h"
#include "phrases.h"

/* Lists a group's metrics, the guest's first. Returns how many there are. */
unsigned vprof_metrics_of(enum vprof_metric_group group,
                          enum vprof_metric list[VPROF_METRIC_COUNT]);

/* Whether it is one of the amounts that are shown where there is no room for all. */
bool vprof_metric_is_leading(enum vprof_metric metric);
/* Its label, in the plural for a count. This is interned. */
const char *vprof_metric_title(enum vprof_metric metric);
/* Its mean, in its unit. */
struct vprof_short_text vprof_metric_text(const struct vprof_metric_sums *sums,
                                          enum vprof_metric metric);

/* "gpu 56%, host-cpu 26%", with no more than this many. */
GString *vprof_shares_list(const struct vprof_metrics *metrics, unsigned most);
/* "guest 40%, host 10%, GPU 98%", and the room that this leaves. */
GString *vprof_busy_list(const struct vprof_metric_sums *sums, enum vprof_limit limit);
/* "3 draws, 1 submit (400 B)". */
GString *vprof_amounts_list(const struct vprof_metric_sums *sums);
/* "app 1.2 ms, driver 80 us", without those that are 0. */
GString *vprof_times_list(const struct vprof_metric_sums *sums, enum vprof_metric_group group);
/* What a guest's waits went on, between it and the host; or without one, its fences. */
GString *vprof_between_list(const struct vprof_metric_sums *sums, bool has_guest, bool has_vmm);

/* The guest's and the host's budgets as bars, side by side. If few frames compile, that is given
 * as a total; 0 is for where their number is not known.
 */
void vprof_budgets_write(FILE *out, const struct vprof_metric_sums *sums, bool has_guest,
                         uint64_t frames_compiling);

#endif

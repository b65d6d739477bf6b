/* SPDX-License-Identifier: MIT */

/* What a rule is given, and how it answers. */

#ifndef VPROF_RULE_H
#define VPROF_RULE_H

#include <inttypes.h>

#include "findings.h"
#include "util/text.h"

struct vprof_check {
   const struct vprof_profile *profile;
   const struct vprof_recorded_context *context;
   const struct vprof_summary *summary; /* only for advice */

   struct vprof_finding blank; /* from the rule's row */
   GArray *findings;
};

#define X(name, ...) void vprof_check_##name(struct vprof_check *check);
VPROF_RULES(X)
#undef X

/* Each adds a finding, which the rule may go on to fill in. The ceiling is a sum over the summary's
 * counted frames.
 */
struct vprof_finding *vprof_found(struct vprof_check *check, const char *evidence, const char *fix);
struct vprof_finding *vprof_found_cost(struct vprof_check *check, uint64_t ceiling_ns,
                                       const char *evidence, const char *fix);

/* Each gives a text that lasts. The first frees the one that it is given. */
const char *vprof_keep(char *text);
const char *vprof_sentence(const char *format, ...) G_GNUC_PRINTF(1, 2);

static inline bool
vprof_has_transport(const struct vprof_recorded_context *context, const char *name)
{
   return !g_strcmp0(vprof_side_info(&context->guest, "transport"), name);
}

/* Whether `sync` is the limit, and this part of the counted frames' waits is most of it. */
static inline bool
vprof_explains_sync(const struct vprof_summary *summary, uint64_t part_ns)
{
   return summary->limit == VPROF_LIMIT_SYNC &&
          part_ns > summary->counted.total.shares_ns[VPROF_LIMIT_SYNC] / 2;
}

/* If slow fences are most of the limit, by how much each makes the guest late. Otherwise 0. */
static inline uint64_t
vprof_slow_fence_ns(const struct vprof_summary *summary)
{
   const struct vprof_metrics *waits = &summary->counted.total;
   uint64_t latency_ns = waits->fence_ns / MAX(waits->late_fences, 1);
   bool slow = summary->context->has_device && latency_ns >= 500 * VPROF_US;

   return slow && vprof_explains_sync(summary, waits->fence_ns) ? latency_ns : 0;
}

#endif

/* SPDX-License-Identifier: MIT */

/* What a rule is given, and how it answers. */

#ifndef VPROF_RULE_H
#define VPROF_RULE_H

#include <inttypes.h>

#include "findings.h"
#include "util/text.h"

#define VPROF_SLOW_FENCE_NS (500 * VPROF_US)

struct vprof_check {
   const struct vprof_profile *profile;
   const struct vprof_recorded_context *context;
   const struct vprof_summary *summary; /* NULL for a caveat */

   const struct vprof_rule *rule;
   GArray *findings;
};

#define X(name, ...)                                   \
   void vprof_check_##name(struct vprof_check *check); \
   extern const struct vprof_rule_page vprof_page_##name;
VPROF_RULES(X)
#undef X

/* Each adds a finding, which the rule may go on to fill in. The ceiling is a sum over the summary's
 * counted frames. A fix of NULL stands for the page's.
 */
struct vprof_finding *vprof_found(struct vprof_check *check, const char *evidence, const char *fix);
struct vprof_finding *vprof_found_cost(struct vprof_check *check, uint64_t ceiling_ns,
                                       const char *evidence, const char *fix);

/* The parts of a slow path's cost that its fix does away with. */
enum vprof_saves {
   VPROF_SAVES_GUEST = 1 << 0,
   VPROF_SAVES_HOST = 1 << 1,  /* and the GPU's */
   VPROF_SAVES_WAITS = 1 << 2, /* with the fixed cost of the submits that they force */
   VPROF_SAVES_ALL = VPROF_SAVES_GUEST | VPROF_SAVES_HOST | VPROF_SAVES_WAITS,
   VPROF_SAVES_AT_MOST = 1 << 3,    /* how much of that is not known, so the gain is a ceiling */
   VPROF_SAVES_NO_LATENCY = 1 << 4, /* the waits get shorter, but each stays a round trip */
};

struct vprof_slow_path_rule {
   enum vprof_slow_path path;
   const char *noun; /* for what is counted, in the singular */
   unsigned saves;
   unsigned least_count; /* in a frame that takes it */
   bool may_be_rare;     /* otherwise it must recur, and not be a part of loading */
   const char *gl_calls; /* a regex for those whose time in the front end is part of it, or NULL */
   const struct vprof_slow_cost
      *less; /* what one of those counted would cost all the same, or NULL */
};

/* Adds the finding of a slow path, with its evidence, site and gain; or returns NULL. */
struct vprof_finding *vprof_found_slow_path(struct vprof_check *check,
                                            const struct vprof_slow_path_rule *rule);

/* What reading the side's clock takes, if that is slow. Otherwise 0. */
static inline uint64_t
vprof_slow_clock_ns(const struct vprof_side *side)
{
   uint64_t cost_ns = vprof_side_number(side, "clock_read_ns");

   return cost_ns != VPROF_NONE && cost_ns >= 300 ? cost_ns : 0;
}

/* Each gives a text that lasts. The first frees the one that it is given. */
const char *vprof_keep(char *text);
const char *vprof_sentence(const char *format, ...) G_GNUC_PRINTF(1, 2);

static inline bool
vprof_has_transport(const struct vprof_recorded_context *context, const char *name)
{
   return !g_strcmp0(vprof_side_info(&context->guest, "transport"), name);
}

static inline bool
vprof_is_over_vtest(const struct vprof_recorded_context *context)
{
   return vprof_has_transport(context, "vtest") || vprof_side_number(&context->host, "vtest") == 1;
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
   bool slow = summary->context->has_device && latency_ns >= VPROF_SLOW_FENCE_NS;

   return slow && vprof_explains_sync(summary, waits->fence_ns) ? latency_ns : 0;
}

#endif

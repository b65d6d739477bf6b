/* SPDX-License-Identifier: MIT */

/* What a report has to say beyond its numbers: why frames are slow, and what to distrust.
 *
 * Each rule is a row here and a function in the file of its name. It looks at
 * a context, and adds what it finds as data. The rules know nothing of each
 * other, and nothing of how a finding is shown.
 */

#ifndef VPROF_FINDINGS_H
#define VPROF_FINDINGS_H

#include "analysis/summary.h"

enum vprof_rule_kind {
   VPROF_RULE_ADVICE, /* why frames are slow; only these need a summary */
   VPROF_RULE_CAVEAT, /* the numbers mean less than they seem to */
};

/* Who can act on a finding. */
enum vprof_who {
   VPROF_WHO_AUTHOR, /* of the program, who is also taken to have made the capture */
   VPROF_WHO_ADMIN,  /* of the VM and its host */
   VPROF_WHO_DRIVER,
};

/* X(file, id, KIND, WHO, title). The first advice is the one shown, so the specific go first. */
#define VPROF_RULES(X)                                                                           \
   X(no_frames, "no-frames", ADVICE, AUTHOR, "There is no frame to time")                        \
   X(no_guest, "no-guest", ADVICE, AUTHOR, "The guest's waits were not recorded")                \
   X(runs_ahead, "runs-ahead", ADVICE, AUTHOR, "The program never waits for its frames")         \
   X(capped, "capped", ADVICE, AUTHOR, "Vsync or a limiter sets the pace")                       \
   X(elsewhere, "elsewhere", ADVICE, AUTHOR, "It waits for another thread or context")           \
   X(phases, "phases", ADVICE, AUTHOR, "Parts of the run have different limits")                 \
   X(hitches, "hitches", ADVICE, AUTHOR, "Much of the time goes on a few long frames")           \
   X(small_draws, "small-draws", ADVICE, AUTHOR, "Many draws keep the host's CPU busy")          \
   X(transfer_wait, "transfer-wait", ADVICE, AUTHOR, "A transfer waits for earlier work")        \
   X(software_host, "software-host", ADVICE, ADMIN, "The host renders in software")              \
   X(present_copy, "present-copy", ADVICE, ADMIN, "Each frame is copied to be shown")            \
   X(slow_submits, "slow-submits", ADVICE, AUTHOR, "Submits are slow in the guest's kernel")     \
   X(busy_neighbour, "busy-neighbour", ADVICE, ADMIN, "Other contexts hold the host")            \
   X(gpu_queue, "gpu-queue", ADVICE, ADMIN, "Work waits its turn on the GPU")                    \
   X(queueing, "queueing", ADVICE, ADMIN, "The host takes submits up late")                      \
   X(fence_polling, "fence-polling", ADVICE, ADMIN, "The VMM polls fences")                      \
   X(late_waking, "late-waking", ADVICE, ADMIN, "The guest wakes late")                          \
   X(cpu_hotspot, "cpu-hotspot", ADVICE, AUTHOR, "One function or GL call has much of the CPU")  \
   X(limit, "limit", ADVICE, AUTHOR, "The largest share of the critical path")                   \
   X(one_sided, "one-sided", CAVEAT, ADMIN, "The two sides were not joined")                     \
   X(vm, "vm", CAVEAT, ADMIN, "The VM distorts or hides times")                                  \
   X(gpu_timer, "gpu-timer", CAVEAT, AUTHOR, "GPU times are missing or wrong")                   \
   X(host_driver, "host-driver", CAVEAT, ADMIN, "The host's driver blurs the times")             \
   X(stubbed, "stubbed", CAVEAT, AUTHOR, "Stages were stubbed")                                  \
   X(recording, "recording", CAVEAT, AUTHOR, "The way of recording leaves things out")           \
   X(cpu_sampling, "cpu-sampling", CAVEAT, ADMIN, "CPU samples are missing")                     \
   X(incomplete, "incomplete", CAVEAT, AUTHOR, "The input is cut short, damaged or lacks times") \
   X(slow_clock, "slow-clock", CAVEAT, ADMIN, "The clock is slow to read")

/* Its texts last as long as the command. */
struct vprof_finding {
   const char *id, *title;
   enum vprof_who who;

   uint64_t gain_ns; /* in a frame, or VPROF_NONE */
   enum vprof_gain_kind {
      VPROF_GAIN_CEILING,  /* all the time that goes on the cause */
      VPROF_GAIN_MODELLED, /* the part of it on the critical path */
      VPROF_GAIN_MEASURED, /* by an experiment, which also gives the bounds */
   } gain_kind;
   uint64_t low_ns, high_ns;

   /* Each may be NULL. */
   const char *headline;       /* what limits the frame, or why that cannot be said */
   const char *remark;         /* a sentence to follow whichever headline is shown */
   const char *evidence, *fix; /* sentences */
   const char *site;           /* in the program */
};

/* Returns an array of what the rules of advice find, in their order. */
GArray *vprof_findings(const struct vprof_summary *summary);

/* The first headline among those with every remark, and the first evidence and fix, or NULL. */
struct vprof_verdict {
   const char *headline, *advice;
};

struct vprof_verdict vprof_verdict(const struct vprof_summary *summary);

/* The texts of a context's caveats. This does not walk it. */
GPtrArray *vprof_caveats(const struct vprof_profile *profile,
                         const struct vprof_recorded_context *context);

/* Rules lend these words to commands that have no summary. The first is NULL without a limit. */
char *vprof_limit_sentence(const struct vprof_metrics *metrics, enum vprof_limit limit);
char *vprof_host_sentence(uint64_t frame_ns, uint64_t cpu_ns, uint64_t gpu_ns);
/* For a side that nobody asked to have sampled. Otherwise NULL. */
const char *vprof_how_to_sample(const struct vprof_recorded_context *context,
                                enum vprof_cpu_side side);
char *vprof_suggest_boundary(const struct vprof_recorded_context *context);

#endif

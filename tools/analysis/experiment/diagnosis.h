/* SPDX-License-Identifier: MIT */

/* Names the bottleneck, from what a ladder of stubs saves.
 *
 * Each stub on the ladder is added to those above it, so the step between two
 * is one stage's cost. What is left at the bottom is split by the frame budget.
 * The largest part is the verdict, if its lead over every other is beyond noise.
 *
 * Otherwise the result is inconclusive, for a reason in enum vprof_doubt. With tessellation or a
 * geometry shader one primitive may be all the work, so `vertex` then takes the draws' fixed cost
 * too. Work behind a discard or a depth write survives the fragment stub, so one more arm removes
 * it, and it counts as `fragment`.
 */

#ifndef VPROF_DIAGNOSIS_H
#define VPROF_DIAGNOSIS_H

#include "analysis/findings/findings.h"
#include "rounds.h"

enum vprof_arm {
   VPROF_ARM_BASE,
   VPROF_ARM_PLACEBO,
#define X(name, ...) VPROF_ARM_##name,
   VPROF_STUBS(X)
#undef X
   VPROF_ARM_COVERAGE, /* from here on they have no row */
   VPROF_ARM_TWICE,
   VPROF_ARM_COUNTING,
   VPROF_ARM_FIRST_FIX,
   VPROF_ARM_COUNT = VPROF_ARM_FIRST_FIX + VPROF_FIX_COUNT,
};

_Static_assert(VPROF_ARM_COUNT <= VPROF_MAX_ARMS, "a plan has no room for this stub's arm");

extern const uint32_t vprof_diagnosis_arms[VPROF_ARM_COUNT], vprof_diagnosis_order[VPROF_ARM_COUNT];

/* X(NAME, word). They are disjoint, but for the last four: the first three of those are within
 * fragment, vertex and app, and overdraw is fragment and raster together.
 */
#define VPROF_PARTS(X)           \
   X(COMPILE, "compile")         \
   X(UPLOAD, "upload")           \
   X(READBACK, "readback")       \
   X(FRAGMENT, "fragment")       \
   X(RASTER, "raster")           \
   X(VERTEX, "vertex")           \
   X(DRAW_CALLS, "draw-calls")   \
   X(APP, "app")                 \
   X(IDLE, "idle")               \
   X(SYNC, "sync")               \
   X(PRESENT, "present")         \
   X(MULTISAMPLE, "multisample") \
   X(BLIT, "blit")               \
   X(COMPUTE, "compute")         \
   X(STATE, "state")             \
   X(OTHER, "other")             \
   X(TEXTURE, "texture")         \
   X(LIGHTS, "lights")           \
   X(FRONTEND, "frontend")       \
   X(OVERDRAW, "overdraw")

enum vprof_frame_part {
#define X(name, word) VPROF_PART_##name,
   VPROF_PARTS(X)
#undef X
   VPROF_PART_COUNT,
   VPROF_DISJOINT_PARTS = VPROF_PART_TEXTURE,
};

extern const char *const vprof_frame_part_words[VPROF_PART_COUNT];

/* The narrower part inside this one, or VPROF_PART_COUNT. */
static inline enum vprof_frame_part
vprof_frame_part_within(enum vprof_frame_part part)
{
   if (part == VPROF_PART_FRAGMENT)
      return VPROF_PART_TEXTURE;
   if (part == VPROF_PART_APP)
      return VPROF_PART_FRONTEND;
   return part == VPROF_PART_VERTEX ? VPROF_PART_LIGHTS : VPROF_PART_COUNT;
}

/* Why no part is the verdict. */
enum vprof_doubt {
   VPROF_DOUBT_NONE,
   VPROF_DOUBT_TOO_SHORT,
   VPROF_DOUBT_LIMITER,
   VPROF_DOUBT_TIE,             /* with the rival */
   VPROF_DOUBT_EXPENSIVE_DRAWS, /* too few draws for their cost to be a fixed one */
   VPROF_DOUBT_UNSTUBBED,       /* the largest part is `other` */
};

struct vprof_diagnosis {
   enum vprof_doubt doubt;
   enum vprof_frame_part largest, rival;
   bool settled; /* more rounds would hardly change it */
   bool capped;  /* a limiter holds back the stubbed frames */

   struct vprof_estimate frame_ns;
   double quick_frame_ns, slow_frame_ns; /* of the rounds a tenth from each end */
   double draws;                         /* in an unstubbed frame */
   double overdraw;                      /* how often a pixel of a target is drawn, or NAN */
   bool splits_rest;                     /* the host has said what is left when nothing is drawn */
   bool software;
   bool host_only;       /* so that `app` is all of the guest's time, and `draws` only the host's */
   bool switching_costs; /* most of what draws cost comes of the changes of state between them */
   bool coverage_costs;  /* much fragment work decides discard or depth */
   bool amplifying_costs; /* one primitive of a draw has much tessellation or geometry work */
   bool host_stubs;       /* the host heeded host-draws */

   /* As shares of the frame. */
   struct vprof_estimate savings[VPROF_ARM_COUNT];
   struct vprof_estimate parts[VPROF_PART_COUNT];
   uint32_t with_no_stub; /* a bit for each part that was taken from unstubbed frames */
};

static inline bool
vprof_diagnosis_is_inconclusive(const struct vprof_diagnosis *diagnosis)
{
   return diagnosis->doubt && diagnosis->doubt != VPROF_DOUBT_LIMITER;
}

/* What a program does slowly, with the gains that the experiment measured. Returns an array. */
GArray *vprof_diagnosis_findings(const struct vprof_diagnosis *diagnosis,
                                 const struct vprof_evidence *evidence,
                                 const struct vprof_recorded_context *context);

/* A struct vprof_runner's `analyse`, whose data is a diagnosis. */
struct vprof_answer vprof_diagnosis_analyse(void *data, const struct vprof_evidence *evidence);

#endif

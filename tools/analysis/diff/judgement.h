/* SPDX-License-Identifier: MIT */

/* Whether the program became slower, or only the machine.
 *
 * Runs that follow one another share the machine's state, so a neighbour who stays for all of one
 * side's runs leaves no spread to show for it. Frame times count only for as much as the machine
 * cannot explain. CPU time and counts, which others' work does not add to, speak for the rest.
 */

#ifndef VPROF_JUDGEMENT_H
#define VPROF_JUDGEMENT_H

#include "change.h"

/* What the gate's verdict rests on. */
enum vprof_basis {
   VPROF_BASIS_NONE,
   /* It passes, though the mean frame is above the limit. */
   VPROF_BASIS_SCATTER,
   VPROF_BASIS_NOISE,
   VPROF_BASIS_MACHINE,
   /* It fails. */
   VPROF_BASIS_ENDING,
   VPROF_BASIS_FRAME_TIME,
   VPROF_BASIS_CPU_TIME,
   VPROF_BASIS_COUNTS,
   VPROF_BASIS_GATE, /* of another figure: see gates.h */
   VPROF_BASIS_COUNT,
};

/* Of what a frame needs. */
enum vprof_need {
   VPROF_NEED_GUEST,
   VPROF_NEED_HOST,
   VPROF_NEED_SLEEP,
   VPROF_NEED_GPU,
   VPROF_NEED_COUNT,
};

/* Figures that are not known are NAN. */
struct vprof_judgement {
   struct vprof_change frame; /* its `metric` is NULL if a side has no timed frame */
   bool repeated;             /* both sides have several runs */
   double taken[VPROF_AGES];  /* the share of the machine that other work took */
   double slowness;           /* of the new's processor at its best, over the old's */
   double cpu_ns[VPROF_AGES]; /* the least for a mean frame, with its sleep and a real GPU's time */
   bool machine_explains;     /* the change of the mean frame */

   double percent; /* the limit */
   enum vprof_basis basis;
   enum vprof_need part;    /* that grew most */
   enum vprof_metric grown; /* for VPROF_BASIS_COUNTS */
};

/* A context of the run that ended worst. */
const struct vprof_recorded_context *vprof_runs_worst(const struct vprof_runs *runs);

/* The time that the host needed for its fixed loop, or NAN. */
double vprof_mean_reference_ns(const struct vprof_run *runs, unsigned count);
/* How many times as much of the machine the others had as this run; at least 1. */
double vprof_busier_by(const struct vprof_run *run, const struct vprof_runs *others);
/* How much longer code may take on a processor that the reference loop found this much slower. */
double vprof_slowness_allowance(double slowness);

/* The limit may be NAN. If it or any other figure is gated, a bad ending fails. */
struct vprof_judgement vprof_judge(const struct vprof_comparison *comparison, double percent,
                                   bool gated);

static inline bool
vprof_judgement_fails(const struct vprof_judgement *judgement)
{
   return judgement->basis >= VPROF_BASIS_ENDING;
}

#endif

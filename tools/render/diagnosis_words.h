/* SPDX-License-Identifier: MIT */

/* Puts a diagnosis into words. */

#ifndef VPROF_DIAGNOSIS_WORDS_H
#define VPROF_DIAGNOSIS_WORDS_H

#include "experiment_output.h"

struct vprof_diagnosis_words {
   const char *verdict; /* a part's word, or "inconclusive" */
   char *sentence;      /* the verdict, or the reason why there is none */
   const char *advice;  /* or NULL */
   GPtrArray *notes;
};

void vprof_diagnosis_words_init(struct vprof_diagnosis_words *words,
                                const struct vprof_diagnosis *diagnosis,
                                const struct vprof_runner *runner);
void vprof_diagnosis_words_finish(struct vprof_diagnosis_words *words);

/* The stub that an arm adds, or "placebo". */
const char *vprof_arm_word(enum vprof_arm arm);
/* Why the stub has nothing to remove, or NULL. */
const char *vprof_arm_excuse(enum vprof_arm arm, const struct vprof_diagnosis *diagnosis,
                             const struct vprof_runner *runner);

/* What a part is, as in "fragment shading". */
const char *vprof_frame_part_subject(enum vprof_frame_part part,
                                     const struct vprof_diagnosis *diagnosis);

#endif

/* SPDX-License-Identifier: MIT */

/* Puts the result of `compare` into sentences. */

#ifndef VPROF_COMPARE_WORDS_H
#define VPROF_COMPARE_WORDS_H

#include "run/compare/schedule.h"

struct vprof_compare_words {
   const char *verdict; /* on the second variant */
   char *sentence;
   char *advice; /* or NULL */
   GPtrArray *notes;
};

typedef struct vprof_compare_words vprof_compare_words;

void vprof_compare_words_init(struct vprof_compare_words *words,
                              const struct vprof_schedule *schedule);
void vprof_compare_words_finish(struct vprof_compare_words *words);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(vprof_compare_words, vprof_compare_words_finish)

/* As in "VirGL over vtest, with LP_NUM_THREADS=1". */
char *vprof_variant_description(const struct vprof_variant *variant);

#endif

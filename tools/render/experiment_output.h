/* SPDX-License-Identifier: MIT */

/* Writes the results of `diagnose` and `shaders`. */

#ifndef VPROF_EXPERIMENT_OUTPUT_H
#define VPROF_EXPERIMENT_OUTPUT_H

#include "analysis/experiment/diagnosis.h"
#include "analysis/experiment/shader_costs.h"
#include "run/experiment/runner.h"
#include "util/format.h"

/* The runner's data are a diagnosis for the first, and shader costs for the others. */
void vprof_diagnosis_write(FILE *out, const struct vprof_runner *runner, enum vprof_format format);
/* `top` is VPROF_NONE for the default. */
void vprof_shader_costs_write(FILE *out, const struct vprof_runner *runner,
                              enum vprof_format format, uint64_t top);
/* Fails, with the reason, if there is no ranking to write. */
bool vprof_shader_costs_check(const struct vprof_runner *runner, GError **error);

/* By enum vprof_runner_ending. */
extern const struct vprof_ending_words {
   const char *word;
   const char *phrase;
} vprof_ending_words[];

/* Rounded, or VPROF_SIGNED_NONE for NAN. */
int64_t vprof_whole_ns(double ns);

/* How the experiment went. The notes are strings. */
void vprof_runner_write(FILE *out, const struct vprof_runner *runner, const GPtrArray *notes);
void vprof_runner_put_json(json_t *object, const struct vprof_runner *runner,
                           const GPtrArray *notes);

/* Adds sentences on what sets the run apart from the program's own. It must have a context. */
void vprof_runner_add_notes(const struct vprof_runner *runner, GPtrArray *notes);
/* Says why there were too few rounds, and what to do about it. */
char *vprof_runner_shortfall(const struct vprof_runner *runner);

#endif

/* SPDX-License-Identifier: MIT */

/* Writes the results of `diagnose` and `shaders`. */

#ifndef VPROF_EXPERIMENT_OUTPUT_H
#define VPROF_EXPERIMENT_OUTPUT_H

#include "analysis/experiment/diagnosis.h"
#include "analysis/experiment/shader_costs.h"
#include "run/experiment/runner.h"

/* In diagnosis_output.c. */
void vprof_diagnosis_write(FILE *out, const struct vprof_diagnosis *diagnosis,
                           const struct vprof_runner *trial, enum vprof_format format);
/* In shaders_output.c. `top` is VPROF_NONE for the default. */
void vprof_shader_costs_write(FILE *out, const struct vprof_shader_costs *costs,
                              const struct vprof_runner *trial, enum vprof_format format,
                              uint64_t top);

/* In trial_output.c: how the experiment went. The notes are strings. */
void vprof_runner_write(FILE *out, const struct vprof_runner *trial, const GPtrArray *notes);
void vprof_runner_put_json(json_t *object, const struct vprof_runner *trial,
                           const GPtrArray *notes);

#endif

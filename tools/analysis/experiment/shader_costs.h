/* SPDX-License-Identifier: MIT */

/* Splits each program's GPU time by stage, from its draws' times under a ladder of stubs. */

#ifndef VPROF_SHADER_COSTS_H
#define VPROF_SHADER_COSTS_H

#include "rounds.h"

#define VPROF_SHADER_ARM_COUNT 5

extern const uint32_t vprof_shader_arms[VPROF_SHADER_ARM_COUNT],
   vprof_shader_order[VPROF_SHADER_ARM_COUNT];

/* A cost is VPROF_BELOW_NOISE if it cannot be told from zero, and VPROF_NONE if not measured. */
struct vprof_shader_cost {
   const char *shader;
   const char *stage;
   struct vprof_program program;
   uint64_t draws;
   uint64_t total_ns, low_ns, high_ns;
   uint64_t per_draw_ns, per_frame_ns;
   uint64_t significant;
   uint64_t rounds;
   const char *note;
   const char *description; /* its label, or what else tells it apart; or NULL */
   const char *target;      /* of its last draw, or NULL */
};

struct vprof_shader_costs {
   GArray *rows;
   uint64_t frames; /* that the draws were counted in */
   double left_ns;  /* of draws, with every stage stubbed */
   uint64_t samples_invalid;
   unsigned rounds;                                /* of the program that has most */
   const struct vprof_shader_cost *most_expensive; /* or NULL */
   const struct vprof_shader_cost *rival; /* the largest that cannot be told from it, or NULL */
   uint64_t total_ns;                     /* of the significant rows */
   bool timed;                            /* some draw had a GPU time */
};
typedef struct vprof_shader_costs vprof_shader_costs;

/* A struct vprof_runner's `analyse`, whose data are costs that start as zeros. */
struct vprof_answer vprof_shader_costs_analyse(void *data, const struct vprof_evidence *evidence);
void vprof_shader_costs_finish(struct vprof_shader_costs *costs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(vprof_shader_costs, vprof_shader_costs_finish)

#endif

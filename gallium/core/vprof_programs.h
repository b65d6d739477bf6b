/* SPDX-License-Identifier: MIT */

/* How a GL program is identified: by its number, and by a hash of its sources.
 *
 * Both come from the GL context, since a shader's own name is stale after a cache hit.
 */

#ifndef VPROF_PROGRAMS_H
#define VPROF_PROGRAMS_H

#include <stdint.h>

struct gl_context;
struct gl_program;
struct gl_shader_program;

/* The current stage whose Id is the program's name. NULL until Mesa has chosen any. */
const struct gl_program *vprof_program_naming_stage(const struct gl_context *gl);
/* The number of the stage's program, which in a replay is the trace's. 0 is fixed function. */
uint64_t vprof_program_number(const struct gl_context *gl, const struct gl_program *stage);
uint64_t vprof_program_hash(const struct gl_shader_program *program);

#endif

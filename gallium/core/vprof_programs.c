/* SPDX-License-Identifier: MIT */

#include "vprof_programs.h"

#include "compiler/nir/nir.h"
#include "main/mtypes.h"
#include "main/shader_types.h"

#include "vprof_trace_names.h"

/* With separate programs, or one stage fixed, the fragment stage's name stands for all. */
const struct gl_program *
vprof_program_naming_stage(const struct gl_context *gl)
{
   const struct gl_program *vertex = gl->VertexProgram._Current;
   const struct gl_program *fragment = gl->FragmentProgram._Current;

   return fragment && (fragment->Id || !vertex) ? fragment : vertex;
}

uint64_t
vprof_program_number(const struct gl_context *gl, const struct gl_program *stage)
{
   if (!stage)
      return 0;
   return vprof_trace_name(
      stage->shader_program ? &gl->Shared->ShaderObjects : &gl->Shared->Programs, stage->Id);
}

uint64_t
vprof_program_hash(const struct gl_shader_program *program)
{
   uint64_t hash = 0;

   for (unsigned i = 0; i < MESA_SHADER_STAGES; i++) {
      const struct gl_linked_shader *linked = program->_LinkedShaders[i];
      uint64_t stage_hash;

      if (!linked || !linked->Program)
         continue;
      memcpy(&stage_hash, linked->Program->info.source_blake3, sizeof(stage_hash));
      /* In mid-link, the later stages still have it only in their NIR. */
      if (!stage_hash && linked->Program->nir)
         memcpy(&stage_hash, linked->Program->nir->info.source_blake3, sizeof(stage_hash));
      hash = hash * 31 + stage_hash;
   }
   return hash;
}

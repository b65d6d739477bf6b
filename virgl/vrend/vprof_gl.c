/* SPDX-License-Identifier: MIT */

#include "vprof_gl.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define MAX_ERRORS 16

struct vprof_gl vprof_gl;

static const char *const software_renderers[] = {"llvmpipe", "softpipe", "SwiftShader", NULL};

/* These bin a whole pass before drawing any of it; the self-test would only delay the VMM. */
static const char *const tiled_renderers[] = {"llvmpipe", "Mali",  "Adreno", "PowerVR",
                                              "V3D",      "Apple", NULL};

static bool
renderer_among(const char *const *names)
{
   for (; *names; names++) {
      if (strstr(vprof_gl.renderer, *names))
         return true;
   }
   return false;
}

/* Freedreno names most of its GPUs by number alone: FD618. */
static bool
is_known_tiler(void)
{
   return renderer_among(tiled_renderers) ||
          (!strncmp(vprof_gl.renderer, "FD", 2) && isdigit((unsigned char)vprof_gl.renderer[2]));
}

static bool
no_error(void)
{
   unsigned errors = 0;

   while (errors < MAX_ERRORS && glGetError() != GL_NO_ERROR)
      errors++;
   return !errors;
}

static void
copy_string(char *out, size_t size, GLenum name)
{
   const GLubyte *text = glGetString(name);

   snprintf(out, size, "%s", text ? (const char *)text : "unknown");
}

static void
probe_timestamps(void)
{
   bool desktop = epoxy_is_desktop_gl();
   GLint bits = 0, disjoint;
   GLint64 now;
   GLuint query;

   if (desktop ? epoxy_gl_version() < 33 && !epoxy_has_gl_extension("GL_ARB_timer_query")
               : !epoxy_has_gl_extension("GL_EXT_disjoint_timer_query"))
      return;

   glGetQueryiv(GL_TIMESTAMP, GL_QUERY_COUNTER_BITS, &bits);
   if (!no_error() || bits <= 0)
      return;

   glGenQueries(1, &query);
   glQueryCounter(query, GL_TIMESTAMP);
   glDeleteQueries(1, &query);
   glGetInteger64v(GL_TIMESTAMP, &now);
   if (!desktop)
      glGetIntegerv(GL_GPU_DISJOINT_EXT, &disjoint);

   if (no_error()) {
      vprof_gl.timestamp_bits = bits < 64 ? (unsigned)bits : 64;
      vprof_gl.reports_disjoint = !desktop;
   }
}

static bool
has_query(GLenum target)
{
   GLint current;

   glGetQueryiv(target, GL_CURRENT_QUERY, &current);
   return no_error();
}

static void
probe_counters(void)
{
   static const GLenum occlusion[] = {GL_SAMPLES_PASSED, GL_ANY_SAMPLES_PASSED,
                                      GL_ANY_SAMPLES_PASSED_CONSERVATIVE};

   if (!epoxy_is_desktop_gl())
      return;

   vprof_gl.counts_geometry = epoxy_has_gl_extension("GL_ARB_pipeline_statistics_query") &&
                              has_query(GL_VERTICES_SUBMITTED_ARB) &&
                              has_query(GL_PRIMITIVES_SUBMITTED_ARB);
   vprof_gl.counts_pixels = has_query(GL_SAMPLES_PASSED);
   for (unsigned i = 0; i < sizeof(occlusion) / sizeof(occlusion[0]); i++) {
      if (has_query(occlusion[i]))
         vprof_gl.occlusion_targets[vprof_gl.occlusion_target_count++] = occlusion[i];
   }
}

void
vprof_gl_probe(void)
{
   if (vprof_gl.renderer[0])
      return;

   copy_string(vprof_gl.renderer, sizeof(vprof_gl.renderer), GL_RENDERER);
   copy_string(vprof_gl.version, sizeof(vprof_gl.version), GL_VERSION);
   vprof_gl.software = renderer_among(software_renderers);

   no_error();
   probe_timestamps();
   probe_counters();
   vprof_gl.immediate = vprof_gl.timestamp_bits && !is_known_tiler() && vprof_self_test();
}

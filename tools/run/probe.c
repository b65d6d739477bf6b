/* SPDX-License-Identifier: MIT */

/* The smallest GL program that gives the GPU work, for `virglprof doctor` to profile. */

#include <stdio.h>

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES2/gl2.h>

#define FRAMES 5

static int
fail(const char *step)
{
   fprintf(stderr, "%s failed with EGL error 0x%x\n", step, (unsigned)eglGetError());
   return 1;
}

int
main(void)
{
   static const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE,
                                   EGL_OPENGL_ES2_BIT, EGL_NONE};
   static const EGLint size[] = {EGL_WIDTH, 256, EGL_HEIGHT, 256, EGL_NONE};
   static const EGLint version[] = {EGL_CONTEXT_CLIENT_VERSION, 2, EGL_NONE};
   EGLDisplay display =
      eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
   EGLConfig config;
   EGLint count;

   if (!eglInitialize(display, NULL, NULL))
      return fail("eglInitialize");
   if (!eglChooseConfig(display, wanted, &config, 1, &count) || !count)
      return fail("eglChooseConfig");

   EGLSurface surface = eglCreatePbufferSurface(display, config, size);
   if (!eglMakeCurrent(display, surface, surface,
                       eglCreateContext(display, config, EGL_NO_CONTEXT, version)))
      return fail("eglMakeCurrent");

   for (int i = 0; i < FRAMES; i++) {
      glClear(GL_COLOR_BUFFER_BIT);
      glFinish();
   }
   return 0;
}

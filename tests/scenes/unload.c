/* SPDX-License-Identifier: MIT */

/* Loads EGL, clears ten frames and unloads it, three times over, as a program does with a plug-in.
 * It links no GL itself, and prints how often Mesa really left its memory.
 */

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES2/gl2.h>

#define EGL(name) ((__typeof__(name) *)dlsym(library, #name))
#define GL(name)  ((__typeof__(name) *)EGL(eglGetProcAddress)(#name))

static bool
draw(void *library)
{
   EGLDisplay display = EGL(eglGetPlatformDisplay)(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
   EGLContext context =
      EGL(eglInitialize)(display, NULL, NULL)
         ? EGL(eglCreateContext)(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT,
                                 (EGLint[]){EGL_CONTEXT_MAJOR_VERSION, 2, EGL_NONE})
         : EGL_NO_CONTEXT;

   if (!context || !EGL(eglMakeCurrent)(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context))
      return false;
   for (int frame = 0; frame < 10; frame++) {
      GL(glClear)(GL_COLOR_BUFFER_BIT);
      GL(glFinish)();
   }
   return EGL(eglMakeCurrent)(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT) &&
          EGL(eglTerminate)(display) && EGL(eglReleaseThread)();
}

static bool
has_mesa(void)
{
   FILE *maps = fopen("/proc/self/maps", "r");
   char line[4096];
   bool found = false;

   while (maps && fgets(line, sizeof(line), maps))
      found |= strstr(line, "libgallium") != NULL;
   if (maps)
      fclose(maps);
   return found;
}

int
main(void)
{
   int unloads = 0;

   for (int round = 0; round < 3; round++) {
      void *library = dlopen("libEGL.so.1", RTLD_NOW);

      if (!library || !draw(library) || dlclose(library))
         return 1;
      unloads += !has_mesa();
      /* A thread that was left behind would wake in code that is gone. */
      usleep(100 * 1000);
   }

   /* And so would a fork handler. */
   if (!fork())
      _exit(0);
   printf("{\"unloads\": %d}\n", unloads);
   return 0;
}

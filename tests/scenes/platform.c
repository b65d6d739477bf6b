/* SPDX-License-Identifier: MIT */

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "scene.h"

#include <epoxy/egl.h>
#include <epoxy/glx.h>

struct surface {
   Window window;
   GLXContext glx;
   EGLContext egl;
   EGLSurface egl_surface;
};

static Display *x11;
static EGLDisplay egl;

static bool
on(const char *platform)
{
   return !strcmp(options.platform, platform);
}

static void
connect_display(void)
{
   XInitThreads();
   x11 = on("offscreen") ? NULL : XOpenDisplay(NULL);
   if (!on("offscreen") && !x11)
      fail("XOpenDisplay");
   if (on("glx"))
      return;

   egl = eglGetPlatformDisplayEXT(x11 ? EGL_PLATFORM_X11_KHR : EGL_PLATFORM_SURFACELESS_MESA, x11,
                                  NULL);
   if (!eglInitialize(egl, NULL, NULL))
      fail("eglInitialize");
}

static Window
create_window(VisualID id)
{
   int count;
   XVisualInfo *visual = XGetVisualInfo(x11, VisualIDMask, &(XVisualInfo){.visualid = id}, &count);
   XSetWindowAttributes attributes = {
      .colormap = XCreateColormap(x11, DefaultRootWindow(x11), visual->visual, AllocNone)};
   Window window =
      XCreateWindow(x11, DefaultRootWindow(x11), 0, 0, options.size, options.size, 0, visual->depth,
                    InputOutput, visual->visual, CWColormap | CWBorderPixel, &attributes);

   XFree(visual);
   XMapWindow(x11, window);
   XSync(x11, False);
   return window;
}

static void
create_glx(struct surface *surface, const struct surface *other)
{
   int wanted[] = {GLX_RGBA, GLX_DOUBLEBUFFER, GLX_RED_SIZE, 8, GLX_DEPTH_SIZE, 16, None};
   XVisualInfo *visual = glXChooseVisual(x11, DefaultScreen(x11), wanted);

   if (!visual)
      fail("glXChooseVisual");
   surface->window = create_window(visual->visualid);
   surface->glx = glXCreateContext(x11, visual, other ? other->glx : NULL, True);
   XFree(visual);
}

static void
create_egl(struct surface *surface, const struct surface *other)
{
   EGLint wanted[] = {EGL_SURFACE_TYPE,
                      x11 ? EGL_WINDOW_BIT : EGL_PBUFFER_BIT,
                      EGL_RED_SIZE,
                      8,
                      EGL_DEPTH_SIZE,
                      16,
                      EGL_RENDERABLE_TYPE,
                      options.gles ? EGL_OPENGL_ES3_BIT : EGL_OPENGL_BIT,
                      EGL_NONE};
   EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, options.gles ? 3 : 2, EGL_NONE};
   EGLint size[] = {EGL_WIDTH, options.size, EGL_HEIGHT, options.size, EGL_NONE};
   EGLConfig config;
   EGLint count, visual;

   eglBindAPI(options.gles ? EGL_OPENGL_ES_API : EGL_OPENGL_API);
   if (!eglChooseConfig(egl, wanted, &config, 1, &count) || !count)
      fail("eglChooseConfig");
   surface->egl = eglCreateContext(egl, config, other ? other->egl : EGL_NO_CONTEXT, version);

   if (x11) {
      eglGetConfigAttrib(egl, config, EGL_NATIVE_VISUAL_ID, &visual);
      surface->window = create_window(visual);
      surface->egl_surface = eglCreateWindowSurface(egl, config, surface->window, NULL);
   } else {
      surface->egl_surface = eglCreatePbufferSurface(egl, config, size);
   }
}

struct surface *
surface_create(void)
{
   return surface_create_sharing(NULL);
}

struct surface *
surface_create_sharing(const struct surface *other)
{
   static pthread_once_t connected = PTHREAD_ONCE_INIT;
   struct surface *surface = calloc(1, sizeof(*surface));

   pthread_once(&connected, connect_display);
   (on("glx") ? create_glx : create_egl)(surface, other);
   surface_make_current(surface);
   bind_triangles();
   return surface;
}

void
surface_make_current(struct surface *surface)
{
   if (surface->glx
          ? !glXMakeCurrent(x11, surface->window, surface->glx)
          : !eglMakeCurrent(egl, surface->egl_surface, surface->egl_surface, surface->egl))
      fail("making the context current");
}

void
surface_end_frame(struct surface *surface)
{
   if (!strcmp(options.end, "flush"))
      glFlush();
   else if (!strcmp(options.end, "finish"))
      glFinish();
   else if (!strcmp(options.end, "readback"))
      glReadPixels(0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, (uint8_t[4]){0});
   else if (!strcmp(options.end, "marker"))
      glDebugMessageInsert(GL_DEBUG_SOURCE_APPLICATION, GL_DEBUG_TYPE_MARKER, 0,
                           GL_DEBUG_SEVERITY_NOTIFICATION, -1, "end");
   else if (surface->glx)
      glXSwapBuffers(x11, surface->window);
   else
      eglSwapBuffers(egl, surface->egl_surface);
}

void
surface_release(struct surface *surface)
{
   if (surface->glx)
      glXMakeCurrent(x11, None, NULL);
   else
      eglMakeCurrent(egl, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
}

void
surface_destroy(struct surface *surface)
{
   surface_release(surface);
   if (surface->glx) {
      glXDestroyContext(x11, surface->glx);
   } else {
      eglDestroyContext(egl, surface->egl);
      eglDestroySurface(egl, surface->egl_surface);
   }
   if (surface->window)
      XDestroyWindow(x11, surface->window);
   free(surface);
}

void
surface_disconnect(void)
{
   eglTerminate(egl);
}

void
surface_reconnect(void)
{
   connect_display();
}

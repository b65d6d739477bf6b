/* SPDX-License-Identifier: MIT */

/* The tutorial's program: fountains of sparks, with one mistake that is expensive on VirGL. */

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <EGL/egl.h>
#include <GLES3/gl3.h>
#include <X11/Xlib.h>

#define FRAMES    200
#define FOUNTAINS 60
#define SPARKS    32
#define BATCH     ((GLsizeiptr)sizeof(float) * 2 * SPARKS)
#define RING      (8 * FOUNTAINS) /* batches: enough for all the frames that can be in flight */

static void
draw_fountain(int frame, int fountain)
{
   int batch = (frame * FOUNTAINS + fountain) % RING;
   float *point = glMapBufferRange(GL_ARRAY_BUFFER, batch * BATCH, BATCH, GL_MAP_WRITE_BIT);

   for (int spark = 0; spark < SPARKS; spark++) {
      float age = fmodf((float)frame / 100 + (float)spark / SPARKS, 1);

      *point++ = 2.0f * (float)fountain / FOUNTAINS - 1 + age * sinf((float)(spark * fountain)) / 8;
      *point++ = 6 * age * (1 - age) - 1;
   }
   glUnmapBuffer(GL_ARRAY_BUFFER);
   glDrawArrays(GL_POINTS, batch * SPARKS, SPARKS);
}

static void
attach_shader(GLuint program, GLenum stage, const char *source)
{
   GLuint shader = glCreateShader(stage);

   glShaderSource(shader, 1, &source, NULL);
   glCompileShader(shader);
   glAttachShader(program, shader);
}

static void
set_up(void)
{
   GLuint program = glCreateProgram(), buffer;

   attach_shader(program, GL_VERTEX_SHADER,
                 "attribute vec4 point; void main() { gl_Position = point; gl_PointSize = 2.0; }");
   attach_shader(program, GL_FRAGMENT_SHADER, "void main() { gl_FragColor = vec4(1, 0.7, 0, 1); }");
   glBindAttribLocation(program, 0, "point");
   glLinkProgram(program);
   glUseProgram(program);

   glGenBuffers(1, &buffer);
   glBindBuffer(GL_ARRAY_BUFFER, buffer);
   glBufferData(GL_ARRAY_BUFFER, RING * BATCH, NULL, GL_STREAM_DRAW);
   glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, NULL);
   glEnableVertexAttribArray(0);
}

static EGLSurface
open_window(Display *x11, EGLDisplay display)
{
   const EGLint wanted[] = {EGL_RENDERABLE_TYPE, EGL_OPENGL_ES3_BIT, EGL_NONE};
   const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE};
   Window window = XCreateSimpleWindow(x11, DefaultRootWindow(x11), 0, 0, 320, 240, 0, 0, 0);
   EGLConfig config;
   EGLint count = 0;

   XMapWindow(x11, window);
   if (!eglInitialize(display, NULL, NULL) ||
       !eglChooseConfig(display, wanted, &config, 1, &count) || !count)
      return EGL_NO_SURFACE;

   EGLSurface surface = eglCreateWindowSurface(display, config, window, NULL);
   EGLContext context = eglCreateContext(display, config, EGL_NO_CONTEXT, version);
   return eglMakeCurrent(display, surface, surface, context) ? surface : EGL_NO_SURFACE;
}

int
main(void)
{
   Display *x11 = XOpenDisplay(NULL);
   EGLDisplay display = eglGetDisplay(x11);
   EGLSurface surface = x11 ? open_window(x11, display) : EGL_NO_SURFACE;

   if (surface == EGL_NO_SURFACE) {
      fputs("sparks: cannot open an X11 window with OpenGL ES 3\n", stderr);
      return EXIT_FAILURE;
   }
   eglSwapInterval(display, 0);
   set_up();
   for (int frame = 0; frame < FRAMES; frame++) {
      glClear(GL_COLOR_BUFFER_BIT);
      for (int fountain = 0; fountain < FOUNTAINS; fountain++)
         draw_fountain(frame, fountain);
      eglSwapBuffers(display, surface);
   }
   eglTerminate(display);
   return EXIT_SUCCESS;
}

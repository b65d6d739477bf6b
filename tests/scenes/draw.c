/* SPDX-License-Identifier: MIT */

#include <stdio.h>

#include "scene.h"

#define MAX_SOURCE 1024

static void
attach(GLuint program, GLenum stage, const char *source)
{
   GLuint shader = glCreateShader(stage);

   glShaderSource(shader, 1, &source, NULL);
   glCompileShader(shader);
   glAttachShader(program, shader);
   glDeleteShader(shader);
}

GLuint
link_program(const char *vertex_source, const char *fragment_source)
{
   GLuint program = glCreateProgram();
   GLint linked;

   attach(program, GL_VERTEX_SHADER, vertex_source);
   attach(program, GL_FRAGMENT_SHADER, fragment_source);
   glBindAttribLocation(program, 0, "position");
   glLinkProgram(program);

   glGetProgramiv(program, GL_LINK_STATUS, &linked);
   if (!linked) {
      char log[1024];
      glGetProgramInfoLog(program, sizeof(log), NULL, log);
      fail(log);
   }
   return program;
}

static void
write_source(char *source, const char *declarations, const char *body)
{
   snprintf(source, MAX_SOURCE, "%suniform vec4 u;\n%s\nvoid main() {\n%s}\n",
            options.gles ? "#version 300 es\nprecision highp float;\n" : "#version 130\n",
            declarations, body);
}

GLuint
make_program(const char *vertex_body, const char *fragment_body)
{
   char vertex[MAX_SOURCE], fragment[MAX_SOURCE];

   write_source(vertex, "in vec2 position; out vec2 p;",
                vertex_body ? vertex_body
                            : "p = position; gl_Position = vec4(position, 0.0, 1.0);");
   write_source(fragment, "in vec2 p; out vec4 color;", fragment_body);
   return link_program(vertex, fragment);
}

GLuint
make_flat_program(void)
{
   return make_program(NULL, "color = vec4(p, u.x, 1.0);");
}

GLuint
make_textured_program(void)
{
   char vertex[MAX_SOURCE], fragment[MAX_SOURCE];

   write_source(vertex, "in vec2 position; out vec2 p;",
                "p = position; gl_Position = vec4(position, 0.0, 1.0);");
   write_source(fragment, "in vec2 p; out vec4 color; uniform sampler2D image;",
                "color = texture(image, p) + u;");
   return link_program(vertex, fragment);
}

/* The alpha keeps a driver from skipping a draw that the next one covers. */
GLuint
make_heavy_program(void)
{
   glEnable(GL_BLEND);
   glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
   return make_program(NULL, "vec2 v = p;\n"
                             "for (int i = 0; i < int(u.x); i++) v = sin(v.yx * 3.0 + p);\n"
                             "color = vec4(v, 0.5, 0.5);");
}

void
use(GLuint program, float u)
{
   glUseProgram(program);
   glUniform4f(glGetUniformLocation(program, "u"), u, 0, 0, 0);
}

void
bind_triangles(void)
{
   static const float corners[] = {-1, -1, 3, -1, -1, 3, 0, 0, 1e-4f, 0, 0, 1e-4f};
   GLuint buffer;

   glGenBuffers(1, &buffer);
   glBindBuffer(GL_ARRAY_BUFFER, buffer);
   glBufferData(GL_ARRAY_BUFFER, sizeof(corners), corners, GL_STATIC_DRAW);
   glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, NULL);
   glEnableVertexAttribArray(0);
}

void
draw_full(void)
{
   glDrawArrays(GL_TRIANGLES, 0, 3);
}

void
draw_tiny(void)
{
   glDrawArrays(GL_TRIANGLES, 3, 3);
}

GLuint
make_target(int size)
{
   GLuint texture, framebuffer;

   glGenTextures(1, &texture);
   glBindTexture(GL_TEXTURE_2D, texture);
   glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, size, size);
   glGenFramebuffers(1, &framebuffer);
   glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
   glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
   glBindFramebuffer(GL_FRAMEBUFFER, 0);
   return framebuffer;
}

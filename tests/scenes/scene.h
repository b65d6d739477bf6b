/* SPDX-License-Identifier: MIT */

/* GL scenes with known costs and known counts, for the tests to profile. */

#ifndef SCENE_H
#define SCENE_H

#include <stdbool.h>
#include <stdint.h>

#include <epoxy/gl.h>

#define MS UINT64_C(1000000)

struct options {
   const char *platform; /* glx, egl or offscreen */
   const char *end;      /* swap, flush, finish, readback or marker */
   const char *text;
   bool gles;
   int frames;
   int size;
   int amount; /* of whatever the scene plants; 0 for its default */
};

extern struct options options;

struct scene {
   const char *name; /* NULL after the last */
   int amount;
   void (*set_up)(void);
   void (*frame)(int number);
   void (*run)(void); /* in place of both, for a scene that makes its own contexts */
};

extern const struct scene boundary_scenes[], ending_scenes[], fragile_scenes[], function_scenes[];
extern const struct scene cost_scenes[], feature_scenes[], image_scenes[], stage_scenes[],
   process_scenes[], live_scenes[], supplied_scenes[];
extern const struct scene mix_scenes[], pass_scenes[], phase_scenes[], replayed_scenes[],
   thread_scenes[], slow_draw_scenes[], slow_transfer_scenes[];

/* In platform.c. A new surface is current on the calling thread. */
struct surface *surface_create(void);
struct surface *surface_create_sharing(const struct surface *other);
void surface_make_current(struct surface *surface);
void surface_release(struct surface *surface);
void surface_end_frame(struct surface *surface);
void surface_destroy(struct surface *surface);
void surface_disconnect(void); /* from EGL */
void surface_reconnect(void);

/* In main.c. */
_Noreturn void fail(const char *what);
/* Whether --text is "mended". */
bool mended(void);
uint64_t now_ns(void);
uint64_t thread_cpu_ns(void);
/* Uses this much of the thread's CPU time. */
void spin(uint64_t ns);
/* Adds a member to the JSON object that the program prints as it ends. */
void result(const char *key, uint64_t value);
/* Time that the scene has itself measured its planted cost to take. */
void planted(int frame, uint64_t ns);

/* In draw.c. The vertex shader's input is `position`. */
GLuint link_program(const char *vertex_source, const char *fragment_source);
/* Every program from here on has a vec4 uniform `u`, and a vec2 `p` that goes from -1 to 1. */
GLuint make_program(const char *vertex_body, const char *fragment_body);
GLuint make_flat_program(void);
/* It shows the texture of unit 0. */
GLuint make_textured_program(void);
/* Its cost is proportional to the uniform `u.x`. */
GLuint make_heavy_program(void);
void use(GLuint program, float u);
/* Binds a buffer whose vertices 0-2 cover the target, and 3-5 cover no pixel's centre. */
void bind_triangles(void);
void draw_full(void);
void draw_tiny(void);
GLuint make_target(int size);

#endif

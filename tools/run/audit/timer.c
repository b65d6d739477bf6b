/* SPDX-License-Identifier: MIT */

/* Notes when frames end, on any GL, for `compare`. This goes in LD_AUDIT.
 *
 * The wrapper is only in our Mesa, and would slow one side alone. This costs both the same two
 * system calls a frame. It stands between glvnd and the vendor's library, from which glvnd gets
 * every function by name. So it does not matter how the program finds them.
 */

#include <fcntl.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include <glvnd/libeglabi.h>
#include <glvnd/libglxabi.h>

#include "analysis/compare/frame_log.h"
#include "common/base/vprof_options.h"

/* X(vendor, function, what it ends, whether this call does, parameters, arguments) */
/* clang-format off */
#define GL_FUNCTIONS(X, n)                                                                         \
   X(n, glXSwapBuffers, SWAP, true, (Display *a, GLXDrawable b), (a, b))                           \
   X(n, glFlush, FLUSH, true, (void), ())                                                          \
   X(n, glFinish, FINISH, true, (void), ())                                                        \
   X(n, glReadPixels, READBACK, true,                                                              \
     (GLint a, GLint b, GLsizei c, GLsizei d, GLenum e, GLenum f, void *g), (a, b, c, d, e, f, g)) \
   X(n, glGetTexImage, READBACK, true,                                                             \
     (GLenum a, GLint b, GLenum c, GLenum d, void *e), (a, b, c, d, e))                            \
   X(n, glGetBufferSubData, READBACK, true,                                                        \
     (GLenum a, GLintptr b, GLsizeiptr c, void *d), (a, b, c, d))                                  \
   X(n, glDebugMessageInsert, MARKER, b == GL_DEBUG_TYPE_MARKER,                                   \
     (GLenum a, GLenum b, GLuint c, GLenum d, GLsizei e, const GLchar *f), (a, b, c, d, e, f))
#define EGL_SWAPS(X, n)                                                                            \
   X(n, eglSwapBuffers, (EGLDisplay a, EGLSurface b), (a, b))                                      \
   X(n, eglSwapBuffersWithDamageKHR, (EGLDisplay a, EGLSurface b, EGLint *c, EGLint d),            \
     (a, b, c, d))                                                                                 \
   X(n, eglSwapBuffersWithDamageEXT, (EGLDisplay a, EGLSurface b, EGLint *c, EGLint d),            \
     (a, b, c, d))
/* clang-format on */

/* glvnd loads every vendor of EGL that is installed, and one of GLX for each screen. */
#define VENDORS(X) X(0) X(1) X(2) X(3) X(4) X(5)

static struct vendor {
   uintptr_t main;
   void *(*find)(const char *name);
   void (*finish)(void);
   const GLubyte *(*get_string)(GLenum name);
   void (*get_integers)(GLenum name, GLint *values);
} vendors[6];

static struct vprof_frame_log *frame_log;

static uint64_t
read_clock(clockid_t id)
{
   struct timespec time = {0};

   clock_gettime(id, &time);
   return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static void
describe(const struct vendor *vendor, struct vprof_drawn_on *on)
{
   const GLubyte *renderer = vendor->get_string(GL_RENDERER);
   const GLubyte *version = vendor->get_string(GL_VERSION);

   if (renderer && version) {
      snprintf(on->renderer, sizeof(on->renderer), "%s", (const char *)renderer);
      snprintf(on->version, sizeof(on->version), "%s", (const char *)version);
      vendor->get_integers(GL_VIEWPORT, on->viewport);
   }
}

static void
end_frame(const struct vendor *vendor, enum vprof_frame_on frame_on)
{
   if (!(frame_log->events & 1u << frame_on))
      return;
   /* Once there is a swap, nothing else ends a frame. */
   if (frame_on == VPROF_FRAME_ON_SWAP)
      frame_log->events = 1u << frame_on;
   if (frame_log->waits)
      vendor->finish();

   uint64_t place = frame_log->count++;
   if (place >= VPROF_FRAME_LOG_ENDS)
      return;
   /* A window may grow after its first frames, and asking may wait for a driver's thread. */
   if (!(place & (place - 1)))
      describe(vendor, &frame_log->drawn_on);

   struct vprof_frame_end *end = &frame_log->ends[place];
   end->time_ns = read_clock(CLOCK_MONOTONIC);
   end->cpu_ns = read_clock(CLOCK_THREAD_CPUTIME_ID);
   end->frame_on = frame_on;
   end->thread = (uint32_t)gettid();
}

static void
take_vendor(struct vendor *vendor, void *(*find)(const char *name))
{
   vendor->find = find;
   vendor->finish = find("glFinish");
   vendor->get_string = find("glGetString");
   vendor->get_integers = find("glGetIntegerv");
}

/* A function pointer has no room to say whose it is, so each vendor has its own functions. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define WRAP_GL(n, function, event, ends, parameters, arguments) \
   static void(*real_##function##n) parameters;                  \
   static void timed_##function##n parameters                    \
   {                                                             \
      real_##function##n arguments;                              \
      if (ends)                                                  \
         end_frame(&vendors[n], VPROF_FRAME_ON_##event);         \
   }
#define WRAP_EGL(n, function, parameters, arguments)     \
   static EGLBoolean(*real_##function##n) parameters;    \
   static EGLBoolean timed_##function##n parameters      \
   {                                                     \
      EGLBoolean swapped = real_##function##n arguments; \
      if (swapped)                                       \
         end_frame(&vendors[n], VPROF_FRAME_ON_SWAP);    \
      return swapped;                                    \
   }
/* NOLINTEND(bugprone-macro-parentheses) */
#define REPLACE(n, function, ...)          \
   if (real && !strcmp(name, #function)) { \
      real_##function##n = real;           \
      return (void *)timed_##function##n;  \
   }
#define DEFINE_VENDOR(n)                                                           \
   GL_FUNCTIONS(WRAP_GL, n)                                                        \
   EGL_SWAPS(WRAP_EGL, n)                                                          \
   static void *find##n(const char *name)                                          \
   {                                                                               \
      void *real = vendors[n].find(name);                                          \
      GL_FUNCTIONS(REPLACE, n)                                                     \
      EGL_SWAPS(REPLACE, n)                                                        \
      return real;                                                                 \
   }                                                                               \
   static Bool glx_main##n(uint32_t version, const __GLXapiExports *exports,       \
                           __GLXvendorInfo *info, __GLXapiImports *imports)        \
   {                                                                               \
      if (!((__PFNGLXMAINPROC)vendors[n].main)(version, exports, info, imports))   \
         return False;                                                             \
      take_vendor(&vendors[n], (void *)imports->getProcAddress);                   \
      imports->getProcAddress = (void *)find##n;                                   \
      return True;                                                                 \
   }                                                                               \
   static EGLBoolean egl_main##n(uint32_t version, const __EGLapiExports *exports, \
                                 __EGLvendorInfo *info, __EGLapiImports *imports)  \
   {                                                                               \
      if (!((__PFNEGLMAINPROC)vendors[n].main)(version, exports, info, imports))   \
         return EGL_FALSE;                                                         \
      take_vendor(&vendors[n], imports->getProcAddress);                           \
      imports->getProcAddress = find##n;                                           \
      return EGL_TRUE;                                                             \
   }
VENDORS(DEFINE_VENDOR)

unsigned
la_version(unsigned version)
{
   const char *path = secure_getenv(VPROF_FRAME_LOG_VARIABLE);
   int fd = path ? open(path, O_RDWR | O_CLOEXEC) : -1;

   if (fd < 0)
      return 0;
   frame_log = mmap(NULL, sizeof(*frame_log), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
   close(fd);
   return frame_log == MAP_FAILED ? 0 : version < LAV_CURRENT ? version : LAV_CURRENT;
}

unsigned
la_objopen(struct link_map *map, Lmid_t lmid, uintptr_t *cookie)
{
   const char *name = basename(map->l_name);

   (void)lmid;
   (void)cookie;
   return !strncmp(name, "libGLX_", 7) || !strncmp(name, "libEGL_", 7) ? LA_FLG_BINDTO : 0;
}

/* The loader's lock is held. A library that is loaded again may keep its address. */
static uintptr_t
bind(const char *name, uintptr_t address)
{
#define MAINS(n) {(uintptr_t)glx_main##n, (uintptr_t)egl_main##n},
   const uintptr_t mains[][2] = {VENDORS(MAINS)};
   static unsigned taken;
   bool is_egl = !strcmp(name, __EGL_MAIN_PROTO_NAME);
   unsigned count = sizeof(vendors) / sizeof(vendors[0]), place = 0;

   if (!is_egl && strcmp(name, __GLX_MAIN_PROTO_NAME) != 0)
      return address;
   while (place < taken && vendors[place].main != address)
      place++;
   if (place == count)
      return address;
   taken += place == taken;
   vendors[place].main = address;
   return mains[place][is_egl];
}

#if __ELF_NATIVE_CLASS == 64
#define LA_SYMBIND la_symbind64
#else
#define LA_SYMBIND la_symbind32
#endif

uintptr_t
LA_SYMBIND(ElfW(Sym) * sym, unsigned ndx, uintptr_t *refcook, uintptr_t *defcook, unsigned *flags,
           const char *symname)
{
   (void)ndx;
   (void)refcook;
   (void)defcook;
   (void)flags;
   return bind(symname, sym->st_value);
}

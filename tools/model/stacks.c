/* SPDX-License-Identifier: MIT */

#include "stacks.h"

#include "util/intern.h"

#define BEGINS(text, ...) begins(text, (const char *const[]){__VA_ARGS__, NULL})

const char *const vprof_cpu_side_words[VPROF_CPU_SIDES] = {"guest", "host"};

const char *const vprof_layer_words[VPROF_LAYER_COUNT] = {
#define X(name, word) word,
   VPROF_LAYERS(X)
#undef X
};

static bool
begins(const char *text, const char *const *prefixes)
{
   while (*prefixes && !g_str_has_prefix(text, *prefixes))
      prefixes++;
   return *prefixes;
}

static bool
is_runtime(const struct vprof_symbol *symbol)
{
   return BEGINS(symbol->module->name, "libc.so", "libm.so", "libpthread.so", "libstdc++.so",
                 "libgcc_s.so", "ld-linux", "[vdso]", "[kernel]");
}

/* ANGLE's libraries have these names too, but with no version. */
static bool
is_gl_library(const struct vprof_symbol *symbol)
{
   return symbol->role == VPROF_MODULE_HOOKED ||
          BEGINS(symbol->module->name, "libGL.so.", "libEGL.so.", "libGLESv2.so.", "libOpenGL.so.",
                 "libGLX", "libEGL_mesa", "libGLdispatch", "libglapi");
}

static enum vprof_layer
guest_layer(const struct vprof_symbol *symbol, enum vprof_layer caller)
{
   if (symbol->role == VPROF_MODULE_PROGRAM)
      return VPROF_LAYER_PROGRAM;
   if (symbol->role == VPROF_MODULE_HOOKED && BEGINS(symbol->name, "vprof_"))
      return VPROF_LAYER_PROFILER;
   if (symbol->role == VPROF_MODULE_HOOKED &&
       BEGINS(symbol->name, "virgl_", "llvmpipe_", "lp_", "softpipe_", "u_default_"))
      return VPROF_LAYER_GUEST_DRIVER;
   if (!vprof_layer_is_outside_gl(caller))
      return caller;
   return is_gl_library(symbol) ? VPROF_LAYER_FRONTEND : VPROF_LAYER_LIBRARY;
}

static enum vprof_layer
host_layer(const struct vprof_symbol *symbol, enum vprof_layer caller)
{
   if (symbol->role != VPROF_MODULE_HOOKED && symbol->role != VPROF_MODULE_PROGRAM)
      return is_runtime(symbol) ? caller : VPROF_LAYER_HOST_DRIVER;
   return BEGINS(symbol->name, "vprof_") ? VPROF_LAYER_PROFILER : VPROF_LAYER_HOST_DECODER;
}

/* Mesa's function for glFoo is _mesa_Foo, with a few variants. */
static const char *
gl_call_of(const struct vprof_symbol *symbol)
{
   static GRegex *pattern;
   g_autoptr(GMatchInfo) match = NULL;

   if (!pattern)
      pattern = g_regex_new("^(?:(e?gl)|_mesa_(?:(?:un)?marshal_)?)([A-Z]\\w*?)(?:_no_error)?$", 0,
                            0, NULL);
   if (!is_gl_library(symbol) || !g_regex_match(pattern, symbol->name, 0, &match))
      return NULL;

   g_autofree char *name =
      g_match_info_expand_references(match, *symbol->name == '_' ? "gl\\2" : "\\1\\2", NULL);
   return vprof_intern_string(name);
}

static void
classify(struct vprof_stack_frame *frame)
{
   const struct vprof_stack_frame *caller = frame->caller;
   const struct vprof_symbol *symbol = &frame->symbol;

   frame->depth = caller ? caller->depth + 1 : 1;
   frame->owner =
      caller && is_runtime(symbol) && !is_runtime(&caller->owner->symbol) ? caller->owner : frame;
   if (!caller && BEGINS(symbol->module->name, "[kernel]"))
      frame->layer = VPROF_LAYER_KERNEL;
   else if (frame->side == VPROF_CPU_HOST)
      frame->layer = host_layer(symbol, caller ? caller->layer : VPROF_LAYER_HOST_DRIVER);
   else
      frame->layer = guest_layer(symbol, caller ? caller->layer : VPROF_LAYER_LIBRARY);

   if (frame->side == VPROF_CPU_GUEST && !vprof_layer_is_outside_gl(frame->layer))
      frame->gl_call = caller && caller->gl_call ? caller->gl_call : gl_call_of(symbol);
}

static unsigned
hash_frame(const void *data)
{
   const struct vprof_stack_frame *frame = data;

   return (unsigned)(((uintptr_t)frame->caller * 31 + frame->offset) *
                        UINT64_C(0x9e3779b97f4a7c15) >>
                     32);
}

static int
same_frame(const void *a, const void *b)
{
   const struct vprof_stack_frame *x = a, *y = b;

   return x->caller == y->caller && x->offset == y->offset && x->side == y->side &&
          x->symbol.module == y->symbol.module && x->symbol.name == y->symbol.name;
}

const struct vprof_stack_frame *
vprof_stack_frame(const struct vprof_stack_frame *caller, const struct vprof_symbol *symbol,
                  uint64_t offset, enum vprof_cpu_side side)
{
   static GHashTable *frames;
   const struct vprof_stack_frame key = {caller, *symbol, offset, .side = side};

   if (!frames)
      frames = g_hash_table_new(hash_frame, same_frame);

   struct vprof_stack_frame *frame = g_hash_table_lookup(frames, &key);
   if (!frame) {
      frame = g_memdup2(&key, sizeof(key));
      classify(frame);
      g_hash_table_add(frames, frame);
   }
   return frame;
}

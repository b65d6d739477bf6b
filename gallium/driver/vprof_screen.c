/* SPDX-License-Identifier: MIT */

#include "vprof_screen.h"

#include "gallium/drivers/virgl/virgl_screen.h"
#include "util/simple_mtx.h"

#include "common/base/vprof_log.h"
#include "gallium/core/vprof_call.h"
#include "gallium/core/vprof_frame.h"
#include "gallium/vprof_hooks.h"
#include "hud/vprof_hud_counters.h"

#define DRIVER_NAME "virglprof"
#define MAX_DRIVERS 8

/* Returns the driver asked for, "" for the default, or NULL if none is to be wrapped. */
static const char *
wrapped_driver(const char *value)
{
   if (!value || strncmp(value, DRIVER_NAME, strlen(DRIVER_NAME)) != 0)
      return NULL;
   value += strlen(DRIVER_NAME);
   if (*value == ':')
      return value + 1;
   return *value ? NULL : value;
}

const char *
vprof_hook_inner_driver(const char *value)
{
   const char *inner = wrapped_driver(value);

   return inner ? inner : value;
}

struct pipe_screen *
vprof_hook_no_driver(const char *name)
{
   if (wrapped_driver(vprof_env("GALLIUM_DRIVER"))) {
      VPROF_WARN_ONCE("GALLIUM_DRIVER names '%s', which is not a driver in this Mesa; "
                      "try " DRIVER_NAME ":virpipe, " DRIVER_NAME ":llvmpipe, " DRIVER_NAME
                      ":softpipe or plain " DRIVER_NAME,
                      name);
   }
   return NULL;
}

/* A screen's functions are given no context, or one that they do not own. */
static struct vprof_context *
begin_call(struct pipe_screen *screen, struct pipe_context *pipe, enum vprof_function function)
{
   struct vprof_context *ctx = pipe ? pipe->vprof : vprof_context_current();

   if (!ctx || ctx->pipe->screen != screen || vprof_thread.active)
      return NULL;
   return vprof_call_begin(ctx, function) ? ctx : NULL;
}

static struct pipe_context *
hook_context_create(struct pipe_screen *screen, void *priv, unsigned flags)
{
   struct pipe_context *pipe = screen->vprof->context_create(screen, priv, flags);

   if (pipe)
      vprof_context_wrap(pipe);
   return pipe;
}

static struct pipe_resource *
hook_resource_create(struct pipe_screen *screen, const struct pipe_resource *template)
{
   struct vprof_context *ctx = begin_call(screen, NULL, VPROF_FUNCTION_resource_create);
   struct pipe_resource *resource = screen->vprof->resource_create(screen, template);

   if (ctx) {
      ctx->call.resource = template;
      vprof_call_end(ctx);
   }
   return resource;
}

static bool
hook_fence_finish(struct pipe_screen *screen, struct pipe_context *pipe,
                  struct pipe_fence_handle *fence, uint64_t timeout)
{
   struct vprof_context *ctx = begin_call(screen, pipe, VPROF_FUNCTION_fence_finish);

   if (!ctx)
      return screen->vprof->fence_finish(screen, pipe, fence, timeout);

   ctx->call.reason = VPROF_REASON_FENCE;
   bool signalled = screen->vprof->fence_finish(screen, pipe, fence, timeout);
   vprof_call_end_waiting(ctx);
   return signalled;
}

static void
hook_flush_frontbuffer(struct pipe_screen *screen, struct pipe_context *pipe,
                       struct pipe_resource *resource, unsigned level, unsigned layer,
                       void *drawable, unsigned box_count, struct pipe_box *boxes)
{
   struct vprof_context *ctx = begin_call(screen, pipe, VPROF_FUNCTION_flush_frontbuffer);

   if (ctx)
      ctx->call.reason = VPROF_REASON_SWAP;
   screen->vprof->flush_frontbuffer(screen, pipe, resource, level, layer, drawable, box_count,
                                    boxes);
   if (ctx)
      vprof_call_end(ctx);

   /* Some window systems signal one swap both ways. */
   if (pipe && pipe->vprof && !pipe->vprof->signals_end_of_frame)
      vprof_frame_boundary(pipe->vprof, VPROF_FRAME_ON_SWAP);
}

static struct vprof_screen *
share(const struct vprof_screen *real)
{
   static simple_mtx_t lock = SIMPLE_MTX_INITIALIZER;
   static struct vprof_screen drivers[MAX_DRIVERS];
   struct vprof_screen *found = NULL;

   simple_mtx_lock(&lock);
   for (unsigned i = 0; i < MAX_DRIVERS && !found; i++) {
      if (!drivers[i].context_create)
         drivers[i] = *real;
      if (!memcmp(&drivers[i], real, sizeof(*real)))
         found = &drivers[i];
   }
   simple_mtx_unlock(&lock);
   return found;
}

void
vprof_hook_screen(struct pipe_screen *screen)
{
   const char *wanted = wrapped_driver(vprof_env("GALLIUM_DRIVER"));

   /* The DRM winsys hands out the same screen again, and some targets wrap twice. */
   if (!wanted || !screen || screen->vprof)
      return;

   const char *name = screen->get_name(screen);
   struct virgl_winsys *winsys = !strncmp(name, "virgl", 5) ? virgl_screen(screen)->vws : NULL;
   bool as_wanted = !strcmp(wanted, "virpipe") ? winsys && !winsys->get_fd : !!strstr(name, wanted);
   if (!as_wanted) {
      VPROF_WARN_ONCE("wrapping %s, not %s: naming a driver takes LIBGL_ALWAYS_SOFTWARE=1", name,
                      wanted);
   }

   struct vprof_screen real = {.get_driver_query_info = screen->get_driver_query_info};
#define X(function) real.function = screen->function;
   VPROF_SCREEN_FUNCTIONS(X)
#undef X
#define X(function) real.winsys.function = winsys ? winsys->function : NULL;
   VPROF_WINSYS_FUNCTIONS(X)
#undef X

   screen->vprof = share(&real);
   if (!screen->vprof) {
      VPROF_WARN_ONCE("too many kinds of screen; %s is not wrapped", name);
      return;
   }

#define X(function) screen->function = screen->function ? hook_##function : NULL;
   VPROF_SCREEN_FUNCTIONS(X)
#undef X
   if (vprof_env("GALLIUM_HUD"))
      screen->get_driver_query_info = vprof_hud_query_info;
   if (winsys)
      vprof_winsys_install(winsys, screen->vprof);
}

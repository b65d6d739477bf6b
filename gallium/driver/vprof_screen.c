/* SPDX-License-Identifier: MIT */

#include "vprof_screen.h"

#include "gallium/drivers/virgl/virgl_screen.h"
#include "util/simple_mtx.h"

#include "common/base/vprof_log.h"
#include "vprof_context.h"
#include "vprof_entry_points.h"

#define DRIVER_NAME "virglprof"
#define MAX_DRIVERS 8

#define HOOKED(X) \
   X(context_create) X(resource_create) X(resource_destroy) X(fence_finish) X(flush_frontbuffer)

/* Only the function pointers are valid. A driver is known by its get_name, which is not hooked. */
static struct pipe_screen drivers[MAX_DRIVERS];

static const struct pipe_screen *
real(const struct pipe_screen *screen)
{
   const struct pipe_screen *driver = drivers;

   while (driver->get_name != screen->get_name)
      driver++;
   return driver;
}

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
static struct vprof_tracer *
begin_call(struct pipe_screen *screen, struct pipe_context *pipe, enum vprof_function_id function)
{
   struct vprof_context *ctx = pipe ? vprof_context(pipe) : vprof_context_current();

   if (!ctx || ctx->pipe->screen != screen || vprof_thread.active)
      return NULL;
   return vprof_call_begin(&ctx->tracer, function) ? &ctx->tracer : NULL;
}

static struct pipe_context *
hook_context_create(struct pipe_screen *screen, void *priv, unsigned flags)
{
   struct pipe_context *pipe = real(screen)->context_create(screen, priv, flags);

   if (pipe)
      vprof_context_wrap(pipe);
   return pipe;
}

/* The thread's context, if it is this screen's and no other is inside a call. Otherwise NULL. */
static struct vprof_context *
context_at_work(const struct pipe_screen *screen)
{
   struct vprof_context *ctx = vprof_context_current();

   return ctx && ctx->pipe->screen == screen &&
                (!vprof_thread.active || vprof_thread.active == &ctx->tracer)
             ? ctx
             : NULL;
}

static struct pipe_resource *
hook_resource_create(struct pipe_screen *screen, const struct pipe_resource *template)
{
   struct vprof_context *ctx = context_at_work(screen);
   struct pipe_resource *resource = ctx ? vprof_fix_reuse(&ctx->stubs, template) : NULL;

   if (resource)
      return resource;

   struct vprof_tracer *tracer = begin_call(screen, NULL, VPROF_FUNCTION_resource_create);
   resource = real(screen)->resource_create(screen, template);
   vprof_count(VPROF_METRIC_RESOURCES_CREATED, resource != NULL);
   if (resource)
      vprof_entry_resource_made(ctx, resource, tracer);
   if (tracer) {
      tracer->call.resource = template;
      vprof_call_end(tracer);
   }
   return resource;
}

static void
hook_resource_destroy(struct pipe_screen *screen, struct pipe_resource *resource)
{
   vprof_entry_resource_destroy(context_at_work(screen), real(screen), resource);
}

static bool
hook_fence_finish(struct pipe_screen *screen, struct pipe_context *pipe,
                  struct pipe_fence_handle *fence, uint64_t timeout)
{
   struct vprof_tracer *tracer = begin_call(screen, pipe, VPROF_FUNCTION_fence_finish);

   if (!tracer)
      return real(screen)->fence_finish(screen, pipe, fence, timeout);

   tracer->call.reason = VPROF_REASON_FENCE;
   bool signalled = real(screen)->fence_finish(screen, pipe, fence, timeout);
   vprof_wait_paths_mark(container_of(tracer, struct vprof_context, tracer), fence, signalled);
   vprof_call_end_waiting(tracer);
   return signalled;
}

static void
hook_flush_frontbuffer(struct pipe_screen *screen, struct pipe_context *pipe,
                       struct pipe_resource *resource, unsigned level, unsigned layer,
                       void *drawable, unsigned box_count, struct pipe_box *boxes)
{
   struct vprof_tracer *tracer = begin_call(screen, pipe, VPROF_FUNCTION_flush_frontbuffer);

   if (tracer)
      tracer->call.reason = VPROF_REASON_SWAP;
   real(screen)->flush_frontbuffer(screen, pipe, resource, level, layer, drawable, box_count,
                                   boxes);
   if (tracer)
      vprof_call_end(tracer);

   /* Some window systems signal one swap both ways. */
   if (pipe && pipe->vprof && !vprof_context(pipe)->ends.signals_end_of_frame)
      vprof_frame_boundary(vprof_context(pipe), VPROF_FRAME_ON_SWAP);
}

bool
vprof_screen_is_wrapped(const struct pipe_screen *screen)
{
   return screen->context_create == hook_context_create;
}

struct virgl_winsys *
vprof_screen_winsys(struct pipe_screen *screen)
{
   return !strncmp(screen->get_name(screen), "virgl", 5) ? virgl_screen(screen)->vws : NULL;
}

/* Returns false if there is no room, or this screen differs from its driver's others. */
static bool
remember(const struct pipe_screen *screen)
{
   for (struct pipe_screen *driver = drivers; driver < drivers + MAX_DRIVERS; driver++) {
      if (!driver->get_name)
         memcpy(driver, screen, sizeof(*screen));
#define X(function) &&driver->function == screen->function
      if (driver->get_name == screen->get_name)
         return true HOOKED(X);
#undef X
   }
   return false;
}

static void
wrap(struct pipe_screen *screen, const char *wanted)
{
   const char *name = screen->get_name(screen);
   struct virgl_winsys *winsys = vprof_screen_winsys(screen);
   bool as_wanted = !strcmp(wanted, "virpipe") ? winsys && !winsys->get_fd : !!strstr(name, wanted);

   if (!as_wanted) {
      VPROF_WARN_ONCE("wrapping %s, not %s: naming a driver takes LIBGL_ALWAYS_SOFTWARE=1", name,
                      wanted);
   }
   if (!remember(screen) || (winsys && !vprof_winsys_wrap(winsys))) {
      VPROF_WARN_ONCE("too many kinds of screen; %s is not wrapped", name);
      return;
   }
#define X(function) screen->function = screen->function ? hook_##function : NULL;
   HOOKED(X)
#undef X
}

void
vprof_hook_screen(struct pipe_screen *screen)
{
   static simple_mtx_t lock = SIMPLE_MTX_INITIALIZER;
   const char *wanted = wrapped_driver(vprof_env("GALLIUM_DRIVER"));

   if (!wanted || !screen)
      return;
   simple_mtx_lock(&lock);
   /* The DRM winsys hands out the same screen again, and some targets wrap twice. */
   if (!vprof_screen_is_wrapped(screen))
      wrap(screen, wanted);
   simple_mtx_unlock(&lock);
}

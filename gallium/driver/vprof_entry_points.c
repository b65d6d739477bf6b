/* SPDX-License-Identifier: MIT */

#include "vprof_entry_points.h"

#include "pipe/p_screen.h"
#include "pipe/p_state.h"
#include "util/u_framebuffer.h"

#include "vprof_context.h"

/* PARAMETERS(int, bool) is "int p1, bool p0", and ARGUMENTS(int, bool) is "p1, p0". */
/* clang-format off */
#define EACH_1(M, t)      M(t, p0)
#define EACH_2(M, t, ...) M(t, p1), EACH_1(M, __VA_ARGS__)
#define EACH_3(M, t, ...) M(t, p2), EACH_2(M, __VA_ARGS__)
#define EACH_4(M, t, ...) M(t, p3), EACH_3(M, __VA_ARGS__)
#define EACH_5(M, t, ...) M(t, p4), EACH_4(M, __VA_ARGS__)
#define EACH_6(M, t, ...) M(t, p5), EACH_5(M, __VA_ARGS__)
#define EACH_7(M, t, ...) M(t, p6), EACH_6(M, __VA_ARGS__)
#define EACH_8(M, t, ...) M(t, p7), EACH_7(M, __VA_ARGS__)
#define EACH_9(M, t, ...) M(t, p8), EACH_8(M, __VA_ARGS__)
#define TENTH(a, b, c, d, e, f, g, h, i, j, ...) j
#define EACH(M, ...) \
   TENTH(__VA_ARGS__, EACH_9, EACH_8, EACH_7, EACH_6, EACH_5, EACH_4, EACH_3, EACH_2, EACH_1, )(M, __VA_ARGS__)
#define PARAMETER(type, name) type name
#define ARGUMENT(type, name)  name
#define PARAMETERS(...)       EACH(PARAMETER, __VA_ARGS__)
#define ARGUMENTS(...)        EACH(ARGUMENT, __VA_ARGS__)

#define ZERO(type, name)      (type){0}
#define RESULT(name, ...)     __typeof__(((struct pipe_context *)0)->name(NULL, EACH(ZERO, __VA_ARGS__)))

#define DEFINE_VOID(name, kind, ...)                                      \
   static void                                                            \
   plain_##name(struct pipe_context *pipe, PARAMETERS(__VA_ARGS__))       \
   {                                                                      \
      struct vprof_context *ctx = vprof_context(pipe);                    \
      bool timed = vprof_call_begin(&ctx->tracer, VPROF_FUNCTION_##name); \
      ctx->ends.work += vprof_kind_uses_gpu(VPROF_KIND_##kind);           \
      ctx->real.name(pipe, ARGUMENTS(__VA_ARGS__));                       \
      if (timed)                                                          \
         vprof_call_end(&ctx->tracer);                                    \
   }

#define DEFINE_RETURNING(name, kind, ...)                                              \
   static RESULT(name, __VA_ARGS__)                                                    \
   plain_##name(struct pipe_context *pipe, PARAMETERS(__VA_ARGS__))                    \
   {                                                                                   \
      struct vprof_context *ctx = vprof_context(pipe);                                 \
      bool timed = vprof_call_begin(&ctx->tracer, VPROF_FUNCTION_##name);              \
      RESULT(name, __VA_ARGS__) result = ctx->real.name(pipe, ARGUMENTS(__VA_ARGS__)); \
      if (timed)                                                                       \
         vprof_call_end(&ctx->tracer);                                                 \
      return result;                                                                   \
   }

VPROF_PLAIN_FUNCTIONS(DEFINE_VOID, DEFINE_RETURNING)
/* clang-format on */

/* Mesa draws quads to clear and to copy, and those are not the program's draws. */
static enum vprof_function_id
draw_function(const struct vprof_scope *scope)
{
   if (likely(!scope))
      return VPROF_FUNCTION_draw_vbo;
   if (scope->activity == VPROF_ACTIVITY_QUAD_CLEAR)
      return VPROF_FUNCTION_clear_with_quad;
   return scope->activity == VPROF_ACTIVITY_QUAD_COPY ? VPROF_FUNCTION_copy_with_quad
                                                      : VPROF_FUNCTION_draw_vbo;
}

static void
timed_draw(struct vprof_context *ctx, const struct pipe_draw_info *info, unsigned drawid,
           const struct pipe_draw_indirect_info *indirect,
           const struct pipe_draw_start_count_bias *draws, unsigned count)
{
   struct vprof_thread *thread = &vprof_thread;
   enum vprof_function_id function = draw_function(thread->scope);

   vprof_call_start(&ctx->tracer, thread, function);
   uint64_t position = vprof_tagger_position(&ctx->tracer.tagger);
   ctx->real.draw_vbo(ctx->pipe, info, drawid, indirect, draws, count);

   if (function == VPROF_FUNCTION_draw_vbo) {
      ctx->tracer.call.extra_draws = count - 1;
      ctx->tracer.frame.record.draws += count;
      vprof_draw_paths_mark(ctx, info, indirect, count == 1 ? draws->count : UINT32_MAX);
      if (unlikely(ctx->base.stubs))
         ctx->tracer.call.flags |= ctx->stubs.draw_flags;
      if (ctx->tracer.tagger.virgl && vprof_tagger_position(&ctx->tracer.tagger) == position)
         ctx->tracer.call.flags |= VPROF_CALL_NO_COMMANDS;
   }
   vprof_call_end(&ctx->tracer);
   if (unlikely(ctx->contents.chosen) && function == VPROF_FUNCTION_draw_vbo)
      vprof_contents_drawn(&ctx->contents);
}

static ATTRIBUTE_NOINLINE void
timed_draws(struct vprof_context *ctx, const struct pipe_draw_info *info, unsigned drawid,
            const struct pipe_draw_indirect_info *indirect,
            const struct pipe_draw_start_count_bias *draws, unsigned count)
{
   /* An index buffer can be handed over only once. */
   if (count == 1 || (count && vprof_draw_gives_indices(info))) {
      timed_draw(ctx, info, drawid, indirect, draws, count);
      return;
   }

   /* virgl would take the ranges one by one anyway. This way each has its own times. */
   for (unsigned i = 0; i < count; i++)
      timed_draw(ctx, info, drawid + (info->increment_draw_id ? i : 0), indirect, &draws[i], 1);
}

/* Whether nothing is known beforehand to set it apart from a quick draw before it. */
static bool
is_plain(const struct vprof_context *ctx, const struct pipe_draw_info *info, bool indirect,
         unsigned count)
{
   return count == 1 && !indirect && info->mode <= MESA_PRIM_TRIANGLE_FAN &&
          !(info->index_size && info->has_user_indices) && !ctx->clues.sent_large_uniforms &&
          !ctx->contents.chosen;
}

void
vprof_entry_draw_vbo(struct pipe_context *pipe, const struct pipe_draw_info *info, unsigned drawid,
                     const struct pipe_draw_indirect_info *indirect,
                     const struct pipe_draw_start_count_bias *draws, unsigned count)
{
   struct vprof_context *ctx = vprof_context(pipe);

   ctx->ends.work++;
   if (ctx->tracer.armed && !(ctx->tracer.run.left && is_plain(ctx, info, indirect, count) &&
                              vprof_call_skip_draw(&ctx->tracer, &vprof_thread)))
      timed_draws(ctx, info, drawid, indirect, draws, count);
   else
      ctx->real.draw_vbo(pipe, info, drawid, indirect, draws, count);
}

void
vprof_entry_flush(struct pipe_context *pipe, struct pipe_fence_handle **fence, unsigned flags)
{
   struct vprof_context *ctx = vprof_context(pipe);

   if (unlikely(ctx->base.stubs) && vprof_flush_is_dropped(ctx)) {
      if (fence)
         pipe->screen->fence_reference(pipe->screen, fence, NULL);
      return;
   }

   bool timed = vprof_call_begin(&ctx->tracer, VPROF_FUNCTION_flush);
   if (timed && flags & PIPE_FLUSH_END_OF_FRAME)
      ctx->tracer.call.reason = VPROF_REASON_SWAP;
   else if (timed && fence)
      ctx->tracer.call.reason = VPROF_REASON_FENCE;

   if (ctx->tracer.gpu_timer && !ctx->tracer.tagger.virgl)
      vprof_gpu_timer_submit(ctx->tracer.gpu_timer);
   ctx->real.flush(pipe, fence, flags);
   if (timed) {
      vprof_wait_paths_mark(ctx, fence ? *fence : NULL, false);
      vprof_call_end(&ctx->tracer);
   }

   if (flags & PIPE_FLUSH_END_OF_FRAME) {
      ctx->ends.signals_end_of_frame = true;
      vprof_frame_boundary(ctx, VPROF_FRAME_ON_SWAP);
   }
}

bool
vprof_entry_get_query_result(struct pipe_context *pipe, struct pipe_query *query, bool wait,
                             union pipe_query_result *result)
{
   struct vprof_context *ctx = vprof_context(pipe);

   if (!vprof_call_begin(&ctx->tracer, VPROF_FUNCTION_get_query_result))
      return ctx->real.get_query_result(pipe, query, wait, result);

   ctx->tracer.call.reason = VPROF_REASON_QUERY;
   bool ready = ctx->real.get_query_result(pipe, query, wait, result);
   vprof_wait_paths_mark(ctx, NULL, ready);
   vprof_call_end_waiting(&ctx->tracer);
   return ready;
}

void
vprof_entry_set_framebuffer_state(struct pipe_context *pipe,
                                  const struct pipe_framebuffer_state *state)
{
   struct vprof_context *ctx = vprof_context(pipe);
   bool timed = ctx->tracer.level == VPROF_LEVEL_ALL &&
                vprof_call_begin(&ctx->tracer, VPROF_FUNCTION_set_framebuffer_state);

   ctx->real.set_framebuffer_state(pipe, state);
   ctx->tracer.labels.target_recorded = false;
   ctx->clues.frame.target_changes++;
   if (ctx->tracer.gpu_timer)
      vprof_gpu_timer_set_target(ctx->tracer.gpu_timer,
                                 util_framebuffer_get_num_samples(state) > 1);
   for (unsigned i = 0; i < PIPE_MAX_COLOR_BUFS; i++)
      ctx->clues.targets[i] = i < state->nr_cbufs ? vprof_surface_texture(state->cbufs[i]) : NULL;
   ctx->clues.targets[PIPE_MAX_COLOR_BUFS] = vprof_surface_texture(state->zsbuf);
   for (unsigned i = 0; i < ARRAY_SIZE(ctx->clues.targets); i++)
      vprof_resource_written(ctx, ctx->clues.targets[i], 0);
   if (timed)
      vprof_call_end(&ctx->tracer);
}

/* glretrace's markers go no further: each would cost the host a GL call. */
static void
emit_string_marker(struct pipe_context *pipe, const char *text, int length)
{
   struct vprof_context *ctx = vprof_context(pipe);

   if (vprof_replay_take_marker(&ctx->tracer.labels.replay, ctx->gl, text, (size_t)MAX2(length, 0)))
      return;
   if (pipe->screen->caps.string_marker)
      ctx->real.emit_string_marker(pipe, text, length);
   vprof_frame_boundary(ctx, VPROF_FRAME_ON_MARKER);
}

void
vprof_entry_points_install(struct pipe_context *pipe)
{
#define X(name, kind) pipe->name = pipe->name ? vprof_entry_##name : NULL;
   VPROF_CUSTOM_FUNCTIONS(X)
#undef X

#define X(name, kind, ...)                                  \
   if (pipe->name && VPROF_KIND_##kind != VPROF_KIND_STATE) \
      pipe->name = plain_##name;
   VPROF_PLAIN_FUNCTIONS(X, X)
#undef X

   pipe->emit_string_marker = emit_string_marker;
}

void
vprof_entry_points_hook_state(struct pipe_context *pipe, bool hooked)
{
#define X(name, kind, ...)                                  \
   if (pipe->name && VPROF_KIND_##kind == VPROF_KIND_STATE) \
      pipe->name = hooked ? plain_##name : vprof_context(pipe)->real.name;
   VPROF_PLAIN_FUNCTIONS(X, X)
#undef X
}

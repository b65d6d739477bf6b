/* SPDX-License-Identifier: MIT */

#include "vprof_hud_counters.h"

#include <math.h>

#include "common/base/vprof_log.h"
#include "common/meter/vprof_live_stats.h"
#include "gallium/core/vprof_context.h"
#include "gallium/core/vprof_frame.h"
#include "gallium/driver/vprof_screen.h"
#include "gallium/vprof_hooks.h"

/* Far from any driver's own. */
#define FIRST_TYPE  (PIPE_QUERY_DRIVER_SPECIFIC + 0x5000)
#define MAX_QUERIES 256
/* The HUD complains once eight of a graph's queries are busy. */
#define MAX_LAG 6
/* For this many frames the last value stands in for one that is missing. */
#define MAX_GAP 16

/* X(name, unit, only the host knows it, its value in the frame) */
#define COUNTERS(X)                                                                          \
   X(guest, MICROSECONDS, false, frame->budget.guest.app_ns + frame->budget.guest.driver_ns) \
   X(wait, MICROSECONDS, false, frame->budget.guest.wait_ns)                                 \
   X(present, MICROSECONDS, false, frame->budget.guest.present_ns)                           \
   X(host, MICROSECONDS, true, frame->host_ns)                                               \
   X(gpu, MICROSECONDS, true, frame->gpu_ns)                                                 \
   X(draws, UINT64, false, frame->draws)                                                     \
   X(submits, FLOAT, false, frame->traffic.submits)                                          \
   X(upload, BYTES, false, frame->traffic.upload_bytes)                                      \
   X(readback, BYTES, false, frame->traffic.readback_bytes)                                  \
   X(compiles, FLOAT, true, frame->links)

enum counter {
#define X(name, ...) COUNTER_##name,
   COUNTERS(X)
#undef X
   COUNTER_COUNT
};

static const struct {
   const char *name;
   enum pipe_driver_query_type unit;
   bool of_host;
} counters[COUNTER_COUNT] = {
#define X(name, unit, of_host, value) {"virglprof-" #name, PIPE_DRIVER_QUERY_TYPE_##unit, of_host},
   COUNTERS(X)
#undef X
};

struct query {
   bool used;
   enum counter counter;
   uint64_t frame, visit; /* in which it ended */
};

struct vprof_hud {
   struct pipe_context driver; /* only the function pointers are valid */
   uint64_t visits;
   uint64_t frame_at_record;
   struct {
      uint64_t value, visit; /* 0 if there has been none */
   } latest[COUNTER_COUNT];
   struct query queries[MAX_QUERIES];
};

static uint64_t
value_in(const struct vprof_frame_metrics *frame, enum counter counter)
{
   const uint64_t values[] = {
#define X(name, unit, of_host, value) (value),
      COUNTERS(X)
#undef X
   };

   return values[counter];
}

static bool
find_frame(const struct vprof_context *ctx, uint64_t number, struct vprof_frame_metrics *frame)
{
   return ctx->facts.board && vprof_live_stats_find(ctx->facts.board, number, frame);
}

static bool
is_counter(unsigned type)
{
   return type >= FIRST_TYPE && type < FIRST_TYPE + COUNTER_COUNT;
}

/* NULL if it is the driver's. */
static struct query *
as_ours(struct vprof_hud *hud, struct pipe_query *query)
{
   return (uintptr_t)query - (uintptr_t)hud->queries < sizeof(hud->queries) ? (struct query *)query
                                                                            : NULL;
}

static struct pipe_query *
create_query(struct pipe_context *pipe, unsigned type, unsigned index)
{
   struct vprof_hud *hud = pipe->vprof->hud;

   if (!is_counter(type))
      return hud->driver.create_query(pipe, type, index);

   for (struct query *query = hud->queries; query < hud->queries + MAX_QUERIES; query++) {
      if (!query->used) {
         *query = (struct query){.used = true, .counter = type - FIRST_TYPE};
         return (struct pipe_query *)query;
      }
   }
   return NULL;
}

static void
destroy_query(struct pipe_context *pipe, struct pipe_query *query)
{
   struct vprof_hud *hud = pipe->vprof->hud;
   struct query *ours = as_ours(hud, query);

   if (ours)
      ours->used = false;
   else
      hud->driver.destroy_query(pipe, query);
}

static bool
begin_query(struct pipe_context *pipe, struct pipe_query *query)
{
   struct vprof_hud *hud = pipe->vprof->hud;

   return as_ours(hud, query) || hud->driver.begin_query(pipe, query);
}

static bool
end_query(struct pipe_context *pipe, struct pipe_query *query)
{
   struct vprof_hud *hud = pipe->vprof->hud;
   struct query *ours = as_ours(hud, query);

   if (!ours)
      return !query || hud->driver.end_query(pipe, query);
   ours->frame = pipe->vprof->frame.record.number;
   ours->visit = hud->visits;
   return true;
}

static bool
get_query_result(struct pipe_context *pipe, struct pipe_query *query, bool wait,
                 union pipe_query_result *result)
{
   struct vprof_hud *hud = pipe->vprof->hud;
   const struct query *ours = as_ours(hud, query);
   struct vprof_frame_metrics frame;

   if (!ours)
      return hud->driver.get_query_result(pipe, query, wait, result);

   bool found = find_frame(pipe->vprof, ours->frame, &frame);
   if ((!found || frame.number < ours->frame) && hud->visits - ours->visit < MAX_LAG && !wait)
      return false;

   uint64_t value = found ? value_in(&frame, ours->counter) : VPROF_NONE;
   if (value == VPROF_NONE)
      value = hud->latest[ours->counter].value;

   if (counters[ours->counter].unit == PIPE_DRIVER_QUERY_TYPE_FLOAT)
      result->f = (float)value;
   else if (counters[ours->counter].unit == PIPE_DRIVER_QUERY_TYPE_MICROSECONDS)
      result->u64 = (value + VPROF_US / 2) / VPROF_US;
   else
      result->u64 = value;
   return true;
}

struct vprof_hud *
vprof_hud_install(struct pipe_context *pipe)
{
   struct vprof_hud *hud = calloc(1, sizeof(*hud));

   if (hud) {
      hud->driver = *pipe;
      pipe->create_query = create_query;
      pipe->destroy_query = destroy_query;
      pipe->begin_query = begin_query;
      pipe->end_query = end_query;
      pipe->get_query_result = get_query_result;
   }
   return hud;
}

void
vprof_hud_visit(struct vprof_hud *hud)
{
   hud->visits++;
}

int
vprof_hud_query_info(struct pipe_screen *screen, unsigned index,
                     struct pipe_driver_query_info *info)
{
   const struct vprof_screen *real = screen->vprof;
   unsigned theirs =
      real->get_driver_query_info ? (unsigned)real->get_driver_query_info(screen, 0, NULL) : 0;

   if (!info)
      return (int)(theirs + COUNTER_COUNT);
   if (index < theirs)
      return real->get_driver_query_info(screen, index, info);
   if (index - theirs >= COUNTER_COUNT)
      return 0;

   *info = (struct pipe_driver_query_info){
      .name = counters[index - theirs].name,
      .query_type = FIRST_TYPE + index - theirs,
      .type = counters[index - theirs].unit,
      .result_type = PIPE_DRIVER_QUERY_RESULT_TYPE_AVERAGE,
      .group_id = ~0u,
   };
   return 1;
}

static void
explain_missing(const struct vprof_context *ctx, enum counter counter)
{
   if (!counters[counter].of_host || ctx->level == VPROF_LEVEL_OFF)
      return;
   if (!vprof_host_channel_host_answers(&ctx->link))
      VPROF_WARN_ONCE("the HUD's host, gpu and compiles counters are unavailable: %s",
                      ctx->link.virgl ? "the host is stock, or lacks VIRGLPROF_HOST=1"
                                      : "the driver is not virgl, so there is no host");
   else if (counter == COUNTER_gpu && ctx->hud->visits > MAX_GAP)
      VPROF_WARN_ONCE("the HUD's gpu counter is unavailable: the host is giving no GPU times");
}

bool
vprof_hud_hook_unavailable(struct pipe_context *pipe, unsigned type, double *shown)
{
   const struct vprof_context *ctx = pipe->vprof;
   struct vprof_hud *hud = ctx ? ctx->hud : NULL;
   enum counter counter = type - FIRST_TYPE;
   struct vprof_frame_metrics frame;

   if (!is_counter(type))
      return false;

   if (hud && find_frame(ctx, UINT64_MAX, &frame) && value_in(&frame, counter) != VPROF_NONE) {
      hud->latest[counter].value = value_in(&frame, counter);
      hud->latest[counter].visit = hud->visits;
   }
   if (hud && hud->latest[counter].visit && hud->visits - hud->latest[counter].visit <= MAX_GAP)
      return false;

   if (hud)
      explain_missing(ctx, counter);
   *shown = NAN;
   return true;
}

bool
vprof_hud_hook_no_value(double shown, char *text)
{
   static const char word[] = "unavailable";

   if (isnan(shown))
      memcpy(text, word, sizeof(word));
   return isnan(shown);
}

/* With GALLIUM_HUD_SHARE one context may render while another swaps. Its turn is then its frame. */
void
vprof_hook_hud_record(struct vprof_context *ctx)
{
   if (!ctx->hud)
      return;
   if (ctx->hud->frame_at_record == ctx->frame.record.number) {
      ctx->pipe->flush(ctx->pipe, NULL, 0);
      vprof_frame_boundary(ctx, VPROF_FRAME_ON_SWAP);
   }
   ctx->hud->frame_at_record = ctx->frame.record.number;
}

/* SPDX-License-Identifier: MIT */

/* The virglprof-* graphs of Mesa's HUD: one for each metric that has a HUD name.
 *
 * A graph takes each frame once, as it is metered, which is a few frames late.
 *
 * They are not driver queries, which could only give 0 where the host has measured nothing.
 */

#include <math.h>

#include "hud/hud_private.h"
#include "util/os_time.h"
#include "util/u_memory.h"

#include "common/base/vprof_log.h"
#include "common/meter/vprof_live_stats.h"
#include "gallium/driver/vprof_context.h"
#include "gallium/driver/vprof_screen.h"

#define PREFIX "virglprof-"
/* The frames before it hold the program's start-up and the HUD's, which would set the scale. */
#define FIRST_FRAME 2
/* For this many frames the last value stands in for one that is missing. */
#define MAX_GAP 16

struct graph {
   struct hud_graph base; /* the HUD frees it */
   enum vprof_metric metric;
   uint64_t cursor;   /* in the context's metered frames */
   uint64_t since_ns; /* earlier frames were guesses, made before the program first swapped */
   bool updated;
   uint64_t gap; /* frames drawn since one had a value */

   /* Since the last point. */
   uint64_t start_us, sum, frames;
};

/* A count is shown with its fraction, so that one in many frames is not lost. */
static void
add_frame(struct graph *graph, uint64_t value)
{
   enum vprof_metric_unit unit = vprof_metric_infos[graph->metric].unit;
   uint64_t now_us = (uint64_t)os_time_get();

   graph->sum += value;
   graph->frames++;
   if (now_us - graph->start_us < graph->base.pane->period)
      return;

   double mean = (double)graph->sum / (double)graph->frames;
   if (unit != VPROF_METRIC_UNIT_COUNT)
      mean = round(unit == VPROF_METRIC_UNIT_NS ? mean / VPROF_US : mean);
   hud_graph_add_value(&graph->base, mean);
   graph->start_us = now_us;
   graph->sum = graph->frames = 0;
}

static void
explain_missing(const struct vprof_context *ctx, const struct graph *graph)
{
   enum vprof_metric_side side = vprof_metric_infos[graph->metric].side;

   if (side == VPROF_METRIC_SIDE_GUEST || ctx->tracer.level == VPROF_LEVEL_OFF)
      return;
   if (side == VPROF_METRIC_SIDE_HOST && !vprof_host_channel_answers(&ctx->attachment.channel))
      VPROF_WARN_ONCE("the HUD's host and compiles counters are unavailable: %s",
                      ctx->tracer.tagger.virgl ? "the host is stock, or lacks VIRGLPROF_HOST=1"
                                               : "the driver is not virgl, so there is no host");
   else if (side == VPROF_METRIC_SIDE_GPU && graph->gap > MAX_GAP)
      VPROF_WARN_ONCE("the HUD's gpu counter is unavailable: no GPU times are coming");
}

static void
update(struct hud_graph *base, struct pipe_context *pipe)
{
   struct graph *graph = (struct graph *)base;
   const struct vprof_context *ctx = vprof_context(pipe);
   struct vprof_live_stats *stats = ctx ? ctx->info.live_stats : NULL;
   struct vprof_frame frame;

   if (ctx && !graph->updated)
      graph->since_ns = ctx->tracer.frame.start.ns;
   graph->updated = true;
   graph->gap++;
   while (stats && vprof_live_stats_next(stats, &graph->cursor, &frame)) {
      if (frame.number >= FIRST_FRAME && frame.end_ns > graph->since_ns &&
          frame.values[graph->metric] != VPROF_NONE) {
         add_frame(graph, frame.values[graph->metric]);
         graph->gap = 0;
      }
   }
   if (graph->gap > MAX_GAP)
      base->current_value = NAN;
   if (ctx && graph->gap)
      explain_missing(ctx, graph);
}

static void
install(struct hud_pane *pane, enum vprof_metric metric, const char *name)
{
   static const enum pipe_driver_query_type types[] = {
      [VPROF_METRIC_UNIT_NS] = PIPE_DRIVER_QUERY_TYPE_MICROSECONDS,
      [VPROF_METRIC_UNIT_COUNT] = PIPE_DRIVER_QUERY_TYPE_UINT64,
      [VPROF_METRIC_UNIT_BYTES] = PIPE_DRIVER_QUERY_TYPE_BYTES,
   };
   struct graph *graph = CALLOC_STRUCT(graph);

   if (!graph)
      return;
   snprintf(graph->base.name, sizeof(graph->base.name), "%s", name);
   graph->base.query_new_value = update;
   graph->base.current_value = NAN;
   graph->metric = metric;
   hud_pane_add_graph(pane, &graph->base);
   pane->type = types[vprof_metric_infos[metric].unit];
}

bool
vprof_hud_install_graph(struct hud_pane *pane, struct pipe_screen *screen, const char *name)
{
   if (!vprof_screen_is_wrapped(screen) || strncmp(name, PREFIX, strlen(PREFIX)) != 0)
      return false;

   for (enum vprof_metric metric = 0; metric < VPROF_METRIC_COUNT; metric++) {
      const char *word = vprof_metric_infos[metric].hud;

      if (word && !strcmp(word, name + strlen(PREFIX))) {
         install(pane, metric, name);
         return true;
      }
   }
   return false;
}

void
vprof_hud_print_names(struct pipe_screen *screen)
{
   for (enum vprof_metric metric = 0; metric < VPROF_METRIC_COUNT; metric++) {
      if (vprof_metric_infos[metric].hud && vprof_screen_is_wrapped(screen))
         printf("    " PREFIX "%s\n", vprof_metric_infos[metric].hud);
   }
}

bool
vprof_hud_format_missing(double value, char *text)
{
   static const char word[] = "unavailable";

   if (isnan(value))
      memcpy(text, word, sizeof(word));
   return isnan(value);
}

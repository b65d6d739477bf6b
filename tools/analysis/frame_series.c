/* SPDX-License-Identifier: MIT */

#include "frame_series.h"

const char *const vprof_plotted_words[] = {"time", "cpu", "host", "gpu", "calls", "draws", NULL};

struct series_builder {
   enum vprof_plotted plotted;
   struct vprof_frame_range range;
   const GRegex *match;
   GHashTable *verdicts; /* 1 or 2, by interned name */
   GArray *points;

   /* In the frame being read. */
   bool matched;
   uint64_t sum;
};

static bool
matches(struct series_builder *builder, const char *name)
{
   int verdict = GPOINTER_TO_INT(g_hash_table_lookup(builder->verdicts, name));

   if (!verdict) {
      verdict = name && g_regex_match(builder->match, name, 0, NULL) ? 2 : 1;
      g_hash_table_insert(builder->verdicts, (char *)name, GINT_TO_POINTER(verdict));
   }
   return verdict == 2;
}

static void
add_call(void *data, const struct vprof_call *call)
{
   struct series_builder *builder = data;
   const uint64_t values[] = {VPROF_NONE, call->guest_ns, call->host_ns, call->gpu_ns,
                              1,          call->draws};

   if (matches(builder, call->name) || matches(builder, call->gl_name)) {
      builder->matched = true;
      vprof_value_add(&builder->sum, values[builder->plotted]);
   }
}

static void
add_frame(void *data, const struct vprof_frame *frame)
{
   struct series_builder *builder = data;
   const uint64_t values[] = {frame->frame_ns, frame->guest_ns, frame->host_ns,
                              frame->gpu_ns,   frame->calls,    frame->draws};
   struct vprof_point point = {frame->number, values[builder->plotted]};

   if (builder->match && point.value != VPROF_NONE)
      point.value = builder->matched ? builder->sum : 0;
   if (vprof_frame_range_has(builder->range, frame->number))
      g_array_append_val(builder->points, point);
   builder->matched = false;
   builder->sum = VPROF_NONE;
}

GArray *
vprof_frame_series(const struct vprof_recorded_context *context, enum vprof_plotted plotted,
                   struct vprof_frame_range range, const GRegex *match)
{
   g_autoptr(GHashTable) verdicts = g_hash_table_new(NULL, NULL);
   struct series_builder builder = {
      plotted, range,     match, verdicts, g_array_new(false, false, sizeof(struct vprof_point)),
      false,   VPROF_NONE};

   vprof_walk(context, &(struct vprof_visitor){
                          .call = match ? add_call : NULL, .frame = add_frame, .data = &builder});
   return builder.points;
}

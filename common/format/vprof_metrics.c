/* SPDX-License-Identifier: MIT */

#include "vprof_metrics.h"

_Static_assert(VPROF_RECORDED_SHARES == VPROF_LIMIT_STARVED, "a sleep record gives the rest");

#define SHOWN(when) .shown = VPROF_METRIC_SHOWN_##when
#define GROUP(name) .group = VPROF_METRIC_GROUP_##name
#define FIELD(TYPE, type, name)   \
   .record = VPROF_RECORD_##TYPE, \
   .field = offsetof(struct vprof_##type##_record, name) / sizeof(uint64_t)
#define FIELD_PLUS_1(TYPE, type, name) FIELD(TYPE, type, name), .plus_1 = true

const struct vprof_metric_info vprof_metric_infos[VPROF_METRIC_COUNT] = {
#define X(NAME, key, unit, side, label, help_text, ...)        \
   {#key,  VPROF_METRIC_UNIT_##unit, VPROF_METRIC_SIDE_##side, \
    label, .help = help_text,        __VA_ARGS__},
   VPROF_FRAME_METRICS(X)
#undef X
};

void
vprof_metrics_reset(struct vprof_metrics *metrics)
{
   for (enum vprof_metric i = 0; i < VPROF_METRIC_COUNT; i++)
      metrics->values[i] = VPROF_NONE;
   memset(metrics->shares_ns, 0, sizeof(metrics->shares_ns));
}

void
vprof_metrics_decode(struct vprof_metrics *metrics, const struct vprof_record *record)
{
   uint64_t counter = record->type == VPROF_RECORD_COUNT ? record->count.counter : 0;
   bool between_unknown = record->type == VPROF_RECORD_BETWEEN && !record->between.known;

   for (enum vprof_metric i = 0; i < VPROF_METRIC_COUNT; i++) {
      const struct vprof_metric_info *info = &vprof_metric_infos[i];

      if (counter && info->counter == counter)
         vprof_value_add(&metrics->values[i], record->count.value);
      else if (info->record == record->type)
         metrics->values[i] = between_unknown && info->side == VPROF_METRIC_SIDE_HOST
                                 ? VPROF_NONE
                                 : record->fields[info->field] - info->plus_1;
   }
   if (record->type == VPROF_RECORD_SHARES)
      memcpy(metrics->shares_ns, record->shares.shares_ns, sizeof(record->shares.shares_ns));
   else if (record->type == VPROF_RECORD_HOST_SUM)
      metrics->host_ns = vprof_metrics_host_cpu_ns(metrics);
}

void
vprof_metrics_encode(const struct vprof_metrics *metrics, struct vprof_record *record)
{
   for (enum vprof_metric i = 0; i < VPROF_METRIC_COUNT; i++) {
      const struct vprof_metric_info *info = &vprof_metric_infos[i];

      if (info->record == record->type)
         record->fields[info->field] =
            metrics->values[i] == VPROF_NONE ? 0 : metrics->values[i] + info->plus_1;
   }
   if (record->type == VPROF_RECORD_SHARES)
      memcpy(record->shares.shares_ns, metrics->shares_ns, sizeof(record->shares.shares_ns));
   else if (record->type == VPROF_RECORD_BETWEEN)
      record->between.known = metrics->queue_ns != VPROF_NONE;
}

enum vprof_limit
vprof_metrics_limit(const struct vprof_metrics *metrics)
{
   enum vprof_limit limit = VPROF_LIMIT_UNKNOWN;

   for (enum vprof_limit i = VPROF_LIMIT_APP; i < VPROF_LIMIT_COUNT; i++) {
      if (metrics->shares_ns[i] > metrics->shares_ns[limit])
         limit = i;
   }
   return limit;
}

const char *
vprof_limit_word(enum vprof_limit limit)
{
   static const char *const words[VPROF_LIMIT_COUNT] = {
#define X(name, word) word,
      VPROF_LIMITS(X)
#undef X
   };

   return words[limit];
}

void
vprof_metric_sums_add(struct vprof_metric_sums *sums, const struct vprof_metrics *frame)
{
   sums->frames++;
   for (enum vprof_metric i = 0; i < VPROF_METRIC_COUNT; i++) {
      bool measured = frame->values[i] != VPROF_NONE;

      if (measured || vprof_metric_infos[i].needs_every_frame)
         sums->total.values[i] = vprof_value_sum(sums->total.values[i], frame->values[i]);
      sums->measured.values[i] += measured;
   }
   for (enum vprof_limit i = 0; i < VPROF_LIMIT_COUNT; i++)
      sums->total.shares_ns[i] += frame->shares_ns[i];
}

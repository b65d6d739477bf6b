/* SPDX-License-Identifier: MIT */

#include "watch.h"

#include <inttypes.h>

#include "util/intern.h"

static void
read_program(struct vprof_live_stats *stats, const char *text)
{
   struct vprof_live_stats_program *program = &stats->programs[stats->program_count++];
   uint64_t *numbers[] = {&program->name,     &program->hash,    &program->draws,
                          &program->guest_ns, &program->host_ns, &program->gpu_ns};
   char *rest = (char *)text;

   for (unsigned i = 0; i < G_N_ELEMENTS(numbers); i++)
      *numbers[i] = g_ascii_strtoull(rest, &rest, 10);
   g_strlcpy(program->label, rest + (*rest == ' '), sizeof(program->label));
}

struct vprof_live_stats *
vprof_watch_stats(const struct vprof_client *client)
{
   struct vprof_live_stats *stats = g_new0(struct vprof_live_stats, 1);
   const char *reply = client->reply.bytes, *timing = vprof_client_text(client, "gpu_timing");
   const char *text = NULL;

   if (!timing)
      return stats;
   stats->timing = (enum vprof_timing)MAX(vprof_find_word(vprof_timing_words, timing), 0);
   stats->clearings = vprof_client_number(client, "clearings");
   stats->sums.frames = vprof_client_number(client, "sum_frames");
   for (enum vprof_metric i = 0; i < VPROF_METRIC_COUNT; i++) {
      struct vprof_sum_keys keys = vprof_sum_keys(i);

      stats->sums.total.values[i] = vprof_client_number(client, keys.total);
      stats->sums.measured.values[i] = vprof_client_number(client, keys.frames);
   }

   for (unsigned i = 0; i < VPROF_LIMIT_COUNT && (text = vprof_message_next(reply, "share", text));)
      stats->sums.total.shares_ns[i++] = g_ascii_strtoull(text, NULL, 10);
   for (text = NULL; stats->program_count < VPROF_LIVE_STATS_PROGRAMS &&
                     (text = vprof_message_next(reply, "program", text));)
      read_program(stats, text);
   return stats;
}

static int
most_expensive_first(const void *a, const void *b)
{
   const struct vprof_watched_program *x = a, *y = b;

   /* Each has the same costs missing. */
   if (x->gpu_ns != y->gpu_ns)
      return vprof_value_compare(&y->gpu_ns, &x->gpu_ns);
   if (x->host_ns != y->host_ns)
      return vprof_value_compare(&y->host_ns, &x->host_ns);
   return vprof_value_compare(&y->guest_ns, &x->guest_ns);
}

/* A program keeps its place in the list until that is cleared. */
static void
subtract_programs(struct vprof_watch *watch, const struct vprof_live_stats *now)
{
   const struct vprof_metric_sums *recent = &watch->recent;

   g_array_set_size(watch->programs, 0);
   for (unsigned i = 0; i < now->program_count; i++) {
      const struct vprof_live_stats_program *to = &now->programs[i],
                                            *from = &watch->before->programs[i];
      struct vprof_watched_program program = {
         .program = to->name,
         .hash = vprof_intern_hash(to->hash),
         .label = to->label[0] ? vprof_intern(to->label, strlen(to->label)) : NULL,
         .draws = (double)(to->draws - from->draws) / (double)recent->frames,
         .guest_ns = vprof_value_mean(to->guest_ns - from->guest_ns,
                                      watch->status.is_host ? 0 : recent->frames),
         .host_ns = vprof_value_mean(to->host_ns - from->host_ns, recent->measured.host_ns),
         .gpu_ns = vprof_value_mean(to->gpu_ns - from->gpu_ns,
                                    vprof_watch_times_draws(watch) ? recent->frames : 0),
      };

      if (to->draws > from->draws)
         g_array_append_val(watch->programs, program);
   }
   g_array_sort(watch->programs, most_expensive_first);
}

static void
subtract(struct vprof_watch *watch, const struct vprof_live_stats *now)
{
   const struct vprof_metric_sums *from = &watch->before->sums;
   struct vprof_metric_sums *recent = &watch->recent;

   recent->frames = now->sums.frames - from->frames;
   for (enum vprof_metric i = 0; i < VPROF_METRIC_COUNT; i++) {
      uint64_t total = now->sums.total.values[i];

      recent->total.values[i] = total == VPROF_NONE ? total : total - from->total.values[i];
      recent->measured.values[i] = now->sums.measured.values[i] - from->measured.values[i];
   }
   for (unsigned i = 0; i < VPROF_LIMIT_COUNT; i++)
      recent->total.shares_ns[i] = now->sums.total.shares_ns[i] - from->total.shares_ns[i];
   watch->timing = now->timing;

   /* Part of the interval's sums is gone, so the last ranking stands. */
   if (now->clearings == watch->before->clearings)
      subtract_programs(watch, now);

   if (watch->history_count == VPROF_WATCH_HISTORY)
      memmove(watch->history_ns, watch->history_ns + 1, --watch->history_count * sizeof(uint64_t));
   watch->history_ns[watch->history_count++] = recent->total.frame_ns / recent->frames;
}

bool
vprof_watch_read(struct vprof_watch *watch, GError **error)
{
   struct vprof_client *client = watch->client;

   vprof_client_begin(client, "watch");
   vprof_client_add(client, "context", watch->wanted_context);
   vprof_client_add(client, "frame-on", watch->frame_on);
   if (!vprof_client_ask(client, 0, error))
      return false;

   uint64_t context = vprof_client_number(client, "watched");
   if (context == VPROF_NONE && watch->wanted_context)
      return vprof_fail(error, "process %" PRIu64 " has no context %s", client->pid,
                        watch->wanted_context);
   if (!watch->programs)
      watch->programs = g_array_new(false, false, sizeof(struct vprof_watched_program));

   struct vprof_live_stats *now = vprof_watch_stats(client);
   watch->status = vprof_status_of(client);
   if (watch->before && context == watch->context && now->sums.frames > watch->before->sums.frames)
      subtract(watch, now);
   watch->context = context;
   g_free(watch->before);
   watch->before = now;
   return true;
}

void
vprof_watch_finish(struct vprof_watch *watch)
{
   g_clear_pointer(&watch->programs, g_array_unref);
   g_free(watch->before);
}

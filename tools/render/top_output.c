/* SPDX-License-Identifier: MIT */

#include "top_output.h"

#include "analysis/findings/findings.h"
#include "analysis/views/views.h"
#include "metrics_text.h"

#define HISTORY_SHOWN 44
#define LIMITS_LISTED 4
#define STALE_NS      (2 * VPROF_S)

#define ROW struct vprof_watched_program

static const struct vprof_column columns[] = {
   VPROF_COLUMN(program, ID, VPROF_COLUMN_KEPT),
   VPROF_COLUMN(draws, RATIO, 0),
   VPROF_COLUMN(guest_ns, NS, 0),
   VPROF_COLUMN(host_ns, NS, 0),
   VPROF_COLUMN(gpu_ns, NS, VPROF_COLUMN_OPTIONAL),
   {"program_hash", VPROF_CELL_TEXT, offsetof(ROW, hash), VPROF_COLUMN_OPTIONAL},
   {"program_label", VPROF_CELL_TEXT, offsetof(ROW, label), VPROF_COLUMN_OPTIONAL},
   {0},
};

static void
write_title(FILE *out, const struct vprof_watch *watch)
{
   const struct vprof_status *status = &watch->status;
   g_autofree char *name = vprof_text_fit(status->name ? status->name : "unknown", 24);
   g_autofree char *renderer = vprof_text_fit(status->renderer ? status->renderer : "", 36);

   fprintf(out, "%s, process %" PRIu64, name, status->pid);
   if (watch->context != VPROF_NONE)
      fprintf(out, ", context %" PRIu64 ", on %s", watch->context, renderer);
   if (status->is_host && status->contexts > 1)
      fprintf(out, " (1 of %" PRIu64 ": --by process)", status->contexts);
   fputc('\n', out);
}

static void
write_frames(FILE *out, const struct vprof_watch *watch)
{
   static const char *const blocks[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
   static const char *const marks[] = {"_", ".", ",", "-", "=", "+", "*", "#"};
   unsigned first = watch->history_count - MIN(watch->history_count, HISTORY_SHOWN);
   uint64_t frame_ns = watch->history_ns[watch->history_count - 1], longest_ns = 1;

   for (unsigned i = first; i < watch->history_count; i++)
      longest_ns = MAX(longest_ns, watch->history_ns[i]);

   fprintf(out, "%-*s%7s fps %9s  ", VPROF_TEXT_INDENT, "Frames", vprof_text_fps(frame_ns).text,
           DURATION(frame_ns));
   for (unsigned i = first; i < watch->history_count; i++) {
      unsigned level = (unsigned)(7.5 * (double)watch->history_ns[i] / (double)longest_ns);
      fputs((g_get_charset(NULL) ? blocks : marks)[level], out);
   }
   fputc('\n', out);
}

/* Unlike the summary's list, this has what is 0 too, so that nothing jumps about. */
static void
write_amounts(FILE *out, const struct vprof_metric_sums *sums)
{
   GString *list = g_string_new(NULL);
   enum vprof_metric metrics[VPROF_METRIC_COUNT];

   for (unsigned i = 0, count = vprof_metrics_of(VPROF_METRIC_GROUP_PER_FRAME, metrics); i < count;
        i++) {
      if (vprof_metric_is_leading(metrics[i]) &&
          (sums->measured.values[metrics[i]] || sums->total.values[metrics[i]]))
         vprof_phrase(list, "%s %s", vprof_metric_title(metrics[i]),
                      vprof_metric_text(sums, metrics[i]).text);
   }
   vprof_phrases_write(out, "A frame", list);
}

static enum vprof_limit
limit_of(const struct vprof_metric_sums *sums)
{
   return vprof_seems_capped(sums) ? VPROF_LIMIT_CAPPED : vprof_metrics_limit(&sums->total);
}

static char *
headline_of(const struct vprof_watch *watch)
{
   const struct vprof_metric_sums *sums = &watch->recent;
   uint64_t age_ns = watch->status.frame_age_ns;

   if (age_ns == VPROF_NONE) {
      g_autofree char *advice = vprof_client_no_frame_advice(watch->client);
      return g_strconcat("No frame has come. ", advice, NULL);
   }
   if (age_ns > STALE_NS)
      return g_strdup_printf("No frame has come for %s.", DURATION(age_ns));
   if (!sums->frames)
      return g_strdup("Waiting for the first frames.");

   if (watch->status.is_host)
      return vprof_host_sentence(vprof_metric_mean(sums, VPROF_METRIC_FRAME_NS),
                                 vprof_metric_mean(sums, VPROF_METRIC_HOST_NS),
                                 vprof_metric_mean(sums, VPROF_METRIC_GPU_NS));

   if (limit_of(sums) == VPROF_LIMIT_CAPPED)
      return g_strdup("The frame rate is capped, by vsync or a frame limiter.");

   char *sentence = vprof_limit_sentence(&sums->total, limit_of(sums));
   return sentence ? sentence
                   : g_strdup_printf("The limit is not known: the frame waits, %s.",
                                     sums->measured.gpu_ns    ? "in another thread or context"
                                     : sums->measured.host_ns ? "and the GPU is not timed"
                                                              : "and the host sends no times");
}

static void
write_text(FILE *out, const struct vprof_watch *watch)
{
   g_autofree char *headline = headline_of(watch);

   write_title(out, watch);
   fprintf(out, "%s\n", headline);
   if (!watch->recent.frames)
      return;

   write_frames(out, watch);
   if (!watch->status.is_host)
      vprof_phrases_write(out, "Limits", vprof_shares_list(&watch->recent.total, LIMITS_LISTED));
   write_amounts(out, &watch->recent);
   vprof_budgets_write(out, &watch->recent, !watch->status.is_host, 0);

   fprintf(out, "Programs, by %s time a frame%s\n",
           vprof_watch_times_draws(watch)   ? "GPU"
           : watch->recent.measured.host_ns ? "host CPU"
                                            : "guest CPU",
           watch->timing == VPROF_TIMING_PASS && !watch->status.is_host
              ? " (for GPU time: 'shaders --pid')"
              : "");
   vprof_table_write(out, columns, watch->programs, &(struct vprof_table_options){0});
}

void
vprof_top_write(FILE *out, const struct vprof_watch *watch, enum vprof_format format)
{
   const struct vprof_metric_sums *sums = &watch->recent;

   if (format == VPROF_FORMAT_TABLE) {
      write_text(out, watch);
      return;
   }

   json_auto_t *about = json_object();
   vprof_json_put_number(about, "pid", watch->status.pid);
   vprof_json_put_number(about, "context", watch->context);
   vprof_json_put_number(about, "frames", sums->frames);
   vprof_json_put_number(about, "frame_ns", vprof_metric_mean(sums, VPROF_METRIC_FRAME_NS));
   vprof_json_put_text(about, "limit", vprof_limit_word(limit_of(sums)));
   vprof_json_put_number(about, "host_ns", vprof_metric_mean(sums, VPROF_METRIC_HOST_NS));
   vprof_json_put_number(about, "gpu_ns", vprof_metric_mean(sums, VPROF_METRIC_GPU_NS));
   vprof_json_put_text(
      about, "gpu_timing",
      sums->measured.host_ns || sums->measured.gpu_ns ? vprof_timing_words[watch->timing] : NULL);
   vprof_table_write(out, columns, watch->programs,
                     &(struct vprof_table_options){.format = format, .about = about});
}

void
vprof_top_write_desktop(FILE *out, const struct vprof_desktop *desktop, enum vprof_format format)
{
   json_auto_t *about = json_object();

   vprof_table_write(out, vprof_view_process.columns, desktop->uses,
                     &(struct vprof_table_options){.format = format, .about = about});
}

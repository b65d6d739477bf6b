/* SPDX-License-Identifier: MIT */

#include "metrics_text.h"

#include "analysis/rankings.h"
#include "analysis/stages.h"
#include "util/intern.h"

#define BAR_START 23
#define BAR_WIDTH 18
/* Shares under this many percent are not worth naming. */
#define MIN_PERCENT 3

#define MEAN(sums, metric) vprof_metric_mean(sums, VPROF_METRIC_##metric)

unsigned
vprof_metrics_of(enum vprof_metric_group group, enum vprof_metric list[VPROF_METRIC_COUNT])
{
   unsigned count = 0;

   for (enum vprof_metric_side side = 0; side <= VPROF_METRIC_SIDE_GPU; side++) {
      for (enum vprof_metric i = 0; i < VPROF_METRIC_COUNT; i++) {
         if (vprof_metric_infos[i].group == group && vprof_metric_infos[i].side == side)
            list[count++] = i;
      }
   }
   return count;
}

bool
vprof_metric_is_leading(enum vprof_metric metric)
{
   const struct vprof_metric_info *info = &vprof_metric_infos[metric];

   return info->group == VPROF_METRIC_GROUP_PER_FRAME &&
          (info->hud || info->counter || info->side == VPROF_METRIC_SIDE_GPU);
}

const char *
vprof_metric_title(enum vprof_metric metric)
{
   const struct vprof_metric_info *info = &vprof_metric_infos[metric];
   g_autofree char *title =
      g_strconcat(info->label, info->unit == VPROF_METRIC_UNIT_COUNT ? "s" : "", NULL);

   return vprof_intern_string(info->plural ? info->plural : title);
}

struct vprof_short_text
vprof_metric_text(const struct vprof_metric_sums *sums, enum vprof_metric metric)
{
   switch (vprof_metric_infos[metric].unit) {
   case VPROF_METRIC_UNIT_COUNT:
      return vprof_text_rate(sums->total.values[metric], sums->measured.values[metric]);
   case VPROF_METRIC_UNIT_BYTES:
      return vprof_text_bytes(vprof_metric_mean(sums, metric));
   default:
      return vprof_text_duration(vprof_metric_mean(sums, metric));
   }
}

GString *
vprof_shares_list(const struct vprof_metrics *metrics, unsigned most)
{
   GString *list = g_string_new(NULL);
   struct vprof_metrics rest = *metrics;

   for (unsigned i = 0; i < most; i++) {
      enum vprof_limit limit = vprof_metrics_limit(&rest);
      if (!rest.shares_ns[limit] || rest.shares_ns[limit] < metrics->frame_ns / 100 * MIN_PERCENT)
         break;
      vprof_phrase(list, "%s %s",
                   limit == VPROF_LIMIT_UNKNOWN ? "unexplained waits" : vprof_limit_word(limit),
                   vprof_text_percent(rest.shares_ns[limit], metrics->frame_ns).text);
      rest.shares_ns[limit] = 0;
   }
   return list;
}

GString *
vprof_busy_list(const struct vprof_metric_sums *sums, enum vprof_limit limit)
{
   static const char *const names[VPROF_STAGE_COUNT] = {"guest", "host", "GPU"};
   struct vprof_headroom headroom = vprof_headroom(sums, limit);
   uint64_t frame_ns = MEAN(sums, FRAME_NS);
   GString *list = g_string_new(NULL);

   for (enum vprof_stage stage = 0; stage < VPROF_STAGE_COUNT; stage++) {
      uint64_t busy_ns = vprof_stage_busy_ns(sums, stage);

      if (busy_ns != VPROF_NONE)
         vprof_phrase(list, "%s %s", names[stage],
                      vprof_text_percent(MIN(busy_ns, frame_ns), frame_ns).text);
   }
   if (headroom.ns != VPROF_NONE && limit != VPROF_LIMIT_CAPPED)
      g_string_append_printf(list, "; speeding up the limit alone saves up to %s",
                             DURATION(headroom.ns));
   return list;
}

/* A count's size goes in brackets after it. */
static const enum vprof_metric sizes[VPROF_METRIC_COUNT] = {
   [VPROF_METRIC_SUBMITS] = VPROF_METRIC_COMMAND_BYTES,
   [VPROF_METRIC_UPLOADS] = VPROF_METRIC_UPLOAD_BYTES,
   [VPROF_METRIC_READBACKS] = VPROF_METRIC_READBACK_BYTES,
};

static bool
is_size(enum vprof_metric metric)
{
   for (enum vprof_metric i = 0; i < VPROF_METRIC_COUNT; i++) {
      if (sizes[i] == metric)
         return true;
   }
   return false;
}

static void
add_amount(GString *list, const struct vprof_metric_sums *sums, enum vprof_metric metric)
{
   const struct vprof_metric_info *info = &vprof_metric_infos[metric];
   uint64_t total = sums->total.values[metric], frames = sums->measured.values[metric];
   bool zero_is_news = metric == VPROF_METRIC_DRAWS || info->side == VPROF_METRIC_SIDE_GPU ||
                       (metric == VPROF_METRIC_ROUND_TRIPS && sums->total.submits);

   if (total == VPROF_NONE && sums->measured.submits)
      vprof_phrase(list, "%s not known", vprof_metric_title(metric));
   if (total == VPROF_NONE || !frames || !(total || zero_is_news))
      return;

   if (info->unit == VPROF_METRIC_UNIT_COUNT)
      vprof_phrase_rate(list, total, frames, info->label, info->plural);
   else
      vprof_phrase(list, "%s %s", vprof_metric_text(sums, metric).text, info->label);
   if (sizes[metric])
      g_string_append_printf(list, " (%s)", vprof_metric_text(sums, sizes[metric]).text);
}

GString *
vprof_amounts_list(const struct vprof_metric_sums *sums)
{
   GString *list = g_string_new(NULL);
   enum vprof_metric metrics[VPROF_METRIC_COUNT];

   for (unsigned i = 0, count = vprof_metrics_of(VPROF_METRIC_GROUP_PER_FRAME, metrics); i < count;
        i++) {
      if (metrics[i] == VPROF_METRIC_SUBMITS && !sums->measured.submits)
         add_amount(list, sums, VPROF_METRIC_CALLS);
      else if (!is_size(metrics[i]))
         add_amount(list, sums, metrics[i]);
   }
   return list;
}

/* The front end is a part of the first, and goes under that where it is worth a line. */
static unsigned
guest_budget(const struct vprof_metric_sums *sums, enum vprof_metric list[VPROF_METRIC_COUNT])
{
   unsigned count = vprof_metrics_of(VPROF_METRIC_GROUP_GUEST_BUDGET, list) - 1;

   if (!sums->measured.frontend_ns ||
       MEAN(sums, FRONTEND_NS) < MEAN(sums, FRAME_NS) / 100 * MIN_PERCENT)
      return count;
   memmove(list + 2, list + 1, (count - 1) * sizeof(*list));
   list[1] = VPROF_METRIC_FRONTEND_NS;
   return count + 1;
}

GString *
vprof_times_list(const struct vprof_metric_sums *sums, enum vprof_metric_group group)
{
   GString *list = g_string_new(NULL);
   enum vprof_metric metrics[VPROF_METRIC_COUNT];
   unsigned count = group == VPROF_METRIC_GROUP_GUEST_BUDGET ? guest_budget(sums, metrics)
                                                             : vprof_metrics_of(group, metrics);

   for (unsigned i = 0; i < count; i++) {
      if (sums->total.values[metrics[i]])
         vprof_phrase(list, "%s %s", vprof_metric_infos[metrics[i]].label,
                      vprof_metric_text(sums, metrics[i]).text);
   }
   return list;
}

GString *
vprof_between_list(const struct vprof_metric_sums *sums, bool has_guest, bool has_vmm)
{
   const struct vprof_metrics *total = &sums->total;
   GString *list = g_string_new(NULL);
   enum vprof_metric metrics[VPROF_METRIC_COUNT];

   for (unsigned i = 0, count = vprof_metrics_of(VPROF_METRIC_GROUP_BETWEEN, metrics); i < count;
        i++) {
      enum vprof_metric metric = metrics[i];

      if (metric != VPROF_METRIC_FENCE_POLL_NS && sums->measured.values[metric] &&
          (metric != VPROF_METRIC_GPU_QUEUE_NS || total->gpu_queue_ns > total->frame_ns / 100))
         vprof_phrase(list, "%s %s", vprof_metric_infos[metric].label,
                      vprof_metric_text(sums, metric).text);
      if (metric != VPROF_METRIC_FENCE_NS || !sums->measured.fence_ns || !total->late_fences)
         continue;

      g_autoptr(GString) late = g_string_new(NULL);
      add_amount(late, sums, VPROF_METRIC_LATE_FENCES);
      g_string_append_printf(late, " of %s",
                             DURATION(vprof_value_mean(total->fence_ns, total->late_fences)));
      if (has_vmm && sums->measured.fence_poll_ns)
         vprof_phrase(late, "%s of it until the VMM looked",
                      vprof_text_percent(total->fence_poll_ns, total->fence_ns).text);
      g_string_append_printf(list, " (%s)", late->str);
   }
   if (!has_guest && total->late_fences)
      vprof_phrase(list,
                   "%s a frame signalled while the host was idle, each %s after its work was done",
                   vprof_text_rate(total->late_fences, sums->frames).text,
                   DURATION(vprof_value_mean(total->fence_poll_ns, total->late_fences)));
   return list;
}

/* One side's parts of a mean frame. */
struct budget {
   const struct vprof_metric_sums *sums;
   char *title;
   enum vprof_metric parts[VPROF_METRIC_COUNT];
   unsigned count;
   uint64_t frames_compiling;
};

/* If it is given as a total and not as a mean, what says so. Otherwise NULL. */
static char *
rarity_of(const struct budget *budget, enum vprof_metric metric)
{
   return metric == VPROF_METRIC_COMPILE_NS && budget->frames_compiling &&
                vprof_is_rare(budget->frames_compiling, budget->sums->frames)
             ? g_strdup_printf("in all, in %s",
                               vprof_text_counted(budget->frames_compiling, "frame").text)
             : NULL;
}

/* Past its last part, the place is left empty. */
static void
write_bar(FILE *out, const struct budget *budget, unsigned place, bool pad)
{
   const struct vprof_metric_sums *sums = budget->sums;
   bool empty = place >= budget->count;
   enum vprof_metric metric = empty ? VPROF_METRIC_FRAME_NS : budget->parts[place];
   g_autofree char *rarity = rarity_of(budget, metric);
   uint64_t ns = empty    ? VPROF_NONE
                 : rarity ? sums->total.values[metric]
                          : vprof_metric_mean(sums, metric);
   double fraction = ns == VPROF_NONE ? 0 : (double)ns / (double)MAX(MEAN(sums, FRAME_NS), 1);
   unsigned room = vprof_layout_columns(out) - BAR_START;
   g_autofree char *drawn = !rarity ? vprof_text_bar(fraction, MIN(BAR_WIDTH, room))
                                    : g_strdup(strlen(rarity) > room ? "in all" : rarity);
   int gap = pad ? BAR_WIDTH - (int)vprof_text_columns(drawn) + 2 : 0;

   fprintf(out, "  %-10s %9s%s%s%*s", empty ? "" : vprof_metric_infos[metric].label,
           empty ? "" : DURATION(ns), pad || *drawn ? " " : "", drawn, gap, "");
}

static void
write_budget_table(FILE *out, const struct budget *budget)
{
   struct vprof_ranking rows = {.headings = {"Part", "Time", "Of the frame"}};

   for (unsigned i = 0; i < budget->count; i++) {
      enum vprof_metric metric = budget->parts[i];
      g_autofree char *rarity = rarity_of(budget, metric);
      uint64_t ns =
         rarity ? budget->sums->total.values[metric] : vprof_metric_mean(budget->sums, metric);

      vprof_ranking_add(&rows, vprof_metric_infos[metric].label, DURATION(ns),
                        rarity ? rarity
                               : vprof_text_percent(ns, MEAN(budget->sums, FRAME_NS)).text);
   }
   vprof_ranking_write(out, &rows, "%s", budget->title);
}

/* The one on the left may be NULL. */
static void
write_bars(FILE *out, const struct budget *left, const struct budget *right)
{
   if (left)
      fprintf(out, "%-*s  ", BAR_START + BAR_WIDTH, left->title);
   vprof_text_wrap(out, "", 0, right->title, VPROF_TEXT_WIDTH);
   for (unsigned i = 0; i < MAX(left ? left->count : 0, right->count); i++) {
      if (left)
         write_bar(out, left, i, true);
      if (i < right->count)
         write_bar(out, right, i, false);
      fputc('\n', out);
   }
}

void
vprof_budgets_write(FILE *out, const struct vprof_metric_sums *sums, bool has_guest,
                    uint64_t frames_compiling)
{
   static const enum vprof_metric if_large[] = {
      VPROF_METRIC_HOST_BLOCKED_NS, VPROF_METRIC_HOST_SPIN_NS, VPROF_METRIC_DRIVER_THREAD_NS};
   uint64_t frame_ns = MEAN(sums, FRAME_NS);
   g_autofree char *of_guest = g_strdup_printf("The guest's mean frame, %s", DURATION(frame_ns));
   g_autofree char *of_host =
      has_guest ? g_strdup("The host meanwhile")
                : g_strdup_printf("The host in a mean frame of %s", DURATION(frame_ns));
   struct budget guest = {sums, .title = of_guest},
                 host = {sums, of_host, .frames_compiling = frames_compiling};

   guest.count = guest_budget(sums, guest.parts);
   host.count = vprof_metrics_of(VPROF_METRIC_GROUP_HOST_BUDGET, host.parts);
   host.parts[host.count++] = VPROF_METRIC_GPU_NS;
   for (unsigned i = 0; i < G_N_ELEMENTS(if_large); i++) {
      if (sums->measured.values[if_large[i]] &&
          vprof_metric_mean(sums, if_large[i]) >= frame_ns / 10)
         host.parts[host.count++] = if_large[i];
   }

   if (vprof_is_markdown()) {
      if (has_guest)
         write_budget_table(out, &guest);
      write_budget_table(out, &host);
      return;
   }

   bool side_by_side = vprof_layout_columns(out) >= VPROF_TEXT_WIDTH;
   if (has_guest && !side_by_side)
      write_bars(out, NULL, &guest);
   write_bars(out, has_guest && side_by_side ? &guest : NULL, &host);
}

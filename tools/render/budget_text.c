/* SPDX-License-Identifier: MIT */

#include "budget_text.h"

#include "util/text.h"

#define BAR_WIDTH 18
/* Shares under this many percent are not worth naming. */
#define MIN_PERCENT 3

#define DURATION(ns) vprof_text_duration(ns).text

void
vprof_budget_add_shares(GString *text, const struct vprof_budget *budget, unsigned most)
{
   struct vprof_budget rest = *budget;

   for (unsigned i = 0; i < most; i++) {
      enum vprof_limit limit = vprof_budget_limit(&rest);
      if (!rest.shares_ns[limit] || rest.shares_ns[limit] < budget->frame_ns / 100 * MIN_PERCENT)
         return;
      g_string_append_printf(text, "%s%s %s", text->len ? ", " : "",
                             limit == VPROF_LIMIT_UNKNOWN ? "unexplained waits"
                                                          : vprof_limit_word(limit),
                             vprof_text_percent(rest.shares_ns[limit], budget->frame_ns).text);
      rest.shares_ns[limit] = 0;
   }
}

struct bar {
   const char *name;
   uint64_t ns;
};

static void
write_bar(FILE *out, struct bar bar, uint64_t frame_ns, bool pad)
{
   double fraction = bar.ns == VPROF_NONE ? 0 : (double)bar.ns / (double)MAX(frame_ns, 1);
   g_autofree char *drawn = vprof_text_bar(fraction, BAR_WIDTH);
   int gap = pad ? BAR_WIDTH - (int)vprof_text_columns(drawn) : 0;

   fprintf(out, "  %-10s %9s%s%s%*s", bar.name, bar.name[0] ? DURATION(bar.ns) : "",
           pad || *drawn ? " " : "", drawn, gap, "");
}

void
vprof_budget_write(FILE *out, const struct vprof_live_stats_sums *sums, bool has_guest)
{
   const struct vprof_guest_cost *guest = &sums->budget.guest;
   const struct vprof_host_cost *host = &sums->host;
   uint64_t frames = sums->frames;
   uint64_t frame_ns = vprof_value_mean(sums->budget.frame_ns, sums->frames);
   const struct bar rows[][2] = {
      {{"app", vprof_value_mean(guest->app_ns, frames)},
       {"decode", vprof_value_mean(host->decode_ns, sums->host_frames)}},
      {{"idle", vprof_value_mean(guest->idle_ns, frames)},
       {"GL driver", vprof_value_mean(host->gl_driver_ns, sums->host_frames)}},
      {{"driver", vprof_value_mean(guest->driver_ns, frames)},
       {"compile", vprof_value_mean(host->compile_ns, sums->host_frames)}},
      {{"wait", vprof_value_mean(guest->wait_ns, frames)},
       {"upload", vprof_value_mean(host->upload_ns, sums->host_frames)}},
      {{"present", vprof_value_mean(guest->present_ns, frames)},
       {"readback", vprof_value_mean(host->readback_ns, sums->host_frames)}},
      {{"", VPROF_NONE}, {"GPU", vprof_value_mean(sums->gpu_ns, sums->gpu_frames)}},
      /* Shown only when it is large. */
      {{"", VPROF_NONE}, {"blocked", vprof_value_mean(host->blocked_ns, sums->host_frames)}},
   };
   g_autofree char *heading = g_strdup_printf("The guest's mean frame, %s", DURATION(frame_ns));

   if (has_guest)
      fprintf(out, "%-*s  The host meanwhile\n", 23 + BAR_WIDTH, heading);
   else
      fprintf(out, "The host in a mean frame of %s\n", DURATION(frame_ns));
   for (unsigned i = 0; i < G_N_ELEMENTS(rows); i++) {
      if (i == G_N_ELEMENTS(rows) - 1 &&
          (rows[i][1].ns == VPROF_NONE || rows[i][1].ns < frame_ns / 10))
         break;
      if (has_guest) {
         write_bar(out, rows[i][0], frame_ns, true);
         fputs("  ", out);
      }
      write_bar(out, rows[i][1], frame_ns, false);
      fputc('\n', out);
   }
}

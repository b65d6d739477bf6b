/* SPDX-License-Identifier: MIT */

/* Takes whatever a reader has made of its input through every analysis and writer. */

#include "analysis/diff/diff_findings.h"
#include "fuzz.h"
#include "render/apitrace_output.h"
#include "render/contents_output.h"
#include "render/diff_output.h"
#include "render/export/export.h"
#include "render/plot.h"
#include "render/summary_output.h"
#include "sources/open.h"

static const vprof_differ differs[] = {vprof_diff_whole,  vprof_diff_functions, vprof_diff_programs,
                                       vprof_diff_passes, vprof_diff_frames,    vprof_diff_draws};

struct job {
   struct vprof_selection selection;
   struct vprof_table_options table;
   unsigned variant;
};

static void
summary(const struct job *job)
{
   struct vprof_summary made;

   vprof_summary_init(&made, job->selection.profile, job->selection.contexts[0], VPROF_ALL_FRAMES);
   vprof_summary_write(nowhere(), &made, job->table.format);
   vprof_summary_finish(&made);
}

static void
table(const struct job *job)
{
   vprof_view_write(nowhere(), vprof_views[job->variant % VPROF_VIEW_COUNT], &job->selection,
                    &job->table);
}

static void
plot(const struct job *job)
{
   enum vprof_plotted plotted = job->variant % (VPROF_PLOTTED_DRAWS + 1);
   g_autoptr(GArray) points =
      vprof_frame_series(job->selection.contexts[0], plotted, VPROF_ALL_FRAMES, NULL);

   vprof_plot_write(nowhere(), points, plotted, &job->table, NULL);
}

static void
convert(const struct job *job)
{
   g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);

   if (job->variant % 4 == 0)
      vprof_perfetto_write(nowhere(), &job->selection);
   else if (job->variant % 4 == 1)
      vprof_html_write(nowhere(), &job->selection, notes, NULL);
   else if (job->variant % 4 == 2)
      vprof_sqlite_write(":memory:", "memory", "run", &job->selection, NULL);
   else
      vprof_apitrace_write(nowhere(), job->selection.contexts[0], notes);
}

static void
inspect(const struct job *job)
{
   const struct vprof_profile *profile = job->selection.profile;
   struct vprof_item_choice choice = {NULL, VPROF_NONE,
                                      job->variant % 2 ? job->variant : VPROF_NONE};
   g_auto(vprof_extractor) extractor = {0};
   bool extracts =
      job->variant == 0 && vprof_extractor_init(&extractor, profile, "extracted", NULL);

   vprof_contents_write_overview(nowhere(), profile, &choice);
   vprof_contents_write(nowhere(), profile, &choice, job->table.format,
                        extracts ? &extractor : NULL, NULL);
}

static void
compare(const struct job *job)
{
   const struct vprof_profile *profile = job->selection.profile;
   struct vprof_comparison comparison;

   vprof_comparison_init(&comparison, profile, profile, NULL, VPROF_ALL_FRAMES, NULL);

   struct vprof_judgement judgement = vprof_judge(&comparison, 0, true);
   g_autoptr(GArray) gates = g_array_new(false, false, sizeof(struct vprof_gate));

   vprof_gates_parse((char *[]){"p99=0,hitches=0,draws=0", NULL}, &(double){0}, gates, NULL);
   for (unsigned i = 0; i < gates->len; i++)
      vprof_gate_judge(&g_array_index(gates, struct vprof_gate, i), &comparison, &judgement);

   struct vprof_diff_report report = {
      &comparison,     &judgement, gates, "key", differs[job->variant % G_N_ELEMENTS(differs)],
      .for_page = true};
   vprof_diff_findings(&comparison, report.findings);
   vprof_diff_write(nowhere(), &report, (struct vprof_table_options){.format = job->table.format});
   g_ptr_array_unref(report.findings[VPROF_OLD]);
   g_ptr_array_unref(report.findings[VPROF_NEW]);
   vprof_comparison_finish(&comparison);
}

void
write_output(char *path, unsigned choice)
{
   static void (*const writers[])(const struct job *) = {summary, table,   plot,
                                                         convert, inspect, compare};
   g_autoptr(GError) error = NULL;
   g_autoptr(vprof_profile) profile = vprof_profile_open((char *[]){path, NULL}, &error);
   const struct vprof_recorded_context *context =
      profile ? vprof_profile_choose(profile, NULL, &error) : NULL;

   require(context || (error && strlen(error->message) > 10), "a refusal gives its reason");
   if (!context)
      return;

   struct job job = {{profile, &context, 1, .frames = VPROF_ALL_FRAMES},
                     {.format = choice / 6 % 3, .about = json_object()},
                     choice / 18};
   writers[choice % 6](&job);
   json_decref(job.table.about);
}

/* SPDX-License-Identifier: MIT */

#include "diff_output.h"

#include "diff_warnings.h"
#include "diff_words.h"
#include "source.h"
#include "util/layout.h"

#define ROW      struct vprof_change
#define OPTIONAL VPROF_COLUMN_OPTIONAL
#define KEPT     VPROF_COLUMN_KEPT

const struct vprof_column vprof_change_columns[] = {
   VPROF_COLUMN(frame, ID, OPTIONAL | KEPT),
   VPROF_COLUMN(gl_call, ID, OPTIONAL),
   VPROF_COLUMN(program, ID, OPTIONAL | KEPT),
   VPROF_COLUMN(name, TEXT, OPTIONAL | VPROF_COLUMN_MATCHED | KEPT),
   VPROF_COLUMN(metric, TEXT, VPROF_COLUMN_MATCHED | KEPT),
   VPROF_COLUMN(old_ns, NS, 0),
   VPROF_COLUMN(new_ns, NS, 0),
   VPROF_COLUMN(ratio, RATIO, 0),
   VPROF_COLUMN(difference_ns, SIGNED_NS, KEPT),
   VPROF_COLUMN(low_ns, SIGNED_NS, OPTIONAL),
   VPROF_COLUMN(high_ns, SIGNED_NS, OPTIONAL),
   VPROF_COLUMN(significant, FLAG, OPTIONAL),
   VPROF_COLUMN(size_ns, NS, VPROF_COLUMN_HIDDEN),
   VPROF_COLUMN(old_program, ID, OPTIONAL),
   VPROF_COLUMN(program_hash, TEXT, VPROF_COLUMN_DETAIL | VPROF_COLUMN_MATCHED),
   VPROF_COLUMN(note, TEXT, OPTIONAL),
   VPROF_COLUMN(outlier, FLAG, OPTIONAL),
   {0},
};

/* What a reader must know before any number. */
static GPtrArray *
find_alerts(const struct vprof_comparison *comparison)
{
   GPtrArray *alerts = g_ptr_array_new_with_free_func(g_free);
   char *texts[] = {vprof_diff_failure(comparison, VPROF_OLD),
                    vprof_diff_failure(comparison, VPROF_NEW), vprof_diff_mismatch(comparison)};

   for (unsigned i = 0; i < G_N_ELEMENTS(texts); i++) {
      if (texts[i])
         g_ptr_array_add(alerts, texts[i]);
   }
   return alerts;
}

static char *
describe_runs(const struct vprof_comparison *comparison, enum vprof_age age)
{
   const struct vprof_runs *runs = &comparison->runs[age];
   const struct vprof_recorded_context *context = vprof_comparison_context(comparison, age),
                                       *other = vprof_comparison_context(comparison, !age);
   GString *text = g_string_new(NULL);

   g_string_printf(text, "%s: %s", runs->profile->name,
                   vprof_text_counted(runs->frames_timed, "timed frame").text);
   if (runs->count > 1)
      g_string_append_printf(text, " in %u runs", runs->count);
   if (context->source->sees_driver &&
       strcmp(vprof_context_program(context), vprof_context_program(other)) != 0)
      g_string_append_printf(text, " of %s", vprof_context_program(context));
   return g_string_free(text, false);
}

static char *
list_ids(const GPtrArray *ids)
{
   g_autoptr(GPtrArray) copy = g_ptr_array_copy((GPtrArray *)ids, NULL, NULL);

   return vprof_text_list(copy);
}

static struct vprof_gate
measure(const struct vprof_diff_report *report, enum vprof_figure figure)
{
   struct vprof_gate gate = {.figure = figure, .percent = NAN};

   vprof_gate_judge(&gate, report->comparison, report->judgement);
   return gate;
}

/* Pairs of a heading and a text. */
static json_t *
find_fields(const struct vprof_diff_report *report)
{
   const struct vprof_comparison *comparison = report->comparison;
   struct vprof_gate p99 = measure(report, VPROF_FIGURE_P99),
                     hitches = measure(report, VPROF_FIGURE_HITCHES);
   struct {
      const char *heading;
      char *text;
   } all[] = {
      {"Old", describe_runs(comparison, VPROF_OLD)},
      {"New", describe_runs(comparison, VPROF_NEW)},
      {"Slowest", vprof_diff_slowest(&p99, &hitches)},
      {"Where", vprof_diff_where(comparison)},
      {"Work", vprof_diff_work(comparison)},
      {"Came", list_ids(report->findings[VPROF_NEW])},
      {"Went", list_ids(report->findings[VPROF_OLD])},
      {"CPU", vprof_diff_cpu(report->judgement)},
      {"Machine", vprof_diff_machine(report->comparison, report->judgement)},
   };
   json_t *fields = json_array();

   for (unsigned i = 0; i < G_N_ELEMENTS(all); i++) {
      if (all[i].text)
         vprof_json_put(fields, NULL,
                        json_pack("[so]", all[i].heading, vprof_json_text(all[i].text)));
      g_free(all[i].text);
   }
   return fields;
}

static void
write_head(FILE *out, const struct vprof_diff_report *report, const GPtrArray *alerts)
{
   g_autofree char *headline = vprof_diff_headline(report->judgement);
   json_auto_t *fields = find_fields(report);
   g_autoptr(GPtrArray) verdicts =
      vprof_diff_verdicts(report->comparison, report->judgement, report->gates);

   /* A terminal has these as its last lines. */
   for (unsigned i = verdicts->len; vprof_is_markdown() && i--;)
      vprof_text_headline(out, verdicts->pdata[i], NULL);
   for (unsigned i = 0; i < alerts->len; i++)
      vprof_text_headline(out, alerts->pdata[i], NULL);
   if (headline)
      vprof_text_headline(out, headline, NULL);
   if (headline || alerts->len)
      vprof_text_gap(out);
   for (size_t i = 0; i < json_array_size(fields); i++) {
      const json_t *field = json_array_get(fields, i);

      vprof_text_field(out, json_string_value(json_array_get(field, 0)), "%s",
                       json_string_value(json_array_get(field, 1)));
   }
   vprof_text_gap(out);
}

static json_t *
json_real_or_null(double value)
{
   return isfinite(value) ? json_real(value) : json_null();
}

static json_t *
json_ns(double ns)
{
   return vprof_json_number(ns >= 0 && ns < (double)INT64_MAX ? (uint64_t)ns : VPROF_NONE);
}

static void
put_side(json_t *about, const struct vprof_diff_report *report, enum vprof_age age)
{
   const struct vprof_runs *runs = &report->comparison->runs[age];
   const struct vprof_recorded_context *context = vprof_comparison_context(report->comparison, age);
   json_t *side = vprof_json_put(about, age == VPROF_OLD ? "old" : "new", json_object());

   vprof_json_put_text(side, "file", runs->profile->name);
   vprof_json_put_number(side, "frames_timed", runs->frames_timed);
   vprof_json_put_number(side, "runs", runs->count);
   vprof_ending_put(side, runs->profile, context);
   vprof_json_put(side, "source", vprof_source_json(context));
   vprof_json_put(side, "cpu_ns", json_ns(report->judgement->cpu_ns[age]));
   vprof_json_put(side, "others_share", json_real_or_null(report->judgement->taken[age]));
   vprof_json_put(side, "p99_ns", json_ns(measure(report, VPROF_FIGURE_P99).means[age]));
   vprof_json_put(side, "hitches",
                  json_real_or_null(measure(report, VPROF_FIGURE_HITCHES).means[age]));

   json_t *work = vprof_json_put(side, "per_frame", json_object());
   for (enum vprof_metric i = 0; i < VPROF_METRIC_COUNT; i++) {
      if (vprof_metric_is_work(i))
         vprof_json_put(work, vprof_metric_infos[i].key, json_real_or_null(runs->means.work[i]));
   }

   json_t *shares = vprof_json_put(side, "limits_ns", json_object());
   for (enum vprof_limit i = 0; i < VPROF_LIMIT_COUNT; i++)
      vprof_json_put(shares, vprof_limit_word(i) ? vprof_limit_word(i) : "unknown",
                     json_ns(runs->means.shares_ns[i]));
}

static void
put_gate(json_t *gates, const char *name, double percent, const double means[VPROF_AGES],
         json_t *(*to_json)(double), enum vprof_basis basis, const char *verdict)
{
   json_t *gate = vprof_json_put(gates, NULL, json_object());

   vprof_json_put_text(gate, "name", name);
   vprof_json_put(gate, "percent", json_real_or_null(percent));
   vprof_json_put(gate, "old", to_json(means[VPROF_OLD]));
   vprof_json_put(gate, "new", to_json(means[VPROF_NEW]));
   vprof_json_put(gate, "fails", json_boolean(basis >= VPROF_BASIS_ENDING));
   vprof_json_put_text(gate, "basis", vprof_basis_words[basis]);
   vprof_json_put_text(gate, "verdict", verdict);
}

static void
put_verdict(json_t *about, const struct vprof_diff_report *report)
{
   const struct vprof_judgement *judgement = report->judgement;
   const struct vprof_runs *runs = report->comparison->runs;
   const struct vprof_gate *failure = vprof_gates_failure(report->gates);
   g_autoptr(GPtrArray) verdicts =
      vprof_diff_verdicts(report->comparison, judgement, report->gates);
   g_autofree char *of_mean = vprof_diff_verdict(report->comparison, judgement);

   g_ptr_array_add(verdicts, NULL);
   g_autofree char *all = verdicts->pdata[0] ? g_strjoinv(" ", (char **)verdicts->pdata) : NULL;
   vprof_json_put(about, "regression", json_boolean(vprof_judgement_fails(judgement) || failure));
   vprof_json_put_text(about, "basis",
                       failure && !vprof_judgement_fails(judgement)
                          ? vprof_gate_name(failure)
                          : vprof_basis_words[judgement->basis]);
   vprof_json_put_text(about, "verdict", all);

   json_t *gates = vprof_json_put(about, "gates", json_array());
   if (!isnan(judgement->percent))
      put_gate(gates, "mean", judgement->percent,
               (double[]){runs[VPROF_OLD].means.ns[VPROF_COST_FRAME],
                          runs[VPROF_NEW].means.ns[VPROF_COST_FRAME]},
               json_ns, judgement->basis, of_mean);
   for (unsigned i = 0; i < report->gates->len; i++) {
      const struct vprof_gate *gate = &g_array_index(report->gates, struct vprof_gate, i);
      g_autofree char *verdict = vprof_gate_verdict(gate, judgement);

      put_gate(gates, vprof_gate_name(gate), gate->percent, gate->means,
               gate->figure == VPROF_FIGURE_P99 ? json_ns : json_real_or_null, gate->basis,
               verdict);
   }
}

static json_t *
about_json(const struct vprof_diff_report *report, const GPtrArray *alerts)
{
   const struct vprof_comparison *comparison = report->comparison;
   const struct vprof_judgement *judgement = report->judgement;
   g_autofree char *headline = vprof_diff_headline(judgement);
   json_t *about = json_object();

   vprof_json_put_text(about, "by", report->key);
   vprof_json_put(about, "frame_time",
                  judgement->frame.metric ? vprof_row_json(vprof_change_columns, &judgement->frame)
                                          : json_null());
   put_verdict(about, report);
   vprof_json_put(about, "paired", json_boolean(comparison->paired));
   vprof_json_put_text(about, "gpu_timing",
                       vprof_context_timing_word(vprof_comparison_context(comparison, VPROF_NEW)));
   put_side(about, report, VPROF_OLD);
   put_side(about, report, VPROF_NEW);
   vprof_json_put(about, "processor_ratio", json_real_or_null(judgement->slowness));
   vprof_json_put_text(about, "sentence", headline);
   vprof_json_put(about, "findings_came", vprof_json_texts(report->findings[VPROF_NEW]));
   vprof_json_put(about, "findings_went", vprof_json_texts(report->findings[VPROF_OLD]));
   if (report->for_page) {
      vprof_json_put(about, "alerts", vprof_json_texts(alerts));
      vprof_json_put(about, "fields", find_fields(report));
   }
   return about;
}

struct rows {
   struct vprof_table *table;
   bool machine_explains;
   uint64_t count;
};

/* A machine that was busier throughout one side moves every row. */
static void
add_row(void *data, const struct vprof_change *change)
{
   struct rows *rows = data;
   struct vprof_change row = *change;

   if (rows->machine_explains && row.significant)
      row.significant = VPROF_NONE;
   vprof_table_add(rows->table, &row);
   rows->count++;
}

static void
put_warnings(json_t *about, const GPtrArray *alerts, const GPtrArray *warnings)
{
   json_t *all = vprof_json_put(about, "warnings", vprof_json_texts(alerts));
   json_auto_t *rest = vprof_json_texts(warnings);

   json_array_extend(all, rest);
}

void
vprof_diff_write(FILE *out, const struct vprof_diff_report *report,
                 struct vprof_table_options options)
{
   struct vprof_comparison *comparison = report->comparison;
   g_autoptr(GPtrArray) alerts = find_alerts(comparison);
   g_autoptr(GPtrArray) warnings = vprof_diff_warnings(comparison);
   json_auto_t *about = options.about = about_json(report, alerts);

   put_warnings(about, alerts, warnings);
   if (options.format == VPROF_FORMAT_TABLE)
      write_head(out, report, alerts);

   struct rows rows = {
      vprof_table_begin(out, vprof_change_columns, sizeof(struct vprof_change), &options),
      report->judgement->machine_explains, 0};
   report->differ(comparison, add_row, &rows);
   if (!rows.count)
      vprof_note(warnings, "The two have no cost of this kind in common.");
   if (comparison->unmatched)
      vprof_note(warnings, "%s in only one of the two, and left out.",
                 vprof_text_counted(comparison->unmatched, report->key).text);
   if (report->for_page && rows.count > options.top)
      vprof_note(warnings, "The page has at most %s.", vprof_text_counted(options.top, "row").text);

   /* In time for a table that is sorted or short, which has not begun. */
   put_warnings(about, alerts, warnings);
   if (!vprof_table_end(rows.table) && rows.count)
      vprof_note(warnings, "No row is left after --match.");
   fflush(out);
   if (report->for_page)
      return;
   if (options.format != VPROF_FORMAT_TABLE)
      vprof_say_each(alerts);
   vprof_say_each(warnings);
}

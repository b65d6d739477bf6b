/* SPDX-License-Identifier: MIT */

#include "experiment_output.h"

#include <math.h>

#include "diagnosis_words.h"
#include "findings_output.h"
#include "phrases.h"
#include "source.h"
#include "util/intern.h"
#include "util/table.h"

#define BAR_WIDTH       36
#define LEAST_BAR_WIDTH 18
#define SAVING_WIDTH    22
#define INTERVAL_END    46
#define FINDINGS_SHOWN  3
/* Parts under this share are not worth naming. */
#define MIN_SHARE 0.03

struct arm_row {
   const char *stub;
   int64_t saving_ns, low_ns, high_ns;
   const char *stubs;
   const char *note;
   const char *verdict;
};

#define ROW struct arm_row
static const struct vprof_column columns[] = {
   VPROF_COLUMN(stub, TEXT, 0),        VPROF_COLUMN(saving_ns, SIGNED_NS, 0),
   VPROF_COLUMN(low_ns, SIGNED_NS, 0), VPROF_COLUMN(high_ns, SIGNED_NS, 0),
   VPROF_COLUMN(stubs, TEXT, 0),       VPROF_COLUMN(note, TEXT, 0),
   VPROF_COLUMN(verdict, TEXT, 0),     {0},
};

static struct arm_row
row_of(enum vprof_arm arm, const struct vprof_diagnosis *diagnosis,
       const struct vprof_runner *runner)
{
   /* A VMM runs the one in place of the other. */
   bool is_swapped =
      diagnosis->host_only && (arm == VPROF_ARM_DRAWS || arm == VPROF_ARM_HOST_DRAWS);
   enum vprof_arm measured = is_swapped ? VPROF_ARM_DRAWS + VPROF_ARM_HOST_DRAWS - arm : arm;
   struct vprof_estimate saving =
      vprof_estimate_product(diagnosis->savings[measured], diagnosis->frame_ns);

   return (struct arm_row){
      .stub = vprof_arm_word(arm),
      .saving_ns = vprof_whole_ns(saving.value),
      .low_ns = vprof_whole_ns(saving.low),
      .high_ns = vprof_whole_ns(saving.high),
      .stubs = vprof_intern_string(vprof_stub_list(vprof_diagnosis_arms[arm]).text),
      .note = vprof_arm_excuse(arm, diagnosis, runner),
   };
}

/* A narrow terminal has shorter bars, and then none; and then no intervals. */
static void
write_saving(FILE *out, const struct arm_row *row, double frame_ns, unsigned room, int bar_width)
{
   fprintf(out, "%s %-11s%9s", strchr(row->stubs, ',') ? "+" : " ", row->stub,
           vprof_text_signed_duration(row->saving_ns).text);
   if (row->saving_ns == VPROF_SIGNED_NONE) {
      g_autofree char *note =
         vprof_text_fit(row->note ? row->note : "too few rounds had any use for it",
                        MAX(room, SAVING_WIDTH + 6) - SAVING_WIDTH - 2);
      fprintf(out, "  %s\n", note);
      return;
   }

   g_autofree char *bar = vprof_text_interval((double)row->low_ns / frame_ns,
                                              (double)row->high_ns / frame_ns, (unsigned)bar_width);
   if (room >= INTERVAL_END)
      fprintf(out, "  %9s to %-9s", vprof_text_signed_duration(row->low_ns).text,
              vprof_text_signed_duration(row->high_ns).text);
   if (bar_width)
      fprintf(out, " |%s%*s|", bar, bar_width - (int)vprof_text_columns(bar), "");
   fputc('\n', out);
}

static void
write_savings(FILE *out, const struct vprof_diagnosis *diagnosis, const struct vprof_runner *runner)
{
   unsigned room = vprof_layout_columns(out);
   int bar_width = MIN(BAR_WIDTH, (int)room - INTERVAL_END - 3);

   bar_width = bar_width < LEAST_BAR_WIDTH ? 0 : bar_width;
   fprintf(out, "\n  %-11s%9s%s", "stub", "saves",
           room >= INTERVAL_END ? "      95% interval" : "");
   if (bar_width)
      fprintf(out, "%8s0%*s", "", bar_width - 1, "the whole frame");
   fputc('\n', out);
   for (enum vprof_arm arm = VPROF_ARM_PLACEBO; arm < VPROF_ARM_COVERAGE; arm++) {
      struct arm_row row = row_of(arm, diagnosis, runner);
      write_saving(out, &row, diagnosis->frame_ns.value, room, bar_width);
   }
   vprof_text_wrap(
      out, "", 2,
      "(+ is on top of the stubs above it. The placebo changes nothing: it is the noise.)", room);
   fputc('\n', out);
}

static bool
is_worth_naming(const struct vprof_diagnosis *diagnosis, enum vprof_frame_part part)
{
   return diagnosis->parts[part].low > 0 && diagnosis->parts[part].value >= MIN_SHARE;
}

static void
write_parts(FILE *out, const struct vprof_diagnosis *diagnosis)
{
   GString *text = g_string_new(NULL);

   for (uint32_t written = 0;;) {
      int next = -1;

      for (int part = 0; part < VPROF_DISJOINT_PARTS; part++) {
         if (!(written & 1u << part) && is_worth_naming(diagnosis, part) &&
             (next < 0 || diagnosis->parts[part].value > diagnosis->parts[next].value))
            next = part;
      }
      if (next < 0)
         break;

      enum vprof_frame_part inner = vprof_frame_part_within(next);
      vprof_phrase(text, "%s %.0f%%", vprof_frame_part_words[next],
                   100 * fmin(diagnosis->parts[next].value, 1));
      if (inner != VPROF_PART_COUNT && is_worth_naming(diagnosis, inner))
         g_string_append_printf(text, " (%s %.0f%%)", vprof_frame_part_words[inner],
                                100 * fmin(diagnosis->parts[inner].value, 1));
      written |= 1u << next;
   }
   vprof_phrases_write(out, "Parts", text);
}

static GArray *
findings_of(const struct vprof_runner *runner)
{
   return vprof_diagnosis_findings(runner->data, &runner->evidence, vprof_runner_context(runner));
}

static void
write_text(FILE *out, const struct vprof_diagnosis *diagnosis, const struct vprof_runner *runner,
           const struct vprof_diagnosis_words *words)
{
   g_autofree char *headline = g_strconcat(
      vprof_diagnosis_is_inconclusive(diagnosis) ? "Inconclusive. " : "", words->sentence, NULL);

   g_autoptr(GArray) findings = findings_of(runner);
   const struct vprof_finding *first =
      findings->len ? &g_array_index(findings, struct vprof_finding, 0) : NULL;
   /* A stub can take away what makes an upload or a flush expensive, and then gets the verdict. */
   bool has_fix = first && first->gain_kind == VPROF_GAIN_MEASURED &&
                  (double)first->gain_ns > diagnosis->frame_ns.value / 2;

   vprof_text_headline(
      out, headline, has_fix ? "Start with the first fix below, which was tried." : words->advice);
   if (diagnosis->doubt == VPROF_DOUBT_TOO_SHORT)
      return;

   fputc('\n', out);
   vprof_findings_write(out, findings, FINDINGS_SHOWN, (uint64_t)diagnosis->frame_ns.value);
   vprof_source_write(out, vprof_runner_context(runner));
   vprof_text_field(out, "Frame", "%s with no stub, or %s fps",
                    DURATION((uint64_t)diagnosis->frame_ns.value),
                    vprof_text_fps((uint64_t)diagnosis->frame_ns.value).text);
   write_parts(out, diagnosis);

   write_savings(out, diagnosis, runner);
   vprof_runner_write(out, runner, words->notes);
}

static json_t *
parts_json(const struct vprof_diagnosis *diagnosis)
{
   json_t *array = json_array();

   for (enum vprof_frame_part part = 0; part < VPROF_PART_COUNT; part++) {
      struct vprof_estimate cost =
         vprof_estimate_product(diagnosis->parts[part], diagnosis->frame_ns);

      if (isfinite(cost.value)) {
         json_array_append_new(array,
                               json_pack("{sssssIsIsI}", "part", vprof_frame_part_words[part],
                                         "meaning", vprof_frame_part_subject(part, diagnosis),
                                         "cost_ns", (json_int_t)vprof_whole_ns(cost.value),
                                         "low_ns", (json_int_t)vprof_whole_ns(cost.low), "high_ns",
                                         (json_int_t)vprof_whole_ns(cost.high)));
      }
   }
   return array;
}

static void
write_table(FILE *out, const struct vprof_diagnosis *diagnosis, const struct vprof_runner *runner,
            const struct vprof_diagnosis_words *words, enum vprof_format format)
{
   json_auto_t *about = json_object();

   vprof_json_put_text(about, "verdict", words->verdict);
   vprof_json_put_text(about, "reason",
                       vprof_diagnosis_is_inconclusive(diagnosis) ? words->sentence : NULL);
   vprof_json_put_text(about, "sentence", words->sentence);
   vprof_json_put_text(about, "advice", words->advice);
   json_object_set_new(about, "frame_ns",
                       vprof_json_signed(vprof_whole_ns(diagnosis->frame_ns.value)));
   json_object_set_new(about, "limiter",
                       json_boolean(diagnosis->capped || diagnosis->doubt == VPROF_DOUBT_LIMITER));
   json_object_set_new(about, "overdraw",
                       isfinite(diagnosis->overdraw) ? json_real(diagnosis->overdraw)
                                                     : json_null());
   json_object_set_new(about, "parts", parts_json(diagnosis));

   g_autoptr(GArray) findings = findings_of(runner);
   json_object_set_new(about, "findings",
                       vprof_findings_json(findings, vprof_runner_context(runner)));
   vprof_runner_put_json(about, runner, words->notes);

   struct vprof_table *table =
      vprof_table_begin(out, columns, sizeof(struct arm_row),
                        &(struct vprof_table_options){.format = format, .about = about});
   for (enum vprof_arm arm = VPROF_ARM_PLACEBO; arm < VPROF_ARM_COVERAGE; arm++) {
      struct arm_row row = row_of(arm, diagnosis, runner);
      row.verdict = words->verdict;
      vprof_table_add(table, &row);
   }
   vprof_table_end(table);
}

void
vprof_diagnosis_write(FILE *out, const struct vprof_runner *runner, enum vprof_format format)
{
   const struct vprof_diagnosis *diagnosis = runner->data;
   struct vprof_diagnosis_words words;

   vprof_diagnosis_words_init(&words, diagnosis, runner);
   if (format == VPROF_FORMAT_TABLE)
      write_text(out, diagnosis, runner, &words);
   else
      write_table(out, diagnosis, runner, &words, format);
   if (format == VPROF_FORMAT_CSV && vprof_diagnosis_is_inconclusive(diagnosis))
      vprof_say("inconclusive: %s", words.sentence);
   vprof_diagnosis_words_finish(&words);
}

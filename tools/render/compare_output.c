/* SPDX-License-Identifier: MIT */

#include "compare_output.h"

#include <math.h>

#include "compare_words.h"
#include "experiment_output.h"
#include "phrases.h"
#include "source.h"
#include "util/table.h"

#define NAME_COLUMNS 24
/* The text leaves out a part that is less than this share of either frame. */
#define MIN_SHARE 0.01

struct variant_row {
   const char *variant;
   uint64_t frame_ns;
   double ratio, low, high;
   uint64_t start_up_ns;
   const char *renderer;
};

#define ROW struct variant_row
static const struct vprof_column columns[] = {
   VPROF_COLUMN(variant, TEXT, 0),  VPROF_COLUMN(frame_ns, NS, 0),
   VPROF_COLUMN(ratio, RATIO, 0),   VPROF_COLUMN(low, RATIO, 0),
   VPROF_COLUMN(high, RATIO, 0),    VPROF_COLUMN(start_up_ns, NS, 0),
   VPROF_COLUMN(renderer, TEXT, 0), {0},
};

static struct variant_row
row_of(const struct vprof_schedule *schedule, unsigned variant)
{
   const struct vprof_outcome *outcome = &schedule->outcome;
   struct vprof_estimate ratio =
      variant == VPROF_BASE ? (struct vprof_estimate){1, 1, 1} : outcome->ratio;

   return (struct variant_row){
      .variant = schedule->variants[variant].name,
      .frame_ns = (uint64_t)llround(outcome->frame_ns[variant]),
      .ratio = ratio.value,
      .low = ratio.low,
      .high = ratio.high,
      .start_up_ns = (uint64_t)outcome->start_up_ns[variant],
      .renderer = schedule->variants[variant].drawn_on.renderer,
   };
}

static const struct vprof_timed_run *
run_at(const struct vprof_schedule *schedule, unsigned round, unsigned variant)
{
   return &g_array_index(schedule->rounds, struct vprof_run_pair, round).of[variant];
}

static void
write_variant(FILE *out, const struct vprof_schedule *schedule, unsigned variant)
{
   const struct vprof_variant *own = &schedule->variants[variant];
   struct vprof_frame_range frames = run_at(schedule, schedule->rounds->len - 1, variant)->frames;
   g_autofree char *description = vprof_variant_description(own);

   vprof_text_field(out, variant == VPROF_BASE ? "Base" : "Against", "%s: %s, %s", description,
                    own->drawn_on.renderer, own->drawn_on.version);
   vprof_text_field(out, "", "%dx%d; frames %" PRIu64 " to %" PRIu64 "%s, after %s of start-up",
                    own->drawn_on.viewport[2], own->drawn_on.viewport[3], frames.first, frames.last,
                    schedule->same_frames ? "" : " in the last round",
                    DURATION((uint64_t)schedule->outcome.start_up_ns[variant]));
}

static void
add_row(struct vprof_ranking *rows, const char *name, struct vprof_short_text time,
        const char *detail)
{
   g_autofree char *figure = g_strdup_printf("%9s", time.text);

   vprof_ranking_add(rows, name, figure, detail);
}

static void
write_ratios(FILE *out, const struct vprof_schedule *schedule)
{
   struct vprof_ranking rows = {.name_width = NAME_COLUMNS};

   for (unsigned variant = 0; variant < VPROF_VARIANTS; variant++) {
      struct variant_row row = row_of(schedule, variant);
      g_autoptr(GString) detail = g_string_new(NULL);

      vprof_phrase(detail, "%s fps", vprof_text_fps(row.frame_ns).text);
      if (variant != VPROF_BASE)
         vprof_phrase(detail, "ratio %.2f", row.ratio);
      if (variant != VPROF_BASE && !isnan(row.low))
         g_string_append_printf(detail, " (%.2f to %.2f)", row.low, row.high);
      add_row(&rows, row.variant, vprof_text_duration(row.frame_ns), detail->str);
   }
   fputc('\n', out);
   vprof_ranking_write(out, &rows, "A frame, with 95%% intervals");
}

static void
write_parts(FILE *out, const struct vprof_outcome *outcome)
{
   struct vprof_ranking rows = {.name_width = NAME_COLUMNS};
   g_autoptr(GString) meanings = g_string_new(NULL);

   for (const struct vprof_part_change *change = outcome->parts;
        change < outcome->parts + outcome->part_count; change++) {
      struct vprof_estimate more = change->difference_ns;
      g_autoptr(GString) detail = g_string_new(NULL);

      if (change->ns[VPROF_BASE] < MIN_SHARE * outcome->frame_ns[VPROF_BASE] &&
          change->ns[VPROF_WITH] < MIN_SHARE * outcome->frame_ns[VPROF_WITH])
         continue;
      if (!isnan(more.low))
         g_string_printf(detail, "(%s to %s) ",
                         vprof_text_signed_duration(vprof_whole_ns(more.low)).text,
                         vprof_text_signed_duration(vprof_whole_ns(more.high)).text);
      g_string_append_printf(detail, "%s against %s", DURATION((uint64_t)change->ns[VPROF_WITH]),
                             DURATION((uint64_t)change->ns[VPROF_BASE]));
      add_row(&rows, vprof_time_parts[change->part].word,
              vprof_text_signed_duration(vprof_whole_ns(more.value)), detail->str);
      if (change->part == VPROF_TIME_CPU || change->part == VPROF_TIME_WAIT)
         g_string_append_printf(meanings, "%s%s is %s", meanings->len ? "; " : "",
                                vprof_time_parts[change->part].word,
                                vprof_time_parts[change->part].meaning);
   }
   vprof_ranking_write(out, &rows, "The difference, by part");
   fputc('\n', out);
   if (meanings->len)
      vprof_text_field(out, "Parts", "%s", meanings->str);
}

/* The rounds that were asked for, or the most that are run, may leave the answer unclear. */
static struct vprof_ending_words
ending_of(const struct vprof_schedule *schedule)
{
   if (schedule->ending == VPROF_ENDING_CLEAR &&
       (schedule->wanted_rounds || !vprof_outcome_is_clear(&schedule->outcome)))
      return (struct vprof_ending_words){
         "rounds", schedule->wanted_rounds ? "as asked" : "which is the most without --rounds"};
   return vprof_ending_words[schedule->ending];
}

static void
write_text(FILE *out, const struct vprof_schedule *schedule,
           const struct vprof_compare_words *words)
{
   const struct vprof_workload *workload = &schedule->variants[VPROF_BASE].workload;
   g_autofree char *command = g_strjoinv(" ", workload->command);

   vprof_text_headline(out, words->sentence, words->advice);
   fputc('\n', out);
   vprof_text_short_field(out, "Program", command);
   write_variant(out, schedule, VPROF_BASE);
   write_variant(out, schedule, VPROF_WITH);
   write_ratios(out, schedule);
   write_parts(out, &schedule->outcome);
   vprof_text_field(out, "Trust", "%s in %s, %s; both timed with the profiler off, over %s",
                    vprof_text_counted(schedule->rounds->len, "round").text,
                    DURATION(schedule->elapsed_ns), ending_of(schedule).phrase,
                    schedule->same_frames ? "the same frames" : "the same time");
   for (unsigned i = 0; i < words->notes->len; i++)
      vprof_text_field(out, "Note", "%s", (char *)words->notes->pdata[i]);
}

static json_t *
variant_json(const struct vprof_schedule *schedule, unsigned variant)
{
   const struct vprof_variant *own = &schedule->variants[variant];
   g_autofree char *description = vprof_variant_description(own);
   uint64_t period_ns = schedule->outcome.period_ns[variant];
   json_t *object = json_object();

   vprof_json_put_text(object, "variant", own->name);
   vprof_json_put_text(object, "description", description);
   vprof_json_put_text(object, "settings", own->settings);
   vprof_json_put_text(object, "renderer", own->drawn_on.renderer);
   vprof_json_put_text(object, "gl_version", own->drawn_on.version);
   vprof_json_put_text(object, "host_renderer",
                       own->context ? vprof_side_info(&own->context->host, "renderer") : NULL);
   vprof_json_put(object, "width", vprof_json_signed(own->drawn_on.viewport[2]));
   vprof_json_put(object, "height", vprof_json_signed(own->drawn_on.viewport[3]));
   vprof_json_put_number(object, "cap_ns", period_ns ? period_ns : VPROF_NONE);

   json_t *rounds = vprof_json_put(object, "rounds", json_array());
   for (unsigned i = 0; i < schedule->rounds->len; i++) {
      const struct vprof_timed_run *run = run_at(schedule, i, variant);
      json_t *round = vprof_json_put(rounds, NULL, json_object());

      vprof_json_put_number(round, "frame_ns", (uint64_t)run->frame_ns);
      vprof_json_put_number(round, "cpu_ns", (uint64_t)run->cpu_ns);
      vprof_json_put_number(round, "start_up_ns", (uint64_t)run->start_up_ns);
      vprof_json_put_number(round, "first_frame", run->frames.first);
      vprof_json_put_number(round, "last_frame", run->frames.last);
   }
   return object;
}

static json_t *
part_json(const struct vprof_part_change *change)
{
   json_t *object = json_object();

   vprof_json_put_text(object, "part", vprof_time_parts[change->part].word);
   vprof_json_put_text(object, "meaning", vprof_time_parts[change->part].meaning);
   vprof_json_put_number(object, "base_ns", (uint64_t)change->ns[VPROF_BASE]);
   vprof_json_put_number(object, "with_ns", (uint64_t)change->ns[VPROF_WITH]);
   vprof_json_put(object, "difference_ns",
                  vprof_json_signed(vprof_whole_ns(change->difference_ns.value)));
   vprof_json_put(object, "low_ns", vprof_json_signed(vprof_whole_ns(change->difference_ns.low)));
   vprof_json_put(object, "high_ns", vprof_json_signed(vprof_whole_ns(change->difference_ns.high)));
   return object;
}

static void
write_table(FILE *out, const struct vprof_schedule *schedule,
            const struct vprof_compare_words *words, enum vprof_format format)
{
   const struct vprof_recorded_context *context = schedule->variants[VPROF_WITH].context;
   json_auto_t *about = json_object();

   vprof_json_put_text(about, "verdict", words->verdict);
   vprof_json_put_text(about, "sentence", words->sentence);
   vprof_json_put_text(about, "advice", words->advice);
   vprof_json_put(about, "notes", vprof_json_texts(words->notes));
   vprof_json_put_number(about, "rounds", schedule->rounds->len);
   vprof_json_put_number(about, "elapsed_ns", schedule->elapsed_ns);
   vprof_json_put_text(about, "ending", ending_of(schedule).word);
   vprof_json_put(about, "paired", json_boolean(schedule->same_frames));
   vprof_json_put_text(about, "frame_on", vprof_frame_on_words[schedule->frame_on]);
   context = context ? context : schedule->variants[VPROF_BASE].context;
   vprof_json_put(about, "source", context ? vprof_source_json(context) : json_null());

   json_t *variants = vprof_json_put(about, "variants", json_array());
   json_t *parts = vprof_json_put(about, "parts", json_array());
   for (unsigned variant = 0; variant < VPROF_VARIANTS; variant++)
      vprof_json_put(variants, NULL, variant_json(schedule, variant));
   for (unsigned i = 0; i < schedule->outcome.part_count; i++)
      vprof_json_put(parts, NULL, part_json(&schedule->outcome.parts[i]));

   struct vprof_table *table =
      vprof_table_begin(out, columns, sizeof(struct variant_row),
                        &(struct vprof_table_options){.format = format, .about = about});
   for (unsigned variant = 0; variant < VPROF_VARIANTS; variant++) {
      struct variant_row row = row_of(schedule, variant);
      vprof_table_add(table, &row);
   }
   vprof_table_end(table);
}

void
vprof_compare_write(FILE *out, const struct vprof_schedule *schedule, enum vprof_format format)
{
   g_auto(vprof_compare_words) words;

   vprof_compare_words_init(&words, schedule);
   if (format == VPROF_FORMAT_TABLE)
      write_text(out, schedule, &words);
   else
      write_table(out, schedule, &words, format);
   if (format == VPROF_FORMAT_CSV) {
      vprof_say("%s", words.sentence);
      vprof_say_each(words.notes);
   }
}

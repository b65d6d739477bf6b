/* SPDX-License-Identifier: MIT */

#include "experiment_output.h"

#include "phrases.h"
#include "source.h"
#include "util/table.h"

#define DEFAULT_TOP 20
#define SOURCE_ADVICE                                                                         \
   "For its source, record with 'virglprof run --contents shaders', and then use 'virglprof " \
   "inspect --extract DIR': the files have the same numbers."

#define ROW struct vprof_shader_cost

static const struct vprof_column columns[] = {
   VPROF_COLUMN(shader, TEXT, VPROF_COLUMN_KEPT),
   VPROF_COLUMN(total_ns, NS, 0),
   VPROF_COLUMN(draws, COUNT, 0),
   VPROF_COLUMN(per_draw_ns, NS, 0),
   VPROF_COLUMN(low_ns, NS, 0),
   VPROF_COLUMN(high_ns, NS, 0),
   VPROF_COLUMN(significant, FLAG, VPROF_COLUMN_DETAIL),
   VPROF_COLUMN(per_frame_ns, NS, 0),
   {"program", VPROF_CELL_ID, offsetof(ROW, program.name), VPROF_COLUMN_DETAIL},
   VPROF_COLUMN(stage, TEXT, VPROF_COLUMN_DETAIL),
   {"program_hash", VPROF_CELL_TEXT, offsetof(ROW, program.hash), VPROF_COLUMN_DETAIL},
   {"program_label", VPROF_CELL_TEXT, offsetof(ROW, program.label), VPROF_COLUMN_DETAIL},
   VPROF_COLUMN(rounds, COUNT, VPROF_COLUMN_DETAIL),
   VPROF_COLUMN(note, TEXT, VPROF_COLUMN_OPTIONAL),
   VPROF_COLUMN(description, TEXT, VPROF_COLUMN_OPTIONAL),
   VPROF_COLUMN(target, TEXT, VPROF_COLUMN_DETAIL),
   {0},
};

/* Each context has its own names, and a name is used again once its program is deleted. */
static bool
names_repeat(const struct vprof_shader_costs *costs)
{
   g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);

   for (unsigned i = 0; i < costs->rows->len; i++) {
      if (!g_hash_table_add(names, (char *)g_array_index(costs->rows, ROW, i).shader))
         return true;
   }
   return false;
}

static void
write_rows(FILE *out, const struct vprof_shader_costs *costs, struct vprof_table_options options)
{
   struct vprof_column shown[G_N_ELEMENTS(columns)];

   memcpy(shown, columns, sizeof(columns));
   if (options.format == VPROF_FORMAT_TABLE) {
      size_t place = (size_t)(vprof_column_find(columns, "description", NULL) - columns);

      memcpy(shown + 2, columns + 1, (place - 1) * sizeof(*columns));
      shown[1] = columns[place];
   }
   if (names_repeat(costs))
      shown[vprof_column_find(shown, "program_hash", NULL) - shown].flags = 0;
   options.sort = vprof_column_find(shown, "total_ns", NULL);
   options.tiebreaks[0] = vprof_column_find(shown, "high_ns", NULL);

   vprof_table_write(out, shown, costs->rows, &options);
}

/* What the endings of the rows' names stand for. */
static json_t *
stages_json(const struct vprof_shader_costs *costs)
{
   static const char *const stages[][2] = {
      {"vs", "the vertex shader, and any other stage before the pixels"},
      {"fs", "the fragment shader"},
      {"raster", "rasterising, testing and blending the pixels"},
      {"cs", "the compute shader"},
   };
   json_t *object = json_object();

   for (unsigned i = 0; i < G_N_ELEMENTS(stages); i++) {
      for (unsigned row = 0; row < costs->rows->len; row++) {
         if (!g_strcmp0(g_array_index(costs->rows, ROW, row).stage, stages[i][0]))
            vprof_json_put_text(object, stages[i][0], stages[i][1]);
      }
   }
   return object;
}

static void
write_stages(FILE *out, const struct vprof_shader_costs *costs)
{
   json_auto_t *stages = stages_json(costs);
   g_autoptr(GString) text = g_string_new("a GL program's number, and its stage");
   const char *name;
   json_t *meaning;

   json_object_foreach (stages, name, meaning)
      g_string_append_printf(text, "; %s is %s", name, json_string_value(meaning));
   vprof_text_field(out, "Names", "%s", text->str);
}

static const char *
advice_of(const struct vprof_shader_costs *costs, const struct vprof_runner *runner)
{
   return !runner->in_vmm && costs->most_expensive && costs->most_expensive->program.name
             ? SOURCE_ADVICE
             : NULL;
}

static char *
name_of(const struct vprof_shader_cost *row)
{
   g_autoptr(GString) detail = g_string_new(row->description);

   if (row->target)
      g_string_append_printf(detail, "%son %s", detail->len ? "; " : "", row->target);
   return detail->len ? g_strdup_printf("%s [%s]", row->shader, detail->str)
                      : g_strdup(row->shader);
}

static char *
headline_of(const struct vprof_shader_costs *costs)
{
   const struct vprof_shader_cost *first = costs->most_expensive;

   if (!first)
      return g_strdup("No shader's cost can be told from zero.");

   g_autofree char *name = name_of(first), *rival = costs->rival ? name_of(costs->rival) : NULL;
   if (rival)
      return g_strdup_printf("No one shader stands out: %s takes %s a frame, and %s %s.", name,
                             DURATION(first->per_frame_ns), rival,
                             DURATION(costs->rival->per_frame_ns));
   return g_strdup_printf("%s is the most expensive: %s a frame, and %s of all that was measured.",
                          name, DURATION(first->per_frame_ns),
                          vprof_text_percent(first->total_ns, costs->total_ns).text);
}

static void
write_text(FILE *out, const struct vprof_shader_costs *costs, const struct vprof_runner *runner,
           uint64_t top, const GPtrArray *notes)
{
   g_autofree char *headline = headline_of(costs);

   vprof_text_headline(out, headline, advice_of(costs, runner));
   fputc('\n', out);
   vprof_source_write(out, vprof_runner_context(runner));
   vprof_text_field(out, "Costs", "unstubbed GPU time for the %s frames of %s, with 95%% intervals",
                    COUNT(costs->frames), runner->workload->is_trace ? "one replay" : "the run");
   write_stages(out, costs);
   fputc('\n', out);
   write_rows(out, costs, (struct vprof_table_options){.top = top});
   if (top && top < costs->rows->len)
      fprintf(out, "and %u more; --top 0 shows all\n", costs->rows->len - (unsigned)top);
   fputc('\n', out);
   vprof_runner_write(out, runner, notes);
}

void
vprof_shader_costs_write(FILE *out, const struct vprof_runner *runner, enum vprof_format format,
                         uint64_t top)
{
   const struct vprof_shader_costs *costs = runner->data;
   g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);

   if (vprof_runner_context(runner)->timing == VPROF_TIMING_SERIAL)
      vprof_note(notes, "Each draw was timed on its own, so their sum is not the frame time.");
   vprof_runner_add_notes(runner, notes);
   if (costs->frames && costs->left_ns > (double)costs->total_ns / 4)
      vprof_note(notes,
                 "%s a frame is in no row. That is what draws cost with every stage stubbed: "
                 "timing them, their fixed cost, and DrawPixels and its like.",
                 DURATION((uint64_t)costs->left_ns / costs->frames));
   if (costs->samples_invalid)
      vprof_note(notes, "%s GPU samples were rejected, and are in no sum.",
                 COUNT(costs->samples_invalid));

   if (format == VPROF_FORMAT_TABLE) {
      write_text(out, costs, runner, top == VPROF_NONE ? DEFAULT_TOP : top, notes);
      return;
   }

   json_auto_t *about = json_object();
   g_autofree char *headline = headline_of(costs);
   vprof_json_put_text(about, "sentence", headline);
   vprof_json_put_text(about, "advice", advice_of(costs, runner));
   vprof_json_put(about, "stages", stages_json(costs));
   json_object_set_new(about, "tie", json_boolean(costs->rival));
   vprof_json_put_number(about, "frames", costs->frames);
   vprof_json_put_number(about, "samples_invalid", costs->samples_invalid);
   vprof_runner_put_json(about, runner, notes);
   write_rows(out, costs,
              (struct vprof_table_options){
                 .format = format, .top = top == VPROF_NONE ? 0 : top, .about = about});
}

bool
vprof_shader_costs_check(const struct vprof_runner *runner, GError **error)
{
   const struct vprof_shader_costs *costs = runner->data;
   const struct vprof_recorded_context *context = vprof_runner_context(runner);
   bool drew = context && costs->rows->len;

   if (drew && !context->host.present && !context->timed_by_guest)
      return vprof_fail(error, "the host keeps its times to itself. It needs times in "
                               "VIRGLPROF_HOST_ALLOW; 'virglprof diagnose' works without");
   if (drew && !vprof_context_times_draws(context))
      return vprof_fail(error, "the %s did not time each draw: %s",
                        context->timed_by_guest ? "guest" : "host",
                        vprof_context_timing_note(context));
   if (drew && context->timing == VPROF_TIMING_DRAW &&
       (!costs->timed || vprof_side_number(&context->host, "immediate") == 0))
      return vprof_fail(error, "the host's timestamps do not time single draws; use "
                               "--gpu-timing serial");
   if (costs->rounds >= VPROF_MIN_ROUNDS)
      return true;
   if (costs->frames && !costs->rows->len)
      return vprof_fail(error, "nothing was drawn after the first frame");

   g_autofree char *reason = vprof_runner_shortfall(runner);
   return vprof_fail(error, "nothing could be measured. %s", reason);
}

/* SPDX-License-Identifier: MIT */

/* The summary's hottest functions, and how the CPU was sampled. */

#include "analysis/findings/findings.h"
#include "model/packages.h"
#include "model/symbols.h"
#include "phrases.h"
#include "summary_output.h"

static const char *const method_words[] = {NULL, "perf", "timer"};

void
vprof_summary_write_functions(FILE *out, const struct vprof_summary *summary)
{
   const struct vprof_hot_functions *hot = &summary->hot;
   struct vprof_ranking rows = vprof_summary_ranking("Function");

   for (unsigned i = 0; i < hot->count; i++) {
      const struct vprof_symbol_row *row = hot->rows[i];
      g_autofree char *name =
         g_strconcat(row->symbol, row->place ? " at " : NULL, row->place, NULL);
      g_autoptr(GString) detail = g_string_new(row->layer);

      if (!row->on_frame_thread)
         vprof_phrase(detail, "thread \"%s\"", row->thread);
      else if (row->gl_name)
         vprof_phrase(detail, "in %s", row->gl_name);
      else if (row->stack->layer == VPROF_LAYER_LIBRARY)
         vprof_phrase(detail, "%s", row->module);
      vprof_summary_add_row(&rows, name, vprof_hot_function_ns(hot, row), detail->str);
      if (i == 0 && row->stack->caller)
         vprof_summary_add_stack(&rows, summary, vprof_stack_of(row->stack));
   }
   vprof_ranking_write(out, &rows,
                       "Functions, by CPU time a frame, with what they call in the C library");
}

const char *
vprof_summary_stripped(const struct vprof_summary *summary)
{
   g_autoptr(GPtrArray) modules = g_ptr_array_new();
   g_autoptr(GArray) findings = vprof_findings(summary, NULL);

   for (unsigned i = 0; i < MIN(findings->len, VPROF_SUMMARY_TOP); i++)
      vprof_modules_add(
         modules, vprof_stack_stripped(g_array_index(findings, struct vprof_finding, i).stack));
   for (unsigned i = 0; i < summary->hot.count; i++)
      vprof_modules_add(modules, vprof_symbol_row_stripped(summary->hot.rows[i]));
   if (summary->rankings.stalls.entries->len && !summary->context->has_markers) {
      const struct vprof_entry *stall = summary->rankings.stalls.entries->pdata[0];
      vprof_modules_add(modules, vprof_stack_stripped(stall->stack));
   }
   return vprof_packages_advice(modules);
}

static void
put_function(json_t *array, const struct vprof_hot_functions *hot,
             const struct vprof_symbol_row *row)
{
   json_t *object = vprof_json_put(array, NULL, json_object());

   vprof_json_put_text(object, "symbol", row->symbol);
   vprof_json_put_text(object, "module", row->module);
   vprof_json_put_text(object, "side", row->side);
   vprof_json_put_text(object, "layer", row->layer);
   vprof_json_put_text(object, "thread", row->thread);
   vprof_json_put_number(object, "cpu_ns", vprof_hot_function_ns(hot, row));
   vprof_json_put_text(object, "gl_name", row->gl_name);
   vprof_json_put_text(object, "file", row->file);
   vprof_json_put_number(object, "line", row->line);
   vprof_json_put_text(object, "backtrace", vprof_stack_whole(vprof_stack_of(row->stack)));
}

void
vprof_summary_put_functions(json_t *root, const struct vprof_summary *summary)
{
   const struct vprof_hot_functions *hot = &summary->hot;
   json_t *functions = vprof_json_put(root, "symbols", json_array());
   json_t *calls = vprof_json_put(root, "frontend_calls", json_array());
   json_t *sides = vprof_json_put(root, "cpu_sampling", json_object());

   for (unsigned i = 0; i < hot->count; i++)
      put_function(functions, hot, hot->rows[i]);
   for (unsigned i = 0; i < MIN(hot->gl_calls.entries->len, VPROF_HOT_FUNCTIONS); i++) {
      const struct vprof_entry *call = hot->gl_calls.entries->pdata[i];
      json_t *object = vprof_json_put(calls, NULL, json_object());

      vprof_json_put_text(object, "gl_name", call->key.texts[0]);
      vprof_json_put_number(object, "cpu_ns",
                            vprof_value_mean(call->cost_ns, hot->frames[VPROF_CPU_GUEST]));
   }
   for (enum vprof_cpu_side side = 0; side < VPROF_CPU_SIDES; side++) {
      struct vprof_cpu_sampling sampling = vprof_cpu_sampling(summary->context, side);
      json_t *object = vprof_json_put(sides, vprof_cpu_side_words[side], json_object());

      vprof_json_put_text(object, "method", method_words[sampling.method]);
      vprof_json_put_number(object, "period_ns", sampling.method ? sampling.period_ns : VPROF_NONE);
      vprof_json_put_number(object, "samples", sampling.method ? sampling.taken : VPROF_NONE);
      vprof_json_put_number(object, "lost", sampling.method ? sampling.lost : VPROF_NONE);
      vprof_json_put_number(object, "moved_to_timer",
                            sampling.method ? sampling.timer_threads : VPROF_NONE);
      vprof_json_put_text(object, "why_not", sampling.why_not);
   }
   vprof_json_put_text(root, "stripped", vprof_summary_stripped(summary));
}

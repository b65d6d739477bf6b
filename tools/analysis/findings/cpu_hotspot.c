/* SPDX-License-Identifier: MIT */

#include "rule.h"

/* Of the limit's share. With less, the time is spread, and no one name is the answer. */
#define LEAST_PART 5

const struct vprof_rule_page vprof_page_cpu_hotspot = {
   .why = "When the guest's CPU limits the frame, samples show which function has most of it. "
          "If that is in Mesa's GL front end, the finding names the GL call. mesa_glthread does"
          " nothing on VirGL.",
   .fix = "Make that function faster, or call it less often. 'report --by symbol' lists the "
          "rest.",
   .before = "location = glGetUniformLocation(program, \"tint\"); /* for each draw */\n",
   .after = "location = program->tint; /* looked up once */\n",
};

static void
check_program(struct vprof_check *check)
{
   const struct vprof_summary *summary = check->summary;
   const struct vprof_hot_functions *hot = &summary->hot;
   uint64_t share_ns =
      vprof_value_mean(summary->counted.total.shares_ns[VPROF_LIMIT_APP], summary->counted.frames);
   unsigned i = 0;

   while (i < hot->count && !vprof_layer_is_outside_gl(hot->rows[i]->stack->layer))
      i++;
   if (i == hot->count || vprof_hot_function_ns(hot, hot->rows[i]) < share_ns / LEAST_PART)
      return;

   const struct vprof_symbol_row *row = hot->rows[i];
   /* That is the kernel's time, as for a page flip, and not the program's to make faster. */
   if (!g_strcmp0(row->symbol, "drmIoctl"))
      return;

   uint64_t ns = vprof_hot_function_ns(hot, row);
   const char *site =
      row->stack->symbol.is_named
         ? vprof_sentence("%s (%s)", row->symbol, row->place ? row->place : row->module)
         : row->symbol;
   struct vprof_finding *finding = vprof_found(
      check, vprof_sentence("%s takes %s a frame.", site, vprof_text_duration(ns).text), NULL);
   finding->gain_ns = MIN(ns, summary->stats.mean_ns);
   finding->site = site;
}

/* What is slow in the front end on each of these. */
static const char *
fix_for(const char *call)
{
   static const struct {
      const char *pattern, *fix;
   } fixes[] = {
      {"glCompressedTex*",
       "Mesa decodes a format that the host lacks. Use one that it has, or upload less often."},
      {"glTex*Image*",
       "Mesa converts the pixels. Give them in the texture's own format, or upload less often."},
      {"glReadPixels", "Mesa converts the pixels. Ask for the framebuffer's own format."},
      {"glCompileShader", "Make programs once, ahead of time."},
      {"glLinkProgram", "Make programs once, ahead of time."},
      {"gl*Draw*", "That is checking state. Change less between draws, or batch them."},
   };

   for (unsigned i = 0; i < G_N_ELEMENTS(fixes); i++) {
      if (g_pattern_match_simple(fixes[i].pattern, call))
         return fixes[i].fix;
   }
   return "Call it less often.";
}

static void
check_frontend(struct vprof_check *check)
{
   const struct vprof_hot_functions *hot = &check->summary->hot;
   const struct vprof_entry *call =
      hot->gl_calls.entries->len ? hot->gl_calls.entries->pdata[0] : NULL;

   if (call && call->cost_ns >= hot->frontend_ns / LEAST_PART)
      vprof_found_cost(check,
                       vprof_share(check->summary->counted.total.shares_ns[VPROF_LIMIT_FRONTEND],
                                   call->cost_ns, hot->frontend_ns),
                       vprof_sentence("%s of that is in %s.",
                                      vprof_text_percent(call->cost_ns, hot->frontend_ns).text,
                                      call->key.texts[0]),
                       fix_for(call->key.texts[0]));
}

/* A slow path says more of the same time. */
static bool
is_explained(const struct vprof_check *check)
{
   const struct vprof_metric_sums *counted = &check->summary->counted;

   for (unsigned i = 0; i < check->findings->len; i++) {
      if (g_array_index(check->findings, struct vprof_finding, i).gain_ns >
          counted->total.shares_ns[VPROF_LIMIT_FRONTEND] / counted->frames / 3)
         return true;
   }
   return false;
}

void
vprof_check_cpu_hotspot(struct vprof_check *check)
{
   if (check->summary->limit == VPROF_LIMIT_APP)
      check_program(check);
   else if (check->summary->limit == VPROF_LIMIT_FRONTEND && !is_explained(check))
      check_frontend(check);
}

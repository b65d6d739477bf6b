/* SPDX-License-Identifier: MIT */

#include "findings_output.h"

#include "analysis/views/views.h"
#include "model/symbols.h"
#include "phrases.h"

#define CALLERS_SHOWN 3

static char *
gain_phrase(const struct vprof_finding *finding, uint64_t frame_ns)
{
   GString *text = g_string_new(NULL);

   g_string_printf(text, "%s%s a frame (%s)",
                   finding->gain_kind == VPROF_GAIN_CEILING ? "at most " : "",
                   DURATION(finding->gain_ns), vprof_text_percent(finding->gain_ns, frame_ns).text);
   if (finding->gain_kind == VPROF_GAIN_MODELLED)
      g_string_append(text, ", modelled");
   if (finding->gain_kind == VPROF_GAIN_MEASURED)
      g_string_append_printf(
         text, ", measured: %s to %s. %s", DURATION(finding->low_ns), DURATION(finding->high_ns),
         !finding->image                   ? "The image could not be compared, as the scene moves"
         : !strcmp(finding->image, "same") ? "The image stayed the same"
                                           : "The image changed, so check the fix");
   if (finding->hitch_ns > frame_ns)
      g_string_append_printf(text, "; %s of the hitches", DURATION(finding->hitch_ns));
   return g_string_free(text, false);
}

static char *
innermost_callers(const char *stack)
{
   const char *whole = vprof_stack_whole(stack), *end = whole;

   for (unsigned i = 0; i < CALLERS_SHOWN && end; i++)
      end = strstr(end + 1, " < ");
   return end ? g_strndup(whole, (size_t)(end - whole)) : g_strdup(whole);
}

static void
write_finding(FILE *out, const struct vprof_finding *finding, unsigned number, uint64_t frame_ns)
{
   g_autofree char *title = g_strdup_printf("%s [%s]", finding->rule->title, finding->rule->id);
   g_autofree char *site = finding->stack ? innermost_callers(finding->stack) : NULL;
   g_autofree char *gain = finding->gain_ns == VPROF_NONE ? NULL : gain_phrase(finding, frame_ns);

   vprof_text_item(out, number, title);
   vprof_text_item_field(out, "Seen", finding->evidence);
   vprof_text_item_field(out, "At", site);
   vprof_text_item_field(out, "Fix", finding->fix);
   vprof_text_item_field(out, "Gain", gain);
}

/* The set-up is the same in every report, so it gets room only where it costs much. */
static bool
leads(const struct vprof_finding *finding, uint64_t frame_ns)
{
   return finding->gain_ns != VPROF_NONE &&
          (finding->rule->who != VPROF_WHO_ADMIN || finding->gain_ns >= frame_ns / 10);
}

void
vprof_findings_write(FILE *out, const GArray *findings, unsigned top, uint64_t frame_ns)
{
   g_autoptr(GString) rest = g_string_new(NULL);
   unsigned written = 0;

   if (findings->len)
      vprof_text_section(out, "Findings");
   for (unsigned i = 0; i < findings->len; i++) {
      const struct vprof_finding *finding = &g_array_index(findings, struct vprof_finding, i);

      if (top == VPROF_ALL_FINDINGS || (written < top && leads(finding, frame_ns)))
         write_finding(out, finding, ++written, frame_ns);
      else
         vprof_phrase(rest, "%s", finding->rule->id);
   }
   if (rest->len)
      vprof_text_field(out, written ? "Also" : "Set-up", "%s ('virglprof explain ID' says more)",
                       rest->str);
   if (findings->len)
      vprof_text_gap(out);
}

json_t *
vprof_findings_json(const GArray *findings, const struct vprof_recorded_context *context)
{
   json_t *array = json_array();

   for (unsigned i = 0; i < findings->len; i++)
      vprof_json_put(
         array, NULL,
         vprof_finding_json(&g_array_index(findings, struct vprof_finding, i), context));
   return array;
}

static void
write_code(FILE *out, const char *heading, const char *code)
{
   g_auto(GStrv) lines = g_strsplit(code, "\n", 0);

   fprintf(out, "\n%s\n", heading);
   for (char **line = lines; *line && **line; line++)
      fprintf(out, "    %s\n", *line);
}

void
vprof_rule_write_page(FILE *out, const struct vprof_rule *rule)
{
   g_autofree char *title = g_strdup_printf("%s: %s", rule->id, rule->title);

   vprof_text_headline(out, title, NULL);
   fputc('\n', out);
   vprof_text_field(out, "Why", "%s", rule->page->why);
   vprof_text_field(out, "Fix", "%s", rule->page->fix);
   vprof_text_field(out, "Who", "%s", vprof_who_phrases[rule->who]);
   if (rule->page->before) {
      write_code(out, "Before", rule->page->before);
      write_code(out, "After", rule->page->after);
   }
}

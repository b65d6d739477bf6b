/* SPDX-License-Identifier: MIT */

/* Rewrites the tables in the manual that follow from a list in the source.
 *
 * usage: reference PAGE...
 *
 * Such a table stands between the lines "<!-- table of NAME -->" and "<!-- end of table -->".
 */

#include "analysis/findings/findings.h"
#include "analysis/views/views.h"

#define ROW(out, format, ...) g_string_append_printf(out, "| " format " |\n", __VA_ARGS__)

static void
list_metrics(GString *out)
{
   static const char *const sides[] = {"Guest", "Host", "GPU"};

   g_string_append(out, "| Metric | Needs | Meaning |\n|---|---|---|\n");
   for (enum vprof_metric i = 0; i < VPROF_METRIC_COUNT; i++) {
      const struct vprof_metric_info *info = &vprof_metric_infos[i];

      if (info->shown != VPROF_METRIC_SHOWN_NEVER)
         ROW(out, "`%s` | %s | %s", info->key, sides[info->side], info->help);
   }
}

static void
list_hud(GString *out)
{
   static const char *const units[] = {"Microseconds", "A count", "Bytes"};

   g_string_append(out, "| Counter | Unit | For each frame |\n|---|---|---|\n");
   for (enum vprof_metric i = 0; i < VPROF_METRIC_COUNT; i++) {
      const struct vprof_metric_info *info = &vprof_metric_infos[i];

      if (info->hud)
         ROW(out, "`virglprof-%s` | %s | %s", info->hud, units[info->unit], info->help);
   }
}

static void
list_views(GString *out)
{
   g_string_append(out, "| `--by` | A row is | Order | In SQLite |\n|---|---|---|---|\n");
   for (unsigned i = 0; i < VPROF_VIEW_COUNT; i++) {
      const struct vprof_view *view = vprof_views[i];

      ROW(out, "`%s` | %s | %s | %s", vprof_view_words[i], view->meaning,
          view->ranked ? "Most expensive first" : "As recorded",
          view->sql_table ? view->sql_table : "");
   }
}

static void
list_columns(GString *out)
{
   g_string_append(out, "| `--by` | Columns |\n|---|---|\n");
   for (unsigned i = 0; i < VPROF_VIEW_COUNT; i++) {
      const struct vprof_column *columns = vprof_views[i]->columns;

      g_string_append_printf(out, "| `%s` |", vprof_view_words[i]);
      if (i && columns == vprof_views[i - 1]->columns) {
         g_string_append(out, " The same");
      } else {
         for (const struct vprof_column *column = columns; column->name; column++)
            g_string_append_printf(out, column->type == VPROF_CELL_TEXT ? " *%s*" : " %s",
                                   column->name);
      }
      g_string_append(out, " |\n");
   }
}

static void
list_findings(GString *out)
{
   g_string_append(out, "| Id | Finding | Who can act |\n|---|---|---|\n");
   for (const struct vprof_rule *rule = vprof_rules; rule->id; rule++) {
      if (rule->page)
         ROW(out, "[`%s`](#%s) | %s | %s", rule->id, rule->id, rule->title,
             vprof_who_phrases[rule->who]);
   }
}

static void
append_prose(GString *out, const char *start, const char *text)
{
   g_autoptr(GString) escaped = g_string_new(text);

   g_string_replace(escaped, "<", "\\<", 0);
   g_string_append_printf(out, "\n%s%s\n", start, escaped->str);
}

static void
list_pages(GString *out)
{
   const char *gap = "";

   for (const struct vprof_rule *rule = vprof_rules; rule->id; rule++) {
      if (!rule->page)
         continue;
      g_string_append_printf(out, "%s### %s\n", gap, rule->id);
      append_prose(out, "", rule->page->why);
      append_prose(out, "**Fix:** ", rule->page->fix);
      if (rule->page->before)
         g_string_append_printf(out, "\n```c\n/* Before */\n%s\n/* After */\n%s```\n",
                                rule->page->before, rule->page->after);
      gap = "\n";
   }
}

static void
list_stubs(GString *out)
{
   g_string_append(out, "| Stub | Removes | The picture | Applied by |\n|---|---|---|---|\n");
#define X(name, bit, word, key, side, need, above, removes, shows) \
   ROW(out, "`%s` | %s | %s | %s", word, removes, shows,           \
       VPROF_STUB_##name & ~VPROF_HOST_STUBS    ? "Guest"          \
       : VPROF_STUB_##name & ~VPROF_GUEST_STUBS ? "Host"           \
                                                : "Either");
   VPROF_STUBS(X)
#undef X
}

static const struct {
   const char *name;
   void (*list)(GString *out);
} tables[] = {
   {"metrics", list_metrics}, {"hud", list_hud},         {"stubs", list_stubs},
   {"views", list_views},     {"columns", list_columns}, {"findings", list_findings},
   {"pages", list_pages},
};

static gboolean
replace(const GMatchInfo *match, GString *out, void *error)
{
   g_autofree char *name = g_match_info_fetch(match, 1);

   for (unsigned i = 0; i < G_N_ELEMENTS(tables); i++) {
      if (!strcmp(name, tables[i].name)) {
         g_string_append_printf(out, "<!-- table of %s -->\n\n", name);
         tables[i].list(out);
         g_string_append(out, "\n<!-- end of table -->");
         return false;
      }
   }
   return !vprof_fail(error, "there is no table of %s", name);
}

static bool
rewrite(const char *path, GError **error)
{
   g_autoptr(GRegex) table =
      g_regex_new("<!-- table of (\\w+) -->.*?<!-- end of table -->", G_REGEX_DOTALL, 0, NULL);
   g_autofree char *old = NULL;

   if (!g_file_get_contents(path, &old, NULL, error))
      return false;

   g_autofree char *text = g_regex_replace_eval(table, old, -1, 0, 0, replace, error, NULL);
   return !*error && (!strcmp(text, old) || g_file_set_contents(path, text, -1, error));
}

int
main(int argc, char **argv)
{
   g_autoptr(GError) error = NULL;

   for (int i = 1; i < argc && !error; i++) {
      if (!rewrite(argv[i], &error))
         vprof_say("%s: %s", argv[i], error->message);
   }
   return error != NULL;
}

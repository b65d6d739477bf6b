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

/* A table for each side that a metric needs. */
static void
list_metrics(GString *out)
{
   static const char *const sides[] = {"guest", "host", "GPU"};

   for (unsigned side = 0; side < G_N_ELEMENTS(sides); side++) {
      g_string_append_printf(out, "%s| From the %s | Meaning |\n|---|---|\n", side ? "\n" : "",
                             sides[side]);
      for (enum vprof_metric i = 0; i < VPROF_METRIC_COUNT; i++) {
         const struct vprof_metric_info *info = &vprof_metric_infos[i];

         if (info->side == side && info->shown != VPROF_METRIC_SHOWN_NEVER)
            ROW(out, "`%s` | %s", info->key, info->help);
      }
   }
}

static void
list_hud(GString *out)
{
   g_string_append(out, "| Counter | Metric |\n|---|---|\n");
   for (enum vprof_metric i = 0; i < VPROF_METRIC_COUNT; i++) {
      const struct vprof_metric_info *info = &vprof_metric_infos[i];

      if (info->hud)
         ROW(out, "`virglprof-%s` | `%s`", info->hud, info->key);
   }
}

static void
list_views(GString *out)
{
   g_string_append(out, "| `--by` | A row is |\n|---|---|\n");
   for (unsigned i = 0; i < VPROF_VIEW_COUNT; i++)
      ROW(out, "`%s` | %s", vprof_view_words[i], vprof_views[i]->meaning);
}

static void
list_columns(GString *out)
{
   g_string_append(out, "| `--by` (SQLite) | Columns |\n|---|---|\n");
   for (unsigned i = 0; i < VPROF_VIEW_COUNT; i++) {
      const struct vprof_column *columns = vprof_views[i]->columns;

      g_string_append_printf(out, "| `%s`", vprof_view_words[i]);
      if (vprof_views[i]->sql_table)
         g_string_append_printf(out, " (`%s`)", vprof_views[i]->sql_table);
      g_string_append(out, " |");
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
   g_string_append(out, "| Id | What is slow |\n|---|---|\n");
   for (const struct vprof_rule *rule = vprof_rules; rule->id; rule++) {
      if (rule->page)
         ROW(out, "`%s` | %s", rule->id, rule->title);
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

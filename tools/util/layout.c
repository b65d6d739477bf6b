/* SPDX-License-Identifier: MIT */

#include "layout.h"

#include <sys/ioctl.h>
#include <unistd.h>

#define ITEM_INDENT 3
/* Nothing can be laid out in fewer. */
#define LEAST_COLUMNS 24
/* Of a ranking's names, beside their phrases. */
#define LEAST_NAME_WIDTH 30

bool
vprof_is_terminal(FILE *out)
{
   return isatty(fileno(out)) && g_strcmp0(g_getenv("TERM"), "dumb");
}

unsigned
vprof_terminal_columns(FILE *out)
{
   struct winsize size;

   return vprof_is_markdown() || ioctl(fileno(out), TIOCGWINSZ, &size) || !size.ws_col
             ? 0
             : MAX(size.ws_col, LEAST_COLUMNS);
}

unsigned
vprof_layout_columns(FILE *out)
{
   unsigned columns = vprof_terminal_columns(out);

   return columns ? columns : VPROF_TEXT_WIDTH;
}

void
vprof_text_wrap(FILE *out, const char *heading, unsigned indent, const char *text, unsigned columns)
{
   g_autofree char *safe = vprof_text_printable(text);
   unsigned terminal = vprof_terminal_columns(out);

   columns = terminal ? MIN(columns, terminal) : columns;
   if (terminal && indent > columns / 2) {
      fprintf(out, *heading ? "%s\n" : "%s", heading);
      heading = "";
      indent = VPROF_TEXT_INDENT;
   }

   g_auto(GStrv) lines =
      vprof_text_lines(safe, columns - indent, terminal ? terminal - indent : UINT_MAX);
   for (char **line = lines; *line; line++)
      fprintf(out, "%-*s%s\n", (int)indent, line == lines ? heading : "", *line);
}

void
vprof_text_headline(FILE *out, const char *headline, const char *advice)
{
   bool bold = vprof_is_terminal(out) && !g_getenv("NO_COLOR");

   if (vprof_is_markdown()) {
      vprof_markdown_line(out, VPROF_MARKDOWN_ALONE, "**", headline, "**");
      if (advice)
         vprof_markdown_line(out, VPROF_MARKDOWN_ALONE, "", advice, "");
      return;
   }
   fputs(bold ? "\033[1m" : "", out);
   vprof_text_wrap(out, "", 0, headline, VPROF_TEXT_WIDTH);
   fputs(bold ? "\033[0m" : "", out);
   if (advice)
      vprof_text_wrap(out, "", 0, advice, VPROF_TEXT_WIDTH);
}

/* One with no heading goes on from the field before it. */
static void
write_field(FILE *out, unsigned indent, const char *heading, const char *text)
{
   g_autofree char *start =
      !vprof_is_markdown() ? g_strdup_printf("%*s%s", (int)indent, "", heading)
      : *heading           ? g_strdup_printf("%*s- **%s:** ", indent ? 4 : 0, "", heading)
                           : g_strdup("  - ");

   if (vprof_is_markdown())
      vprof_markdown_line(out, indent ? VPROF_MARKDOWN_NUMBERS : VPROF_MARKDOWN_BULLETS, start,
                          text, "");
   else
      vprof_text_wrap(out, start, VPROF_TEXT_INDENT, text, VPROF_TEXT_WIDTH);
}

void
vprof_text_field(FILE *out, const char *heading, const char *format, ...)
{
   va_list args;

   va_start(args, format);
   g_autofree char *text = g_strdup_vprintf(format, args);
   va_end(args);
   write_field(out, 0, heading, text);
}

void
vprof_text_short_field(FILE *out, const char *heading, const char *text)
{
   g_autofree char *fitted = vprof_text_fit(text, vprof_layout_columns(out) - VPROF_TEXT_INDENT);

   if (vprof_is_markdown())
      write_field(out, 0, heading, text);
   else
      fprintf(out, "%-*s%s\n", VPROF_TEXT_INDENT, heading, fitted);
}

void
vprof_text_item(FILE *out, unsigned number, const char *text)
{
   g_autofree char *start = g_strdup_printf(vprof_is_markdown() ? "%u. **" : "%u.", number);

   if (vprof_is_markdown())
      vprof_markdown_line(out, VPROF_MARKDOWN_NUMBERS, start, text, "**");
   else
      vprof_text_wrap(out, start, ITEM_INDENT, text, VPROF_TEXT_WIDTH);
}

void
vprof_text_item_field(FILE *out, const char *heading, const char *text)
{
   if (text)
      write_field(out, ITEM_INDENT, heading, text);
}

void
vprof_text_gap(FILE *out)
{
   if (!vprof_is_markdown())
      fputc('\n', out);
}

void
vprof_text_section(FILE *out, const char *title)
{
   if (vprof_is_markdown())
      vprof_markdown_heading(out, title);
}

struct ranked {
   char *name, *figure, *detail; /* printable */
   char *stack;                  /* or NULL */
};

static void
clear_ranked(void *data)
{
   struct ranked *row = data;

   g_free(row->name);
   g_free(row->figure);
   g_free(row->detail);
   g_free(row->stack);
}

void
vprof_ranking_add(struct vprof_ranking *ranking, const char *name, const char *figure,
                  const char *detail)
{
   struct ranked row = {vprof_text_printable(name), g_strdup(figure), vprof_text_printable(detail),
                        NULL};

   if (!ranking->rows) {
      ranking->rows = g_array_new(false, false, sizeof(row));
      g_array_set_clear_func(ranking->rows, clear_ranked);
   }
   g_array_append_val(ranking->rows, row);
}

void
vprof_ranking_add_stack(struct vprof_ranking *ranking, const char *stack)
{
   if (stack && ranking->rows)
      g_array_index(ranking->rows, struct ranked, ranking->rows->len - 1).stack =
         g_strconcat("at ", stack, NULL);
}

static void
write_markdown_ranking(FILE *out, const struct vprof_ranking *ranking, const char *title)
{
   const char *const *headings = ranking->headings;

   vprof_markdown_heading(out, title);
   vprof_markdown_table(out, (const char *[]){headings[0], headings[1], headings[2], NULL}, "lrl");
   for (unsigned i = 0; i < ranking->rows->len; i++) {
      const struct ranked *row = &g_array_index(ranking->rows, struct ranked, i);
      g_autofree char *detail =
         g_strconcat(row->detail, row->stack ? "; " : NULL, row->stack, NULL);

      vprof_markdown_row(out, (const char *[]){row->name, row->figure, detail, NULL});
   }
}

/* Where a terminal has no room for the phrases beside the names, they go under them. */
static unsigned
choose_name_width(const struct vprof_ranking *ranking, unsigned room, bool *is_stacked)
{
   unsigned names = 0, details = 0;

   for (unsigned i = 0; i < ranking->rows->len; i++) {
      const struct ranked *row = &g_array_index(ranking->rows, struct ranked, i);

      names = MAX(names, vprof_text_columns(row->name));
      details = MAX(details, vprof_text_columns(row->detail) + 2);
   }
   *is_stacked = room < MIN(names, LEAST_NAME_WIDTH) + details;
   return MIN(MAX(names, ranking->name_width), *is_stacked ? room : room - details);
}

/* An object's size is what can best be spared. */
static char *
fit_name(const char *name, unsigned width)
{
   const char *size =
      g_utf8_strlen(name, -1) > width && g_str_has_suffix(name, ")") ? g_strrstr(name, " (") : NULL;
   g_autofree char *kept = g_strndup(name, size ? (size_t)(size - name) : strlen(name));

   return vprof_text_fit(kept, width);
}

static void
write_text_ranking(FILE *out, const struct vprof_ranking *ranking, const char *title)
{
   const struct ranked *rows = &g_array_index(ranking->rows, struct ranked, 0);
   unsigned terminal = vprof_terminal_columns(out), columns = vprof_layout_columns(out);
   unsigned room = columns - 3 - MIN((unsigned)strlen(rows->figure), columns - 8);
   bool is_stacked = false;
   unsigned width = terminal ? choose_name_width(ranking, room, &is_stacked) : ranking->name_width;

   vprof_text_wrap(out, "", 0, title, terminal ? terminal : UINT_MAX);
   for (const struct ranked *row = rows; row < rows + ranking->rows->len; row++) {
      g_autofree char *name = fit_name(row->name, width);
      g_autofree char *detail =
         vprof_text_fit(row->detail, is_stacked ? columns - 4 : room - width - 2);
      g_autofree char *stack = row->stack ? vprof_text_fit(row->stack, columns - 4) : NULL;

      fprintf(out, "  %s%*s %s%s%s\n", name, (int)(width - vprof_text_columns(name)), "",
              row->figure, is_stacked ? "\n    " : "  ", detail);
      if (stack)
         fprintf(out, "    %s\n", stack);
   }
}

void
vprof_ranking_write(FILE *out, struct vprof_ranking *ranking, const char *title_format, ...)
{
   va_list args;

   va_start(args, title_format);
   g_autofree char *title = g_strdup_vprintf(title_format, args);
   va_end(args);

   if (ranking->rows)
      (vprof_is_markdown() ? write_markdown_ranking : write_text_ranking)(out, ranking, title);
   g_clear_pointer(&ranking->rows, g_array_unref);
}

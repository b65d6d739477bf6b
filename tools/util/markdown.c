/* SPDX-License-Identifier: MIT */

#include "markdown.h"

#include "text.h"

static struct {
   GPtrArray *notes; /* NULL unless it is open */
   enum vprof_markdown_block last;
} document;

void
vprof_markdown_begin(FILE *out, const char *title)
{
   g_autofree char *safe = vprof_markdown_text(title);

   document.notes = g_ptr_array_new_with_free_func(g_free);
   document.last = VPROF_MARKDOWN_ALONE;
   fprintf(out, "## %s\n", safe);
}

bool
vprof_is_markdown(void)
{
   return document.notes;
}

bool
vprof_markdown_note(const char *sentence)
{
   if (document.notes)
      g_ptr_array_add(document.notes, g_strdup(sentence));
   return document.notes;
}

void
vprof_markdown_write_notes(FILE *out)
{
   if (document.notes->len)
      vprof_markdown_heading(out, "Notes");
   for (unsigned i = 0; i < document.notes->len; i++)
      vprof_markdown_line(out, VPROF_MARKDOWN_BULLETS, "- ", document.notes->pdata[i], "");
}

void
vprof_markdown_end(void)
{
   g_clear_pointer(&document.notes, g_ptr_array_unref);
}

/* The two sites look for mentions, references, emoji, commits and addresses after the Markdown is
 * parsed, so a backslash does not stop them. Only code does.
 */
static bool
needs_code(const char *word, bool is_first)
{
   static GRegex *anywhere, *at_start;

   if (!anywhere) {
      anywhere = g_regex_new("[][\\\\`*<>|~@#$&!^{}]|(?<![[:alnum:]])_|_(?![[:alnum:]])|"
                             "%[\\w\"]|:[\\w+-]+:|://|www\\.|GH-\\d|\\b[[:xdigit:]]{7,}\\b",
                             G_REGEX_CASELESS | G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
      at_start = g_regex_new("^([-+=]+$|\\d+[.)]$|/)", G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
   }
   return g_regex_match(anywhere, word, 0, NULL) ||
          (is_first && g_regex_match(at_start, word, 0, NULL));
}

/* The stop or comma after a word stays outside. */
static void
append_code(GString *out, const char *word, bool in_table)
{
   size_t most = 0, length = strlen(word);

   for (const char *at = word; *at; at++)
      most = MAX(most, strspn(at, "`"));

   length -= length > 1 && strchr(".,:;", word[length - 1]);

   g_autofree char *fence = g_strnfill(most + 1, '`');
   g_autoptr(GString) code = g_string_new_len(word, (gssize)length);
   if (in_table)
      g_string_replace(code, "|", "\\|", 0);
   g_string_append_printf(out, most ? "%s %s %s" : "%s%s%s", fence, code->str, fence);
   g_string_append(out, word + length);
}

static char *
escape(const char *text, bool in_table)
{
   g_autofree char *printable = vprof_text_printable(text);
   /* At spaces, but for those inside an XML element. */
   g_auto(GStrv) words = strstr(printable, "/>")
                            ? g_regex_split_simple("<\\w[^<>]*/>(*SKIP)(*FAIL)| ",
                                                   g_strstrip(printable), G_REGEX_RAW, 0)
                            : g_strsplit(g_strstrip(printable), " ", -1);
   GString *out = g_string_new(NULL);

   for (char **word = words; *word; word++) {
      g_string_append(out, word == words ? "" : " ");
      if (!strcmp(*word, "<"))
         g_string_append(out, "&lt;");
      else if (needs_code(*word, word == words && !in_table))
         append_code(out, *word, in_table);
      else
         g_string_append(out, *word);
   }
   return g_string_free(out, false);
}

char *
vprof_markdown_text(const char *text)
{
   return escape(text, false);
}

static void
enter(FILE *out, enum vprof_markdown_block block)
{
   if (block != document.last || block == VPROF_MARKDOWN_ALONE || block == VPROF_MARKDOWN_TABLE)
      fputc('\n', out);
   document.last = block;
}

void
vprof_markdown_line(FILE *out, enum vprof_markdown_block block, const char *before,
                    const char *text, const char *after)
{
   g_autofree char *safe = vprof_markdown_text(text);

   enter(out, block);
   fprintf(out, "%s%s%s\n", before, safe, after);
}

void
vprof_markdown_heading(FILE *out, const char *text)
{
   vprof_markdown_line(out, VPROF_MARKDOWN_ALONE, "### ", text, "");
}

void
vprof_markdown_fence(FILE *out, bool opens)
{
   if (opens)
      enter(out, VPROF_MARKDOWN_ALONE);
   fputs(opens ? "```text\n" : "```\n", out);
}

void
vprof_markdown_table(FILE *out, const char *const *headings, const char *alignment)
{
   enter(out, VPROF_MARKDOWN_TABLE);
   vprof_markdown_row(out, headings);
   for (; *alignment; alignment++)
      fputs(*alignment == 'r' ? "|--:" : "|---", out);
   fputs("|\n", out);
}

void
vprof_markdown_row(FILE *out, const char *const *cells)
{
   for (; *cells; cells++) {
      g_autofree char *safe = escape(*cells, true);

      fprintf(out, "| %s ", safe);
   }
   fputs("|\n", out);
}

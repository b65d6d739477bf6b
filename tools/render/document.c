/* SPDX-License-Identifier: MIT */

#include "document.h"

#include "util/markdown.h"

#define NOT_RECORDED "not recorded"

void
vprof_document_begin(enum vprof_format format, const char *command, const char *subject)
{
   g_autofree char *title =
      g_strconcat("virglprof ", command, subject ? ": " : NULL, subject, NULL);

   if (format == VPROF_FORMAT_MARKDOWN)
      vprof_markdown_begin(stdout, title);
}

static void
write_fact(const char *title, const char *const *old, const char *new)
{
   const char *before = old && *old ? *old : NOT_RECORDED, *after = new ? new : NOT_RECORDED;

   vprof_markdown_row(
      stdout, old ? (const char *[]){title, before,
                                     new && !strcmp(before, after) ? "the same" : after, NULL}
                  : (const char *[]){title, after, NULL});
}

void
vprof_document_end(const struct vprof_environment *old, struct vprof_environment environment)
{
   if (!vprof_is_markdown())
      return;

   vprof_markdown_write_notes(stdout);
   vprof_markdown_heading(stdout, "Environment");
   if (old)
      vprof_markdown_table(stdout, (const char *[]){"Part", "Old", "New", NULL}, "lll");
   else
      vprof_markdown_table(stdout, (const char *[]){"Part", "Recorded with", NULL}, "ll");
#define X(key, title) write_fact(title, old ? &old->key : NULL, environment.key);
   VPROF_ENVIRONMENT(X)
#undef X
   vprof_markdown_end();
   fflush(stdout);
}

/* SPDX-License-Identifier: MIT */

#include "error.h"

#include <stdio.h>

#include "markdown.h"
#include "text.h"

bool
vprof_fail(GError **error, const char *format, ...)
{
   va_list args;

   va_start(args, format);
   g_autofree char *message = g_strdup_vprintf(format, args);
   va_end(args);
   g_set_error_literal(error, g_quark_from_static_string("virglprof"), 0, message);
   return false;
}

void
vprof_say(const char *format, ...)
{
   va_list args;

   va_start(args, format);
   g_autofree char *message = g_strdup_vprintf(format, args);
   va_end(args);

   g_autofree char *safe = vprof_text_printable(message);
   if (!vprof_markdown_note(message))
      fprintf(stderr, "virglprof: %s\n", safe);
}

void
vprof_say_each(const GPtrArray *sentences)
{
   for (unsigned i = 0; i < sentences->len; i++)
      vprof_say("%s", (const char *)sentences->pdata[i]);
}

void
vprof_note(GPtrArray *sentences, const char *format, ...)
{
   va_list args;

   va_start(args, format);
   g_ptr_array_add(sentences, g_strdup_vprintf(format, args));
   va_end(args);
}

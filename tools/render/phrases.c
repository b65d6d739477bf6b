/* SPDX-License-Identifier: MIT */

#include "phrases.h"

void
vprof_phrase(GString *list, const char *format, ...)
{
   va_list args;

   if (list->len)
      g_string_append(list, ", ");
   va_start(args, format);
   g_string_append_vprintf(list, format, args);
   va_end(args);
}

void
vprof_phrase_rate(GString *list, uint64_t total, uint64_t frames, const char *noun,
                  const char *plural)
{
   struct vprof_short_text rate = vprof_text_rate(total, frames);
   bool one = !strcmp(rate.text, "1");

   vprof_phrase(list, "%s %s%s", rate.text, one || !plural ? noun : plural,
                one || plural ? "" : "s");
}

void
vprof_phrases_write(FILE *out, const char *heading, GString *list)
{
   if (list->len)
      vprof_text_field(out, heading, "%s", list->str);
   g_string_free(list, true);
}

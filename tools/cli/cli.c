/* SPDX-License-Identifier: MIT */

#include "cli.h"

#include <math.h>
#include <stdio.h>

char **
vprof_cli_parse(char **argv, const struct vprof_usage *usage, const GOptionEntry *entries,
                GError **error)
{
   g_autoptr(GOptionContext) parser = g_option_context_new(usage->operands);
   g_autofree char *name = g_strconcat("virglprof ", argv[0], NULL);
   g_auto(GStrv) arguments = g_strdupv(argv);

   g_set_prgname(name);
   g_option_context_set_summary(parser, usage->summary);
   g_option_context_set_description(parser, usage->examples);
   g_option_context_add_main_entries(parser, entries, NULL);
   if (!g_option_context_parse_strv(parser, &arguments, error))
      return NULL;

   g_autoptr(GStrvBuilder) operands = g_strv_builder_new();
   bool separated = false;
   for (char **argument = arguments + 1; *argument; argument++) {
      if (!separated && !strcmp(*argument, "--"))
         separated = true;
      else
         g_strv_builder_add(operands, *argument);
   }
   return g_strv_builder_end(operands);
}

bool
vprof_cli_word(const char *option, const char *value, const char *const *words, int *index,
               GError **error)
{
   char list[256];

   if (!value)
      return true;
   *index = vprof_find_word(words, value);
   vprof_list_words(words, list, sizeof(list));
   return *index >= 0 || vprof_fail(error, "--%s takes %s, not '%s'", option, list, value);
}

bool
vprof_cli_word_set(const char *option, const char *value, const char *const *words, uint32_t *set,
                   GError **error)
{
   if (!value)
      return true;

   g_auto(GStrv) items = g_strsplit(value, ",", -1);
   *set = 0;
   for (char **item = items; strcmp(value, "none") != 0 && (*item || item == items); item++) {
      int index;
      if (!vprof_cli_word(option, *item ? *item : "", words, &index, error))
         return false;
      *set |= UINT32_C(1) << index;
   }
   return true;
}

bool
vprof_cli_count(const char *option, const char *value, uint64_t *count, GError **error)
{
   return !value || vprof_parse_count(value, count) ||
          vprof_fail(error, "--%s takes a whole number, not '%s'", option, value);
}

bool
vprof_cli_duration(const char *option, const char *value, uint64_t *ns, GError **error)
{
   static const char *const units[] = {"", "ns", "us", "µs", "ms", "s", NULL};
   static const double scales[] = {1, 1, 1e3, 1e3, 1e6, 1e9};
   char *end;

   if (!value)
      return true;

   double amount = g_ascii_strtod(value, &end);
   int unit = vprof_find_word(units, end + (*end == ' '));
   if (end == value || unit < 0 || !(amount >= 0 && amount * scales[unit] < 1e18))
      return vprof_fail(error, "--%s takes a time, such as 500us or 2.5ms, not '%s'", option,
                        value);
   *ns = (uint64_t)llround(amount * scales[unit]);
   return true;
}

bool
vprof_cli_frames(const char *value, struct vprof_frame_range *range, GError **error)
{
   return !value || vprof_parse_frame_range(value, range) ||
          vprof_fail(error, "--frames takes FIRST-LAST, as in 100-199, not '%s'", value);
}

int
vprof_cli_failed(const GError *error, int status)
{
   vprof_say("%s", error->message);
   return status;
}

int
vprof_cli_misused(const char *command, const GError *error, int status)
{
   vprof_say("%s", error->message);
   fprintf(stderr, "See 'virglprof %s --help'.\n", command);
   return status;
}

char **
vprof_cli_split(char **argv, char ***command)
{
   g_autoptr(GStrvBuilder) ours = g_strv_builder_new();

   for (; *argv && strcmp(*argv, "--") != 0; argv++)
      g_strv_builder_add(ours, *argv);
   *command = *argv ? argv + 1 : NULL;
   return g_strv_builder_end(ours);
}

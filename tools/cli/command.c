/* SPDX-License-Identifier: MIT */

#include "command.h"

#include <math.h>
#include <stdio.h>

#include "util/markdown.h"

struct vprof_option_value vprof_given[VPROF_OPTION_COUNT];

/* What GOption has taken from the arguments for one option. */
union taken {
   gboolean flag;
   char *text;
   char **texts;
};

static bool
scale_to_ns(double amount, double unit_ns, uint64_t *ns)
{
   if (!(amount >= 0 && amount * unit_ns < 1e18))
      return false;
   *ns = (uint64_t)llround(amount * unit_ns);
   return true;
}

bool
vprof_parse_duration(const char *text, uint64_t *ns)
{
   static const char *const units[] = {"ns", "us", "µs", "ms", "s", NULL};
   static const double scales[] = {1, 1e3, 1e3, 1e6, 1e9};
   char *end;
   double amount = g_ascii_strtod(text, &end);
   int unit = *end ? vprof_find_word(units, end + (*end == ' ')) : 0;

   return end != text && unit >= 0 && scale_to_ns(amount, scales[unit], ns);
}

bool
vprof_parse_seconds(const char *text, uint64_t *ns)
{
   char *end;
   double amount = g_ascii_strtod(text, &end);

   return end != text && !*end && scale_to_ns(amount, 1e9, ns);
}

/* Those of all its tables, as one that ends with {0}. */
static struct vprof_command_option *
rows_of(const struct vprof_command *command, unsigned *count)
{
   GArray *rows = g_array_new(true, true, sizeof(struct vprof_command_option));

   for (unsigned i = 0; i < G_N_ELEMENTS(command->options); i++) {
      for (const struct vprof_command_option *row = command->options[i]; row && row->option; row++)
         g_array_append_vals(rows, row, 1);
   }
   *count = rows->len;
   return (struct vprof_command_option *)g_array_free(rows, false);
}

/* A value is read as a file's name, which is taken as it is, in whatever encoding. */
static GOptionEntry
entry_of(const struct vprof_command_option *row, union taken *taken)
{
   const struct vprof_option *option = row->option;
   g_autoptr(GString) help = g_string_new(row->help ? row->help : option->help);
   GOptionArg arg = option->kind == VPROF_TAKES_FLAG ? G_OPTION_ARG_NONE : G_OPTION_ARG_FILENAME;

   if (option->words)
      g_string_replace(help, "%s", vprof_option_words(option, true).text, 1);
   if (option->kind == VPROF_TAKES_TEXTS) {
      g_string_append(help, "; may be repeated");
      arg = G_OPTION_ARG_FILENAME_ARRAY;
   }
   return (GOptionEntry){
      option->name, row->letter, 0, arg, taken, g_intern_string(help->str), option->placeholder,
   };
}

bool
vprof_command_parse(const struct vprof_option *option, const char *text,
                    struct vprof_option_value *value, GError **error)
{
   struct vprof_option_text why;

   *value = vprof_option_default(option);
   return vprof_option_parse(option, VPROF_FROM_FLAG, text, value, &why) ||
          vprof_fail(error, "%s", why.text);
}

static bool
take_value(const struct vprof_command_option *row, union taken taken, GError **error)
{
   if (row->option->kind == VPROF_TAKES_TEXTS) {
      row->value->texts = taken.texts;
      return true;
   }
   if (row->option->kind == VPROF_TAKES_FLAG)
      return vprof_command_parse(row->option, taken.flag ? "1" : NULL, row->value, error);
   return vprof_command_parse(row->option, taken.text, row->value, error);
}

/* Returns the words before "--", and points `rest` at those after it, if it is there. */
static char **
split(const struct vprof_command *command, char **argv, char ***rest)
{
   g_autoptr(GStrvBuilder) ours = g_strv_builder_new();

   for (; *argv && strcmp(*argv, "--") != 0; argv++) {
      bool lacks_dash =
         command->single_dash && g_regex_match_simple(command->single_dash, *argv, G_REGEX_RAW, 0);
      g_autofree char *word = g_strconcat(lacks_dash ? "-" : "", *argv, NULL);

      g_strv_builder_add(ours, word);
   }
   *rest = *argv ? argv + 1 : NULL;
   return g_strv_builder_end(ours);
}

bool
vprof_command_read(const struct vprof_command *command, struct vprof_invocation *invocation,
                   GError **error)
{
   g_autoptr(GOptionContext) parser = g_option_context_new(command->operands);
   g_autoptr(GStrvBuilder) operands = g_strv_builder_new();
   unsigned count;
   char **rest;
   g_autofree struct vprof_command_option *rows = rows_of(command, &count);
   g_autofree union taken *taken = g_new0(union taken, count);
   g_auto(GStrv) ours = split(command, invocation->argv, &rest);

   g_option_context_set_help_enabled(parser, command->summary != NULL);
   g_option_context_set_summary(parser, command->summary);
   g_option_context_set_description(parser, command->examples);
   for (unsigned i = 0; i < count; i++)
      g_option_context_add_main_entries(parser,
                                        (GOptionEntry[]){entry_of(&rows[i], &taken[i]), {0}}, NULL);
   if (!g_option_context_parse_strv(parser, &ours, error)) {
      if (command->program && *command->program && !rest &&
          g_error_matches(*error, G_OPTION_ERROR, G_OPTION_ERROR_UNKNOWN_OPTION))
         g_prefix_error(error, "%s and its own options go after '--': ", command->program);
      return false;
   }

   g_strv_builder_addv(operands, (const char **)ours + 1);
   if (command->program)
      invocation->program = rest;
   else if (rest)
      g_strv_builder_addv(operands, (const char **)rest);
   invocation->operands = g_strv_builder_end(operands);

   for (unsigned i = 0; i < count; i++) {
      if (!take_value(&rows[i], taken[i], error))
         return false;
   }
   return true;
}

static bool
check(const struct vprof_command *command, const struct vprof_invocation *invocation,
      GError **error)
{
   if (command->check)
      return command->check(invocation, error);
   return !invocation->operands[0] || vprof_fail(error, "%s takes no operand, such as '%s'",
                                                 command->name, invocation->operands[0]);
}

int
vprof_command_main(const struct vprof_command *command, char **argv)
{
   g_autoptr(GError) error = NULL;
   struct vprof_invocation invocation = {.argv = argv};
   g_autofree char *name = g_strconcat("virglprof ", command->name, NULL);

   g_set_prgname(name);
   bool parsed =
      vprof_command_read(command, &invocation, &error) && check(command, &invocation, &error);
   bool succeeded = parsed && command->run(&invocation, &error);

   g_strfreev(invocation.operands);
   vprof_markdown_end();
   if (error)
      vprof_say("%s", error->message);
   if (!parsed)
      fprintf(stderr, "See 'virglprof %s --help'.\n", command->name);

   if (succeeded || invocation.status)
      return invocation.status;
   if (command->passes_status)
      return VPROF_EXIT_RUN_FAILED;
   return parsed ? VPROF_EXIT_FAILURE : VPROF_EXIT_USAGE;
}

void
vprof_command_complete(const struct vprof_command *command, const char *name)
{
   unsigned count;
   g_autofree struct vprof_command_option *rows = rows_of(command, &count);

   for (unsigned i = 0; i < count; i++) {
      const struct vprof_option *option = rows[i].option;

      for (unsigned j = 0; option->words && !strcmp(option->name, name) && option->words[j]; j++) {
         if (vprof_option_offers(option, j))
            puts(option->words[j]);
      }
   }
}

/* SPDX-License-Identifier: MIT */

#include "script.h"

#include "run/system/install.h"

#define NAME_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_"
#define BLANKS          " \t\n"
#define OPERATORS       ";&|()\n"
/* Parts the items of an array or of the arguments, and stands for a blank that parts words. */
#define BREAK "\2"
/* A script can double a variable on each line. */
#define MAX_WORD 65536

#define IS_ONE_OF(word, ...) g_strv_contains((const char *const[]){__VA_ARGS__, NULL}, word)

struct script_reader {
   const char *at;
   char **arguments; /* NULL once they have been changed */
   char **env;
   unsigned depth, brackets;
};

static size_t
name_length(const char *text)
{
   return g_ascii_isdigit(*text) ? 0 : strspn(text, NAME_CHARACTERS);
}

/* What follows NAME= or NAME+=, or NULL. */
static const char *
assigned_value(const char *word)
{
   const char *end = word + name_length(word);

   return end > word && end[*end == '+'] == '=' ? strchr(end, '=') + 1 : NULL;
}

static void
assign(char ***env, const char *word, bool sure)
{
   g_autofree char *name = g_strndup(word, name_length(word));
   const char *before = word[strlen(name)] == '+' ? g_environ_getenv(*env, name) : NULL;
   g_autofree char *value =
      g_strconcat(before ? before : "", sure ? assigned_value(word) : VPROF_UNKNOWN, NULL);

   vprof_env_set(env, name, strlen(value) < MAX_WORD ? value : VPROF_UNKNOWN);
}

bool
vprof_env_assign(char ***env, const char *word)
{
   if (assigned_value(word))
      assign(env, word, true);
   return assigned_value(word);
}

static char *
value_of(const struct script_reader *reader, const char *name)
{
   if (name_length(name))
      return g_strdup(g_environ_getenv(reader->env, name));
   if (reader->arguments && (*name == '@' || *name == '*'))
      return g_strjoinv(BREAK, reader->arguments);
   if (!reader->arguments || *name < '1' || *name > '9' || name[1])
      return g_strdup(VPROF_UNKNOWN);

   unsigned index = (unsigned)(*name - '1');
   return index < g_strv_length(reader->arguments) ? g_strdup(reader->arguments[index]) : NULL;
}

/* Steps past the bracket that matches the one just passed, and returns what lay between. */
static char *
take_bracketed(struct script_reader *reader, char open, char close)
{
   const char *start = reader->at;

   for (unsigned depth = 1; *reader->at; reader->at++) {
      depth += *reader->at == close ? -1u : *reader->at == open;
      if (!depth)
         return g_strndup(start, (size_t)(reader->at++ - start));
   }
   return g_strdup("");
}

/* Takes what follows a dollar sign. NULL is as good as empty. */
static char *
expand(struct script_reader *reader)
{
   const char *start = reader->at;

   if (*start != '{' && *start != '(') {
      reader->at += MAX(name_length(start), *start && strchr("@*#?$!-" G_CSET_DIGITS, *start));
      g_autofree char *name = g_strndup(start, (size_t)(reader->at - start));
      return value_of(reader, name);
   }

   reader->at++;
   g_autofree char *inner = take_bracketed(reader, *start, *start == '{' ? '}' : ')');
   g_autofree char *name = g_strndup(inner, MAX(strspn(inner, NAME_CHARACTERS), 1));
   const char *rest = inner + strlen(name);
   bool has_default = g_str_has_prefix(rest, ":-") && !strpbrk(rest, "$`'\"\\");
   if (*start == '(' || (*rest && !has_default && strcmp(rest, "[@]") != 0))
      return g_strdup(VPROF_UNKNOWN);

   g_autofree char *value = value_of(reader, name);
   return g_strdup(has_default && !(value && *value) ? rest + strlen(":-") : value);
}

static void
read_word(struct script_reader *reader, GString *word)
{
   for (char quote = 0; *reader->at && (quote || !strchr(BLANKS OPERATORS, *reader->at));) {
      char next = *reader->at++;

      if (quote ? next == quote : next == '"' || next == '\'') {
         quote = (char)(quote ? 0 : next);
      } else if (quote == '\'' || !strchr("\\`$", next)) {
         g_string_append_c(word, next);
      } else if (next == '\\') {
         if (*reader->at && *reader->at++ != '\n')
            g_string_append_c(word, reader->at[-1]);
      } else if (next == '`') {
         g_free(take_bracketed(reader, '`', '`'));
         g_string_append(word, VPROF_UNKNOWN);
      } else {
         g_autofree char *value = expand(reader);

         if (value && !quote && !assigned_value(word->str))
            g_strdelimit(value, BLANKS, *BREAK);
         g_string_append(word, word->len > MAX_WORD ? VPROF_UNKNOWN : value ? value : "");
      }
   }
}

static void
skip_blanks(struct script_reader *reader, const char *blanks)
{
   for (const char *before = NULL; before != reader->at;) {
      before = reader->at;
      reader->at += g_str_has_prefix(reader->at, "\\\n") ? 2 : strspn(reader->at, blanks);
      reader->at += *reader->at == '#' ? strcspn(reader->at, "\n") : 0;
   }
}

static void
read_array(struct script_reader *reader, GString *word)
{
   reader->at++;
   for (skip_blanks(reader, BLANKS); *reader->at && !strchr(OPERATORS, *reader->at);
        skip_blanks(reader, BLANKS)) {
      g_autoptr(GString) item = g_string_new(BREAK);

      read_word(reader, item);
      g_string_append(word, item->str);
   }
   reader->at += *reader->at == ')';
}

/* Reads up to an operator. */
static char **
read_command(struct script_reader *reader)
{
   g_autoptr(GStrvBuilder) words = g_strv_builder_new();

   for (skip_blanks(reader, " \t"); *reader->at && !strchr(OPERATORS, *reader->at);
        skip_blanks(reader, " \t")) {
      g_autoptr(GString) word = g_string_new(NULL);

      read_word(reader, word);
      if (assigned_value(word->str) && *reader->at == '(')
         read_array(reader, word);

      g_auto(GStrv) parts = g_strsplit(word->str, BREAK, assigned_value(word->str) ? 1 : -1);
      for (char **part = parts; *part; part++) {
         if (**part)
            g_strv_builder_add(words, *part);
      }
   }
   return g_strv_builder_end(words);
}

static char **
skip_keywords(struct script_reader *reader, char **words)
{
   for (; *words; words++) {
      if (IS_ONE_OF(*words, "if", "while", "until", "for", "case", "select", "{"))
         reader->depth++;
      else if (IS_ONE_OF(*words, "fi", "done", "esac", "}"))
         reader->depth -= reader->depth > 0;
      else if (!strcmp(*words, "function") && words[1])
         words++;
      else if (!IS_ONE_OF(*words, "then", "else", "elif", "do", "!"))
         break;
   }
   return words;
}

static bool
only_assigns(char **words)
{
   while (*words && assigned_value(*words))
      words++;
   return !*words;
}

/* Follows what a command does to the shell itself. Returns false if the rest is in doubt. */
static bool
follow(struct script_reader *reader, char **words, bool sure)
{
   const char *name = *words;
   bool assigns = only_assigns(words) || IS_ONE_OF(name, "export", "local", "readonly", "declare");

   for (char **word = words; *word; word++) {
      if (assigns && assigned_value(*word))
         assign(&reader->env, *word, sure);
      else if (IS_ONE_OF(name, "unset", "read") && name_length(*word) == strlen(*word))
         vprof_env_set(&reader->env, *word, sure && *name == 'u' ? NULL : VPROF_UNKNOWN);
      else if (!strcmp(name, "shift") || (!strcmp(name, "set") && !strcmp(*word, "--")))
         reader->arguments = NULL;
      else if (g_str_has_prefix(*word, "<<") && !g_str_has_prefix(*word, "<<<"))
         return false;
   }

   /* A failure under a condition is a check, which the run that the user means will pass. */
   if (!strcmp(name, "exit"))
      return !sure && (!words[1] || strspn(words[1], "123456789") > 0);
   if (!strcmp(name, "exec"))
      return !words[1] || strpbrk(words[1], "<>");
   return !IS_ONE_OF(name, ".", "source", "eval");
}

void
vprof_script_read(const char *text, char **arguments, char **env, vprof_command_visitor visit,
                  void *data)
{
   struct script_reader reader = {text, arguments, g_strdupv(env), 0, 0};

   for (bool chained = false, goes_on = true; goes_on && *reader.at;) {
      g_auto(GStrv) all = read_command(&reader);
      char **words = skip_keywords(&reader, all);
      bool sure = !chained && !reader.depth && !reader.brackets;

      if (*words && sure)
         visit(words, reader.env, data);
      goes_on = !*words || follow(&reader, words, sure);

      /* The list goes on past a line's end. `cd FOLDER &&` is as sure as a check is to pass. */
      if (g_str_has_prefix(reader.at, "&&") || g_str_has_prefix(reader.at, "||")) {
         chained = !(sure && *reader.at == '&' && !g_strcmp0(*words, "cd"));
         reader.at++;
      } else if (*all) {
         chained = false;
      }
      reader.brackets += *reader.at == '(';
      reader.brackets -= *reader.at == ')' && reader.brackets;
      reader.at += *reader.at != '\0';
   }
   g_strfreev(reader.env);
}

/* SPDX-License-Identifier: MIT */

#include "vprof_options.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "vprof_clock.h"
#include "vprof_log.h"

#define MAX_WORD 32

const char *const vprof_level_words[] = {"off", "frames", "calls", "all", NULL};
const char *const vprof_timing_words[] = {"off", "auto", "pass", "draw", "serial", NULL};
const char *const vprof_frame_on_words[] = {"swap",     "flush", "finish", "marker",
                                            "readback", "auto",  NULL};

int
vprof_find_word(const char *const *words, const char *word)
{
   for (int i = 0; words[i]; i++) {
      if (!strcmp(words[i], word))
         return i;
   }
   return -1;
}

/* Returns what follows the number, or NULL if there is none. */
static const char *
read_count(const char *text, uint64_t *count)
{
   char *end;

   if (*text < '0' || *text > '9')
      return NULL;
   errno = 0;
   *count = strtoull(text, &end, 10);
   return errno ? NULL : end;
}

bool
vprof_parse_count(const char *text, uint64_t *count)
{
   const char *rest = read_count(text, count);

   return rest && !*rest;
}

bool
vprof_parse_frame_range(const char *text, struct vprof_frame_range *range)
{
   const char *rest = read_count(text, &range->first);

   if (!rest)
      return false;
   if (!*rest) {
      range->last = range->first;
      return true;
   }
   range->last = UINT64_MAX;
   return *rest == '-' && (!rest[1] || vprof_parse_count(rest + 1, &range->last)) &&
          range->first <= range->last;
}

bool
vprof_parse_milliseconds(const char *text, uint64_t *ns)
{
   uint64_t whole = 0, fraction_ns = 0;
   const char *rest = *text == '.' ? text : read_count(text, &whole);

   if (!rest || whole > UINT32_MAX)
      return false;
   if (*rest == '.') {
      uint64_t place_ns = VPROF_MS;
      for (rest++; *rest >= '0' && *rest <= '9'; rest++)
         fraction_ns += (uint64_t)(*rest - '0') * (place_ns /= 10);
   }
   if ((*rest && strcmp(rest, "ms") != 0) || !(whole || fraction_ns))
      return false;
   *ns = whole * VPROF_MS + fraction_ns;
   return true;
}

/* Copies the list's first word, and returns what follows its comma. */
static const char *
take_word(const char *list, char word[MAX_WORD])
{
   size_t length = strcspn(list, ",");

   snprintf(word, MAX_WORD, "%.*s", (int)length, list);
   return list + length + (list[length] == ',');
}

bool
vprof_parse_word_set(const char *text, const char *const *words, uint32_t *set)
{
   *set = 0;
   if (!strcmp(text, "none"))
      return true;

   do {
      char word[MAX_WORD];
      text = take_word(text, word);
      int index = vprof_find_word(words, word);
      if (index < 0 || !*word)
         return false;
      *set |= UINT32_C(1) << index;
   } while (*text);
   return true;
}

struct vprof_word_list
vprof_word_list(const char *const *words, uint32_t set)
{
   struct vprof_word_list list = {"none"};
   size_t length = 0;

   for (unsigned i = 0; words[i]; i++) {
      if (set & 1u << i)
         length += (size_t)snprintf(list.text + length, sizeof(list.text) - length, "%s%s",
                                    length ? "," : "", words[i]);
   }
   return list;
}

bool
vprof_is_privileged(void)
{
   return geteuid() != getuid() || getegid() != getgid() || getauxval(AT_SECURE);
}

const char *
vprof_env(const char *name)
{
   const char *value = vprof_is_privileged() ? NULL : getenv(name);

   return value && *value ? value : NULL;
}

struct vprof_option_text
vprof_option_words(const struct vprof_option *option, bool mark_default)
{
   struct vprof_option_text list = {""};
   unsigned left = 0;

   for (unsigned i = 0; option->words[i]; i++)
      left += vprof_option_offers(option, i);
   for (unsigned i = 0; left; i++) {
      if (!vprof_option_offers(option, i))
         continue;

      size_t length = strlen(list.text);
      bool marked = mark_default && option->kind == VPROF_TAKES_WORD && i == option->fallback;
      const char *joint = --left > 1 ? ", " : left ? " or " : "";
      snprintf(list.text + length, sizeof(list.text) - length, "%s%s%s", option->words[i],
               marked ? " (default)" : "", joint);
   }
   return list;
}

struct vprof_option_value
vprof_option_default(const struct vprof_option *option)
{
   if (option->kind == VPROF_TAKES_FRAMES)
      return (struct vprof_option_value){.frames = VPROF_ALL_FRAMES};
   return (struct vprof_option_value){.number = option->fallback};
}

static bool
parse_value(const struct vprof_option *option, struct vprof_option_value *value)
{
   static const char *const flags[] = {"0", "1", "false", "true", "no", "yes", "off", "on", NULL};
   bool is_flag = option->kind == VPROF_TAKES_FLAG;
   uint32_t set;
   int index;

   switch (option->kind) {
   case VPROF_TAKES_FLAG:
   case VPROF_TAKES_WORD:
      index = vprof_find_word(is_flag ? flags : option->words, value->text);
      value->number = (uint64_t)(is_flag ? index % 2 : index);
      return index >= 0;
   case VPROF_TAKES_WORDS:
      if (!vprof_parse_word_set(value->text, option->words, &set))
         return false;
      value->number = set;
      return true;
   case VPROF_TAKES_NUMBER:
      return (option->parse ? option->parse : vprof_parse_count)(value->text, &value->number) &&
             value->number >= option->least && (!option->most || value->number <= option->most);
   case VPROF_TAKES_FRAMES:
      return vprof_parse_frame_range(value->text, &value->frames);
   default:
      return true;
   }
}

static struct vprof_option_text
expected(const struct vprof_option *option)
{
   struct vprof_option_text what = {"a whole number"};

   if (option->words)
      return vprof_option_words(option, false);
   if (option->kind == VPROF_TAKES_FLAG)
      return (struct vprof_option_text){"0 or 1"};
   if (option->kind == VPROF_TAKES_FRAMES)
      return (struct vprof_option_text){"FIRST-LAST, as in 100-199"};

   if (option->expected)
      snprintf(what.text, sizeof(what.text), "%s", option->expected);
   else if (option->most)
      snprintf(what.text, sizeof(what.text), "a number from %" PRIu64 " to %" PRIu64, option->least,
               option->most);
   else if (option->least)
      snprintf(what.text, sizeof(what.text), "a number from %" PRIu64 " up", option->least);
   return what;
}

/* Of a list, its first word that is not known. Anything else is wrong as a whole. */
static const char *
wrong_part(const struct vprof_option *option, const char *text, char word[MAX_WORD])
{
   if (option->kind != VPROF_TAKES_WORDS)
      return text;
   do
      text = take_word(text, word);
   while (*text && *word && vprof_find_word(option->words, word) >= 0);
   return word;
}

static void
refuse(const struct vprof_option *option, enum vprof_option_source source, const char *text,
       struct vprof_option_text *error)
{
   char word[MAX_WORD];

   if (source == VPROF_FROM_FLAG)
      snprintf(error->text, sizeof(error->text), "--%.32s takes %.140s, not '%.64s'", option->name,
               expected(option).text, wrong_part(option, text, word));
   else if (source == VPROF_FROM_VARIABLE)
      snprintf(error->text, sizeof(error->text), "%.32s: '%.48s' is not %.140s, and is ignored",
               option->variable, text, expected(option).text);
   else
      snprintf(error->text, sizeof(error->text), "'%.80s' is not a value of %s", text, option->key);
}

bool
vprof_option_parse(const struct vprof_option *option, enum vprof_option_source source,
                   const char *text, struct vprof_option_value *value,
                   struct vprof_option_text *error)
{
   struct vprof_option_value parsed = {.text = text};

   if (!text || (option->synonym && !strcmp(text, option->synonym)))
      return true;
   if (!parse_value(option, &parsed)) {
      refuse(option, source, text, error);
      return false;
   }

   uint32_t refused = (uint32_t)parsed.number & option->refused;
   if (!refused)
      *value = parsed;
   else if (source == VPROF_FROM_VARIABLE)
      snprintf(error->text, sizeof(error->text), "%s: %s %s, so that is ignored", option->variable,
               option->refusal, vprof_word_list(option->words, refused).text);
   else
      snprintf(error->text, sizeof(error->text), "%s %s", option->refusal,
               vprof_word_list(option->words, refused).text);
   return !refused;
}

static struct vprof_option_value
parse_or_warn(const struct vprof_option *option, const char *text, struct vprof_option_value value)
{
   struct vprof_option_text error;

   if (!vprof_option_parse(option, VPROF_FROM_VARIABLE, text, &value, &error))
      vprof_warn("%s", error.text);
   return value;
}

struct vprof_option_value
vprof_option_from_env(const struct vprof_option *option)
{
   const char *list = vprof_is_privileged() ? NULL : getenv(option->variable);

   if (!list || option->kind != VPROF_TAKES_WORDS)
      return parse_or_warn(option, vprof_env(option->variable), vprof_option_default(option));

   /* An empty or mistyped list of what a host allows must not mean its default. */
   struct vprof_option_value all = {.text = list};
   while (*list) {
      char word[MAX_WORD];

      list = take_word(list, word);
      all.number |= parse_or_warn(option, word, (struct vprof_option_value){0}).number;
   }
   return all;
}

/* SPDX-License-Identifier: MIT */

#include "vprof_options.h"

#include <errno.h>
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

void
vprof_list_words(const char *const *words, char *out, size_t size)
{
   size_t length = 0;

   for (unsigned i = 0; words[i] && length < size; i++) {
      const char *joint = !i ? "" : words[i + 1] ? ", " : " or ";
      length += (size_t)snprintf(out + length, size - length, "%s%s", joint, words[i]);
   }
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
      if (index < 0)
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

static int
find_or_warn(const char *name, const char *const *words, const char *word)
{
   int index = vprof_find_word(words, word);

   if (index < 0) {
      char list[128];
      vprof_list_words(words, list, sizeof(list));
      vprof_warn("%s: '%s' is not %s, and is ignored", name, word, list);
   }
   return index;
}

int
vprof_env_word(const char *name, const char *const *words, int fallback)
{
   const char *value = vprof_env(name);
   int index = value ? find_or_warn(name, words, value) : -1;

   return index < 0 ? fallback : index;
}

bool
vprof_env_flag(const char *name)
{
   static const char *const words[] = {"0", "1", "false", "true", "no", "yes", "off", "on", NULL};

   return vprof_env_word(name, words, 0) % 2;
}

uint64_t
vprof_env_count(const char *name, uint64_t fallback)
{
   const char *value = vprof_env(name);
   uint64_t count;

   if (value && vprof_parse_count(value, &count))
      return count;
   if (value)
      vprof_warn("%s: '%s' is not a whole number, and is ignored", name, value);
   return fallback;
}

struct vprof_frame_range
vprof_env_frame_range(const char *name)
{
   const char *value = vprof_env(name);
   struct vprof_frame_range range;

   if (value && vprof_parse_frame_range(value, &range))
      return range;
   if (value)
      vprof_warn("%s: '%s' is not FIRST-LAST, as in 100-199, and is ignored", name, value);
   return VPROF_ALL_FRAMES;
}

uint32_t
vprof_env_word_set(const char *name, const char *const *words, uint32_t fallback)
{
   const char *value = vprof_is_privileged() ? NULL : getenv(name);
   uint32_t set = 0;

   if (!value)
      return fallback;
   if (!strcmp(value, "none"))
      return 0;

   while (*value) {
      char word[MAX_WORD];

      value = take_word(value, word);
      int index = find_or_warn(name, words, word);
      if (index >= 0)
         set |= UINT32_C(1) << index;
   }
   return set;
}

/* SPDX-License-Identifier: MIT */

/* The values of options and variables. What is taken must print as something that reads the same.
 */

#include <inttypes.h>

#include "cli/command.h"
#include "fuzz.h"

static void
check_set(const char *text, enum vprof_option_id id)
{
   const struct vprof_option *option = &vprof_options[id];
   struct vprof_option_value set, again, by_key;
   struct vprof_option_text why;
   bool taken = vprof_option_parse(option, VPROF_FROM_FLAG, text, &set, &why);

   require(vprof_option_parse(option, VPROF_FROM_KEY, text, &by_key, &why) == taken &&
              (!taken || by_key.number == set.number),
           "the command and the wrapper read a list alike");
   if (!taken)
      return;

   struct vprof_word_list list = vprof_word_list(option->words, (uint32_t)set.number);
   require(vprof_option_parse(option, VPROF_FROM_FLAG, list.text, &again, &why) &&
              again.number == set.number,
           "a list reads back");
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
   struct input input = {data, size};

   take(&input, 1);

   g_autofree char *text = g_strndup((const char *)input.data, input.size);
   struct vprof_frame_range range;
   uint64_t value;

   check_set(text, VPROF_OPTION_STUB);
   check_set(text, VPROF_OPTION_CONTENTS);
   if (vprof_parse_count(text, &value)) {
      g_autofree char *printed = g_strdup_printf("%" PRIu64, value);
      require(g_str_has_suffix(text, printed), "a count has not wrapped");
   }
   require(!vprof_parse_frame_range(text, &range) || range.first <= range.last,
           "a range goes forwards");
   require(!vprof_parse_milliseconds(text, &value) || value, "milliseconds are above 0");
   require(!vprof_parse_duration(text, &value) || value <= INT64_MAX, "a time has not wrapped");
   return 0;
}

/* SPDX-License-Identifier: MIT */

/* The values of options and variables. What is taken must print as something that reads the same.
 */

#include <inttypes.h>

#include "cli/cli.h"
#include "common/format/vprof_contents.h"
#include "common/format/vprof_stubs.h"
#include "fuzz.h"
#include "run/live/client.h"

static void
check_set(const char *text, const char *const *words)
{
   uint32_t set = 0, again = 0, by_command = 0;

   if (!vprof_parse_word_set(text, words, &set))
      return;
   require(vprof_parse_word_set(vprof_word_list(words, set).text, words, &again) && again == set,
           "a list reads back");
   require(!vprof_cli_word_set("list", text, words, &by_command, NULL) || by_command == set,
           "the command and the wrapper read a list alike");
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
   struct input input = {data, size};

   take(&input, 1);

   g_autofree char *text = g_strndup((const char *)input.data, input.size);
   struct vprof_frame_range range;
   uint64_t value;

   check_set(text, vprof_stub_words);
   check_set(text, vprof_content_words);
   if (vprof_parse_count(text, &value)) {
      g_autofree char *printed = g_strdup_printf("%" PRIu64, value);
      require(g_str_has_suffix(text, printed), "a count has not wrapped");
   }
   require(!vprof_parse_frame_range(text, &range) || range.first <= range.last,
           "a range goes forwards");
   require(!vprof_parse_milliseconds(text, &value) || value, "milliseconds are above 0");
   require(!vprof_cli_duration("time", text, &value, NULL) || value <= INT64_MAX,
           "a time has not wrapped");
   require(!vprof_parse_pid(text, &value, NULL) || (value && value <= INT32_MAX),
           "a process id is one that can exist");
   return 0;
}

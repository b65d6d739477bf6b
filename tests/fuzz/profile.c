/* SPDX-License-Identifier: MIT */

/* apitrace profiles. The input is a byte that picks the output, and a file; or two, with a form
 * feed between them, to be merged.
 */

#include <string.h>

#include "fuzz.h"
#include "sources/apitrace/merge.h"

static char *
save(unsigned which, struct input text)
{
   char *path;
   FILE *file = scratch_file(which, &path);

   fwrite(text.data, text.size, 1, file);
   fflush(file);
   return path;
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
   struct input input = {data, size};
   unsigned choice = take(&input, 1);
   const uint8_t *between = memmem(input.data, input.size, "\f# call", strlen("\f# call"));

   if (!between) {
      write_output(save(0, input), choice);
      return 0;
   }

   g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
   g_autoptr(GError) error = NULL;
   char *cpu = save(0, take_piece(&input, (size_t)(between - input.data)));

   take(&input, 1);
   require(vprof_apitrace_merge(cpu, save(1, input), nowhere(), notes, &error) || error,
           "a refusal gives its reason");
   return 0;
}

/* SPDX-License-Identifier: MIT */

/* usage: fuzz-TARGET SEED COUNT FILE...
 *
 * Gives the target each file, and then COUNT copies of it that are cut or have bytes changed.
 * The same seed gives the same copies. One that crashes is left in the file "last-input".
 */

#include <glib.h>

#include "fuzz.h"

static void
try(const void *data, size_t size)
{
   void *exact = size ? g_memdup2(data, size) : g_malloc(1);

   g_file_set_contents_full("last-input", data, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0666, NULL);
   LLVMFuzzerTestOneInput(exact, size);
   g_free(exact);
}

static void
try_damaged(GRand *dice, const uint8_t *data, int size)
{
   g_autofree uint8_t *copy = g_memdup2(data, (size_t)size);

   /* The first byte picks what a target does. */
   copy[0] = (uint8_t)g_rand_int(dice);
   for (int changes = g_rand_int_range(dice, 0, 5); changes; changes--)
      copy[g_rand_int_range(dice, 0, size)] ^= (uint8_t)g_rand_int_range(dice, 1, 256);
   try(copy, (size_t)(g_rand_int_range(dice, 0, 4) ? size : g_rand_int_range(dice, 0, size)));
}

int
main(int argc, char **argv)
{
   require(argc > 3, "the arguments are SEED COUNT FILE...");

   g_autoptr(GRand) dice = g_rand_new_with_seed((guint32)g_ascii_strtoull(argv[1], NULL, 10));
   uint64_t count = g_ascii_strtoull(argv[2], NULL, 10);

   for (int i = 3; i < argc; i++) {
      g_autofree char *data = NULL;
      gsize size = 0;

      require(g_file_get_contents(argv[i], &data, &size, NULL) && size, "the file can be read");
      try(data, size);
      for (uint64_t j = 0; j < count; j++)
         try_damaged(dice, (const uint8_t *)data, (int)size);
   }
   printf("%" G_GUINT64_FORMAT " inputs\n", (count + 1) * (uint64_t)(argc - 3));
   return 0;
}

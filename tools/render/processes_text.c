/* SPDX-License-Identifier: MIT */

#include "processes_text.h"

#include <math.h>

#include "phrases.h"

#define LISTED     4
#define NAME_WIDTH 24

void
vprof_processes_write(FILE *out, const GArray *uses)
{
   fprintf(out, "%u processes, by their share of the host ('--by process' lists them)\n",
           uses->len);
   for (unsigned i = 0; i < MIN(uses->len, LISTED); i++) {
      const struct vprof_process_use *use = &g_array_index(uses, struct vprof_process_use, i);
      g_autofree char *name = vprof_text_fit(use->name, NAME_WIDTH);
      g_autoptr(GString) detail = g_string_new(NULL);

      if (use->fps > 0)
         vprof_phrase(detail, "%s fps", vprof_text_fps((uint64_t)(VPROF_S / use->fps)).text);
      if (!isnan(use->host_share))
         vprof_phrase(detail, "renderer %.0f%%", 100 * use->host_share);
      if (!isnan(use->gpu_share))
         vprof_phrase(detail, "GPU %.0f%%", 100 * use->gpu_share);
      fprintf(out, "  %s%*s  %-12s  %s\n", name, (int)(NAME_WIDTH - vprof_text_columns(name)), "",
              use->selector, detail->str);
   }
   fputc('\n', out);
}

/* SPDX-License-Identifier: MIT */

#include "processes_text.h"

#include <math.h>

#include "phrases.h"

#define LISTED     4
#define NAME_WIDTH 24

void
vprof_processes_write(FILE *out, const GArray *uses)
{
   struct vprof_ranking rows = {{"Process", "Context", "Share"}, .name_width = NAME_WIDTH};

   for (unsigned i = 0; i < MIN(uses->len, LISTED); i++) {
      const struct vprof_process_use *use = &g_array_index(uses, struct vprof_process_use, i);
      g_autofree char *selector = g_strdup_printf(" %-12s", use->selector);
      g_autoptr(GString) detail = g_string_new(NULL);

      if (use->fps > 0)
         vprof_phrase(detail, "%s fps", vprof_text_fps((uint64_t)(VPROF_S / use->fps)).text);
      if (!isnan(use->host_share))
         vprof_phrase(detail, "renderer %.0f%%", 100 * use->host_share);
      if (!isnan(use->gpu_share))
         vprof_phrase(detail, "GPU %.0f%%", 100 * use->gpu_share);
      vprof_ranking_add(&rows, use->name, selector, detail->str);
   }
   vprof_ranking_write(out, &rows,
                       "%u processes, by their share of the host ('--by process' lists them)",
                       uses->len);
   vprof_text_gap(out);
}

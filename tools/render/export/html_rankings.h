/* SPDX-License-Identifier: MIT */

/* What each pass, program, stall, function and group cost in each frame, so that the page can rank
 * them over any frames.
 */

#ifndef VPROF_HTML_RANKINGS_H
#define VPROF_HTML_RANKINGS_H

#include "analysis/summary.h"
#include "packed.h"

enum vprof_html_ranking {
   VPROF_HTML_PASSES,
   VPROF_HTML_PROGRAMS,
   VPROF_HTML_STALLS,
   VPROF_HTML_FUNCTIONS,
   VPROF_HTML_GROUPS,
   VPROF_HTML_RANKINGS,
};

struct vprof_html_rankings {
   const struct vprof_summary *summary;
   struct vprof_rankings rankings;
   struct vprof_html_sums {
      struct vprof_html_rankings *owner;
      struct vprof_tally *tally;
      GArray *open; /* for each entry, its sums in the last frame that had it */
      struct vprof_packed rows;
   } of[VPROF_HTML_RANKINGS];
   struct vprof_packed passes; /* the entry of each of the context's own */
   bool follows;               /* the calls are now another context's */

   /* Of the latest call, or VPROF_NONE. That of its pass is not known until the pass ends. */
   uint64_t entries_of_call[VPROF_HTML_RANKINGS];
   uint64_t rows, most_rows;
   uint64_t last_frame; /* that is summed, or VPROF_NONE while all are */
};

struct vprof_visitor vprof_html_rankings_begin(struct vprof_html_rankings *rankings,
                                               const struct vprof_summary *summary,
                                               struct vprof_texts *texts, uint64_t most_rows);
/* The summary must be whole. */
void vprof_html_rankings_end(struct vprof_html_rankings *rankings, json_t *object,
                             GPtrArray *notes);

#endif

/* SPDX-License-Identifier: MIT */

/* A context's frames, calls and spans, for the page. */

#ifndef VPROF_HTML_TIMELINE_H
#define VPROF_HTML_TIMELINE_H

#include "analysis/summary.h"
#include "html_rankings.h"
#include "model/spans.h"

struct vprof_html_timeline {
   /* In the walk, these two must come before it. */
   const struct vprof_summary *summary;
   const struct vprof_html_rankings *rankings;

   struct vprof_packed tracks[VPROF_TRACK_COUNT], calls, frames, slow_paths;
   struct vprof_timed_frames timed;
   GArray *starts; /* of each frame: its number, and then its time */
   uint64_t origin_ns, last_call;
   uint64_t spans, most_spans;
   uint64_t last_whole; /* the last frame that has its spans, or VPROF_NONE while all have */
};

/* After `most_spans`, later frames have only their figures. */
struct vprof_visitor vprof_html_timeline_begin(struct vprof_html_timeline *timeline,
                                               const struct vprof_summary *summary,
                                               const struct vprof_html_rankings *rankings,
                                               struct vprof_texts *texts, uint64_t most_spans);
/* When a frame began, on the clock that all contexts share; or VPROF_NONE. */
uint64_t vprof_html_timeline_start_ns(const struct vprof_html_timeline *timeline, uint64_t frame);
void vprof_html_timeline_end(struct vprof_html_timeline *timeline, json_t *object,
                             GPtrArray *notes);

#endif

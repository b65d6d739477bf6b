/* SPDX-License-Identifier: MIT */

/* What a report says of a context, of each of its phases and of its hitches, for the page.
 *
 * For any other selection the page adds up the figures itself. There every timed frame counts, even
 * a hitch that does not recur, and a finding that is too small for a report appears if it has a
 * tenth of the selected time.
 */

#ifndef VPROF_HTML_VERDICTS_H
#define VPROF_HTML_VERDICTS_H

#include "html_timeline.h"

/* Summarises each phase that is long enough to matter, in a walk that others share. */
struct vprof_html_verdicts {
   GArray *phases;
};

struct vprof_visitor vprof_html_verdicts_begin(struct vprof_html_verdicts *verdicts,
                                               const struct vprof_summary *summary);
/* Takes the summary of the whole, and if asked adds the other contexts' phases to its verdict. */
void vprof_html_verdicts_end(struct vprof_html_verdicts *verdicts, struct vprof_summary *summary,
                             bool with_others, const struct vprof_html_timeline *timeline,
                             json_t *object);

#endif

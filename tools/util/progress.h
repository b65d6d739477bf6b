/* SPDX-License-Identifier: MIT */

/* How far an experiment has got, on standard error: a bar on a terminal, and otherwise a few lines.
 */

#ifndef VPROF_PROGRESS_H
#define VPROF_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

struct vprof_progress {
   uint64_t allowed_ns;
   bool terminal;
   bool shown;
   uint64_t lines;
};

void vprof_progress_init(struct vprof_progress *progress, uint64_t allowed_ns);
void vprof_progress_show(struct vprof_progress *progress, uint64_t elapsed_ns, unsigned rounds,
                         const char *lead);
void vprof_progress_clear(struct vprof_progress *progress);

#endif

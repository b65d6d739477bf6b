/* SPDX-License-Identifier: MIT */

#include "progress.h"

#include <glib.h>

#include "text.h"

#define BAR_WIDTH 24
#define LINES     4

void
vprof_progress_init(struct vprof_progress *progress, uint64_t allowed_ns)
{
   *progress =
      (struct vprof_progress){.allowed_ns = allowed_ns, .terminal = vprof_is_terminal(stderr)};
}

void
vprof_progress_show(struct vprof_progress *progress, uint64_t elapsed_ns, unsigned rounds)
{
   uint64_t lines = elapsed_ns * LINES / progress->allowed_ns;

   if (!progress->terminal && lines == progress->lines)
      return;
   progress->lines = lines;
   progress->shown = progress->terminal;

   /* The cursor goes back to the start, so that the program's own lines replace the bar. */
   g_autofree char *bar =
      vprof_text_bar((double)elapsed_ns / (double)progress->allowed_ns, BAR_WIDTH);
   fprintf(stderr, "Experimenting [%s%*s] %.0f s of at most %g, %u round%s%s", bar,
           BAR_WIDTH - (int)vprof_text_columns(bar), "", (double)elapsed_ns / 1e9,
           (double)progress->allowed_ns / 1e9, rounds, rounds == 1 ? "" : "s",
           progress->terminal ? "\033[K\r" : "\n");
}

void
vprof_progress_clear(struct vprof_progress *progress)
{
   if (progress->shown)
      fputs("\033[K", stderr);
   progress->shown = false;
}

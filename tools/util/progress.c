/* SPDX-License-Identifier: MIT */

#include "progress.h"

#include <glib.h>

#include "layout.h"

#define BAR_WIDTH 24
#define LINES     4
#define LINE_NS   UINT64_C(10000000000) /* without a limit */

void
vprof_progress_init(struct vprof_progress *progress, uint64_t allowed_ns)
{
   *progress =
      (struct vprof_progress){.allowed_ns = allowed_ns, .terminal = vprof_is_terminal(stderr)};
}

void
vprof_progress_show(struct vprof_progress *progress, uint64_t elapsed_ns, unsigned rounds,
                    const char *lead)
{
   uint64_t lines = elapsed_ns / (progress->allowed_ns ? progress->allowed_ns / LINES : LINE_NS);
   double seconds = (double)elapsed_ns / 1e9, allowed = (double)progress->allowed_ns / 1e9;

   if (!progress->terminal && lines == progress->lines)
      return;
   progress->lines = lines;
   progress->shown = progress->terminal;

   if (progress->allowed_ns) {
      g_autofree char *bar = vprof_text_bar(seconds / allowed, BAR_WIDTH);
      fprintf(stderr, "Experimenting [%s%*s] %.0f s of at most %g, %s", bar,
              BAR_WIDTH - (int)vprof_text_columns(bar), "", seconds, allowed,
              vprof_text_counted(rounds, "round").text);
   } else {
      fprintf(stderr, "Experimenting: %.0f s, %s%s%s; Ctrl-C stops", seconds,
              vprof_text_counted(rounds, "round").text, lead ? ", so far " : "", lead ? lead : "");
   }
   /* The cursor goes back to the start, so that the program's own lines replace this one. */
   fputs(progress->terminal ? "\033[K\r" : "\n", stderr);
}

void
vprof_progress_clear(struct vprof_progress *progress)
{
   if (progress->shown)
      fputs("\033[K", stderr);
   progress->shown = false;
}

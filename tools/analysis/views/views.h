/* SPDX-License-Identifier: MIT */

/* The tables of `report --by`, which are also the SQLite export's.
 *
 * Each view is a row here and a struct in the file of its name. It never walks
 * a context itself, but is told what happens in it, so any number of views
 * share one walk.
 */

#ifndef VPROF_VIEWS_H
#define VPROF_VIEWS_H

#include "analysis/findings/findings.h"
#include "util/intern.h"
#include "util/table.h"

/* X(key) */
#define VPROF_VIEWS(X) \
   X(frame)            \
   X(call)             \
   X(draw)             \
   X(function)         \
   X(program)          \
   X(group)            \
   X(pass)             \
   X(submit)           \
   X(stall)            \
   X(context)          \
   X(phase)            \
   X(hitch)            \
   X(process)          \
   X(symbol)           \
   X(finding)          \
   X(resource)         \
   X(command)

struct vprof_selection {
   const struct vprof_profile *profile;
   const struct vprof_recorded_context *const *contexts;
   unsigned context_count;
   struct vprof_frame_range frames;
   bool only_hitches;   /* among those; for vprof_view_write() */
   bool whole_run;      /* the user chose no context and no frames */
   json_t *about;       /* or NULL. A view may add what is of the whole table */
   GPtrArray *stripped; /* or NULL. It is given the modules whose names the rows lack */
};

/* A view as it is being filled. Whoever asks for that sets the first three members. */
struct vprof_filler {
   const struct vprof_view *view;
   void (*sink)(void *data, const void *row);
   void *sink_data;

   const struct vprof_selection *selection;
   struct vprof_tally tally; /* for rows that are sums */
   void *state;              /* the view's own, which starts as NULL */
};

struct vprof_view {
   const char *meaning;      /* of a row, for the manual */
   const char *sql_table;    /* NULL if the SQLite export has none */
   const char *profile_note; /* for a table of an apitrace profile, or NULL */

   const struct vprof_column *columns;
   size_t row_size;
   bool ranked;             /* otherwise rows come in order, unless the user asks for the top few */
   const char *rank_column; /* NULL: the best cost that the capture has */
   bool of_calls;           /* it is empty under --record frames */
   bool of_one_context;     /* that of the summary, unless another is chosen */
   bool of_passes;          /* it has GPU times in pass mode too */

   /* Any may be NULL. They are given only what is in the chosen frames. */
   void (*call)(struct vprof_filler *filler, const struct vprof_call *call);
   void (*frame)(struct vprof_filler *filler, const struct vprof_frame *frame);
   void (*pass)(struct vprof_filler *filler, const struct vprof_pass *pass);
   void (*submit)(struct vprof_filler *filler, const struct vprof_submit *submit);
   void (*sample)(struct vprof_filler *filler, const struct vprof_cpu_sample *sample);
   void (*command)(struct vprof_filler *filler, const struct vprof_command_use *command);
   void (*resource)(struct vprof_filler *filler,
                    const struct vprof_resource_news *news); /* of any frame */
   void (*summary)(struct vprof_filler *filler, const struct vprof_summary *summary);
   void (*finish)(struct vprof_filler *filler); /* after the last context */
};

#define X(key) extern const struct vprof_view vprof_view_##key;
VPROF_VIEWS(X)
#undef X

enum {
#define X(key) VPROF_VIEW_##key,
   VPROF_VIEWS(X)
#undef X
   VPROF_VIEW_COUNT
};

extern const struct vprof_view *const vprof_views[VPROF_VIEW_COUNT];
extern const char *const vprof_view_words[VPROF_VIEW_COUNT + 1];

/* A row of the table of findings. */
json_t *vprof_finding_json(const struct vprof_finding *finding,
                           const struct vprof_recorded_context *context);

/* As a cell: interned, and NULL for none. */
static inline const char *
vprof_stubs_text(uint32_t stubs)
{
   return stubs ? vprof_intern_string(vprof_stub_list(stubs).text) : NULL;
}

/* Writes one table with the rows of all the selection's contexts. Returns how many it wrote. */
uint64_t vprof_view_write(FILE *out, const struct vprof_view *view,
                          const struct vprof_selection *selection,
                          const struct vprof_table_options *options);

/* Visits each CPU sample of the chosen frames once. Fails if there is none. */
bool vprof_selection_each_sample(const struct vprof_selection *selection,
                                 void (*visit)(void *data, const struct vprof_cpu_sample *sample),
                                 void *data, GError **error);

/* In one walk of the selection's first context: fills several views, and makes its summary. */
void vprof_views_fill(struct vprof_filler *fillers, unsigned count,
                      const struct vprof_selection *selection, struct vprof_summary *summary);

#endif

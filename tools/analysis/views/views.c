/* SPDX-License-Identifier: MIT */

#include "columns.h"

const struct vprof_view *const vprof_views[] = {
#define X(key) &vprof_view_##key,
   VPROF_VIEWS(X)
#undef X
};

const char *const vprof_view_words[] = {
#define X(key) #key,
   VPROF_VIEWS(X)
#undef X
};

struct view_reader {
   struct vprof_filler *fillers, *end;
   struct vprof_frame_range frames;
   const GArray *only;               /* hitches, or NULL */
   struct vprof_pass_builder passes; /* has no function to visit unless a view needs them */
};

static bool
is_chosen(const struct view_reader *reader, uint64_t frame)
{
   return reader->only ? vprof_hitches_have(reader->only, frame)
                       : vprof_frame_range_has(reader->frames, frame);
}

#define TELL(reader, event, frame)                                                     \
   for (struct vprof_filler *each = (reader)->fillers; each < (reader)->end; each++) { \
      if (each->view->event && is_chosen(reader, frame))                               \
         each->view->event(each, event);                                               \
   }

static void
read_call(void *data, const struct vprof_call *call)
{
   struct view_reader *reader = data;

   TELL(reader, call, call->frame)
   if (reader->passes.visit)
      vprof_pass_builder_add(&reader->passes, call);
}

static void
read_frame(void *reader, const struct vprof_frame *frame)
{
   TELL((struct view_reader *)reader, frame, frame->number)
}

static void
read_pass(void *reader, const struct vprof_pass *pass)
{
   TELL((struct view_reader *)reader, pass, pass->frame)
}

static void
read_submit(void *reader, const struct vprof_submit *submit)
{
   TELL((struct view_reader *)reader, submit, submit->frame)
}

static void
read_sample(void *reader, const struct vprof_cpu_sample *sample)
{
   if (sample->repeated && ((struct view_reader *)reader)->fillers->selection->context_count > 1)
      return;
   TELL((struct view_reader *)reader, sample, sample->frame)
}

static void
read_command(void *reader, const struct vprof_command_use *command)
{
   TELL((struct view_reader *)reader, command, command->frame)
}

static void
read_resource(void *data, const struct vprof_resource_news *news)
{
   const struct view_reader *reader = data;

   for (struct vprof_filler *each = reader->fillers; each < reader->end; each++) {
      if (each->view->resource)
         each->view->resource(each, news);
   }
}

static void
read_context(struct vprof_filler *fillers, unsigned count, const struct vprof_selection *selection,
             const struct vprof_recorded_context *context, struct vprof_summary *summary,
             const GArray *only)
{
   struct view_reader reader = {
      fillers, fillers + count, selection->frames, only, {.data = &reader}};
   struct vprof_visitor visitors[2] = {{.data = &reader}};
   unsigned visitor_count = 1;

   for (unsigned i = 0; i < count; i++) {
      const struct vprof_view *view = fillers[i].view;

      if (view->call || view->pass)
         visitors[0].call = read_call;
      if (view->frame)
         visitors[0].frame = read_frame;
      if (view->submit)
         visitors[0].submit = read_submit;
      if (view->sample)
         visitors[0].sample = read_sample;
      if (view->command)
         visitors[0].command = read_command;
      if (view->resource)
         visitors[0].resource = read_resource;
      if (view->pass)
         reader.passes.visit = read_pass;
   }
   /* A resource may have been made in any frame. */
   visitors[0].frames = visitors[0].resource ? NULL : &selection->frames;
   if (summary)
      visitors[visitor_count++] =
         vprof_summary_visitor(summary, selection->profile, context, selection->frames);

   vprof_walk_all(context, visitors, visitor_count);
   vprof_pass_builder_flush(&reader.passes);
   for (unsigned i = 0; i < count; i++) {
      if (fillers[i].view->summary)
         fillers[i].view->summary(&fillers[i], summary);
   }
}

static void
begin(struct vprof_filler *filler, const struct vprof_selection *selection)
{
   filler->selection = selection;
   filler->state = NULL;
   vprof_tally_init(&filler->tally);
}

static void
end(struct vprof_filler *filler)
{
   if (filler->view->finish)
      filler->view->finish(filler);
   vprof_tally_finish(&filler->tally);
}

static void
add_to_table(void *table, const void *row)
{
   vprof_table_add(table, row);
}

uint64_t
vprof_view_write(FILE *out, const struct vprof_view *view, const struct vprof_selection *selection,
                 const struct vprof_table_options *options)
{
   struct vprof_table *table = vprof_table_begin(out, view->columns, view->row_size, options);
   struct vprof_filler filler = {.view = view, .sink = add_to_table, .sink_data = table};

   begin(&filler, selection);
   for (unsigned i = 0; i < selection->context_count; i++) {
      const struct vprof_recorded_context *context = selection->contexts[i];
      struct vprof_summary summary;

      if (!view->summary && !selection->only_hitches) {
         read_context(&filler, 1, selection, context, NULL, NULL);
         continue;
      }

      bool narrows = selection->only_hitches && view->summary;
      (narrows ? vprof_summary_init_hitches : vprof_summary_init)(&summary, selection->profile,
                                                                  context, selection->frames);
      if (view->summary)
         view->summary(&filler, &summary);
      else
         read_context(&filler, 1, selection, context, NULL, summary.hitches);
      vprof_summary_finish(&summary);
   }
   end(&filler);
   return vprof_table_end(table);
}

void
vprof_views_fill(struct vprof_filler *fillers, unsigned count,
                 const struct vprof_selection *selection, struct vprof_summary *summary)
{
   struct vprof_selection first = {selection->profile, selection->contexts, 1,
                                   .frames = selection->frames};

   for (unsigned i = 0; i < count; i++)
      begin(&fillers[i], &first);
   read_context(fillers, count, &first, first.contexts[0], summary, NULL);
   for (unsigned i = 0; i < count; i++)
      end(&fillers[i]);
}

void
vprof_view_add_entries(struct vprof_filler *filler)
{
   for (unsigned i = 0; i < filler->tally.entries->len; i++)
      vprof_view_add(filler, filler->tally.entries->pdata[i]);
}

struct sample_visit {
   void (*visit)(void *data, const struct vprof_cpu_sample *sample);
   void *data;
   bool found;
};

static void
visit_sample(struct vprof_filler *filler, const struct vprof_cpu_sample *sample)
{
   struct sample_visit *visit = filler->state;

   visit->found = true;
   visit->visit(visit->data, sample);
}

bool
vprof_selection_each_sample(const struct vprof_selection *selection,
                            void (*visit)(void *data, const struct vprof_cpu_sample *sample),
                            void *data, GError **error)
{
   struct sample_visit state = {visit, data, false};
   struct vprof_filler filler = {&(struct vprof_view){.sample = visit_sample},
                                 .selection = selection, .state = &state};

   for (unsigned i = 0; i < selection->context_count; i++)
      read_context(&filler, 1, selection, selection->contexts[i], NULL, NULL);
   return state.found ||
          vprof_fail(
             error,
             "%s has no CPU samples%s; 'virglprof run' takes them, unless given --sample off",
             selection->profile->name, selection->whole_run ? "" : " in what was chosen");
}

/* SPDX-License-Identifier: MIT */

/* Gathers all that the report's page draws. page/src/data.ts has the same shapes. */

#include "export.h"

#include "html_contents.h"
#include "html_samples.h"
#include "html_verdicts.h"
#include "model/anonymous.h"
#include "model/processes.h"
#include "page.h"
#include "render/source.h"
#include "util/text.h"

/* What a browser can hold. The first context may have this many of each, and all the others
 * together a third as many.
 */
#define MOST_SPANS   6000000
#define MOST_SUMS    3000000
#define MOST_SAMPLES 3000000
#define OTHERS_PART  3
/* Any more are only listed. */
#define MOST_CONTEXTS 100

struct allowance {
   uint64_t spans, sums, samples;
};

struct gatherer {
   const struct vprof_selection *selection;
   struct vprof_texts texts;
   GHashTable *detailed; /* the place in the list, plus one, of each context that can be opened */
   GPtrArray *notes;
};

/* Takes what it uses from the allowance. */
static json_t *
detail_json(struct gatherer *gatherer, const struct vprof_recorded_context *context,
            struct allowance *left, unsigned sharers)
{
   const struct vprof_selection *selection = gatherer->selection;
   struct vprof_texts *texts = &gatherer->texts;
   g_autoptr(GPtrArray) omissions = g_ptr_array_new_with_free_func(g_free);
   bool is_first = context == selection->contexts[0];
   json_t *object = json_object();
   struct vprof_summary summary;
   struct vprof_html_verdicts verdicts;
   struct vprof_html_rankings rankings;
   struct vprof_html_samples samples;
   struct vprof_html_timeline timeline;
   struct vprof_visitor visitors[5];

   visitors[0] = vprof_summary_visitor(&summary, selection->profile, context, selection->frames);
   visitors[1] = vprof_html_verdicts_begin(&verdicts, &summary);
   visitors[2] = vprof_html_rankings_begin(&rankings, &summary, texts, left->sums / sharers);
   visitors[3] =
      vprof_html_samples_begin(&samples, selection->frames, texts, left->samples / sharers);
   visitors[4] =
      vprof_html_timeline_begin(&timeline, &summary, &rankings, texts, left->spans / sharers);
   vprof_walk_all(context, visitors, G_N_ELEMENTS(visitors));

   *left = (struct allowance){vprof_minus(left->spans, timeline.spans),
                              vprof_minus(left->sums, rankings.rows),
                              vprof_minus(left->samples, samples.samples.rows)};
   vprof_html_verdicts_end(&verdicts, &summary, is_first && selection->whole_run, &timeline,
                           object);
   vprof_html_timeline_end(&timeline, object, omissions);
   vprof_html_rankings_end(&rankings, object, omissions);
   vprof_html_samples_end(&samples, object, omissions);
   vprof_summary_finish(&summary);

   vprof_json_put(object, "omissions", vprof_json_texts(omissions));
   if (is_first)
      g_ptr_array_extend_and_steal(gatherer->notes, g_steal_pointer(&omissions));
   return object;
}

static json_t *
context_json(const struct vprof_recorded_context *context)
{
   g_autofree char *selector = vprof_context_selector(context->profile, context);
   json_t *object = json_object();

   vprof_json_put_text(object, "selector", selector);
   vprof_json_put_text(object, "name", vprof_context_name(context));
   vprof_json_put_number(object, "pid", context->pid);
   vprof_json_put_number(object, "context", context->index);
   vprof_json_put_number(object, "run", context->run);
   vprof_json_put_number(object, "frames", context->frames->len);
   vprof_json_put_number(object, "calls", context->calls);
   vprof_json_put(object, "detail", json_null());
   return object;
}

/* Those with the most time in frames first, and then those with the most calls. */
static int
by_weight(const void *a, const void *b)
{
   const struct vprof_recorded_context *x = *(void *const *)a, *y = *(void *const *)b;
   int order = vprof_value_compare(&y->framed_ns, &x->framed_ns);

   return order ? order : vprof_value_compare(&y->calls, &x->calls);
}

static void
put_contexts(struct gatherer *gatherer, json_t *list)
{
   const struct vprof_selection *selection = gatherer->selection;
   g_autoptr(GPtrArray) contexts = g_ptr_array_new();
   struct allowance first = {MOST_SPANS, MOST_SUMS, MOST_SAMPLES};
   struct allowance others = {MOST_SPANS / OTHERS_PART, MOST_SUMS / OTHERS_PART,
                              MOST_SAMPLES / OTHERS_PART};

   for (unsigned i = 0; selection->whole_run && i < selection->profile->contexts->len; i++)
      g_ptr_array_add(contexts, selection->profile->contexts->pdata[i]);
   g_ptr_array_remove(contexts, (void *)selection->contexts[0]);
   g_ptr_array_sort(contexts, by_weight);
   g_ptr_array_insert(contexts, 0, (void *)selection->contexts[0]);

   unsigned count = MIN(contexts->len, MOST_CONTEXTS);
   for (unsigned i = 0; i < contexts->len; i++)
      vprof_json_put(list, NULL, context_json(contexts->pdata[i]));
   /* The least go first, so that the larger get what those leave. */
   for (unsigned i = count; i--;) {
      vprof_json_put(json_array_get(list, i), "detail",
                     detail_json(gatherer, contexts->pdata[i], i ? &others : &first, MAX(i, 1)));
      g_hash_table_insert(gatherer->detailed, contexts->pdata[i], GUINT_TO_POINTER(i + 1));
   }
   if (contexts->len > count)
      vprof_note(gatherer->notes, "The page only lists %s; --context picks one of them.",
                 vprof_text_counted(contexts->len - count, "lesser context").text);
}

/* Each has what the whole of its process took of the host. */
static void
put_shares(const struct gatherer *gatherer, json_t *list)
{
   const struct vprof_recorded_context *context;
   GHashTableIter each;
   void *place;

   for (g_hash_table_iter_init(&each, gatherer->detailed);
        g_hash_table_iter_next(&each, (void **)&context, &place);) {
      struct vprof_process_use use = vprof_process_use(context);

      vprof_json_put(json_array_get(list, GPOINTER_TO_UINT(place) - 1), "process",
                     vprof_row_json(vprof_view_process.columns, &use));
   }
}

/* Where its last call is to be found, and what to do next. */
static void
put_ending(const struct gatherer *gatherer, json_t *root)
{
   const struct vprof_selection *selection = gatherer->selection;
   const struct vprof_recorded_context *ended =
      vprof_ending_context(selection->profile, selection->contexts[0]);

   vprof_json_put_number(
      root, "ended",
      (uint64_t)GPOINTER_TO_UINT(g_hash_table_lookup(gatherer->detailed, ended)) - 1);
   vprof_json_put_text(root, "ending_advice", vprof_ending_advice(ended));
}

bool
vprof_html_write(FILE *out, const struct vprof_selection *selection, GPtrArray *notes,
                 GError **error)
{
   g_autoptr(GPtrArray) omissions = g_ptr_array_new_with_free_func(g_free);
   g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
   g_autoptr(GHashTable) detailed = g_hash_table_new(NULL, NULL);
   json_auto_t *root = json_object();
   json_t *contexts = vprof_json_put(root, "contexts", json_array());
   struct gatherer gatherer = {
      selection, {places, vprof_json_put(root, "texts", json_array())}, detailed, notes};

   put_contexts(&gatherer, contexts);
   vprof_json_put(root, "source", vprof_source_json(selection->contexts[0]));
   put_shares(&gatherer, contexts);
   put_ending(&gatherer, root);
   vprof_json_put_number(root, "other_contexts",
                         selection->profile->contexts->len - json_array_size(contexts));
   vprof_json_put(root, "contents", vprof_html_contents(selection, detailed, places, omissions));
   vprof_json_put(root, "is_anonymous", json_boolean(vprof_is_anonymous()));
   vprof_json_put(root, "omissions", vprof_json_texts(omissions));
   g_ptr_array_extend_and_steal(notes, g_steal_pointer(&omissions));
   return vprof_page_write(out, "report", root, error);
}

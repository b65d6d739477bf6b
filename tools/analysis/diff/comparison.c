/* SPDX-License-Identifier: MIT */

#include "comparison.h"

#include "analysis/hitches.h"
#include "common/base/vprof_clock.h"

struct vprof_costs
vprof_costs_none(void)
{
   struct vprof_costs costs;

   for (enum vprof_cost cost = 0; cost < VPROF_COST_COUNT; cost++)
      costs.ns[cost] = VPROF_NONE;
   return costs;
}

struct vprof_costs
vprof_costs_of_calls(const struct vprof_totals *totals)
{
   struct vprof_costs costs = vprof_costs_none();

   costs.ns[VPROF_COST_GUEST] = totals->guest_ns;
   costs.ns[VPROF_COST_WAIT] = totals->wait_ns;
   costs.ns[VPROF_COST_HOST] = totals->host_ns;
   costs.ns[VPROF_COST_GPU] = totals->gpu_ns;
   return costs;
}

struct vprof_costs
vprof_costs_of_call(const struct vprof_call *call)
{
   struct vprof_totals totals = vprof_totals_of(call);

   if (totals.wait_ns != VPROF_NONE)
      totals.wait_ns += call->blocked_ns;
   return vprof_costs_of_calls(&totals);
}

struct vprof_costs
vprof_costs_of_frame(const struct vprof_frame *frame)
{
   struct vprof_costs costs = vprof_costs_none();

   costs.ns[VPROF_COST_FRAME] = frame->frame_ns;
   costs.ns[VPROF_COST_GUEST] = frame->guest_ns;
   costs.ns[VPROF_COST_HOST] = frame->host_ns;
   costs.ns[VPROF_COST_GPU] = frame->gpu_ns;
   if (frame->context->guest.present) {
      costs.ns[VPROF_COST_IDLE] = frame->idle_ns;
      costs.ns[VPROF_COST_WAIT] = vprof_minus(frame->frame_ns, frame->guest_ns + frame->idle_ns);
   }
   return costs;
}

struct run_sums {
   struct vprof_run *run;
   bool real_gpu;
   struct vprof_hitch_finder finder;
   struct vprof_means totals, counts;
};

static void
add_means(struct run_sums *sums, const struct vprof_means *means)
{
   for (unsigned i = 0; i < G_N_ELEMENTS(means->all); i++) {
      if (!isnan(means->all[i])) {
         sums->totals.all[i] += means->all[i];
         sums->counts.all[i]++;
      }
   }
}

static struct vprof_means
means_of(const struct run_sums *sums)
{
   struct vprof_means means = sums->totals;

   for (unsigned i = 0; i < G_N_ELEMENTS(means.all); i++)
      means.all[i] /= sums->counts.all[i];
   return means;
}

static void
add_to_series(const struct run_sums *sums, uint64_t place, const struct vprof_means *frame)
{
   double *const *series = sums->run->series;
   const double *shares_ns = frame->shares_ns;

   series[VPROF_SERIES_FRAME][place] = frame->ns[VPROF_COST_FRAME];
   series[VPROF_SERIES_GUEST][place] = frame->ns[VPROF_COST_GUEST];
   series[VPROF_SERIES_IDLE][place] = frame->ns[VPROF_COST_IDLE];
   series[VPROF_SERIES_SLEEP][place] = shares_ns[VPROF_LIMIT_IDLE];
   series[VPROF_SERIES_SPARE][place] =
      shares_ns[VPROF_LIMIT_IDLE] + shares_ns[VPROF_LIMIT_STARVED] +
      shares_ns[VPROF_LIMIT_PRESENT] + (sums->real_gpu ? shares_ns[VPROF_LIMIT_GPU] : 0);
   series[VPROF_SERIES_REAL_GPU][place] = sums->real_gpu ? frame->ns[VPROF_COST_GPU] : NAN;
}

static void
add_frame(void *data, const struct vprof_frame *frame)
{
   struct run_sums *sums = data;
   struct vprof_costs costs = vprof_costs_of_frame(frame);
   uint64_t place = vprof_timed_frames_find(&sums->run->timed, frame->number);
   struct vprof_means one;

   if (place == VPROF_NONE)
      return;
   for (unsigned i = 0; i < VPROF_COST_COUNT; i++)
      one.ns[i] = vprof_value_real(costs.ns[i]);
   for (unsigned i = 0; i < VPROF_LIMIT_COUNT; i++)
      one.shares_ns[i] = frame->context->guest.present ? (double)frame->shares_ns[i] : NAN;
   for (unsigned i = 0; i < VPROF_METRIC_COUNT; i++)
      one.work[i] = vprof_metric_is_work(i) ? vprof_value_real(frame->values[i]) : NAN;
   add_means(sums, &one);
   add_to_series(sums, place, &one);
   vprof_hitch_finder_add_frame(&sums->finder, place, frame);
}

/* The host notes these as each frame begins. */
static void
read_host_process(struct vprof_run *run)
{
   struct vprof_host_submit_record last = {0};
   struct vprof_cursor cursor;

   for (vprof_context_read(run->context, VPROF_LANE_HOST, &cursor); !cursor.ended;
        vprof_cursor_step(&cursor)) {
      const struct vprof_host_submit_record *next = &cursor.record.host_submit;

      if (cursor.record.type != VPROF_RECORD_HOST_SUBMIT || !next->process_cpu_ns)
         continue;

      uint64_t place = vprof_timed_frames_find(&run->timed, last.frame);
      if (place != VPROF_NONE && next->frame == last.frame + 1) {
         run->series[VPROF_SERIES_HOST_PROCESS][place] =
            (double)vprof_minus(next->process_cpu_ns, last.process_cpu_ns);
         run->series[VPROF_SERIES_REFERENCE][place] =
            (double)MAX(last.reference_ns, next->reference_ns);
      }
      last = *next;
   }
   vprof_cursor_finish(&cursor);
}

static bool
has_real_gpu(const struct vprof_recorded_context *context)
{
   const char *renderer = vprof_side_info(&context->host, "renderer");

   return renderer && !strstr(renderer, "llvmpipe") && !strstr(renderer, "softpipe");
}

static void
measure(struct vprof_runs *runs)
{
   struct run_sums all = {0};

   for (struct vprof_run *run = runs->of; run < runs->of + runs->count; run++) {
      struct run_sums sums = {.run = run, .real_gpu = has_real_gpu(run->context)};
      g_autoptr(GArray) hitches = g_array_new(false, false, sizeof(struct vprof_hitch));

      for (enum vprof_series series = 0; series < VPROF_SERIES_COUNT; series++) {
         run->series[series] = g_new(double, run->timed.numbers->len);
         for (unsigned i = 0; i < run->timed.numbers->len; i++)
            run->series[series][i] = NAN;
      }
      read_host_process(run);
      vprof_hitch_finder_init(&sums.finder, run->context, &run->timed, hitches);
      vprof_walk(run->context, &(struct vprof_visitor){.frame = add_frame, .data = &sums});
      vprof_hitch_finder_finish(&sums.finder);
      run->hitches = hitches->len;
      run->means = means_of(&sums);
      add_means(&all, &run->means);
   }
   runs->means = means_of(&all);
}

static void
leave_out_untimed(struct vprof_runs *runs)
{
   unsigned kept = 0;

   for (unsigned i = 0; i < runs->count; i++) {
      if (runs->of[i].timed.numbers->len)
         runs->of[kept++] = runs->of[i];
      else
         vprof_timed_frames_finish(&runs->of[i].timed);
   }
   runs->count = kept;
}

GPtrArray *
vprof_contexts_beside(const struct vprof_recorded_context *context)
{
   const GPtrArray *all = context->profile->contexts;
   GPtrArray *found = g_ptr_array_new();

   for (unsigned i = 0; i < all->len; i++) {
      const struct vprof_recorded_context *other = all->pdata[i];

      if (other->run == context->run && other->frames->len > 1)
         g_ptr_array_add(found, all->pdata[i]);
   }
   return found;
}

bool
vprof_contexts_match(const GPtrArray *these, const GPtrArray *those)
{
   bool match = these->len == those->len;

   for (unsigned i = 0; match && i < these->len; i++) {
      const struct vprof_recorded_context *a = these->pdata[i], *b = those->pdata[i];

      match = a->index == b->index && a->guest.present == b->guest.present;
   }
   return match;
}

/* Runs with the same contexts are compared by the same one, whichever took longest in each. */
static const struct vprof_recorded_context *
counterpart_of(const struct vprof_recorded_context *model,
               const struct vprof_recorded_context *main_one)
{
   g_autoptr(GPtrArray) these = vprof_contexts_beside(model);
   g_autoptr(GPtrArray) those = vprof_contexts_beside(main_one);
   unsigned place;

   return vprof_contexts_match(these, those) && g_ptr_array_find(these, model, &place)
             ? those->pdata[place]
             : main_one;
}

/* The model is NULL until a run has set it. */
static bool
read_runs(struct vprof_runs *runs, const struct vprof_profile *profile, const char *selector,
          const struct vprof_recorded_context **model, struct vprof_frame_range range,
          GError **error)
{
   if (!vprof_profile_choose(profile, selector, error))
      return false;

   *runs = (struct vprof_runs){.profile = profile, .of = g_new0(struct vprof_run, profile->runs)};
   for (uint64_t number = 0; number < profile->runs; number++) {
      struct vprof_run *run = &runs->of[runs->count];

      run->context = vprof_profile_main_context(profile, number, selector, NULL);
      if (run->context) {
         *model = *model ? *model : run->context;
         run->context = selector ? run->context : counterpart_of(*model, run->context);
         vprof_timed_frames_init(&run->timed, run->context, range);
         runs->frames_timed += run->timed.numbers->len;
         runs->count++;
      }
   }
   if (runs->frames_timed)
      leave_out_untimed(runs);
   runs->left_out = (unsigned)profile->runs - runs->count;
   measure(runs);
   return true;
}

static bool
has_frames(const struct vprof_runs *runs, const GArray *numbers)
{
   for (unsigned i = 0; i < runs->count; i++) {
      const GArray *own = runs->of[i].timed.numbers;

      if (own->len != numbers->len ||
          memcmp(own->data, numbers->data, own->len * sizeof(uint64_t)) != 0)
         return false;
   }
   return true;
}

bool
vprof_comparison_init(struct vprof_comparison *comparison, const struct vprof_profile *old,
                      const struct vprof_profile *new, const char *selector,
                      struct vprof_frame_range range, GError **error)
{
   struct vprof_runs *runs = comparison->runs;
   const struct vprof_recorded_context *model = NULL;

   *comparison = (struct vprof_comparison){.range = range, .has_selector = selector};
   if (!read_runs(&runs[VPROF_OLD], old, selector, &model, range, error) ||
       !read_runs(&runs[VPROF_NEW], new, selector, &model, range, error)) {
      vprof_comparison_finish(comparison);
      return false;
   }

   const GArray *first = runs[VPROF_OLD].of[0].timed.numbers;
   comparison->in_totals = !runs[VPROF_OLD].frames_timed || !runs[VPROF_NEW].frames_timed;
   comparison->paired = !comparison->in_totals && has_frames(&runs[VPROF_OLD], first) &&
                        has_frames(&runs[VPROF_NEW], first);
   return true;
}

void
vprof_comparison_finish(struct vprof_comparison *comparison)
{
   for (enum vprof_age age = 0; age < VPROF_AGES; age++) {
      struct vprof_runs *runs = &comparison->runs[age];

      for (struct vprof_run *run = runs->of; run && run < runs->of + runs->count; run++) {
         vprof_timed_frames_finish(&run->timed);
         for (enum vprof_series series = 0; series < VPROF_SERIES_COUNT; series++)
            g_free(run->series[series]);
      }
      g_free(runs->of);
   }
   vprof_diff_sums_destroy(comparison->sums);
}

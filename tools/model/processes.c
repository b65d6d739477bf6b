/* SPDX-License-Identifier: MIT */

#include "processes.h"

#include <math.h>

#include "util/intern.h"

bool
vprof_is_same_program(const struct vprof_recorded_context *a,
                      const struct vprof_recorded_context *b)
{
   const char *client = vprof_side_info(&a->host, "client");

   return a == b ||
          (vprof_is_same_process(a, b) &&
           (a->pid != VPROF_NONE || (client && client == vprof_side_info(&b->host, "client"))));
}

/* From the host's first command to its last. */
static double
wall_ns(const struct vprof_profile *profile, uint64_t run)
{
   uint64_t first_ns = UINT64_MAX, last_ns = 0;

   for (unsigned i = 0; i < profile->contexts->len; i++) {
      const struct vprof_recorded_context *context = profile->contexts->pdata[i];

      if (context->run == run && context->host_first.ns) {
         first_ns = MIN(first_ns, context->host_first.ns);
         last_ns = MAX(last_ns, context->host_last.ns);
      }
   }
   return last_ns > first_ns ? (double)(last_ns - first_ns) : NAN;
}

static double
fps_of(const struct vprof_recorded_context *context)
{
   double frames = 0, total_ns = 0;

   for (unsigned i = 0; i < context->frames->len; i++) {
      const struct vprof_frame_time *frame =
         &g_array_index(context->frames, struct vprof_frame_time, i);

      frames += vprof_frame_is_timed(frame);
      total_ns += vprof_frame_is_timed(frame) ? (double)frame->duration_ns : 0;
   }
   return total_ns > 0 ? frames * VPROF_S / total_ns : NAN;
}

struct vprof_process_use
vprof_process_use(const struct vprof_recorded_context *context)
{
   const struct vprof_profile *profile = context->profile;
   const struct vprof_recorded_context *fullest = context;
   struct vprof_process_use use = {context->pid, .name = vprof_context_name(context)};
   double all_ns = wall_ns(profile, context->run);

   for (unsigned i = 0; i < profile->contexts->len; i++) {
      const struct vprof_recorded_context *each = profile->contexts->pdata[i];
      bool whole = each->slow_ns == VPROF_NONE && (each->host.present || !each->calls);

      if (!vprof_is_same_program(each, context))
         continue;
      use.contexts++;
      use.host_share += whole ? (double)each->host_busy_ns / all_ns : NAN;
      use.gpu_share += (each->timed_by_guest ? each->times_gpu && each->slow_ns == VPROF_NONE
                                             : whole && (each->times_gpu || !each->host.present))
                          ? (double)each->gpu_busy_ns / all_ns
                          : NAN;
      fullest = each->frames->len > fullest->frames->len ? each : fullest;
   }

   g_autofree char *selector = vprof_context_selector(profile, fullest);
   use.selector = vprof_intern_string(selector);
   use.fps = fps_of(fullest);
   use.host_share = use.host_share > 1 ? 1 : use.host_share;
   use.gpu_share = use.gpu_share > 1 ? 1 : use.gpu_share;
   return use;
}

static double
load_of(const struct vprof_process_use *use)
{
   return fmax(use->host_share, 0) + fmax(use->gpu_share, 0);
}

int
vprof_process_use_compare(const void *a, const void *b)
{
   return (load_of(a) < load_of(b)) - (load_of(a) > load_of(b));
}

GArray *
vprof_processes_of_run(const struct vprof_profile *profile, uint64_t run)
{
   GArray *uses = g_array_new(false, false, sizeof(struct vprof_process_use));

   for (unsigned i = 0; i < profile->contexts->len; i++) {
      const struct vprof_recorded_context *context = profile->contexts->pdata[i];
      unsigned first = 0;

      while (!vprof_is_same_program(profile->contexts->pdata[first], context))
         first++;
      if (first == i && context->run == run)
         g_array_append_vals(uses, (struct vprof_process_use[]){vprof_process_use(context)}, 1);
   }
   g_array_sort(uses, vprof_process_use_compare);
   return uses;
}

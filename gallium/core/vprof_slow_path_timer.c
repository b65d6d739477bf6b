/* SPDX-License-Identifier: MIT */

#include "vprof_tracer.h"

#include "util/bitscan.h"

/* A site is noted when a path's time has grown by half, within these bounds. */
#define LEAST_SITE_NS (50 * VPROF_US)
#define MOST_SITE_NS  (10 * VPROF_MS)

static_assert(VPROF_SLOW_PATH_COUNT <= 32, "a set of slow paths has 32 bits");

static struct vprof_slow_path_record *
sum_of(struct vprof_slow_path_timer *timer, enum vprof_slow_path path)
{
   timer->taken |= 1u << path;
   return &timer->sums[path];
}

static void
note_site(struct vprof_tracer *tracer, const struct vprof_slow_use *use,
          const struct vprof_current_call *about, uint64_t weight_ns)
{
   struct vprof_stream *stream = vprof_tracer_stream(tracer);
   char detail[256];
   size_t length = 0;

   detail[0] = '\0';
   for (unsigned i = 0; i < VPROF_DETAIL_WORDS && length < sizeof(detail); i++) {
      if (use->detail[i])
         length += (size_t)snprintf(detail + length, sizeof(detail) - length, "%s", use->detail[i]);
   }
   vprof_labels_note_object(&tracer->labels, stream, about);
   vprof_tracer_note_stack(tracer);
   vprof_note_slow_site(stream, (struct vprof_slow_site_record){
                                   use->path, weight_ns,
                                   vprof_strings_intern(&tracer->labels.strings, stream, detail)});
}

static void
sample_site(struct vprof_tracer *tracer, const struct vprof_slow_use *use,
            const struct vprof_current_call *about, uint64_t ns)
{
   uint64_t *total_ns = &tracer->slow.total_ns[use->path];
   uint64_t *unsampled_ns = &tracer->slow.unsampled_ns[use->path];
   uint64_t due_ns = CLAMP(*total_ns / 2, LEAST_SITE_NS, MOST_SITE_NS);

   *unsampled_ns += ns;
   if (use->continues || *unsampled_ns < due_ns)
      return;
   note_site(tracer, use, about, *unsampled_ns);
   /* The start-up is left out of reports, and may have taken the same path from elsewhere. So may a
    * hitch soon after it, whose one long call must not put off all later sites.
    */
   *total_ns += tracer->frame.record.number ? MIN2(*unsampled_ns, 2 * due_ns) : 0;
   *unsampled_ns = 0;
}

void
vprof_slow_path_mark(struct vprof_tracer *tracer, const struct vprof_slow_use *use)
{
   tracer->call.slow_path = use->path;
   tracer->slow.of_call = *use;
}

bool
vprof_slow_path_enter(struct vprof_tracer *tracer, const struct vprof_slow_use *use)
{
   struct vprof_slow_path_timer *timer = &tracer->slow;

   if (timer->depth == VPROF_MAX_STRETCHES)
      return false;
   timer->stretches[timer->depth++] =
      (struct vprof_stretch){*use, vprof_guest_now(), timer->claimed_ns, 0};
   return true;
}

void
vprof_slow_path_leave(struct vprof_tracer *tracer)
{
   struct vprof_slow_path_timer *timer = &tracer->slow;
   const struct vprof_stretch *stretch = &timer->stretches[--timer->depth];
   const struct vprof_slow_use *use = &stretch->use;

   if (tracer->level == VPROF_LEVEL_OFF)
      return;

   uint64_t own_ns = vprof_minus(vprof_guest_now().ns - stretch->start.ns,
                                 timer->claimed_ns - stretch->claimed_before_ns);
   struct vprof_slow_path_record *sum = sum_of(timer, use->path);
   struct vprof_scope scope = {.activity = VPROF_ACTIVITY_TEX_IMAGE, .object = use->texture};

   timer->claimed_ns += own_ns;
   sum->count += !use->continues;
   sum->bytes += use->bytes;
   sum->guest_ns += own_ns;
   sample_site(tracer, use, &(struct vprof_current_call){.scope = &scope},
               own_ns + stretch->calls_ns);
}

void
vprof_slow_path_end_call(struct vprof_tracer *tracer, uint64_t duration_ns)
{
   struct vprof_slow_path_timer *timer = &tracer->slow;
   struct vprof_current_call *call = &tracer->call;
   struct vprof_stretch *stretch = timer->depth ? &timer->stretches[timer->depth - 1] : NULL;

   timer->claimed_ns += duration_ns;
   if (stretch &&
       (stretch->use.has_draws || vprof_function_kind(call->function) != VPROF_KIND_DRAW)) {
      call->slow_path = stretch->use.path;
      stretch->calls_ns += duration_ns;
      timer->sums[call->slow_path].bytes += call->bytes;
   } else if (call->slow_path) {
      timer->sums[call->slow_path].count += !timer->of_call.continues;
      timer->sums[call->slow_path].bytes += timer->of_call.continues ? 0 : call->bytes;
      sample_site(tracer, &timer->of_call, call, duration_ns);
   } else {
      return;
   }

   struct vprof_slow_path_record *sum = sum_of(timer, call->slow_path);
   sum->wait_ns += call->wait_ns;
   sum->guest_ns += vprof_minus(duration_ns, call->wait_ns + call->blocked_ns);
}

void
vprof_slow_path_end_frame(struct vprof_tracer *tracer)
{
   struct vprof_slow_path_timer *timer = &tracer->slow;

   u_foreach_bit (path, timer->taken) {
      /* Few of an experiment's frames count, so those of some rounds each give a site. */
      timer->unsampled_ns[path] += tracer->stubs.round % 4 == 1 ? MOST_SITE_NS : 0;
      timer->sums[path].path = path;
      vprof_note_slow_path(vprof_tracer_stream(tracer), timer->sums[path]);
      timer->sums[path] = (struct vprof_slow_path_record){0};
   }
   timer->taken = 0;
}

/* SPDX-License-Identifier: MIT */

/* Replays a trace of an apitrace profile, which has one CPU and knows nothing of a host. */

#include "sources/apitrace/import.h"
#include "util/intern.h"
#include "walk_parts.h"

struct side {
   const GArray *impossible;
   unsigned next;
};

struct replay {
   const struct vprof_imported_trace *trace;
   const struct vprof_visitor *visitor;
   struct side cpu, gpu;
   struct vprof_passes passes;
   const char *target;
   struct vprof_call call;
   struct vprof_frame frame;
};

static void
begin_frame(struct replay *replay, uint64_t number)
{
   replay->frame = (struct vprof_frame){
      .context = replay->call.context,
      .number = number,
      .guest_ns = VPROF_NONE,
      .traffic = VPROF_NO_TRAFFIC,
      .host_ns = VPROF_NONE,
      .links = VPROF_NONE,
      .gpu_ns = VPROF_NONE,
      .lag_ns = VPROF_NONE,
      .counts = {VPROF_NONE, VPROF_NONE, VPROF_NONE},
   };
   replay->call.frame = number;
   replay->passes.open = false;
}

static uint64_t
duration_of(struct side *side, uint64_t place, int64_t start, int64_t duration)
{
   if (side->next < side->impossible->len &&
       g_array_index(side->impossible, uint64_t, side->next) == place) {
      side->next++;
      return VPROF_NONE;
   }
   return start || duration ? (uint64_t)duration : VPROF_NONE;
}

static void
read_call(struct replay *replay, const struct vprof_spooled *spooled)
{
   const struct vprof_imported_trace *trace = replay->trace;
   const struct vprof_function *function =
      &g_array_index(trace->import->functions, struct vprof_function, spooled->function);
   struct vprof_call *call = &replay->call;
   struct vprof_frame *frame = &replay->frame;

   call->gl_call = spooled->number;
   call->name = call->function = call->gl_name = function->name;
   call->kind = function->kind;
   call->program.name = spooled->program;
   call->draws = call->kind == VPROF_KIND_DRAW;
   call->start.ns = (uint64_t)spooled->cpu_start;
   call->gpu_start.ns = (uint64_t)spooled->gpu_start;
   call->guest_ns =
      duration_of(&replay->cpu, call->sequence, spooled->cpu_start, spooled->cpu_dura);
   call->gpu_ns = call->pass_gpu_ns =
      vprof_trace_has_gpu_times(trace)
         ? duration_of(&replay->gpu, call->sequence, spooled->gpu_start, spooled->gpu_dura)
         : VPROF_NONE;
   call->counts.pixels =
      trace->has_pixels && spooled->pixels >= 0 ? (uint64_t)spooled->pixels : VPROF_NONE;

   replay->passes.open &= !function->changes_target;
   call->target = replay->target;
   vprof_passes_assign(&replay->passes, call);

   frame->calls++;
   frame->draws += call->draws;
   vprof_value_add(&frame->guest_ns, call->guest_ns);
   vprof_value_add(&frame->gpu_ns, call->gpu_ns);
   vprof_value_add(&frame->counts.pixels, call->draws ? call->counts.pixels : VPROF_NONE);
   if (replay->visitor->call)
      replay->visitor->call(replay->visitor->data, call);
   call->sequence++;
}

static void
read_spooled(void *data, const struct vprof_spooled *spooled)
{
   struct replay *replay = data;
   struct vprof_frame *frame = &replay->frame;

   if (spooled->function != VPROF_SPOOLED_FRAME_END) {
      read_call(replay, spooled);
      return;
   }
   frame->budget.frame_ns =
      g_array_index(vprof_trace_frames(replay->trace), uint64_t, frame->number);
   if (replay->visitor->frame)
      replay->visitor->frame(replay->visitor->data, frame);
   begin_frame(replay, frame->number + 1);
}

void
vprof_walk_apitrace(const struct vprof_recorded_context *context,
                    const struct vprof_visitor *visitor)
{
   const struct vprof_imported_trace *trace = context->apitrace;
   struct replay replay = {
      .trace = trace,
      .visitor = visitor,
      .cpu.impossible = trace->cpu.impossible,
      .gpu.impossible = trace->gpu.impossible,
      .target = vprof_intern_string("a framebuffer"),
      .call = {.context = context,
               .bytes = VPROF_NONE,
               .submits = VPROF_NONE,
               .wait_ns = VPROF_NONE,
               .host_ns = VPROF_NONE,
               .counts = {VPROF_NONE, VPROF_NONE, VPROF_NONE}},
   };

   begin_frame(&replay, 0);
   vprof_spool_visit(trace->import->spool, trace->from, trace->to, read_spooled, &replay);
}

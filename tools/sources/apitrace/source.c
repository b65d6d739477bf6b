/* SPDX-License-Identifier: MIT */

#include "source.h"

#include "import.h"
#include "model/walk.h"
#include "util/intern.h"
#include "util/text.h"

/* Without --min-cpu-time=0, glretrace leaves out calls that are shorter. */
#define GLRETRACE_MIN_CPU_NS 1000

struct profile_side {
   const GArray *impossible;
   unsigned next;
};

struct profile_walk {
   const struct vprof_imported_trace *trace;
   const struct vprof_visitor *visitor;
   struct profile_side cpu, gpu;
   struct vprof_pass_counter passes;
   const char *target;
   struct vprof_call call;
   struct vprof_frame frame;

   /* For a timeline. */
   uint64_t frame_start_ns; /* or VPROF_NONE, after a frame of unknown length */
   uint64_t reached_ns;     /* the end of the last timed call */
   uint64_t gpu_free_ns;    /* when the GPU could next begin */
   uint64_t gpu_origin_ns;
};

/* The side whose clock gives the frames' lengths: the CPU, unless it knows far fewer of them. */
static const struct vprof_durations *
clock_of(const struct vprof_imported_trace *trace)
{
   return trace->cpu.timed && 2 * trace->cpu.known_frames > trace->gpu.known_frames ? &trace->cpu
                                                                                    : &trace->gpu;
}

static void
begin_frame(struct profile_walk *walk, uint64_t number)
{
   walk->frame = (struct vprof_frame){.context = walk->call.context, .number = number};
   vprof_metrics_reset(&walk->frame.metrics);
   walk->frame.calls = walk->frame.draws = 0;
   walk->call.frame = number;
   walk->passes.open = false;
}

static uint64_t
duration_of(struct profile_side *side, uint64_t place, int64_t start, int64_t duration)
{
   if (side->next < side->impossible->len &&
       g_array_index(side->impossible, uint64_t, side->next) == place) {
      side->next++;
      return VPROF_NONE;
   }
   return start || duration ? (uint64_t)duration : VPROF_NONE;
}

/* The two sides are usually from two runs, which drift apart. So the GPU's work is drawn as soon
 * after its call as it could have run.
 */
static void
place_call(struct profile_walk *walk, struct vprof_call *call)
{
   bool by_cpu = walk->trace->cpu.timed;
   uint64_t duration_ns = by_cpu ? call->guest_ns : call->gpu_ns;
   uint64_t start_ns = by_cpu ? call->start.ns : call->gpu_start.ns;

   if (duration_ns != VPROF_NONE) {
      /* Under VirGL the GPU's starts are far below zero. */
      if (!by_cpu && !walk->gpu_origin_ns)
         walk->gpu_origin_ns = start_ns - VPROF_S;
      start_ns = MAX((int64_t)(start_ns - walk->gpu_origin_ns), 0);
      walk->reached_ns = start_ns + duration_ns;
      walk->gpu_free_ns = by_cpu ? MAX(walk->gpu_free_ns, start_ns) : start_ns;
   }
   call->gpu_drawn_ns = walk->gpu_free_ns;
   vprof_value_add(&walk->gpu_free_ns, call->gpu_ns);
}

static void
read_call(struct profile_walk *walk, const struct vprof_spooled *spooled)
{
   const struct vprof_imported_trace *trace = walk->trace;
   const struct vprof_imported_function *function =
      &g_array_index(trace->import->functions, struct vprof_imported_function, spooled->function);
   struct vprof_call *call = &walk->call;
   struct vprof_frame *frame = &walk->frame;

   call->gl_call = spooled->number;
   call->name = call->function = call->gl_name = function->name;
   call->kind = function->kind;
   call->program.name = spooled->program;
   call->draws = call->kind == VPROF_KIND_DRAW;
   call->start.ns = (uint64_t)spooled->cpu_start;
   call->gpu_start.ns = (uint64_t)spooled->gpu_start;
   call->guest_ns = duration_of(&walk->cpu, call->sequence, spooled->cpu_start, spooled->cpu_dura);
   call->gpu_ns = call->pass_gpu_ns =
      trace->gpu.nonzero
         ? duration_of(&walk->gpu, call->sequence, spooled->gpu_start, spooled->gpu_dura)
         : VPROF_NONE;
   call->counts.pixels =
      trace->has_pixels && spooled->pixels >= 0 ? (uint64_t)spooled->pixels : VPROF_NONE;

   walk->passes.open &= !function->changes_target;
   call->target = walk->target;
   vprof_pass_counter_assign(&walk->passes, call);
   place_call(walk, call);

   frame->calls++;
   frame->draws += call->draws;
   vprof_value_add(&frame->guest_ns, call->guest_ns);
   vprof_value_add(&frame->gpu_ns, call->gpu_ns);
   vprof_value_add(&frame->pixels, call->draws ? call->counts.pixels : VPROF_NONE);
   if (walk->visitor->call)
      walk->visitor->call(walk->visitor->data, call);
   call->sequence++;
}

static void
read_spooled(void *data, const struct vprof_spooled *spooled)
{
   struct profile_walk *walk = data;
   struct vprof_frame *frame = &walk->frame;

   if (spooled->function != VPROF_SPOOLED_FRAME_END) {
      read_call(walk, spooled);
      return;
   }
   frame->frame_ns = g_array_index(clock_of(walk->trace)->frames, uint64_t, frame->number);
   if (walk->frame_start_ns == VPROF_NONE)
      walk->frame_start_ns = vprof_minus(walk->reached_ns, frame->frame_ns);
   frame->end_ns = walk->frame_start_ns = vprof_value_sum(walk->frame_start_ns, frame->frame_ns);
   if (walk->visitor->frame)
      walk->visitor->frame(walk->visitor->data, frame);
   begin_frame(walk, frame->number + 1);
}

static void
walk_trace(const struct vprof_recorded_context *context, const struct vprof_visitor *visitor)
{
   const struct vprof_imported_trace *trace = context->data;
   struct profile_walk walk = {
      .trace = trace,
      .visitor = visitor,
      .cpu.impossible = trace->cpu.impossible,
      .gpu.impossible = trace->gpu.impossible,
      .target = vprof_intern_string("a framebuffer"),
      .frame_start_ns = VPROF_NONE,
      .call = {.context = context,
               .bytes = VPROF_NONE,
               .submits = VPROF_NONE,
               .wait_ns = VPROF_NONE,
               .host_ns = VPROF_NONE,
               .counts = {VPROF_NONE, VPROF_NONE, VPROF_NONE}},
   };

   begin_frame(&walk, 0);
   vprof_spool_visit(trace->import->spool, trace->from, trace->to, read_spooled, &walk);
}

static void
destroy(void *data)
{
   vprof_import_destroy(data);
}

static const struct vprof_source source = {
   .name = "apitrace",
   .subject = "Profile",
   .gpu_advice = "glretrace --pgpu",
   .walk = walk_trace,
   .destroy = destroy,
};

static void
describe(struct vprof_recorded_context *context, const struct vprof_imported_trace *trace)
{
   const struct vprof_durations *clock = clock_of(trace);
   /* A timer that gives only zeros has measured nothing. */
   bool has_gpu = trace->gpu.nonzero;
   g_autofree char *name = g_path_get_basename(trace->import->name);
   g_autofree char *options =
      g_strconcat(trace->cpu.timed ? " --pcpu" : "", trace->gpu.timed ? " --pgpu" : "",
                  trace->has_pixels ? " --ppd" : "", NULL);

   context->program = trace->import->name;
   context->name = vprof_intern_string(name);
   context->profiled = *options ? vprof_intern_string(options + 1) : NULL;
   context->times_cpu = trace->cpu.timed;
   context->times_gpu = trace->gpu.timed;
   context->omits_short_calls = trace->cpu.timed && trace->cpu.shortest_ns >= GLRETRACE_MIN_CPU_NS;
   context->timing = has_gpu ? VPROF_TIMING_DRAW : VPROF_TIMING_OFF;
   context->has_markers = true;
   context->has_counters = trace->has_pixels;
   context->calls = trace->calls;
   context->truncated = trace->cut;
   context->samples[has_gpu ? VPROF_SAMPLE_VALID : VPROF_SAMPLE_ZERO] =
      trace->gpu.timed - trace->gpu.impossible->len;
   context->samples[VPROF_SAMPLE_IMPOSSIBLE] =
      (uint64_t)trace->gpu.impossible->len + trace->cpu.impossible->len + clock->impossible_frames;

   for (unsigned i = 0; i < clock->frames->len; i++) {
      struct vprof_frame_time frame = {i, .duration_ns = g_array_index(clock->frames, uint64_t, i)};
      g_array_append_val(context->frames, frame);
   }
}

static void
add_notes(struct vprof_recorded_context *context, const struct vprof_imported_trace *trace)
{
   uint64_t without_cpu = trace->calls - trace->cpu.timed;
   uint64_t impossible = context->samples[VPROF_SAMPLE_IMPOSSIBLE];
   uint64_t frames = context->frames->len, unknown = frames - clock_of(trace)->known_frames;

   if (context->samples[VPROF_SAMPLE_ZERO] || (!trace->cpu.timed && !trace->gpu.timed))
      vprof_note(context->notes, "GPU time is unavailable: the timer gave only zeros.");
   if (trace->cpu.timed && without_cpu)
      vprof_note(context->notes, "There is no CPU time for %s.",
                 vprof_text_counted(without_cpu, "call").text);

   if (impossible)
      vprof_note(context->losses, "%s left out of all sums.",
                 vprof_text_counted(impossible, "impossible duration").text);
   if (unknown > frames / 10 + 1)
      vprof_note(
         context->losses,
         "%s of %s have too few timed calls to have a length, and are left out of statistics.",
         vprof_text_count(unknown).text, vprof_text_counted(frames, "frame").text);
   for (unsigned i = 0; i < trace->import->notes->len; i++)
      vprof_note(context->losses, "%s", (const char *)trace->import->notes->pdata[i]);
}

struct vprof_profile *
vprof_apitrace_profile(const char *path, GError **error)
{
   struct vprof_import *import = vprof_import_open(path, error);

   if (!import)
      return NULL;

   struct vprof_profile *profile = vprof_profile_create(&source, import->name, import);
   for (unsigned i = 0; i < import->traces->len; i++) {
      const struct vprof_imported_trace *trace = import->traces->pdata[i];
      struct vprof_recorded_context *context = vprof_profile_add_context(profile, trace);

      describe(context, trace);
      add_notes(context, trace);
   }
   vprof_profile_settle(profile);
   return profile;
}

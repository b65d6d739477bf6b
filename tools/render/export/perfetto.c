/* SPDX-License-Identifier: MIT */

/* Lays a profile's spans out as Perfetto's processes, tracks, arguments and flows.
 *
 * A call's slice lasts guest_ns + guest_blocked_ns + wait_ns, a submit's guest_ns + wait_ns, and a
 * command's host_ns + host_blocked_ns. A transfer, a compile or a barrier may split a pass's. The
 * guest's times are moved onto the host's clock, within the error of their fit. A process's name
 * begins with its signal if it crashed, and with its run's number if there are several.
 */

#include "export.h"

#include "analysis/stalls.h"
#include "model/spans.h"
#include "model/symbols.h"
#include "packets.h"
#include "render/metrics_text.h"

/* For what has no process of its own. Linux gives out none this high. */
#define FIRST_MADE_UP_PID 10000000
#define MAX_LANES         8
#define SUBMIT_FLOW       (UINT64_C(1) << 47)

/* The viewer sorts a process's tracks by name. */
static const struct {
   const char *category, *name;
} tracks[VPROF_TRACK_COUNT] = {
   [VPROF_TRACK_FRAMES] = {"frame", "Frames"},
   [VPROF_TRACK_GROUPS] = {"group", "Groups"},
   [VPROF_TRACK_CALLS] = {"guest", "Guest calls"},
   [VPROF_TRACK_SUBMITS] = {"submit", "Guest submits"},
   [VPROF_TRACK_WAITS] = {"wait", "Guest waits"},
   [VPROF_TRACK_HOST_SUBMITS] = {"host-submit", "Host buffers"},
   [VPROF_TRACK_HOST] = {"host", "Host decode"},
   [VPROF_TRACK_GPU] = {"gpu", "Host GPU"},
};

static const Perfetto__Counter__Unit units[] = {
   [VPROF_METRIC_UNIT_NS] = PERFETTO__COUNTER__UNIT__TIME_NS,
   [VPROF_METRIC_UNIT_COUNT] = PERFETTO__COUNTER__UNIT__COUNT,
   [VPROF_METRIC_UNIT_BYTES] = PERFETTO__COUNTER__UNIT__SIZE_BYTES,
};

/* Slices on one track must nest, so one that overlaps the last goes on another of the same name. */
struct lanes {
   uint64_t ids[MAX_LANES], ends_ns[MAX_LANES];
};

struct process {
   uint64_t key;
   int32_t pid;                                  /* as shown */
   const struct vprof_recorded_context *longest; /* in frames */
   bool is_tie;
};

struct trace_writer {
   struct vprof_packets *packets;
   const struct vprof_selection *selection;
   GHashTable *known; /* processes' and threads' tracks, by their ids */

   /* Of the context being written. */
   const struct vprof_recorded_context *context;
   const struct vprof_clock_fit *clock;
   int32_t pid;
   uint64_t process, flows;
   const char *title, *prefix;
   uint64_t end_ns; /* of its last slice */
   struct lanes lanes[VPROF_TRACK_COUNT];
   uint64_t counters[VPROF_METRIC_COUNT];
};

static uint64_t
add_track(struct trace_writer *writer, uint64_t process, const char *name,
          Perfetto__Counter__Unit unit)
{
   g_autofree char *full = g_strconcat(writer->prefix, name, NULL);

   return vprof_packets_track(writer->packets, process, full, unit);
}

/* Returns the place for the track of a process, or with a thread id of its thread. */
static uint64_t *
known_track(struct trace_writer *writer, uint64_t thread)
{
   uint64_t key = (uint64_t)writer->pid << 32 | (uint32_t)thread;
   uint64_t *pair = g_hash_table_lookup(writer->known, &key);

   if (!pair) {
      pair = g_new0(uint64_t, 2);
      pair[0] = key;
      g_hash_table_add(writer->known, pair);
   }
   return &pair[1];
}

/* In the program's own, the viewer would put the counters between the guest and the host. */
static uint64_t
counters_process(struct trace_writer *writer)
{
   uint64_t *track = known_track(writer, UINT32_MAX);

   if (!*track) {
      g_autofree char *name = g_strconcat("Counters of ", writer->title, NULL);
      *track = vprof_packets_process(writer->packets, writer->pid + 2 * FIRST_MADE_UP_PID, name);
   }
   return *track;
}

static void
place(struct trace_writer *writer, const struct vprof_span *span, struct vprof_slice *slice)
{
   struct lanes *lanes = &writer->lanes[span->track];
   unsigned lane = 0;

   if (span->track == VPROF_TRACK_CALLS && span->call->thread) {
      uint64_t *track = known_track(writer, span->call->thread);
      if (!*track)
         *track = vprof_packets_thread(writer->packets, writer->pid, (int32_t)span->call->thread,
                                       span->call->thread_name);
      slice->track = *track;
   } else {
      while (lane < MAX_LANES - 1 && lanes->ends_ns[lane] > slice->start_ns + VPROF_US)
         lane++;
      if (!lanes->ids[lane])
         lanes->ids[lane] = add_track(writer, writer->process, tracks[span->track].name, 0);
      slice->track = lanes->ids[lane];
   }

   /* A call or a frame may seem to begin before the last has ended, by the clocks' drift. */
   slice->start_ns = MAX(slice->start_ns, lanes->ends_ns[lane]);
   lanes->ends_ns[lane] = slice->start_ns + slice->duration_ns;
   writer->end_ns = MAX(writer->end_ns, lanes->ends_ns[lane]);
}

static void
add_program(struct vprof_slice *slice, const struct vprof_call *call)
{
   vprof_slice_add_number(slice, "program", call->program.name);
   vprof_slice_add_text(slice, "program_hash", call->program.hash);
   vprof_slice_add_text(slice, "program_label", call->program.label);
}

static void
add_stall(struct vprof_slice *slice, const struct vprof_call *call)
{
   vprof_slice_add_number(slice, "wait_ns", call->wait_ns);
   vprof_slice_add_text(slice, "why", vprof_stall_why(call));
   vprof_slice_add_text(slice, "backtrace", vprof_stack_whole(call->stack));
}

static void
add_call(struct vprof_slice *slice, const struct vprof_call *call)
{
   vprof_slice_add_number(slice, "frame", call->frame);
   vprof_slice_add_number(slice, "call", call->sequence);
   vprof_slice_add_number(slice, "gl_call", call->gl_call);
   vprof_slice_add_text(slice, "gl_name", call->gl_name != call->name ? call->gl_name : NULL);
   add_program(slice, call);
   vprof_slice_add_text(slice, "target", call->target);
   vprof_slice_add_text(slice, "group", call->group);
   vprof_slice_add_text(slice, "object", call->object);
   vprof_slice_add_number(slice, "draws", call->draws ? call->draws : VPROF_NONE);
   vprof_slice_add_number(slice, "bytes", call->bytes);
   vprof_slice_add_number(slice, "host_ns", call->host_ns);
   vprof_slice_add_number(slice, "gpu_ns", call->gpu_ns);
   vprof_slice_add_number(slice, "vertices", call->counts.vertices);
   vprof_slice_add_number(slice, "primitives", call->counts.primitives);
   vprof_slice_add_number(slice, "pixels", call->counts.pixels);
   vprof_slice_add_text(slice, "stubs",
                        call->stubbing ? vprof_stubs_text(call->stubbing->stubs) : NULL);
   if (vprof_call_stalled(call))
      add_stall(slice, call);
}

static void
add_frame(struct trace_writer *writer, struct vprof_slice *slice, const struct vprof_frame *frame)
{
   vprof_slice_add_number(slice, "frame", frame->number);
   vprof_slice_add_text(slice, "limit", vprof_limit_word(vprof_metrics_limit(&frame->metrics)));
   vprof_slice_add_number(slice, "draws", frame->draws);
   vprof_slice_add_number(slice, "guest_ns", frame->guest_ns);
   vprof_slice_add_number(slice, "host_ns", frame->host_ns);
   vprof_slice_add_number(slice, "gpu_ns", frame->gpu_ns);
   vprof_slice_add_text(slice, "stubs", vprof_stubs_text(frame->stubbing.stubs));

   /* A counter's track begins with its first value above 0. */
   for (enum vprof_metric i = 0; i < VPROF_METRIC_COUNT; i++) {
      const char *name = i == VPROF_METRIC_FRAME_NS ? "frame time"
                         : i == VPROF_METRIC_GPU_NS ? "GPU time"
                                                    : NULL;
      uint64_t value = frame->values[i];

      if (value == VPROF_NONE || !(value || writer->counters[i]) ||
          !(name || vprof_metric_is_leading(i)))
         continue;
      if (!writer->counters[i])
         writer->counters[i] =
            add_track(writer, counters_process(writer), name ? name : vprof_metric_title(i),
                      units[vprof_metric_infos[i].unit]);
      vprof_packets_count(writer->packets, writer->counters[i], slice->start_ns, value);
   }
}

static void
add_details(struct vprof_slice *slice, const struct vprof_span *span)
{
   const struct vprof_call *call = span->call;
   bool is_the_call = call && (span->track == VPROF_TRACK_CALLS ||
                               (span->track == VPROF_TRACK_HOST && !call->context->guest.present));

   vprof_slice_add_number(slice, "submit", span->submit);
   vprof_slice_add_number(slice, "cpu_ns", span->cpu_ns);
   if (is_the_call) {
      add_call(slice, call);
      return;
   }

   vprof_slice_add_number(slice, "bytes", span->bytes);
   vprof_slice_add_number(slice, "call", call ? call->sequence : VPROF_NONE);
   if (call && span->track == VPROF_TRACK_GPU && vprof_context_times_draws(call->context))
      add_program(slice, call);
   if (call && span->track == VPROF_TRACK_WAITS) {
      slice->name = vprof_stall_name(call);
      vprof_slice_add_text(slice, "object", call->object);
      add_stall(slice, call);
   }
}

static uint64_t
flow_of(const struct trace_writer *writer, const struct vprof_span *span)
{
   if (span->submit != VPROF_NONE)
      return writer->flows | SUBMIT_FLOW | span->submit;
   if (!span->call || span->track == VPROF_TRACK_WAITS || !vprof_kind_uses_gpu(span->call->kind) ||
       span->kind != span->call->kind)
      return 0;
   return writer->flows | span->call->sequence;
}

static void
write_span(void *data, const struct vprof_span *span)
{
   struct trace_writer *writer = data;
   char title[32];
   struct vprof_slice slice = {
      .start_ns = span->start_ns,
      .duration_ns = span->duration_ns,
      .category = tracks[span->track].category,
      .name = span->name,
      .flow = flow_of(writer, span),
   };

   place(writer, span, &slice);
   if (span->frame) {
      snprintf(title, sizeof(title), "frame %" PRIu64, span->frame->number);
      slice.name = title;
      slice.name_is_temporary = true;
      add_frame(writer, &slice, span->frame);
   } else {
      add_details(&slice, span);
   }
   vprof_packets_slice(writer->packets, &slice);
}

/* The host's threads go in a process of their own, under ids that the guest's cannot have. */
static void
write_sample(void *data, const struct vprof_cpu_sample *sample)
{
   struct trace_writer *writer = data;
   bool on_host = sample->stack->side == VPROF_CPU_HOST;
   int32_t pid = writer->pid + (on_host ? 4 * FIRST_MADE_UP_PID : 0);
   int32_t tid =
      (int32_t)(sample->thread->id % FIRST_MADE_UP_PID) + (on_host ? 6 * FIRST_MADE_UP_PID : 0);

   if (!vprof_frame_range_has(writer->selection->frames, sample->frame) ||
       (sample->repeated && writer->selection->context_count > 1))
      return;

   uint64_t *host = known_track(writer, UINT32_MAX - 1),
            *thread = known_track(writer, (uint64_t)tid);
   if (on_host && !*host) {
      g_autofree char *name = g_strconcat("Host threads for ", writer->title, NULL);
      *host = vprof_packets_process(writer->packets, pid, name);
   }
   if (!*thread)
      *thread = vprof_packets_thread(writer->packets, pid, tid, sample->thread->name);
   vprof_packets_sample(
      writer->packets, pid, tid,
      on_host ? sample->time_ns
              : vprof_clock_to_host(writer->clock, (vprof_guest_time){sample->time_ns}).ns,
      sample->stack);
}

static uint64_t
process_key(const struct vprof_recorded_context *context)
{
   return context->pid * VPROF_MAX_RUNS + context->run;
}

static GHashTable *
find_processes(const struct vprof_selection *selection)
{
   GHashTable *processes = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);

   for (unsigned i = 0; i < selection->context_count; i++) {
      const struct vprof_recorded_context *context = selection->contexts[i];
      /* They are in order of pid. Each run in a VM has the same ones. */
      bool is_taken = i && selection->contexts[i - 1]->pid == context->pid;
      struct process own = {
         .key = process_key(context),
         .pid = context->pid < FIRST_MADE_UP_PID && !is_taken ? (int32_t)context->pid
                                                              : FIRST_MADE_UP_PID + (int32_t)i,
         .longest = context,
      };
      struct process *known = g_hash_table_lookup(processes, &own.key);

      if (!known) {
         g_hash_table_add(processes, g_memdup2(&own, sizeof(own)));
      } else if (context->frames->len >= known->longest->frames->len) {
         known->is_tie = context->frames->len == known->longest->frames->len;
         known->longest = context;
      }
   }
   return processes;
}

static void
write_ending(struct trace_writer *writer, const struct vprof_profile *profile)
{
   const struct vprof_recorded_context *context = writer->context;
   const struct vprof_ending *ending = &context->ending;
   /* Another process's failure is told in that process. */
   g_autofree char *sentence = vprof_ending_context(profile, context) == context
                                  ? vprof_ending_sentence(profile, context)
                                  : NULL;
   struct vprof_slice slice = {
      .track = vprof_packets_track(writer->packets, writer->process, "Ending", 0),
      .start_ns = writer->end_ns,
      .category = "ending",
      .name = sentence ? sentence : vprof_how_words[ending->how],
      .name_is_temporary = true,
   };

   vprof_slice_add_text(&slice, "how", vprof_how_words[ending->how]);
   vprof_slice_add_number(&slice, "status", ending->status);
   vprof_slice_add_text(&slice, "signal", ending->signal);
   vprof_slice_add_number(&slice, "last_frame", vprof_ending_last_frame(context));
   vprof_slice_add_text(&slice, "last_call", vprof_ending_last_call(context));
   vprof_slice_add_number(&slice, "run", context->run);
   vprof_packets_slice(writer->packets, &slice);
}

/* The viewer shows this before anything is opened. */
static char *
process_title(const struct vprof_profile *profile, const struct vprof_recorded_context *context)
{
   GString *title = g_string_new(NULL);

   if (profile->runs > 1)
      g_string_printf(title, "Run %" PRIu64 ": ", context->run + 1);
   if (vprof_ending_is_failure(&context->ending))
      g_string_append_printf(title, "[%s] ",
                             context->ending.signal ? context->ending.signal : "host lost");
   return g_string_free(g_string_append(title, vprof_context_program(context)), false);
}

void
vprof_perfetto_write(FILE *out, const struct vprof_selection *selection)
{
   struct vprof_packets *packets = vprof_packets_create(out);
   g_autoptr(GHashTable) known = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
   g_autoptr(GHashTable) processes = find_processes(selection);
   const struct vprof_clock_fit *clock = vprof_spans_clock(selection->profile);

   for (unsigned i = 0; i < selection->context_count; i++) {
      const struct vprof_recorded_context *context = selection->contexts[i];
      const struct process *process =
         g_hash_table_lookup(processes, &(uint64_t){process_key(context)});
      bool is_alone = context->pid == VPROF_NONE;
      g_autofree char *title = process_title(selection->profile, context);
      /* A process's main context needs no number. */
      g_autofree char *prefix = is_alone || (process->longest == context && !process->is_tie)
                                   ? g_strdup("")
                                   : g_strdup_printf("Other context %" PRIu64 ": ", context->index);
      struct trace_writer writer = {
         .packets = packets,
         .selection = selection,
         .known = known,
         .context = context,
         .clock = context->clock.known || !clock ? &context->clock : clock,
         .pid = is_alone ? FIRST_MADE_UP_PID + (int32_t)i : process->pid,
         .flows = (uint64_t)(i + 1) << 48,
         .title = title,
         .prefix = prefix,
      };

      uint64_t *track = known_track(&writer, 0);
      if (!*track)
         *track = vprof_packets_process(packets, writer.pid, title);
      writer.process = *track;

      const struct vprof_visitor visitors[] = {
         vprof_spans_visitor(context, clock, selection->frames, write_span, &writer),
         {.sample = write_sample, .data = &writer},
      };
      vprof_walk_all(context, visitors, G_N_ELEMENTS(visitors));
      if (process->longest == context && context->launch.present && writer.end_ns)
         write_ending(&writer, selection->profile);
   }
   vprof_packets_destroy(packets);
}

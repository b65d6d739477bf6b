/* SPDX-License-Identifier: MIT */

#include "merge.h"

#include <inttypes.h>

#include "reader.h"
#include "util/text.h"

#define OUT_SIZE ((size_t)256 * 1024)
/* How far the threads of a trace may put a call from its place in the numbering. */
#define MAX_DISORDER 64

/* Of one trace of the files. */
struct trace {
   uint64_t first_line; /* in the GPU's file */
   uint64_t joined, without_cpu, only_cpu;
   bool has_cpu_times;                  /* the file given as the CPU's */
   bool is_gpu_profile, is_cpu_profile; /* the one given as the GPU's */
};

struct merge {
   struct vprof_reader cpu, gpu;
   GError **error;

   struct trace trace;
   uint64_t joined, without_cpu, only_cpu; /* in the traces before it */
   bool filtered;      /* some call lacked a CPU time though the CPU's trace went on */
   bool has_gpu_times; /* other than 0 */
   int64_t last_number;
   bool last_joined;

   FILE *file;
   char *out;
   char buffer[OUT_SIZE];
};

static void
flush(struct merge *merge)
{
   fwrite(merge->buffer, 1, (size_t)(merge->out - merge->buffer), merge->file);
   merge->out = merge->buffer;
}

static void
put_text(struct merge *merge, const char *text)
{
   merge->out = g_stpcpy(merge->out, text);
}

static void
put_span(struct merge *merge, const struct vprof_call_line *call, unsigned from, unsigned to)
{
   merge->out = mempcpy(merge->out, call->text + from, to - from);
}

/* The CPU's call may be NULL. Like ChromeOS's merge, this ends the line with a space. */
static void
put_call(struct merge *merge, const struct vprof_call_line *gpu, const struct vprof_call_line *cpu)
{
   put_span(merge, gpu, 0, gpu->starts[VPROF_FIELD_CPU_START]);
   if (cpu)
      put_span(merge, cpu, cpu->starts[VPROF_FIELD_CPU_START],
               cpu->starts[VPROF_FIELD_VSIZE_START]);
   else
      put_text(merge, "0 0 ");
   put_span(merge, gpu, gpu->starts[VPROF_FIELD_VSIZE_START], gpu->length);
   put_text(merge, " \n");
}

/* After a failure the error is set, and must not be again. */
static void
step_cpu(struct merge *merge)
{
   if (merge->gpu.event != VPROF_EVENT_FAILED)
      vprof_reader_step(&merge->cpu, merge->error);
}

/* Passes over what is left of the CPU's frame, or with VPROF_EVENT_HEADER of its trace. */
static void
skip_cpu_until(struct merge *merge, enum vprof_event event)
{
   for (; merge->cpu.event < event; step_cpu(merge))
      merge->trace.only_cpu += merge->cpu.event == VPROF_EVENT_CALL;
}

static void
start_cpu_trace(struct merge *merge)
{
   while (merge->cpu.event == VPROF_EVENT_HEADER || merge->cpu.event == VPROF_EVENT_RENDERED)
      step_cpu(merge);
}

static bool
comes_soon(const struct vprof_reader *reader, int64_t number)
{
   struct vprof_reader ahead = vprof_reader_look_ahead(reader);

   for (unsigned i = 0; i < MAX_DISORDER && vprof_reader_step(&ahead, NULL) == VPROF_EVENT_CALL;
        i++) {
      if (ahead.call.values[VPROF_FIELD_NO] == number)
         return true;
   }
   return false;
}

/* Or -1, if a call is not what comes next. */
static int64_t
next_number(const struct vprof_reader *reader)
{
   struct vprof_reader ahead = vprof_reader_look_ahead(reader);

   return vprof_reader_step(&ahead, NULL) == VPROF_EVENT_CALL ? ahead.call.values[VPROF_FIELD_NO]
                                                              : -1;
}

/* A file may have lost a frame_end. The numbers show it, unless they repeat, as in a loop. */
static void
end_cpu_frame(struct merge *merge)
{
   int64_t next = merge->cpu.event == VPROF_EVENT_CALL ? next_number(&merge->gpu) : -1;

   merge->last_joined = false;
   if (next > merge->last_number && merge->cpu.call.values[VPROF_FIELD_NO] >= next)
      return;
   skip_cpu_until(merge, VPROF_EVENT_FRAME_END);
   if (merge->cpu.event == VPROF_EVENT_FRAME_END)
      step_cpu(merge);
}

static bool
check_same_call(const struct merge *merge)
{
   const struct vprof_call_line *cpu = &merge->cpu.call, *gpu = &merge->gpu.call;
   unsigned cpu_length, gpu_length;
   const char *cpu_name = vprof_call_line_name(cpu, &cpu_length);
   const char *gpu_name = vprof_call_line_name(gpu, &gpu_length);

   if (cpu_length == gpu_length && !memcmp(cpu_name, gpu_name, cpu_length) &&
       cpu->values[VPROF_FIELD_PROGRAM] == gpu->values[VPROF_FIELD_PROGRAM])
      return true;
   return vprof_fail(
      merge->error,
      "these are not profiles of one trace: call %" PRId64 " is %.*s with program "
      "%" PRId64 " in %s, line %" PRIu64 ", but %.*s with program %" PRId64 " in %s, line %" PRIu64,
      gpu->values[VPROF_FIELD_NO], (int)cpu_length, cpu_name, cpu->values[VPROF_FIELD_PROGRAM],
      merge->cpu.lines.name, merge->cpu.line_number, (int)gpu_length, gpu_name,
      gpu->values[VPROF_FIELD_PROGRAM], merge->gpu.lines.name, merge->gpu.line_number);
}

static bool
merge_call(struct merge *merge)
{
   const struct vprof_call_line *cpu = &merge->cpu.call, *gpu = &merge->gpu.call;
   int64_t number = gpu->values[VPROF_FIELD_NO];

   if (merge->cpu.event == VPROF_EVENT_FRAME_END && merge->last_joined &&
       next_number(&merge->cpu) == number)
      step_cpu(merge);
   merge->last_number = number;
   merge->last_joined = false;
   merge->trace.first_line += merge->trace.first_line ? 0 : merge->gpu.line_number;

   for (; merge->cpu.event == VPROF_EVENT_CALL && cpu->values[VPROF_FIELD_NO] < number &&
          !comes_soon(&merge->gpu, cpu->values[VPROF_FIELD_NO]);
        step_cpu(merge))
      merge->trace.only_cpu++;

   merge->has_gpu_times |= gpu->values[VPROF_FIELD_GPU_DURA] != 0;
   merge->trace.is_gpu_profile |= vprof_call_line_has(gpu, VPROF_FIELD_GPU_START);
   merge->trace.is_cpu_profile |= vprof_call_line_has(gpu, VPROF_FIELD_CPU_START);
   if (merge->cpu.event != VPROF_EVENT_CALL || cpu->values[VPROF_FIELD_NO] != number) {
      merge->trace.without_cpu++;
      merge->filtered |= merge->cpu.event < VPROF_EVENT_HEADER;
      put_call(merge, gpu, NULL);
      return true;
   }

   if (!check_same_call(merge))
      return false;
   merge->trace.joined++;
   merge->trace.has_cpu_times |= vprof_call_line_has(cpu, VPROF_FIELD_CPU_START);
   merge->last_joined = true;
   put_call(merge, gpu, cpu);
   step_cpu(merge);
   return true;
}

/* glretrace times a CPU profile's every call, so the first few tell. */
static bool
begins_with_cpu_times(const struct vprof_reader *reader)
{
   struct vprof_reader ahead = vprof_reader_look_ahead(reader);

   for (; ahead.event < VPROF_EVENT_END; vprof_reader_step(&ahead, NULL)) {
      if (ahead.event == VPROF_EVENT_CALL &&
          vprof_call_line_has(&ahead.call, VPROF_FIELD_CPU_START))
         return true;
   }
   return false;
}

static bool
reach_first_call(struct vprof_reader *reader, const char *path, GError **error)
{
   if (!vprof_reader_init(reader, path, error))
      return false;
   while (vprof_reader_step(reader, error) >= VPROF_EVENT_HEADER && reader->event < VPROF_EVENT_END)
      continue;
   return reader->event != VPROF_EVENT_FAILED;
}

static bool
check_order(const struct merge *merge)
{
   const char *cpu = merge->cpu.lines.name, *gpu = merge->gpu.lines.name;

   if (begins_with_cpu_times(&merge->cpu))
      return true;
   if (begins_with_cpu_times(&merge->gpu))
      return vprof_fail(merge->error,
                        "the files are swapped: %s has the CPU times, so give it to "
                        "-cpu, and %s to -gpu",
                        gpu, cpu);
   return vprof_fail(merge->error,
                     "%s, given to -cpu, has no CPU times; make it with 'glretrace "
                     "--pcpu --min-cpu-time=0'",
                     cpu);
}

static bool
check_trace(const struct merge *merge)
{
   const char *cpu = merge->cpu.lines.name, *gpu = merge->gpu.lines.name;
   const struct trace *trace = &merge->trace;
   bool wrong_kind = trace->is_cpu_profile && !trace->is_gpu_profile;

   if (!trace->joined && trace->without_cpu && (trace->only_cpu || !merge->joined))
      return vprof_fail(merge->error,
                        "these are not profiles of one trace: no call of %s is in the "
                        "same frame of %s",
                        cpu, gpu);
   if (wrong_kind && trace->joined && !trace->has_cpu_times)
      return vprof_fail(merge->error, "the files are swapped: %s has the CPU times", gpu);
   if (wrong_kind)
      return vprof_fail(merge->error,
                        "%s, given to -gpu, is a CPU profile too; make it with "
                        "'glretrace --pgpu'",
                        gpu);
   return !trace->joined || trace->has_cpu_times ||
          vprof_fail(merge->error, "%s, given to -cpu, has no CPU times", cpu);
}

static bool
end_trace(struct merge *merge)
{
   if (!check_trace(merge)) {
      if (merge->joined)
         g_prefix_error(merge->error, "in the trace that begins at line %" PRIu64 " of %s: ",
                        merge->trace.first_line, merge->gpu.lines.name);
      return false;
   }
   merge->joined += merge->trace.joined;
   merge->without_cpu += merge->trace.without_cpu;
   merge->only_cpu += merge->trace.only_cpu;
   merge->trace = (struct trace){0};
   merge->last_joined = false;
   return true;
}

static bool
merge_all(struct merge *merge)
{
   struct vprof_reader *gpu = &merge->gpu;
   bool in_trace = false;

   put_text(merge, VPROF_APITRACE_HEADER);
   for (; gpu->event != VPROF_EVENT_FAILED; vprof_reader_step(gpu, merge->error)) {
      if (gpu->event == VPROF_EVENT_CALL) {
         if (!merge_call(merge))
            return false;
      } else if (gpu->event == VPROF_EVENT_FRAME_END) {
         end_cpu_frame(merge);
         put_text(merge, "frame_end\n");
      } else if (gpu->event == VPROF_EVENT_END) {
         for (; merge->cpu.event < VPROF_EVENT_END; start_cpu_trace(merge))
            skip_cpu_until(merge, VPROF_EVENT_HEADER);
         return merge->cpu.event == VPROF_EVENT_END && end_trace(merge);
      } else {
         put_text(merge, gpu->event == VPROF_EVENT_HEADER ? VPROF_APITRACE_HEADER : gpu->text);
         if (in_trace)
            skip_cpu_until(merge, VPROF_EVENT_HEADER);
         start_cpu_trace(merge);
         if (merge->cpu.event != VPROF_EVENT_FAILED && !end_trace(merge))
            return false;
      }
      in_trace = gpu->event < VPROF_EVENT_HEADER;

      if (merge->cpu.event == VPROF_EVENT_FAILED)
         return false;
      if (merge->out + VPROF_MAX_CALL_LINE > merge->buffer + OUT_SIZE) {
         flush(merge);
         if (ferror(merge->file))
            return true;
      }
   }
   return false;
}

static void
add_notes(const struct merge *merge, GPtrArray *notes)
{
   const char *cpu = merge->cpu.lines.name, *gpu = merge->gpu.lines.name;

   vprof_reader_add_notes(&merge->cpu, notes);
   vprof_reader_add_notes(&merge->gpu, notes);
   if (!merge->has_gpu_times)
      vprof_note(notes, "%s: every GPU time is 0, so the GPU's timer was unavailable.", gpu);
   if (merge->without_cpu)
      vprof_note(notes, "%s of %s lacked a CPU time, and have 0 for it. %s",
                 vprof_text_count(merge->without_cpu).text,
                 vprof_text_counted(merge->gpu.calls, "call").text,
                 merge->filtered ? "--min-cpu-time=0 makes glretrace keep short calls."
                                 : "The CPU's profile ends before the GPU's.");
   if (merge->only_cpu)
      vprof_note(notes, "%s of %s left out, for want of the same in %s.",
                 vprof_text_counted(merge->only_cpu, "call").text, cpu, gpu);
}

bool
vprof_apitrace_merge(const char *cpu_path, const char *gpu_path, FILE *out, GPtrArray *notes,
                     GError **error)
{
   g_autofree struct merge *merge = g_new0(struct merge, 1);

   merge->error = error;
   merge->file = out;
   merge->out = merge->buffer;

   bool merged = reach_first_call(&merge->cpu, cpu_path, error) &&
                 reach_first_call(&merge->gpu, gpu_path, error) && check_order(merge) &&
                 merge_all(merge);
   if (merged && !ferror(out))
      add_notes(merge, notes);
   if (merged)
      flush(merge);
   vprof_reader_finish(&merge->gpu);
   vprof_reader_finish(&merge->cpu);
   return merged;
}

/* SPDX-License-Identifier: MIT */

#include "apitrace_output.h"

#include <inttypes.h>

#include "model/walk.h"
#include "sources/apitrace/call_line.h"
#include "sources/apitrace/functions.h"
#include "util/error.h"
#include "util/text.h"

/* The format cannot say "missing" but with two zeros, so no start may be 0. */
#define FIRST_START_NS 1000

struct profile_writer {
   FILE *out;
   const struct vprof_recorded_context *context;
   bool started;
   uint64_t origin_ns, gpu_origin_ns;

   /* One GL call may be several of the driver's. */
   bool pending;
   struct vprof_call line;

   GHashTable *kinds; /* plus one, by interned name */

   uint64_t frames, frames_ns, first_frame;
   uint64_t draws, untimed_draws;
};

static void
put_time(const struct profile_writer *writer, uint64_t start_ns, uint64_t origin_ns,
         uint64_t duration_ns)
{
   if (duration_ns == VPROF_NONE)
      fputs(" 0 0", writer->out);
   else
      fprintf(writer->out, " %" PRId64 " %" PRIu64, (int64_t)(start_ns - origin_ns), duration_ns);
}

/* A name must stay one word. */
static void
put_name(FILE *out, const char *name)
{
   size_t length = strnlen(name, VPROF_MAX_FUNCTION_NAME);

   for (size_t i = 0; i < length || !i; i++)
      fputc((unsigned char)name[i] <= ' ' || name[i] == 0x7f ? '_' : name[i], out);
   fputc('\n', out);
}

static bool
is_name_of_draw(struct profile_writer *writer, const char *name)
{
   void *known = g_hash_table_lookup(writer->kinds, name);

   if (!known) {
      known = GUINT_TO_POINTER(vprof_function_kind(name) + 1);
      g_hash_table_insert(writer->kinds, (char *)name, known);
   }
   return GPOINTER_TO_UINT(known) == VPROF_KIND_DRAW + 1;
}

static void
flush_line(struct profile_writer *writer)
{
   const struct vprof_call *line = &writer->line;
   int64_t pixels = line->counts.pixels != VPROF_NONE ? (int64_t)line->counts.pixels : -1;

   if (!writer->pending)
      return;
   writer->pending = false;

   fprintf(writer->out, "call %" PRIu64,
           writer->context->has_markers ? line->gl_call : line->sequence);
   put_time(writer, line->gpu_start.ns, writer->gpu_origin_ns, line->gpu_ns);
   put_time(writer, line->start.ns, writer->origin_ns, line->guest_ns);
   fprintf(writer->out, " 0 0 0 0 %" PRId64 " %" PRIu64 " ",
           writer->context->has_counters ? pixels : 0,
           line->program.name == VPROF_NONE ? 0 : line->program.name);
   /* A glBegin that only mapped a buffer must not be read back as a draw. */
   put_name(writer->out,
            !line->draws && is_name_of_draw(writer, line->name) ? line->function : line->name);
}

/* Both sides' starts count from the first call, where their clocks can be aligned. */
static void
set_origins(struct profile_writer *writer, const struct vprof_call *call)
{
   const struct vprof_recorded_context *context = writer->context;

   writer->started = true;
   if (!context->source->sees_driver)
      return;
   writer->origin_ns = call->start.ns - FIRST_START_NS;
   if (context->clock.known)
      writer->gpu_origin_ns = vprof_clock_to_host(&context->clock, call->start).ns - FIRST_START_NS;
}

static void
extend_line(struct vprof_call *line, const struct vprof_call *call)
{
   if (line->gpu_ns == VPROF_NONE)
      line->gpu_start = call->gpu_start;
   if (call->program.name != VPROF_NONE)
      line->program = call->program;
   line->draws += call->draws;
   vprof_value_add(&line->guest_ns, call->guest_ns);
   vprof_value_add(&line->gpu_ns, call->gpu_ns);
   vprof_value_add(&line->counts.pixels, call->counts.pixels);
}

/* Mesa puts off glBegin's vertices, and draws them in some later call or in the swap. */
static bool
is_put_off(struct profile_writer *writer, const struct vprof_call *call)
{
   return call->draws && writer->context->has_markers &&
          (call->gl_call == VPROF_NONE || !is_name_of_draw(writer, call->name));
}

static void
add_call(void *data, const struct vprof_call *call)
{
   struct profile_writer *writer = data;
   const struct vprof_recorded_context *context = writer->context;
   bool put_off = is_put_off(writer, call);
   struct vprof_call renamed;

   if (put_off) {
      renamed = *call;
      renamed.name = call->function;
      renamed.gl_call = call->gl_call == VPROF_NONE ? writer->line.gl_call : call->gl_call;
      call = &renamed;
   }

   /* glretrace lists no swap, and gave it no number. */
   if (vprof_kind_is_ours(call->kind) || (context->has_markers && call->gl_call == VPROF_NONE))
      return;
   if (!writer->started)
      set_origins(writer, call);
   writer->draws += call->draws;
   writer->untimed_draws += call->gpu_ns == VPROF_NONE && !call->empty ? call->draws : 0;

   if (writer->pending && context->has_markers && context->source->sees_driver &&
       call->gl_call == writer->line.gl_call && call->name == writer->line.name && !put_off) {
      extend_line(&writer->line, call);
      return;
   }
   flush_line(writer);
   writer->line = *call;
   writer->pending = true;
}

static void
add_frame(void *data, const struct vprof_frame *frame)
{
   struct profile_writer *writer = data;

   flush_line(writer);
   fputs("frame_end\n", writer->out);
   if (!writer->frames++)
      writer->first_frame = frame->number;
   writer->frames_ns += frame->frame_ns != VPROF_NONE ? frame->frame_ns : 0;
}

static void
add_notes(const struct profile_writer *writer, GPtrArray *notes)
{
   const struct vprof_recorded_context *context = writer->context;

   if (writer->untimed_draws && writer->untimed_draws == writer->draws)
      vprof_note(notes, "No draw has a GPU time%s, so gpu_dura is 0. %s gives it.",
                 context->timing == VPROF_TIMING_PASS ? ", because the GPU was timed by pass" : "",
                 context->source->gpu_advice);
   else if (writer->untimed_draws)
      vprof_note(notes,
                 "%s of %s have no GPU time, so their gpu_dura is 0. "
                 "'virglprof run --gpu-timing serial' times them all.",
                 vprof_text_count(writer->untimed_draws).text,
                 vprof_text_counted(writer->draws, "draw").text);
   if (writer->first_frame)
      vprof_note(notes,
                 "A profile counts its frames from 0, which here is the "
                 "capture's frame %" PRIu64 ".",
                 writer->first_frame);
   if (context->slow_ns != VPROF_NONE)
      vprof_note(notes, "Only the slow frames and their neighbours have calls.");
   if (!context->guest.present && context->source->sees_driver)
      vprof_note(notes, "Only the host was recorded, so cpu_dura is 0.");
}

void
vprof_apitrace_write(FILE *out, const struct vprof_recorded_context *context, GPtrArray *notes)
{
   g_autoptr(GHashTable) kinds = g_hash_table_new(NULL, NULL);
   struct profile_writer writer = {.out = out, .context = context, .kinds = kinds};

   fputs(VPROF_APITRACE_HEADER, out);
   vprof_walk(context,
              &(struct vprof_visitor){.call = add_call, .frame = add_frame, .data = &writer});
   flush_line(&writer);

   double seconds = (double)writer.frames_ns / 1e9;
   fprintf(out, "Rendered %" PRIu64 " frames in %g secs, average of %g fps\n", writer.frames,
           seconds, seconds ? (double)writer.frames / seconds : 0);
   add_notes(&writer, notes);
}

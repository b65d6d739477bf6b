/* SPDX-License-Identifier: MIT */

#include "walk.h"

struct visitors {
   const struct vprof_visitor *first, *end;
};

/* Defines a function that hands an event to each visitor that wants it. */
#define FAN_OUT(event, type)                                                         \
   static void fan_out_##event(void *data, const struct type *what)                  \
   {                                                                                 \
      const struct visitors *all = data;                                             \
      for (const struct vprof_visitor *each = all->first; each < all->end; each++) { \
         if (each->event)                                                            \
            each->event(each->data, what);                                           \
      }                                                                              \
   }

FAN_OUT(call, vprof_call)
FAN_OUT(frame, vprof_frame)
FAN_OUT(part, vprof_record)
FAN_OUT(submit, vprof_submit)
FAN_OUT(sample, vprof_cpu_sample)
FAN_OUT(slow_path, vprof_slow_path_news)
FAN_OUT(resource, vprof_resource_news)
FAN_OUT(command, vprof_command_use)

void
vprof_walk_all(const struct vprof_recorded_context *context, const struct vprof_visitor *visitors,
               unsigned count)
{
   struct vprof_frame_range frames = {UINT64_MAX, 0};
   struct vprof_visitor all = {.data = &(struct visitors){visitors, visitors + count},
                               .frames = &frames};

   for (unsigned i = 0; i < count; i++) {
      frames.first = visitors[i].frames ? MIN(frames.first, visitors[i].frames->first) : 0;
      frames.last = visitors[i].frames ? MAX(frames.last, visitors[i].frames->last) : UINT64_MAX;
      all.call = visitors[i].call ? fan_out_call : all.call;
      all.frame = visitors[i].frame ? fan_out_frame : all.frame;
      all.part = visitors[i].part ? fan_out_part : all.part;
      all.submit = visitors[i].submit ? fan_out_submit : all.submit;
      all.sample = visitors[i].sample ? fan_out_sample : all.sample;
      all.slow_path = visitors[i].slow_path ? fan_out_slow_path : all.slow_path;
      all.resource = visitors[i].resource ? fan_out_resource : all.resource;
      all.command = visitors[i].command ? fan_out_command : all.command;
   }
   if (all.call || all.frame || all.part || all.submit || all.sample || all.command)
      context->source->walk(context, count == 1 ? visitors : &all);

   for (unsigned i = 0; i < count; i++) {
      if (visitors[i].end)
         visitors[i].end(visitors[i].data);
   }
}

void
vprof_walk(const struct vprof_recorded_context *context, const struct vprof_visitor *visitor)
{
   vprof_walk_all(context, visitor, 1);
}

void
vprof_pass_counter_assign(struct vprof_pass_counter *passes, struct vprof_call *call)
{
   if (!vprof_pass_counter_add(passes, call->kind)) {
      call->pass = 0;
      call->target = NULL;
      return;
   }
   call->pass = passes->count;
   if (passes->kind != VPROF_KIND_DRAW)
      call->target = passes->kind == VPROF_KIND_BLIT ? "blits and copies" : "compute";
}

const char *
vprof_context_gpu_missing(const struct vprof_recorded_context *context)
{
   if (context->source->sees_driver && !context->host.present && !context->timed_by_guest)
      return "no-host";
   return context->times_gpu ? NULL : "off";
}

const char *
vprof_frame_gpu_missing(const struct vprof_frame *frame)
{
   static const char *const words[] = {
      [VPROF_GPU_GAP_UNREAD] = "unread",
      [VPROF_GPU_GAP_LOST] = "lost",
      [VPROF_GPU_GAP_REJECTED] = "rejected",
      [VPROF_GPU_GAP_MID_PASS] = "mid-pass",
   };
   const char *word = vprof_context_gpu_missing(frame->context);

   if (frame->gpu_ns != VPROF_NONE)
      return NULL;
   return word ? word : frame->thinned ? "not-kept" : words[frame->gpu_gap];
}

char *
vprof_program_name(uint64_t number, const char *label)
{
   if (!number)
      return g_strdup("fixed function");
   return label ? g_strdup_printf("program %" G_GUINT64_FORMAT " \"%s\"", number, label)
                : g_strdup_printf("program %" G_GUINT64_FORMAT, number);
}

const char *
vprof_reason_word(uint64_t reason)
{
   static const char *const words[VPROF_REASON_COUNT] = {
#define X(name, word) word,
      VPROF_REASONS(X)
#undef X
   };

   return words[reason < VPROF_REASON_COUNT ? reason : VPROF_REASON_OTHER];
}

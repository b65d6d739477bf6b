/* SPDX-License-Identifier: MIT */

#include "timed_frames.h"

static void
init(struct vprof_timed_frames *timed, const struct vprof_recorded_context *context,
     struct vprof_frame_range range, const GArray *numbers)
{
   uint64_t total_ns = 0;

   *timed = (struct vprof_timed_frames){.numbers = g_array_new(false, false, sizeof(uint64_t)),
                                        .lengths = g_array_new(false, false, sizeof(uint64_t)),
                                        .last_place = VPROF_NONE};
   for (unsigned i = 0; i < context->frames->len; i++) {
      const struct vprof_frame_time *frame =
         &g_array_index(context->frames, struct vprof_frame_time, i);

      if (numbers
             ? g_array_binary_search((GArray *)numbers, &frame->number, vprof_value_compare, NULL)
             : vprof_frame_is_timed(frame) && vprof_frame_range_has(range, frame->number)) {
         g_array_append_vals(timed->numbers, &frame->number, 1);
         g_array_append_vals(timed->lengths, &frame->duration_ns, 1);
         total_ns += frame->duration_ns;
      }
   }
   timed->mean_ns = vprof_value_mean(total_ns, timed->lengths->len);
   g_array_sort(timed->numbers, vprof_value_compare);
}

void
vprof_timed_frames_init(struct vprof_timed_frames *timed,
                        const struct vprof_recorded_context *context,
                        struct vprof_frame_range range)
{
   init(timed, context, range, NULL);
}

void
vprof_timed_frames_init_listed(struct vprof_timed_frames *timed,
                               const struct vprof_recorded_context *context, const GArray *numbers)
{
   init(timed, context, VPROF_ALL_FRAMES, numbers);
}

void
vprof_timed_frames_keep(struct vprof_timed_frames *timed,
                        bool (*keeps)(const GArray *list, uint64_t frame), const GArray *list)
{
   uint64_t *numbers = (uint64_t *)timed->numbers->data,
            *lengths = (uint64_t *)timed->lengths->data;
   uint64_t total_ns = 0;
   unsigned count = 0;

   for (unsigned i = 0; i < timed->numbers->len; i++) {
      if (keeps(list, numbers[i])) {
         total_ns += lengths[count] = lengths[i];
         numbers[count++] = numbers[i];
      }
   }
   g_array_set_size(timed->numbers, count);
   g_array_set_size(timed->lengths, count);
   timed->mean_ns = vprof_value_mean(total_ns, count);
}

void
vprof_timed_frames_finish(struct vprof_timed_frames *timed)
{
   g_array_unref(timed->numbers);
   g_array_unref(timed->lengths);
}

uint64_t
vprof_timed_frames_find(struct vprof_timed_frames *timed, uint64_t frame)
{
   unsigned place;

   if (frame != timed->last_asked) {
      timed->last_asked = frame;
      timed->last_place = g_array_binary_search(timed->numbers, &frame, vprof_value_compare, &place)
                             ? place
                             : VPROF_NONE;
   }
   return timed->last_place;
}

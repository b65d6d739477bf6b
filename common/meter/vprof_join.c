/* SPDX-License-Identifier: MIT */

#include "vprof_join.h"

static void
hold_queued(struct vprof_join *join, const struct vprof_record *record,
            const struct vprof_host_cost *cost)
{
   if (join->queued_submit != vprof_position_submit(record->position)) {
      join->queued_submit = vprof_position_submit(record->position);
      join->queued_first = join->queued_count = 0;
   }
   if (join->queued_count < VPROF_MAX_QUEUED_TRANSFERS) {
      join->queued[join->queued_count].bytes = record->command.bytes;
      join->queued[join->queued_count++].cost = *cost;
   }
}

bool
vprof_join_claim(struct vprof_join *join, uint64_t position, uint64_t bytes,
                 struct vprof_host_cost *cost)
{
   if (join->queued_submit != vprof_position_submit(position))
      return false;

   for (unsigned i = join->queued_first; i < join->queued_count; i++) {
      if (join->queued[i].bytes == bytes) {
         vprof_host_cost_add(cost, &join->queued[i].cost);
         join->queued_first = i + 1;
         return true;
      }
   }
   return false;
}

void
vprof_join_claim_rest(struct vprof_join *join, uint64_t position, struct vprof_host_cost *cost)
{
   while (join->queued_submit == vprof_position_submit(position) &&
          join->queued_first < join->queued_count)
      vprof_host_cost_add(cost, &join->queued[join->queued_first++].cost);
}

void
vprof_joined_take_slow_path(struct vprof_joined *joined, const struct vprof_command_record *command)
{
   if (command->slow_path && command->slow_path < VPROF_SLOW_PATH_COUNT) {
      joined->slow_path = (uint8_t)command->slow_path;
      joined->reason = command->reason < VPROF_HOST_REASON_COUNT ? (uint8_t)command->reason : 0;
   }
}

static void
take_command(struct vprof_join *join, const struct vprof_record *record, struct vprof_joined *out)
{
   const struct vprof_command_record *command = &record->command;
   struct vprof_host_cost cost = vprof_host_cost_of(command);

   if (command->flags & VPROF_COMMAND_QUEUED) {
      hold_queued(join, record, &cost);
      vprof_host_cost_add(&out->queued, &cost);
   } else {
      vprof_host_cost_add(&out->cost, &cost);
   }
   vprof_joined_take_slow_path(out, command);
   out->draws += command->draws;
   out->links += command->links;
   out->bytes += command->bytes;
   out->end.ns = record->time_ns + command->duration_ns;
}

/* Pings and tasks outside the stream have no place in it. */
static bool
has_position(const struct vprof_record *record)
{
   if (record->type == VPROF_RECORD_COMMAND)
      return !(record->command.flags & VPROF_COMMAND_OUTSIDE);
   return record->type == VPROF_RECORD_HOST_SUBMIT || record->type == VPROF_RECORD_DROPPED;
}

static void
advance_host(struct vprof_join *join, uint64_t position, struct vprof_joined *out)
{
   struct vprof_cursor *cursor = &join->host;
   const struct vprof_record *record = &cursor->record;

   for (; !cursor->ended; vprof_cursor_step(cursor)) {
      if (!has_position(record))
         continue;
      if (record->position > position)
         break;

      if (record->type == VPROF_RECORD_COMMAND && record->position < position)
         vprof_run_add_commands(&cursor->decoder, &cursor->record, position + 1, UINT64_MAX);
      join->host_reach = record->position;
      if (record->type == VPROF_RECORD_COMMAND) {
         take_command(join, record, out);
      } else if (record->type == VPROF_RECORD_HOST_SUBMIT) {
         out->arrived.ns = record->time_ns;
         out->held_ns = record->host_submit.held_ns;
         out->driver_thread_ns += record->host_submit.driver_thread_ns;
         out->overhead_ns += record->host_submit.overhead_ns;
      } else {
         out->lost = true;
      }
   }

   /* One past the end of a submit is the start of the next, still empty. */
   if (cursor->ended || record->type == VPROF_RECORD_DROPPED)
      out->lost |= !join->host_reach || position > join->host_reach + 1;
}

void
vprof_joined_add_gpu(struct vprof_joined *sum, const struct vprof_record *record)
{
   if (record->type == VPROF_RECORD_SAMPLE && record->sample.status == VPROF_SAMPLE_VALID) {
      sum->gpu_ns += record->sample.duration_ns;
      sum->gpu_work_ns[record->sample.work < VPROF_GPU_WORK_COUNT ? record->sample.work : 0] +=
         record->sample.duration_ns;
      if (!sum->valid_samples++)
         sum->gpu_start.ns = record->time_ns;
      sum->end.ns = vprof_max(sum->end.ns, record->time_ns + record->sample.duration_ns);
   } else if (record->type == VPROF_RECORD_SAMPLE || record->type == VPROF_RECORD_DROPPED) {
      sum->invalid_samples++;
   } else if (record->type == VPROF_RECORD_COUNTERS) {
      vprof_joined_add(sum,
                       &(struct vprof_joined){.counted_draws = 1, .counters = record->counters});
   }
}

void
vprof_join_advance_gpu(struct vprof_join *join, uint64_t position, struct vprof_joined *out)
{
   struct vprof_cursor *cursor = &join->gpu;
   const struct vprof_record *record = &cursor->record;

   for (; !cursor->ended && record->position <= position; vprof_cursor_step(cursor)) {
      if (record->type == VPROF_RECORD_SETTLED)
         join->gpu_reach = record->position;
      else
         vprof_joined_add_gpu(out, record);
   }
}

void
vprof_join_advance(struct vprof_join *join, uint64_t position, struct vprof_joined *out)
{
   /* In pieces, since for the whole gcc uses an instruction that takes long to start. */
   for (size_t done = 0; done < sizeof(*out); done += 64)
      memset((char *)out + done, 0, vprof_min(sizeof(*out) - done, 64));
   advance_host(join, position, out);
   vprof_join_advance_gpu(join, position, out);
}

bool
vprof_join_gpu_settled(const struct vprof_join *join, uint64_t position)
{
   bool more_follows = !join->gpu.ended && join->gpu.record.type != VPROF_RECORD_DROPPED;

   return more_follows || (join->gpu_reach && position <= join->gpu_reach + 1);
}

void
vprof_joined_add(struct vprof_joined *sum, const struct vprof_joined *part)
{
   struct vprof_counters_record *counters = &sum->counters;

   sum->lost |= part->lost;
   vprof_host_cost_add(&sum->cost, &part->cost);
   vprof_host_cost_add(&sum->queued, &part->queued);
   sum->draws += part->draws;
   sum->links += part->links;
   sum->bytes += part->bytes;
   sum->driver_thread_ns += part->driver_thread_ns;
   sum->overhead_ns += part->overhead_ns;
   sum->end.ns = vprof_max(sum->end.ns, part->end.ns);
   sum->gpu_ns += part->gpu_ns;
   for (unsigned i = 0; part->gpu_ns && i < VPROF_GPU_WORK_COUNT; i++)
      sum->gpu_work_ns[i] += part->gpu_work_ns[i];
   sum->valid_samples += part->valid_samples;
   sum->invalid_samples += part->invalid_samples;

   if (part->counted_draws)
      counters->known = part->counters.known & (sum->counted_draws ? counters->known : UINT64_MAX);
   sum->counted_draws += part->counted_draws;
   counters->vertices += part->counters.vertices;
   counters->primitives += part->counters.primitives;
   counters->pixels += part->counters.pixels;
   counters->target_pixels += part->counters.target_pixels;
}

uint64_t
vprof_joined_own_gpu_ns(const struct vprof_joined *joined, bool gpu_settled)
{
   bool whole =
      gpu_settled && !joined->invalid_samples && (joined->valid_samples || !joined->draws);

   return whole ? joined->gpu_ns : VPROF_NONE;
}

uint64_t
vprof_joined_gpu_ns(const struct vprof_joined *joined, bool gpu_settled)
{
   return joined->lost ? VPROF_NONE : vprof_joined_own_gpu_ns(joined, gpu_settled);
}

void
vprof_joined_gpu_to_frame(const struct vprof_joined *joined, bool gpu_settled,
                          struct vprof_frame *frame)
{
   frame->gpu_ns = vprof_joined_own_gpu_ns(joined, gpu_settled);
   frame->gpu_gap = joined->invalid_samples ? VPROF_GPU_GAP_REJECTED
                    : gpu_settled           ? VPROF_GPU_GAP_MID_PASS
                                            : VPROF_GPU_GAP_UNREAD;
}

void
vprof_joined_to_frame(const struct vprof_joined *joined, bool gpu_settled,
                      struct vprof_frame *frame)
{
   struct vprof_counts counts = vprof_joined_counts(joined);
   struct vprof_host_cost cost = joined->cost;
   bool lost = joined->lost;

   vprof_host_cost_add(&cost, &joined->queued);
   frame->host_ns = lost ? VPROF_NONE : vprof_host_cost_cpu_ns(&cost);
   frame->decode_ns = lost ? VPROF_NONE : cost.decode_ns;
   frame->gl_driver_ns = lost ? VPROF_NONE : cost.gl_driver_ns;
   frame->compile_ns = lost ? VPROF_NONE : cost.compile_ns;
   frame->upload_ns = lost ? VPROF_NONE : cost.upload_ns;
   frame->readback_ns = lost ? VPROF_NONE : cost.readback_ns;
   frame->compile_estimated_ns = lost ? VPROF_NONE : cost.estimated_ns;
   frame->host_blocked_ns = lost ? VPROF_NONE : cost.blocked_ns;
   frame->swizzle_ns = cost.swizzle_ns;
   frame->links = lost ? VPROF_NONE : joined->links;
   frame->driver_thread_ns = lost ? VPROF_NONE : joined->driver_thread_ns - 1;
   frame->host_overhead_ns = lost || !joined->overhead_ns ? VPROF_NONE : joined->overhead_ns;

   frame->vertices = counts.vertices;
   frame->primitives = counts.primitives;
   frame->pixels = counts.pixels;
   memcpy(frame->gpu_work_ns, joined->gpu_work_ns, sizeof(frame->gpu_work_ns));
   frame->target_pixels = joined->counters.target_pixels;
   vprof_joined_gpu_to_frame(joined, gpu_settled, frame);
   if (lost) {
      frame->gpu_ns = VPROF_NONE;
      frame->gpu_gap = VPROF_GPU_GAP_LOST;
   }
}

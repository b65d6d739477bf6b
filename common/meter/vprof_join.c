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

      join->host_reach = record->position;
      if (record->type == VPROF_RECORD_COMMAND) {
         take_command(join, record, out);
      } else if (record->type == VPROF_RECORD_HOST_SUBMIT) {
         out->arrived.ns = record->time_ns;
         out->held_ns = record->host_submit.held_ns;
      } else {
         out->lost = true;
      }
   }

   /* One past the end of a submit is the start of the next, still empty. */
   if (cursor->ended || record->type == VPROF_RECORD_DROPPED)
      out->lost |= !join->host_reach || position > join->host_reach + 1;
}

void
vprof_join_advance_gpu(struct vprof_join *join, uint64_t position, struct vprof_joined *out)
{
   struct vprof_cursor *cursor = &join->gpu;
   const struct vprof_record *record = &cursor->record;

   for (; !cursor->ended && record->position <= position; vprof_cursor_step(cursor)) {
      if (record->type == VPROF_RECORD_SAMPLE && record->sample.status == VPROF_SAMPLE_VALID) {
         out->gpu_ns += record->sample.duration_ns;
         if (!out->valid_samples++)
            out->gpu_start.ns = record->time_ns;
         out->end.ns = vprof_max(out->end.ns, record->time_ns + record->sample.duration_ns);
      } else if (record->type == VPROF_RECORD_SAMPLE || record->type == VPROF_RECORD_DROPPED) {
         out->invalid_samples++;
      } else if (record->type == VPROF_RECORD_COUNTERS) {
         vprof_joined_add(out,
                          &(struct vprof_joined){.counted_draws = 1, .counters = record->counters});
      } else if (record->type == VPROF_RECORD_SETTLED) {
         join->gpu_reach = record->position;
      }
   }
}

void
vprof_join_advance(struct vprof_join *join, uint64_t position, struct vprof_joined *out)
{
   *out = (struct vprof_joined){0};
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
   sum->end.ns = vprof_max(sum->end.ns, part->end.ns);
   sum->gpu_ns += part->gpu_ns;
   sum->valid_samples += part->valid_samples;
   sum->invalid_samples += part->invalid_samples;

   if (part->counted_draws)
      counters->known = part->counters.known & (sum->counted_draws ? counters->known : UINT64_MAX);
   sum->counted_draws += part->counted_draws;
   counters->vertices += part->counters.vertices;
   counters->primitives += part->counters.primitives;
   counters->pixels += part->counters.pixels;
}

/* SPDX-License-Identifier: MIT */

#include "vprof_context_registry.h"

#include <stdio.h>
#include <stdlib.h>

#include "common/control/vprof_control.h"
#include "vprof_recorder.h"

#define MAX_MEMBERS 256

struct vprof_registry vprof_registry = {
   .members = {&vprof_registry.members, &vprof_registry.members}};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct vprof_host_capture *const capture = &vprof_registry.capture;

void
vprof_registry_lock(void)
{
   pthread_mutex_lock(&lock);
}

void
vprof_registry_unlock(void)
{
   pthread_mutex_unlock(&lock);
}

static struct vprof_registry_entry *
find_or_add(const struct vprof_recorder *recorder)
{
   unsigned count = 0;

   list_for_each_entry (struct vprof_registry_entry, member, &vprof_registry.members, link) {
      if (member->ctx == recorder->ctx && member->sub_context == recorder->sub_context)
         return member;
      count++;
   }

   struct vprof_registry_entry *member = count < MAX_MEMBERS ? calloc(1, sizeof(*member)) : NULL;
   if (member) {
      member->ctx = recorder->ctx;
      member->sub_context = recorder->sub_context;
      member->number = recorder->number;
      member->order = vprof_registry.newcomers;
      snprintf(member->name, sizeof(member->name), "%s", recorder->name);
      list_addtail(&member->link, &vprof_registry.members);
   }
   return member;
}

struct vprof_registry_entry *
vprof_registry_join(const struct vprof_recorder *recorder)
{
   vprof_registry_lock();
   struct vprof_registry_entry *member = find_or_add(recorder);
   if (member && recorder->file)
      member->own_writer = recorder->writer;
   vprof_registry_unlock();
   return member;
}

static void
leave_capture(struct vprof_registry_entry *member)
{
   vprof_writer_detach(capture->writer, member->source);
   member->source = NULL;
   member->last_position = 0;
}

void
vprof_registry_end_capture(uint64_t patience_ns)
{
   if (capture->writer && !capture->deadline_ns)
      capture->deadline_ns = vprof_monotonic_ns() + patience_ns;
}

/* Returns true if the context has just come into the capture. */
static bool
follow_capture(struct vprof_registry_entry *member, const struct vprof_recorder *recorder,
               bool new_frame)
{
   if (!member->source) {
      if (!capture->writer || capture->deadline_ns || member->has_been_captured ||
          !vprof_registry_entry_is(member, capture->context))
         return false;
      member->source = vprof_writer_attach(capture->writer, recorder->id, NULL);
      member->frames_captured = 0;
      member->has_been_captured = true;
      return member->source;
   }

   if (!member->last_position) {
      member->frames_captured += new_frame;
      capture->frames = vprof_max(capture->frames, member->frames_captured);
      if (capture->count && capture->frames >= capture->count)
         vprof_registry_end_capture(VPROF_PATIENCE_MS * VPROF_MS);
      member->last_position = capture->deadline_ns ? recorder->end_position | 1 : 0;
   }
   return false;
}

void
vprof_registry_follow(struct vprof_recorder *recorder, bool new_frame)
{
   struct vprof_registry_entry *member = recorder->member;
   uint64_t joined_as = VPROF_NONE;

   vprof_stream_commit(&recorder->commands);
   vprof_registry_lock();
   member->last_submit_ns = vprof_monotonic_ns();
   member->frames += new_frame;
   member->own_frames += new_frame && member->own_writer;
   member->last_frame_ns = new_frame ? member->last_submit_ns : member->last_frame_ns;

   /* One that ends no frames follows at any submit. */
   if (new_frame || member->last_submit_ns - member->last_frame_ns > VPROF_IDLE_NS ||
       !member->frames) {
      member->obeyed = vprof_registry.generation;
      recorder->stubs_due = member->order.stubs;
      if (follow_capture(member, recorder, new_frame)) {
         joined_as = member->number_is_used ? recorder->number : member->number;
         member->number_is_used = true;
      }
      if (vprof_registry.watched != (member->scorer != NULL)) {
         vprof_host_live_stats_destroy(member->scorer);
         member->scorer =
            vprof_registry.watched ? vprof_host_live_stats_create(recorder->gpu.timing) : NULL;
      }
   }
   if (member->last_position && vprof_gpu_is_settled(&recorder->gpu, member->last_position))
      leave_capture(member);
   vprof_registry_unlock();

   if (joined_as != VPROF_NONE)
      vprof_recorder_join_capture(recorder, joined_as);
}

void
vprof_registry_score(struct vprof_registry_entry *member, const uint8_t *block, uint32_t size)
{
   /* Only this thread sets it. */
   if (!member->scorer)
      return;
   vprof_registry_lock();
   vprof_host_live_stats_read(member->scorer, block, size);
   vprof_registry_unlock();
}

bool
vprof_registry_deliver(struct vprof_registry_entry *member, enum vprof_lane lane,
                       const uint8_t *block, uint32_t size)
{
   vprof_registry_lock();
   bool due = member->source && (!member->last_position || lane == VPROF_LANE_GPU);
   bool delivered = !due || vprof_source_sink(member->source, lane, block, size);
   vprof_registry_unlock();
   return delivered;
}

void
vprof_registry_rest(struct vprof_registry_entry *member)
{
   vprof_registry_lock();
   leave_capture(member);
   member->has_been_captured = false;
   member->own_writer = NULL;
   vprof_registry_unlock();
}

void
vprof_registry_leave(const struct vrend_context *ctx, const uint32_t *sub_context)
{
   vprof_registry_lock();
   list_for_each_entry_safe (struct vprof_registry_entry, member, &vprof_registry.members, link) {
      if (member->ctx != ctx || (sub_context && member->sub_context != *sub_context))
         continue;
      if (member->number == capture->context)
         vprof_registry_end_capture(0);
      list_del(&member->link);
      vprof_host_live_stats_destroy(member->scorer);
      free(member);
   }
   vprof_registry_unlock();
}

bool
vprof_registry_tick(void)
{
   uint64_t now_ns = vprof_monotonic_ns();
   bool in_use = false;

   if (capture->writer && !vprof_writer_is_open(capture->writer))
      vprof_registry_end_capture(0);
   if (!capture->writer || !capture->deadline_ns)
      return false;

   list_for_each_entry (struct vprof_registry_entry, member, &vprof_registry.members, link) {
      if (now_ns >= capture->deadline_ns || now_ns - member->last_submit_ns > VPROF_IDLE_NS)
         leave_capture(member);
      in_use |= member->source != NULL;
   }
   if (!in_use && !capture->closing.begun)
      vprof_closing_begin(&capture->closing, capture->writer);
   if (in_use || !vprof_closing_is_over(&capture->closing, capture->writer))
      return true;

   if (!vprof_writer_is_open(capture->writer) && vprof_writer_close(capture->writer))
      vprof_writer_destroy(capture->writer);
   capture->writer = NULL;
   list_for_each_entry (struct vprof_registry_entry, member, &vprof_registry.members, link)
      member->has_been_captured = member->number_is_used = false;
   return false;
}

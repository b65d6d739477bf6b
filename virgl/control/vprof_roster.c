/* SPDX-License-Identifier: MIT */

#include "vprof_roster.h"

#include <stdio.h>
#include <stdlib.h>

#include "common/control/vprof_control.h"
#include "virgl/vprof_recorder.h"

#define MAX_MEMBERS 256

struct vprof_roster vprof_roster = {.members = {&vprof_roster.members, &vprof_roster.members}};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct vprof_host_capture *const capture = &vprof_roster.capture;

void
vprof_roster_lock(void)
{
   pthread_mutex_lock(&lock);
}

void
vprof_roster_unlock(void)
{
   pthread_mutex_unlock(&lock);
}

static struct vprof_member *
find_or_add(const struct vprof_recorder *recorder)
{
   unsigned count = 0;

   list_for_each_entry (struct vprof_member, member, &vprof_roster.members, link) {
      if (member->ctx == recorder->ctx && member->sub_context == recorder->sub_context)
         return member;
      count++;
   }

   struct vprof_member *member = count < MAX_MEMBERS ? calloc(1, sizeof(*member)) : NULL;
   if (member) {
      member->ctx = recorder->ctx;
      member->sub_context = recorder->sub_context;
      member->number = recorder->number;
      member->order = vprof_roster.newcomers;
      snprintf(member->name, sizeof(member->name), "%s", recorder->name);
      list_addtail(&member->link, &vprof_roster.members);
   }
   return member;
}

struct vprof_member *
vprof_roster_join(const struct vprof_recorder *recorder)
{
   vprof_roster_lock();
   struct vprof_member *member = find_or_add(recorder);
   if (member && recorder->file)
      member->own_writer = recorder->writer;
   vprof_roster_unlock();
   return member;
}

static void
leave_capture(struct vprof_member *member)
{
   vprof_writer_detach(capture->writer, member->source);
   member->source = NULL;
   member->last_position = 0;
}

void
vprof_roster_end_capture(uint64_t patience_ns)
{
   if (capture->writer && !capture->deadline_ns)
      capture->deadline_ns = vprof_monotonic_ns() + patience_ns;
}

/* Returns true if the context has just come into the capture. */
static bool
follow_capture(struct vprof_member *member, const struct vprof_recorder *recorder, bool new_frame)
{
   if (!member->source) {
      if (!capture->writer || capture->deadline_ns || member->has_been_captured ||
          !vprof_member_is(member, capture->context))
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
         vprof_roster_end_capture(VPROF_PATIENCE_MS * VPROF_MS);
      member->last_position = capture->deadline_ns ? recorder->end_position | 1 : 0;
   }
   return false;
}

void
vprof_roster_follow(struct vprof_recorder *recorder, bool new_frame)
{
   struct vprof_member *member = recorder->member;
   uint64_t joined_as = VPROF_NONE;

   vprof_stream_commit(&recorder->commands);
   vprof_roster_lock();
   member->last_submit_ns = vprof_monotonic_ns();
   member->frames += new_frame;
   member->own_frames += new_frame && member->own_writer;
   member->last_frame_ns = new_frame ? member->last_submit_ns : member->last_frame_ns;

   /* One that ends no frames follows at any submit. */
   if (new_frame || member->last_submit_ns - member->last_frame_ns > VPROF_IDLE_NS ||
       !member->frames) {
      member->obeyed = vprof_roster.generation;
      recorder->stubs_due = member->order.stubs;
      if (follow_capture(member, recorder, new_frame)) {
         joined_as = member->number_is_used ? recorder->number : member->number;
         member->number_is_used = true;
      }
      if (vprof_roster.watched != (member->scorer != NULL)) {
         vprof_scorer_destroy(member->scorer);
         member->scorer = vprof_roster.watched ? vprof_scorer_create(recorder->gpu.timing) : NULL;
      }
   }
   if (member->last_position && vprof_gpu_is_settled(&recorder->gpu, member->last_position))
      leave_capture(member);
   vprof_roster_unlock();

   if (joined_as != VPROF_NONE)
      vprof_recorder_join_capture(recorder, joined_as);
}

void
vprof_roster_score(struct vprof_member *member, const uint8_t *block, uint32_t size)
{
   /* Only this thread sets it. */
   if (!member->scorer)
      return;
   vprof_roster_lock();
   vprof_scorer_read(member->scorer, block, size);
   vprof_roster_unlock();
}

bool
vprof_roster_deliver(struct vprof_member *member, enum vprof_lane lane, const uint8_t *block,
                     uint32_t size)
{
   vprof_roster_lock();
   bool due = member->source && (!member->last_position || lane == VPROF_LANE_GPU);
   bool delivered = !due || vprof_source_sink(member->source, lane, block, size);
   vprof_roster_unlock();
   return delivered;
}

void
vprof_roster_rest(struct vprof_member *member)
{
   vprof_roster_lock();
   leave_capture(member);
   member->has_been_captured = false;
   member->own_writer = NULL;
   vprof_roster_unlock();
}

void
vprof_roster_leave(const struct vrend_context *ctx, const uint32_t *sub_context)
{
   vprof_roster_lock();
   list_for_each_entry_safe (struct vprof_member, member, &vprof_roster.members, link) {
      if (member->ctx != ctx || (sub_context && member->sub_context != *sub_context))
         continue;
      if (member->number == capture->context)
         vprof_roster_end_capture(0);
      list_del(&member->link);
      vprof_scorer_destroy(member->scorer);
      free(member);
   }
   vprof_roster_unlock();
}

bool
vprof_roster_tick(void)
{
   uint64_t now_ns = vprof_monotonic_ns();
   bool in_use = false;

   if (capture->writer && !vprof_writer_is_open(capture->writer))
      vprof_roster_end_capture(0);
   if (!capture->writer || !capture->deadline_ns)
      return false;

   list_for_each_entry (struct vprof_member, member, &vprof_roster.members, link) {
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
   list_for_each_entry (struct vprof_member, member, &vprof_roster.members, link)
      member->has_been_captured = member->number_is_used = false;
   return false;
}

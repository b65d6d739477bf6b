/* SPDX-License-Identifier: MIT */

#include "vprof_pass_placer.h"

const char *const vprof_method_words[] = {"brackets", "ends", "issues", NULL};

/* By which a pass may seem to outlast the time in which it must have run. */
#define SLACK_NS (1 * VPROF_MS)

void
vprof_pass_placer_pair(struct vprof_pass_placer *placer, vprof_guest_time guest, vprof_gpu_time gpu)
{
   placer->offset_ns = guest.ns - gpu.ns;
   placer->offset_known = true;
}

void
vprof_pass_placer_bound(struct vprof_pass_placer *placer, vprof_guest_time sent,
                        vprof_gpu_time stamp)
{
   if (stamp.ns && (!placer->offset_known || (int64_t)(stamp.ns + placer->offset_ns - sent.ns) < 0))
      vprof_pass_placer_pair(placer, sent, stamp);
}

static void
begin_submit(struct vprof_pass_placer *placer, uint64_t submit, uint64_t at_ns)
{
   placer->submit = submit;
   placer->host_ns = vprof_max(placer->host_ns, at_ns);
   placer->out->position = vprof_max(placer->out->position, vprof_position(submit, 0));
   vprof_put_host_submit(placer->out, (vprof_host_time){placer->host_ns},
                         (struct vprof_host_submit_record){0});
}

static void
put_host_work(struct vprof_pass_placer *placer, uint64_t until_ns, enum vprof_cause cause)
{
   uint64_t from_ns = vprof_max(placer->host_ns, placer->gpu_ns);
   uint64_t ns = vprof_minus(until_ns, from_ns);

   placer->host_ns = from_ns + ns;
   vprof_put_command(placer->out, (vprof_host_time){from_ns},
                     (struct vprof_command_record){
                        .duration_ns = ns,
                        .upload_ns = cause == VPROF_CAUSE_UPLOAD ? ns : 0,
                        .compile_ns = cause == VPROF_CAUSE_COMPILE ? ns : 0,
                     });
}

static enum vprof_sample_status
judge(const struct vprof_stamped_pass *pass, vprof_gpu_time first)
{
   if (pass->status != VPROF_SAMPLE_VALID)
      return pass->status;
   if (!pass->end.ns)
      return VPROF_SAMPLE_ZERO;
   if (pass->end.ns + SLACK_NS < first.ns)
      return VPROF_SAMPLE_BACKWARD;
   return vprof_minus(pass->end.ns, first.ns) > pass->seen.ns - pass->sent.ns + SLACK_NS
             ? VPROF_SAMPLE_IMPOSSIBLE
             : VPROF_SAMPLE_VALID;
}

static void
align(struct vprof_pass_placer *placer, const struct vprof_stamped_pass *pass, vprof_gpu_time first)
{
   if (placer->offset_known && (int64_t)(pass->end.ns + placer->offset_ns - pass->seen.ns) > 0)
      vprof_pass_placer_pair(placer, pass->seen, pass->end);
   vprof_pass_placer_bound(placer, pass->sent, first);
}

void
vprof_pass_placer_add(struct vprof_pass_placer *placer, const struct vprof_stamped_pass *pass)
{
   uint64_t submit = vprof_position_submit(pass->position), start_ns = pass->sent.ns, ns = 0;
   bool follows = placer->submit == submit && placer->last_stamp.ns;
   vprof_gpu_time first = pass->begin.ns ? pass->begin : follows ? placer->last_stamp : pass->end;
   enum vprof_sample_status status = judge(pass, first);

   /* Then nothing says when it began. */
   if (status == VPROF_SAMPLE_VALID && pass->work && !pass->begin.ns && !follows)
      status = VPROF_SAMPLE_UNFINISHED;
   if (status == VPROF_SAMPLE_VALID) {
      uint64_t from = pass->work ? first.ns : pass->end.ns;

      if (placer->last_stamp.ns <= pass->end.ns + SLACK_NS)
         from = vprof_max(from, placer->last_stamp.ns);
      if (pass->issued.ns > from + pass->least_issue_ns)
         from = pass->issued.ns;
      align(placer, pass, first);
      ns = vprof_minus(pass->end.ns, from);
      start_ns = pass->end.ns - ns + placer->offset_ns;
   }
   start_ns = vprof_max(start_ns, vprof_max(placer->host_ns, placer->gpu_ns));
   placer->last_stamp.ns = status == VPROF_SAMPLE_VALID ? pass->end.ns : 0;

   /* A local driver's GPU gets each pass straight from the program. */
   if (placer->submit != submit || !placer->has_host)
      begin_submit(placer, submit, placer->has_host ? pass->sent.ns : start_ns);
   placer->out->position = vprof_max(placer->out->position, pass->position);
   if (placer->has_host && status == VPROF_SAMPLE_VALID)
      put_host_work(placer, start_ns, pass->before);
   if (pass->work)
      vprof_put_sample(placer->out, (vprof_host_time){start_ns},
                       (struct vprof_sample_record){ns, status, pass->work});
   placer->gpu_ns = ns ? start_ns + ns : placer->gpu_ns;
   vprof_stream_break(placer->out);
}

void
vprof_pass_placer_end_submit(struct vprof_pass_placer *placer, uint64_t submit,
                             vprof_guest_time sent)
{
   if (placer->has_host && placer->submit != submit)
      begin_submit(placer, submit, sent.ns);
   placer->out->position = vprof_position(submit, VPROF_OFFSET_END);
   if (placer->has_host)
      vprof_put_command(placer->out, (vprof_host_time){placer->host_ns},
                        (struct vprof_command_record){0});
   vprof_note_settled(placer->out, (struct vprof_settled_record){0});
   vprof_stream_break(placer->out);
}

/* SPDX-License-Identifier: MIT */

#include "vprof_host_experiment.h"

static struct {
   struct vprof_experiment *shared;
   const void *program; /* NULL once it has stopped */
   enum vprof_timing timing;
   uint64_t number; /* from 1 */
} current;

void
vprof_host_experiment_begin(struct vprof_experiment *experiment, const void *program,
                            enum vprof_timing timing)
{
   current.shared = experiment;
   current.program = program;
   current.timing = timing;
   current.number++;
   experiment->seen |= VPROF_STUB_TEXTURES;
}

void
vprof_host_experiment_stop(void)
{
   if (current.shared)
      current.shared->running = false;
   current.program = NULL;
}

void
vprof_host_experiment_end(void)
{
   vprof_host_experiment_stop();
   vprof_experiment_unmap(current.shared);
   current.shared = NULL;
}

bool
vprof_host_experiment_is_of(const void *program)
{
   return current.program == program;
}

/* The number of the one that it is to take part in, or 0. A guest that records itself has the say.
 */
static uint64_t
wants(const struct vprof_recorder *recorder)
{
   return vprof_host_experiment_is_of(recorder->context) && !recorder->asked ? current.number : 0;
}

void
vprof_host_experiment_join(struct vprof_recorder *recorder)
{
   recorder->experiment = wants(recorder);
   if (recorder->experiment) {
      recorder->timing = current.timing;
      recorder->counters = false;
   }
}

/* The nearest that the host comes to leaving the draws out is to leave out its own. */
static uint32_t
on_host(uint32_t stubs)
{
   return (stubs | (stubs & VPROF_STUB_DRAWS ? VPROF_STUB_HOST_DRAWS : 0)) & VPROF_HOST_STUBS;
}

bool
vprof_host_experiment_follow(struct vprof_recorder *recorder, struct vprof_participant *participant,
                             bool new_frame)
{
   struct vprof_experiment *experiment = current.shared;

   recorder->is_stale = recorder->experiment != wants(recorder);
   if (!recorder->experiment || recorder->is_stale)
      return false;
   if (new_frame)
      vprof_experiment_step(experiment, participant, (uint32_t)(vprof_monotonic_ns() / VPROF_MS));

   struct vprof_block block = vprof_experiment_block(experiment);
   recorder->stubs_due = (struct vprof_stubs_record){
      .stubs = on_host(block.stubs),
      .round = block.round,
      .arm = block.arm,
      .follows = block.round && experiment->leader != participant->id,
   };
   recorder->counters = block.arm && block.arm == experiment->plan.counting_arm;
   return true;
}

void
vprof_host_experiment_leave(const struct vprof_participant *participant)
{
   if (current.shared)
      vprof_experiment_resign(current.shared, participant);
}

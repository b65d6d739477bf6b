/* SPDX-License-Identifier: MIT */

#include "vprof_experiment.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define LEADER_TIMEOUT_MS 1000
#define RACE_FRAMES       12
#define SLOW_BLOCK        10
#define COUNT_EVERY       4 /* rounds */

static bool
is_sound(const struct vprof_plan *plan)
{
   return plan->arm_count && plan->arm_count <= VPROF_MAX_ARMS;
}

struct vprof_experiment *
vprof_experiment_map(const char *path)
{
   int fd = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK);

   if (fd < 0)
      return NULL;

   struct vprof_experiment *experiment = vprof_experiment_map_fd(fd);
   close(fd);
   return experiment;
}

struct vprof_experiment *
vprof_experiment_map_fd(int fd)
{
   struct vprof_experiment *experiment = MAP_FAILED;
   struct stat status;

   if (!fstat(fd, &status) && status.st_size == sizeof(*experiment))
      experiment = mmap(NULL, sizeof(*experiment), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
   if (experiment != MAP_FAILED && experiment->magic == VPROF_EXPERIMENT_MAGIC &&
       is_sound(&experiment->plan))
      return experiment;
   if (experiment != MAP_FAILED)
      vprof_experiment_unmap(experiment);
   errno = EINVAL;
   return NULL;
}

void
vprof_experiment_unmap(struct vprof_experiment *experiment)
{
   if (experiment)
      munmap(experiment, sizeof(*experiment));
}

/* Needs no state but the seed, so that any context can take up the lead. */
static uint32_t
chance_of_round(const struct vprof_plan *plan, uint32_t round)
{
   uint64_t state = (uint64_t)plan->seed << 32 | round;

   for (unsigned i = 0; i < 2; i++) {
      state = state * UINT64_C(6364136223846793005) + 1;
      state ^= state >> 29;
   }
   return (uint32_t)(state >> 32);
}

struct vprof_block
vprof_experiment_block(const struct vprof_experiment *experiment)
{
   uint32_t block = experiment->block, arm = block % VPROF_MAX_ARMS;

   return (struct vprof_block){block / VPROF_MAX_ARMS, arm, block ? experiment->plan.arms[arm] : 0};
}

/* An arm that would be the same as another is passed over. */
static bool
is_worth_running(uint32_t stubs, uint32_t seen)
{
   return !stubs || (vprof_stubs_that_apply(stubs, seen) && !(stubs & VPROF_UNNAMED_STUBS & ~seen));
}

/* Returns how many frames more the block is given. The first of a round may have a few, so that
 * work which recurs every few frames does not always fall on the same arm.
 */
static uint32_t
begin_block(struct vprof_experiment *experiment)
{
   const struct vprof_plan plan = experiment->plan;
   uint32_t last_round = vprof_experiment_block(experiment).round;

   /* Two rounds' worth of blocks include every arm. */
   for (uint32_t i = 0; is_sound(&plan) && i < 2 * plan.arm_count; i++) {
      uint32_t number = experiment->next_block++;
      uint32_t round = number / plan.arm_count + 1, place = number % plan.arm_count;
      uint32_t chance = chance_of_round(&plan, round);
      uint32_t arm = plan.order[chance & 1 ? place : plan.arm_count - 1 - place] % VPROF_MAX_ARMS;

      if (arm && arm == plan.counting_arm
             ? round % COUNT_EVERY == 1
             : is_worth_running(plan.arms[arm], experiment->seen & ~plan.withheld)) {
         experiment->block = round * VPROF_MAX_ARMS + arm;
         return round == last_round ? 0 : chance / 2 % 3;
      }
   }
   return 0;
}

/* Twice the leader's rate is needed, so that two alike do not take the lead in turns. */
static bool
outruns_leader(const struct vprof_experiment *experiment, struct vprof_participant *participant)
{
   if (!participant->own_frames++)
      participant->leader_frames = experiment->leader_frames;
   if (participant->own_frames <= RACE_FRAMES)
      return false;
   participant->own_frames = 0;
   return experiment->leader_frames - participant->leader_frames < RACE_FRAMES / 2;
}

static bool
take_lead(struct vprof_experiment *experiment, struct vprof_participant *participant,
          uint32_t now_ms)
{
   uint32_t leader = experiment->leader;
   bool silent = (int32_t)(now_ms - experiment->leader_seen_ms) > LEADER_TIMEOUT_MS;

   if (experiment->plan.context && experiment->plan.context != participant->context + 1)
      return false;
   if (leader && !silent)
      experiment->seen |= VPROF_SEEN_FOLLOWER;
   return (!leader || silent || outruns_leader(experiment, participant)) &&
          atomic_compare_exchange_strong(&experiment->leader, &leader, participant->id);
}

void
vprof_experiment_step(struct vprof_experiment *experiment, struct vprof_participant *participant,
                      uint32_t now_ms)
{
   const struct vprof_plan *plan = &experiment->plan;
   bool led = experiment->leader == participant->id;

   if (!experiment->running || (!led && !take_lead(experiment, participant, now_ms))) {
      vprof_experiment_resign(experiment, participant);
      return;
   }
   experiment->leader_seen_ms = now_ms;
   experiment->leader_frames++;

   if (led && participant->extra_frames) {
      participant->extra_frames--;
      return;
   }

   uint32_t due_ms = plan->block_ms * (++participant->frames > plan->min_frames ? 1 : SLOW_BLOCK);
   if (!led || participant->frames >= plan->max_frames ||
       (participant->frames >= plan->min_frames && now_ms - participant->start_ms >= due_ms)) {
      participant->extra_frames = begin_block(experiment);
      participant->frames = 0;
      participant->start_ms = now_ms;
   }
}

void
vprof_experiment_resign(struct vprof_experiment *experiment,
                        const struct vprof_participant *participant)
{
   if (experiment->leader == participant->id) {
      experiment->block = 0;
      experiment->leader = 0;
   }
}

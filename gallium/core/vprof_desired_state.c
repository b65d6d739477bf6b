/* SPDX-License-Identifier: MIT */

#include "vprof_desired_state.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* only ever held to copy */
static struct vprof_desired_state newest;
static _Atomic uint32_t generation, applied;
static _Atomic(enum vprof_frame_on) current_frame_on;

static void
copy(struct vprof_desired_state *to, const struct vprof_desired_state *from)
{
   *to = *from;
   for (unsigned i = 0; i < VPROF_ROLE_COUNT; i++)
      vprof_recording_hold(to->recordings[i]);
}

void
vprof_desired_state_finish(struct vprof_desired_state *desired)
{
   for (unsigned i = 0; i < VPROF_ROLE_COUNT; i++)
      vprof_recording_release(desired->recordings[i]);
   *desired = (struct vprof_desired_state){0};
}

uint32_t
vprof_desired_state_publish(const struct vprof_desired_state *desired)
{
   pthread_mutex_lock(&lock);
   struct vprof_desired_state old = newest;
   copy(&newest, desired);
   uint32_t given = newest.generation = ++generation;
   pthread_mutex_unlock(&lock);

   vprof_desired_state_finish(&old);
   return given;
}

uint32_t
vprof_desired_state_generation(void)
{
   return atomic_load_explicit(&generation, memory_order_relaxed);
}

void
vprof_desired_state_refresh(struct vprof_desired_state *desired)
{
   struct vprof_desired_state old = *desired;

   pthread_mutex_lock(&lock);
   copy(desired, &newest);
   pthread_mutex_unlock(&lock);
   vprof_desired_state_finish(&old);
}

uint32_t
vprof_desired_state_applied(void)
{
   return applied;
}

void
vprof_desired_state_mark_applied(uint32_t taken_up)
{
   uint32_t before = applied;

   while (taken_up > before && !atomic_compare_exchange_weak(&applied, &before, taken_up))
      ;
}

enum vprof_frame_on
vprof_desired_state_frame_on(void)
{
   return atomic_load_explicit(&current_frame_on, memory_order_relaxed);
}

void
vprof_desired_state_set_frame_on(enum vprof_frame_on frame_on)
{
   current_frame_on = frame_on;
}

void
vprof_desired_state_lock(void)
{
   pthread_mutex_lock(&lock);
}

void
vprof_desired_state_unlock(bool in_child)
{
   if (in_child)
      newest = (struct vprof_desired_state){0};
   pthread_mutex_unlock(&lock);
}

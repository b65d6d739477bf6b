/* SPDX-License-Identifier: MIT */

#include "vprof_desired_state.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* only ever held to copy */
static struct vprof_desired_state newest;
static _Atomic uint32_t generation, obeyed;
static _Atomic(enum vprof_frame_on) current_frame_on;

static void
copy(struct vprof_desired_state *to, const struct vprof_desired_state *from)
{
   *to = *from;
   for (unsigned i = 0; i < VPROF_ROLE_COUNT; i++)
      vprof_recording_hold(to->recordings[i]);
}

void
vprof_desired_state_finish(struct vprof_desired_state *orders)
{
   for (unsigned i = 0; i < VPROF_ROLE_COUNT; i++)
      vprof_recording_release(orders->recordings[i]);
   *orders = (struct vprof_desired_state){0};
}

uint32_t
vprof_desired_state_publish(const struct vprof_desired_state *orders)
{
   pthread_mutex_lock(&lock);
   struct vprof_desired_state old = newest;
   copy(&newest, orders);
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
vprof_desired_state_refresh(struct vprof_desired_state *orders)
{
   struct vprof_desired_state old = *orders;

   pthread_mutex_lock(&lock);
   copy(orders, &newest);
   pthread_mutex_unlock(&lock);
   vprof_desired_state_finish(&old);
}

uint32_t
vprof_desired_state_obeyed(void)
{
   return obeyed;
}

void
vprof_desired_state_obey(uint32_t taken_up)
{
   uint32_t before = obeyed;

   while (taken_up > before && !atomic_compare_exchange_weak(&obeyed, &before, taken_up))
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

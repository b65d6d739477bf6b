/* SPDX-License-Identifier: MIT */

#include "vprof_control_state.h"

#include <errno.h>

#include "common/base/vprof_clock.h"
#include "common/base/vprof_value.h"
#include "vprof_control.h"

/* For the writer's thread to notice that it has been given up on. */
#define GIVE_UP_NS (500 * VPROF_MS)

struct vprof_control_state vprof_control_state;

static struct vprof_control_state *const state = &vprof_control_state;

static bool
runs_experiment(void)
{
   const struct vprof_control_capture *experiment = &state->captures[VPROF_SLOT_EXPERIMENT];

   return experiment->writer && !experiment->stopped_ns;
}

bool
vprof_control_is_experimenting(void)
{
   return state->has_own_experiment || runs_experiment();
}

struct vprof_stub_choice
vprof_control_stubs(void)
{
   if (runs_experiment())
      return (struct vprof_stub_choice){0, state->captures[VPROF_SLOT_EXPERIMENT].only_program};
   return state->stubs.now;
}

uint32_t
vprof_control_contents(void)
{
   const struct vprof_control_capture *capture = &state->captures[VPROF_SLOT_CAPTURE];

   return capture->writer ? capture->contents : state->contents;
}

void
vprof_control_publish(bool at_once)
{
   state->generation = state->backend->publish(at_once);
}

bool
vprof_control_next_context(struct vprof_context_status *context, uint64_t number)
{
   while (state->backend->next_context(context)) {
      if (number == VPROF_NONE || context->number == number)
         return true;
   }
   return false;
}

void
vprof_control_stop(struct vprof_control_capture *capture, uint64_t patience_ns)
{
   if (!capture->writer || capture->stopped_ns)
      return;
   capture->stopped_ns = vprof_monotonic_ns();
   capture->patience_ns = patience_ns;
   vprof_control_publish(false);
}

bool
vprof_control_is_patient(const struct vprof_control_capture *capture)
{
   return !state->finished && vprof_monotonic_ns() - capture->stopped_ns < capture->patience_ns;
}

/* The writer is still open after this is true only if a write hangs in the kernel. */
static bool
has_closed(struct vprof_control_capture *capture)
{
   uint64_t waited_ns = vprof_monotonic_ns() - capture->closing_ns;

   if (!vprof_writer_is_open(capture->writer)) {
      capture->error = capture->error ? capture->error : vprof_writer_error(capture->writer);
      return true;
   }
   if (waited_ns >= VPROF_DISK_MS * VPROF_MS) {
      capture->error = ETIMEDOUT;
      vprof_writer_give_up(capture->writer);
   }
   return waited_ns >= VPROF_DISK_MS * VPROF_MS + GIVE_UP_NS;
}

static void
advance(struct vprof_control_capture *capture)
{
   struct vprof_writer *writer = capture->writer;

   if (state->backend->poll(capture) || !vprof_writer_is_open(writer))
      vprof_control_stop(capture, VPROF_PATIENCE_MS * VPROF_MS);
   if (capture->stopped_ns && !capture->closing_ns && state->backend->drain(capture)) {
      capture->closing_ns = vprof_monotonic_ns();
      vprof_writer_end(writer);
   }
   if (capture->closing_ns && has_closed(capture)) {
      /* Closing a stuck writer would wait, with the lock held. */
      state->backend->discard(capture, !vprof_writer_is_open(writer) && vprof_writer_close(writer));
      capture->writer = NULL;
      vprof_control_publish(false);
   }
}

bool
vprof_control_tick(void)
{
   bool busy = false;

   for (enum vprof_slot slot = 0; slot < VPROF_SLOT_COUNT; slot++) {
      struct vprof_control_capture *capture = &state->captures[slot];

      if (capture->writer)
         advance(capture);
      busy |= capture->writer && (capture->stopped_ns || capture->options.count);
   }
   return busy;
}

void
vprof_control_finish(void)
{
   state->finished = true;
   for (enum vprof_slot slot = 0; slot < VPROF_SLOT_COUNT; slot++) {
      struct vprof_control_capture *capture = &state->captures[slot];

      if (!capture->writer)
         continue;
      if (!capture->closing_ns)
         state->backend->drain(capture);
      state->backend->discard(capture, vprof_writer_close(capture->writer));
      capture->writer = NULL;
   }
}

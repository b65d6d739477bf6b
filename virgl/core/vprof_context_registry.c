/* SPDX-License-Identifier: MIT */

#include "vprof_context_registry.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/list.h"
#include "util/macros.h"

#include "common/base/vprof_display_servers.h"
#include "common/control/vprof_command.h"
#include "common/meter/vprof_host_live_meter.h"
#include "vprof_host_experiment.h"
#include "vprof_host_settings.h"

#define MAX_ENTRIES 256
/* A context that has sent nothing for this long is not waited for. */
#define IDLE_NS (1 * VPROF_S)

struct vprof_registry_entry {
   struct list_head link;
   const void *context;
   uint32_t sub_context;
   char name[64];

   struct vprof_context_status status; /* but for what next_context() works out */
   struct vprof_stub_setting stubs;
   struct vprof_host_live_meter *meter; /* while it is watched */
   struct vprof_writer *host_writer;    /* VIRGLPROF_HOST_OUTPUT's, while it is recorded there */
   struct vprof_participant participant;
   bool records_itself; /* its guest does */

   /* Its part in the capture. */
   struct vprof_producer *producer;
   uint64_t frames_captured;
   uint64_t last_position; /* once its commands have ended, and only GPU times are due */
   bool has_been_captured;
   bool number_is_used; /* by one of its recorders, so that a later one must go by its own */
};

#define for_each_entry(entry) \
   list_for_each_entry_safe (struct vprof_registry_entry, entry, &entries, link)

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct list_head entries = {&entries, &entries};
static struct vprof_control_state *const state = &vprof_control_state;
/* The latest. A VMM has only one at a time. */
static struct vprof_control_capture *capture = &vprof_control_state.captures[VPROF_SLOT_CAPTURE];
static pid_t own_pid;

static void
lock(void)
{
   pthread_mutex_lock(&mutex);
}

static void
unlock(void)
{
   pthread_mutex_unlock(&mutex);
}

static struct vprof_registry_entry *
find_or_add(const struct vprof_recorder *recorder)
{
   unsigned count = 0;

   for_each_entry (entry) {
      if (entry->context == recorder->context && entry->sub_context == recorder->sub_context)
         return entry;
      count++;
   }

   struct vprof_registry_entry *entry = count < MAX_ENTRIES ? calloc(1, sizeof(*entry)) : NULL;
   if (entry) {
      entry->context = recorder->context;
      entry->sub_context = recorder->sub_context;
      snprintf(entry->name, sizeof(entry->name), "%s", recorder->name);
      entry->status = (struct vprof_context_status){.cursor = entry,
                                                    .number = recorder->number,
                                                    .renderer = recorder->renderer->name,
                                                    .stubs = &entry->stubs};
      entry->status.is_display_server = vprof_is_display_server(entry->name);
      entry->stubs = state->stubs;
      entry->participant = (struct vprof_participant){.id = (uint32_t)recorder->number + 1,
                                                      .context = (uint32_t)recorder->number};
      list_addtail(&entry->link, &entries);
   }
   return entry;
}

struct vprof_registry_entry *
vprof_registry_join(struct vprof_recorder *recorder)
{
   lock();
   struct vprof_registry_entry *entry = find_or_add(recorder);
   if (entry && recorder->file)
      entry->host_writer = recorder->writer;
   if (entry) {
      entry->records_itself = recorder->asked;
      vprof_host_experiment_join(recorder);
   }
   unlock();
   return entry;
}

static bool
is_over(struct vprof_control_capture *each)
{
   return each->stopped_ns || (each->options.count && each->frames >= each->options.count);
}

/* Returns true if the context has just come into the capture. */
static bool
enter_capture(struct vprof_registry_entry *entry, const struct vprof_recorder *recorder)
{
   bool is_chosen = capture->slot == VPROF_SLOT_EXPERIMENT
                       ? recorder->experiment && !recorder->is_stale
                       : capture->context == VPROF_NONE || capture->context == entry->status.number;

   if (!capture->writer || is_over(capture) || entry->has_been_captured || !is_chosen)
      return false;
   entry->producer = vprof_writer_attach(capture->writer, recorder->id);
   entry->frames_captured = 0;
   entry->has_been_captured = true;
   return entry->producer;
}

static void
leave_capture(struct vprof_registry_entry *entry)
{
   vprof_writer_detach(capture->writer, entry->producer);
   entry->producer = NULL;
   entry->last_position = 0;
}

/* Returns the number under which the context has just come into the capture, or VPROF_NONE. */
static uint64_t
follow_state(struct vprof_registry_entry *entry, struct vprof_recorder *recorder, bool new_frame)
{
   entry->status.generation = state->generation;
   if (is_over(capture))
      vprof_host_experiment_stop();
   if (!vprof_host_experiment_follow(recorder, &entry->participant, new_frame))
      recorder->stubs_due = (struct vprof_stubs_record){.stubs = entry->stubs.now.set};
   /* Its last GPU times are still due. */
   recorder->is_stale &= !entry->producer;
   if (state->watched != (entry->meter != NULL)) {
      vprof_host_live_meter_destroy(entry->meter);
      entry->meter = state->watched ? vprof_host_live_meter_create(recorder->timing) : NULL;
   }

   if (entry->producer && !entry->last_position) {
      entry->frames_captured += new_frame;
      capture->frames = vprof_max(capture->frames, entry->frames_captured);
      entry->last_position = is_over(capture) ? recorder->end_position | 1 : 0;
   }
   if (!enter_capture(entry, recorder))
      return VPROF_NONE;

   uint64_t number = entry->number_is_used ? recorder->number : entry->status.number;
   entry->number_is_used = true;
   return number;
}

void
vprof_registry_follow(struct vprof_recorder *recorder, bool new_frame)
{
   struct vprof_registry_entry *entry = recorder->entry;
   struct vprof_context_status *status = &entry->status;
   uint64_t joined_as = VPROF_NONE;

   vprof_stream_commit(&recorder->commands);
   lock();
   status->last_work_ns = vprof_monotonic_ns();
   if (new_frame) {
      status->frames++;
      status->host_frames += entry->host_writer != NULL;
      status->last_frame_ns = status->last_work_ns;
   }

   /* One that ends no frames follows at any submit, as do those that may follow another's blocks.
    */
   if (new_frame || recorder->experiment ||
       status->last_work_ns - status->last_frame_ns > IDLE_NS || !status->frames)
      joined_as = follow_state(entry, recorder, new_frame);
   if (entry->last_position && recorder->renderer->is_settled(recorder, entry->last_position))
      leave_capture(entry);
   unlock();

   if (joined_as != VPROF_NONE)
      vprof_recorder_introduce(recorder, VPROF_SINK_CAPTURE, joined_as);
}

void
vprof_registry_meter(struct vprof_registry_entry *entry, const uint8_t *block, uint32_t size)
{
   /* Only this thread sets it. */
   if (!entry->meter)
      return;
   lock();
   vprof_host_live_meter_read(entry->meter, block, size);
   unlock();
}

bool
vprof_registry_deliver(struct vprof_registry_entry *entry, enum vprof_lane lane,
                       const uint8_t *block, uint32_t size)
{
   lock();
   bool due = entry->producer && (!entry->last_position || lane == VPROF_LANE_GPU);
   bool delivered = !due || vprof_producer_sink(entry->producer, lane, block, size);
   unlock();
   return delivered;
}

void
vprof_registry_rest(struct vprof_registry_entry *entry)
{
   lock();
   leave_capture(entry);
   entry->has_been_captured = false;
   entry->host_writer = NULL;
   unlock();
}

void
vprof_registry_leave(const void *context, const uint32_t *sub_context)
{
   lock();
   for_each_entry (entry) {
      if (entry->context != context || (sub_context && entry->sub_context != *sub_context))
         continue;
      if (capture->slot == VPROF_SLOT_CAPTURE && entry->status.number == capture->context)
         vprof_control_stop(capture, 0);
      vprof_host_experiment_leave(&entry->participant);
      list_del(&entry->link);
      vprof_host_live_meter_destroy(entry->meter);
      free(entry);
   }
   if (!sub_context && vprof_host_experiment_is_of(context)) {
      vprof_host_experiment_stop();
      vprof_control_stop(capture, 0);
   }
   unlock();
}

/* The rest is the backend, which the control thread calls. */

static bool
is_busy(const struct vprof_registry_entry *entry)
{
   return vprof_monotonic_ns() - entry->status.last_work_ns <= IDLE_NS;
}

static bool
next_context(struct vprof_context_status *status)
{
   const struct vprof_registry_entry *entry = status->cursor;
   struct list_head *next = entry ? entry->link.next : entries.next;

   if (next == &entries)
      return false;
   entry = LIST_ENTRY(struct vprof_registry_entry, next, link);
   *status = entry->status;
   status->busy = is_busy(entry);
   status->stats = entry->meter ? entry->meter->stats : NULL;
   status->host_output = vprof_writer_is_open(entry->host_writer) ? vprof_host_writer_path() : NULL;
   return true;
}

static void
describe(struct vprof_message *reply, const struct vprof_context_status *shown)
{
   const struct vprof_registry_entry *entry = shown ? shown->cursor : NULL;

   vprof_message_add(reply, "side=host");
   vprof_message_add(reply, "name=%s", entry ? entry->name : program_invocation_short_name);
   vprof_message_add(reply, "command=%s", program_invocation_short_name);
   vprof_message_add(reply, "transport=host");
}

/* The contexts read the state itself, under the lock. */
static uint32_t
publish(UNUSED bool at_once)
{
   return state->generation + 1;
}

static uint32_t
applied(uint64_t context)
{
   uint32_t newest = 0;

   for (struct vprof_context_status each = {0}; vprof_control_next_context(&each, context);)
      newest = MAX2(newest, each.generation);
   return newest;
}

static const struct vprof_registry_entry *
entry_numbered(uint64_t number)
{
   for_each_entry (entry) {
      if (entry->status.number == number)
         return entry;
   }
   return NULL;
}

static const char *
why_no_experiment(const struct vprof_registry_entry *entry)
{
   if (!entry)
      return "an experiment needs one of its guest's contexts";
   if (entry->records_itself)
      return "that program is recording itself, so run the experiment in the guest";
   return capture->writer ? "it is recording for 'ctl start'" : NULL;
}

static const char *
start(struct vprof_control_capture *next, int fd, struct vprof_experiment *experiment)
{
   const struct vprof_registry_entry *entry = entry_numbered(next->context);
   const char *why_not = experiment ? why_no_experiment(entry) : NULL;

   if (why_not)
      close(fd);
   else
      next->writer = vprof_writer_create(&(struct vprof_destination){
         .fd = fd, .name = next->path, .max_bytes = vprof_host_settings()->max_bytes});
   if (!next->writer) {
      vprof_experiment_unmap(experiment);
      return why_not ? why_not : "it could not start a thread to write the capture";
   }

   capture = &state->captures[next->slot];
   if (experiment)
      vprof_host_experiment_begin(experiment, entry->context, next->options.timing);
   return NULL;
}

static bool
drain(struct vprof_control_capture *stopping)
{
   bool in_use = false;

   for_each_entry (entry) {
      if (!vprof_control_is_patient(stopping) || !is_busy(entry))
         leave_capture(entry);
      in_use |= entry->producer != NULL;
   }
   return !in_use;
}

static void
discard(struct vprof_control_capture *over, bool closed)
{
   if (closed)
      vprof_writer_destroy(over->writer);
   vprof_host_experiment_end();
   for_each_entry (entry)
      entry->has_been_captured = entry->number_is_used = false;
}

static void
at_exit(void)
{
   /* A helper that the VMM forked has none of our threads. */
   if (getpid() != own_pid)
      return;
   lock();
   vprof_control_finish();
   vprof_listener_stop();
   unlock();
}

void
vprof_registry_listen(void)
{
   static const struct vprof_backend backend = {
      .lock = lock,
      .unlock = unlock,
      .is_vmm = true,
      .next_context = next_context,
      .describe = describe,
      .publish = publish,
      .applied = applied,
      .start = start,
      .poll = is_over,
      .drain = drain,
      .discard = discard,
   };

   if (own_pid)
      return;
   own_pid = getpid();
   lock();
   capture->slot = VPROF_SLOT_CAPTURE;
   state->backend = &backend;
   state->fixed_stubs = vprof_host_settings()->stubs;
   vprof_command_listen();
   unlock();
   atexit(at_exit);
}

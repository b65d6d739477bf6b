/* SPDX-License-Identifier: MIT */

#include "vprof_command.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/base/vprof_clock.h"
#include "common/base/vprof_value.h"
#include "common/format/vprof_experiment.h"
#include "common/format/vprof_option_table.h"
#include "common/record/vprof_capture_file.h"
#include "vprof_reply.h"

#define MAX_PATIENCE_MS (UINT64_C(24) * 3600 * 1000)
#define EXPERIMENTING   "'diagnose' or 'shaders' is running on it"

struct request {
   struct vprof_peer *peer;
   struct vprof_option_value keys[VPROF_OPTION_COUNT];
   uint64_t patience_ns;
   bool lease;
   char error[256];
};

#define KEY(id)             (request->keys[VPROF_OPTION_##id])
#define KEY_OR(id, missing) (KEY(id).text ? KEY(id).number : (missing))

static struct vprof_control_state *const state = &vprof_control_state;

/* Returns false, as does every function here that has set the error. */
static bool __attribute__((format(printf, 2, 3)))
fail(struct request *request, const char *format, ...)
{
   va_list args;

   va_start(args, format);
   vsnprintf(request->error, sizeof(request->error), format, args);
   va_end(args);
   return false;
}

/* The context that a command is about. A program's are about all of its contexts. */
static uint64_t
scope_of(const struct vprof_peer *peer)
{
   return state->backend->is_vmm ? peer->context : VPROF_NONE;
}

static struct vprof_control_capture *
capture_of(const struct vprof_peer *peer)
{
   return &state->captures[peer->experiments ? VPROF_SLOT_EXPERIMENT : VPROF_SLOT_CAPTURE];
}

/* Who holds what the command changes: the peer if it asked for a lease, and otherwise nobody. */
static const void *
holder_of(struct request *request)
{
   request->peer->leases |= request->lease;
   return request->lease ? request->peer : NULL;
}

/* Returns true if that is a change. */
static bool
set_frame_on(struct request *request)
{
   struct vprof_peer *peer = request->peer;

   if (KEY_OR(FRAME_ON, state->frame_on) == state->frame_on)
      return false;
   if (request->lease && !peer->leases_frame_on) {
      peer->leases_frame_on = true;
      peer->frame_on_before = state->frame_on;
   }
   state->frame_on = (enum vprof_frame_on)KEY(FRAME_ON).number;
   return true;
}

static bool
publish_and_await_frame(struct request *request)
{
   set_frame_on(request);
   vprof_control_publish(false);
   request->peer->awaited = VPROF_AWAITS_FRAME;
   request->peer->generation = state->generation;
   request->peer->deadline_ns = vprof_monotonic_ns() + request->patience_ns;
   return true;
}

static struct vprof_record_options
record_options(const struct request *request, enum vprof_slot slot)
{
   const struct vprof_record_options *defaults = &state->defaults;

   return (struct vprof_record_options){
      .level = KEY_OR(RECORD, defaults->level ? defaults->level : VPROF_LEVEL_CALLS),
      .timing = KEY_OR(GPU_TIMING, defaults->timing),
      .frames = KEY(FRAMES).frames,
      .count = KEY(FRAME_COUNT).number,
      .slow_ns = slot == VPROF_SLOT_EXPERIMENT ? 0 : KEY_OR(KEEP_SLOWER_THAN, defaults->slow_ns),
      .counters = KEY_OR(COUNTERS, defaults->counters),
   };
}

/* Emptying a large file takes long, and the process's own threads need the lock. Only this thread
 * starts captures. `fd` is left as it is for the program's own file.
 */
static bool
open_file(struct request *request, char path[PATH_MAX], int *fd)
{
   const struct vprof_peer *peer = request->peer;
   const char *name = KEY(OUTPUT).text;

   snprintf(path, PATH_MAX, "%s", name ? name : "the capture");
   if (!peer->fd_count && state->backend->is_vmm)
      return fail(request, "a VMM opens no file, so its descriptor must come with start");
   if (!peer->fd_count && !name)
      return true;

   state->backend->unlock();
   if (!peer->fd_count)
      *fd = vprof_capture_file_open(name, false, path);
   else if (vprof_capture_file_claim(peer->fds[0]))
      *fd = fcntl(peer->fds[0], F_DUPFD_CLOEXEC, 0);
   int error = errno;
   state->backend->lock();

   if (*fd < 0)
      return fail(request, "it cannot write %.160s: %s", path, vprof_capture_file_strerror(error));
   if (!state->finished)
      return true;
   close(*fd);
   return fail(request, "it is exiting");
}

static bool
may_start(struct request *request, enum vprof_slot slot)
{
   const struct vprof_control_capture *capture = &state->captures[VPROF_SLOT_CAPTURE];

   if (KEY(RECORD).text && KEY(RECORD).number == VPROF_LEVEL_OFF)
      return fail(request, "a capture cannot start with record=off");
   if (state->has_own_experiment || state->captures[VPROF_SLOT_EXPERIMENT].writer)
      return fail(request, EXPERIMENTING);
   if (capture->writer && slot == VPROF_SLOT_CAPTURE)
      return fail(request, "it is recording already, to %.160s", capture->path);
   if (capture->writer && capture->options.count)
      return fail(request, "it is recording a counted number of frames");
   return true;
}

/* Takes the experiment. The last capture's outcome stays until another has started. */
static bool
start_capture(struct request *request, enum vprof_slot slot, struct vprof_experiment *experiment)
{
   struct vprof_control_capture capture = {
      .slot = slot,
      .options = record_options(request, slot),
      .contents = (uint32_t)KEY_OR(CONTENTS, state->contents),
      .only_program = KEY(ONLY_PROGRAM).number,
      .context = scope_of(request->peer),
   };
   int fd = -1;

   if (!open_file(request, capture.path, &fd)) {
      vprof_experiment_unmap(experiment);
      return false;
   }

   const char *why_not = state->backend->start(&capture, fd, experiment);
   if (why_not)
      return fail(request, "%s", why_not);
   capture.holder = holder_of(request);
   state->captures[slot] = capture;
   request->peer->experiments = slot == VPROF_SLOT_EXPERIMENT;
   return publish_and_await_frame(request);
}

static bool
run_start(struct request *request)
{
   return may_start(request, VPROF_SLOT_CAPTURE) &&
          start_capture(request, VPROF_SLOT_CAPTURE, NULL);
}

/* Were the plan's file cut short, the program would die of reading it. */
static bool
run_experiment(struct request *request)
{
   const struct vprof_peer *peer = request->peer;
   int seals = peer->fd_count == 2 ? fcntl(peer->fds[1], F_GET_SEALS) : -1;

   if (!may_start(request, VPROF_SLOT_EXPERIMENT))
      return false;

   struct vprof_experiment *experiment =
      seals >= 0 && seals & F_SEAL_SHRINK ? vprof_experiment_map_fd(peer->fds[1]) : NULL;
   if (!experiment)
      return fail(
         request,
         "an experiment needs a capture file, and a plan of this version in a sealed memfd");
   request->lease = true;
   return start_capture(request, VPROF_SLOT_EXPERIMENT, experiment);
}

static bool
run_wait(struct request *request)
{
   request->peer->awaited = VPROF_AWAITS_FILE;
   request->peer->deadline_ns = vprof_monotonic_ns() + request->patience_ns;
   return true;
}

static bool
run_stop(struct request *request)
{
   struct vprof_peer *peer = request->peer;
   struct vprof_context_status shown;

   if (capture_of(peer)->writer) {
      vprof_control_stop(capture_of(peer), request->patience_ns);
      peer->awaited = VPROF_AWAITS_FILE;
      peer->deadline_ns = UINT64_MAX;
      return true;
   }
   if (vprof_reply_find_context(&shown, scope_of(peer)) && shown.host_output)
      return fail(request,
                  "it is not recording for 'ctl start' or 'top', and %.160s is written until the "
                  "VMM ends",
                  shown.host_output);
   return fail(request, "it is not recording");
}

static void
set_stubs(struct vprof_stub_setting *setting, struct vprof_stub_choice choice, const void *holder)
{
   if (!setting->holder)
      setting->after_lease = setting->now;
   setting->now = choice;
   setting->holder = holder;
}

static bool
run_stub(struct request *request)
{
   struct vprof_stub_choice choice = {(uint32_t)KEY(STUB).number, KEY(ONLY_PROGRAM).number};
   uint64_t scope = scope_of(request->peer);

   if (!KEY(STUB).text)
      return fail(request, "stub needs stubs=LIST");
   if (state->backend->is_vmm && choice.set & ~VPROF_HOST_STUBS)
      return fail(request, "only a guest can stub %s",
                  vprof_stub_list(choice.set & ~VPROF_HOST_STUBS).text);
   if (vprof_control_is_experimenting())
      return fail(request, EXPERIMENTING);

   if (scope == VPROF_NONE)
      set_stubs(&state->stubs, choice, holder_of(request));
   for (struct vprof_context_status each = {0}; vprof_control_next_context(&each, scope);) {
      if (each.stubs)
         set_stubs(each.stubs, choice, holder_of(request));
   }
   return publish_and_await_frame(request);
}

static bool
run_contents(struct request *request)
{
   if (!KEY(CONTENTS).text)
      return fail(request, "contents needs contents=LIST");
   state->contents = state->captures[VPROF_SLOT_CAPTURE].contents = (uint32_t)KEY(CONTENTS).number;
   return publish_and_await_frame(request);
}

static bool
run_watch(struct request *request)
{
   request->peer->watches = request->lease = true;
   if (set_frame_on(request))
      vprof_control_publish(false);
   return true;
}

static const struct command {
   const char *word;
   bool (*run)(struct request *request);
} commands[] = {
   {"status", NULL},     {"start", run_start},
   {"stop", run_stop},   {"wait", run_wait},
   {"stub", run_stub},   {"contents", run_contents},
   {"watch", run_watch}, {"experiment", run_experiment},
   {NULL, NULL},
};

static bool
read_keys(struct request *request)
{
   for (enum vprof_option_id id = 0; id < VPROF_OPTION_COUNT; id++) {
      const struct vprof_option *option = &vprof_options[id];
      const char *text =
         option->key ? vprof_message_get(request->peer->command, option->key) : NULL;
      struct vprof_option_text error;

      request->keys[id] = vprof_option_default(option);
      if (!vprof_option_parse(option, VPROF_FROM_KEY, text, &request->keys[id], &error))
         return fail(request, "%s", error.text);
   }
   request->peer->context = KEY(CONTEXT).number;
   request->lease = KEY(LEASE).number;
   request->patience_ns = vprof_min(KEY(PATIENCE).number, MAX_PATIENCE_MS) * VPROF_MS;
   return true;
}

static bool
suits_vmm(struct request *request, const struct command *command)
{
   static const enum vprof_option_id programs_own[] = {
      VPROF_OPTION_RECORD,       VPROF_OPTION_GPU_TIMING,       VPROF_OPTION_COUNTERS,
      VPROF_OPTION_FRAMES,       VPROF_OPTION_FRAME_ON,         VPROF_OPTION_CONTENTS,
      VPROF_OPTION_ONLY_PROGRAM, VPROF_OPTION_KEEP_SLOWER_THAN,
   };
   uint64_t context = request->peer->context;

   for (size_t i = 0; i < sizeof(programs_own) / sizeof(*programs_own); i++) {
      enum vprof_option_id id = programs_own[i];

      if (request->keys[id].text &&
          (id != VPROF_OPTION_GPU_TIMING || command->run != run_experiment))
         return fail(request, "it is a VMM, and only a wrapped program takes %s",
                     vprof_options[id].key);
   }
   /* A capture ends with its context, and can still be waited for. */
   if (context != VPROF_NONE && command->run != run_wait &&
       !vprof_control_next_context(&(struct vprof_context_status){0}, context))
      return fail(request, "its guest has no context %" PRIu64, context);
   return true;
}

static bool
dispatch(struct request *request)
{
   const char *bytes = request->peer->command, *word = vprof_message_word(bytes);
   struct vprof_message_header header = vprof_message_header(bytes);
   const struct command *command = commands;

   if (header.version != VPROF_CONTROL_VERSION)
      return fail(request, "it speaks version %d of the control protocol, not version %u",
                  VPROF_CONTROL_VERSION, header.version);
   if (!header.length || word[header.length - 1])
      return fail(request, "the command does not end with a zero byte");

   while (command->word && strcmp(command->word, word) != 0)
      command++;
   if (!command->word)
      return fail(request, "unknown command '%.80s'", word);
   return read_keys(request) && (!state->backend->is_vmm || suits_vmm(request, command)) &&
          (!command->run || command->run(request));
}

static bool
run(struct vprof_peer *peer, struct vprof_message *reply)
{
   struct request request = {.peer = peer};

   if (!dispatch(&request)) {
      vprof_message_error(reply, request.error);
      return true;
   }
   if (peer->awaited != VPROF_AWAITS_NOTHING)
      return false;

   vprof_reply_status(reply, scope_of(peer));
   if (!strcmp(vprof_message_word(peer->command), "watch"))
      vprof_reply_add_sums(reply, peer->context);
   return true;
}

static bool
some_context_lags(const struct vprof_peer *peer)
{
   for (struct vprof_context_status each = {0};
        vprof_control_next_context(&each, scope_of(peer));) {
      if (each.busy && each.generation < peer->generation)
         return true;
   }
   return false;
}

static bool
resume(struct vprof_peer *peer, struct vprof_message *reply)
{
   bool awaits_frame = peer->awaited == VPROF_AWAITS_FRAME;
   bool in_effect = awaits_frame && state->backend->applied(scope_of(peer)) >= peer->generation;
   bool done = awaits_frame ? in_effect && !some_context_lags(peer) : !capture_of(peer)->writer;

   if (!done && vprof_monotonic_ns() < peer->deadline_ns)
      return false;

   vprof_reply_status(reply, scope_of(peer));
   if (awaits_frame)
      vprof_message_add_number(reply, "in_effect", in_effect);
   peer->awaited = VPROF_AWAITS_NOTHING;
   return true;
}

static void
release_stubs(struct vprof_stub_setting *setting, const struct vprof_peer *peer)
{
   if (setting && setting->holder == peer)
      set_stubs(setting, setting->after_lease, NULL);
}

static void
release(struct vprof_peer *peer)
{
   if (!peer->leases && !peer->leases_frame_on)
      return;

   for (enum vprof_slot slot = 0; slot < VPROF_SLOT_COUNT; slot++) {
      if (state->captures[slot].holder == peer)
         vprof_control_stop(&state->captures[slot], VPROF_PATIENCE_MS * VPROF_MS);
   }
   release_stubs(&state->stubs, peer);
   for (struct vprof_context_status each = {0}; state->backend->next_context(&each);)
      release_stubs(each.stubs, peer);
   if (peer->leases_frame_on)
      state->frame_on = peer->frame_on_before;
   vprof_control_publish(peer->leases_frame_on);
}

static void
set_watched(bool watched)
{
   if (watched != state->watched) {
      state->watched = watched;
      vprof_control_publish(false);
   }
}

void
vprof_command_listen(void)
{
   static struct vprof_service service = {
      .run = run,
      .resume = resume,
      .release = release,
      .set_watched = set_watched,
      .tick = vprof_control_tick,
   };

   service.lock = state->backend->lock;
   service.unlock = state->backend->unlock;
   vprof_listener_start(&service);
}

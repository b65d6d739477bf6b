/* SPDX-License-Identifier: MIT */

#include "vprof_requests.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/base/vprof_clock.h"
#include "common/base/vprof_value.h"
#include "common/format/vprof_contents.h"
#include "common/format/vprof_experiment.h"
#include "common/record/vprof_capture_file.h"
#include "gallium/driver/vprof_process.h"
#include "vprof_controller.h"

/* A command's arguments. What it does not give has its default. */
struct arguments {
   struct vprof_record_options terms;
   enum vprof_frame_on frame_on;
   uint32_t stubs, contents;
   uint64_t only_program;
};

static void
read_terms(struct vprof_request *request, struct arguments *given)
{
   const char *frames = vprof_request_value(request, "frames"),
              *slow = vprof_request_value(request, "keep-slower-than");
   struct vprof_record_options *terms = &given->terms;

   *terms = vprof_settings()->terms;
   terms->level =
      vprof_request_word(request, "record", vprof_level_words,
                         terms->level == VPROF_LEVEL_OFF ? VPROF_LEVEL_CALLS : terms->level);
   vprof_request_check(request, "record", terms->level != VPROF_LEVEL_OFF);
   terms->timing = vprof_request_word(request, "gpu-timing", vprof_timing_words, terms->timing);
   terms->counters = vprof_request_count(request, "counters", terms->counters);
   terms->count = vprof_request_count(request, "count", 0);
   terms->frames = VPROF_ALL_FRAMES;
   vprof_request_check(request, "frames",
                       !frames || vprof_parse_frame_range(frames, &terms->frames));
   vprof_request_check(request, "keep-slower-than",
                       !slow || vprof_parse_milliseconds(slow, &terms->slow_ns));
}

static void
read_arguments(struct vprof_request *request, struct arguments *given)
{
   read_terms(request, given);
   given->frame_on =
      vprof_request_word(request, "frame-on", vprof_frame_on_words, vprof_desired_state_frame_on());
   given->stubs = vprof_request_set(request, "stubs", vprof_stub_words, 0);
   given->contents = vprof_request_set(request, "contents", vprof_content_words,
                                       vprof_controller_orders()->contents);
   given->only_program = vprof_request_count(request, "only-program", VPROF_EVERY_PROGRAM);
}

static void
set_frame_on(struct vprof_request *request, const struct arguments *given)
{
   struct vprof_peer *peer = request->peer;

   if (request->lease && !peer->leases_frame_on &&
       given->frame_on != vprof_desired_state_frame_on()) {
      peer->leases_frame_on = true;
      peer->frame_on_before = vprof_desired_state_frame_on();
   }
   vprof_desired_state_set_frame_on(given->frame_on);
}

static void
await_frame(struct vprof_request *request, const struct arguments *given)
{
   set_frame_on(request, given);
   request->peer->awaited = VPROF_AWAITS_FRAME;
   request->peer->generation = vprof_controller_orders()->generation;
   request->peer->deadline_ns = vprof_monotonic_ns() + request->patience_ns;
}

/* Emptying a large file takes long, and a thread of the program that makes a context, forks or
 * exits needs the lock. Only this thread starts recordings.
 */
static int
open_named(struct vprof_request *request, const char *name, char path[PATH_MAX])
{
   const struct vprof_peer *peer = request->peer;

   vprof_process_unlock();
   int fd = !peer->fd_count                          ? vprof_capture_file_open(name, false, path)
            : vprof_capture_file_claim(peer->fds[0]) ? fcntl(peer->fds[0], F_DUPFD_CLOEXEC, 0)
                                                     : -1;
   if (fd < 0)
      vprof_request_fail(request, "it cannot write %.160s: %s", path,
                         vprof_capture_file_strerror(errno));
   vprof_process_lock();

   if (fd < 0 || !vprof_controller_has_finished())
      return fd;
   vprof_request_fail(request, "it is exiting");
   close(fd);
   return -1;
}

/* Returns -1 for the file that VIRGLPROF_OUTPUT named, and on failure. */
static int
open_capture(struct vprof_request *request, const struct arguments *given, char path[PATH_MAX])
{
   const char *name = vprof_request_value(request, "path");

   snprintf(path, PATH_MAX, "%s", name ? name : "the capture");
   if (request->peer->fd_count || name)
      return open_named(request, name, path);

   if (!vprof_controller_own_path())
      vprof_request_fail(request,
                         "it was not started with VIRGLPROF_OUTPUT, so a file must be named");
   else if (!vprof_controller_own_file_takes(&given->terms))
      vprof_request_fail(
         request, "its own capture was recorded with other options, so a file must be named");
   return -1;
}

static void
begin(struct vprof_request *request, const struct arguments *given, enum vprof_role role,
      struct vprof_experiment *experiment)
{
   char path[PATH_MAX];
   struct vprof_start start = {
      .role = role,
      .terms = given->terms,
      .contents = given->contents,
      .fd = open_capture(request, given, path),
      .path = path,
      .experiment = experiment,
      .only_program = given->only_program,
   };

   if (experiment)
      start.terms.slow_ns = 0;
   if (request->error[0]) {
      vprof_experiment_unmap(experiment);
      return;
   }

   start.holder = vprof_request_holder(request);
   set_frame_on(request, given);
   if (vprof_request_succeeds(request, vprof_controller_start(&start))) {
      request->peer->experiments = role == VPROF_ROLE_EXPERIMENT;
      await_frame(request, given);
   }
}

static void
run_start(struct vprof_request *request, const struct arguments *given)
{
   if (vprof_request_succeeds(request, vprof_controller_may_start(VPROF_ROLE_CAPTURE)))
      begin(request, given, VPROF_ROLE_CAPTURE, NULL);
}

/* Were the plan's file cut short, the program would die of reading it. */
static void
run_experiment(struct vprof_request *request, const struct arguments *given)
{
   const struct vprof_peer *peer = request->peer;
   int seals = peer->fd_count == 2 ? fcntl(peer->fds[1], F_GET_SEALS) : -1;

   if (!vprof_request_succeeds(request, vprof_controller_may_start(VPROF_ROLE_EXPERIMENT)))
      return;

   struct vprof_experiment *experiment =
      seals >= 0 && seals & F_SEAL_SHRINK ? vprof_experiment_map_fd(peer->fds[1]) : NULL;
   request->lease = true;
   if (experiment)
      begin(request, given, VPROF_ROLE_EXPERIMENT, experiment);
   else
      vprof_request_fail(
         request,
         "an experiment needs a capture file, and a plan of this version in a sealed memfd");
}

static enum vprof_role
role_of(const struct vprof_peer *peer)
{
   return peer->experiments ? VPROF_ROLE_EXPERIMENT : VPROF_ROLE_CAPTURE;
}

static void
run_stop(struct vprof_request *request, UNUSED const struct arguments *given)
{
   if (vprof_controller_recording(role_of(request->peer))) {
      vprof_controller_stop(role_of(request->peer), request->patience_ns);
      request->peer->awaited = VPROF_AWAITS_FILE;
      request->peer->deadline_ns = UINT64_MAX;
   } else {
      vprof_request_fail(request, "it is not recording");
   }
}

static void
run_wait(struct vprof_request *request, UNUSED const struct arguments *given)
{
   request->peer->awaited = VPROF_AWAITS_FILE;
   request->peer->deadline_ns = vprof_monotonic_ns() + request->patience_ns;
}

static void
run_stub(struct vprof_request *request, const struct arguments *given)
{
   if (!vprof_request_value(request, "stubs"))
      vprof_request_fail(request, "stub needs stubs=LIST");
   else if (vprof_request_succeeds(request,
                                   vprof_controller_set_stubs(given->stubs, given->only_program,
                                                              vprof_request_holder(request))))
      await_frame(request, given);
}

static void
run_contents(struct vprof_request *request, const struct arguments *given)
{
   if (vprof_request_value(request, "contents")) {
      vprof_controller_set_contents(given->contents);
      await_frame(request, given);
   } else {
      vprof_request_fail(request, "contents needs contents=LIST");
   }
}

static void
run_watch(struct vprof_request *request, const struct arguments *given)
{
   request->peer->watches = request->lease = true;
   set_frame_on(request, given);
}

static void
dispatch(struct vprof_request *request, const char *word)
{
   static const struct {
      const char *word;
      void (*run)(struct vprof_request *request, const struct arguments *given);
   } commands[] = {
      {"status", NULL},     {"start", run_start},
      {"stop", run_stop},   {"wait", run_wait},
      {"stub", run_stub},   {"contents", run_contents},
      {"watch", run_watch}, {"experiment", run_experiment},
   };
   struct arguments given;

   for (size_t i = 0; i < sizeof(commands) / sizeof(*commands); i++) {
      if (!strcmp(word, commands[i].word)) {
         read_arguments(request, &given);
         if (!request->error[0] && commands[i].run)
            commands[i].run(request, &given);
         return;
      }
   }
   vprof_request_fail(request, "unknown command '%.80s'", word);
}

static bool
run(struct vprof_peer *peer, struct vprof_message *reply)
{
   struct vprof_request request;
   const char *word = vprof_request_begin(&request, peer);

   if (!request.error[0])
      dispatch(&request, word);

   if (request.error[0]) {
      vprof_reply_error(reply, "%s", request.error);
   } else if (peer->awaited != VPROF_AWAITS_NOTHING) {
      return false;
   } else {
      vprof_reply_status(reply);
      if (!strcmp(word, "watch"))
         vprof_reply_figures(reply, peer->context);
   }
   return true;
}

static bool
resume(struct vprof_peer *peer, struct vprof_message *reply)
{
   bool awaits_frame = peer->awaited == VPROF_AWAITS_FRAME;
   bool done = awaits_frame ? vprof_controller_is_obeyed(peer->generation)
                            : !vprof_controller_recording(role_of(peer));

   if (!done && vprof_monotonic_ns() < peer->deadline_ns)
      return false;

   vprof_reply_status(reply);
   if (awaits_frame)
      vprof_message_add_number(reply, "in_effect",
                               vprof_desired_state_obeyed() >= peer->generation);
   peer->awaited = VPROF_AWAITS_NOTHING;
   return true;
}

static void
release(struct vprof_peer *peer)
{
   vprof_controller_release(peer);
   if (!peer->leases_frame_on)
      return;

   /* No frame may ever end again, so the contexts are not to wait for one. */
   vprof_desired_state_set_frame_on(peer->frame_on_before);
   vprof_desired_state_obey(vprof_controller_orders()->generation);
}

const struct vprof_service vprof_guest_service = {
   .lock = vprof_process_lock,
   .unlock = vprof_process_unlock,
   .run = run,
   .resume = resume,
   .release = release,
   .set_watched = vprof_controller_set_watched,
   .tick = vprof_controller_tick,
};

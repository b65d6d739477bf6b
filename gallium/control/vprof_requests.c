/* SPDX-License-Identifier: MIT */

#include "vprof_requests.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/vprof_clock.h"
#include "common/vprof_contents.h"
#include "common/vprof_experiment.h"
#include "common/vprof_output.h"
#include "common/vprof_value.h"
#include "vprof_director.h"

#define MAX_PATIENCE_MS (UINT64_C(24) * 3600 * 1000)

/* A command's arguments. What it does not give has its default. */
struct request {
   struct vprof_peer *peer;
   struct vprof_terms terms;
   enum vprof_frame_on frame_on;
   uint32_t stubs, contents;
   uint64_t only_program, context, patience_ms;
   bool lease;
   char error[256]; /* the first, or empty */
};

static void __attribute__((format(printf, 2, 3)))
fail(struct request *request, const char *format, ...)
{
   va_list args;

   va_start(args, format);
   if (!request->error[0])
      vsnprintf(request->error, sizeof(request->error), format, args);
   va_end(args);
}

static const char *
value_of(const struct request *request, const char *key)
{
   return vprof_message_get(request->peer->command, key);
}

static void
check(struct request *request, const char *key, bool sound)
{
   if (!sound)
      fail(request, "'%.80s' is not a value of %s", value_of(request, key), key);
}

static uint64_t
read_count(struct request *request, const char *key, uint64_t count)
{
   const char *text = value_of(request, key);

   check(request, key, !text || vprof_parse_count(text, &count));
   return count;
}

static int
read_word(struct request *request, const char *key, const char *const *words, int index)
{
   const char *text = value_of(request, key);

   index = text ? vprof_find_word(words, text) : index;
   check(request, key, index >= 0);
   return index;
}

static uint32_t
read_set(struct request *request, const char *key, const char *const *words, uint32_t set)
{
   const char *text = value_of(request, key);

   check(request, key, !text || vprof_parse_word_set(text, words, &set));
   return set;
}

static void
read_terms(struct request *request)
{
   const char *frames = value_of(request, "frames"), *slow = value_of(request, "keep-slower-than");
   struct vprof_terms *terms = &request->terms;

   *terms = vprof_settings()->terms;
   terms->level = read_word(request, "record", vprof_level_words,
                            terms->level == VPROF_LEVEL_OFF ? VPROF_LEVEL_CALLS : terms->level);
   check(request, "record", terms->level != VPROF_LEVEL_OFF);
   terms->timing = read_word(request, "gpu-timing", vprof_timing_words, terms->timing);
   terms->counters = read_count(request, "counters", terms->counters);
   terms->count = read_count(request, "count", 0);
   terms->frames = VPROF_ALL_FRAMES;
   check(request, "frames", !frames || vprof_parse_frame_range(frames, &terms->frames));
   check(request, "keep-slower-than", !slow || vprof_parse_milliseconds(slow, &terms->slow_ns));
}

static void
read_arguments(struct request *request)
{
   read_terms(request);
   request->frame_on =
      read_word(request, "frame-on", vprof_frame_on_words, vprof_orders_frame_on());
   request->stubs = read_set(request, "stubs", vprof_stub_words, 0);
   request->contents =
      read_set(request, "contents", vprof_content_words, vprof_director_orders()->contents);
   request->only_program = read_count(request, "only-program", VPROF_EVERY_PROGRAM);
   request->context = read_count(request, "context", VPROF_NONE);
   request->patience_ms =
      vprof_min(read_count(request, "patience", VPROF_PATIENCE_MS), MAX_PATIENCE_MS);
   request->lease = read_count(request, "lease", 0);
}

static bool
succeeds(struct request *request, const char *why_not)
{
   if (why_not)
      fail(request, "%s", why_not);
   return !why_not;
}

static const void *
holder_of(struct request *request)
{
   request->peer->leases |= request->lease;
   return request->lease ? request->peer : NULL;
}

static void
set_frame_on(struct request *request)
{
   struct vprof_peer *peer = request->peer;

   if (request->lease && !peer->leases_frame_on && request->frame_on != vprof_orders_frame_on()) {
      peer->leases_frame_on = true;
      peer->frame_on_before = vprof_orders_frame_on();
   }
   vprof_orders_set_frame_on(request->frame_on);
}

static void
await_frame(struct request *request)
{
   set_frame_on(request);
   request->peer->awaited = VPROF_AWAITS_FRAME;
   request->peer->generation = vprof_director_orders()->generation;
   request->peer->deadline_ns = vprof_monotonic_ns() + request->patience_ms * VPROF_MS;
}

/* Returns -1 for the file that VIRGLPROF_OUTPUT named, and on failure. */
static int
open_capture(struct request *request, char path[PATH_MAX])
{
   const struct vprof_peer *peer = request->peer;
   const char *name = value_of(request, "path");
   int fd = -1;

   snprintf(path, PATH_MAX, "%s", name ? name : "the capture");
   if (peer->fd_count) {
      fd = vprof_output_claim(peer->fds[0]) ? fcntl(peer->fds[0], F_DUPFD_CLOEXEC, 0) : -1;
   } else if (name) {
      fd = vprof_output_open(name, false, path);
   } else {
      if (!vprof_director_own_path())
         fail(request, "it was not started with VIRGLPROF_OUTPUT, so a file must be named");
      else if (!vprof_director_own_file_takes(&request->terms))
         fail(request, "its own capture was recorded with other options, so a file must be named");
      return -1;
   }

   if (fd < 0)
      fail(request, "it cannot write %.160s: %s", path,
           errno == EWOULDBLOCK ? "a capture is being written to it" : strerror(errno));
   return fd;
}

static void
begin(struct request *request, enum vprof_role role, struct vprof_experiment *experiment)
{
   char path[PATH_MAX];
   struct vprof_start start = {
      .role = role,
      .terms = request->terms,
      .contents = request->contents,
      .fd = open_capture(request, path),
      .path = path,
      .experiment = experiment,
      .only_program = request->only_program,
   };

   if (request->error[0]) {
      vprof_experiment_unmap(experiment);
      return;
   }

   start.holder = holder_of(request);
   set_frame_on(request);
   if (succeeds(request, vprof_director_start(&start))) {
      request->peer->experiments = role == VPROF_ROLE_EXPERIMENT;
      await_frame(request);
   }
}

static void
run_start(struct request *request)
{
   if (succeeds(request, vprof_director_may_start(VPROF_ROLE_CAPTURE)))
      begin(request, VPROF_ROLE_CAPTURE, NULL);
}

/* Were the plan's file cut short, the program would die of reading it. */
static void
run_experiment(struct request *request)
{
   const struct vprof_peer *peer = request->peer;
   int seals = peer->fd_count == 2 ? fcntl(peer->fds[1], F_GET_SEALS) : -1;

   if (!succeeds(request, vprof_director_may_start(VPROF_ROLE_EXPERIMENT)))
      return;

   struct vprof_experiment *experiment =
      seals >= 0 && seals & F_SEAL_SHRINK ? vprof_experiment_map_fd(peer->fds[1]) : NULL;
   request->lease = true;
   request->terms.slow_ns = 0;
   if (experiment)
      begin(request, VPROF_ROLE_EXPERIMENT, experiment);
   else
      fail(request,
           "an experiment needs a capture file, and a plan of this version in a sealed memfd");
}

static enum vprof_role
role_of(const struct vprof_peer *peer)
{
   return peer->experiments ? VPROF_ROLE_EXPERIMENT : VPROF_ROLE_CAPTURE;
}

static void
run_stop(struct request *request)
{
   if (vprof_director_recording(role_of(request->peer))) {
      vprof_director_stop(role_of(request->peer), request->patience_ms * VPROF_MS);
      request->peer->awaited = VPROF_AWAITS_FILE;
      request->peer->deadline_ns = UINT64_MAX;
   } else {
      fail(request, "it is not recording");
   }
}

static void
run_wait(struct request *request)
{
   request->peer->awaited = VPROF_AWAITS_FILE;
   request->peer->deadline_ns = vprof_monotonic_ns() + request->patience_ms * VPROF_MS;
}

static void
run_stub(struct request *request)
{
   if (!value_of(request, "stubs"))
      fail(request, "stub needs stubs=LIST");
   else if (succeeds(request, vprof_director_set_stubs(request->stubs, request->only_program,
                                                       holder_of(request))))
      await_frame(request);
}

static void
run_contents(struct request *request)
{
   if (value_of(request, "contents")) {
      vprof_director_set_contents(request->contents);
      await_frame(request);
   } else {
      fail(request, "contents needs contents=LIST");
   }
}

static void
run_watch(struct request *request)
{
   request->peer->watches = request->lease = true;
   set_frame_on(request);
}

static void
dispatch(struct request *request)
{
   static const struct {
      const char *word;
      void (*run)(struct request *request);
   } commands[] = {
      {"status", NULL},     {"start", run_start},
      {"stop", run_stop},   {"wait", run_wait},
      {"stub", run_stub},   {"contents", run_contents},
      {"watch", run_watch}, {"experiment", run_experiment},
   };
   const char *word = vprof_message_word(request->peer->command);

   for (size_t i = 0; i < sizeof(commands) / sizeof(*commands); i++) {
      if (!strcmp(word, commands[i].word)) {
         read_arguments(request);
         if (!request->error[0] && commands[i].run)
            commands[i].run(request);
         return;
      }
   }
   fail(request, "unknown command '%.80s'", word);
}

bool
vprof_request_run(struct vprof_peer *peer, struct vprof_message *reply)
{
   struct vprof_message_header header = vprof_message_header(peer->command);
   struct request request = {.peer = peer};

   if (header.version != VPROF_CONTROL_VERSION)
      fail(&request, "it speaks version %d of the control protocol, not version %u",
           VPROF_CONTROL_VERSION, header.version);
   else if (!header.length || peer->command[VPROF_CONTROL_HEADER + header.length - 1])
      fail(&request, "the command does not end with a zero byte");
   else
      dispatch(&request);
   vprof_peer_close_fds(peer);

   if (request.error[0]) {
      vprof_reply_error(reply, "%s", request.error);
   } else if (peer->awaited != VPROF_AWAITS_NOTHING) {
      return false;
   } else {
      vprof_reply_status(reply);
      if (!strcmp(vprof_message_word(peer->command), "watch"))
         vprof_reply_figures(reply, request.context);
   }
   return true;
}

bool
vprof_request_resume(struct vprof_peer *peer, struct vprof_message *reply)
{
   bool awaits_frame = peer->awaited == VPROF_AWAITS_FRAME;
   bool done = awaits_frame ? vprof_director_is_obeyed(peer->generation)
                            : !vprof_director_recording(role_of(peer));

   if (!done && vprof_monotonic_ns() < peer->deadline_ns)
      return false;

   vprof_reply_status(reply);
   if (awaits_frame)
      vprof_message_add_number(reply, "in_effect", vprof_orders_obeyed() >= peer->generation);
   peer->awaited = VPROF_AWAITS_NOTHING;
   return true;
}

void
vprof_peer_release(struct vprof_peer *peer)
{
   vprof_director_release(peer);
   if (!peer->leases_frame_on)
      return;

   /* No frame may ever end again, so the contexts are not to wait for one. */
   vprof_orders_set_frame_on(peer->frame_on_before);
   vprof_orders_obey(vprof_director_orders()->generation);
}

void
vprof_peer_close_fds(struct vprof_peer *peer)
{
   while (peer->fd_count)
      close(peer->fds[--peer->fd_count]);
}

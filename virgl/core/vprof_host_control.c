/* SPDX-License-Identifier: MIT */

#include "vprof_host_control.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/base/vprof_version.h"
#include "common/control/vprof_listener.h"
#include "common/format/vprof_stubs.h"
#include "common/record/vprof_capture_file.h"
#include "virgl/vrend/vprof_gl.h"
#include "vprof_context_registry.h"
#include "vprof_host_settings.h"

#define for_each_member(member) \
   list_for_each_entry (struct vprof_registry_entry, member, &vprof_registry.members, link)

static struct vprof_host_capture *const capture = &vprof_registry.capture;
static pid_t own_pid;

static bool
is_running(const struct vprof_registry_entry *member)
{
   return vprof_monotonic_ns() - member->last_submit_ns <= VPROF_IDLE_NS;
}

/* With VPROF_NONE, of those that are running, the one with the most frames. NULL if there is none.
 */
static const struct vprof_registry_entry *
find_member(uint64_t context)
{
   const struct vprof_registry_entry *best = NULL;

   for_each_member (member) {
      if (vprof_registry_entry_is(member, context) &&
          (!best || (is_running(member) == is_running(best) ? member->frames > best->frames
                                                            : is_running(member))))
         best = member;
   }
   return best;
}

static bool
is_in_own_file(const struct vprof_registry_entry *member)
{
   return member && vprof_writer_is_open(member->own_writer);
}

static void
add_capture(struct vprof_message *reply, uint64_t context, const struct vprof_registry_entry *shown)
{
   bool recording = capture->writer && (context == VPROF_NONE || capture->context == VPROF_NONE ||
                                        capture->context == context);

   vprof_message_add(reply, "state=%s", recording || is_in_own_file(shown) ? "recording" : "idle");
   if (is_in_own_file(shown)) {
      vprof_message_add(reply, "host_output=%s", vprof_host_writer_path());
      vprof_message_add_number(reply, "host_frames", shown->own_frames);
   }
   if (recording) {
      vprof_message_add(reply, "output=%s", capture->path);
      vprof_message_add_number(reply, "frames_recorded", capture->frames);
   } else if (!capture->writer && capture->path[0]) {
      vprof_message_add(reply, "last_output=%s", capture->path);
      vprof_message_add_number(reply, "last_frames", capture->frames);
      if (capture->closing.error)
         vprof_message_add(reply, "last_error=%s",
                           vprof_capture_file_strerror(capture->closing.error));
   }
}

static void
reply_status(struct vprof_message *reply, uint64_t context)
{
   const struct vprof_registry_entry *shown = find_member(context);
   uint64_t count = 0;

   vprof_message_begin(reply, "ok");
   vprof_message_add(reply, "virglprof=%s", VPROF_VERSION);
   vprof_message_add(reply, "side=host");
   vprof_message_add(reply, "name=%s", shown ? shown->name : program_invocation_short_name);
   vprof_message_add(reply, "command=%s", program_invocation_short_name);
   vprof_message_add(reply, "transport=host");
   for_each_member (member) {
      vprof_message_add_number(reply, "guest", member->number);
      count++;
   }
   vprof_message_add_number(reply, "contexts", count);

   if (shown) {
      vprof_message_add_number(reply, "context", shown->number);
      vprof_message_add_number(reply, "frames", shown->frames);
      vprof_message_add(reply, "renderer=%s", vprof_gl.renderer);
   }
   if (shown && shown->frames)
      vprof_message_add_number(reply, "frame_age_ns", vprof_monotonic_ns() - shown->last_frame_ns);
   add_capture(reply, context, shown);
   vprof_message_add(reply, "stubs=%s",
                     vprof_stub_list((shown ? shown->order : vprof_registry.newcomers).stubs |
                                     vprof_host_settings()->stubs)
                        .text);
}

static void
await(struct vprof_request *request, bool frame)
{
   request->peer->awaited = frame ? VPROF_AWAITS_FRAME : VPROF_AWAITS_FILE;
   request->peer->generation = frame ? ++vprof_registry.generation : 0;
   request->peer->deadline_ns = vprof_monotonic_ns() + request->patience_ns;
}

/* Emptying a large file takes long, and only this thread starts captures. */
static struct vprof_writer *
create_writer(struct vprof_request *request, const char *path)
{
   int fd = request->peer->fds[0];

   vprof_registry_unlock();
   fd = vprof_capture_file_claim(fd) ? fcntl(fd, F_DUPFD_CLOEXEC, 0) : -1;
   struct vprof_writer *writer =
      fd < 0 ? NULL
             : vprof_writer_create(&(struct vprof_destination){
                  .fd = fd, .name = path, .max_bytes = vprof_host_settings()->max_bytes});
   if (!writer)
      vprof_request_fail(request, "it cannot write %.160s: %s", path,
                         vprof_capture_file_strerror(errno));
   vprof_registry_lock();
   return writer;
}

static void
run_start(struct vprof_request *request)
{
   const char *name = vprof_request_value(request, "path"), *path = name ? name : "the capture";
   uint64_t count = vprof_request_count(request, "count", 0);

   if (capture->writer)
      vprof_request_fail(request, "it is already recording, to %.160s", capture->path);
   if (!request->peer->fd_count)
      vprof_request_fail(request, "a VMM opens no file, so its descriptor must come with start");

   struct vprof_writer *writer = request->error[0] ? NULL : create_writer(request, path);
   if (!writer)
      return;

   *capture = (struct vprof_host_capture){.writer = writer,
                                          .context = request->peer->context,
                                          .count = count,
                                          .holder = vprof_request_holder(request)};
   snprintf(capture->path, sizeof(capture->path), "%s", path);
   await(request, true);
}

static void
run_stop(struct vprof_request *request)
{
   if (!capture->writer && is_in_own_file(find_member(request->peer->context)))
      vprof_request_fail(request,
                         "it is not recording for 'ctl start' or 'top', and %.160s is written "
                         "until the VMM ends",
                         vprof_host_writer_path());
   if (!vprof_request_succeeds(request, capture->writer ? NULL : "it is not recording"))
      return;
   vprof_registry_end_capture(request->patience_ns);
   await(request, false);
   request->peer->deadline_ns = UINT64_MAX;
}

static void
order_stubs(struct vprof_stub_order *order, uint32_t stubs, const void *holder)
{
   *order = (struct vprof_stub_order){stubs, holder, holder ? order->unleased : stubs};
}

static void
run_stub(struct vprof_request *request)
{
   uint32_t stubs = vprof_request_set(request, "stubs", vprof_stub_words, 0);

   if (!vprof_request_value(request, "stubs"))
      vprof_request_fail(request, "stub needs stubs=LIST");
   if (stubs & ~VPROF_HOST_STUBS)
      vprof_request_fail(request, "only a guest can stub %s",
                         vprof_stub_list(stubs & ~VPROF_HOST_STUBS).text);
   if (request->error[0])
      return;

   const void *holder = vprof_request_holder(request);
   if (request->peer->context == VPROF_NONE)
      order_stubs(&vprof_registry.newcomers, stubs, holder);
   for_each_member (member) {
      if (vprof_registry_entry_is(member, request->peer->context))
         order_stubs(&member->order, stubs, holder);
   }
   await(request, true);
}

static void
check_keys(struct vprof_request *request, const char *word)
{
   static const char *const guests_own[] = {"record",       "gpu-timing",      "counters",
                                            "frames",       "frame-on",        "contents",
                                            "only-program", "keep-slower-than"};
   uint64_t context = request->peer->context;

   if (!strcmp(word, "experiment"))
      vprof_request_fail(request, "it is a VMM; run diagnose and shaders in the guest");
   for (size_t i = 0; i < sizeof(guests_own) / sizeof(*guests_own); i++) {
      if (vprof_request_value(request, guests_own[i]))
         vprof_request_fail(request, "it is a VMM, and only a wrapped program takes %s",
                            guests_own[i]);
   }
   if (context != VPROF_NONE && !find_member(context) && strcmp(word, "wait") != 0)
      vprof_request_fail(request, "its guest has no context %" PRIu64, context);
}

static void
dispatch(struct vprof_request *request, const char *word)
{
   if (!strcmp(word, "start"))
      run_start(request);
   else if (!strcmp(word, "stop"))
      run_stop(request);
   else if (!strcmp(word, "wait"))
      await(request, false);
   else if (!strcmp(word, "stub"))
      run_stub(request);
   else if (!strcmp(word, "watch"))
      request->peer->watches = true;
   else if (strcmp(word, "status") != 0)
      vprof_request_fail(request, "unknown command '%.80s'", word);
}

static bool
run(struct vprof_peer *peer, struct vprof_message *reply)
{
   struct vprof_request request;
   const char *word = vprof_request_begin(&request, peer);

   if (!request.error[0])
      check_keys(&request, word);
   if (!request.error[0])
      dispatch(&request, word);
   if (request.error[0]) {
      vprof_reply_error(reply, "%s", request.error);
      return true;
   }
   if (peer->awaited != VPROF_AWAITS_NOTHING)
      return false;

   const struct vprof_registry_entry *watched =
      strcmp(word, "watch") ? NULL : find_member(peer->context);
   reply_status(reply, peer->context);
   if (watched)
      vprof_message_add_number(reply, "watched", watched->number);
   if (watched && watched->scorer)
      vprof_reply_board(reply, watched->scorer->board);
   return true;
}

static bool
resume(struct vprof_peer *peer, struct vprof_message *reply)
{
   bool awaits_frame = peer->awaited == VPROF_AWAITS_FRAME, obeyed = false, lagging = false;

   for_each_member (member) {
      if (vprof_registry_entry_is(member, peer->context)) {
         obeyed |= member->obeyed >= peer->generation;
         lagging |= member->obeyed < peer->generation && is_running(member);
      }
   }
   if ((awaits_frame ? !obeyed || lagging : capture->writer != NULL) &&
       vprof_monotonic_ns() < peer->deadline_ns)
      return false;

   reply_status(reply, peer->context);
   if (awaits_frame)
      vprof_message_add_number(reply, "in_effect", obeyed);
   peer->awaited = VPROF_AWAITS_NOTHING;
   return true;
}

static void
release_stubs(struct vprof_stub_order *order, const struct vprof_peer *peer)
{
   if (order->holder == peer)
      order_stubs(order, order->unleased, NULL);
}

static void
release(struct vprof_peer *peer)
{
   release_stubs(&vprof_registry.newcomers, peer);
   for_each_member (member)
      release_stubs(&member->order, peer);
   if (capture->holder == peer)
      vprof_registry_end_capture(VPROF_PATIENCE_MS * VPROF_MS);
}

static void
set_watched(bool watched)
{
   vprof_registry.watched = watched;
}

static void
at_exit(void)
{
   if (getpid() != own_pid)
      return;
   vprof_registry_lock();
   vprof_listener_stop();
   vprof_writer_close(capture->writer);
   vprof_registry_unlock();
}

void
vprof_host_control_start(void)
{
   static const struct vprof_service service = {
      .lock = vprof_registry_lock,
      .unlock = vprof_registry_unlock,
      .run = run,
      .resume = resume,
      .release = release,
      .set_watched = set_watched,
      .tick = vprof_registry_tick,
   };

   if (own_pid)
      return;
   own_pid = getpid();
   vprof_registry_lock();
   vprof_listener_start(&service);
   vprof_registry_unlock();
   atexit(at_exit);
}

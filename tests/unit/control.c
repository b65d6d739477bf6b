/* SPDX-License-Identifier: MIT */

/* The control commands, over this process's own socket, with a backend of two made-up contexts. */

#include "unit.h"

#include <glib.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/vprof_value.h"
#include "common/control/vprof_command.h"
#include "common/format/vprof_stubs.h"

#define CONTEXTS 2
#define FOREVER  "patience=1000000"

static struct {
   struct vprof_backend backend;
   struct vprof_context_status contexts[CONTEXTS];
   struct vprof_stub_setting stubs[CONTEXTS];
   bool frozen;     /* the contexts end no frames, so they follow nothing and leave no capture */
   uint64_t frames; /* that a capture has */
   bool published_at_once;
   const char *refusal;
} fake;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct vprof_message reply;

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

#define LOCKED(expression) (lock(), (expression), unlock())

static bool
next_context(struct vprof_context_status *context)
{
   struct vprof_context_status *last = context->cursor, *next = last ? last + 1 : fake.contexts;

   if (next == fake.contexts + CONTEXTS)
      return false;
   *context = *next;
   context->cursor = next;
   return true;
}

static void
describe(struct vprof_message *message, G_GNUC_UNUSED const struct vprof_context_status *shown)
{
   vprof_message_add(message, "name=fake");
}

static uint32_t
publish(bool at_once)
{
   fake.published_at_once |= at_once;
   for (unsigned i = 0; i < CONTEXTS && !fake.frozen; i++)
      fake.contexts[i].generation = vprof_control_state.generation + 1;
   return vprof_control_state.generation + 1;
}

static uint32_t
applied(G_GNUC_UNUSED uint64_t context)
{
   return fake.contexts[0].generation;
}

static const char *
start(struct vprof_control_capture *capture, int fd,
      G_GNUC_UNUSED struct vprof_experiment *experiment)
{
   if (fake.refusal)
      close(fd);
   else
      capture->writer =
         vprof_writer_create(&(struct vprof_destination){fd, capture->path, false, UINT64_MAX});
   return fake.refusal;
}

static bool
poll_capture(struct vprof_control_capture *capture)
{
   capture->frames = fake.frames;
   return capture->options.count && capture->frames >= capture->options.count;
}

static bool
drain(struct vprof_control_capture *capture)
{
   capture->undrained = fake.frozen;
   return !fake.frozen || !vprof_control_is_patient(capture);
}

static void
discard(struct vprof_control_capture *capture, bool closed)
{
   if (closed)
      vprof_writer_destroy(capture->writer);
}

static int
listen_as(bool vmm)
{
   memset(&fake, 0, sizeof(fake));
   fake.backend =
      (struct vprof_backend){lock,    unlock, vmm,          next_context, describe, publish,
                             applied, start,  poll_capture, drain,        discard};
   for (unsigned i = 0; i < CONTEXTS; i++)
      fake.contexts[i] = (struct vprof_context_status){.number = 10 + i,
                                                       .frames = 100 + i,
                                                       .renderer = "none",
                                                       .stubs = vmm ? &fake.stubs[i] : NULL};
   vprof_control_state = (struct vprof_control_state){
      .backend = &fake.backend, .stubs.now.only_program = VPROF_EVERY_PROGRAM};
   LOCKED(vprof_command_listen());
   return 0;
}

static int
as_program(G_GNUC_UNUSED void **state)
{
   return listen_as(false);
}

static int
as_vmm(G_GNUC_UNUSED void **state)
{
   return listen_as(true);
}

static int
finish(G_GNUC_UNUSED void **state)
{
   LOCKED((vprof_control_finish(), vprof_listener_stop()));
   return 0;
}

static int
connect_to_self(void)
{
   g_autofree char *name = g_strdup_printf(VPROF_SOCKET_PREFIX "%d", getpid());
   struct sockaddr_un address;
   socklen_t length = vprof_control_address(&address, name);
   int client = socket(AF_UNIX, SOCK_STREAM, 0);

   assert_int_equal(connect(client, (struct sockaddr *)&address, length), 0);
   return client;
}

static void
tell(int client, const char *command)
{
   g_auto(GStrv) texts = g_strsplit(command, " ", 0);

   vprof_message_begin(&reply, texts[0]);
   for (unsigned i = 1; texts[i]; i++)
      vprof_message_add(&reply, "%s", texts[i]);
   assert_int_equal(write(client, reply.bytes, reply.size), reply.size);
}

/* Returns the reply's word. */
static const char *
hear(int client)
{
   assert_int_equal(recv(client, reply.bytes, VPROF_CONTROL_HEADER, MSG_WAITALL),
                    VPROF_CONTROL_HEADER);

   uint32_t length = vprof_message_header(reply.bytes).length;
   assert_int_equal(recv(client, reply.bytes + VPROF_CONTROL_HEADER, length, MSG_WAITALL), length);
   return vprof_message_word(reply.bytes);
}

static const char *
said(const char *key)
{
   const char *value = vprof_message_get(reply.bytes, key);

   return value ? value : "(nothing)";
}

/* Each command has a connection of its own. Returns the key's value in the reply. */
static const char *
ask(const char *command, const char *key)
{
   int client = connect_to_self();

   tell(client, command);
   assert_string_equal(hear(client), strcmp(key, "message") ? "ok" : "error");
   close(client);
   return said(key);
}

static int
hold(const char *command)
{
   int client = connect_to_self();

   tell(client, command);
   assert_string_equal(hear(client), "ok");
   return client;
}

static bool
is_answered(int client)
{
   /* The thread goes round all of its clients for each command. */
   ask("status", "state");
   ask("status", "state");
   return poll(&(struct pollfd){client, POLLIN, 0}, 1, 0);
}

TEST(the_status_shows_the_busiest_of_the_running_contexts)
{
   assert_string_equal(ask("status", "context"), "11");
   assert_string_equal(said("contexts"), "2");
   assert_string_equal(said("name"), "fake");
   assert_string_equal(said("state"), "idle");

   LOCKED(fake.contexts[0].last_work_ns = UINT64_C(60) * 1000 * 1000 * 1000);
   assert_string_equal(ask("status", "context"), "10");
   assert_string_equal(ask("watch context=11", "watched"), "11");
}

TEST(a_capture_ends_at_its_count_and_its_outcome_outlives_a_failed_start)
{
   struct stat file;

   assert_string_equal(ask("start path=counted.vprof count=3 record=all", "record"), "all");
   assert_non_null(strstr(ask("start path=other.vprof", "message"), "is recording already"));
   LOCKED(fake.frames = 2);
   assert_string_equal(ask("wait patience=0", "frames_recorded"), "2");

   LOCKED(fake.frames = 3);
   assert_string_equal(ask("wait " FOREVER, "last_frames"), "3");
   assert_true(!stat("counted.vprof", &file) && file.st_size);

   LOCKED(fake.refusal = "not now");
   assert_string_equal(ask("start path=other.vprof", "message"), "not now");
   assert_string_equal(ask("status", "last_output"), "counted.vprof");
   assert_string_equal(ask("stop", "message"), "it is not recording");
}

TEST(a_stop_waits_for_the_contexts_only_as_long_as_it_is_told)
{
   int client = connect_to_self();

   ask("start path=patient.vprof", "state");
   LOCKED(fake.frozen = true);
   tell(client, "stop " FOREVER);
   assert_false(is_answered(client));
   LOCKED(fake.frozen = false);
   assert_string_equal(hear(client), "ok");
   assert_string_equal(said("last_undrained"), "0");
   close(client);

   ask("start path=hasty.vprof", "state");
   LOCKED(fake.frozen = true);
   assert_string_equal(ask("stop patience=0", "last_undrained"), "1");
}

TEST(a_failed_write_ends_the_capture_and_is_told)
{
   ask("start path=/dev/full", "state");
   assert_non_null(strstr(ask("wait " FOREVER, "last_error"), "space"));
}

TEST(a_change_waits_for_every_busy_context)
{
   int client = connect_to_self();

   LOCKED(fake.frozen = fake.contexts[1].busy = true);
   assert_string_equal(ask("stub stubs=lights patience=0", "in_effect"), "0");

   tell(client, "stub stubs=draws " FOREVER);
   assert_false(is_answered(client));
   LOCKED(fake.contexts[0].generation = vprof_control_state.generation);
   assert_false(is_answered(client));
   LOCKED(fake.contexts[1].busy = false);
   assert_string_equal(hear(client), "ok");
   assert_string_equal(said("in_effect"), "1");
   close(client);
}

TEST(what_is_leased_lapses_with_the_connection)
{
   ask("stub stubs=lights only-program=7", "stubs");
   ask("contents contents=uniforms", "contents");

   int client = hold("stub stubs=fragment frame-on=flush lease=1");
   tell(client, "start path=leased.vprof contents=shaders lease=1");
   hear(client);
   assert_string_equal(said("stubs"), "fragment");
   assert_string_equal(said("contents"), "shaders");
   assert_string_equal(said("frame_on"), "flush");
   close(client);

   assert_string_equal(ask("wait " FOREVER, "last_output"), "leased.vprof");
   assert_string_equal(said("stubs"), "lights");
   assert_string_equal(said("only_program"), "7");
   assert_string_equal(said("contents"), "uniforms");
   assert_string_equal(said("frame_on"), "swap");
   assert_true(fake.published_at_once);
}

TEST(a_later_choice_of_stubs_outlasts_a_lease)
{
   int client = hold("stub stubs=fragment lease=1");

   ask("stub stubs=viewport", "stubs");
   close(client);
   ask("status", "stubs");
   assert_string_equal(ask("status", "stubs"), "viewport");
}

TEST(nothing_starts_once_the_process_is_exiting)
{
   LOCKED(vprof_control_finish());
   assert_string_equal(ask("start path=late.vprof", "message"), "it is exiting");
}

TEST(a_vmm_stubs_one_context_or_all)
{
   assert_string_equal(ask("stub stubs=geometry context=10", "stubs"), "geometry");
   assert_string_equal(ask("status context=11", "stubs"), "none");
   assert_int_equal(vprof_control_state.stubs.now.set, 0);

   int client = hold("stub stubs=textures lease=1");
   assert_string_equal(ask("status context=10", "stubs"), "textures");
   assert_int_equal(vprof_control_state.stubs.now.set, VPROF_STUB_TEXTURES);
   close(client);
   ask("status", "stubs");
   assert_string_equal(ask("status context=10", "stubs"), "geometry");
}

TEST(a_vmm_refuses_what_only_a_program_can_do)
{
   static const char *const cases[][2] = {
      {"start path=named.vprof", "a VMM opens no file, so its descriptor must come with start"},
      {"start record=all", "it is a VMM, and only a wrapped program takes record"},
      {"stub stubs=lights,fragment", "only a guest can stub lights"},
      {"status context=12", "its guest has no context 12"},
      {"experiment contents=shaders", "it is a VMM, and only a wrapped program takes contents"},
   };

   for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
      assert_string_equal(ask(cases[i][0], "message"), cases[i][1]);
   assert_int_equal(access("named.vprof", F_OK), -1);
}

#define IN(side, test) cmocka_unit_test_setup_teardown(test, as_##side, finish)

int
main(void)
{
   const struct CMUnitTest tests[] = {
      IN(program, the_status_shows_the_busiest_of_the_running_contexts),
      IN(program, a_capture_ends_at_its_count_and_its_outcome_outlives_a_failed_start),
      IN(program, a_stop_waits_for_the_contexts_only_as_long_as_it_is_told),
      IN(program, a_failed_write_ends_the_capture_and_is_told),
      IN(program, a_change_waits_for_every_busy_context),
      IN(program, what_is_leased_lapses_with_the_connection),
      IN(program, a_later_choice_of_stubs_outlasts_a_lease),
      IN(program, nothing_starts_once_the_process_is_exiting),
      IN(vmm, a_vmm_stubs_one_context_or_all),
      IN(vmm, a_vmm_refuses_what_only_a_program_can_do),
   };

   return cmocka_run_group_tests(tests, NULL, NULL);
}

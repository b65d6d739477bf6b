/* SPDX-License-Identifier: MIT */

#include <inttypes.h>

#include "common/base/vprof_clock.h"
#include "model/profile.h"
#include "run/live/status.h"
#include "run/workload.h"
#include "util/text.h"

#define MAX_TIMEOUT_S 86400

enum action {
   STATUS,
   START,
   STOP,
   STUB,
   CONTENTS
};
static const char *const actions[] = {"status", "start", "stop", "stub", "contents", NULL};

static struct vprof_workload_options given;
static char *output, *count, *timeout, *guest;

static const GOptionEntry entries[] = {
   VPROF_TEXT_OPTION(
      "output", 'o', &output, "FILE",
      "start: record here (default: the program's own capture, or " VPROF_DEFAULT_OUTPUT ")"),
   VPROF_TEXT_OPTION("count", 0, &count, "N", "start: record N frames, and wait for them"),
   VPROF_TEXT_OPTION("record", 0, &given.record, "LEVEL", "start: frames, calls (default) or all"),
   VPROF_TEXT_OPTION("gpu-timing", 0, &given.gpu_timing, "MODE",
                     "start: auto (default), pass, draw, serial or off"),
   VPROF_FLAG_OPTION("counters", &given.counters, "start: count vertices, primitives and pixels"),
   VPROF_TEXT_OPTION("keep-slower-than", 0, &given.keep_slower_than, "MS",
                     "start: keep calls only around slower frames"),
   VPROF_TEXT_OPTION("contents", 0, &given.contents, "LIST",
                     "start: take these contents, in this recording only"),
   VPROF_TEXT_OPTION("only-program", 0, &given.only_program, "N",
                     "stub: only the draws of this GL program"),
   VPROF_TEXT_OPTION("frame-on", 0, &given.frame_on, "EVENT",
                     "From now on end frames at swap, flush, finish or marker"),
   VPROF_TEXT_OPTION("context", 0, &guest, "N", "In a VMM: only this context of its guest"),
   VPROF_TEXT_OPTION("timeout", 0, &timeout, "SECONDS",
                     "How long to wait for a frame (default: 2)"),
   VPROF_TEXT_OPTION("format", 0, &given.format, "FORMAT", "table (default), csv or json"),
   {0},
};

static const struct vprof_usage usage = {
   "PID (status | start | stop | stub LIST | contents LIST)",
   "Controls a running program, and returns once the change has taken effect.\n"
   "Stubs: draws, host-draws, geometry, viewport, textures, fragment, lights, or none.\n"
   "Contents: swap-image, draw-image, textures, uniforms, vertices, shaders, or none.",
   "Examples:\n"
   "  virglprof ctl 4242 start -o now.vprof --count 100\n"
   "  virglprof ctl 4242 stub fragment,textures\n",
};

struct request {
   uint64_t pid, count, patience_ms;
   int action, format;
};

static bool
check_strays(const struct request *request, GError **error)
{
   const struct {
      const char *name;
      bool given;
      enum action action;
   } options[] = {
      {"output", output, START},           {"count", count, START},
      {"record", given.record, START},     {"gpu-timing", given.gpu_timing, START},
      {"counters", given.counters, START}, {"keep-slower-than", given.keep_slower_than, START},
      {"contents", given.contents, START}, {"only-program", given.only_program, STUB},
   };

   for (unsigned i = 0; i < G_N_ELEMENTS(options); i++) {
      if (options[i].given && (int)options[i].action != request->action)
         return vprof_fail(error, "--%s goes with %s", options[i].name, actions[options[i].action]);
   }
   return !given.frame_on || (request->action != STATUS && request->action != STOP) ||
          vprof_fail(error, "--frame-on goes with start, stub or contents");
}

static bool
parse_operands(struct request *request, char **operands, GError **error)
{
   if (!operands[0] || !operands[1])
      return vprof_fail(error, "name a process and an action, as in 'ctl 4242 status'");
   if (!vprof_parse_pid(operands[0], &request->pid, error))
      return false;

   request->action = vprof_find_word(actions, operands[1]);
   bool takes_list = request->action == STUB || request->action == CONTENTS;
   if (request->action < 0)
      return vprof_fail(error, "the action is status, start, stop, stub or contents, not '%s'",
                        operands[1]);
   if (takes_list && !operands[2])
      return vprof_fail(error, "%s takes a list, which may be 'none'", operands[1]);
   if (operands[2 + takes_list])
      return vprof_fail(error, "'%s' is one operand too many", operands[2 + takes_list]);
   if (!check_strays(request, error))
      return false;

   if (takes_list)
      *(request->action == STUB ? &given.stub : &given.contents) = g_strdup(operands[2]);
   return true;
}

static bool
parse_request(struct request *request, char **operands, GError **error)
{
   char *end = NULL;
   double seconds = timeout ? g_ascii_strtod(timeout, &end) : VPROF_PATIENCE_MS / 1e3;

   if (!parse_operands(request, operands, error) || !vprof_workload_check_values(&given, error) ||
       !vprof_cli_count("count", count, &request->count, error) ||
       !vprof_cli_count("context", guest, &(uint64_t){0}, error) ||
       !vprof_cli_word("format", given.format, vprof_format_words, &request->format, error))
      return false;
   if (count && !request->count)
      return vprof_fail(error, "--count takes 1 or more");
   if (!g_strcmp0(given.record, "off"))
      return vprof_fail(error, "start cannot record 'off'; the action for that is stop");
   if ((end && (*end || end == timeout)) || !(seconds >= 0 && seconds <= MAX_TIMEOUT_S))
      return vprof_fail(error, "--timeout takes seconds, from 0 to %d, not '%s'", MAX_TIMEOUT_S,
                        timeout);
   request->patience_ms = (uint64_t)(seconds * 1e3);
   return true;
}

static bool
send_action(struct vprof_client *client, const struct request *request, GError **error)
{
   bool has_own_file = vprof_client_text(client, "own_output");

   vprof_client_begin(client, actions[request->action]);
   vprof_workload_add_to_command(&given, client);
   vprof_client_add(client, "count", count);
   vprof_client_add(client, "context", guest);
   if (request->action != START || (has_own_file && !output))
      return vprof_client_ask(client, request->patience_ms, error);
   return vprof_client_ask_with_file(client, output ? output : VPROF_DEFAULT_OUTPUT,
                                     request->patience_ms, error);
}

/* The program may well have recorded every frame, and then exited before it could say so. */
static bool
count_in_file(struct vprof_status *status, const struct request *request, GError **error)
{
   g_autoptr(vprof_profile) profile =
      status->output ? vprof_profile_open((char *[]){(char *)status->output, NULL}, NULL) : NULL;
   const struct vprof_recorded_context *context =
      profile ? vprof_profile_choose(profile, NULL, NULL) : NULL;

   status->state = "idle";
   status->frames_recorded = context ? context->frames->len : status->frames_recorded;
   return (context && status->frames_recorded >= request->count) ||
          vprof_fail(error, "process %" PRIu64 " ended after %s of the %s frames, which are in %s",
                     status->pid, vprof_text_count(status->frames_recorded).text,
                     vprof_text_count(request->count).text, status->output);
}

static bool
await_count(struct vprof_client *client, const struct request *request, struct vprof_status *status,
            GError **error)
{
   for (bool warned = false; vprof_client_text(client, "output");) {
      uint64_t before = status->frames_recorded;

      vprof_client_begin(client, "wait");
      if (!vprof_client_ask(client, VPROF_PATIENCE_MS, error)) {
         if (client->state != VPROF_CLIENT_GONE)
            return false;
         g_clear_error(error);
         return count_in_file(status, request, error);
      }

      *status = vprof_status_of_capture(client);
      if (status->frames_recorded == before && vprof_client_text(client, "output") && !warned) {
         vprof_say("no frame came for a while; still waiting, with %s recorded",
                   vprof_text_count(before).text);
         warned = true;
      }
   }
   return vprof_client_text(client, "last_error") || status->frames_recorded >= request->count ||
          vprof_fail(error, "the recording was stopped after %s of the %s frames, which are in %s",
                     vprof_text_count(status->frames_recorded).text,
                     vprof_text_count(request->count).text, status->output);
}

static void
write_sentence(const struct request *request, const struct vprof_status *status)
{
   const char *list = request->action == STUB ? status->stubs : status->contents;
   g_autofree char *path = vprof_text_printable(status->output ? status->output : "");
   g_autofree char *words = vprof_text_printable(list ? list : "none");

   if (request->action == STUB)
      printf("Stubs: %s.\n", words);
   else if (request->action == CONTENTS)
      printf("Contents: %s%s.\n", words,
             list && !g_strcmp0(status->state, "idle") ? ", from the next 'start' on" : "");
   else if (request->action == START && !count)
      printf("Recording to %s.\n", path);
   else
      printf("Wrote %s to %s.\n", vprof_text_counted(status->frames_recorded, "frame").text, path);
}

static void
write_result(const struct request *request, const struct vprof_status *status, bool in_effect)
{
   json_t *object = json_pack("{si}", "schema", VPROF_JSON_SCHEMA);

   json_object_update_new(object, vprof_row_json(vprof_status_columns, status));
   vprof_json_put(object, "in_effect", json_boolean(in_effect));
   if (request->format == VPROF_FORMAT_JSON) {
      json_dumpf(object, stdout, JSON_INDENT(2));
      putchar('\n');
   } else if (request->format == VPROF_FORMAT_CSV) {
      vprof_json_as_csv(stdout, object);
   } else if (request->action == STATUS) {
      vprof_status_write(stdout, status);
   } else if (in_effect) {
      write_sentence(request, status);
   }
   json_decref(object);
}

static bool
control(struct vprof_client *client, const struct request *request, GError **error)
{
   if (!vprof_client_status(client, error))
      return false;
   if (guest && !vprof_client_is_host(client))
      return vprof_fail(error,
                        "--context is for a VMM; a program's contexts are controlled together");
   if ((request->action != STATUS || guest) && !send_action(client, request, error))
      return false;

   bool ends_file = count || request->action == STOP;
   struct vprof_status status = request->action == START || request->action == STOP
                                   ? vprof_status_of_capture(client)
                                   : vprof_status_of(client);
   struct vprof_short_text waited = vprof_text_duration(request->patience_ms * VPROF_MS);
   if (vprof_client_says(client, "in_effect", "0")) {
      g_autofree char *advice = vprof_client_no_frame_advice(client);
      write_result(request, &status, false);
      return vprof_fail(error, "no frame came in %s, so the change waits for the next. %s",
                        waited.text, advice);
   }
   if (count && !await_count(client, request, &status, error))
      return false;

   if ((ends_file || request->action == START) && vprof_client_text(client, "last_error"))
      return vprof_fail(error, "process %" PRIu64 " could not write all of %s: %s", client->pid,
                        status.output, vprof_client_text(client, "last_error"));
   if (ends_file && vprof_client_says(client, "last_undrained", "1"))
      vprof_say("no frame came in %s, so the capture was closed without its last GPU times",
                waited.text);
   write_result(request, &status, true);
   return true;
}

int
vprof_ctl_main(char **argv)
{
   g_autoptr(GError) error = NULL;
   g_auto(GStrv) operands = vprof_cli_parse(argv, &usage, entries, &error);
   struct request request = {0};

   if (!operands || !parse_request(&request, operands, &error))
      return vprof_cli_misused("ctl", error, VPROF_EXIT_USAGE);

   g_autoptr(vprof_client) client = vprof_client_connect(request.pid, &error);
   if (!client || !control(client, &request, &error))
      return vprof_cli_failed(error, VPROF_EXIT_FAILURE);
   return VPROF_EXIT_SUCCESS;
}

/* SPDX-License-Identifier: MIT */

#include "workload.h"

#include "common/format/vprof_contents.h"
#include "common/format/vprof_stubs.h"
#include "run/launch/install.h"
#include "run/launch/trace.h"
#include "util/output_file.h"

/* Times on the left, and counts on the right. It fits a window of 640 by 480. */
#define HUD_LAYOUT                                            \
   ".d.w200virglprof-guest+virglprof-wait+virglprof-present," \
   ".d.w200virglprof-host+virglprof-gpu,"                     \
   ".d.w200fps;"                                              \
   ".d.w200virglprof-draws,"                                  \
   ".d.w200virglprof-submits+virglprof-compiles,"             \
   ".d.w200virglprof-upload+virglprof-readback"
#define HUD_PERIOD "0.1"

enum value_kind {
   WORD,
   WORD_LIST,
   FRAMES,
   MILLISECONDS,
   COUNT
};

/* The options that reach the wrapper as variables, or in a command. */
static const struct passed_on {
   const char *option;
   const char *variable;
   size_t offset;
   enum value_kind kind;
   const char *const *words;
} passed_on[] = {
#define AT(member) offsetof(struct vprof_workload_options, member)
   {"record", "VIRGLPROF_RECORD", AT(record), WORD, vprof_level_words},
   {"gpu-timing", "VIRGLPROF_GPU_TIMING", AT(gpu_timing), WORD, vprof_timing_words},
   {"frame-on", "VIRGLPROF_FRAME_ON", AT(frame_on), WORD, vprof_frame_on_words},
   {"frames", "VIRGLPROF_FRAMES", AT(frames), FRAMES, NULL},
   {"stub", "VIRGLPROF_STUB", AT(stub), WORD_LIST, vprof_stub_words},
   {"only-program", "VIRGLPROF_ONLY_PROGRAM", AT(only_program), COUNT, NULL},
   {"keep-slower-than", "VIRGLPROF_KEEP_SLOWER_THAN", AT(keep_slower_than), MILLISECONDS, NULL},
   {"contents", "VIRGLPROF_CONTENTS", AT(contents), WORD_LIST, vprof_content_words},
#undef AT
};

static const char *
value_of(const struct vprof_workload_options *given, const struct passed_on *option)
{
   return G_STRUCT_MEMBER(char *const, given, option->offset);
}

static bool
check_value(const struct passed_on *option, const char *value, GError **error)
{
   switch (option->kind) {
   case WORD:
      return vprof_cli_word(option->option, value, option->words, &(int){0}, error);
   case WORD_LIST:
      return vprof_cli_word_set(option->option, value, option->words, &(uint32_t){0}, error);
   case FRAMES:
      return vprof_cli_frames(value, &(struct vprof_frame_range){0}, error);
   case MILLISECONDS:
      return !value || vprof_parse_milliseconds(value, &(uint64_t){0}) ||
             vprof_fail(error, "--%s takes milliseconds above 0, such as 50 or 16.7, not '%s'",
                        option->option, value);
   default:
      return vprof_cli_count(option->option, value, &(uint64_t){0}, error);
   }
}

bool
vprof_workload_check_values(const struct vprof_workload_options *given, GError **error)
{
   for (unsigned i = 0; i < G_N_ELEMENTS(passed_on); i++) {
      if (!check_value(&passed_on[i], value_of(given, &passed_on[i]), error))
         return false;
   }
   return !given->keep_slower_than || g_strcmp0(given->record, "frames") ||
          vprof_fail(error, "--keep-slower-than keeps calls, and --record frames has none");
}

void
vprof_workload_add_to_command(const struct vprof_workload_options *given,
                              struct vprof_client *client)
{
   for (unsigned i = 0; i < G_N_ELEMENTS(passed_on); i++) {
      const char *option = passed_on[i].option;

      vprof_client_add(client, strcmp(option, "stub") ? option : "stubs",
                       value_of(given, &passed_on[i]));
   }
   vprof_client_add(client, "counters", given->counters ? "1" : NULL);
}

static bool
check_running(struct vprof_workload *target, bool has_other, GError **error)
{
   const struct vprof_workload_options *given = target->given;

   target->is_trace = false;
   if (has_other)
      return vprof_fail(error, "give only one of --pid, a trace and a command");
   if (given->transport || given->host_env)
      return vprof_fail(error,
                        "--%s is for starting a program, and --pid names one that is running",
                        given->transport ? "transport" : "host-env");
   return vprof_parse_pid(given->pid, &target->pid, error);
}

static bool
check_vm_options(struct vprof_workload *target, GError **error)
{
   const struct vprof_workload_options *given = target->given;
   int accel = VPROF_VM_ANY, display = VPROF_VM_X11;

   if (target->plan.transport != VPROF_TRANSPORT_QEMU)
      return !(given->vm_accel || given->vm_display || given->vm_shares || given->vm_arguments) ||
             vprof_fail(error, "the --vm options need --transport qemu");
   if (!vprof_cli_word("vm-accel", given->vm_accel, vprof_vm_accel_words, &accel, error) ||
       !vprof_cli_word("vm-display", given->vm_display, vprof_vm_display_words, &display, error))
      return false;

   target->plan.vm =
      (struct vprof_vm_plan){(enum vprof_vm_accel)accel, (enum vprof_vm_display)display,
                             given->vm_shares, given->vm_arguments};
   if (vprof_is_in_own_vm())
      target->plan.transport = VPROF_TRANSPORT_DEVICE;
   return true;
}

static bool
check_options(struct vprof_workload *target, GError **error)
{
   const struct vprof_workload_options *given = target->given;
   int transport = VPROF_TRANSPORT_AUTO, format = VPROF_FORMAT_TABLE;

   if (!vprof_workload_check_values(given, error))
      return false;
   for (char **setting = given->host_env; setting && *setting; setting++) {
      if (**setting == '=' || !strchr(*setting, '='))
         return vprof_fail(error, "--host-env takes NAME=VALUE, not '%s'", *setting);
   }
   if (!vprof_cli_word("transport", given->transport, vprof_transport_words, &transport, error) ||
       !vprof_cli_word("format", given->format, vprof_format_words, &format, error))
      return false;

   target->format = (enum vprof_format)format;
   target->plan = (struct vprof_session_plan){.transport = (enum vprof_transport)transport,
                                              .needs_display = true,
                                              .host_env = given->host_env};
   return check_vm_options(target, error);
}

bool
vprof_workload_parse(struct vprof_workload *target, char **argv, const struct vprof_usage *usage,
                     const GOptionEntry *entries, const struct vprof_workload_options *given,
                     bool markers, GError **error)
{
   char **command;
   g_auto(GStrv) ours = vprof_cli_split(argv, &command);

   *target = (struct vprof_workload){.is_trace = !command, .given = given};

   g_auto(GStrv) operands = vprof_cli_parse(ours, usage, entries, error);
   if (!operands) {
      if (!command && g_error_matches(*error, G_OPTION_ERROR, G_OPTION_ERROR_UNKNOWN_OPTION))
         g_prefix_error(error, "a program and its own options go after '--': ");
      return false;
   }

   if (given->pid)
      return check_running(target, command || operands[0], error) && check_options(target, error);

   if (command && operands[0])
      vprof_fail(error, "'%s' is not an option; give either a trace or, after --, a command",
                 operands[0]);
   else if (command && command[0])
      target->command = g_strdupv(command);
   else if (!operands[0])
      vprof_fail(error, "say what to profile: -- COMMAND, or an apitrace file");
   else if (operands[1])
      vprof_fail(error, "a program and its arguments go after '--': virglprof %s -- %s %s ...",
                 argv[0], operands[0], operands[1]);
   else
      target->command =
         vprof_trace_command(argv[0], operands[0], markers || given->only_program, error);
   return target->command && check_options(target, error);
}

void
vprof_workload_finish(struct vprof_workload *target)
{
   g_strfreev(target->command);
}

bool
vprof_workload_start(const struct vprof_workload *target, struct vprof_session *session,
                     GError **error)
{
   if (!vprof_session_start(session, &target->plan, error))
      return false;

   for (unsigned i = 0; i < G_N_ELEMENTS(passed_on); i++) {
      const char *value = value_of(target->given, &passed_on[i]);
      if (value)
         vprof_env_set(&session->env, passed_on[i].variable, value);
   }
   if (target->given->counters)
      vprof_env_set(&session->env, "VIRGLPROF_COUNTERS", "1");

   /* A layout of the user's own is kept if it has any of our counters. */
   const char *layout = g_getenv("GALLIUM_HUD");
   if (target->given->hud && !(layout && strstr(layout, "virglprof-")))
      vprof_env_set(&session->env, "GALLIUM_HUD", HUD_LAYOUT);
   if (target->given->hud)
      session->env = g_environ_setenv(session->env, "GALLIUM_HUD_PERIOD", HUD_PERIOD, false);
   return true;
}

/* What the VM writes outside the session's folder is thrown away, so a page goes there first. */
static char **
repeated_command(char **argv, const char *page)
{
   g_autoptr(GStrvBuilder) words = g_strv_builder_new();
   g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
   char **command;
   g_auto(GStrv) ours = vprof_cli_split(argv, &command);

   g_strv_builder_add(words, self ? self : "virglprof");
   g_strv_builder_addv(words, (const char **)ours);
   if (page)
      g_strv_builder_add_many(words, "--html", page, NULL);
   if (command)
      g_strv_builder_addv(words, (const char **)command - 1);
   return g_strv_builder_end(words);
}

static bool
copy_page(const char *from, const char *to, GError **error)
{
   g_auto(vprof_output_file) out = {0};
   g_autofree char *text = NULL;

   if (!g_file_get_contents(from, &text, NULL, error) || !vprof_output_file_open(&out, to, error))
      return false;
   fputs(text, out.file);
   return vprof_output_file_commit(&out, error);
}

int
vprof_workload_repeat_in_vm(const struct vprof_workload *target, char **argv)
{
   g_autoptr(GError) error = NULL;
   g_auto(GStrv) env = g_get_environ();
   struct vprof_session session;
   int status = VPROF_EXIT_FAILURE;

   if (vprof_session_start(&session, &target->plan, &error)) {
      g_autofree char *page =
         target->given->html ? g_build_filename(session.folder, "page.html", NULL) : NULL;
      g_auto(GStrv) command = repeated_command(argv, page);

      status = vprof_session_run(&session, command, env, &error);
      if (page && !status && !error)
         copy_page(page, target->given->html, &error);
   }
   vprof_session_stop(&session);
   vprof_session_explain(&session, status != 0);
   vprof_session_finish(&session);
   return error ? vprof_cli_failed(error, VPROF_EXIT_FAILURE) : status;
}

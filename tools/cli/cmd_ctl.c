/* SPDX-License-Identifier: MIT */

#include "common/base/vprof_clock.h"
#include "render/status_output.h"
#include "workload_options.h"

static struct vprof_option_value output, timeout, format;
static struct vprof_ctl ctl = {.options = vprof_given};
static uint64_t pid;

static const struct vprof_command_option start_options[] = {
   VPROF_OUTPUT_OPTION(
      &output, "FILE",
      "start: record here (default: the program's own capture, or " VPROF_DEFAULT_OUTPUT ")"),
   VPROF_OWN_OPTION(&vprof_given[VPROF_OPTION_FRAME_COUNT], "count", NUMBER, "N",
                    "start: record N frames, and wait for them", .least = 1,
                    .expected = "1 or more"),
   VPROF_SHARED_OPTION(RECORD, "start: frames, calls (default) or all"),
   VPROF_SHARED_OPTION(GPU_TIMING, "start: %s"),
   VPROF_SHARED_OPTION(COUNTERS, "start: count vertices, primitives and pixels"),
   VPROF_SHARED_OPTION(KEEP_SLOWER_THAN, "start: keep calls only around slower frames"),
   VPROF_SHARED_OPTION(CONTENTS, "start, for this recording only: take %s"),
   {0},
};

static const struct vprof_command_option options[] = {
   VPROF_SHARED_OPTION(ONLY_PROGRAM, "stub: only the draws of this GL program"),
   VPROF_SHARED_OPTION(FRAME_ON, "From now on end frames at %s"),
   VPROF_SHARED_OPTION(CONTEXT, "In a VMM: only this context of its guest"),
   VPROF_OWN_OPTION(&timeout, "timeout", NUMBER, "SECONDS",
                    "How long to wait for a frame (default: 2)",
                    .fallback = VPROF_PATIENCE_MS * VPROF_MS, .parse = vprof_parse_seconds,
                    .most = 86400 * VPROF_S, .expected = "seconds, from 0 to 86400"),
   VPROF_FORMAT_OPTION(&format),
   {0},
};

static bool
check_action_options(GError **error)
{
   for (const struct vprof_command_option *row = start_options; row->option; row++) {
      if (row->value->text && ctl.action != VPROF_CTL_START)
         return vprof_fail(error, "--%s goes with start", row->option->name);
   }
   if (vprof_given[VPROF_OPTION_ONLY_PROGRAM].text && ctl.action != VPROF_CTL_STUB)
      return vprof_fail(error, "--only-program goes with stub");
   if (vprof_given[VPROF_OPTION_FRAME_ON].text &&
       (ctl.action == VPROF_CTL_STATUS || ctl.action == VPROF_CTL_STOP))
      return vprof_fail(error, "--frame-on goes with start, stub or contents");
   return vprof_given[VPROF_OPTION_RECORD].number != VPROF_LEVEL_OFF ||
          vprof_fail(error, "start cannot record 'off'; the action for that is stop");
}

static bool
check(const struct vprof_invocation *invocation, GError **error)
{
   char **operands = invocation->operands;

   if (!operands[0] || !operands[1])
      return vprof_fail(error, "name a process and an action, as in 'ctl 4242 status'");
   if (!vprof_find_process(operands[0], &pid, &vprof_given[VPROF_OPTION_CONTEXT], error))
      return false;

   int action = vprof_find_word(vprof_ctl_words, operands[1]);
   bool takes_list = action == VPROF_CTL_STUB || action == VPROF_CTL_CONTENTS;
   enum vprof_option_id list = action == VPROF_CTL_STUB ? VPROF_OPTION_STUB : VPROF_OPTION_CONTENTS;
   if (action < 0)
      return vprof_fail(error, "the action is status, start, stop, stub or contents, not '%s'",
                        operands[1]);
   if (takes_list && !operands[2])
      return vprof_fail(error, "%s takes a list, which may be 'none'", operands[1]);
   if (operands[2 + takes_list])
      return vprof_fail(error, "'%s' is one operand too many", operands[2 + takes_list]);

   ctl.action = action;
   return check_action_options(error) && vprof_given_check(error) &&
          (!takes_list ||
           vprof_command_parse(&vprof_options[list], operands[2], &vprof_given[list], error));
}

static bool
run(G_GNUC_UNUSED struct vprof_invocation *invocation, GError **error)
{
   ctl.output = output.text;
   ctl.patience_ms = timeout.number / VPROF_MS;

   bool done = vprof_ctl_run(&ctl, pid, error);
   if (done || ctl.waits)
      vprof_ctl_write(stdout, &ctl, format.number);
   return done;
}

const struct vprof_command vprof_command_ctl = {
   .name = "ctl",
   .job = "Start or stop recording, or switch stubs, in a running program",
   .operands = "PID (status | start | stop | stub LIST | contents LIST)",
   .summary = "Controls a running program, and returns once the change has taken effect.\n"
              "Stubs: draws, host-draws, geometry, viewport, textures, fragment, lights, or none.\n"
              "Contents: swap-image, draw-image, textures, uniforms, vertices, shaders, or none.",
   .examples = "Examples:\n"
               "  virglprof ctl 4242 start -o now.vprof --count 100\n"
               "  virglprof ctl 4242 stub fragment,textures\n",
   .options = {start_options, options},
   .check = check,
   .run = run,
};

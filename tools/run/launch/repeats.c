/* SPDX-License-Identifier: MIT */

#include "repeats.h"

#include <inttypes.h>
#include <unistd.h>

#include "common/base/vprof_clock.h"
#include "common/base/vprof_value.h"
#include "model/ending.h"
#include "run/supervise/complete.h"
#include "run/system/children.h"
#include "run/system/load.h"

struct run {
   uint64_t number;
   struct vprof_load before, after;
   int status;
   bool is_unwrapped;                   /* so nothing else has noted how it ended */
   struct vprof_short_text host_ending; /* or empty */
};

static void
note_run(struct vprof_appender *appender, void *data)
{
   const struct run *run = data;
   const struct vprof_load *before = &run->before, *after = &run->after;
   uint64_t ours_ns = after->our_cpu_ns - before->our_cpu_ns;

   vprof_appender_note_number(appender, "run", run->number);
   if (before->steal_ns != VPROF_NONE && after->steal_ns != VPROF_NONE) {
      vprof_appender_note_number(appender, "steal_ns",
                                 vprof_minus(after->steal_ns, before->steal_ns));
      vprof_appender_note_number(appender, "machine_ns",
                                 (after->wall_ns - before->wall_ns) *
                                    (uint64_t)sysconf(_SC_NPROCESSORS_ONLN));
      vprof_appender_note_number(
         appender, "others_cpu_ns",
         vprof_minus(after->machine_cpu_ns, before->machine_cpu_ns + ours_ns));
   }

   if (run->is_unwrapped)
      vprof_note_status(appender, vprof_wait_status(run->status));
   /* Each process has its own renderer, so one that ended well did not have the one that died. */
   if (*run->host_ending.text && (appender->file->truncated || run->status)) {
      vprof_appender_note(appender, "ending", vprof_how_words[VPROF_HOW_HOST_LOST]);
      vprof_appender_note(appender, "host_ending", run->host_ending.text);
   }
}

/* The side whose captures tell of the run. */
static const char *
side_of(const struct vprof_repeats *runs)
{
   return runs->workload->plan.stock_guest ? "host" : "guest";
}

/* Returns its captures. */
static char **
run_once(struct vprof_repeats *runs)
{
   g_autoptr(GError) error = NULL;
   struct run run = {runs->launches->len, vprof_load_now(), .status = VPROF_EXIT_RUN_FAILED,
                     .is_unwrapped = runs->workload->plan.stock_guest};

   g_array_set_size(runs->launches, runs->launches->len + 1);
   struct vprof_launch *launch = &g_array_index(runs->launches, struct vprof_launch, run.number);
   if (vprof_workload_start(runs->workload, launch, &error))
      run.status = vprof_launch_supervise(launch, runs->workload->command, runs->quiet, &error);
   if (error)
      vprof_say("%s", error->message);
   vprof_launch_stop(launch);
   run.after = vprof_load_now();

   /* A VM that fails may have recorded much by then. */
   bool in_vm = launch->transport == VPROF_TRANSPORT_QEMU;
   char **paths = vprof_launch_captures(launch);
   runs->status = run.status;
   runs->started = paths[0] || !(error || (in_vm && (run.status == VPROF_EXIT_NOT_FOUND ||
                                                     run.status == VPROF_EXIT_CANNOT_EXECUTE)));
   if (runs->started)
      vprof_launch_explain(launch, run.status != 0);

   if (launch->host_crash) {
      run.host_ending = vprof_wait_status_text(launch->host_crash);
      vprof_say("the host's renderer %s", run.host_ending.text);
   } else if (in_vm && error) {
      run.host_ending = (struct vprof_short_text){"ended first"};
   }
   vprof_amend_captures(paths, side_of(runs), note_run, &run, NULL);
   return paths;
}

/* It has no context to carry its ending, so those of the run before do. */
static void
note_empty_run(struct vprof_appender *appender, void *status)
{
   vprof_note_status(appender, vprof_wait_status(*(int *)status));
   vprof_appender_note(appender, "next_run_empty", "1");
}

void
vprof_repeats_run(struct vprof_repeats *runs, uint64_t count)
{
   g_autoptr(GStrvBuilder) all = g_strv_builder_new();
   g_auto(GStrv) earlier = NULL;

   runs->launches = g_array_new(false, false, sizeof(struct vprof_launch));
   g_array_set_clear_func(runs->launches, (GDestroyNotify)vprof_launch_finish);
   for (bool goes_on = true; goes_on && runs->launches->len < count;) {
      if (count > 1 && !runs->quiet)
         vprof_say("run %u of %" PRIu64, runs->launches->len + 1, count);

      char **paths = run_once(runs);
      bool recorded = paths[0] || runs->workload->plan.bare;
      if (!recorded && earlier && !vprof_children_stop_signal()) {
         vprof_say("run %u made no GL context", runs->launches->len);
         if (runs->status)
            vprof_amend_captures(earlier, side_of(runs), note_empty_run, &runs->status, NULL);
         else
            runs->status = VPROF_EXIT_RUN_FAILED;
      }
      g_strv_builder_addv(all, (const char **)paths);
      g_strfreev(earlier);
      earlier = paths;
      goes_on = recorded && !runs->status && !vprof_children_stop_signal();
   }
   if (runs->launches->len < count)
      vprof_say("stopped after run %u of %" PRIu64, runs->launches->len, count);
   runs->captures = g_strv_builder_end(all);
}

void
vprof_repeats_finish(struct vprof_repeats *runs)
{
   g_clear_pointer(&runs->launches, g_array_unref);
   g_strfreev(runs->captures);
}

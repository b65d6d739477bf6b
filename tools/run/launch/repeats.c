/* SPDX-License-Identifier: MIT */

#include "repeats.h"

#include <inttypes.h>
#include <sys/wait.h>
#include <unistd.h>

#include "children.h"
#include "common/base/vprof_clock.h"
#include "common/base/vprof_value.h"
#include "complete.h"
#include "load.h"
#include "model/ending.h"

struct run {
   uint64_t number;
   struct vprof_session *session;
   struct vprof_load before, after;
   int status;
   char *host_ending; /* or NULL */
};

static char *
describe_crash(int status)
{
   g_autofree char *name = WIFSIGNALED(status) ? vprof_signal_name(WTERMSIG(status)) : NULL;

   return name ? g_strdup_printf("died of %s", name)
               : g_strdup_printf("exited with status %d", WEXITSTATUS(status));
}

static void
note_load(struct vprof_appender *appender, const struct run *run)
{
   const struct vprof_load *before = &run->before, *after = &run->after;
   uint64_t ours_ns =
      after->children_cpu_ns + after->own_cpu_ns - before->children_cpu_ns - before->own_cpu_ns;

   vprof_appender_note_number(appender, "host_cpu_ns", run->session->host_cpu_ns);
   if (before->steal_ns == VPROF_NONE || after->steal_ns == VPROF_NONE)
      return;
   vprof_appender_note_number(appender, "steal_ns", vprof_minus(after->steal_ns, before->steal_ns));
   vprof_appender_note_number(appender, "machine_ns",
                              (after->wall_ns - before->wall_ns) *
                                 (uint64_t)sysconf(_SC_NPROCESSORS_ONLN));
   vprof_appender_note_number(appender, "others_cpu_ns",
                              vprof_minus(after->machine_cpu_ns, before->machine_cpu_ns + ours_ns));
}

/* Each process has a renderer of its own, so one that ended well did not have the one that died. */
static void
note_run(const struct run *run, const char *path)
{
   g_auto(vprof_appender) appender;

   if (!vprof_appender_init(&appender, path, NULL) || !appender.file->has_guest)
      return;

   vprof_appender_note_number(&appender, "run", run->number);
   note_load(&appender, run);
   if (run->host_ending && (appender.file->truncated || run->status)) {
      vprof_appender_note(&appender, "ending", vprof_how_words[VPROF_HOW_HOST_LOST]);
      vprof_appender_note(&appender, "host_ending", run->host_ending);
   }
   vprof_appender_commit(&appender, NULL);
}

/* Returns false if it left no capture. */
static bool
play(struct vprof_repeats *runs, const struct vprof_workload *target, bool quiet)
{
   g_autoptr(GError) error = NULL;
   struct vprof_session *session = g_new(struct vprof_session, 1);
   struct run run = {runs->sessions->len, session, vprof_load_now(),
                     .status = VPROF_EXIT_RUN_FAILED};

   g_ptr_array_add(runs->sessions, session);
   if (vprof_workload_start(target, session, &error))
      run.status = vprof_session_supervise(session, target->command, quiet, &error);
   if (error)
      vprof_say("%s", error->message);
   vprof_session_stop(session);
   run.after = vprof_load_now();

   /* A VM that fails may have recorded much by then. */
   bool in_vm = session->transport == VPROF_TRANSPORT_QEMU;
   g_auto(GStrv) paths = vprof_session_captures(session);
   runs->status = run.status;
   runs->started = paths[0] || !(error || (in_vm && (run.status == VPROF_EXIT_NOT_FOUND ||
                                                     run.status == VPROF_EXIT_CANNOT_EXECUTE)));
   if (runs->started)
      vprof_session_explain(session, run.status != 0);

   g_autofree char *host_ending = session->host_crash ? describe_crash(session->host_crash)
                                  : in_vm && error    ? g_strdup("ended first")
                                                      : NULL;
   if (session->host_crash)
      vprof_say("the host's renderer %s", host_ending);
   run.host_ending = host_ending;
   for (char **path = paths; *path; path++)
      note_run(&run, *path);
   return paths[0];
}

/* It has no context to carry its ending, so those of the run before do. */
static void
note_empty_run(struct vprof_repeats *runs)
{
   g_auto(GStrv) paths = vprof_session_captures(runs->sessions->pdata[runs->sessions->len - 2]);

   vprof_say("run %u made no GL context", runs->sessions->len);
   for (char **path = paths; runs->status && *path; path++) {
      g_auto(vprof_appender) appender;

      if (vprof_appender_init(&appender, *path, NULL) && appender.file->has_guest) {
         vprof_note_status(&appender, vprof_wait_status(runs->status));
         vprof_appender_note(&appender, "next_run_empty", "1");
         vprof_appender_commit(&appender, NULL);
      }
   }
   runs->status = runs->status ? runs->status : VPROF_EXIT_RUN_FAILED;
}

static void
destroy_session(void *session)
{
   vprof_session_finish(session);
   g_free(session);
}

void
vprof_repeats_play(struct vprof_repeats *runs, const struct vprof_workload *target, uint64_t count,
                   bool quiet)
{
   bool goes_on = true;

   *runs = (struct vprof_repeats){.sessions = g_ptr_array_new_with_free_func(destroy_session)};
   while (goes_on && runs->sessions->len < count) {
      if (count > 1 && !quiet)
         vprof_say("run %u of %" PRIu64, runs->sessions->len + 1, count);

      bool recorded = play(runs, target, quiet) || target->plan.bare;
      if (!recorded && runs->sessions->len > 1 && !vprof_children_stop_signal())
         note_empty_run(runs);
      goes_on = recorded && !runs->status && !vprof_children_stop_signal();
   }
   if (runs->sessions->len < count)
      vprof_say("stopped after run %u of %" PRIu64, runs->sessions->len, count);
}

char **
vprof_repeats_captures(const struct vprof_repeats *runs)
{
   g_autoptr(GStrvBuilder) all = g_strv_builder_new();
   g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

   /* With --keep-parts, each session also sees the files of those after it. */
   for (unsigned i = 0; i < runs->sessions->len; i++) {
      const struct vprof_session *session = runs->sessions->pdata[i];
      g_auto(GStrv) paths = vprof_session_captures(session);

      for (char **path = paths; *path; path++) {
         if (g_hash_table_add(seen, g_strdup(*path)))
            g_strv_builder_add(all, *path);
      }
   }
   return g_strv_builder_end(all);
}

void
vprof_repeats_keep(struct vprof_repeats *runs)
{
   for (unsigned i = 0; i < runs->sessions->len; i++) {
      struct vprof_session *session = runs->sessions->pdata[i];

      session->keep_folder = true;
      if (session->parts)
         vprof_say("the recording is kept in %s, and 'virglprof report' reads the files there",
                   session->parts);
   }
}

void
vprof_repeats_finish(struct vprof_repeats *runs)
{
   g_clear_pointer(&runs->sessions, g_ptr_array_unref);
}

/* SPDX-License-Identifier: MIT */

/* An experiment on a running program. It lasts only as long as the connection. */

#include "running.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

#include "run/launch/children.h"

/* Sealed, so that the program can trust it not to shrink under its mapping. */
static int
share_plan(struct vprof_run *run, const struct vprof_client *client, GError **error)
{
   const char *frame_on = run->trial->target->given->frame_on;
   struct vprof_experiment first =
      vprof_run_plan(run, vprof_client_says(client, "transport", "device"),
                     frame_on ? frame_on : vprof_client_text(client, "frame_on"));
   int fd = memfd_create("virglprof-experiment", MFD_CLOEXEC | MFD_ALLOW_SEALING);

   if (fd >= 0 && write(fd, &first, sizeof(first)) == sizeof(first) &&
       !fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_SEAL))
      run->experiment = vprof_experiment_map_fd(fd);
   if (run->experiment)
      return fd;

   vprof_fail(error, "cannot share memory with the program: %s", g_strerror(errno));
   if (fd >= 0)
      close(fd);
   return -1;
}

static bool
begin(struct vprof_run *run, struct vprof_client *client, int capture, GError **error)
{
   int plan = vprof_client_status(client, error) ? share_plan(run, client, error) : -1;

   if (plan < 0)
      return false;

   vprof_client_begin(client, "experiment");
   vprof_workload_add_to_command(run->trial->target->given, client);
   client->fds[client->fd_count++] = capture;
   client->fds[client->fd_count++] = plan;

   bool begun = vprof_client_ask(client, 0, error);
   close(plan);
   return begun;
}

static enum vprof_runner_ending
attend(struct vprof_run *run, struct vprof_client *client)
{
   while (vprof_monotonic_ns() < run->deadline_ns) {
      if (vprof_program_wait(&(struct vprof_family){0}, vprof_run_tick(run), NULL) ==
          VPROF_PROGRAM_INTERRUPTED)
         return VPROF_ENDING_INTERRUPTED;
      if (vprof_client_is_gone(client))
         return VPROF_ENDING_EXITED;
      if (vprof_run_look_if_due(run))
         return VPROF_ENDING_CLEAR;
   }
   return VPROF_ENDING_TIME_UP;
}

/* It is not our child, so there is no status. But one that exits ends its capture first. */
static bool
check_clean_exit(const struct vprof_run *run, GError **error)
{
   const struct vprof_profile *profile = run->trial->evidence.profile;
   uint32_t stubs =
      vprof_stubs_that_apply(vprof_experiment_block(run->experiment).stubs, run->experiment->seen);

   return (profile && !vprof_capture_is_truncated(profile->capture)) ||
          vprof_fail(error, "process %" PRIu64 " crashed or was killed, while %s was stubbed",
                     run->trial->target->pid, stubs ? vprof_stub_list(stubs).text : "nothing");
}

static char **
list_capture(void *path)
{
   return g_strdupv((char *[]){path, NULL});
}

bool
vprof_run_attach(struct vprof_run *run, GError **error)
{
   struct vprof_runner *trial = run->trial;
   g_autoptr(vprof_client) client = vprof_client_connect(trial->target->pid, error);
   g_autofree char *name = NULL;
   int capture = client ? g_file_open_tmp("virglprof-XXXXXX", &name, error) : -1;

   if (capture < 0)
      return false;

   /* With no name, it goes when both have let go of it, however they end. */
   g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", capture);
   unlink(name);
   run->list_captures = list_capture;
   run->captures = path;
   vprof_children_begin();

   bool ran = begin(run, client, capture, error);
   if (ran) {
      trial->ending = attend(run, client);
      vprof_progress_clear(&run->progress);
      vprof_client_begin(client, "stop");
      vprof_client_ask(client, run->reserve_ns / VPROF_MS, NULL);
      vprof_run_look_last(run);
   }
   close(capture);
   return ran && (trial->ending != VPROF_ENDING_EXITED || check_clean_exit(run, error));
}

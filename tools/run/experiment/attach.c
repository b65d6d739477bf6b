/* SPDX-License-Identifier: MIT */

/* An experiment on a running program. It lasts only as long as the connection. */

#include "runner.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include "run/live/client.h"
#include "run/system/children.h"

/* Sealed, so that the program can trust it not to shrink under its mapping. */
static int
share_plan(struct vprof_runner *runner, const struct vprof_client *client, GError **error)
{
   struct vprof_experiment first =
      vprof_runner_plan(runner, runner->in_vmm || vprof_client_says(client, "transport", "device"));
   int fd = memfd_create("virglprof-experiment", MFD_CLOEXEC | MFD_ALLOW_SEALING);

   if (fd >= 0 && write(fd, &first, sizeof(first)) == sizeof(first) &&
       !fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_SEAL))
      runner->experiment = vprof_experiment_map_fd(fd);
   if (runner->experiment)
      return fd;

   vprof_fail(error, "cannot share memory with the program: %s", g_strerror(errno));
   if (fd >= 0)
      close(fd);
   return -1;
}

/* A VMM is told whose contexts to stub: by default, those of the busiest program. */
static bool
add_vmm_options(const struct vprof_runner *runner, struct vprof_client *client, uint64_t busiest,
                GError **error)
{
   struct vprof_option_value options[VPROF_OPTION_COUNT];
   uint64_t named = runner->workload->guest_context;
   uint64_t context = runner->context != VPROF_NONE ? runner->context
                      : named != VPROF_NONE         ? named
                                                    : busiest;
   g_autofree char *number = g_strdup_printf("%" PRIu64, context);

   memcpy(options, runner->workload->options, sizeof(options));
   options[VPROF_OPTION_RECORD].text = NULL;
   options[VPROF_OPTION_CONTEXT].text = number;
   vprof_client_add_options(client, options);
   return context != VPROF_NONE ||
          vprof_fail(error, "process %" PRIu64 " is a VMM whose guest has no GL context",
                     client->pid);
}

static bool
begin(struct vprof_runner *runner, struct vprof_client *client, int capture, GError **error)
{
   if (!vprof_client_status(client, error))
      return false;
   runner->in_vmm = vprof_client_is_host(client);

   uint64_t busiest = vprof_client_number(client, "context");
   vprof_client_begin(client, "experiment");
   if (runner->in_vmm && !add_vmm_options(runner, client, busiest, error))
      return false;
   if (!runner->in_vmm) {
      vprof_client_add_options(client, runner->workload->options);
      vprof_client_add(client, "contents", runner->contents);
   }

   int plan = share_plan(runner, client, error);
   if (plan < 0)
      return false;
   client->fds[client->fd_count++] = capture;
   client->fds[client->fd_count++] = plan;

   bool begun = vprof_client_ask(client, 0, error);
   close(plan);
   return begun;
}

struct attachment {
   const struct vprof_runner *runner;
   const struct vprof_client *client;
};

/* A program hangs up when it exits. A VMM stops the experiment when its guest's program does. */
static bool
has_exited(void *data)
{
   const struct attachment *attachment = data;

   return !attachment->runner->experiment->running ||
          poll(&(struct pollfd){attachment->client->fd, POLLRDHUP, 0}, 1, 0) > 0;
}

/* It is not our child, so there is no status. But one that exits ends its capture first. */
static bool
check_clean_exit(const struct vprof_runner *runner, GError **error)
{
   const struct vprof_profile *profile = runner->evidence.profile;
   uint32_t stubs = vprof_runner_stubs(runner);

   return (profile && !profile->truncated) ||
          vprof_fail(error, "process %" PRIu64 " crashed or was killed, while %s was stubbed",
                     runner->workload->pid, stubs ? vprof_stub_list(stubs).text : "nothing");
}

bool
vprof_runner_attach(struct vprof_runner *runner, GError **error)
{
   g_autoptr(vprof_client) client = vprof_client_connect(runner->workload->pid, error);
   g_autofree char *name = NULL;
   int capture = client ? g_file_open_tmp("virglprof-XXXXXX", &name, error) : -1;

   if (capture < 0)
      return false;

   /* With no name, it goes when both have let go of it, however they end. */
   runner->capture = g_strdup_printf("/proc/self/fd/%d", capture);
   unlink(name);
   vprof_children_begin();

   bool ran = begin(runner, client, capture, error);
   if (ran) {
      vprof_runner_wait(runner, has_exited, &(struct attachment){runner, client});
      vprof_client_begin(client, "stop");
      vprof_client_ask(client, runner->reserve_ns / VPROF_MS, NULL);
      vprof_runner_check_last(runner);
   }
   close(capture);
   return ran && (runner->ending != VPROF_ENDING_EXITED || check_clean_exit(runner, error));
}

/* SPDX-License-Identifier: MIT */

#include "vprof_spawn.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/vprof_tasks.h"
#include "common/format/vprof_option_table.h"
#include "vprof_sampling.h"

#define STACK_SIZE (64 << 10)

struct spawn {
   char path[PATH_MAX + sizeof("/../" VPROF_SAMPLER_NAME)];
   posix_spawn_file_actions_t actions;
   _Alignas(16) char stack[STACK_SIZE];
};

const char *
vprof_spawn_refusal(void)
{
   int is_subreaper = 0;

   if (vprof_task_filters(getpid(), gettid()) > VPROF_ENV(SAMPLE_FILTERS).number)
      return "it is in a sandbox (seccomp), which might kill it for starting the sampler";
   prctl(PR_GET_CHILD_SUBREAPER, &is_subreaper);
   if (is_subreaper || getpid() == 1)
      return "it adopts orphans, as the first process of a container does, and would find the "
             "sampler among its children";
   return NULL;
}

static bool
find_sampler(char *path)
{
   static const char in_this_library;
   Dl_info library;

   if (!dladdr(&in_this_library, &library) || !realpath(library.dli_fname, path))
      return false;
   memcpy(strrchr(path, '/'), "/../" VPROF_SAMPLER_NAME, sizeof("/../" VPROF_SAMPLER_NAME));
   return !access(path, X_OK);
}

/* The program's own environment may preload libraries, or hide the system's. */
static int
run_parent(void *data)
{
   struct spawn *spawn = data;

   return posix_spawn(NULL, spawn->path, &spawn->actions, NULL,
                      (char *[]){VPROF_SAMPLER_NAME, NULL}, (char *[]){NULL});
}

/* Its parent ends at once, and signals nobody, so wait() does not see it. The sampler keeps every
 * signal blocked: Ctrl-C is for the program, which may yet want its last samples.
 */
static bool
start_orphan(struct spawn *spawn)
{
   sigset_t all, saved;
   int status = -1;

   sigfillset(&all);
   pthread_sigmask(SIG_SETMASK, &all, &saved);
   pid_t parent = clone(run_parent, spawn->stack + STACK_SIZE, CLONE_VM | CLONE_VFORK, spawn);
   if (parent > 0)
      waitpid(parent, &status, (int)__WCLONE);
   pthread_sigmask(SIG_SETMASK, &saved, NULL);
   return !status;
}

const char *
vprof_spawn_sampler(int fd)
{
   struct spawn *spawn = malloc(sizeof(*spawn));
   const char *failure = "the sampler could not be started";

   if (spawn && !find_sampler(spawn->path)) {
      failure = "there is no " VPROF_SAMPLER_NAME " in the folder above that of its library";
   } else if (spawn && !posix_spawn_file_actions_init(&spawn->actions)) {
      if (!posix_spawn_file_actions_adddup2(&spawn->actions, fd, VPROF_SAMPLING_FD) &&
          start_orphan(spawn))
         failure = NULL;
      posix_spawn_file_actions_destroy(&spawn->actions);
   }
   free(spawn);
   return failure;
}

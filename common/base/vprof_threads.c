/* SPDX-License-Identifier: MIT */

#include "vprof_threads.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct thread_start {
   void *(*function)(void *);
   void *data;
};

static atomic_bool watching;
static atomic_uint running;

static void *
run(void *data)
{
   struct thread_start start = *(struct thread_start *)data;

   free(data);
   running++;
   start.function(start.data);
   running--;
   return NULL;
}

int
vprof_thread_start(pthread_t *thread, void *(*function)(void *), void *data)
{
   struct thread_start *start = malloc(sizeof(*start));
   sigset_t all, saved;

   if (!start)
      return ENOMEM;
   *start = (struct thread_start){function, data};

   sigfillset(&all);
   pthread_sigmask(SIG_SETMASK, &all, &saved);
   int error = pthread_create(thread, NULL, run, start);
   pthread_sigmask(SIG_SETMASK, &saved, NULL);
   if (error)
      free(start);
   return error;
}

void
vprof_threads_watch(void)
{
   running = 0;
   watching = true;
}

/* A main thread that has ended is still listed, but its link to the executable is gone. Neither
 * look opens a file, whose number the program might be counting on.
 */
bool
vprof_threads_are_orphans(void)
{
   const unsigned others = 3; /* ".", ".." and the main thread */
   struct stat tasks;
   char byte;

   return watching && readlink("/proc/self/exe", &byte, 1) < 0 && errno == ENOENT &&
          !stat("/proc/self/task", &tasks) && tasks.st_nlink == running + others;
}

/* SPDX-License-Identifier: MIT */

#include "vprof_context_info.h"

#include <string.h>

#include "util/u_process.h"

pthread_mutex_t vprof_process_mutex = PTHREAD_MUTEX_INITIALIZER;
struct list_head vprof_process_contexts = {&vprof_process_contexts, &vprof_process_contexts};

void
vprof_process_lock(void)
{
   pthread_mutex_lock(&vprof_process_mutex);
}

void
vprof_process_unlock(void)
{
   pthread_mutex_unlock(&vprof_process_mutex);
}

bool
vprof_process_command(char command[VPROF_MAX_COMMAND_LINE])
{
   if (!util_get_command_line(command, VPROF_MAX_COMMAND_LINE) || !command[0])
      return false;
   /* It ends each argument with a space. */
   command[strlen(command) - 1] = '\0';
   return true;
}

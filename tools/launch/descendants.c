/* SPDX-License-Identifier: MIT */

#include "descendants.h"

#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

struct process {
   pid_t pid, parent, group;
   bool dead;
};

/* The line reads "PID (NAME) STATE PARENT GROUP ...", and a name may hold anything. */
static bool
read_process(const char *pid, struct process *process)
{
   g_autofree char *path = g_build_filename("/proc", pid, "stat", NULL);
   g_autofree char *line = NULL;
   char *rest = g_ascii_isdigit(*pid) && g_file_get_contents(path, &line, NULL, NULL)
                   ? strrchr(line, ')')
                   : NULL;

   if (!rest || strlen(rest) < strlen(") S "))
      return false;
   process->pid = (pid_t)strtol(pid, NULL, 10);
   process->dead = rest[2] == 'Z' || rest[2] == 'X';
   process->parent = (pid_t)strtol(rest + 3, &rest, 10);
   process->group = (pid_t)strtol(rest, NULL, 10);
   return true;
}

unsigned
vprof_descendants_signal(int number, GHashTable *spared_groups)
{
   g_autoptr(GDir) listing = g_dir_open("/proc", 0, NULL);
   g_autoptr(GArray) processes = g_array_new(false, false, sizeof(struct process));
   g_autoptr(GArray) family = g_array_new(false, false, sizeof(pid_t));
   unsigned living = 0;

   for (const char *name; listing && (name = g_dir_read_name(listing));) {
      struct process process;
      if (read_process(name, &process) &&
          !g_hash_table_contains(spared_groups, GINT_TO_POINTER(process.group)))
         g_array_append_val(processes, process);
   }

   g_array_append_vals(family, &(pid_t){getpid()}, 1);
   for (unsigned i = 0; i < family->len; i++) {
      for (unsigned j = 0; j < processes->len; j++) {
         const struct process *process = &g_array_index(processes, struct process, j);

         if (process->parent == g_array_index(family, pid_t, i)) {
            g_array_append_val(family, process->pid);
            living += !process->dead && !kill(process->pid, number);
         }
      }
   }
   return living;
}

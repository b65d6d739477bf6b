/* SPDX-License-Identifier: MIT */

#include "descendants.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

struct process {
   pid_t pid, parent;
   bool dead;
};

/* The line reads "PID (NAME) STATE PARENT ...", and a name may hold anything. */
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
   process->parent = (pid_t)strtol(rest + 3, NULL, 10);
   return true;
}

static bool
has_marker(pid_t pid, const char *marker)
{
   g_autofree char *path = g_strdup_printf("/proc/%ld/environ", (long)pid);
   g_autofree char *settings = NULL;
   size_t size;

   return g_file_get_contents(path, &settings, &size, NULL) &&
          memmem(settings, size, marker, strlen(marker) + 1);
}

bool
vprof_pids_have(const GArray *pids, pid_t pid)
{
   for (unsigned i = 0; i < pids->len; i++) {
      if (g_array_index(pids, pid_t, i) == pid)
         return true;
   }
   return false;
}

static bool
is_founder(const struct vprof_family *family, pid_t pid)
{
   return family->strangers ? !vprof_pids_have(family->strangers, pid)
                            : pid == family->program || has_marker(pid, family->marker);
}

struct vprof_process_facts
vprof_process_facts(pid_t pid)
{
   enum {
      FLAGS = 6,
      USER_TIME = 11,
      SYSTEM_TIME
   }; /* counting from the state */
   const unsigned forked_without_exec = 0x40;
   struct vprof_process_facts facts = {0};
   g_autofree char *path = g_strdup_printf("/proc/%ld/stat", (long)pid);
   g_autofree char *line = NULL;
   char *name = g_file_get_contents(path, &line, NULL, NULL) ? strchr(line, '(') : NULL;
   char *end = name ? strrchr(name, ')') : NULL;
   g_auto(GStrv) fields = end ? g_strsplit(g_strchug(end + 1), " ", -1) : NULL;

   if (!fields || g_strv_length(fields) <= SYSTEM_TIME)
      return facts;
   g_snprintf(facts.name, sizeof(facts.name), "%.*s", (int)(end - name - 1), name + 1);
   facts.cpu_ticks =
      strtoull(fields[USER_TIME], NULL, 10) + strtoull(fields[SYSTEM_TIME], NULL, 10);
   facts.only_forked = strtoull(fields[FLAGS], NULL, 10) & forked_without_exec;
   return facts;
}

GArray *
vprof_family_list(const struct vprof_family *family)
{
   g_autoptr(GDir) listing = g_dir_open("/proc", 0, NULL);
   g_autoptr(GArray) others = g_array_new(false, false, sizeof(struct process));
   g_autoptr(GArray) members = g_array_new(false, false, sizeof(struct process));
   GArray *living = g_array_new(false, false, sizeof(pid_t));

   for (const char *name; listing && (name = g_dir_read_name(listing));) {
      struct process process;

      if (read_process(name, &process)) {
         bool founder = process.parent == getpid() && is_founder(family, process.pid);
         g_array_append_val(founder ? members : others, process);
      }
   }

   for (unsigned i = 0; i < members->len; i++) {
      struct process member = g_array_index(members, struct process, i);

      if (!member.dead)
         g_array_append_val(living, member.pid);
      for (unsigned j = 0; j < others->len; j++) {
         if (g_array_index(others, struct process, j).parent == member.pid)
            g_array_append_val(members, g_array_index(others, struct process, j));
      }
   }
   return living;
}

unsigned
vprof_family_signal(const struct vprof_family *family, int number)
{
   g_autoptr(GArray) pids = vprof_family_list(family);
   unsigned count = 0;

   for (unsigned i = 0; i < pids->len; i++)
      count += !kill(g_array_index(pids, pid_t, i), number);
   return count;
}

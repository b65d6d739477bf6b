/* SPDX-License-Identifier: MIT */

#include "processes.h"

#include "common/base/vprof_tasks.h"
#include "common/sample/vprof_sampling.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The kernel's PF_FORKNOEXEC. */
#define FORKED_WITHOUT_EXEC 0x40

char *
vprof_process_file(pid_t pid, const char *name, size_t *size)
{
   g_autofree char *path = g_strdup_printf("/proc/%ld/%s", (long)pid, name);
   char *text = NULL;

   g_file_get_contents(path, &text, size, NULL);
   return text;
}

/* The line reads "PID (NAME) STATE PARENT ...", and a name may hold anything. */
struct vprof_process_info
vprof_process_info(pid_t pid)
{
   struct vprof_process_info info = {.pid = pid};
   g_autofree char *line = vprof_process_file(pid, "stat", NULL);
   const char *name = line ? strchr(line, '(') : NULL, *end = name ? strrchr(name, ')') : NULL;
   uint64_t user_ticks, system_ticks;
   unsigned flags;
   char state;

   if (!end || sscanf(end, ") %c %d %*s %*s %*s %*s %u %*s %*s %*s %*s %" SCNu64 " %" SCNu64,
                      &state, &info.parent, &flags, &user_ticks, &system_ticks) != 5)
      return (struct vprof_process_info){0};

   snprintf(info.name, sizeof(info.name), "%.*s", (int)(end - name - 1), name + 1);
   info.cpu_ticks = user_ticks + system_ticks;
   info.dead = state == 'Z' || state == 'X';
   info.only_forked = flags & FORKED_WITHOUT_EXEC;
   return info;
}

bool
vprof_processes_have(const GArray *processes, pid_t pid)
{
   for (unsigned i = 0; i < processes->len; i++) {
      if (vprof_process_at(processes, i)->pid == pid)
         return true;
   }
   return false;
}

static bool
is_root(const struct vprof_family *family, pid_t pid)
{
   if (family->unrelated)
      return !vprof_processes_have(family->unrelated, pid);

   size_t size;
   g_autofree char *settings = vprof_process_file(pid, "environ", &size);
   return pid == family->program ||
          (settings && memmem(settings, size, family->marker, strlen(family->marker) + 1));
}

GArray *
vprof_family_list(const struct vprof_family *family)
{
   g_autoptr(GDir) listing = g_dir_open("/proc", 0, NULL);
   g_autoptr(GArray) others = g_array_new(false, false, sizeof(struct vprof_process_info));
   GArray *members = g_array_new(false, false, sizeof(struct vprof_process_info));

   for (const char *name; listing && (name = g_dir_read_name(listing));) {
      if (!g_ascii_isdigit(*name))
         continue;

      struct vprof_process_info info = vprof_process_info((pid_t)strtol(name, NULL, 10));
      bool root = info.parent == getpid() && is_root(family, info.pid);
      g_array_append_val(root ? members : others, info);
   }
   for (unsigned i = 0; i < members->len; i++) {
      for (unsigned j = 0; j < others->len; j++) {
         if (vprof_process_at(others, j)->parent == vprof_process_at(members, i)->pid)
            g_array_append_vals(members, vprof_process_at(others, j), 1);
      }
   }
   for (unsigned i = members->len; i--;) {
      /* A sampler ends with its program. */
      if (vprof_process_at(members, i)->dead ||
          !strncmp(vprof_process_at(members, i)->name, VPROF_SAMPLER_NAME,
                   VPROF_TASK_NAME_SIZE - 1))
         g_array_remove_index(members, i);
   }
   return members;
}

GArray *
vprof_children_list(void)
{
   g_autoptr(GArray) nobody = g_array_new(false, false, sizeof(struct vprof_process_info));

   return vprof_family_list(&(struct vprof_family){.unrelated = nobody});
}

unsigned
vprof_family_signal(const struct vprof_family *family, int number)
{
   g_autoptr(GArray) members = vprof_family_list(family);
   unsigned count = 0;

   for (unsigned i = 0; i < members->len; i++)
      count += !kill(vprof_process_at(members, i)->pid, number);
   return count;
}

/* SPDX-License-Identifier: MIT */

#include "host.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "run/compat/check.h"
#include "run/supervise/complete.h"
#include "run/system/children.h"
#include "run/system/install.h"
#include "sources/capture/sites.h"
#include "sources/open.h"
#include "util/files.h"

#define MOST_LISTED 8

/* For a vtest server's children to end their files. */
#define GRACE_NS      (1 * VPROF_S)
#define GRACE_POLL_US 10000

/* Between searches for the renderer. */
#define FIRST_PAUSE_MS 2
#define LAST_PAUSE_MS  200

struct host {
   const struct vprof_host_plan *plan;
   struct vprof_family family;
   bool found_ours;
   char *other; /* the path of another virglrenderer that it loaded, or NULL */
};

/* The library's path, or NULL. A line of the map ends with it. */
static char *
renderer_of(pid_t pid)
{
   g_autofree char *maps = vprof_process_file(pid, "maps", NULL);
   const char *found = maps ? strstr(maps, "/libvirglrenderer.so") : NULL;

   if (!found)
      return NULL;
   while (found > maps && found[-1] != '\n')
      found--;
   found = strchr(found, '/');
   return g_strndup(found, strcspn(found, "\n"));
}

/* For what a script hid. The VM is under way by now, so ending it is left to its user. */
static void
check_running(pid_t pid)
{
   g_autofree char *link = g_strdup_printf("/proc/%ld/exe", (long)pid);
   g_autofree char *program = g_file_read_link(link, NULL);
   g_autoptr(GPtrArray) argv = g_ptr_array_new();
   size_t size;
   g_autofree char *words = vprof_process_file(pid, "cmdline", &size);

   if (!program || !words)
      return;
   for (char *word = words; word < words + size; word += strlen(word) + 1)
      g_ptr_array_add(argv, word == words ? program : word);
   g_ptr_array_add(argv, NULL);

   g_autofree char *reason = vprof_check_running((char **)argv->pdata);
   if (reason)
      vprof_say("shut the VM down: %s", reason);
}

/* A VMM may be linked with its own, or have the loader ignore our folder. QEMU loads it late and
 * crosvm in a child, so this is repeated until one shows. Returns true if one has.
 */
static bool
find_renderer(struct host *host)
{
   if (host->found_ours || host->other)
      return true;

   g_autoptr(GArray) members = vprof_family_list(&host->family);
   g_autofree char *link = vprof_install_renderer();
   g_autofree char *ours = realpath(link, NULL);
   for (unsigned i = 0; i < members->len; i++) {
      pid_t pid = vprof_process_at(members, i)->pid;
      g_autofree char *loaded = renderer_of(pid);

      if (!loaded)
         continue;
      host->found_ours = g_str_has_prefix(loaded, ours ? ours : link);
      if (host->found_ours) {
         vprof_say("process %ld has loaded the instrumented virglrenderer", (long)pid);
         if (!host->plan->force)
            check_running(pid);
      } else {
         vprof_say("the VMM has loaded %s instead of virglprof's, so nothing is recorded", loaded);
         host->other = g_steal_pointer(&loaded);
      }
      return true;
   }
   return false;
}

/* Returns false if some of its processes still run, as when the VMM has made itself a daemon. */
static bool
await_vmm(struct host *host, GPid pid, int *status)
{
   for (int pause_ms = FIRST_PAUSE_MS; !waitpid(pid, status, WNOHANG);
        pause_ms = MIN(pause_ms * 3 / 2, LAST_PAUSE_MS))
      vprof_children_sleep(pid, -1, find_renderer(host) ? -1 : pause_ms);
   *status = vprof_shell_status(*status);

   for (uint64_t start_ns = vprof_monotonic_ns(); vprof_family_signal(&host->family, 0);
        g_usleep(GRACE_POLL_US)) {
      find_renderer(host);
      if (vprof_monotonic_ns() - start_ns > GRACE_NS)
         return false;
   }
   return true;
}

static int
most_frames_first(const void *a, const void *b)
{
   const struct vprof_recorded_context *x = *(struct vprof_recorded_context *const *)a,
                                       *y = *(struct vprof_recorded_context *const *)b;

   return (x->frames->len < y->frames->len) - (x->frames->len > y->frames->len);
}

/* Another `host` may be writing to the same folder. */
static bool
is_of_another_run(const struct vprof_profile *profile, const char *run)
{
   const struct vprof_recorded_context *first =
      profile->contexts->len ? profile->contexts->pdata[0] : NULL;
   const char *its = first ? vprof_side_info(&first->host, "run") : NULL;

   return its && strcmp(its, run) != 0;
}

static void
list_contexts(const struct vprof_profile *profile, const char *path)
{
   GPtrArray *contexts = profile->contexts;
   vprof_say("wrote %s, with %s%s", path, vprof_text_counted(contexts->len, "context").text,
             profile->truncated ? "; it ends early" : "");
   g_ptr_array_sort(contexts, most_frames_first);
   for (unsigned i = 0; i < MIN(contexts->len, MOST_LISTED); i++) {
      const struct vprof_recorded_context *context = contexts->pdata[i];

      if (context->frames->len)
         vprof_say("  --context %-3" PRIu64 " %s, %s", context->index,
                   vprof_context_program(context),
                   vprof_text_counted(context->frames->len, "frame").text);
   }
}

/* Returns how many there are. */
static unsigned
list_new_captures(const char *folder, char **older, const char *run)
{
   g_auto(GStrv) paths = vprof_new_captures(folder, older);
   unsigned count = 0;

   for (char **path = paths; *path; path++) {
      if (!g_str_has_prefix(basename(*path), "host-"))
         continue;
      if (count >= MOST_LISTED) {
         count++;
         continue;
      }

      g_autoptr(GError) error = NULL;
      g_autoptr(vprof_profile) profile = vprof_profile_open((char *[]){*path, NULL}, &error);
      if (profile && is_of_another_run(profile, run))
         continue;
      count++;
      vprof_sites_append(*path);
      if (profile)
         list_contexts(profile, *path);
      else
         vprof_say("%s", error->message);
   }
   if (count > MOST_LISTED)
      vprof_say("and %u more files", count - MOST_LISTED);
   if (count)
      vprof_say("'virglprof report' reads each, and 'virglprof merge' joins them with a guest's");
   return count;
}

static void
explain_no_capture(const struct host *host)
{
   const char *name = host->plan->command[0];

   if (host->other)
      vprof_say("no capture: '%s' used %s. Its own search path, or a wrapper, may override "
                "LD_LIBRARY_PATH",
                name, host->other);
   else if (!host->found_ours)
      vprof_say("no capture: '%s' was not seen to load virglrenderer. QEMU needs a device such as "
                "virtio-vga-gl; a VMM that is linked statically, or run by sudo, ignores ours",
                name);
   else if (host->plan->folder)
      vprof_say("no capture: the guest made no GL context, or a sandbox hid %s",
                host->plan->folder);
}

static int
run(const struct vprof_host_plan *plan, GError **error)
{
   g_autofree char *id = g_uuid_string_random();
   g_autofree char *marker =
      g_strconcat(vprof_options[VPROF_OPTION_HOST_RUN].variable, "=", id, NULL);
   g_autofree char *absolute = plan->folder ? g_canonicalize_filename(plan->folder, NULL) : NULL;
   g_auto(GStrv) older = plan->folder ? vprof_captures_in(plan->folder) : NULL;
   g_auto(GStrv) env = vprof_env_for_host();
   struct host host = {plan, .family = {.marker = marker}};
   int status = 0;

   vprof_env_set_option(&env, VPROF_OPTION_HOST, "1");
   vprof_env_set_option(&env, VPROF_OPTION_HOST_RUN, id);
   vprof_env_set_option(&env, VPROF_OPTION_HOST_OUTPUT, absolute);
   vprof_env_set_options(&env, plan->options);
   vprof_env_trust_filters(&env, 0);

   vprof_children_begin();
   GPid pid = vprof_program_start((struct vprof_child){plan->command, .env = env}, &status, error);
   if (!pid)
      return status;

   if (!await_vmm(&host, pid, &status) && host.found_ours) {
      vprof_say("'%s' has left a process running, which goes on recording", plan->command[0]);
   } else if (!plan->folder || !list_new_captures(plan->folder, older, id)) {
      explain_no_capture(&host);
      status = status || host.found_ours ? status : VPROF_EXIT_RUN_FAILED;
   }
   g_free(host.other);
   return status;
}

int
vprof_host_run(const struct vprof_host_plan *plan, GError **error)
{
   bool is_new = plan->folder && !g_file_test(plan->folder, G_FILE_TEST_EXISTS);

   if (!vprof_install_check(VPROF_INSTALL_HOST, error) ||
       (!plan->force && !vprof_check_command(plan->command, error)) ||
       (plan->folder && !vprof_folder_prepare(plan->folder, error)))
      return VPROF_EXIT_RUN_FAILED;

   int status = run(plan, error);
   /* It goes only if it is empty, and the VMM makes it again if it has need. */
   if (is_new)
      rmdir(plan->folder);
   return status;
}

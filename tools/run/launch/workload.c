/* SPDX-License-Identifier: MIT */

#include "workload.h"

#include "run/system/install.h"
#include "util/output_file.h"

/* Times on the left, and counts on the right. It fits a window of 640 by 480. */
#define HUD_LAYOUT                                            \
   ".d.w200virglprof-guest+virglprof-wait+virglprof-present," \
   ".d.w200virglprof-host+virglprof-gpu,"                     \
   ".d.w200fps;"                                              \
   ".d.w200virglprof-draws,"                                  \
   ".d.w200virglprof-submits+virglprof-compiles,"             \
   ".d.w200virglprof-upload+virglprof-readback"
#define HUD_PERIOD "0.1"

bool
vprof_workload_start(const struct vprof_workload *workload, struct vprof_launch *launch,
                     GError **error)
{
   if (!vprof_launch_start(launch, &workload->plan, error))
      return false;

   vprof_env_set_options(&launch->env, workload->options);

   /* A layout of the user's own is kept if it has any of our counters. */
   const char *layout = g_getenv("GALLIUM_HUD");
   if (workload->hud && !(layout && strstr(layout, "virglprof-")))
      vprof_env_set(&launch->env, "GALLIUM_HUD", HUD_LAYOUT);
   if (workload->hud)
      launch->env = g_environ_setenv(launch->env, "GALLIUM_HUD_PERIOD", HUD_PERIOD, false);
   return true;
}

/* What the VM writes outside the launch's folder is thrown away, so a page goes there first. */
static char **
repeated_command(char **argv, const char *page)
{
   g_autoptr(GStrvBuilder) words = g_strv_builder_new();
   g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);

   g_strv_builder_add(words, self ? self : "virglprof");
   for (; *argv && strcmp(*argv, "--") != 0; argv++)
      g_strv_builder_add(words, *argv);
   if (page)
      g_strv_builder_add_many(words, "--html", page, NULL);
   g_strv_builder_addv(words, (const char **)argv);
   return g_strv_builder_end(words);
}

static bool
copy_page(const char *from, const char *to, GError **error)
{
   g_auto(vprof_output_file) out = {0};
   g_autofree char *text = NULL;

   if (!g_file_get_contents(from, &text, NULL, error) || !vprof_output_file_open(&out, to, error))
      return false;
   fputs(text, out.file);
   return vprof_output_file_commit(&out, error);
}

int
vprof_workload_repeat_in_vm(const struct vprof_workload *workload, char **argv, const char *page,
                            GError **error)
{
   g_auto(GStrv) env = g_get_environ();
   struct vprof_launch launch;
   int status = VPROF_EXIT_FAILURE;

   if (vprof_launch_start(&launch, &workload->plan, error)) {
      g_autofree char *shared =
         page ? g_build_filename(launch.folder.path, "page.html", NULL) : NULL;
      g_auto(GStrv) command = repeated_command(argv, shared);

      status = vprof_vm_run(&launch.vm, command, env, error);
      if (page && !status && !*error)
         copy_page(shared, page, error);
   }
   vprof_launch_stop(&launch);
   vprof_launch_explain(&launch, status != 0);
   vprof_launch_finish(&launch);
   return *error ? VPROF_EXIT_FAILURE : status;
}

/* SPDX-License-Identifier: MIT */

#include "recipe.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "run/compat/check.h"
#include "run/compat/needs.h"
#include "run/system/install.h"
#include "util/text.h"

#define NAMESPACE     "http://libvirt.org/schemas/domain/qemu/1.0"
#define APPARMOR_FILE "/etc/apparmor.d/local/abstractions/libvirt-qemu"

/* What the domain has, less an earlier recipe's, and then ours. */
static char **
environment(const struct vprof_domain *domain, const struct vprof_host_plan *plan,
            const char *libraries, const char *output)
{
   const char *old = g_environ_getenv(domain->env, "LD_LIBRARY_PATH");
   g_auto(GStrv) folders = g_strsplit(old ? old : "", ":", -1);
   g_autoptr(GString) search = g_string_new(libraries);
   char **env = g_strdupv(domain->env);

   for (char **folder = folders; *folder; folder++) {
      if (strcmp(*folder, libraries) != 0)
         g_string_append_printf(search, ":%s", *folder);
   }
   vprof_env_set(&env, "LD_LIBRARY_PATH", search->str);
   vprof_env_set_option(&env, VPROF_OPTION_HOST, "1");
   vprof_env_set_option(&env, VPROF_OPTION_HOST_OUTPUT, output);
   vprof_env_set_option(&env, VPROF_OPTION_HOST_CONTROL, NULL);
   vprof_env_set_options(&env, plan->options);
   return env;
}

static char **
command_of(const struct vprof_domain *domain)
{
   g_autoptr(GStrvBuilder) argv = g_strv_builder_new();

   g_strv_builder_add(argv, domain->emulator ? domain->emulator : "qemu-system-x86_64");
   for (unsigned i = 0; i < domain->options->len; i++)
      g_strv_builder_add(argv, domain->options->pdata[i]);
   for (unsigned i = 0; i < domain->arguments->len; i++)
      g_strv_builder_add(argv, domain->arguments->pdata[i]);
   return g_strv_builder_end(argv);
}

static bool
check_vmm(const struct vprof_domain *domain, char **command, char **given_env, GError **error)
{
   g_auto(GStrv) env = g_environ_setenv(g_strdupv(given_env), "PATH", "/usr/bin:/bin", false);
   g_autoptr(GPtrArray) vmms = vprof_vmms_in(command, env);
   g_autofree char *warning = NULL;
   g_autofree char *reason = vmms->len ? vprof_check_vmm(vmms->pdata[0], &warning) : NULL;

   if (!vmms->len)
      vprof_say("cannot tell what '%s' needs of virglrenderer", command[0]);
   if (warning)
      vprof_say("%s", warning);
   return !reason || vprof_fail(error, "%s would work worse: %s", domain->name, reason);
}

/* The loader would pass over our folder without a word. */
static void
warn_if_private(const char *path)
{
   g_autofree char *folder = g_strdup(path);
   struct stat status;

   for (char *end; (end = strrchr(folder, '/')) && end != folder;) {
      *end = '\0';
      if (!stat(folder, &status) && !(status.st_mode & S_IXOTH)) {
         vprof_say("other users cannot enter %s, so the QEMU of a system's domain cannot reach %s",
                   folder, path);
         return;
      }
   }
}

static void
write_xml(FILE *out, const struct vprof_domain *domain, char **env)
{
   g_autofree char *name = g_shell_quote(domain->name);
   g_autofree char *uri = domain->uri ? g_shell_quote(domain->uri) : NULL;
   g_autofree char *command =
      g_strdup_printf("virsh%s%s edit %s", uri ? " -c " : "", uri ? uri : "", name);
   g_autofree char *printable = vprof_text_printable(command);

   fprintf(out, "With  %s  put this %s:\n\n", printable,
           domain->has_commandline ? "in the place of its <qemu:commandline>" : "before </domain>");
   fputs("  <qemu:commandline xmlns:qemu='" NAMESPACE "'>\n", out);
   for (unsigned i = 0; i < domain->arguments->len; i++) {
      g_autofree char *value = g_markup_escape_text(domain->arguments->pdata[i], -1);
      fprintf(out, "    <qemu:arg value='%s'/>\n", value);
   }
   for (; *env; env++) {
      g_autofree char *setting = g_markup_escape_text(*env, -1);
      int length = (int)strcspn(setting, "=");

      fprintf(out, "    <qemu:env name='%.*s' value='%s'/>\n", length, setting,
              setting + length + 1);
   }
   fputs("  </qemu:commandline>\n", out);
}

/* AppArmor goes by the path with links followed, and reads it as a pattern. */
static void
write_rule(FILE *out, const char *path, const char *pattern, const char *access)
{
   g_autofree char *real = realpath(path, NULL);

   fputs("  \"", out);
   for (const char *c = real ? real : path; *c; c++) {
      if (strchr("\"\\*?[]{}^,@", *c))
         fprintf(out, "\\x%02x", *c);
      else
         fputc(*c, out);
   }
   fprintf(out, "%s\" %s,\n", pattern, access);
}

static void
write_apparmor(FILE *out, const char *library, const char *server, const char *output)
{
   fputs("\nWhere AppArmor confines QEMU, add these to " APPARMOR_FILE ".\n"
         "They hold for every domain:\n\n",
         out);
   write_rule(out, library, "", "mr");
   if (server)
      write_rule(out, server, "", "rmix");
   if (output) {
      write_rule(out, output, "/", "rw");
      write_rule(out, output, "/host-*", "rwk");
   }
   fputs("  owner @{PROC}/@{pid}/task/ r,\n"
         "  owner @{PROC}/@{pid}/task/@{tid}/{comm,status} r,\n"
         "  /sys/devices/system/clocksource/clocksource0/* r,\n",
         out);
}

static bool
check_printable(const char *path, GError **error)
{
   g_autofree char *printable = path ? vprof_text_printable(path) : NULL;

   return !g_strcmp0(path, printable) ||
          vprof_fail(error, "a domain cannot name %s, which is not plain text", path);
}

bool
vprof_recipe_write(FILE *out, const struct vprof_domain *domain, const struct vprof_host_plan *plan,
                   GError **error)
{
   g_autofree char *library = vprof_install_renderer();
   g_autofree char *libraries = g_path_get_dirname(library);
   g_autofree char *server = g_build_filename(libraries, "virgl_render_server", NULL);
   g_autofree char *output = plan->folder ? g_canonicalize_filename(plan->folder, NULL) : NULL;
   g_auto(GStrv) env = environment(domain, plan, libraries, output);
   g_auto(GStrv) command = command_of(domain);
   struct vprof_needs needs =
      vprof_needs_of(&(struct vprof_vmm){.kind = VPROF_VMM_QEMU, .argv = command});

   if (!vprof_install_check(VPROF_INSTALL_HOST, error) || !check_printable(library, error) ||
       !check_printable(output, error))
      return false;
   if (domain->is_vhost_user && !plan->force)
      return vprof_fail(error,
                        "%s renders in vhost-user-gpu, which does not get QEMU's variables. Take "
                        "<driver name='vhostuser'/> out of its <video>",
                        domain->name);
   bool has_gl =
      domain->has_gl_graphics ||
      g_ptr_array_find_with_equal_func(domain->arguments, "-display", g_str_equal, NULL) ||
      g_ptr_array_find_with_equal_func(domain->arguments, "-spice", g_str_equal, NULL);
   if (!(needs.starts_renderer && has_gl) && !plan->force)
      return vprof_fail(error,
                        "%s does not use VirGL. Its <video> needs <model type='virtio'> with "
                        "<acceleration accel3d='yes'/>, and its <graphics> needs GL",
                        domain->name);
   if (!plan->force && !check_vmm(domain, command, env, error))
      return false;
   warn_if_private(library);

   write_xml(out, domain, env);
   write_apparmor(out, library, needs.options[VPROF_FEATURE_VENUS] ? server : NULL, output);
   if (output) {
      g_autofree char *quoted = g_shell_quote(output);

      warn_if_private(output);
      fprintf(out, "\nLet QEMU's user, libvirt-qemu on Debian, write to %s.\n", quoted);
   }
   fputs("\nThen shut the domain down and start it again.\n", out);
   return true;
}

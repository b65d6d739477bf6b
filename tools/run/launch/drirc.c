/* SPDX-License-Identifier: MIT */

#include "drirc.h"

#include <errno.h>
#include <glob.h>
#include <unistd.h>

#include "install.h"

bool
vprof_drirc_gather(const char *folder, GError **error)
{
   g_autofree char *ours = vprof_install_path("guest/drirc.d/00-mesa-defaults.conf");
   glob_t system = {0};
   bool linked = true;

   glob("/usr/share/drirc.d/*.conf", 0, NULL, &system);
   glob("/etc/drirc", GLOB_APPEND, NULL, &system);
   for (size_t i = 0; linked && i <= system.gl_pathc; i++) {
      g_autofree char *link = g_strdup_printf("%s/drirc-%04zu.conf", folder, i);

      linked = !symlink(i ? system.gl_pathv[i - 1] : ours, link) ||
               vprof_fail(error, "cannot write %s: %s", link, g_strerror(errno));
   }
   globfree(&system);
   return linked;
}

/* SPDX-License-Identifier: MIT */

#include "display.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/random.h>
#include <unistd.h>

#include "children.h"
#include "install.h"

#define START_TIMEOUT_MS 30000
#define COOKIE_SIZE      16

/* Without one, any local user could watch the display. The entry is for any host and display
 * number. */
static bool
write_authority(const char *path, GError **error)
{
   static const char prefix[] = "\xff\xff"
                                "\0\0"
                                "\0\0"
                                "\0\x12"
                                "MIT-MAGIC-COOKIE-1"
                                "\0\x10";
   char entry[sizeof(prefix) - 1 + COOKIE_SIZE];

   memcpy(entry, prefix, sizeof(prefix) - 1);
   if (getrandom(entry + sizeof(prefix) - 1, COOKIE_SIZE, 0) != COOKIE_SIZE)
      return vprof_fail(error, "cannot make a key for the display: %s", g_strerror(errno));
   return g_file_set_contents_full(path, entry, sizeof(entry), G_FILE_SET_CONTENTS_NONE, 0600,
                                   error);
}

/* Xvfb writes its display number and a newline when it is ready, not always at once. */
static bool
read_number(int fd, char *out, size_t size)
{
   struct pollfd ready = {.fd = fd, .events = POLLIN};

   for (size_t length = 0; length + 1 < size; length++) {
      if (poll(&ready, 1, START_TIMEOUT_MS) != 1 || read(fd, &out[length], 1) != 1)
         return false;
      if (out[length] == '\n') {
         out[length] = '\0';
         return length > 0;
      }
   }
   return false;
}

bool
vprof_display_start(const char *folder, char ***program_env, GPid *pid, GError **error)
{
   g_autofree char *xvfb = g_find_program_in_path("Xvfb");
   g_autofree char *authority = g_build_filename(folder, "Xauthority", NULL);
   g_autofree char *log = g_build_filename(folder, "Xvfb.log", NULL);
   g_auto(GStrv) env = g_get_environ();
   char display[16] = ":";
   int ends[2];

   if (!xvfb) {
      vprof_say("there is no display and no Xvfb (Debian: xvfb), so only a program without a "
                "window can run");
      return true;
   }
   if (!write_authority(authority, error))
      return false;
   if (pipe2(ends, O_CLOEXEC))
      return vprof_fail(error, "cannot start Xvfb: %s", g_strerror(errno));

   char *argv[] = {xvfb,  "-displayfd", "3",       "-auth", authority,      "-nolisten",
                   "tcp", "-noreset",   "-screen", "0",     "1920x1080x24", NULL};
   vprof_env_strip_guest(&env);
   vprof_env_set(&env, "GALLIUM_DRIVER", NULL);
   *pid =
      vprof_child_start((struct vprof_child){argv, env, VPROF_CHILD_HELPER, log, ends[1]}, error);
   close(ends[1]);
   bool ready = *pid && read_number(ends[0], display + 1, sizeof(display) - 1);
   close(ends[0]);

   if (*pid && !ready)
      vprof_helper_fail(error, "Xvfb did not start", log);
   vprof_env_set(program_env, "DISPLAY", display);
   vprof_env_set(program_env, "XAUTHORITY", authority);
   return ready;
}

/* SPDX-License-Identifier: MIT */

/* The display server in the VM. It is the host's own package, on the system's Mesa.
 *
 * Xorg starts only when a client connects. So a program that needs no display
 * does not wait for it, and one that drives KMS itself finds the device free.
 */

#include "guest.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#define RUNTIME        "/run/virglprof"
#define LOG            RUNTIME "/display.log"
#define WESTON_INI     "/run/virglprof/weston.ini"
#define X11_SOCKET     "/tmp/.X11-unix/X0"
#define WAYLAND_SOCKET "wayland-0"
#define INHERITED_FD   3 /* as in systemd's socket activation */
#define POLL_US        10000
#define NOT_INSTALLED  127

static struct {
   int pid;
   const char *name, *package;
} server;

static void
start_server(char **argv, const char *package, int listener)
{
   server.name = argv[0];
   server.package = package;
   server.pid = fork();
   if (server.pid)
      return;

   char pid[32];
   sigset_t none;
   int log = open(LOG, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

   snprintf(pid, sizeof(pid), "LISTEN_PID=%d", getpid());
   sigemptyset(&none);
   sigprocmask(SIG_SETMASK, &none, NULL);
   setsid();
   /* Weston 10 takes its terminal from there, and later ones have no option to name it. */
   dup2(open("/dev/tty1", O_RDWR | O_NOCTTY | O_CLOEXEC), STDIN_FILENO);
   dup2(log, STDOUT_FILENO);
   dup2(log, STDERR_FILENO);
   if (listener >= 0)
      dup2(listener, INHERITED_FD);

   setenv("PATH", "/usr/lib/xorg:/usr/libexec:/usr/local/bin:/usr/bin", 1);
   execvpe(argv[0], argv,
           (char *[]){"PATH=/usr/bin", ("XDG_RUNTIME_DIR=" RUNTIME), "LIBSEAT_BACKEND=noop",
                      "MESA_SHADER_CACHE_DISABLE=true", listener >= 0 ? "LISTEN_FDS=1" : NULL, pid,
                      NULL});
   _exit(NOT_INSTALLED);
}

void
display_check(int pid)
{
   char tail[400] = "";

   if (!server.pid || pid != server.pid)
      return;

   FILE *log = fopen(LOG, "re");
   if (log) {
      fseek(log, 1 - (long)sizeof(tail), SEEK_END);
      tail[fread(tail, 1, sizeof(tail) - 1, log)] = '\0';
      fclose(log);
   }
   for (char *end; (end = strchr(tail, '\n'));)
      *end = ' ';

   errno = 0;
   if (!tail[0])
      fail("the program needs %s, which the host does not have (Debian: %s)", server.name,
           server.package);
   fail("%s ended: %s", server.name, tail);
}

static int
listen_for_x11(void)
{
   struct sockaddr_un address = {AF_UNIX, X11_SOCKET};
   int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

   if (fd < 0 || bind(fd, (struct sockaddr *)&address, sizeof(address)) || listen(fd, SOMAXCONN))
      fail("the display's socket could not be made");
   setenv("DISPLAY", ":0", 1);
   return fd;
}

/* The host's configuration is for the host's GPU. */
void
display_serve(int listener)
{
   start_server((char *[]){"Xorg", ":0", "vt1", "-nolock", "-noreset", "-ac", "-s", "0",
                           "-nolisten", "tcp", "-config", "/dev/null", "-configdir", RUNTIME,
                           "-logfile", (RUNTIME "/Xorg.log"), NULL},
                "xserver-xorg-core", listener);
   close(listener);
}

/* The kiosk shell would start sooner, but shows no window unless there is an input device. */
static void
start_weston(void)
{
   FILE *settings = fopen(WESTON_INI, "we");

   if (!settings)
      fail("%s could not be made", WESTON_INI);
   fputs("[shell]\npanel-position=none\nlocking=false\nstartup-animation=none\n"
         "background-color=0xff000000\n[input-method]\npath=\n",
         settings);
   fclose(settings);

   start_server((char *[]){"weston", "--backend=drm-backend.so", "--shell=desktop-shell.so",
                           "--socket", WAYLAND_SOCKET, "--config", WESTON_INI, "--idle-time=0",
                           "--continue-without-input", NULL},
                "weston", -1);
   for (; access(RUNTIME "/" WAYLAND_SOCKET, F_OK); usleep(POLL_US))
      display_check(waitpid(server.pid, NULL, WNOHANG));
   setenv("WAYLAND_DISPLAY", WAYLAND_SOCKET, 1);
}

int
display_prepare(enum vprof_vm_display display)
{
   static const char *const hosts_own[] = {"DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY",
                                           "DBUS_SESSION_BUS_ADDRESS"};

   for (size_t i = 0; i < sizeof(hosts_own) / sizeof(*hosts_own); i++)
      unsetenv(hosts_own[i]);
   setenv("XDG_RUNTIME_DIR", RUNTIME, 1);
   if (display == VPROF_VM_X11)
      return listen_for_x11();

   if (display == VPROF_VM_WAYLAND)
      start_weston();
   setenv("WAFFLE_PLATFORM", display == VPROF_VM_WAYLAND ? "wayland" : "surfaceless_egl", 0);
   return -1;
}

/* SPDX-License-Identifier: MIT */

#include "children.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "common/base/vprof_clock.h"
#include "util/files.h"

#define POLL_US         2000
#define TERM_TIMEOUT_NS (3 * VPROF_S)
#define LOG_LINES       4
#define STOP_POLL_US    10000

static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

static sigset_t watched, original_mask;
static int signal_fd = -1, stop_signal;
static unsigned stops;

void
vprof_children_begin(void)
{
   sigset_t blocked;

   if (signal_fd >= 0)
      return;

   sigemptyset(&watched);
   for (unsigned i = 0; i < G_N_ELEMENTS(stop_signals); i++) {
      /* As under nohup, which must go on working. */
      struct sigaction action;
      if (stop_signals[i] != SIGHUP ||
          (!sigaction(SIGHUP, NULL, &action) && action.sa_handler != SIG_IGN))
         sigaddset(&watched, stop_signals[i]);
   }
   sigaddset(&watched, SIGCHLD);
   signal(SIGCHLD, SIG_DFL);

   /* A closed pipe or a size limit must be an error to report, not the end. */
   blocked = watched;
   sigaddset(&blocked, SIGPIPE);
   sigaddset(&blocked, SIGXFSZ);
   sigprocmask(SIG_BLOCK, &blocked, &original_mask);
   signal_fd = signalfd(-1, &watched, SFD_CLOEXEC);

   /* The server forks for each client. This makes those ours to wait for, once it has gone. */
   prctl(PR_SET_CHILD_SUBREAPER, 1);
}

int
vprof_children_stop_signal(void)
{
   sigset_t pending;

   sigpending(&pending);
   for (unsigned i = 0; i < G_N_ELEMENTS(stop_signals) && !stop_signal; i++) {
      if (sigismember(&pending, stop_signals[i]))
         stop_signal = stop_signals[i];
   }
   return stop_signal;
}

int
vprof_children_sleep(GPid program, int fd, int timeout_ms)
{
   siginfo_t info;

   poll((struct pollfd[]){{signal_fd, POLLIN, 0}, {fd, POLLIN, 0}}, 2, timeout_ms);
   if (sigtimedwait(&watched, &info, &(struct timespec){0}) <= 0 || info.si_signo == SIGCHLD)
      return 0;
   stop_signal = stop_signal ? stop_signal : info.si_signo;
   stops++;

   /* The terminal has already sent its own to the whole foreground group. */
   if (program && (stops > 2 || info.si_code != SI_KERNEL || info.si_signo == SIGHUP))
      kill(program, stops > 2 ? SIGKILL : info.si_signo);
   if (program && stops == 2)
      vprof_say("the program has not stopped; once more kills it");
   return info.si_signo;
}

unsigned
vprof_children_stops(void)
{
   return stops;
}

static void
prepare(void *data)
{
   const struct vprof_child *child = data;

   sigprocmask(SIG_SETMASK, &original_mask, NULL);
   /* QEMU may spin for ever if it is asked to stop just as its display goes. */
   prctl(PR_SET_PDEATHSIG, child->role == VPROF_CHILD_VMM ? SIGKILL : SIGTERM);
   /* Given descriptor 2 to use as the output, GLib would close it. */
   if (child->role == VPROF_CHILD_SUBJECT)
      dup2(STDERR_FILENO, STDOUT_FILENO);
   if (child->role >= VPROF_CHILD_HELPER) {
      signal(SIGTERM, SIG_DFL);
      setpgid(0, 0);
   }
}

static GPid
spawn(struct vprof_child child, int *status, GError **error)
{
   GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD;
   int log_fd = child.log ? open(child.log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600) : -1;
   g_autoptr(GError) cause = NULL;
   GPid pid = 0;

   if (child.role < VPROF_CHILD_HELPER)
      flags |= G_SPAWN_LEAVE_DESCRIPTORS_OPEN | G_SPAWN_CHILD_INHERITS_STDIN;
   if (child.role == VPROF_CHILD_REPLAYER && !child.log)
      flags |= G_SPAWN_STDOUT_TO_DEV_NULL;

   if (child.log && log_fd < 0)
      vprof_fail(&cause, "cannot write %s: %s", child.log, g_strerror(errno));
   else
      g_spawn_async_with_pipes_and_fds(NULL, (const char *const *)child.argv,
                                       (const char *const *)child.env, flags, prepare, &child, -1,
                                       log_fd, log_fd, &child.extra_fd, (int[]){3},
                                       child.extra_fd > 0, &pid, NULL, NULL, NULL, &cause);
   if (log_fd >= 0)
      close(log_fd);
   if (!cause)
      return pid;

   bool missing = g_error_matches(cause, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT);
   bool denied = g_error_matches(cause, G_SPAWN_ERROR, G_SPAWN_ERROR_ACCES);
   const char *why = denied ? "it is not executable" : cause->message;
   vprof_fail(error, "cannot run '%s': %s", child.argv[0], missing ? "not found" : why);
   *status = missing ? VPROF_EXIT_NOT_FOUND : VPROF_EXIT_CANNOT_EXECUTE;
   return 0;
}

GPid
vprof_child_start(struct vprof_child child, GError **error)
{
   return spawn(child, &(int){0}, error);
}

GPid
vprof_program_start(struct vprof_child child, int *status, GError **error)
{
   if (!vprof_children_stop_signal())
      return spawn(child, status, error);
   *status = VPROF_EXIT_SIGNAL + stop_signal;
   return 0;
}

int
vprof_program_run(struct vprof_child child, GError **error)
{
   int status = 0;
   GPid pid = vprof_program_start(child, &status, error);

   while (pid && !waitpid(pid, &status, WNOHANG))
      vprof_children_sleep(pid, -1, -1);
   return pid ? vprof_shell_status(status) : status;
}

/* It is left unreaped, so that its id cannot go to another process before it is stopped. */
bool
vprof_helper_has_exited(GPid pid)
{
   siginfo_t info = {0};

   return waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) || info.si_pid;
}

static bool
reap_group(GPid group, uint64_t timeout_ns, int *crash)
{
   uint64_t start_ns = vprof_monotonic_ns();
   int status;

   for (pid_t reaped; (reaped = waitpid(-group, &status, WNOHANG)) >= 0;) {
      /* SIGPIPE says that its client went first. */
      if (crash && reaped && reaped != group && status &&
          !(WIFSIGNALED(status) && WTERMSIG(status) == SIGPIPE))
         *crash = status;
      if (!reaped && vprof_monotonic_ns() - start_ns > timeout_ns)
         return false;
      if (!reaped)
         g_usleep(POLL_US);
   }
   return true;
}

bool
vprof_helper_stop(GPid pid, uint64_t grace_ns, int *crash)
{
   if (!pid)
      return true;
   kill(pid, SIGTERM);
   if (reap_group(pid, grace_ns, crash))
      return true;
   kill(-pid, SIGKILL);
   reap_group(pid, TERM_TIMEOUT_NS, NULL);
   return false;
}

void
vprof_family_stop(const struct vprof_family *family, uint64_t grace_ns)
{
   uint64_t start_ns = vprof_monotonic_ns();

   for (int number = grace_ns ? SIGTERM : SIGKILL; vprof_family_signal(family, number);
        g_usleep(STOP_POLL_US)) {
      uint64_t waited_ns = vprof_monotonic_ns() - start_ns;

      if (waited_ns > grace_ns + TERM_TIMEOUT_NS)
         return;
      number = waited_ns > grace_ns ? SIGKILL : 0;
   }
}

struct vprof_short_text
vprof_signal_name(int number)
{
   struct vprof_short_text name;

   if (sigabbrev_np(number))
      snprintf(name.text, sizeof(name.text), "SIG%s", sigabbrev_np(number));
   else
      snprintf(name.text, sizeof(name.text), "SIG%d", number);
   return name;
}

struct vprof_short_text
vprof_wait_status_text(int status)
{
   struct vprof_short_text how;

   if (WIFSIGNALED(status))
      snprintf(how.text, sizeof(how.text), "died of %.32s",
               vprof_signal_name(WTERMSIG(status)).text);
   else
      snprintf(how.text, sizeof(how.text), "exited with status %d", WEXITSTATUS(status));
   return how;
}

char *
vprof_log_tail(const char *log)
{
   g_auto(GStrv) lines = vprof_file_lines(log);
   g_autoptr(GPtrArray) kept = g_ptr_array_new();

   for (char **line = lines; *line; line++) {
      /* The vtest server says these of every client, whatever happens. */
      if (*g_strstrip(*line) && !strstr(*line, "client context created") &&
          !strstr(*line, "VTEST_CLIENT_DISCONNECTED"))
         g_ptr_array_add(kept, *line);
   }
   unsigned first = kept->len > LOG_LINES ? kept->len - LOG_LINES : 0;
   g_ptr_array_add(kept, NULL);
   return g_strjoinv(" / ", (char **)kept->pdata + first);
}

bool
vprof_helper_fail(GError **error, const char *what, const char *log)
{
   g_autofree char *tail = vprof_log_tail(log);

   return vprof_fail(error, "%s: %s", what, *tail ? tail : "it gave no reason");
}

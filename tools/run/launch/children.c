/* SPDX-License-Identifier: MIT */

#include "children.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/cli.h"
#include "common/base/vprof_clock.h"

#define POLL_US         2000
#define TERM_TIMEOUT_NS (3 * VPROF_S)
#define LOG_LINES       4
#define STOP_POLL_US    10000

#define HELPER_FLAGS  (G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD)
#define PROGRAM_FLAGS (HELPER_FLAGS | G_SPAWN_LEAVE_DESCRIPTORS_OPEN | G_SPAWN_CHILD_INHERITS_STDIN)

static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

static sigset_t watched, original_mask;
static int stop_signal;

void
vprof_children_begin(void)
{
   static bool begun;
   sigset_t blocked;

   if (begun)
      return;
   begun = true;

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
vprof_children_take_signal(void)
{
   int number;

   while ((number = sigtimedwait(&watched, NULL, &(struct timespec){0})) == SIGCHLD)
      ;
   if (number > 0 && !stop_signal)
      stop_signal = number;
   return MAX(number, 0);
}

static void
prepare_program(void *data)
{
   (void)data;
   sigprocmask(SIG_SETMASK, &original_mask, NULL);
   prctl(PR_SET_PDEATHSIG, SIGTERM);
}

/* Given descriptor 2 to use as the output, GLib would close it. */
static void
prepare_shown_program(void *data)
{
   prepare_program(data);
   dup2(STDERR_FILENO, STDOUT_FILENO);
}

static void
prepare_helper(void *data)
{
   prepare_program(data);
   signal(SIGTERM, SIG_DFL);
   setpgid(0, 0);
}

/* QEMU may spin for ever if it is asked to stop just as its display goes. */
static void
prepare_vmm(void *data)
{
   prepare_helper(data);
   prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static GPid
spawn(char **argv, char **env, const char *log, int extra_fd, GSpawnChildSetupFunc prepare,
      GError **error)
{
   GSpawnFlags flags = prepare != prepare_program ? HELPER_FLAGS : PROGRAM_FLAGS;
   int log_fd = log ? open(log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600) : -1;
   GPid pid = 0;

   if (log && log_fd < 0) {
      vprof_fail(error, "cannot write %s: %s", log, g_strerror(errno));
      return 0;
   }
   bool started = g_spawn_async_with_pipes_and_fds(
      NULL, (const char *const *)argv, (const char *const *)env, flags, prepare, NULL, -1, log_fd,
      log_fd, &extra_fd, (int[]){3}, extra_fd >= 0, &pid, NULL, NULL, NULL, error);
   if (log_fd >= 0)
      close(log_fd);
   return started ? pid : 0;
}

GPid
vprof_helper_start(char **argv, char **env, const char *log, int extra_fd, GError **error)
{
   return spawn(argv, env, log, extra_fd, prepare_helper, error);
}

GPid
vprof_vmm_start(char **argv, char **env, const char *log, int extra_fd, GError **error)
{
   return spawn(argv, env, log, extra_fd, prepare_vmm, error);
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
      if (reaped && reaped != group && status &&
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
vprof_server_stop(GPid pid, uint64_t grace_ns, int *crash)
{
   if (!pid)
      return true;

   kill(pid, SIGTERM);
   if (reap_group(pid, grace_ns, crash))
      return true;
   kill(-pid, SIGKILL);
   reap_group(pid, TERM_TIMEOUT_NS, &(int){0});
   return false;
}

bool
vprof_helper_stop(GPid pid, uint64_t grace_ns)
{
   return vprof_server_stop(pid, grace_ns, &(int){0});
}

void
vprof_program_pass_on(GPid pid, const siginfo_t *info, unsigned count)
{
   /* The terminal has already sent its own to the whole foreground group. */
   if (count > 2)
      kill(pid, SIGKILL);
   else if (info->si_code != SI_KERNEL || info->si_signo == SIGHUP)
      kill(pid, info->si_signo);

   if (count == 2)
      vprof_say("the program has not stopped; once more kills it");
}

bool
vprof_children_sleep(int fd, int timeout_ms, siginfo_t *info)
{
   static int signals = -1;

   signals = signals < 0 ? signalfd(-1, &watched, SFD_CLOEXEC) : signals;
   poll((struct pollfd[]){{signals, POLLIN, 0}, {fd, POLLIN, 0}}, 2, timeout_ms);
   if (sigtimedwait(&watched, info, &(struct timespec){0}) <= 0 || info->si_signo == SIGCHLD)
      return false;
   stop_signal = stop_signal ? stop_signal : info->si_signo;
   return true;
}

int
vprof_shell_status(int status)
{
   return WIFSIGNALED(status) ? VPROF_SIGNAL_STATUS + WTERMSIG(status) : WEXITSTATUS(status);
}

static int
await_program(GPid pid)
{
   unsigned stops = 0;
   int status = 0;

   while (waitpid(pid, &status, WNOHANG) == 0) {
      siginfo_t info;

      if (vprof_children_sleep(-1, -1, &info))
         vprof_program_pass_on(pid, &info, ++stops);
   }
   return vprof_shell_status(status);
}

/* Returns the status that a shell would give. */
static int
fail_to_run(const char *program, const GError *cause, GError **error)
{
   if (g_error_matches(cause, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT)) {
      vprof_fail(error, "cannot run '%s': not found", program);
      return VPROF_EXIT_NOT_FOUND;
   }
   bool denied = g_error_matches(cause, G_SPAWN_ERROR, G_SPAWN_ERROR_ACCES);
   vprof_fail(error, "cannot run '%s': %s", program,
              denied ? "it is not executable" : cause->message);
   return VPROF_EXIT_CANNOT_EXECUTE;
}

GPid
vprof_program_spawn(char **argv, char **env, const char *log, int *status, GError **error)
{
   g_autoptr(GError) cause = NULL;

   if (vprof_children_stop_signal()) {
      *status = VPROF_SIGNAL_STATUS + stop_signal;
      return 0;
   }

   GPid pid = spawn(argv, env, log, -1, prepare_program, &cause);
   if (!pid)
      *status = fail_to_run(argv[0], cause, error);
   return pid;
}

int
vprof_program_run(char **argv, char **env, const char *log, GError **error)
{
   int status;
   GPid pid = vprof_program_spawn(argv, env, log, &status, error);

   return pid ? await_program(pid) : status;
}

GPid
vprof_program_start(char **argv, char **env, bool show_output, const char *log, GError **error)
{
   GSpawnFlags flags = PROGRAM_FLAGS | (show_output ? 0 : G_SPAWN_STDOUT_TO_DEV_NULL);
   g_autoptr(GError) cause = NULL;
   GPid pid = 0;

   if (log)
      pid = spawn(argv, env, log, -1, prepare_program, &cause);
   else
      g_spawn_async(NULL, argv, env, flags, show_output ? prepare_shown_program : prepare_program,
                    NULL, &pid, &cause);
   if (cause)
      fail_to_run(argv[0], cause, error);
   return cause ? 0 : pid;
}

enum vprof_program_state
vprof_program_wait(struct vprof_family *family, uint64_t timeout_ns, int *status)
{
   struct timespec timeout = {(time_t)(timeout_ns / VPROF_S), (long)(timeout_ns % VPROF_S)};
   int received = sigtimedwait(&watched, NULL, &timeout);

   if (received > 0 && received != SIGCHLD)
      stop_signal = received;
   /* Ctrl-C reaches the program too, and its death by that is no crash. */
   if (family->program && waitpid(family->program, status, WNOHANG) != 0)
      family->program = 0;
   if (vprof_children_stop_signal())
      return VPROF_PROGRAM_INTERRUPTED;
   return family->program ? VPROF_PROGRAM_RUNNING : VPROF_PROGRAM_ENDED;
}

void
vprof_program_stop(const struct vprof_family *family, uint64_t grace_ns)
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

char *
vprof_status_text(int status)
{
   return WIFSIGNALED(status) ? g_strdup_printf("crashed (%s)", g_strsignal(WTERMSIG(status)))
                              : g_strdup_printf("ended with status %d", WEXITSTATUS(status));
}

char *
vprof_log_tail(const char *log)
{
   g_autofree char *text = NULL;
   g_autoptr(GPtrArray) kept = g_ptr_array_new();

   if (!g_file_get_contents(log, &text, NULL, NULL))
      return g_strdup("");

   g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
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

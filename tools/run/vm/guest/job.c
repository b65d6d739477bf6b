/* SPDX-License-Identifier: MIT */

/* Runs the command, and carries its input, output and signals. */

#include "guest.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "../../../util/exit_status.h"

/* The first three are our ends of the program's standard descriptors. */
enum {
   FROM_HOST = STDERR_FILENO + 1,
   CHILDREN,
   DISPLAY,
   POLLED_COUNT
};

static struct pollfd polled[POLLED_COUNT];
static struct vprof_packet packet;
static char input[VPROF_INPUT_MAX];
static size_t input_size;

/* Returns the program's end. */
static int
connect_descriptor(int fd, const struct winsize *terminal)
{
   struct termios raw = {.c_cflag = CREAD};
   int ends[2];

   cfmakeraw(&raw);
   if (terminal->ws_col ? openpty(&ends[0], &ends[1], NULL, &raw, terminal) : pipe(ends))
      fail("there is no pipe for the program");
   fcntl(ends[0], F_SETFD, FD_CLOEXEC);
   fcntl(ends[1], F_SETFD, FD_CLOEXEC);

   polled[fd] = (struct pollfd){ends[fd == STDIN_FILENO], fd == STDIN_FILENO ? 0 : POLLIN, 0};
   fcntl(polled[fd].fd, F_SETFL, O_NONBLOCK);
   return ends[fd != STDIN_FILENO];
}

static _Noreturn void
fail_to_run(const char *program, int error)
{
   char text[1024];

   snprintf(text, sizeof(text), "cannot run '%s': %s", program,
            error == ENOENT   ? "not found"
            : error == EACCES ? "it is not executable"
                              : strerror(error));
   finish(error == ENOENT ? VPROF_EXIT_NOT_FOUND : VPROF_EXIT_CANNOT_EXECUTE, text);
}

static int
start(const struct job *job)
{
   int theirs[STDERR_FILENO + 1], report[2], error;
   sigset_t none;

   for (int fd = 0; fd <= STDERR_FILENO; fd++)
      theirs[fd] = connect_descriptor(fd, &job->terminals[fd]);
   if (chdir(job->folder))
      fail("the folder %s cannot be entered", job->folder);

   int pid = pipe2(report, O_CLOEXEC) ? -1 : fork();
   if (pid < 0)
      fail("the program could not be started");
   if (!pid) {
      sigemptyset(&none);
      sigprocmask(SIG_SETMASK, &none, NULL);
      setsid();
      for (int fd = 0; fd <= STDERR_FILENO; fd++)
         dup2(theirs[fd], fd);
      execvp(job->argv[0], job->argv);
      _exit(vprof_write_all(report[1], &errno, sizeof(errno)));
   }

   close(report[1]);
   if (read(report[0], &error, sizeof(error)) == sizeof(error))
      fail_to_run(job->argv[0], error);
   for (int fd = 0; fd <= STDERR_FILENO; fd++)
      close(theirs[fd]);
   return pid;
}

static void
hang_up(int index)
{
   close(polled[index].fd);
   polled[index].fd = -1;
}

/* Returns true if there may be more. */
static bool
pass_output(int fd)
{
   ssize_t got = read(polled[fd].fd, packet.payload, VPROF_PACKET_MAX);

   if (got > 0)
      return vprof_packet_send(channel, VPROF_PACKET_OUTPUT, (uint32_t)fd, packet.payload,
                               (size_t)got);
   if (got == 0 || errno != EAGAIN)
      hang_up(fd);
   return false;
}

static void
pass_input(void)
{
   if (input_size && write(polled[STDIN_FILENO].fd, input, input_size) > 0)
      vprof_packet_send(channel, VPROF_PACKET_TAKEN, 0, NULL, 0);
   else
      hang_up(STDIN_FILENO);
   polled[STDIN_FILENO].events = 0;
   input_size = 0;
}

static void
handle_packet(int pid)
{
   if (!vprof_packet_receive(channel, &packet))
      fail("the host has gone");

   if (packet.type == VPROF_PACKET_SIGNAL) {
      kill(-pid, (int)packet.number);
   } else if (packet.type == VPROF_PACKET_INPUT && packet.size <= sizeof(input)) {
      memcpy(input, packet.payload, packet.size);
      input_size = packet.size;
      polled[STDIN_FILENO].events = POLLOUT;
   }
}

/* Returns the program's status, or -1 if it is still running. */
static int
reap(int program)
{
   struct signalfd_siginfo info;
   int status;

   if (read(polled[CHILDREN].fd, &info, sizeof(info)) < 0)
      return -1;
   for (int pid; (pid = waitpid(-1, &status, WNOHANG)) > 0; display_check(pid)) {
      if (pid == program)
         return vprof_shell_status(status);
   }
   return -1;
}

int
job_run(const struct job *job)
{
   sigset_t signals;
   int status = -1;

   sigemptyset(&signals);
   sigaddset(&signals, SIGCHLD);
   sigprocmask(SIG_BLOCK, &signals, NULL);
   polled[CHILDREN] = (struct pollfd){signalfd(-1, &signals, SFD_CLOEXEC), POLLIN, 0};
   polled[FROM_HOST] = (struct pollfd){channel, POLLIN, 0};
   polled[DISPLAY] = (struct pollfd){display_prepare(job->display), POLLIN, 0};

   for (int pid = start(job); status < 0;) {
      poll(polled, POLLED_COUNT, -1);
      if (polled[STDIN_FILENO].revents)
         pass_input();
      for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
         if (polled[fd].revents)
            pass_output(fd);
      }
      if (polled[FROM_HOST].revents)
         handle_packet(pid);
      if (polled[DISPLAY].revents) {
         display_serve(polled[DISPLAY].fd);
         polled[DISPLAY].fd = -1;
      }
      if (polled[CHILDREN].revents)
         status = reap(pid);
   }

   /* What the program left running could write for ever. */
   kill(-1, SIGKILL);
   for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
      while (pass_output(fd))
         ;
   }
   return status;
}

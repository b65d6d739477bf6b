/* SPDX-License-Identifier: MIT */

/* Hands the guest its job, and carries input, output and signals while that runs. */

#include "vm.h"

#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "run/system/children.h"

#define POLL_MS 50

static void
send_text(int channel, enum vprof_packet_type type, unsigned number, const char *text)
{
   vprof_packet_send(channel, type, number, text, MIN(strlen(text), VPROF_PACKET_MAX));
}

static void
send_texts(int channel, enum vprof_packet_type type, char **texts)
{
   for (unsigned i = 0; texts[i]; i++)
      send_text(channel, type, i, texts[i]);
}

static void
send_job(const struct vprof_vm *vm, char **command, char **env)
{
   g_autofree char *folder = g_get_current_dir();

   send_texts(vm->channel, VPROF_PACKET_SHARE, vm->shares);
   send_texts(vm->channel, VPROF_PACKET_ARGUMENT, command);
   send_texts(vm->channel, VPROF_PACKET_VARIABLE, env);
   send_text(vm->channel, VPROF_PACKET_VARIABLE, 0, VPROF_IN_VM_VARIABLE "=1");
   send_text(vm->channel, VPROF_PACKET_FOLDER, 0, folder);
   send_text(vm->channel, VPROF_PACKET_DISPLAY, vm->display, "");
   for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
      struct winsize size;
      if (!ioctl(fd, TIOCGWINSZ, &size))
         vprof_packet_send(vm->channel, VPROF_PACKET_TERMINAL, (uint32_t)fd, &size, sizeof(size));
   }
   send_text(vm->channel, VPROF_PACKET_RUN, 0, "");
}

/* /dev/null stays silent instead of ending, since kmscube and its like quit at any sign of input.
 */
static bool
has_input(void)
{
   struct stat status;

   return !fstat(STDIN_FILENO, &status) && (!S_ISCHR(status.st_mode) || isatty(STDIN_FILENO));
}

static void
pass_input(int channel)
{
   char bytes[VPROF_INPUT_MAX];
   ssize_t got = read(STDIN_FILENO, bytes, sizeof(bytes));

   vprof_packet_send(channel, VPROF_PACKET_INPUT, 0, bytes, (size_t)MAX(got, 0));
}

/* Returns the status, or -1 if there is none yet. */
static int
handle_packet(const struct vprof_vm *vm, bool *wants_input, GError **error)
{
   struct vprof_packet packet;

   if (!vprof_packet_receive(vm->channel, &packet)) {
      vprof_helper_fail(error, "the VM ended before the program did", vm->log);
      return VPROF_EXIT_RUN_FAILED;
   }

   if (packet.type == VPROF_PACKET_OUTPUT &&
       !vprof_write_all(packet.number == STDOUT_FILENO ? STDOUT_FILENO : STDERR_FILENO,
                        packet.payload, packet.size))
      send_text(vm->channel, VPROF_PACKET_SIGNAL, SIGPIPE, "");
   *wants_input |= packet.type == VPROF_PACKET_TAKEN && has_input();
   if (packet.type != VPROF_PACKET_STATUS)
      return -1;

   if (packet.size)
      vprof_fail(error, "%s", packet.payload);
   return packet.number & 0xff;
}

int
vprof_vm_run(struct vprof_vm *vm, char **command, char **env, GError **error)
{
   bool wants_input = has_input();
   int status = -1;

   send_job(vm, command, env);

   while (status < 0) {
      /* Reading a terminal from the background would stop the command. */
      bool reads = wants_input && (!isatty(STDIN_FILENO) || tcgetpgrp(STDIN_FILENO) == getpgrp());
      struct pollfd polled[] = {{vm->channel, POLLIN, 0}, {reads ? STDIN_FILENO : -1, POLLIN, 0}};

      poll(polled, G_N_ELEMENTS(polled), POLL_MS);
      if (polled[0].revents) {
         status = handle_packet(vm, &wants_input, error);
      } else if (polled[1].revents) {
         pass_input(vm->channel);
         wants_input = false;
      }

      /* The guest may be past answering, so the last resort does not ask it. */
      int number = vprof_children_sleep(0, -1, 0);
      if (number && vprof_children_stops() > 2)
         return VPROF_EXIT_SIGNAL + SIGKILL;
      if (number)
         send_text(vm->channel, VPROF_PACKET_SIGNAL, (unsigned)number, "");
      if (number && vprof_children_stops() == 2)
         vprof_say("the program has not stopped; once more kills it");
   }
   return status;
}

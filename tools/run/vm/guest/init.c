/* SPDX-License-Identifier: MIT */

/* Boots, takes a job from the host, runs it and powers off. */

#include "guest.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/reboot.h>
#include <unistd.h>

#define OUR_FAILURE 125
#define PORT_TRIES  5000

int channel = -1;

static struct vprof_packet packet;

void
finish(int status, const char *why)
{
   sync();
   if (channel < 0)
      fprintf(stderr, "%s\n", why);

   /* What is still on its way would be lost with the VM, so the host says when. */
   if (vprof_packet_send(channel, VPROF_PACKET_STATUS, (uint32_t)status, why, strlen(why))) {
      while (vprof_packet_receive(channel, &packet) && packet.type != VPROF_PACKET_POWER_OFF)
         ;
   }
   reboot(RB_POWER_OFF);
   _exit(status);
}

void
fail(const char *format, ...)
{
   const char *cause = errno ? strerror(errno) : NULL;
   char what[1024], text[1200];
   va_list args;

   va_start(args, format);
   vsnprintf(what, sizeof(what), format, args);
   va_end(args);
   snprintf(text, sizeof(text), cause ? "in the VM, %s: %s" : "in the VM, %s", what, cause);
   finish(OUR_FAILURE, text);
}

/* The driver adds the port in its own time, and it reads as ended until the host has opened it. */
static void
open_channel(void)
{
   for (unsigned tries = 0; channel < 0 && tries < PORT_TRIES; tries++) {
      channel = open("/dev/vport0p1", O_RDWR | O_CLOEXEC);
      if (channel < 0)
         usleep(1000);
   }
   if (channel < 0 || !vprof_packet_send(channel, VPROF_PACKET_BOOTED, 0, NULL, 0))
      fail("the serial port did not open");
}

static void
add_argument(struct job *job, size_t count)
{
   job->argv = reallocarray(job->argv, count + 2, sizeof(*job->argv));
   if (!job->argv)
      fail("there is no memory for the command");
   job->argv[count] = strdup(packet.payload);
   job->argv[count + 1] = NULL;
}

static void
receive_job(struct job *job)
{
   size_t arguments = 0;

   clearenv();
   while (vprof_packet_receive(channel, &packet) && packet.type != VPROF_PACKET_RUN) {
      if (packet.type == VPROF_PACKET_ARGUMENT)
         add_argument(job, arguments++);
      else if (packet.type == VPROF_PACKET_VARIABLE)
         putenv(strdup(packet.payload));
      else if (packet.type == VPROF_PACKET_FOLDER && !job->folder)
         job->folder = strdup(packet.payload);
      else if (packet.type == VPROF_PACKET_SHARE)
         system_mount_share(packet.number, packet.payload);
      else if (packet.type == VPROF_PACKET_DISPLAY)
         job->display = (enum vprof_vm_display)packet.number;
      else if (packet.type == VPROF_PACKET_TERMINAL && packet.number <= STDERR_FILENO)
         memcpy(&job->terminals[packet.number], packet.payload, sizeof(struct winsize));
   }
   if (!job->argv || !job->folder)
      fail("no command came");
}

int
main(void)
{
   static struct job job;

   /* Anywhere else it would mount over the machine's own files, and switch it off. */
   if (getpid() != 1) {
      fputs("This is the init of virglprof's VM, and runs only as that.\n", stderr);
      return OUR_FAILURE;
   }

   system_start();
   open_channel();
   system_enter_host_root();
   receive_job(&job);
   finish(job_run(&job), "");
}

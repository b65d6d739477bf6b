/* SPDX-License-Identifier: MIT */

/* The throwaway VM's only system program. It is static, and uses nothing but libc.
 *
 * It stands in for a shell script, so that nothing has to quote the user's command. The root is the
 * host's, read-only over 9p, under a tmpfs overlay.
 */

#ifndef VPROF_GUEST_H
#define VPROF_GUEST_H

#include <sys/ioctl.h>

#include "../channel.h"

/* Its variables are this process's own. */
struct job {
   char **argv;
   char *folder;
   enum vprof_vm_display display;
   struct winsize terminals[3]; /* by descriptor; 0 columns if it is none */
};

extern int channel;

/* In init.c. Each ends the VM; the second first tells the host why, with errno's text if set. */
_Noreturn void finish(int status, const char *why);
_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* In system.c. */
void system_start(void);
void system_enter_host_root(void);
void system_mount_share(unsigned number, const char *path);

/* In display.c. Sets the variables that lead to the display. Returns a descriptor to poll, or -1:
 * once that is readable, display_serve() starts the server that its first client is waiting for.
 */
int display_prepare(enum vprof_vm_display display);
void display_serve(int listener);
/* Fails if this child, which has ended, was the server. */
void display_check(int pid);

/* In job.c. Returns the status. */
int job_run(const struct job *job);

#endif

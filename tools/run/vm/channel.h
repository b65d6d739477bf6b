/* SPDX-License-Identifier: MIT */

/* The one serial port between the command and the throwaway VM's init. Both come from one build. */

#ifndef VPROF_CHANNEL_H
#define VPROF_CHANNEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The longest argument or variable that Linux takes. */
#define VPROF_PACKET_MAX ((size_t)128 * 1024)
/* What a pipe that poll() calls writable takes at once. */
#define VPROF_INPUT_MAX 4096

enum vprof_packet_type {
   /* To the guest: the job, and then what comes as it runs. */
   VPROF_PACKET_ARGUMENT,
   VPROF_PACKET_VARIABLE,
   VPROF_PACKET_FOLDER,
   VPROF_PACKET_SHARE,    /* where to mount the 9p export "share0", "share1" and so on */
   VPROF_PACKET_DISPLAY,  /* an enum vprof_vm_display */
   VPROF_PACKET_TERMINAL, /* 1 or 2, for an output that is one; the payload is its struct winsize */
   VPROF_PACKET_RUN,
   VPROF_PACKET_INPUT, /* empty at its end. The next waits for VPROF_PACKET_TAKEN */
   VPROF_PACKET_SIGNAL,
   VPROF_PACKET_POWER_OFF,

   /* To the host. */
   VPROF_PACKET_BOOTED,
   VPROF_PACKET_OUTPUT, /* 1 or 2 */
   VPROF_PACKET_TAKEN,
   VPROF_PACKET_STATUS, /* as a shell gives it; the payload says why if the job did not start */
};

enum vprof_vm_display {
   VPROF_VM_X11,
   VPROF_VM_WAYLAND,
   VPROF_VM_NO_DISPLAY,
};

struct vprof_packet {
   uint32_t type, number, size;
   char payload[VPROF_PACKET_MAX + 1]; /* a zero byte is put after it */
};

/* Both block, and return false once the other side has gone. */
bool vprof_packet_send(int fd, enum vprof_packet_type type, uint32_t number, const void *payload,
                       size_t size);
bool vprof_packet_receive(int fd, struct vprof_packet *packet);

bool vprof_write_all(int fd, const void *bytes, size_t size);

#endif

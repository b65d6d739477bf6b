/* SPDX-License-Identifier: MIT */

/* Runs a command in a throwaway QEMU guest that has virtio-gpu, as if it ran here. */

#ifndef VPROF_VM_H
#define VPROF_VM_H

#include "channel.h"
#include "util/error.h"

enum vprof_vm_accel {
   VPROF_VM_ANY,
   VPROF_VM_KVM,
   VPROF_VM_TCG,
};

extern const char *const vprof_vm_accel_words[], *const vprof_vm_display_words[];

struct vprof_vm_plan {
   enum vprof_vm_accel accel;
   enum vprof_vm_display display;
   char **shares;    /* folders that the guest may write to, or NULL */
   char **arguments; /* more for QEMU, or NULL */
};

struct vprof_vm {
   GPid qemu, xvfb;
   int channel;
   bool is_emulated;
   enum vprof_vm_display display;
   char **shares;
   const char *log;
};

/* It is set for what runs inside such a VM. */
#define VPROF_IN_VM_VARIABLE "VIRGLPROF_IN_VM"

/* Boots it, with its own files in `folder`, which is shared. vprof_vm_stop() must always follow. */
bool vprof_vm_start(struct vprof_vm *vm, const struct vprof_vm_plan *plan, const char *folder,
                    char **qemu_env, const char *log, GError **error);
/* As vprof_program_run(); and 125, with an error, if the VM fails. It can be done only once. */
int vprof_vm_run(struct vprof_vm *vm, char **command, char **env, GError **error);
void vprof_vm_stop(struct vprof_vm *vm);

#endif

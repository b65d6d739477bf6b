/* SPDX-License-Identifier: MIT */

/* Compares the libvirglrenderer that hosts are given with the system's, and with a VMM's needs. */

#ifndef VPROF_CHECK_H
#define VPROF_CHECK_H

#include "vmm.h"

/* What the system's library has and ours lacks, as a list; or NULL. The path is NULL if the system
 * has none.
 */
char *vprof_compare_with_system(char **path);

/* Why the VMM would work worse on our library, and what to do about it; or NULL. Sets `warning` to
 * a sentence if it only may.
 */
char *vprof_check_vmm(const struct vprof_vmm *vmm, char **warning);
/* The same, by its options alone, for one that has loaded our library already. */
char *vprof_check_running(char **argv);
/* Fails if the command would start a VMM that works worse, and warns where that is unknown. */
bool vprof_check_command(char **command, GError **error);

#endif

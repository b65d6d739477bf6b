/* SPDX-License-Identifier: MIT */

/* Compares the libvirglrenderer that hosts are given with the system's, and with a VMM's needs.
 *
 * A VMM is refused if it asks for native contexts or Venus and the library lacks them; if it is
 * crosvm and the system's library has minigbm; if it imports a newer release's function; or if it
 * is a QEMU built for 1.1.2 or later on an EGL display, whose fence callbacks are faulty in 1.1.0.
 * In a GTK or SDL window, which may not be EGL, the last is a warning. crosvm's --cfg files are not
 * read.
 */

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

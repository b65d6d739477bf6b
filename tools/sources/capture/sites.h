/* SPDX-License-Identifier: MIT */

/* The lane that names a capture's addresses, so that it reads the same on any machine. */

#ifndef VPROF_SITES_H
#define VPROF_SITES_H

#include "capture.h"

/* Hands what the capture has stored to model/modules.h. */
void vprof_sites_load(const struct vprof_capture *capture);

/* Looks the addresses up on this machine, and on debuginfod's servers. Each context then has its
 * lane's new content in `sites`, for vprof_pack().
 */
void vprof_sites_resolve(const struct vprof_capture *capture);
/* The same for a file that another process has finished writing. A failure leaves it as it is. */
void vprof_sites_append(const char *path);

#endif

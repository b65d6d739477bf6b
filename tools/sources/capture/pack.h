/* SPDX-License-Identifier: MIT */

/* Writes a capture's contexts as one compressed file. */

#ifndef VPROF_PACK_H
#define VPROF_PACK_H

#include "capture.h"

enum vprof_pack_choice {
   VPROF_PACK_ALL,
   VPROF_PACK_GUESTS, /* leave out contexts that only the host recorded */
};

/* vprof_sites_resolve() comes first. Unless it is quiet, it says where an earlier file of that name
 * is kept. */
bool vprof_pack(const struct vprof_capture *capture, enum vprof_pack_choice choice,
                const char *path, bool quiet, GError **error);

/* Fails as vprof_pack() would for a reason that can be known beforehand. */
bool vprof_pack_check_path(const char *path, GError **error);

#endif

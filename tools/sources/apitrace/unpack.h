/* SPDX-License-Identifier: MIT */

/* A file's bytes, unpacked if it is gzip, xz or zstd. It is read once, so it may be a pipe.
 *
 * Several streams of one kind may follow one another, and a cut exactly between two cannot be seen.
 * At any other cut gzip loses nothing, xz up to a block of ours, and zstd also its own of up to 128
 * KiB. Padding with zeros is accepted, except by zstd. The checksum comes last, so damage may first
 * show as a malformed call, and near the end it can pass for a cut.
 */

#ifndef VPROF_UNPACK_H
#define VPROF_UNPACK_H

#include <sys/types.h>

#include "util/error.h"

/* "-" is standard input. The name is for messages, and must outlive the result. */
struct vprof_unpacker *vprof_unpacker_open(const char *path, const char *name, GError **error);
void vprof_unpacker_destroy(struct vprof_unpacker *unpacker);

/* Returns 0 at the end, and -1 on failure. */
ssize_t vprof_unpacker_read(struct vprof_unpacker *unpacker, char *out, size_t size,
                            GError **error);
/* At the end: whether that came in the middle of a compressed stream. */
bool vprof_unpacker_was_cut(const struct vprof_unpacker *unpacker);

#endif

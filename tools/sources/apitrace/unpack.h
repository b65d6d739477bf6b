/* SPDX-License-Identifier: MIT */

/* A file's bytes, unpacked if it is gzip, xz or zstd. It is read once, so it may be a pipe. */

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

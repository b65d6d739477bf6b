/* SPDX-License-Identifier: MIT */

/* Opens a process's capture file without harming another process's, or an earlier file. */

#ifndef VPROF_CAPTURE_FILE_H
#define VPROF_CAPTURE_FILE_H

#include "common/base/vprof_backup.h"

/* Opens `pattern`, in which %p is the process id and %% a percent sign.
 *
 * With %p the file is always a new one, and takes a number if the name is in
 * use. Without, an earlier file is kept as a backup, unless a running process is still
 * writing it or `forked` says that it is the parent's: then this process's id
 * goes in front of the extension.
 *
 * Returns the descriptor, or -1 with errno set. `path` is the last name tried.
 */
int vprof_capture_file_open(const char *pattern, bool forked, char path[PATH_MAX]);
int vprof_capture_file_open_or_warn(const char *pattern, bool forked, char path[PATH_MAX]);

/* Opens and locks an empty file, a pipe or a device. A file with anything in it becomes a backup
 * first. Fails with EWOULDBLOCK if a capture is being written to it.
 */
int vprof_capture_file_open_anew(const char *path, struct vprof_backup *backup);

/* Empties an open file for a new capture. Fails with EWOULDBLOCK if one is being written to it. */
bool vprof_capture_file_claim(int fd);

/* Words for why a capture could not be opened or written. */
const char *vprof_capture_file_strerror(int error);

#endif

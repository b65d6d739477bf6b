/* SPDX-License-Identifier: MIT */

/* Opens a process's capture file without harming another process's. */

#ifndef VPROF_OUTPUT_H
#define VPROF_OUTPUT_H

#include <limits.h>
#include <stdbool.h>

/* Opens `pattern`, in which %p is the process id and %% a percent sign.
 *
 * With %p the file is always a new one, and takes a number if the name is in
 * use. Without, an old capture becomes PATH~, unless a running process is still
 * writing it or `forked` says that it is the parent's: then this process's id
 * goes in front of the extension.
 *
 * Returns the descriptor, or -1 with errno set. `path` is the last name tried.
 */
int vprof_output_open(const char *pattern, bool forked, char path[PATH_MAX]);
int vprof_output_open_or_warn(const char *pattern, bool forked, char path[PATH_MAX]);

/* Opens a file without emptying it. An earlier capture of that name is first renamed to `aside`
 * if it can be, since a recording is written in place and may fail.
 */
int vprof_output_open_anew(const char *path, const char *aside, bool *moved);

/* Empties an open file for a new capture. Fails with EWOULDBLOCK if one is being written to it. */
bool vprof_output_claim(int fd);

#endif

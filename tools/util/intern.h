/* SPDX-License-Identifier: MIT */

/* Texts that last as long as the command, so that equal ones are one pointer. Main thread only. */

#ifndef VPROF_INTERN_H
#define VPROF_INTERN_H

#include <stddef.h>
#include <stdint.h>

/* For text from outside, which is made valid UTF-8 first. */
const char *vprof_intern(const char *text, size_t length);

/* Keeps the bytes as they are, as a path needs. NULL gives NULL. */
const char *vprof_intern_string(const char *text);

/* A program's hash, in hexadecimal. An unknown one, which is 0, gives NULL. */
const char *vprof_intern_hash(uint64_t hash);

#endif

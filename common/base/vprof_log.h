/* SPDX-License-Identifier: MIT */

/* Warnings from code that runs inside someone else's process. */

#ifndef VPROF_LOG_H
#define VPROF_LOG_H

#include <stdatomic.h>

void vprof_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define VPROF_WARN_ONCE(...)                        \
   do {                                             \
      static atomic_flag warned = ATOMIC_FLAG_INIT; \
      if (!atomic_flag_test_and_set(&warned))       \
         vprof_warn(__VA_ARGS__);                   \
   } while (0)

#endif

/* SPDX-License-Identifier: MIT */

/* What the command and the loader's audit library agree on. */

#ifndef VPROF_AUDIT_H
#define VPROF_AUDIT_H

/* Absolute paths, with colons between. Each is loaded in place of any library of its name. */
#define VPROF_AUDIT_LIBRARIES "VIRGLPROF_LIBRARIES"

/* A file that gets a line "KEY=VALUE" for each thing that may explain a missing capture. */
#define VPROF_AUDIT_LOG "VIRGLPROF_LOADER_LOG"

#define VPROF_AUDIT_LOADED "loaded" /* a GL or Vulkan library's path */

#endif

/* SPDX-License-Identifier: MIT */

#ifndef VPROF_VERSION_H
#define VPROF_VERSION_H

/* Not generated, because Mesa's and virglrenderer's builds read it too. */
#define VPROF_VERSION "0.1.0"

#endif

/* SPDX-License-Identifier: MIT */

/* Checks the set-up, by profiling a tiny program and by looking at the machine. */

#ifndef VPROF_CHECKS_H
#define VPROF_CHECKS_H

#include "model/environment.h"

struct vprof_checkup {
   const char *check, *status, *detail;
   const char *fix; /* or NULL */
};

/* Returns an array of struct vprof_checkup, and says whether profiling can work, and on what. */
GArray *vprof_doctor_check(bool *works, struct vprof_environment *environment);

#endif

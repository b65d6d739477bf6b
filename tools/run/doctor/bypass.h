/* SPDX-License-Identifier: MIT */

/* The ways in which a program can draw without ever reaching the wrapper. */

#ifndef VPROF_BYPASS_H
#define VPROF_BYPASS_H

struct vprof_bypass {
   const char *name;
   char *(*find)(void); /* other evidence than the variables; or NULL */
   const char *effect, *fix;
   const char *variables[4]; /* patterns for NAME=VALUE */
};

/* Ends with one whose name is NULL. */
extern const struct vprof_bypass vprof_bypasses[];

/* Returns what gives it away on this machine, or NULL. */
char *vprof_bypass_evidence(const struct vprof_bypass *bypass);

#endif

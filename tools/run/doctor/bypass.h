/* SPDX-License-Identifier: MIT */

/* The ways in which a program can draw without ever reaching the wrapper. */

#ifndef VPROF_BYPASS_H
#define VPROF_BYPASS_H

struct vprof_bypass {
   const char *name;
   /* Returns what gives it away on this machine, or NULL. */
   char *(*find)(void);
   const char *effect;
   const char *fix;
};

/* Ends with one whose name is NULL. */
extern const struct vprof_bypass vprof_bypasses[];

#endif

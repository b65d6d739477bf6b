/* SPDX-License-Identifier: MIT */

/* Finds the VMMs that a command line is sure to start, behind `env`, launchers and scripts. */

#ifndef VPROF_VMM_H
#define VPROF_VMM_H

#include "util/error.h"

enum vprof_vmm_kind {
   VPROF_VMM_OTHER, /* any other program that is linked with virglrenderer */
   VPROF_VMM_QEMU,
   VPROF_VMM_CROSVM,
   VPROF_VMM_VTEST,
};

struct vprof_vmm {
   enum vprof_vmm_kind kind;
   char *name;
   char *path; /* with links followed; NULL if a script works it out as it runs */
   char **argv, **env;
   bool in_script;
};

/* Returns an array of struct vprof_vmm. */
GPtrArray *vprof_vmms_in(char **command, char **env);

#endif

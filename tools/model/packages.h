/* SPDX-License-Identifier: MIT */

/* Which package has the names that were stripped from a module. */

#ifndef VPROF_PACKAGES_H
#define VPROF_PACKAGES_H

#include "modules.h"

/* Sets the package of each of these modules that dpkg installed on this machine. */
void vprof_packages_find(const GPtrArray *modules);

/* A sentence on how to get the names that these lack, or NULL if there are none. Interned. */
const char *vprof_packages_advice(const GPtrArray *modules);

/* Adds a module unless it is there. Either may be NULL. */
void vprof_modules_add(GPtrArray *modules, struct vprof_module *module);

#endif

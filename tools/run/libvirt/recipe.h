/* SPDX-License-Identifier: MIT */

/* libvirt starts QEMU itself, so what `host` would set goes into the domain and its profile. */

#ifndef VPROF_RECIPE_H
#define VPROF_RECIPE_H

#include <stdio.h>

#include "domain.h"
#include "run/launch/host.h"

/* The plan has no command. Writes nothing if it fails. */
bool vprof_recipe_write(FILE *out, const struct vprof_domain *domain,
                        const struct vprof_host_plan *plan, GError **error);

#endif

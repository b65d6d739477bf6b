/* SPDX-License-Identifier: MIT */

/* What a libvirt domain's XML says about its QEMU. */

#ifndef VPROF_DOMAIN_H
#define VPROF_DOMAIN_H

#include "util/error.h"

struct vprof_domain {
   char *name, *emulator; /* the second may be NULL */
   const char *uri;       /* as given, or NULL */
   /* The options that libvirt will give QEMU, as far as they concern the renderer. */
   GPtrArray *options;
   bool is_vhost_user; /* so that it renders in a process of its own */
   bool has_gl_graphics;
   /* Its <qemu:commandline>: the arguments, and the variables as NAME=VALUE. */
   bool has_commandline;
   GPtrArray *arguments;
   char **env;
};
typedef struct vprof_domain vprof_domain;

/* Reads a file if the name ends in .xml or has a '/', and else asks virsh. The URI may be NULL. */
struct vprof_domain *vprof_domain_open(const char *name, const char *uri, GError **error);
void vprof_domain_destroy(struct vprof_domain *domain);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(vprof_domain, vprof_domain_destroy)

#endif

/* SPDX-License-Identifier: MIT */

/* The programs and libraries that stacks run through, and the function and line at each address.
 *
 * What a capture has stored comes first. The rest is looked up in the file itself, if that is here
 * and is the same build. All of this lasts as long as the command.
 */

#ifndef VPROF_MODULES_H
#define VPROF_MODULES_H

#include <stdbool.h>
#include <stdint.h>

#include <glib.h>

struct vprof_module {
   const char *key; /* its build id or "-", a space, and its path */
   const char *path, *name;
   const char *package; /* that has its debug file, as a capture says; or NULL */

   const char *recorded; /* the key as it was, with its folder even if the others lack that */
   GHashTable *sites;
   struct vprof_elf_file *file;
   bool opened;
};

/* Texts are interned, or NULL where they are not known. */
struct vprof_site {
   uint64_t offset;
   const char *function, *file;
   unsigned line;
};

struct vprof_module *vprof_module_find(const char *key, size_t length);

void vprof_module_store(struct vprof_module *module, struct vprof_site site);
const struct vprof_site *vprof_module_site(struct vprof_module *module, uint64_t offset);
/* Lets those lookups ask the servers in DEBUGINFOD_URLS. Otherwise none waits for the network, or
 * tells it what was profiled.
 */
void vprof_modules_use_servers(bool use);

/* "libfoo.so.1+0x1a40", interned: what stands for a function that has no name. */
const char *vprof_module_stand_in(const struct vprof_module *module, uint64_t offset);
/* "game.c:42", interned; or NULL. */
const char *vprof_site_line(const struct vprof_site *site);

#endif

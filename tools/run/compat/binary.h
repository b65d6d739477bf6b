/* SPDX-License-Identifier: MIT */

/* What a program or a shared library takes and offers, read without running it. */

#ifndef VPROF_BINARY_H
#define VPROF_BINARY_H

#include "util/error.h"

struct vprof_binary {
   char *path;
   GMappedFile *file;
   /* Sets of names. An import that is weak, and so may be missing, is left out. */
   GHashTable *imports, *exports, *needed;
};
typedef struct vprof_binary vprof_binary;

/* Returns NULL unless the path, which may be NULL, is that of an ELF file. */
struct vprof_binary *vprof_binary_open(const char *path);
void vprof_binary_destroy(struct vprof_binary *binary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(vprof_binary, vprof_binary_destroy)

/* What follows the text in the first string that has it, or NULL. */
const char *vprof_binary_find_text(const struct vprof_binary *binary, const char *text);

#endif

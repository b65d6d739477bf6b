/* SPDX-License-Identifier: MIT */

/* A program or library, as libdw reads it. Addresses are the file's own, before any relocation. */

#ifndef VPROF_ELF_FILE_H
#define VPROF_ELF_FILE_H

#include <stdbool.h>
#include <stdint.h>

#include <elfutils/libdw.h>

/* NULL if it is no ELF file. It stays open for good. A descriptor other than -1 is read in place
 * of the path. A separate debug file is looked for when it is first needed, and on a server too if
 * DEBUGINFOD_URLS is set then.
 */
struct vprof_elf_file *vprof_elf_open(const char *path, int fd);

/* In hexadecimal, or "-". Interned. */
const char *vprof_elf_build_id(struct vprof_elf_file *file);
uint64_t vprof_elf_address_of_offset(struct vprof_elf_file *file, uint64_t offset);

/* Demangled, without parameters, and interned; or NULL. `start` is set even then, if the tables for
 * unwinding know of the function, and otherwise to the address.
 */
const char *vprof_elf_function(struct vprof_elf_file *file, uint64_t address, uint64_t *start);
/* The source file's path, interned; or NULL. */
const char *vprof_elf_line(struct vprof_elf_file *file, uint64_t address, unsigned *line);
/* How to unwind from there, for the caller to free(); or NULL. */
Dwarf_Frame *vprof_elf_frame(struct vprof_elf_file *file, uint64_t address);

#endif

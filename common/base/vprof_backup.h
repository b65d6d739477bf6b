/* SPDX-License-Identifier: MIT */

/* Keeps a file that is about to be replaced.
 *
 * It becomes PATH~. What had that name takes the first free number, as in PATH.~1~, so no backup
 * ever replaces another. An SQLite database's journals go with it: one left behind would be lost to
 * its own database, and rolled onto the new one.
 */

#ifndef VPROF_BACKUP_H
#define VPROF_BACKUP_H

#include <limits.h>
#include <stdbool.h>

struct vprof_backup {
   bool made;
   char path[PATH_MAX];
   long number; /* or 0 if there was no PATH~ */
};

struct vprof_backup_name {
   char text[PATH_MAX + 32];
};

/* Sets errno on failure. The caller holds a lock, if others may be doing the same. */
bool vprof_backup_make(struct vprof_backup *backup, const char *path);
/* Gives both their names back, over whatever is at PATH now. */
void vprof_backup_undo(struct vprof_backup *backup);

/* PATH~, or with a number PATH.~N~. */
struct vprof_backup_name vprof_backup_name(const char *path, long number);
/* How many exist of the file and its journals. */
unsigned vprof_backup_count_parts(const char *path);

#endif

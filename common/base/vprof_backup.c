/* SPDX-License-Identifier: MIT */

#include "vprof_backup.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

static const char *const endings[] = {"", "-journal", "-wal", "-shm", NULL};

static struct vprof_backup_name
with_ending(const char *path, const char *ending)
{
   struct vprof_backup_name name;

   snprintf(name.text, sizeof(name.text), "%s%s", path, ending);
   return name;
}

struct vprof_backup_name
vprof_backup_name(const char *path, long number)
{
   char ending[32];

   snprintf(ending, sizeof(ending), ".~%ld~", number);
   return with_ending(path, number ? ending : "~");
}

unsigned
vprof_backup_count_parts(const char *path)
{
   unsigned count = 0;

   for (const char *const *ending = endings; *ending; ending++)
      count += !lstat(with_ending(path, *ending).text, &(struct stat){0});
   return count;
}

static bool
move_parts(const char *from, const char *to)
{
   for (const char *const *ending = endings; *ending; ending++) {
      struct vprof_backup_name part = with_ending(from, *ending);

      if (!lstat(part.text, &(struct stat){0}) && rename(part.text, with_ending(to, *ending).text))
         return false;
   }
   return true;
}

static void
restore_older(const struct vprof_backup *backup, const char *newest)
{
   int error = errno;

   if (backup->number && !vprof_backup_count_parts(newest))
      move_parts(vprof_backup_name(backup->path, backup->number).text, newest);
   errno = error;
}

bool
vprof_backup_make(struct vprof_backup *backup, const char *path)
{
   struct vprof_backup_name newest = vprof_backup_name(path, 0);

   snprintf(backup->path, sizeof(backup->path), "%s", path);
   backup->number = 0;
   while (vprof_backup_count_parts(vprof_backup_name(path, backup->number).text))
      backup->number++;

   if (backup->number && !move_parts(newest.text, vprof_backup_name(path, backup->number).text))
      return false;
   backup->made = move_parts(path, newest.text);
   if (!backup->made)
      restore_older(backup, newest.text);
   return backup->made;
}

void
vprof_backup_undo(struct vprof_backup *backup)
{
   if (!backup->made)
      return;

   struct vprof_backup_name newest = vprof_backup_name(backup->path, 0);
   backup->made = !move_parts(newest.text, backup->path);
   restore_older(backup, newest.text);
}

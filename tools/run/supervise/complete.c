/* SPDX-License-Identifier: MIT */

#include "complete.h"

#include "model/ending.h"
#include "recover.h"
#include "run/system/children.h"

void
vprof_note_status(struct vprof_appender *appender, int status)
{
   if (WIFSIGNALED(status)) {
      vprof_appender_note(appender, "ending", vprof_how_words[VPROF_HOW_SIGNAL]);
      vprof_appender_note(appender, "signal", vprof_signal_name(WTERMSIG(status)).text);
   } else {
      vprof_appender_note(appender, "ending", vprof_how_words[VPROF_HOW_EXIT]);
      vprof_appender_note_number(appender, "status", (uint64_t)WEXITSTATUS(status));
   }
}

/* A process's own bad end comes first, since a start script may hide it. Where that is not known,
 * a shell's status tells of a signal, and a file left open tells that something was sudden.
 */
static void
note_ending(struct vprof_appender *appender, const struct vprof_recorded_process *process,
            bool sudden, int status)
{
   if (process && process->known)
      vprof_note_status(appender, process->status ? process->status : status);
   else if (appender->file->truncated && status)
      vprof_note_status(appender, vprof_wait_status(vprof_shell_status(status)));
   else if (sudden)
      vprof_appender_note(appender, "ending", vprof_how_words[VPROF_HOW_UNKNOWN]);
   else
      vprof_note_status(appender, status);
}

void
vprof_complete(struct vprof_appender *appender, const struct vprof_journals *journals, int status)
{
   const GPtrArray *streams = appender->capture->streams;
   const struct vprof_recorded_process *process = NULL;
   bool whole = true;

   for (unsigned i = 0; i < streams->len; i++) {
      const struct vprof_received_journal *journal =
         vprof_journals_find(journals, ((const struct vprof_lanes *)streams->pdata[i])->id);

      process = journal ? journal->process : process;
      whole &= !journal || journal->whole;
   }

   bool sudden = appender->file->truncated && process && whole;
   note_ending(appender, process, sudden, status);
   appender->ends_in_order |= sudden && process->known && WIFEXITED(process->status);

   for (unsigned i = 0; appender->file->truncated && i < streams->len; i++) {
      const struct vprof_lanes *lanes = streams->pdata[i];
      const struct vprof_received_journal *journal = vprof_journals_find(journals, lanes->id);

      if (journal && journal->fd >= 0)
         vprof_recover(appender, lanes, journal->fd);
   }
}

char **
vprof_new_captures(const char *folder, char **older)
{
   g_auto(GStrv) all = vprof_captures_in(folder);
   g_autoptr(GStrvBuilder) paths = g_strv_builder_new();

   for (char **path = all; *path; path++) {
      const char *name = basename(*path);

      if ((g_str_has_prefix(name, "guest-") || g_str_has_prefix(name, "host-")) &&
          !g_strv_contains((const char *const *)older, *path))
         g_strv_builder_add(paths, *path);
   }
   return g_strv_builder_end(paths);
}

void
vprof_amend_captures(char **paths, const char *side,
                     void (*amend)(struct vprof_appender *appender, void *data), void *data,
                     GError **error)
{
   for (; *paths; paths++) {
      if (!g_str_has_prefix(basename(*paths), side))
         continue;

      g_auto(vprof_appender) appender;
      error = error && *error ? NULL : error;
      if (vprof_appender_init(&appender, *paths, error)) {
         amend(&appender, data);
         vprof_appender_commit(&appender, error);
      }
   }
}

/* SPDX-License-Identifier: MIT */

#include "ending.h"

#include <inttypes.h>

#include "profile.h"

const char *const vprof_how_words[] = {"unknown", "exit", "signal", "host-lost", NULL};

static const char *const stop_signals[] = {"SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", NULL};

struct vprof_ending
vprof_ending_read(const struct vprof_recorded_context *context)
{
   const struct vprof_side *launch = &context->launch;
   const char *word = vprof_side_info(launch, "ending");
   enum vprof_how how = word ? MAX(vprof_find_word(vprof_how_words, word), 0) : VPROF_HOW_UNKNOWN;

   return (struct vprof_ending){
      how,
      how == VPROF_HOW_EXIT ? vprof_side_number(launch, "status") : VPROF_NONE,
      how == VPROF_HOW_SIGNAL ? vprof_side_info(launch, "signal") : NULL,
   };
}

bool
vprof_ending_is_failure(const struct vprof_ending *ending)
{
   return ending->how == VPROF_HOW_HOST_LOST ||
          (ending->signal && vprof_find_word(stop_signals, ending->signal) < 0);
}

const struct vprof_recorded_context *
vprof_ending_context(const struct vprof_profile *profile,
                     const struct vprof_recorded_context *context)
{
   return vprof_ending_is_failure(&context->ending) || !profile->failed
             ? context->last_used
             : profile->failed->last_used;
}

/* The GL call that a function served, where that is known, and otherwise the function. */
static const char *
call_title(const struct vprof_recorded_context *context, uint64_t function, uint64_t activity)
{
   const char *gl_name = activity < VPROF_ACTIVITY_COUNT ? vprof_activity_names[activity] : NULL;

   return gl_name ? gl_name : vprof_side_name(&context->guest, function).text;
}

bool
vprof_ended_in_call(const struct vprof_recorded_context *context)
{
   return vprof_side_number(&context->launch, "in_function") != VPROF_NONE;
}

const char *
vprof_ending_last_call(const struct vprof_recorded_context *context)
{
   if (vprof_ended_in_call(context))
      return call_title(context, vprof_side_number(&context->launch, "in_function"),
                        vprof_side_number(&context->launch, "in_activity"));
   return context->guest.present && context->calls
             ? call_title(context, context->last_function, context->last_activity)
             : NULL;
}

uint64_t
vprof_ending_last_frame(const struct vprof_recorded_context *context)
{
   const GArray *frames = context->frames;

   return frames->len ? g_array_index(frames, struct vprof_frame_time, frames->len - 1).number
                      : VPROF_NONE;
}

/* Returns false for an ending that needs no mention. */
static bool
append_event(GString *text, const char *subject, const struct vprof_recorded_context *context)
{
   const struct vprof_ending *ending = &context->ending;
   const char *host = vprof_side_info(&context->launch, "host_ending");

   if (ending->how == VPROF_HOW_HOST_LOST)
      g_string_append_printf(text, "%s lost its host, which %s.", subject, host ? host : "died");
   else if (!g_strcmp0(ending->signal, "SIGKILL"))
      g_string_append_printf(text, "%s was killed (SIGKILL).", subject);
   else if (ending->signal)
      g_string_append_printf(text, "%s %s (%s).", subject,
                             vprof_ending_is_failure(ending) ? "crashed" : "was stopped",
                             ending->signal);
   else if (ending->status && ending->status != VPROF_NONE)
      g_string_append_printf(text, "%s exited with status %" PRIu64 ".", subject, ending->status);
   else if (ending->how == VPROF_HOW_UNKNOWN && vprof_side_info(&context->launch, "ending"))
      g_string_append_printf(text,
                             "%s ended abruptly, by a signal or _exit(). Only the process that "
                             "started it was told which.",
                             subject);
   else if (ending->how == VPROF_HOW_UNKNOWN && context->cut_short)
      g_string_append(text, "The capture ends early, as when the program or its host dies.");
   else
      return false;
   return true;
}

static char *
name_subject(const struct vprof_profile *profile, const struct vprof_recorded_context *reported,
             const struct vprof_recorded_context *ended)
{
   if (vprof_side_info(&ended->launch, "next_run_empty"))
      return g_strdup_printf("In run %" PRIu64 ", before it used GL, the program", ended->run + 2);
   if (profile->runs > 1)
      return g_strdup_printf("In run %" PRIu64 " of %" PRIu64 ", the program", ended->run + 1,
                             profile->runs);
   if (ended->pid == reported->pid || ended->pid == VPROF_NONE)
      return g_strdup("The program");
   return g_strdup_printf("Another process, %" PRIu64 ",", ended->pid);
}

char *
vprof_ending_sentence(const struct vprof_profile *profile,
                      const struct vprof_recorded_context *context)
{
   const struct vprof_recorded_context *ended = vprof_ending_context(profile, context);
   g_autofree char *subject = name_subject(profile, context, ended);
   g_autoptr(GString) text = g_string_new(NULL);
   const char *call = vprof_ending_last_call(ended);
   uint64_t frame = vprof_ending_last_frame(ended);

   if (!append_event(text, subject, ended))
      return NULL;
   if (vprof_side_info(&ended->launch, "next_run_empty"))
      return g_strdup(text->str);

   if (frame != VPROF_NONE)
      g_string_append_printf(text, " Frame %" PRIu64 " is the last one recorded", frame);
   else
      g_string_append(text, " No whole frame was recorded");
   if (ended != context && ended->pid == context->pid)
      g_string_append_printf(text, " in context %" PRIu64, ended->index);
   if (call)
      g_string_append_printf(
         text, vprof_ended_in_call(ended) ? ", and it was inside %s" : ", and the last call is %s",
         call);
   return g_strconcat(text->str, ".", NULL);
}

const char *
vprof_ending_advice(const struct vprof_recorded_context *ended)
{
   const struct vprof_ending *ending = &ended->ending;

   if (ending->how == VPROF_HOW_HOST_LOST)
      return "Run it again with 'virglprof run --bare'. If the host still dies, the fault is in "
             "virglrenderer or the host's driver, and the last calls belong in a report to them.";
   if (!g_strcmp0(ending->signal, "SIGKILL"))
      return "Something outside it did that. Look for a time limit, or in 'dmesg' for a lack of "
             "memory.";
   if (vprof_ending_is_failure(ending))
      return "Run it again with 'virglprof run --bare'. If it then works, the fault is "
             "virglprof's. "
             "If not, 'virglprof run --bare -- gdb --args PROGRAM' finds the line.";
   if (ending->how == VPROF_HOW_EXIT && ending->status)
      return "What it printed may say why. The frames up to there were measured as usual.";
   return ending->how == VPROF_HOW_UNKNOWN ? "To learn how it ends, start the program itself with "
                                             "'virglprof run', with no script between."
                                           : NULL;
}

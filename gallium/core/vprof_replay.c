/* SPDX-License-Identifier: MIT */

#include "vprof_replay.h"

#include <ctype.h>

#include "main/mtypes.h"
#include "util/u_atomic.h"

#include "vprof_thread.h"

/* Whether any context has had one of glretrace's markers. */
static bool replaying;

static void
end_marker(struct vprof_replay *replay)
{
   replay->recorded &= !replay->gl_call;
   replay->gl_call = 0;
}

/* glretrace marks no swap, which would otherwise pass for the call before it. */
void
vprof_replay_follow(struct vprof_replay *replay, const struct vprof_current_call *call)
{
   if (vprof_call_activity(call) == VPROF_ACTIVITY_SWAP || call->reason == VPROF_REASON_SWAP ||
       vprof_function_kind(call->function) == VPROF_KIND_PRESENT)
      end_marker(replay);
}

/* Besides the trace's, glretrace flushes as it changes context or thread, and finishes at the end.
 */
enum vprof_activity
vprof_replay_attribute(struct vprof_replay *replay, const struct gl_context *gl,
                       enum vprof_activity activity)
{
   bool finishes = activity == VPROF_ACTIVITY_FINISH;

   if ((!finishes && activity != VPROF_ACTIVITY_FLUSH) || likely(!p_atomic_read(&replaying)))
      return activity;

   bool is_marked = replay->gl_call && !replay->has_flushed &&
                    !strcmp(replay->gl_name, finishes ? "glFinish" : "glFlush");
   replay->has_flushed = true;
   if (is_marked)
      return activity;

   end_marker(replay);
   if (finishes)
      return VPROF_ACTIVITY_REPLAYER_FINISH;
   /* GLX begins a swap with a glFlush of its own, which glthread takes to another thread. */
   return vprof_thread.swap_depth || gl->GLThread.enabled ? activity
                                                          : VPROF_ACTIVITY_REPLAYER_FLUSH;
}

/* They read "1234 glDrawArrays(GL_POINTS, ...", perhaps with "@thread " after the number. */
bool
vprof_replay_take_marker(struct vprof_replay *replay, struct gl_context *gl, const char *text,
                         size_t length)
{
   const char *end = text + length;
   const char *at = text;
   uint64_t number = 0;

   for (; at < end && isdigit((unsigned char)*at); at++)
      number = number * 10 + (uint64_t)(*at - '0');
   if (at == text || at == end || *at != ' ')
      return false;
   if (end - at > 1 && at[1] == '@')
      at = memchr(at + 1, ' ', (size_t)(end - at - 1));
   if (!at)
      return false;

   const char *name = ++at;
   while (at < end && (isalnum((unsigned char)*at) || *at == '_'))
      at++;
   if (at - name < 2 || memcmp(name, "gl", 2) != 0 || at == end || *at != '(')
      return false;

   size_t name_length = MIN2((size_t)(at - name), sizeof(replay->gl_name) - 1);
   memcpy(replay->gl_name, name, name_length);
   replay->gl_name[name_length] = '\0';
   replay->gl_call = number + 1;
   replay->recorded = replay->has_flushed = false;
   p_atomic_set(&replaying, true);
   vprof_trace_names_read(&replay->trace_names, gl, replay->gl_name, at + 1, (size_t)(end - at - 1),
                          length >= MAX_DEBUG_MESSAGE_LENGTH - 1);
   return true;
}

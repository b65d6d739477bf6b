/* SPDX-License-Identifier: MIT */

#include "ctl.h"

#include <inttypes.h>

#include "common/base/vprof_clock.h"
#include "sources/capture/sites.h"
#include "sources/open.h"
#include "util/text.h"

const char *const vprof_ctl_words[] = {"status", "start", "stop", "stub", "contents", NULL};

static bool
send_action(struct vprof_client *client, const struct vprof_ctl *ctl, GError **error)
{
   bool has_own_file = vprof_client_text(client, "own_output");

   vprof_client_begin(client, vprof_ctl_words[ctl->action]);
   vprof_client_add_options(client, ctl->options);
   if (ctl->action != VPROF_CTL_START || (has_own_file && !ctl->output))
      return vprof_client_ask(client, ctl->patience_ms, error);
   return vprof_client_ask_with_file(client, ctl->output ? ctl->output : VPROF_DEFAULT_OUTPUT,
                                     ctl->patience_ms, error);
}

/* The program may well have recorded every frame, and then exited before it could say so. */
static bool
count_in_file(struct vprof_status *status, const struct vprof_ctl *ctl, GError **error)
{
   g_autoptr(vprof_profile) profile =
      status->output ? vprof_profile_open((char *[]){(char *)status->output, NULL}, NULL) : NULL;
   const struct vprof_recorded_context *context =
      profile ? vprof_profile_choose(profile, NULL, NULL) : NULL;

   status->state = "idle";
   status->frames_recorded = context ? context->frames->len : status->frames_recorded;
   return (context && status->frames_recorded >= vprof_ctl_count(ctl)) ||
          vprof_fail(error, "process %" PRIu64 " ended after %s of the %s frames, which are in %s",
                     status->pid, vprof_text_count(status->frames_recorded).text,
                     vprof_text_count(vprof_ctl_count(ctl)).text, status->output);
}

static bool
await_count(struct vprof_client *client, const struct vprof_ctl *ctl, struct vprof_status *status,
            GError **error)
{
   for (bool warned = false; vprof_client_text(client, "output");) {
      uint64_t before = status->frames_recorded;

      vprof_client_begin(client, "wait");
      if (!vprof_client_ask(client, VPROF_PATIENCE_MS, error)) {
         if (client->state != VPROF_CLIENT_GONE)
            return false;
         g_clear_error(error);
         return count_in_file(status, ctl, error);
      }

      *status = vprof_status_of_capture(client);
      if (status->frames_recorded == before && vprof_client_text(client, "output") && !warned) {
         vprof_say("no frame came for a while; still waiting, with %s recorded",
                   vprof_text_count(before).text);
         warned = true;
      }
   }
   return vprof_client_text(client, "last_error") ||
          status->frames_recorded >= vprof_ctl_count(ctl) ||
          vprof_fail(error, "the recording was stopped after %s of the %s frames, which are in %s",
                     vprof_text_count(status->frames_recorded).text,
                     vprof_text_count(vprof_ctl_count(ctl)).text, status->output);
}

bool
vprof_ctl_run(struct vprof_ctl *ctl, uint64_t pid, GError **error)
{
   g_autoptr(vprof_client) client = vprof_client_connect(pid, error);
   bool guest = ctl->options[VPROF_OPTION_CONTEXT].text, count = vprof_ctl_count(ctl);

   if (!client || !vprof_client_status(client, error))
      return false;
   if (guest && !vprof_client_is_host(client))
      return vprof_fail(error,
                        "--context is for a VMM; a program's contexts are controlled together");
   if ((ctl->action != VPROF_CTL_STATUS || guest) && !send_action(client, ctl, error))
      return false;

   bool ends_file = count || ctl->action == VPROF_CTL_STOP;
   ctl->status = ctl->action == VPROF_CTL_START || ctl->action == VPROF_CTL_STOP
                    ? vprof_status_of_capture(client)
                    : vprof_status_of(client);
   struct vprof_short_text waited = vprof_text_duration(ctl->patience_ms * VPROF_MS);
   if (vprof_client_says(client, "in_effect", "0")) {
      g_autofree char *advice = vprof_client_no_frame_advice(client);
      ctl->waits = true;
      return vprof_fail(error, "no frame came in %s, so the change waits for the next. %s",
                        waited.text, advice);
   }
   if (count && !await_count(client, ctl, &ctl->status, error))
      return false;

   if ((ends_file || ctl->action == VPROF_CTL_START) && vprof_client_text(client, "last_error"))
      return vprof_fail(error, "process %" PRIu64 " could not write all of %s: %s", client->pid,
                        ctl->status.output, vprof_client_text(client, "last_error"));
   if (ends_file && vprof_client_says(client, "last_undrained", "1"))
      vprof_say("no frame came in %s, so the capture was closed without its last GPU times",
                waited.text);
   if (ends_file && ctl->status.output)
      vprof_sites_append(ctl->status.output);
   return true;
}

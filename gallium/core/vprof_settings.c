/* SPDX-License-Identifier: MIT */

#include "vprof_settings.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

#include "common/base/vprof_log.h"
#include "common/format/vprof_contents.h"
#include "common/format/vprof_experiment.h"

static struct vprof_settings settings;

static void
read_terms(struct vprof_record_options *terms)
{
   const char *slow = vprof_env("VIRGLPROF_KEEP_SLOWER_THAN");

   terms->level = vprof_env_word("VIRGLPROF_RECORD", vprof_level_words, VPROF_LEVEL_CALLS);
   terms->timing = vprof_env_word("VIRGLPROF_GPU_TIMING", vprof_timing_words, VPROF_TIMING_AUTO);
   terms->frames = vprof_env_frame_range("VIRGLPROF_FRAMES");
   terms->counters = vprof_env_flag("VIRGLPROF_COUNTERS");
   if (slow && !vprof_parse_milliseconds(slow, &terms->slow_ns))
      vprof_warn("VIRGLPROF_KEEP_SLOWER_THAN: '%s' is not a number of milliseconds, and is ignored",
                 slow);
}

static void
read_settings(void)
{
   const char *hud = vprof_env("GALLIUM_HUD");

   read_terms(&settings.terms);
   settings.frame_on =
      vprof_env_word("VIRGLPROF_FRAME_ON", vprof_frame_on_words, VPROF_FRAME_ON_AUTO);
   if (vprof_env("VIRGLPROF_CONTENTS"))
      settings.contents = vprof_env_word_set("VIRGLPROF_CONTENTS", vprof_content_words, 0);
   settings.hud = hud && strstr(hud, "virglprof-");
   settings.control = !vprof_is_privileged() &&
                      (!vprof_env("VIRGLPROF_CONTROL") || vprof_env_flag("VIRGLPROF_CONTROL"));

   if (vprof_env("VIRGLPROF_STUB"))
      settings.stubs = vprof_env_word_set("VIRGLPROF_STUB", vprof_stub_words, 0);
   settings.only_program = vprof_env_count("VIRGLPROF_ONLY_PROGRAM", VPROF_EVERY_PROGRAM);
   settings.stubs_on_host = vprof_env_flag("VIRGLPROF_STUB_ON_HOST");

   const char *plan = vprof_env("VIRGLPROF_EXPERIMENT");
   settings.experiment = plan ? vprof_experiment_map(plan) : NULL;
   if (plan && !settings.experiment)
      vprof_warn("VIRGLPROF_EXPERIMENT: cannot use %s: %s", plan, strerror(errno));
}

const struct vprof_settings *
vprof_settings(void)
{
   static pthread_once_t once = PTHREAD_ONCE_INIT;

   pthread_once(&once, read_settings);
   return &settings;
}

/* SPDX-License-Identifier: MIT */

#include "vprof_settings.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

#include "common/base/vprof_log.h"
#include "common/format/vprof_experiment.h"
#include "common/format/vprof_option_table.h"

static struct vprof_settings settings;

static void
read_settings(void)
{
   const char *hud = vprof_env("GALLIUM_HUD"), *plan = VPROF_ENV(EXPERIMENT).text;
   struct vprof_record_options *options = &settings.options;

   options->level = (enum vprof_level)VPROF_ENV(RECORD).number;
   options->timing = (enum vprof_timing)VPROF_ENV(GPU_TIMING).number;
   options->frames = VPROF_ENV(FRAMES).frames;
   options->counters = VPROF_ENV(COUNTERS).number;
   options->slow_ns = VPROF_ENV(KEEP_SLOWER_THAN).number;
   settings.frame_on = (enum vprof_frame_on)VPROF_ENV(FRAME_ON).number;
   settings.contents = (uint32_t)VPROF_ENV(CONTENTS).number;
   settings.hud = hud && strstr(hud, "virglprof-");
   settings.control =
      !vprof_is_privileged() &&
      (!vprof_env(vprof_options[VPROF_OPTION_CONTROL].variable) || VPROF_ENV(CONTROL).number);
   settings.sample = VPROF_ENV(SAMPLE);
   settings.stubs = (uint32_t)VPROF_ENV(STUB).number;
   settings.only_program = VPROF_ENV(ONLY_PROGRAM).number;
   settings.stubs_on_host = VPROF_ENV(STUB_ON_HOST).number;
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

/* SPDX-License-Identifier: MIT */

#include "vprof_host_settings.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/vprof_clock.h"
#include "common/base/vprof_log.h"
#include "common/format/vprof_stubs.h"
#include "common/record/vprof_capture_file.h"
#include "common/record/vprof_writer.h"

#define DEFAULT_MAX_MIB 4096

enum allowed {
   ALLOW_TIMES,
   ALLOW_STUBS,
   ALLOW_SERIAL,
   ALLOW_OTHERS,
};

/* These tell a guest nothing of its neighbours, and do not hold them up. */
#define DEFAULT_ALLOWED (1u << ALLOW_TIMES | 1u << ALLOW_STUBS)

static struct vprof_writer *writer;
static char writer_path[PATH_MAX];
static pid_t writer_pid;

static uint32_t
read_stubs(void)
{
   const char *name = "VIRGLPROF_HOST_STUB";
   uint32_t stubs = vprof_env(name) ? vprof_env_word_set(name, vprof_stub_words, 0) : 0;

   if (stubs & ~VPROF_HOST_STUBS)
      vprof_warn("%s: only a guest can stub %s, so that is ignored", name,
                 vprof_stub_list(stubs & ~VPROF_HOST_STUBS).text);
   return stubs & VPROF_HOST_STUBS;
}

const struct vprof_host_settings *
vprof_host_settings(void)
{
   static const char *const allow_words[] = {"times", "stubs", "serial", "others", NULL};
   static struct vprof_host_settings settings;
   static bool known;

   if (known)
      return &settings;
   known = true;

   uint32_t allowed = vprof_env_word_set("VIRGLPROF_HOST_ALLOW", allow_words, DEFAULT_ALLOWED);
   settings.allow_times = allowed & 1u << ALLOW_TIMES;
   settings.allow_serial = allowed & 1u << ALLOW_SERIAL;
   settings.allow_others = allowed & 1u << ALLOW_OTHERS;
   settings.output = vprof_env("VIRGLPROF_HOST_OUTPUT");
   settings.control = vprof_env_flag("VIRGLPROF_HOST_CONTROL");
   settings.enabled = vprof_env_flag("VIRGLPROF_HOST") || settings.output || settings.control;
   settings.run = vprof_env("VIRGLPROF_HOST_RUN");
   settings.max_bytes =
      vprof_min(vprof_env_count("VIRGLPROF_HOST_MAX_MIB", DEFAULT_MAX_MIB), UINT32_MAX) << 20;
   settings.allow_stubs = settings.enabled && allowed & 1u << ALLOW_STUBS;
   settings.stubs = read_stubs();
   settings.timing = (enum vprof_timing)vprof_env_word("VIRGLPROF_HOST_GPU_TIMING",
                                                       vprof_timing_words, VPROF_TIMING_AUTO);
   settings.takes_idle = vprof_env_count("VIRGLPROF_HOST_IDLE", 1);
   settings.counters = vprof_env_flag("VIRGLPROF_HOST_COUNTERS");
   return &settings;
}

static void
at_exit(void)
{
   /* A helper that the VMM forked has no writer thread. */
   if (getpid() == writer_pid)
      vprof_writer_close(writer);
}

struct vprof_writer *
vprof_host_writer(void)
{
   const char *folder = vprof_host_settings()->output;

   if (writer_pid || !folder)
      return vprof_writer_is_open(writer) ? writer : NULL;
   writer_pid = getpid();

   char pattern[2 * PATH_MAX + 32];
   size_t length = 0;
   for (size_t i = 0; folder[i] && i < PATH_MAX; i++) {
      if (folder[i] == '%')
         pattern[length++] = '%';
      pattern[length++] = folder[i];
   }
   snprintf(pattern + length, sizeof(pattern) - length, "/host-%%p.vprof");

   /* Looking first spares a sandbox that forbids mkdir. Opening reports any failure. */
   if (access(folder, F_OK))
      mkdir(folder, 0777);

   int fd = vprof_capture_file_open_or_warn(pattern, false, writer_path);
   if (fd >= 0)
      writer = vprof_writer_create(&(struct vprof_destination){
         .fd = fd, .name = writer_path, .max_bytes = vprof_host_settings()->max_bytes});
   atexit(at_exit);
   return writer;
}

const char *
vprof_host_writer_path(void)
{
   return writer_path;
}

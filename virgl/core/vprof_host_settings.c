/* SPDX-License-Identifier: MIT */

#include "vprof_host_settings.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/vprof_clock.h"
#include "common/format/vprof_option_table.h"
#include "common/record/vprof_capture_file.h"
#include "common/record/vprof_writer.h"

static struct vprof_writer *writer;
static char writer_path[PATH_MAX];
static pid_t writer_pid;

const struct vprof_host_settings *
vprof_host_settings(void)
{
   static struct vprof_host_settings settings;
   static bool known;

   if (known)
      return &settings;
   known = true;

   uint64_t allowed = VPROF_ENV(HOST_ALLOW).number;
   settings.allow_times = allowed & VPROF_ALLOW_TIMES;
   settings.allow_serial = allowed & VPROF_ALLOW_SERIAL;
   settings.allow_others = allowed & VPROF_ALLOW_OTHERS;
   settings.sample_hz = allowed & VPROF_ALLOW_SAMPLES ? VPROF_ENV(SAMPLE).number : 0;
   settings.output = VPROF_ENV(HOST_OUTPUT).text;
   settings.control = VPROF_ENV(HOST_CONTROL).number;
   settings.enabled = VPROF_ENV(HOST).number || settings.output || settings.control;
   settings.run = VPROF_ENV(HOST_RUN).text;
   settings.max_bytes = vprof_min(VPROF_ENV(HOST_MAX_MIB).number, UINT32_MAX) << 20;
   settings.allow_stubs = settings.enabled && allowed & VPROF_ALLOW_STUBS;
   settings.stubs = (uint32_t)VPROF_ENV(HOST_STUB).number;
   settings.timing = (enum vprof_timing)VPROF_ENV(HOST_GPU_TIMING).number;
   settings.takes_idle = VPROF_ENV(HOST_IDLE).number;
   settings.counters = VPROF_ENV(HOST_COUNTERS).number;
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

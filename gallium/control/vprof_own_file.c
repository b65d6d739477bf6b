/* SPDX-License-Identifier: MIT */

#include "vprof_own_file.h"

#include <fcntl.h>

#include "common/format/vprof_option_table.h"
#include "common/record/vprof_capture_file.h"

static struct vprof_recording *
record(struct vprof_own_file *file, const struct vprof_record_options *options, bool continues)
{
   int fd = fcntl(file->descriptor.fd, F_DUPFD_CLOEXEC, 0);

   if (fd < 0)
      return NULL;
   file->options = *options;
   return vprof_recording_create(
      VPROF_ROLE_CAPTURE, options,
      &(struct vprof_destination){fd, file->path, continues, UINT64_MAX});
}

struct vprof_recording *
vprof_own_file_open(struct vprof_own_file *file, bool forked)
{
   const char *name = VPROF_ENV(OUTPUT).text;
   int fd = name ? vprof_capture_file_open_or_warn(name, forked, file->path) : -1;

   file->descriptor = vprof_descriptor_of(fd);
   struct vprof_recording *first = fd >= 0 ? record(file, &vprof_settings()->options, false) : NULL;
   file->is_open = first;
   return first;
}

void
vprof_own_file_close(struct vprof_own_file *file)
{
   if (file->is_open)
      vprof_descriptor_close(&file->descriptor);
   file->is_open = false;
}

bool
vprof_own_file_is_open(const struct vprof_own_file *file)
{
   return file->is_open && vprof_descriptor_is_ours(&file->descriptor);
}

const char *
vprof_own_file_refusal(const struct vprof_own_file *file,
                       const struct vprof_record_options *options)
{
   const struct vprof_record_options *had = &file->options;

   if (!vprof_own_file_is_open(file))
      return "it was not started with VIRGLPROF_OUTPUT, so a file must be named";

   /* A context has one set of options in a file. */
   bool same = (had->level >= VPROF_LEVEL_CALLS) == (options->level >= VPROF_LEVEL_CALLS) &&
               had->timing == options->timing && had->slow_ns == options->slow_ns &&
               had->counters == options->counters;
   return same || had->level == VPROF_LEVEL_OFF
             ? NULL
             : "its own capture was recorded with other options, so a file must be named";
}

struct vprof_recording *
vprof_own_file_continue(struct vprof_own_file *file, const struct vprof_record_options *options)
{
   return record(file, options, true);
}

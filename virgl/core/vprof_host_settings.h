/* SPDX-License-Identifier: MIT */

/* What the host's owner has turned on and allowed. A guest can change none of it. */

#ifndef VPROF_HOST_SETTINGS_H
#define VPROF_HOST_SETTINGS_H

#include "common/base/vprof_options.h"

struct vprof_host_settings {
   bool enabled;
   bool allow_times;
   bool allow_stubs;
   bool allow_serial;
   bool allow_others;
   bool control;
   uint64_t sample_hz; /* 0 unless samples are allowed */
   uint64_t max_bytes; /* of a capture */
   uint32_t stubs;     /* for every guest */
   const char *output; /* a folder, or NULL */
   const char *run;    /* by which `virglprof host` knows its own captures, or NULL */

   /* For guests that ask for nothing. */
   bool takes_idle; /* the wrapped ones too */
   enum vprof_timing timing;
   bool counters;
};

const struct vprof_host_settings *vprof_host_settings(void);

/* Opens the host's own capture at first use. NULL if there is none to write. */
struct vprof_writer *vprof_host_writer(void);
const char *vprof_host_writer_path(void);

#endif

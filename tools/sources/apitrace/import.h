/* SPDX-License-Identifier: MIT */

/* An apitrace profile, read once and held so that it can be replayed like a capture. */

#ifndef VPROF_IMPORT_H
#define VPROF_IMPORT_H

#include "common/format/vprof_records.h"
#include "durations.h"
#include "spool.h"

struct vprof_function {
   const char *name; /* interned */
   enum vprof_kind kind;
   bool changes_target;
};

struct vprof_imported_trace {
   const struct vprof_import *import;
   uint64_t from, to; /* in the spool */
   uint64_t calls;
   struct vprof_durations cpu, gpu;
   bool has_pixels;
   bool cut;
};

struct vprof_import {
   const char *name; /* interned */
   struct vprof_spool *spool;
   GArray *functions;
   GPtrArray *traces; /* never empty */
   GPtrArray *notes;  /* on what was amiss in the file */
};

/* "-" is standard input. */
struct vprof_import *vprof_import_open(const char *path, GError **error);
void vprof_import_destroy(struct vprof_import *import);

/* A timer that gives only zeros has measured nothing. */
static inline bool
vprof_trace_has_gpu_times(const struct vprof_imported_trace *trace)
{
   return trace->gpu.nonzero;
}

/* The side whose clock gives the frames' lengths: the CPU, unless it knows far fewer of them. */
static inline const struct vprof_durations *
vprof_trace_clock(const struct vprof_imported_trace *trace)
{
   return trace->cpu.timed && 2 * trace->cpu.known_frames > trace->gpu.known_frames ? &trace->cpu
                                                                                    : &trace->gpu;
}

static inline const GArray *
vprof_trace_frames(const struct vprof_imported_trace *trace)
{
   return vprof_trace_clock(trace)->frames;
}

/* Whether glretrace left out short calls, as it does without --min-cpu-time=0. */
static inline bool
vprof_trace_is_filtered(const struct vprof_imported_trace *trace)
{
   return trace->cpu.timed && trace->cpu.shortest_ns >= 1000;
}

#endif

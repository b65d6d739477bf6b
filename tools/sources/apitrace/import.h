/* SPDX-License-Identifier: MIT */

/* An apitrace profile, read once and held so that it can be walked like a capture. */

#ifndef VPROF_IMPORT_H
#define VPROF_IMPORT_H

#include "common/format/vprof_records.h"
#include "durations.h"
#include "spool.h"

struct vprof_imported_function {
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

#endif

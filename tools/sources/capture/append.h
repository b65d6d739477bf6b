/* SPDX-License-Identifier: MIT */

/* Adds to a process's capture file after the process has gone. */

#ifndef VPROF_APPEND_H
#define VPROF_APPEND_H

#include "capture.h"
#include "common/record/vprof_batch.h"

struct vprof_appender {
   int fd;
   struct vprof_capture *capture; /* the one file, as it was */
   const struct vprof_file *file;
   struct vprof_batch batch;
   bool ends_in_order; /* starts as the file was */
};
typedef struct vprof_appender vprof_appender;

/* vprof_appender_finish() must follow, even on failure. */
bool vprof_appender_init(struct vprof_appender *appender, const char *path, GError **error);
void vprof_appender_add(struct vprof_appender *appender, uint64_t stream, enum vprof_lane lane,
                        const uint8_t *records, size_t size);
void vprof_appender_add_info(struct vprof_appender *appender, uint64_t stream, enum vprof_lane lane,
                             const char *key, const char *value);
/* Sets a key in the launch lane of every context. A later value replaces an earlier one. */
void vprof_appender_note(struct vprof_appender *appender, const char *key, const char *value);
/* Does nothing for VPROF_NONE. */
void vprof_appender_note_number(struct vprof_appender *appender, const char *key, uint64_t value);
bool vprof_appender_commit(struct vprof_appender *appender, GError **error);
void vprof_appender_finish(struct vprof_appender *appender);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(vprof_appender, vprof_appender_finish)

#endif

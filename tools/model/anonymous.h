/* SPDX-License-Identifier: MIT */

/* Keeps users' text out of the model, for `export --anonymous`, so that no writer can show it.
 *
 * Sources pass each such text through here as they read it. Texts that differ get different
 * numbers, so rows stay apart and figures stay as they are. Until vprof_anonymous_begin(), each
 * function changes nothing.
 *
 * Texts become `label 1`, `group 1/group 2`, `thread 1` and `file 1`, and a source line keeps its
 * number. Paths keep their last part, and the command only the program's name.
 */

#ifndef VPROF_ANONYMOUS_H
#define VPROF_ANONYMOUS_H

#include <stdbool.h>

struct vprof_recorded_context;

/* Before anything is opened. It lasts as long as the command. */
void vprof_anonymous_begin(void);
bool vprof_is_anonymous(void);

/* These take an interned text or NULL, and return the same. */
const char *vprof_anonymous_label(const char *label);
/* Each debug group in "outer/inner". */
const char *vprof_anonymous_groups(const char *path);
const char *vprof_anonymous_thread(const char *name);
const char *vprof_anonymous_source_file(const char *path);
/* A sentence of ours, which may have a label between quotes. */
const char *vprof_anonymous_sentence(const char *sentence);

/* Takes out its command, its contents, and any info that is not known to be harmless. */
void vprof_anonymous_context(struct vprof_recorded_context *context);

#endif

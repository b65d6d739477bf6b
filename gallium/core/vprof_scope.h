/* SPDX-License-Identifier: MIT */

/* What the marks that the patches put around GL calls mean. */

#ifndef VPROF_SCOPE_H
#define VPROF_SCOPE_H

#include "common/format/vprof_records.h"
#include "vprof_hooks.h"

/* Whether it is a GL call of the program's, and not one that Mesa makes for itself. */
bool vprof_scope_is_gl_call(const struct vprof_scope *scope);
/* The outermost scope that is one, or NULL. */
const struct vprof_scope *vprof_scope_gl_call(const struct vprof_scope *innermost);

/* Whether it is the program's own glMapBuffer. It may be NULL. */
bool vprof_scope_is_map(const struct vprof_scope *scope);
/* For one that has a buffer: whether that is Mesa's, for glBegin. */
bool vprof_scope_is_immediate_mode(const struct vprof_scope *scope);

enum vprof_cause vprof_scope_cause(const struct vprof_scope *scope);
enum vprof_object_kind vprof_scope_object_kind(const struct vprof_scope *scope);

#endif

/* SPDX-License-Identifier: MIT */

/* What happens at a process's first context, at exit and at fork. */

#ifndef VPROF_PROCESS_H
#define VPROF_PROCESS_H

#include "gallium/core/vprof_context_info.h"

/* Lists the context, and gives it its index. */
void vprof_process_add(struct vprof_context_info *info);
void vprof_process_remove(struct vprof_context_info *info);

#endif

/* SPDX-License-Identifier: MIT */

/* In a replay, finds the number that the trace has for a GL object.
 *
 * glretrace makes each object anew, and Mesa may give it another number than the traced driver did.
 * The marker before the call has the trace's numbers, and Mesa's allocator says which it will give
 * next. This is kept for the process, and whether or not anything is being recorded.
 */

#ifndef VPROF_TRACE_NAMES_H
#define VPROF_TRACE_NAMES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct _mesa_HashTable; /* NOLINT(bugprone-reserved-identifier): Mesa's name */
struct gl_context;

/* Of one context. */
struct vprof_trace_names {
   uint64_t used_program; /* the trace's, that the last call put to use, or 0 */
};

/* Takes a marker's function, and its text from after the opening parenthesis. */
void vprof_trace_names_read(struct vprof_trace_names *names, struct gl_context *gl,
                            const char *function, const char *text, size_t length, bool is_cut);

/* For a name in one of Mesa's tables. Outside a replay that is the name itself. It is VPROF_NONE if
 * glretrace cut the marker short of it.
 */
uint64_t vprof_trace_name(const struct _mesa_HashTable *table, unsigned name);

#endif

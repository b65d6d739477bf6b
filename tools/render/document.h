/* SPDX-License-Identifier: MIT */

/* A result in Markdown: its title, and after it the warnings and the environment. */

#ifndef VPROF_DOCUMENT_H
#define VPROF_DOCUMENT_H

#include "model/environment.h"
#include "util/format.h"

/* Opens one on standard output if the format is Markdown. The subject may be NULL. */
void vprof_document_begin(enum vprof_format format, const char *command, const char *subject);
/* Ends it if one is open. A comparison has the old's environment too, and the others NULL. */
void vprof_document_end(const struct vprof_environment *old, struct vprof_environment environment);

#endif

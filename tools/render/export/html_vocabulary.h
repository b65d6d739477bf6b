/* SPDX-License-Identifier: MIT */

/* The words for limits, metrics, stubs, findings and the environment, which every page takes from
 * their tables. */

#ifndef VPROF_HTML_VOCABULARY_H
#define VPROF_HTML_VOCABULARY_H

#include "util/format.h"

json_t *vprof_html_vocabulary(void);

#endif

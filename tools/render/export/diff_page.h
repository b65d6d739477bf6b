/* SPDX-License-Identifier: MIT */

/* Saves a comparison as a page, with every table that may say where its change went. */

#ifndef VPROF_DIFF_PAGE_H
#define VPROF_DIFF_PAGE_H

#include "render/diff_output.h"

/* The options are for the report's own table. */
bool vprof_diff_page_save(const char *path, const struct vprof_diff_report *report,
                          const struct vprof_table_options *options, GError **error);

#endif

/* SPDX-License-Identifier: MIT */

/* Counts the process's persistent mappings that are written to with no word to the driver.
 *
 * While there is one, a frame's uploads are not known. Any context may draw from it.
 */

#ifndef VPROF_MAPPINGS_H
#define VPROF_MAPPINGS_H

#include <stdbool.h>
#include <stdint.h>

struct vprof_scope;

/* Each takes a transfer's usage, and the scope that it is made or ended in. */
void vprof_mappings_open(unsigned usage, const struct vprof_scope *scope);
void vprof_mappings_close(unsigned usage, const struct vprof_scope *scope);

uint64_t vprof_mappings_closed(void);
/* Whether any has been open since that many had been closed. */
bool vprof_mappings_open_since(uint64_t closed);

#endif

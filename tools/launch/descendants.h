/* SPDX-License-Identifier: MIT */

/* Finds all that a program has started.
 *
 * It shares the command's process group, so that it can use the terminal, and
 * so cannot be signalled as a group.
 */

#ifndef VPROF_DESCENDANTS_H
#define VPROF_DESCENDANTS_H

#include <glib.h>

/* Signals each living descendant of this process that is in none of the spared process
 * groups, and returns how many there were.
 */
unsigned vprof_descendants_signal(int number, GHashTable *spared_groups);

#endif

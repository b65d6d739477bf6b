/* SPDX-License-Identifier: MIT */

/* What lets `diff` tell a slower program from a slower machine. Both figures also tell of other
 * contexts, so they are 0 unless the host allows that.
 */

#ifndef VPROF_MACHINE_H
#define VPROF_MACHINE_H

#include <stdint.h>

/* Of all threads, a software renderer's included. */
uint64_t vprof_machine_process_cpu_ns(void);
/* The time for a fixed loop, of a microsecond or two. It grows when the core is shared or its clock
 * is lowered, which CPU time counts as the program's own.
 */
uint64_t vprof_machine_reference_ns(void);

#endif

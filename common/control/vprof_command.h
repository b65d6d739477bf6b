/* SPDX-License-Identifier: MIT */

/* Carries out the commands of docs/control.md, in a program and in a VMM alike. */

#ifndef VPROF_COMMAND_H
#define VPROF_COMMAND_H

#include "vprof_control_state.h"
#include "vprof_listener.h"

/* Opens the control socket, for the backend that vprof_control_state names. Needs its lock.
 * vprof_listener.h has the ways to close it.
 */
void vprof_command_listen(void);

#endif

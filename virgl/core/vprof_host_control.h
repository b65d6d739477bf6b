/* SPDX-License-Identifier: MIT */

/* Answers the control socket of a VMM, whose commands are about its guest's contexts. */

#ifndef VPROF_HOST_CONTROL_H
#define VPROF_HOST_CONTROL_H

/* Opens the socket, once. Warns on failure. */
void vprof_host_control_start(void);

#endif

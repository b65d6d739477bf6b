/* SPDX-License-Identifier: MIT */

/* What a bug report needs to know of a machine. It reads no file, which a sandbox may forbid. */

#ifndef VPROF_MACHINE_FACTS_H
#define VPROF_MACHINE_FACTS_H

struct vprof_machine_facts {
   char kernel[136];
   char cpu[120]; /* its architecture, after its model where the processor tells that */
   long long unix_time_s;
};

struct vprof_machine_facts vprof_machine_facts(void);

#endif

/* SPDX-License-Identifier: MIT */

/* A seccomp filter for one system call. */

#ifndef FILTER_H
#define FILTER_H

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdbool.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* For every thread of the process, and what it starts. */
static inline bool
filter_call(unsigned call, unsigned action)
{
   struct sock_filter steps[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, action),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
   };

   return !prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) &&
          !syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC,
                   &(struct sock_fprog){sizeof(steps) / sizeof(*steps), steps});
}

#endif

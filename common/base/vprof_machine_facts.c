/* SPDX-License-Identifier: MIT */

#include "vprof_machine_facts.h"

#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
#endif

#define MODEL_LEAVES 3

struct vprof_machine_facts
vprof_machine_facts(void)
{
   struct vprof_machine_facts facts = {.unix_time_s = time(NULL)};
   struct utsname system = {0};
   unsigned words[MODEL_LEAVES + 1][4] = {{0}};

#if defined(__x86_64__) || defined(__i386__)
   for (unsigned i = 0; i < MODEL_LEAVES; i++)
      __get_cpuid(0x80000002 + i, &words[i][0], &words[i][1], &words[i][2], &words[i][3]);
#endif
   const char *model = (const char *)words + strspn((const char *)words, " ");
   int length = (int)strlen(model);
   while (length && model[length - 1] == ' ')
      length--;

   if (!uname(&system))
      snprintf(facts.kernel, sizeof(facts.kernel), "%s %s", system.sysname, system.release);
   snprintf(facts.cpu, sizeof(facts.cpu), "%.*s%s%s", length, model, length ? ", " : "",
            system.machine);
   return facts;
}

/* SPDX-License-Identifier: MIT */

/* Follows the guest's records that name things, and applies them to the calls after. */

#ifndef VPROF_NAMES_H
#define VPROF_NAMES_H

#include "model/walk.h"

struct vprof_names {
   const char *strings[VPROF_STRING_SLOTS];
   const char *activities[VPROF_ACTIVITY_COUNT];

   struct vprof_program program;
   const char *group;
   const char *target;
   uint64_t gl_call;
   const char *gl_name;
   uint64_t thread;
   const char *thread_name;

   /* For the next call only. */
   const char *object;
   const char *stack;
   uint64_t resource;

   /* Formatting is slow, and the same few programs and objects come up again and again. */
   struct vprof_known_text {
      uint64_t key[6];
      const char *text;
   } known[256];
};

void vprof_names_reset(struct vprof_names *names);
void vprof_names_read(struct vprof_names *names, const struct vprof_record *record);
/* Each takes the names that were meant for that record. */
struct vprof_slow_path_news vprof_names_of_site(struct vprof_names *names,
                                                const struct vprof_slow_site_record *site);
struct vprof_resource_news vprof_names_of_resource(struct vprof_names *names,
                                                   const struct vprof_resource_record *resource);
/* The call's kind and function must be set. */
void vprof_names_apply(struct vprof_names *names, const struct vprof_call_record *record,
                       struct vprof_call *call);

#endif

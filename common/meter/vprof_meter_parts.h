/* SPDX-License-Identifier: MIT */

/* What metering a guest's lane and metering a host's have in common. */

#ifndef VPROF_METER_PARTS_H
#define VPROF_METER_PARTS_H

#include "vprof_meter.h"

static inline enum vprof_kind
vprof_meter_kind(const struct vprof_meter *meter, uint64_t number)
{
   return number < VPROF_MAX_NAMES ? meter->kinds[number] : VPROF_KIND_STATE;
}

static inline struct vprof_stubbing
vprof_stubbing_of(const struct vprof_stubs_record *record)
{
   return (struct vprof_stubbing){(uint32_t)record->stubs, (uint32_t)record->round,
                                  (uint32_t)record->arm, record->follows, 0};
}

/* Forgets the frame in progress. */
void vprof_meter_begin_frame(struct vprof_meter *meter);
/* Hands it to the visitor, and begins the next. */
void vprof_meter_end_frame(struct vprof_meter *meter);

#endif

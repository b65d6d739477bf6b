/* SPDX-License-Identifier: MIT */

/* Aligns the host's clock with the guest's.
 *
 * The host read its clock somewhere inside each ping's round trip, so a ping
 * gives the offset to within half of that. The line runs through the quickest
 * ping early in the run and the quickest one late, and between them it is out
 * by no more than the worse of the two, as long as the drift is steady.
 *
 * A paused guest's clock stands still, so each stretch between pauses has a
 * line of its own.
 */

#ifndef VPROF_CLOCK_FIT_H
#define VPROF_CLOCK_FIT_H

#include <stddef.h>

#include "common/base/vprof_clock.h"
#include "common/format/vprof_decode.h"

struct vprof_ping {
   vprof_guest_time sent;
   uint64_t round_trip_ns;
   vprof_host_time answered;
   uint64_t number;
};

static inline struct vprof_ping
vprof_ping_of(const struct vprof_record *record)
{
   return (struct vprof_ping){
      {record->time_ns}, record->ping.duration_ns, {0}, record->ping.number};
}

struct vprof_pong {
   uint64_t number;
   vprof_host_time at;
};

/* Both lists go by number. A ping keeps its answer, so it outlasts its pong. Copies those that have
 * one to `answered`, which may be the list itself, and returns how many they are.
 */
size_t vprof_pings_match(struct vprof_ping *pings, size_t count, const struct vprof_pong *pongs,
                         size_t pong_count, struct vprof_ping *answered);

struct vprof_clock_fit {
   bool known;
   bool drift_known;
   vprof_guest_time at;
   int64_t offset_ns; /* host minus guest, at that time */
   double drift;      /* the host gains this many seconds a second */
   uint64_t error_ns;

   /* The line that takes over after a pause, or NULL. */
   const struct vprof_clock_fit *next;
   vprof_guest_time next_from;
};

/* The pings must be in order of time. This is how many of them come before the first pause. */
size_t vprof_clock_stretch(const struct vprof_ping *pings, size_t count);
/* The line for one such stretch. */
struct vprof_clock_fit vprof_clock_fit(const struct vprof_ping *pings, size_t count);

/* A time from before the host's clock started gives 0. */
static inline vprof_host_time
vprof_clock_to_host(const struct vprof_clock_fit *fit, vprof_guest_time time)
{
   while (fit->next && time.ns >= fit->next_from.ns)
      fit = fit->next;

   int64_t gained_ns = (int64_t)(fit->drift * (double)(int64_t)(time.ns - fit->at.ns));
   uint64_t ns = time.ns + (uint64_t)fit->offset_ns + (uint64_t)gained_ns;

   return (vprof_host_time){(int64_t)ns < 0 ? 0 : ns};
}

#endif

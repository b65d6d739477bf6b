/* SPDX-License-Identifier: MIT */

/* A measurement that may be missing, which is never the same as zero. */

#ifndef VPROF_VALUE_H
#define VPROF_VALUE_H

#include <stdint.h>

#define VPROF_NONE        UINT64_MAX
#define VPROF_SIGNED_NONE INT64_MIN
/* For a table's cell: measured, but it cannot be told from zero. */
#define VPROF_BELOW_NOISE (VPROF_NONE - 1)

/* A sum is missing only while all of its terms are. */
static inline void
vprof_value_add(uint64_t *sum, uint64_t term)
{
   if (term != VPROF_NONE)
      *sum = *sum == VPROF_NONE ? term : *sum + term;
}

/* This one is missing if any of its terms is. */
static inline uint64_t
vprof_value_sum(uint64_t a, uint64_t b)
{
   return a == VPROF_NONE || b == VPROF_NONE ? VPROF_NONE : a + b;
}

/* For sorting what begins with a uint64_t. */
static inline int
vprof_value_compare(const void *a, const void *b)
{
   uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;

   return (x > y) - (x < y);
}

static inline uint64_t
vprof_value_mean(uint64_t sum, uint64_t count)
{
   return sum == VPROF_NONE || !count ? VPROF_NONE : (sum + count / 2) / count;
}

static inline uint64_t
vprof_value_or_0(uint64_t value)
{
   return value == VPROF_NONE ? 0 : value;
}

#endif

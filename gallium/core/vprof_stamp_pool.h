/* SPDX-License-Identifier: MIT */

/* A context's own timestamp queries, which are taken, read and given back in one order.
 *
 * Over virgl they are written straight into the command buffer. The driver's own would ask the host
 * for each result at once, which flushes the host's GL; and to read one would flush the context,
 * and take a round trip. The host writes results to the guest's memory, so here a look costs
 * nothing.
 *
 * Each query needs a resource of its own, which is why their number is bounded.
 */

#ifndef VPROF_STAMP_POOL_H
#define VPROF_STAMP_POOL_H

#include "common/base/vprof_clock.h"
#include "vprof_tagger.h"

/* Of each of the two kinds, since a stamp keeps its kind. */
#define VPROF_MAX_STAMPS 512
/* The most that any one of these functions adds to the command buffer. */
#define VPROF_STAMP_DWORDS 24

struct pipe_context;
struct virgl_winsys;

struct vprof_stamp {
   struct pipe_query *query; /* a local driver's */
   uint32_t handle;
   struct virgl_hw_res *buffer;
   volatile struct virgl_host_query_state *state;
   bool of_cpu;
   struct vprof_stamp *next_free;
};

/* The caller sets the first four, and the rest start as 0. */
struct vprof_stamp_pool {
   struct pipe_context *pipe;
   const struct pipe_context *driver; /* its functions, without our hooks */
   struct virgl_context *virgl;       /* or NULL */
   const struct virgl_winsys *real;   /* likewise the winsys's */

   struct vprof_stamp all[2 * VPROF_MAX_STAMPS];
   unsigned count, made[2];     /* in all, and by of_cpu */
   struct vprof_stamp *free[2]; /* by of_cpu */
   uint32_t spare_context;      /* on the host, or 0 */
   struct virgl_cmd_buf *aside;
   bool writes_aside;
   struct virgl_hw_res *sink; /* for results that the host is to wait for, or NULL */
};

/* Whether the driver has timestamps. */
bool vprof_stamp_pool_exist(const struct vprof_stamp_pool *stamps);
/* How many more dwords fit in the command buffer. */
unsigned vprof_stamp_pool_room(const struct vprof_stamp_pool *stamps);

/* Each returns NULL if there is none left. The second is for llvmpipe on a host: it flushes, and
 * gives the time at which the host's CPU got here, since it is taken in a context that has no
 * tiles.
 */
struct vprof_stamp *vprof_stamp_pool_take(struct vprof_stamp_pool *stamps);
struct vprof_stamp *vprof_stamp_pool_take_of_cpu(struct vprof_stamp_pool *stamps);
/* Sends one to the host at once, in a buffer of its own. The context must have sent one before. */
struct vprof_stamp *vprof_stamp_pool_ping(struct vprof_stamp_pool *stamps);

/* These accept NULL. A host delivers only what is asked for. To ask flushes its GL, or a local one.
 */
void vprof_stamp_pool_ask(struct vprof_stamp_pool *stamps, const struct vprof_stamp *stamp);
/* Has the host, or a local driver, go no further until the GPU has reached the stamp. */
void vprof_stamp_pool_hold(struct vprof_stamp_pool *stamps, const struct vprof_stamp *stamp);
/* Returns false if it has not come. For NULL it gives 0. */
bool vprof_stamp_pool_read(struct vprof_stamp_pool *stamps, const struct vprof_stamp *stamp,
                           vprof_gpu_time *time);
void vprof_stamp_pool_give_back(struct vprof_stamp_pool *stamps, struct vprof_stamp *stamp);

/* Needs VPROF_STAMP_DWORDS, and two for each stamp. */
void vprof_stamp_pool_finish(struct vprof_stamp_pool *stamps);

#endif

/* SPDX-License-Identifier: MIT */

#include "vprof_stamp_pool.h"

#include <stdatomic.h>

#include "gallium/drivers/virgl/virgl_context.h"
#include "gallium/drivers/virgl/virgl_encode.h"
#include "gallium/drivers/virgl/virgl_screen.h"
#include "util/u_atomic.h"
#include "virtio-gpu/virgl_protocol.h"

/* The protocol's number for it is private to the driver's virgl_query.c. */
#define QUERY_TIMESTAMP 2
/* Before this a host cannot say whether it has timestamps, nor keep contexts' queries apart. */
#define FIRST_FIT_HOST 15

static struct virgl_screen *
screen_of(const struct vprof_stamp_pool *stamps)
{
   return virgl_screen(stamps->pipe->screen);
}

static struct virgl_cmd_buf *
buffer_of(const struct vprof_stamp_pool *stamps)
{
   return stamps->writes_aside ? stamps->aside : stamps->virgl->cbuf;
}

static void
put(const struct vprof_stamp_pool *stamps, uint32_t dword)
{
   struct virgl_cmd_buf *buffer = buffer_of(stamps);

   buffer->buf[buffer->cdw++] = dword;
}

static void
put_command(const struct vprof_stamp_pool *stamps, uint32_t command, uint32_t object,
            uint32_t operand)
{
   put(stamps, VIRGL_CMD0(command, object, 1));
   put(stamps, operand);
}

static void
put_resource(const struct vprof_stamp_pool *stamps, struct virgl_hw_res *resource)
{
   stamps->real->emit_res(screen_of(stamps)->vws, buffer_of(stamps), resource, true);
}

static struct virgl_hw_res *
create_buffer(const struct vprof_stamp_pool *stamps, uint32_t binding)
{
   uint32_t size = sizeof(struct virgl_host_query_state);

   return stamps->real->resource_create(screen_of(stamps)->vws, PIPE_BUFFER, NULL,
                                        PIPE_FORMAT_R8_UNORM, binding, size, 1, 1, 1, 0, 0, 0,
                                        size);
}

static void
release_buffer(const struct vprof_stamp_pool *stamps, struct virgl_hw_res **buffer)
{
   if (*buffer)
      stamps->real->resource_reference(screen_of(stamps)->vws, buffer, NULL);
}

bool
vprof_stamp_pool_exist(const struct vprof_stamp_pool *stamps)
{
   return stamps->pipe->screen->caps.query_timestamp &&
          (stamps->virgl
              ? screen_of(stamps)->caps.caps.v2.host_feature_check_version >= FIRST_FIT_HOST
              : stamps->pipe->screen->get_timestamp != NULL);
}

unsigned
vprof_stamp_pool_room(const struct vprof_stamp_pool *stamps)
{
   return VIRGL_MAX_CMDBUF_DWORDS - (stamps->virgl ? stamps->virgl->cbuf->cdw : 0);
}

static bool
create(struct vprof_stamp_pool *stamps, struct vprof_stamp *stamp)
{
   if (!stamps->virgl) {
      stamp->query = stamps->driver->create_query(stamps->pipe, PIPE_QUERY_TIMESTAMP, 0);
      return stamp->query;
   }

   stamp->buffer = create_buffer(stamps, VIRGL_BIND_CUSTOM);
   stamp->state =
      stamp->buffer ? stamps->real->resource_map(screen_of(stamps)->vws, stamp->buffer) : NULL;
   if (!stamp->state) {
      release_buffer(stamps, &stamp->buffer);
      return false;
   }
   stamp->handle = virgl_object_assign_handle();
   put(stamps, VIRGL_CMD0(VIRGL_CCMD_CREATE_OBJECT, VIRGL_OBJECT_QUERY, VIRGL_OBJ_QUERY_SIZE));
   put(stamps, stamp->handle);
   put(stamps, QUERY_TIMESTAMP);
   put(stamps, 0);
   put_resource(stamps, stamp->buffer);
   return true;
}

static struct vprof_stamp *
take(struct vprof_stamp_pool *stamps, bool of_cpu)
{
   struct vprof_stamp *stamp = stamps->free[of_cpu];

   if (stamp) {
      stamps->free[of_cpu] = stamp->next_free;
   } else if (stamps->made[of_cpu] < VPROF_MAX_STAMPS &&
              create(stamps, &stamps->all[stamps->count])) {
      stamps->made[of_cpu]++;
      stamp = &stamps->all[stamps->count++];
   } else {
      return NULL;
   }

   stamp->of_cpu = of_cpu;
   if (!stamps->virgl) {
      stamps->driver->end_query(stamps->pipe, stamp->query);
      return stamp;
   }
   stamp->state->query_state = VIRGL_QUERY_STATE_WAIT_HOST;
   stamp->state->result = 0;
   put_command(stamps, VIRGL_CCMD_END_QUERY, 0, stamp->handle);
   return stamp;
}

struct vprof_stamp *
vprof_stamp_pool_take(struct vprof_stamp_pool *stamps)
{
   return vprof_stamp_pool_room(stamps) >= VPROF_STAMP_DWORDS ? take(stamps, false) : NULL;
}

struct vprof_stamp *
vprof_stamp_pool_take_of_cpu(struct vprof_stamp_pool *stamps)
{
   if (vprof_stamp_pool_room(stamps) < VPROF_STAMP_DWORDS)
      return NULL;
   if (!stamps->spare_context) {
      stamps->spare_context = p_atomic_inc_return(&screen_of(stamps)->sub_ctx_id);
      put_command(stamps, VIRGL_CCMD_CREATE_SUB_CTX, 0, stamps->spare_context);
   }
   put_command(stamps, VIRGL_CCMD_SET_SUB_CTX, 0, stamps->spare_context);

   struct vprof_stamp *stamp = take(stamps, true);
   vprof_stamp_pool_ask(stamps, stamp);
   put_command(stamps, VIRGL_CCMD_SET_SUB_CTX, 0, stamps->virgl->hw_sub_ctx_id);
   return stamp;
}

struct vprof_stamp *
vprof_stamp_pool_ping(struct vprof_stamp_pool *stamps)
{
   struct virgl_winsys *winsys = screen_of(stamps)->vws;

   stamps->aside =
      stamps->aside ? stamps->aside : winsys->cmd_buf_create(winsys, VPROF_STAMP_DWORDS);
   if (!stamps->aside)
      return NULL;
   stamps->writes_aside = true;
   put_command(stamps, VIRGL_CCMD_SET_SUB_CTX, 0, stamps->virgl->hw_sub_ctx_id);

   struct vprof_stamp *stamp = take(stamps, false);
   vprof_stamp_pool_ask(stamps, stamp);
   stamps->writes_aside = false;
   stamps->real->submit_cmd(winsys, stamps->aside, NULL);
   return stamp;
}

void
vprof_stamp_pool_ask(struct vprof_stamp_pool *stamps, const struct vprof_stamp *stamp)
{
   if (stamp && !stamps->virgl)
      stamps->driver->flush(stamps->pipe, NULL, 0);
   if (!stamp || !stamps->virgl)
      return;
   put(stamps, VIRGL_CMD0(VIRGL_CCMD_GET_QUERY_RESULT, 0, VIRGL_QUERY_RESULT_SIZE));
   put(stamps, stamp->handle);
   put(stamps, 0);
}

/* The host waits only for a result that is to go into a buffer. */
void
vprof_stamp_pool_hold(struct vprof_stamp_pool *stamps, const struct vprof_stamp *stamp)
{
   if (stamp && !stamps->virgl)
      stamps->driver->get_query_result(stamps->pipe, stamp->query, true,
                                       &(union pipe_query_result){0});
   if (!stamp || !stamps->virgl || !stamps->pipe->screen->caps.query_buffer_object)
      return;

   stamps->sink = stamps->sink ? stamps->sink : create_buffer(stamps, VIRGL_BIND_QUERY_BUFFER);
   if (!stamps->sink)
      return;
   put(stamps, VIRGL_CMD0(VIRGL_CCMD_GET_QUERY_RESULT_QBO, 0, VIRGL_QUERY_RESULT_QBO_SIZE));
   put(stamps, stamp->handle);
   put_resource(stamps, stamps->sink);
   put(stamps, true);
   put(stamps, PIPE_QUERY_TYPE_U64);
   put(stamps, 0);
   put(stamps, 0);
}

bool
vprof_stamp_pool_read(struct vprof_stamp_pool *stamps, const struct vprof_stamp *stamp,
                      vprof_gpu_time *time)
{
   union pipe_query_result result = {.u64 = 0};

   if (stamp && stamps->virgl) {
      if (stamp->state->query_state != VIRGL_QUERY_STATE_DONE)
         return false;
      atomic_thread_fence(memory_order_acquire);
      result.u64 = stamp->state->result;
   } else if (stamp &&
              !stamps->driver->get_query_result(stamps->pipe, stamp->query, false, &result)) {
      return false;
   }
   time->ns = result.u64;
   return true;
}

void
vprof_stamp_pool_give_back(struct vprof_stamp_pool *stamps, struct vprof_stamp *stamp)
{
   if (stamp) {
      stamp->next_free = stamps->free[stamp->of_cpu];
      stamps->free[stamp->of_cpu] = stamp;
   }
}

/* The spare context takes its own queries with it. */
void
vprof_stamp_pool_finish(struct vprof_stamp_pool *stamps)
{
   if (stamps->spare_context) {
      put_command(stamps, VIRGL_CCMD_DESTROY_SUB_CTX, 0, stamps->spare_context);
      put_command(stamps, VIRGL_CCMD_SET_SUB_CTX, 0, stamps->virgl->hw_sub_ctx_id);
   }
   for (struct vprof_stamp *stamp = stamps->all; stamp < stamps->all + stamps->count; stamp++) {
      if (stamp->query)
         stamps->driver->destroy_query(stamps->pipe, stamp->query);
      else if (!stamp->of_cpu)
         put_command(stamps, VIRGL_CCMD_DESTROY_OBJECT, VIRGL_OBJECT_QUERY, stamp->handle);
      release_buffer(stamps, &stamp->buffer);
   }
   release_buffer(stamps, &stamps->sink);
   if (stamps->aside)
      stamps->real->cmd_buf_destroy(stamps->aside);
}

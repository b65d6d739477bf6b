/* SPDX-License-Identifier: MIT */

#include "vprof_gpu.h"

#include <stdlib.h>
#include <string.h>

#include "virgl_protocol.h"

#include "virgl/core/vprof_host_clock.h"
#include "vprof_gl.h"

#define MAX_SAMPLES 50000
/* Room beyond that for the marks that end submits. */
#define MAX_QUEUED     65536
#define FIRST_CAPACITY 64
#define PAIRING_AGE_NS (100 * VPROF_MS)
/* A slower reading of the GPU's clock was interrupted. */
#define QUICK_PAIRING_NS (50 * VPROF_US)
#define PAIRING_TRIES    3
/* Where all are slow, the clock is read after a wait for the GPU, as on ANGLE. */
#define SLOW_PAIRING_AGE_NS (2 * VPROF_S)
/* A copy of no more bytes or texels than this costs less than a flush. */
#define SMALL_COPY 65536
/* In a submit. After this many, a small copy is not worth another. */
#define CHEAP_FLUSHES 32

static struct vprof_pending *
queued(const struct vprof_gpu *gpu, unsigned index)
{
   return &gpu->queue[(gpu->first + index) & (gpu->capacity - 1)];
}

static bool
make_room(struct vprof_gpu *gpu, unsigned wanted, unsigned limit)
{
   if (gpu->count + wanted > limit)
      return false;
   if (gpu->count + wanted <= gpu->capacity)
      return true;

   unsigned capacity = gpu->capacity ? 2 * gpu->capacity : FIRST_CAPACITY;
   struct vprof_pending *queue = malloc(capacity * sizeof(*queue));
   if (!queue)
      return false;
   for (unsigned i = 0; i < gpu->count; i++)
      queue[i] = *queued(gpu, i);
   free(gpu->queue);
   gpu->queue = queue;
   gpu->capacity = capacity;
   gpu->first = 0;
   return true;
}

static void
enqueue(struct vprof_gpu *gpu, struct vprof_pending *pending)
{
   *queued(gpu, gpu->count++) = *pending;
   *pending = (struct vprof_pending){0};
   gpu->split_entries += gpu->split_entries > 0;
}

static GLuint
stamp(struct vprof_gpu *gpu, vprof_host_time *issued)
{
   GLuint query = vprof_gl.timestamp_bits ? vprof_query_take(&gpu->timestamps) : 0;

   *issued = vprof_host_now();
   if (query)
      glQueryCounter(query, GL_TIMESTAMP);
   gpu->spent_ns += vprof_host_now().ns - issued->ns;
   return query;
}

static void
pair_clocks(struct vprof_timer *timer)
{
   uint64_t best_ns = UINT64_MAX;

   timer->stale = false;
   for (unsigned i = 0; i < PAIRING_TRIES && best_ns > QUICK_PAIRING_NS; i++) {
      vprof_host_time before = vprof_host_now();
      GLint64 gpu_ns = 0;
      glGetInteger64v(GL_TIMESTAMP, &gpu_ns);
      uint64_t took_ns = vprof_host_now().ns - before.ns;

      if (took_ns < best_ns) {
         best_ns = took_ns;
         timer->paired_gpu.ns = (uint64_t)gpu_ns;
         timer->paired_host.ns = before.ns + took_ns - vprof_min(took_ns, QUICK_PAIRING_NS) / 2;
      }
   }
   timer->slow_to_pair = best_ns > QUICK_PAIRING_NS;
}

static void
put_sample(struct vprof_gpu *gpu, struct vprof_sample sample, enum vprof_gpu_work work)
{
   vprof_put_sample(gpu->out, sample.start,
                    (struct vprof_sample_record){sample.duration_ns, sample.status, work});
   vprof_stream_break(gpu->out);
}

static struct vprof_sample
collect_sample(struct vprof_gpu *gpu, const struct vprof_pending *pending, vprof_host_time now)
{
   struct vprof_stamps stamps = {
      .has_begin = pending->begin_query,
      .begin = {vprof_query_collect(&gpu->timestamps, pending->begin_query)},
      .end = {vprof_query_collect(&gpu->timestamps, pending->end_query)},
      .begin_issued = pending->begin_issued,
      .end_issued = pending->end_issued,
      .pass_issued = pending->pass_issued,
      .read = now,
   };
   struct vprof_sample sample = {VPROF_SAMPLE_DISJOINT, pending->end_issued, 0};

   if (!pending->disjoint)
      sample = vprof_timer_judge(&gpu->timer, &stamps);
   if (gpu->timing != VPROF_TIMING_SERIAL)
      return sample;
   gpu->timer.stale |= sample.status != VPROF_SAMPLE_VALID;
   return vprof_sample_within(sample, pending->started, pending->finished);
}

/* Returns false if the sample was rejected. */
static bool
deliver(struct vprof_gpu *gpu, struct vprof_pending *pending, bool ready, vprof_host_time now)
{
   struct vprof_sample sample = {VPROF_SAMPLE_UNFINISHED, pending->end_issued, 0};

   gpu->out->position = pending->position;
   /* Unlike a query, it is shared by all of the renderer's contexts. */
   if (pending->fence)
      glDeleteSync(pending->fence);
   if (!ready) {
      vprof_query_put_back(&gpu->timestamps, pending->begin_query, gpu->current);
      vprof_query_put_back(&gpu->timestamps, pending->end_query, gpu->current);
      vprof_counters_discard(&gpu->counter_pools, &pending->counters, gpu->current);
   } else if (pending->counted) {
      vprof_counters_collect(&gpu->counter_pools, &pending->counters);
      vprof_note_counters(gpu->out, pending->counters.record);
      vprof_stream_break(gpu->out);
   }

   if (pending->timed) {
      if (ready)
         sample = collect_sample(gpu, pending, now);
      put_sample(gpu, sample, pending->work);
   }
   for (uint64_t i = 0; i < pending->lost; i++)
      put_sample(gpu, (struct vprof_sample){VPROF_SAMPLE_POOL_FULL, pending->end_issued, 0},
                 pending->work);
   if (pending->settles)
      vprof_note_settled(gpu->out, (struct vprof_settled_record){0});
   return !pending->timed || sample.status == VPROF_SAMPLE_VALID;
}

static void
deliver_first(struct vprof_gpu *gpu, unsigned count, bool ready, vprof_host_time now)
{
   for (unsigned i = 0; i < count; i++) {
      /* The clock may have stepped, so it is paired afresh before the next batch. */
      if (!deliver(gpu, queued(gpu, i), ready, now))
         gpu->timer.stale = true;
   }
   gpu->first += count;
   gpu->count -= count;
}

/* Reading the flag clears it for all contexts, so they share a count. It does not say when the
 * clock was upset, so all that was issued since the last look is suspect, and so is the pairing.
 */
static void
look_for_disjoint(struct vprof_gpu *gpu)
{
   GLint disjoint = 0;

   glGetIntegerv(GL_GPU_DISJOINT_EXT, &disjoint);
   vprof_gl.disjoints += disjoint != 0;
   if (gpu->disjoints == vprof_gl.disjoints)
      return;

   gpu->disjoints = vprof_gl.disjoints;
   gpu->timer.stale = true;
   for (unsigned i = 0; i < gpu->count; i++)
      queued(gpu, i)->disjoint = true;
}

/* How many may be asked about without the risk of a wait. */
static unsigned
count_fenced(const struct vprof_gpu *gpu)
{
   unsigned fenced = 0;

   if (!vprof_gl_is_hardware_tiler())
      return gpu->count;
   for (unsigned i = 0; i < gpu->count; i++) {
      GLsync fence = queued(gpu, i)->fence;

      if (fence && glClientWaitSync(fence, 0, 0) == GL_TIMEOUT_EXPIRED)
         break;
      fenced = queued(gpu, i)->settles && (fence || fenced == i) ? i + 1 : fenced;
   }
   return fenced;
}

static unsigned
count_ready(const struct vprof_gpu *gpu)
{
   unsigned ready = 0;

   for (unsigned fenced = count_fenced(gpu); ready < fenced; ready++) {
      const struct vprof_pending *pending = queued(gpu, ready);
      if (!vprof_query_is_ready(pending->end_query) ||
          !vprof_query_is_ready(pending->begin_query) ||
          (pending->counted && !vprof_counters_are_ready(&pending->counters)))
         break;
   }
   return ready;
}

/* The clocks drift apart, so a sample is placed by the pairing that is nearer to it in time. */
static void
poll_results(struct vprof_gpu *gpu)
{
   struct vprof_timer *timer = &gpu->timer;
   unsigned ready = count_ready(gpu);
   bool stamps = gpu->timing != VPROF_TIMING_OFF && vprof_gl.timestamp_bits;
   uint64_t age_ns = vprof_host_now().ns - timer->paired_host.ns;
   bool due =
      stamps && ready &&
      (timer->stale || age_ns > (timer->slow_to_pair ? SLOW_PAIRING_AGE_NS : PAIRING_AGE_NS));
   bool first =
      due && (timer->stale || queued(gpu, 0)->end_issued.ns > timer->paired_host.ns + age_ns / 2);

   if (first)
      pair_clocks(timer);
   if (stamps && vprof_gl.reports_disjoint)
      look_for_disjoint(gpu);
   deliver_first(gpu, ready, true, vprof_host_now());
   if (due && !first)
      pair_clocks(timer);
}

void
vprof_gpu_init(struct vprof_gpu *gpu, enum vprof_timing timing, bool counters,
               struct vprof_stream *out)
{
   *gpu = (struct vprof_gpu){
      .timing = timing,
      .counters = counters,
      .out = out,
      .timer = {.mask = vprof_timer_mask(vprof_gl.timestamp_bits), .stale = true},
   };
}

void
vprof_gpu_finish(struct vprof_gpu *gpu, bool gl_current)
{
   vprof_gpu_set_current(gpu, gl_current);
   deliver_first(gpu, gpu->count, false, vprof_host_now());
   vprof_query_pool_finish(&gpu->timestamps, gl_current);
   vprof_counter_pools_finish(&gpu->counter_pools, gl_current);
   free(gpu->queue);
   gpu->queue = NULL;
}

void
vprof_gpu_set_current(struct vprof_gpu *gpu, bool current)
{
   /* Once a submit: asking about work that is not yet flushed makes some drivers flush. */
   bool arrived = current && !gpu->current;

   gpu->current = current;
   if (arrived) {
      vprof_host_time start = vprof_host_now();

      poll_results(gpu);
      gpu->spent_ns += vprof_host_now().ns - start.ns;
   }
}

bool
vprof_gpu_is_settled(const struct vprof_gpu *gpu, uint64_t position)
{
   return !gpu->count || queued(gpu, 0)->position > position;
}

/* A tiled renderer holds work back, with its stamp, and may run later work before or among it. */
static void
flush(struct vprof_gpu *gpu)
{
   if (vprof_gl.immediate)
      return;
   glFlush();
   gpu->flushes++;
}

static void
end_sample(struct vprof_gpu *gpu)
{
   if (gpu->pass.timed) {
      gpu->pass.end_query = stamp(gpu, &gpu->pass.end_issued);
      enqueue(gpu, &gpu->pass);
      gpu->split_entries += !gpu->split_entries;
   }
}

/* Returns false if no pass was open. */
static bool
close_pass(struct vprof_gpu *gpu)
{
   end_sample(gpu);
   if (!gpu->split_entries)
      return false;

   vprof_host_time now = vprof_host_now();
   for (unsigned i = gpu->count - gpu->split_entries; i < gpu->count; i++)
      queued(gpu, i)->pass_issued = now;
   gpu->split_entries = 0;
   return true;
}

void
vprof_gpu_end_pass(struct vprof_gpu *gpu)
{
   if (close_pass(gpu))
      flush(gpu);
}

/* Work that a flush would cut a render pass short for. */
static bool
is_in_render_pass(enum vprof_kind kind)
{
   return kind == VPROF_KIND_DRAW || kind == VPROF_KIND_TRANSFER;
}

static void
split_render_pass(struct vprof_gpu *gpu)
{
   if (!vprof_gl_is_hardware_tiler())
      end_sample(gpu);
}

void
vprof_gpu_split_pass(struct vprof_gpu *gpu)
{
   if (is_in_render_pass(gpu->pass_kind))
      split_render_pass(gpu);
   else
      vprof_gpu_end_pass(gpu);
}

/* A tiled renderer's draws are timed from when all are issued, which is after the compile. */
void
vprof_gpu_compile(struct vprof_gpu *gpu)
{
   if (vprof_gl.immediate || !is_in_render_pass(gpu->pass_kind))
      vprof_gpu_split_pass(gpu);
}

void
vprof_gpu_barrier(struct vprof_gpu *gpu)
{
   if (is_in_render_pass(gpu->pass_kind))
      split_render_pass(gpu);
}

static bool
is_small_copy(const uint32_t *command)
{
   if (*command !=
       VIRGL_CMD0(VIRGL_CCMD_RESOURCE_COPY_REGION, 0, VIRGL_CMD_RESOURCE_COPY_REGION_SIZE))
      return false;

   uint64_t area = (uint64_t)command[VIRGL_CMD_RCR_SRC_W] * command[VIRGL_CMD_RCR_SRC_H];
   return area <= SMALL_COPY && area * command[VIRGL_CMD_RCR_SRC_D] <= SMALL_COPY;
}

/* llvmpipe runs a dispatch or a copy inside the call, on the cores that are still drawing the pass
 * before. Whichever of the two ended first would pass for free.
 */
static bool
shares_cores(enum vprof_kind kind, const uint32_t *command)
{
   return vprof_gl.software && !vprof_gl.immediate && !is_in_render_pass(kind) &&
          !is_small_copy(command);
}

/* Lets earlier work go ahead of the command. Returns how long the driver took over that. */
static uint64_t
make_way(struct vprof_gpu *gpu, enum vprof_kind kind, const uint32_t *command)
{
   vprof_host_time start = vprof_host_now();

   if (shares_cores(kind, command))
      glFinish();
   else
      flush(gpu);
   return vprof_host_now().ns - start.ns;
}

static uint64_t
join_pass(struct vprof_gpu *gpu, enum vprof_kind kind, const uint32_t *command)
{
   bool closed = false;

   if (gpu->pass_kind == kind && gpu->pass.timed)
      return 0;
   if (is_in_render_pass(gpu->pass_kind) && is_in_render_pass(kind))
      split_render_pass(gpu);
   else
      closed = close_pass(gpu);
   if (gpu->pass.timed)
      return 0;

   uint64_t driver_ns = closed || shares_cores(kind, command) ? make_way(gpu, kind, command) : 0;
   if (!make_room(gpu, 2, MAX_SAMPLES)) {
      gpu->lost++;
      return driver_ns;
   }
   gpu->pass.timed = true;
   gpu->pass.work = gpu->work;
   gpu->pass_kind = kind;
   /* On a tiled GPU a stamp in front of a pass is not its start. */
   if (vprof_gl.immediate)
      gpu->pass.begin_query = stamp(gpu, &gpu->pass.begin_issued);
   return driver_ns;
}

static uint64_t
begin_command(struct vprof_gpu *gpu, enum vprof_kind kind, const uint32_t *command)
{
   bool timed = gpu->timing == VPROF_TIMING_DRAW || gpu->timing == VPROF_TIMING_SERIAL;
   bool counted = gpu->counters && kind == VPROF_KIND_DRAW;

   if (!timed && !counted)
      return 0;
   /* One place for this command, and one that an open pass is owed. */
   if (!make_room(gpu, 2, MAX_SAMPLES)) {
      gpu->lost++;
      return 0;
   }

   gpu->command.timed = timed;
   gpu->command.counted = counted;
   if (gpu->timing == VPROF_TIMING_SERIAL)
      glFinish();
   if (counted)
      vprof_counters_begin(&gpu->counter_pools, &gpu->command.counters, command);
   if (!timed || (gpu->timing == VPROF_TIMING_SERIAL && !vprof_gl.immediate))
      return 0;

   /* A tiled renderer cannot time one draw, but it can time all else as a pass of its own. */
   if (!vprof_gl.immediate && !is_in_render_pass(kind))
      return make_way(gpu, kind, command);
   gpu->command.begin_query = stamp(gpu, &gpu->command.begin_issued);
   return 0;
}

uint64_t
vprof_gpu_begin(struct vprof_gpu *gpu, enum vprof_kind kind, const uint32_t *command)
{
   uint64_t driver_ns = 0;

   if (!gpu->current)
      return 0;
   gpu->clears = kind == VPROF_KIND_CLEAR;
   /* Some programs stream their buffers through thousands of these, between the draws. */
   if (gpu->flushes >= CHEAP_FLUSHES && is_small_copy(command))
      kind = VPROF_KIND_TRANSFER;
   if (gpu->timing == VPROF_TIMING_PASS)
      driver_ns = join_pass(gpu, kind == VPROF_KIND_CLEAR ? VPROF_KIND_DRAW : kind, command);
   return driver_ns + begin_command(gpu, kind, command);
}

void
vprof_gpu_end(struct vprof_gpu *gpu, uint64_t position, vprof_host_time work_start)
{
   struct vprof_pending *command = &gpu->command;

   /* softpipe only notes a clear, and would do it inside some later command. */
   if (gpu->clears && vprof_gl.software && vprof_gl.immediate &&
       (gpu->pass.timed || command->timed))
      glFlush();

   /* A driver may run a blit or a dispatch, or wait for the last one, inside the call. */
   if (gpu->pass.timed && gpu->pass_kind != VPROF_KIND_DRAW && !gpu->pass.begin_issued.ns)
      gpu->pass.begin_issued = work_start;
   gpu->pass.position = position;
   gpu->pass.work = gpu->pass.work > gpu->work ? gpu->pass.work : gpu->work;
   if (!command->timed && !command->counted)
      return;

   command->position = position;
   command->work = gpu->work;
   command->counters.record.target_pixels = gpu->target_pixels;
   if (command->timed)
      command->end_query = stamp(gpu, &command->end_issued);
   if (command->timed && !command->begin_query)
      command->begin_issued = work_start;
   if (command->counted)
      vprof_counters_end(&command->counters);
   if (gpu->timing == VPROF_TIMING_SERIAL) {
      glFinish();
      command->started = work_start;
      command->finished = vprof_host_now();
   } else if (command->timed && !command->begin_query) {
      flush(gpu);
   }
   enqueue(gpu, command);
}

void
vprof_gpu_end_submit(struct vprof_gpu *gpu, uint64_t position)
{
   /* The fence flushes. After that the VMM may make any context current. */
   close_pass(gpu);
   bool needs_fence = vprof_gl_is_hardware_tiler() && gpu->current && gpu->count &&
                      !queued(gpu, gpu->count - 1)->settles;
   gpu->current = false;
   gpu->flushes = 0;
   if (gpu->timing == VPROF_TIMING_OFF && !gpu->counters)
      return;

   if (make_room(gpu, 1, MAX_QUEUED)) {
      enqueue(gpu, &(struct vprof_pending){
                      .position = position,
                      .settles = true,
                      .fence = needs_fence ? glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0) : NULL,
                      .lost = gpu->lost,
                      .end_issued = vprof_host_now(),
                   });
      gpu->lost = 0;
   }
}

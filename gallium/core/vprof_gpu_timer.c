/* SPDX-License-Identifier: MIT */

#include "vprof_gpu_timer.h"

#include <stdlib.h>
#include <string.h>

#include "pipe/p_context.h"
#include "pipe/p_screen.h"
#include "util/os_time.h"

#include "common/record/vprof_pass_placer.h"
#include "vprof_thread.h"

#define MAX_QUEUED 2048
/* With fewer draws, the host's time to issue a pass is not worth telling from the GPU's. */
#define MANY_DRAWS 128
/* llvmpipe's threads may take the host's core as it flushes, and it then seems to have been issuing
 * for up to a time slice more. So less than that counts only with this many draws.
 */
#define TIME_SLICE_NS  (4 * VPROF_MS)
#define SURELY_ISSUING 1024
/* Less than this is not worth a timestamp of its own. */
#define MUCH_UPLOAD (UINT64_C(256) << 10)
/* A buffer is sent this early, so that a draw's state and the timestamps after it still fit. */
#define RESERVE_DWORDS 2048

#define PATIENCE_NS    (2 * VPROF_S)
#define POLL_SLEEP_US  100
#define FIRST_PINGS    4
#define PAIRING_AGE_NS (500 * VPROF_MS)

/* A pass, or the end of a submit. */
struct pending {
   struct vprof_stamped_pass pass;
   struct vprof_stamp *begin, *issued, *end;
   uint64_t submits; /* that end here */
};

struct vprof_gpu_timer {
   struct vprof_tagger *tagger;
   enum vprof_timing timing;
   enum vprof_method method;

   /* The pass that is open, if it has `work`. */
   struct pending open;
   enum vprof_kind kind;
   bool target_changed, multisampled;
   bool has_host_work; /* among its draws */
   uint64_t draws;

   /* In this submit. */
   bool stamped;
   bool lost; /* a pass found no place in the queue */
   uint64_t submit_draws;
   uint64_t head_bytes;   /* of uploads, which the host does in front of its commands */
   uint64_t upload_bytes; /* of those among them; these two since its last GPU work */
   bool compiled;
   uint64_t call_position; /* as the call in progress began */

   struct pending queue[MAX_QUEUED];
   unsigned first, sent, last; /* they run on past the queue's size */
   vprof_guest_time paired;    /* or when the last ping was sent */
   struct vprof_stamp *ping;   /* that has not come, or NULL */
   uint64_t pings;

   struct vprof_stamp_pool stamps;
   struct vprof_pass_placer placer;
   struct vprof_stream stream;
};

static struct pending *
queued(struct vprof_gpu_timer *timer, unsigned index)
{
   return &timer->queue[index % MAX_QUEUED];
}

static vprof_gpu_time
read_local_clock(const struct vprof_gpu_timer *timer)
{
   struct pipe_screen *screen = timer->stamps.pipe->screen;

   return (vprof_gpu_time){screen->get_timestamp(screen)};
}

static enum vprof_cause
host_work(const struct vprof_gpu_timer *timer)
{
   return timer->compiled                      ? VPROF_CAUSE_COMPILE
          : timer->upload_bytes >= MUCH_UPLOAD ? VPROF_CAUSE_UPLOAD
                                               : VPROF_CAUSE_NONE;
}

static struct vprof_stamp *
stamp(struct vprof_gpu_timer *timer)
{
   struct vprof_stamp *taken = vprof_stamp_pool_take(&timer->stamps);

   if (!taken)
      timer->open.pass.status = VPROF_SAMPLE_POOL_FULL;
   if (timer->timing == VPROF_TIMING_SERIAL)
      vprof_stamp_pool_hold(&timer->stamps, taken);
   if (timer->method != VPROF_METHOD_BRACKETS)
      vprof_stamp_pool_ask(&timer->stamps, taken);
   return taken;
}

/* The last places are kept for the ends of submits. */
static bool
has_place(const struct vprof_gpu_timer *timer)
{
   return timer->last - timer->first < MAX_QUEUED - 2;
}

static void
open_pass(struct vprof_gpu_timer *timer, enum vprof_kind kind)
{
   struct pending *open = &timer->open;
   bool local = !timer->tagger->virgl;

   open->pass = (struct vprof_stamped_pass){
      .work = kind == VPROF_KIND_DISPATCH                      ? VPROF_GPU_WORK_COMPUTE
              : kind == VPROF_KIND_DRAW && timer->multisampled ? VPROF_GPU_WORK_MULTISAMPLE
                                                               : VPROF_GPU_WORK_PLAIN,
      .before = host_work(timer),
      .status = has_place(timer) ? VPROF_SAMPLE_VALID : VPROF_SAMPLE_POOL_FULL,
      .sent = vprof_guest_now(),
   };
   if (local && timer->method != VPROF_METHOD_BRACKETS)
      open->pass.begin = read_local_clock(timer);
   else if (has_place(timer) &&
            (timer->method == VPROF_METHOD_BRACKETS || !timer->stamped || open->pass.before))
      open->begin = stamp(timer);

   timer->kind = kind;
   /* A driver finishes compiling at a program's first draw. */
   timer->has_host_work = timer->compiled;
   timer->target_changed = timer->compiled = false;
   timer->draws = timer->upload_bytes = 0;
}

static void
enqueue_open(struct vprof_gpu_timer *timer)
{
   struct pending *open = &timer->open;

   open->pass.position = MAX2(open->pass.position, vprof_position(timer->tagger->submit, 0));
   if (has_place(timer))
      *queued(timer, timer->last++) = *open;
   else
      timer->lost = true;
   timer->stamped = open->end;
   *open = (struct pending){0};
}

static void
close_pass(struct vprof_gpu_timer *timer)
{
   struct pending *open = &timer->open;
   bool held = timer->kind == VPROF_KIND_DRAW && timer->timing == VPROF_TIMING_PASS &&
               timer->method != VPROF_METHOD_BRACKETS;

   if (!open->pass.work)
      return;
   if (held && !timer->tagger->virgl)
      open->pass.issued = read_local_clock(timer);
   if (timer->draws >= MANY_DRAWS)
      open->pass.before = VPROF_CAUSE_NONE;
   if (open->pass.status == VPROF_SAMPLE_VALID && held && timer->tagger->virgl &&
       timer->method == VPROF_METHOD_ISSUES &&
       (timer->draws >= MANY_DRAWS || timer->has_host_work)) {
      open->pass.least_issue_ns = timer->draws < SURELY_ISSUING ? TIME_SLICE_NS : 0;
      /* Its own timestamp must go with it. */
      open->end = vprof_stamp_pool_take(&timer->stamps);
      open->issued = vprof_stamp_pool_room(&timer->stamps) >= 2 * VPROF_STAMP_DWORDS
                        ? vprof_stamp_pool_take_of_cpu(&timer->stamps)
                        : NULL;
      vprof_stamp_pool_ask(&timer->stamps, open->end);
      open->pass.status = open->end && open->issued ? VPROF_SAMPLE_VALID : VPROF_SAMPLE_POOL_FULL;
   } else if (open->pass.status == VPROF_SAMPLE_VALID) {
      open->end = stamp(timer);
   }
   enqueue_open(timer);
}

static void
deliver(struct vprof_gpu_timer *timer, struct pending *pending)
{
   struct vprof_stamped_pass *pass = &pending->pass;
   uint64_t submit = vprof_position_submit(pass->position) + 1 - pending->submits;

   if (!pending->submits)
      vprof_pass_placer_add(&timer->placer, pass);
   for (uint64_t i = 0; i < pending->submits; i++, submit++) {
      if (pass->status != VPROF_SAMPLE_VALID)
         vprof_pass_placer_add(&timer->placer, &(struct vprof_stamped_pass){
                                                  vprof_position(submit, 1), VPROF_GPU_WORK_PLAIN,
                                                  .status = pass->status, .sent = pass->sent});
      vprof_pass_placer_end_submit(&timer->placer, submit, pass->sent);
   }
   vprof_stamp_pool_give_back(&timer->stamps, pending->begin);
   vprof_stamp_pool_give_back(&timer->stamps, pending->issued);
   vprof_stamp_pool_give_back(&timer->stamps, pending->end);
}

static bool
has_come(struct vprof_gpu_timer *timer, struct pending *pending)
{
   struct vprof_stamp_pool *stamps = &timer->stamps;
   struct vprof_stamped_pass *pass = &pending->pass;

   /* Those that were never asked for never come. */
   if (pass->status != VPROF_SAMPLE_VALID && timer->method == VPROF_METHOD_BRACKETS)
      return true;
   return vprof_stamp_pool_read(stamps, pending->end, &pass->end) &&
          (!pending->begin || vprof_stamp_pool_read(stamps, pending->begin, &pass->begin)) &&
          (!pending->issued || vprof_stamp_pool_read(stamps, pending->issued, &pass->issued));
}

/* Writes the results that have come. */
static void
collect(struct vprof_gpu_timer *timer)
{
   if (!timer->tagger->virgl && vprof_guest_now().ns - timer->paired.ns > PAIRING_AGE_NS) {
      timer->paired = vprof_guest_now();
      vprof_pass_placer_pair(&timer->placer, timer->paired, read_local_clock(timer));
   }
   vprof_gpu_time pinged;
   if (timer->ping && vprof_stamp_pool_read(&timer->stamps, timer->ping, &pinged)) {
      vprof_pass_placer_bound(&timer->placer, timer->paired, pinged);
      vprof_stamp_pool_give_back(&timer->stamps, timer->ping);
      timer->ping = NULL;
   }
   for (; timer->first != timer->sent && has_come(timer, queued(timer, timer->first));
        timer->first++) {
      queued(timer, timer->first)->pass.seen = vprof_guest_now();
      deliver(timer, queued(timer, timer->first));
   }
   vprof_stream_commit(&timer->stream);
}

static void
flush(struct vprof_gpu_timer *timer)
{
   VPROF_SCOPE(timer->stamps.pipe, FULL_BUFFER, NULL);
   timer->stamps.pipe->flush(timer->stamps.pipe, NULL, 0);
}

/* A host looks for results as its fences are signalled, which vtest does only when it is asked. */
void
vprof_gpu_timer_await(struct vprof_gpu_timer *timer)
{
   struct pipe_screen *screen = timer->stamps.pipe->screen;
   struct pipe_fence_handle *fence = NULL;
   vprof_guest_time start = vprof_guest_now();

   timer->stamps.pipe->flush(timer->stamps.pipe, &fence, 0);
   while (fence && !screen->fence_finish(screen, NULL, fence, 0) &&
          vprof_guest_now().ns - start.ns < PATIENCE_NS)
      os_time_sleep(POLL_SLEEP_US);
   screen->fence_reference(screen, &fence, NULL);
   timer->sent = timer->last;
   collect(timer);
}

/* The HUD's drawing is a pass of its own, which the meter leaves out. */
static enum vprof_kind
pass_kind(enum vprof_kind kind)
{
   if (kind == VPROF_KIND_CLEAR)
      return VPROF_KIND_DRAW;
   return vprof_kind_uses_gpu(kind) || kind == VPROF_KIND_HUD ? kind : VPROF_KIND_STATE;
}

bool
vprof_gpu_timer_must_await(const struct vprof_gpu_timer *timer, enum vprof_kind kind)
{
   return timer->timing != VPROF_TIMING_PASS && pass_kind(kind) &&
          timer->last - timer->first >= VPROF_MAX_STAMPS / 2 - 2;
}

void
vprof_gpu_timer_begin_call(struct vprof_gpu_timer *timer, enum vprof_kind kind,
                           const struct vprof_current_call *call)
{
   enum vprof_kind of_pass = pass_kind(kind);
   bool retargeted = timer->target_changed && timer->kind == VPROF_KIND_DRAW;

   /* A tiler's pass is never cut. */
   if (retargeted ? of_pass || kind == VPROF_KIND_SHADER || kind == VPROF_KIND_TRANSFER
                  : of_pass && of_pass != timer->kind)
      close_pass(timer);
   /* A local driver flushes for this without saying so. */
   if (!timer->tagger->virgl && timer->tagger->local_work && kind == VPROF_KIND_TRANSFER &&
       call->cause == VPROF_CAUSE_READBACK)
      vprof_gpu_timer_submit(timer);
   timer->call_position = vprof_tagger_position(timer->tagger);
   if (!of_pass)
      return;

   if (vprof_stamp_pool_room(&timer->stamps) < RESERVE_DWORDS)
      flush(timer);
   if (!timer->open.pass.work)
      open_pass(timer, of_pass);
}

void
vprof_gpu_timer_end_call(struct vprof_gpu_timer *timer, enum vprof_kind kind,
                         const struct vprof_current_call *call)
{
   if (!pass_kind(kind)) {
      bool in_stream = vprof_tagger_position(timer->tagger) != timer->call_position;

      *(in_stream ? &timer->upload_bytes : &timer->head_bytes) +=
         call->cause == VPROF_CAUSE_UPLOAD ? call->bytes : 0;
      timer->compiled |= call->function == VPROF_FUNCTION_link_shader;
      return;
   }

   /* The driver has flushed in the middle of the call. */
   if (!timer->open.pass.work) {
      open_pass(timer, pass_kind(kind));
      timer->open.pass.status = VPROF_SAMPLE_UNFINISHED;
   }
   timer->tagger->local_work += timer->tagger->local_work < VPROF_OFFSET_END - 1;
   timer->open.pass.position = vprof_tagger_position(timer->tagger);
   timer->draws += 1 + call->extra_draws;
   timer->submit_draws += 1 + call->extra_draws;
   if (host_work(timer)) {
      timer->open.pass.before = host_work(timer);
      timer->has_host_work = true;
   }
   timer->upload_bytes = 0;
   timer->compiled = false;
   if (timer->timing != VPROF_TIMING_PASS)
      close_pass(timer);
}

void
vprof_gpu_timer_set_target(struct vprof_gpu_timer *timer, bool multisampled)
{
   timer->target_changed = true;
   timer->multisampled = multisampled;
}

void
vprof_gpu_timer_note_resolve(struct vprof_gpu_timer *timer)
{
   if (timer->open.pass.work)
      timer->open.pass.work = VPROF_GPU_WORK_MULTISAMPLE;
}

/* What follows the last pass would otherwise seem to be the fence's latency. */
static void
stamp_host_work(struct vprof_gpu_timer *timer)
{
   bool only_uploads = timer->head_bytes >= MUCH_UPLOAD && timer->sent == timer->last;

   if (!timer->tagger->virgl || !(host_work(timer) || only_uploads) || !has_place(timer))
      return;
   timer->open.pass.before = host_work(timer);
   timer->open.pass.position = vprof_tagger_position(timer->tagger);
   timer->open.end = stamp(timer);
   enqueue_open(timer);
}

static void
send_pass(struct vprof_gpu_timer *timer, struct pending *pending, vprof_guest_time now)
{
   pending->pass.sent = now;
   if (timer->method != VPROF_METHOD_BRACKETS || pending->pass.status != VPROF_SAMPLE_VALID)
      return;

   /* The host issues all of them before the GPU starts on the first. */
   if (timer->submit_draws >= MANY_DRAWS)
      pending->pass.before = VPROF_CAUSE_NONE;
   if (vprof_stamp_pool_room(&timer->stamps) >= VPROF_STAMP_DWORDS) {
      vprof_stamp_pool_ask(&timer->stamps, pending->begin);
      vprof_stamp_pool_ask(&timer->stamps, pending->end);
   } else {
      pending->pass.status = VPROF_SAMPLE_POOL_FULL;
   }
}

void
vprof_gpu_timer_submit(struct vprof_gpu_timer *timer)
{
   struct vprof_tagger *tagger = timer->tagger;

   /* To ask a local driver about what has not been flushed would flush it, or wait for its thread.
    */
   collect(timer);
   close_pass(timer);
   stamp_host_work(timer);

   if (timer->head_bytes >= MUCH_UPLOAD && timer->sent != timer->last &&
       timer->submit_draws < MANY_DRAWS && !queued(timer, timer->sent)->pass.before)
      queued(timer, timer->sent)->pass.before = VPROF_CAUSE_UPLOAD;

   vprof_guest_time now = vprof_guest_now();
   for (unsigned i = timer->sent; tagger->virgl && i != timer->last; i++)
      send_pass(timer, queued(timer, i), now);
   if (timer->last - timer->first < MAX_QUEUED - 1 || !queued(timer, timer->last - 1)->submits)
      *queued(timer, timer->last++) = (struct pending){.pass.sent = now};

   struct pending *end = queued(timer, timer->last - 1);
   end->pass.position = vprof_position(tagger->submit, VPROF_OFFSET_END);
   end->pass.status = timer->lost ? VPROF_SAMPLE_POOL_FULL : end->pass.status;
   end->submits++;
   timer->sent = timer->last;
   timer->stamped = timer->lost = timer->compiled = false;
   timer->submit_draws = timer->head_bytes = timer->upload_bytes = 0;
   tagger->submit += !tagger->virgl;
   tagger->local_work = 0;
}

/* A submit's first timestamp may always come behind its uploads, and then the clocks need a ping.
 */
void
vprof_gpu_timer_end_frame(struct vprof_gpu_timer *timer)
{
   if (!timer->tagger->virgl)
      return;
   collect(timer);
   if (timer->last && !timer->ping &&
       (timer->pings < FIRST_PINGS || vprof_guest_now().ns - timer->paired.ns > PAIRING_AGE_NS)) {
      timer->pings++;
      timer->paired = vprof_guest_now();
      timer->ping = vprof_stamp_pool_ping(&timer->stamps);
   }
}

static bool
is_named(const char *renderer, const char *const *names)
{
   for (; *names; names++) {
      if (strcasestr(renderer, *names))
         return true;
   }
   return false;
}

/* A guest has only the name to go by. A GPU that is not known may be a tiler. */
static enum vprof_method
method_for(const char *renderer)
{
   static const char *const in_order[] = {"AMD",     "Radeon", "Intel",    "NVIDIA",
                                          "GeForce", "(NV",    "softpipe", NULL};

   if (!strncasecmp(renderer, "llvmpipe", 8) || !strncasecmp(renderer, "virgl (llvmpipe", 15))
      return VPROF_METHOD_ISSUES;
   return is_named(renderer, in_order) ? VPROF_METHOD_BRACKETS : VPROF_METHOD_ENDS;
}

/* Returns why not, or NULL. */
static const char *
refusal(const struct vprof_gpu_timer *timer, enum vprof_timing asked, const char *renderer)
{
   /* Asahi's GPUs are named as "Apple M1 (G13G B1)". */
   static const char *const blocking[] = {"Panfrost", " (G1", NULL};

   if (!vprof_stamp_pool_exist(&timer->stamps))
      return "the driver has no timestamps";
   if (asked == VPROF_TIMING_AUTO && is_named(renderer, blocking))
      return "this GPU's driver waits for each timestamp, so it is timed only with --gpu-timing "
             "pass";
   return NULL;
}

struct vprof_gpu_timer *
vprof_gpu_timer_create(const struct vprof_gpu_timer_plan *plan, enum vprof_timing timing,
                       struct vprof_producer *producer, struct vprof_stream *notes)
{
   struct vprof_gpu_timer *timer = timing == VPROF_TIMING_OFF ? NULL : calloc(1, sizeof(*timer));
   const char *renderer = plan->pipe->screen->get_name(plan->pipe->screen), *why = NULL;

   if (timer) {
      timer->tagger = plan->tagger;
      timer->stamps.pipe = plan->pipe;
      timer->stamps.driver = plan->driver;
      timer->stamps.virgl = plan->tagger->virgl;
      timer->stamps.real = plan->real;
      timer->placer = (struct vprof_pass_placer){&timer->stream, .has_host = plan->tagger->virgl};
      timer->method = method_for(renderer);
      timer->timing = timing == VPROF_TIMING_AUTO ? VPROF_TIMING_PASS
                      : timing == VPROF_TIMING_DRAW && timer->method != VPROF_METHOD_BRACKETS
                         ? VPROF_TIMING_SERIAL
                         : timing;
      vprof_stream_init(&timer->stream, VPROF_LANE_GPU, vprof_producer_sink, producer);
      why = refusal(timer, timing, renderer);
   }
   if (why) {
      vprof_stream_info(notes, VPROF_OWN_NOTE_KEY, "%s", why);
      free(timer);
      timer = NULL;
   }
   vprof_stream_info(notes, VPROF_OWN_TIMING_KEY, "%s",
                     vprof_timing_words[vprof_gpu_timer_timing(timer)]);
   if (timer) {
      vprof_stream_info(notes, VPROF_OWN_METHOD_KEY, "%s", vprof_method_words[timer->method]);
      plan->tagger->submit += !plan->tagger->virgl;
   }
   return timer;
}

void
vprof_gpu_timer_destroy(struct vprof_gpu_timer *timer)
{
   if (!timer)
      return;
   if (timer->first != timer->last)
      vprof_gpu_timer_await(timer);
   for (; timer->first != timer->last; timer->first++) {
      struct pending *pending = queued(timer, timer->first);

      pending->pass.status = pending->submits ? pending->pass.status : VPROF_SAMPLE_UNFINISHED;
      deliver(timer, pending);
   }
   vprof_stream_commit(&timer->stream);

   if (vprof_stamp_pool_room(&timer->stamps) < RESERVE_DWORDS)
      flush(timer);
   vprof_stamp_pool_finish(&timer->stamps);
   if (timer->tagger->virgl)
      flush(timer);
   free(timer);
}

enum vprof_timing
vprof_gpu_timer_timing(const struct vprof_gpu_timer *timer)
{
   return timer ? timer->timing : VPROF_TIMING_OFF;
}

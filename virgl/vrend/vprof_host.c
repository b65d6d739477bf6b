/* SPDX-License-Identifier: MIT */

/* Routes each submit and task to the recorder of the guest context that it is for.
 *
 * Everything read from a command buffer here comes from the guest and is not
 * trusted: lengths are checked, and a tag can only choose among bounded things.
 *
 * GPU results are read at a context's next submit. For one that has fallen idle, the host switches
 * to it and reads them when another of the same program pings or drains.
 */

#include "vprof_host_hooks.h"

#include <stdio.h>
#include <stdlib.h>

#include "util/list.h"
#include "virgl_protocol.h"
#include "vrend_renderer.h"

#include "common/base/vprof_log.h"
#include "common/record/vprof_writer.h"
#include "virgl/core/vprof_context_registry.h"
#include "virgl/core/vprof_host_clock.h"
#include "virgl/core/vprof_host_settings.h"
#include "vprof_gl.h"
#include "vprof_vrend_recorder.h"

#define MAX_RECORDERS 64
/* A wrapped guest sends this many buffers around a recording, though it has nothing more to draw.
 */
#define STRAY_SUBMITS 3
/* A context that has sent nothing for this long may never do so again. */
#define IDLE_NS (100 * VPROF_MS)

/* A virgl context: one screen of one guest program, with a sub-context for each GL context. */
struct guest_client {
   struct list_head link;
   struct vrend_context *ctx;
   char name[64];
   uint64_t id;
   struct list_head recorders;
   struct vprof_vrend_recorder *last; /* sent the last buffer, and gets what names no sub-context */
   uint64_t idle_submits;             /* in a row, whose tags asked for no recording */
};

/* What the commands at the front of a buffer say about it. */
struct preamble {
   uint32_t head_end; /* where the queued transfers stop */
   bool has_sub_context;
   uint32_t sub_context;
   bool tagged;
   struct vprof_tag tag;
};

struct vprof_vrend_recorder *vprof_host_recorder;

static struct list_head clients = {&clients, &clients};
static unsigned recorder_count;
static struct vprof_vrend_recorder *awaiting_fence;

/* The submit being decoded, recorded or not. */
static struct {
   struct guest_client *client;
   bool occupies;
   bool pings;
   struct vprof_vrend_recorder *to_drain;
   uint32_t drain_number;
} decoding;

static struct guest_client *
find_client(const struct vrend_context *ctx)
{
   list_for_each_entry (struct guest_client, client, &clients, link) {
      if (client->ctx == ctx)
         return client;
   }
   return NULL;
}

static struct vprof_vrend_recorder *
find_recorder(struct guest_client *client, uint32_t sub_context)
{
   list_for_each_entry (struct vprof_vrend_recorder, recorder, &client->recorders, link) {
      if (recorder->core.sub_context == sub_context)
         return recorder;
   }
   return NULL;
}

static void
close_recorder(struct guest_client *client, struct vprof_vrend_recorder *recorder, bool gl_current)
{
   if (client->last == recorder)
      client->last = NULL;
   if (awaiting_fence == recorder)
      awaiting_fence = NULL;
   if (decoding.to_drain == recorder)
      decoding.to_drain = NULL;
   list_del(&recorder->link);
   recorder_count--;
   vprof_vrend_recorder_flush(recorder, gl_current);
   vprof_vrend_recorder_destroy(recorder);
}

static struct vprof_vrend_recorder *
open_recorder(struct guest_client *client, uint32_t sub_context, const struct vprof_tag *tag)
{
   if (recorder_count >= MAX_RECORDERS) {
      VPROF_WARN_ONCE("more than %d contexts at once; the rest are not recorded", MAX_RECORDERS);
      return NULL;
   }

   struct vprof_vrend_recorder *recorder =
      vprof_vrend_recorder_create(client->ctx, client->name, client->id, sub_context, tag);
   if (recorder) {
      list_addtail(&recorder->link, &client->recorders);
      recorder_count++;
   }
   return recorder;
}

static struct preamble
read_preamble(const uint32_t *buffer, uint32_t dwords)
{
   struct preamble preamble = {0};

   for (uint32_t offset = 0; offset < dwords;) {
      const uint32_t *body = &buffer[offset + 1];
      uint32_t opcode = buffer[offset] & 0xff;
      uint32_t length = buffer[offset] >> 16;

      if (length >= dwords - offset)
         break;
      offset += length + 1;

      switch (opcode) {
      case VIRGL_CCMD_TRANSFER3D:
      case VIRGL_CCMD_END_TRANSFERS:
         if (preamble.has_sub_context)
            return preamble;
         preamble.head_end = offset;
         break;
      case VIRGL_CCMD_SET_SUB_CTX:
         preamble.has_sub_context = length >= 1;
         preamble.sub_context = length >= 1 ? body[0] : 0;
         break;
      case VIRGL_CCMD_CREATE_SUB_CTX:
      case VIRGL_CCMD_SET_DEBUG_FLAGS:
      case VIRGL_CCMD_SET_TWEAKS:
         break;
      case VIRGL_CCMD_NOP:
         preamble.tagged =
            vprof_tag_decode(&preamble.tag, body, length) && preamble.tag.kind != VPROF_TAG_STUBS;
         return preamble;
      default:
         return preamble;
      }
   }
   return preamble;
}

/* One whose file has ended, and that serves nobody else, would cost its guest time for nothing. */
static struct vprof_vrend_recorder *
find_useful_recorder(struct guest_client *client, uint32_t sub_context)
{
   struct vprof_vrend_recorder *recorder = find_recorder(client, sub_context);

   if (!recorder ||
       (!recorder->core.is_stale && (recorder->core.ring_handle || recorder->core.entry ||
                                     vprof_writer_is_open(recorder->core.writer))))
      return recorder;
   close_recorder(client, recorder, false);
   return NULL;
}

/* A recording that the guest asks for takes the place of the host's own, and serves both. */
static struct vprof_vrend_recorder *
route_tagged(struct guest_client *client, const struct vprof_tag *tag)
{
   struct vprof_vrend_recorder *recorder = find_useful_recorder(client, tag->sub_context);
   bool asks = tag->level != VPROF_LEVEL_OFF;

   client->idle_submits = asks ? 0 : client->idle_submits + 1;
   if (recorder &&
       (asks ? recorder->core.id != tag->stream : recorder->core.asked || !recorder->core.tagged)) {
      close_recorder(client, recorder, false);
      recorder = NULL;
   }
   bool wanted =
      asks || (client->idle_submits > STRAY_SUBMITS && vprof_host_settings()->takes_idle);
   if (!recorder && wanted && tag->kind != VPROF_TAG_DRAIN)
      recorder = open_recorder(client, tag->sub_context, tag);
   return recorder;
}

static struct vprof_vrend_recorder *
route_untagged(struct guest_client *client, uint32_t sub_context)
{
   struct vprof_vrend_recorder *recorder = find_useful_recorder(client, sub_context);

   return recorder ? recorder : open_recorder(client, sub_context, NULL);
}

static struct vprof_contender *
contender_of(struct vprof_vrend_recorder *recorder)
{
   return recorder ? &recorder->core.contender : NULL;
}

bool
vprof_host_submit_enter(struct vrend_context *ctx, const uint32_t *buffer, uint32_t dwords)
{
   struct guest_client *client = find_client(ctx);

   awaiting_fence = NULL;
   decoding.client = client;
   if (!client)
      return false;

   decoding.occupies = recorder_count;
   if (decoding.occupies)
      vprof_contention_enter();

   struct preamble preamble = read_preamble(buffer, dwords);
   const struct vprof_tag *tag = preamble.tagged ? &preamble.tag : NULL;
   struct vprof_vrend_recorder *recorder = client->last;
   decoding.pings = tag && tag->kind == VPROF_TAG_PING;
   if (tag)
      recorder = route_tagged(client, tag);
   else if (preamble.has_sub_context)
      recorder = route_untagged(client, preamble.sub_context);

   if (!tag || tag->kind == VPROF_TAG_SUBMIT) {
      client->last = vprof_host_recorder = recorder;
      if (recorder)
         vprof_commands_begin_submit(recorder, tag, dwords, preamble.head_end);
   } else if (tag->kind == VPROF_TAG_DRAIN) {
      /* It must wait until its buffer has made the context current. */
      decoding.to_drain = recorder;
      decoding.drain_number = tag->number;
   } else if (recorder) {
      client->last = recorder;
      vprof_recorder_answer_ping(&recorder->core, tag->number);
   }
   return true;
}

/* A context reads its GPU results at its next submit, and one such as a splash screen has none. */
static void
collect_from_idle(struct guest_client *client, uint64_t idle_ns)
{
   int current = vrend_profiler_sub_ctx_id(client->ctx);

   list_for_each_entry (struct vprof_vrend_recorder, recorder, &client->recorders, link) {
      if (vprof_gpu_is_settled(&recorder->gpu, UINT64_MAX) ||
          vprof_host_now().ns - recorder->core.start.ns < idle_ns)
         continue;
      vrend_renderer_set_sub_ctx(client->ctx, (int)recorder->core.sub_context);
      if (vprof_vrend_recorder_is_current(recorder))
         vprof_vrend_recorder_collect(recorder);
   }
   vrend_renderer_set_sub_ctx(client->ctx, current);
}

void
vprof_host_submit_leave(const bool *entered)
{
   if (!*entered)
      return;

   if (vprof_host_recorder)
      vprof_commands_end_submit(vprof_host_recorder);
   awaiting_fence = vprof_host_recorder;
   vprof_host_recorder = NULL;

   if (decoding.to_drain || decoding.pings)
      collect_from_idle(decoding.client, decoding.to_drain ? 0 : IDLE_NS);
   if (decoding.to_drain) {
      vprof_vrend_recorder_flush(decoding.to_drain,
                                 vprof_vrend_recorder_is_current(decoding.to_drain));
      vprof_recorder_acknowledge(&decoding.to_drain->core, decoding.drain_number);
      close_recorder(decoding.client, decoding.to_drain, false);
   }
   if (decoding.occupies)
      vprof_contention_leave(contender_of(decoding.client->last));
   decoding.client = NULL;
}

/* With several guest programs, work that names none is nobody's: a guest gets only its own times.
 */
static struct vprof_vrend_recorder *
route_task(enum vprof_host_task task, const struct vrend_context *ctx)
{
   struct guest_client *client = find_client(ctx);

   if (task == VPROF_HOST_FENCE) {
      struct vprof_vrend_recorder *recorder = awaiting_fence;
      awaiting_fence = NULL;
      return recorder && (!client || client->last == recorder) ? recorder : NULL;
   }
   if (!client && !list_is_empty(&clients) && clients.next->next == &clients)
      client = LIST_ENTRY(struct guest_client, clients.next, link);
   return client ? client->last : NULL;
}

struct vprof_task_scope
vprof_host_task_enter(enum vprof_host_task task, struct vrend_context *ctx,
                      const struct vrend_resource *resource,
                      const struct vrend_transfer_info *transfer)
{
   struct vprof_task_scope scope = {0};

   if (!recorder_count)
      return scope;

   /* A resource that is made for nobody may well be this context's, so it is no other's either. */
   scope.recorder = decoding.client ? vprof_host_recorder : route_task(task, ctx);
   scope.occupies = !decoding.client && (scope.recorder || task != VPROF_HOST_CREATE);
   if (scope.occupies)
      vprof_contention_enter();
   if (scope.recorder)
      vprof_commands_begin_task(scope.recorder, task, resource, transfer);
   return scope;
}

void
vprof_host_task_leave(const struct vprof_task_scope *scope)
{
   if (scope->recorder)
      vprof_commands_end_task(scope->recorder);
   if (scope->occupies)
      vprof_contention_leave(contender_of(scope->recorder));
}

void
vprof_host_hook_fence_create(uint64_t *number)
{
   *number = vprof_contention_add_fence();
}

static void
retire_fences(struct guest_client *client, uint64_t number)
{
   list_for_each_entry (struct vprof_vrend_recorder, recorder, &client->recorders, link)
      vprof_recorder_retire(&recorder->core, number);
}

void
vprof_host_hook_fences_retire(uint64_t number)
{
   list_for_each_entry (struct guest_client, client, &clients, link)
      retire_fences(client, number);
}

void
vprof_host_hook_init(void)
{
   if (vprof_host_settings()->control)
      vprof_registry_listen();
}

void
vprof_host_hook_context_create(struct vrend_context *ctx, const char *name, uint32_t length)
{
   struct guest_client *client = vprof_host_settings()->enabled ? calloc(1, sizeof(*client)) : NULL;

   if (!client)
      return;
   client->ctx = ctx;
   client->id = vprof_stream_new_id();
   if (name)
      snprintf(client->name, sizeof(client->name), "%.*s",
               (int)vprof_min(length, sizeof(client->name)), name);
   list_inithead(&client->recorders);
   list_addtail(&client->link, &clients);
   vprof_gl_probe();
}

void
vprof_host_hook_sub_context_destroy(struct vrend_context *ctx, int sub_context)
{
   struct guest_client *client = find_client(ctx);
   struct vprof_vrend_recorder *recorder =
      client ? find_recorder(client, (uint32_t)sub_context) : NULL;

   if (recorder && recorder == vprof_host_recorder) { /* by a command in its own buffer */
      vprof_commands_end_submit(recorder);
      vprof_host_recorder = NULL;
   }
   if (recorder)
      close_recorder(client, recorder, true);
   vprof_registry_leave(ctx, &(uint32_t){(uint32_t)sub_context});
}

void
vprof_host_hook_context_destroy(struct vrend_context *ctx)
{
   struct guest_client *client = find_client(ctx);

   if (!client)
      return;

   list_for_each_entry_safe (struct vprof_vrend_recorder, recorder, &client->recorders, link) {
      /* Queries belong to one GL context, and their results are about to go with it. */
      bool current = vrend_hw_switch_context(ctx, true);
      if (current)
         vrend_renderer_set_sub_ctx(ctx, (int)recorder->core.sub_context);
      close_recorder(client, recorder, current && vprof_vrend_recorder_is_current(recorder));
   }
   vprof_registry_leave(ctx, NULL);
   list_del(&client->link);
   free(client);
}

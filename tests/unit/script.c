/* SPDX-License-Identifier: MIT */

#include "script.h"

#include "common/meter/vprof_meter.h"
#include "common/record/vprof_batch.h"
#include "sources/open.h"

#define COMMAND_DWORDS 16

struct unsent {
   uint64_t position, gpu_ns;
   struct vprof_command_record command;
};

static const char *const names[] = {
   [VPROF_KIND_STATE] = "set_state",
   [VPROF_KIND_DRAW] = "draw_vbo",
   [VPROF_KIND_DISPATCH] = "launch_grid",
   [VPROF_KIND_CLEAR] = "clear",
   [VPROF_KIND_BLIT] = "blit",
   [VPROF_KIND_TRANSFER] = "transfer",
   [VPROF_KIND_SHADER] = "create_shader",
   [VPROF_KIND_WAIT] = "fence_finish",
   [VPROF_KIND_FLUSH] = "flush",
   [VPROF_KIND_PRESENT] = "present",
   [VPROF_KIND_RESOURCE] = "resource",
   [VPROF_KIND_HUD] = "hud",
};

static vprof_guest_time
now(const struct script *script)
{
   return (vprof_guest_time){script->now_ns};
}

static vprof_host_time
on_host(uint64_t ns)
{
   return (vprof_host_time){ns + SCRIPT_OFFSET_NS};
}

static bool
keep_block(void *data, enum vprof_lane lane, const uint8_t *block, uint32_t size)
{
   memcpy(vprof_block_queue_add(&((struct script *)data)->lanes[lane], size)->bytes, block, size);
   return true;
}

struct script *
script_create(enum vprof_timing timing)
{
   struct script *script = g_new0(struct script, 1);
   struct vprof_stream *streams[] = {NULL, &script->guest, &script->host, &script->gpu};

   script->timing = timing;
   script->now_ns = script->frame_start_ns = VPROF_S;
   script->unsent = g_array_new(false, false, sizeof(struct unsent));
   for (enum vprof_lane lane = VPROF_LANE_GUEST; lane < VPROF_TIMED_LANES; lane++) {
      vprof_block_queue_init(&script->lanes[lane]);
      vprof_stream_init(streams[lane], lane, keep_block, script);
   }

   vprof_stream_info(&script->guest, "pid", "1");
   vprof_stream_info(&script->host, "gpu_timing", "%s", vprof_timing_words[timing]);
   for (unsigned kind = 0; kind < G_N_ELEMENTS(names); kind++) {
      vprof_stream_name(&script->guest, kind, kind, names[kind]);
      vprof_stream_name(&script->host, kind, kind, names[kind]);
   }
   vprof_put_ping(&script->guest, now(script), (struct vprof_ping_record){.number = 1});
   vprof_put_pong(&script->host, on_host(script->now_ns), (struct vprof_pong_record){1});
   script->guest.position = vprof_position(1, 0);
   return script;
}

void
script_destroy(struct script *script)
{
   for (enum vprof_lane lane = VPROF_LANE_GUEST; lane < VPROF_TIMED_LANES; lane++)
      vprof_block_queue_finish(&script->lanes[lane]);
   g_array_unref(script->unsent);
   g_free(script);
}

void
script_app(struct script *script, uint64_t ns)
{
   script->now_ns += ns;
}

void
script_idle(struct script *script, uint64_t ns)
{
   script->now_ns += ns;
   script->frame.idle_ns += ns;
}

void
script_call(struct script *script, enum vprof_kind kind, struct vprof_call_record call,
            struct vprof_command_record command, uint64_t gpu_ns)
{
   call.function = command.opcode = kind;
   command.draws = kind == VPROF_KIND_DRAW;
   script->guest.position += COMMAND_DWORDS;
   vprof_put_call(&script->guest, now(script), call);
   g_array_append_vals(script->unsent, &(struct unsent){script->guest.position, gpu_ns, command},
                       1);

   script->now_ns += call.duration_ns;
   script->frame.draws += command.draws;
   *(kind == VPROF_KIND_HUD ? &script->frame.present_ns : &script->frame.driver_ns) +=
      call.duration_ns;
}

void
script_draw(struct script *script, uint64_t guest_ns, uint64_t host_ns, uint64_t gpu_ns)
{
   script_call(script, VPROF_KIND_DRAW, (struct vprof_call_record){.duration_ns = guest_ns},
               (struct vprof_command_record){.duration_ns = host_ns, .gl_ns = host_ns}, gpu_ns);
}

static void
execute(struct script *script, const struct unsent *unsent)
{
   script->host.position = script->gpu.position = unsent->position;
   vprof_put_command(&script->host, on_host(script->host_free_ns), unsent->command);
   script->host_free_ns += unsent->command.duration_ns;
   script->gpu_free_ns = MAX(script->gpu_free_ns, script->host_free_ns);

   if (unsent->gpu_ns && script->timing != VPROF_TIMING_OFF)
      vprof_put_sample(&script->gpu, on_host(script->gpu_free_ns),
                       (struct vprof_sample_record){unsent->gpu_ns, .status = script->status});
   script->gpu_free_ns += unsent->gpu_ns;
}

static void
submit(struct script *script, enum vprof_reason reason)
{
   uint64_t number = vprof_position_submit(script->guest.position);
   uint64_t dwords = script->guest.position & VPROF_OFFSET_END;

   script->guest.position = vprof_position(number, VPROF_OFFSET_END);
   vprof_put_submit(&script->guest, now(script),
                    (struct vprof_submit_record){.dwords = dwords, .reason = reason});

   script->host_free_ns = MAX(script->host_free_ns, script->now_ns + script->latency_ns);
   script->host.position = vprof_position(number, 0);
   vprof_put_host_submit(
      &script->host, on_host(script->host_free_ns),
      (struct vprof_host_submit_record){dwords, script->frame.number, .tagged = true});
   for (unsigned i = 0; i < script->unsent->len; i++)
      execute(script, &g_array_index(script->unsent, struct unsent, i));
   g_array_set_size(script->unsent, 0);

   /* The host's last command of a buffer reaches to its end. */
   execute(script, &(struct unsent){.position = script->guest.position});
   vprof_note_settled(&script->gpu, (struct vprof_settled_record){0});
   script->guest.position++;
}

void
script_flush(struct script *script)
{
   submit(script, VPROF_REASON_FLUSH);
   vprof_put_call(&script->guest, now(script),
                  (struct vprof_call_record){.function = VPROF_KIND_FLUSH});
}

static void
wait_until(struct script *script, uint64_t done_ns, enum vprof_cause cause)
{
   uint64_t wait_ns = vprof_minus(done_ns + script->latency_ns, script->now_ns);

   vprof_put_wait(&script->guest, now(script),
                  (struct vprof_wait_record){wait_ns, cause, .round_trip = 1});
   vprof_put_call(
      &script->guest, now(script),
      (struct vprof_call_record){VPROF_KIND_WAIT, wait_ns, .wait_ns = wait_ns, .cause = cause});
   script->now_ns += wait_ns;
   *(cause == VPROF_CAUSE_PRESENT ? &script->frame.present_ns : &script->frame.wait_ns) += wait_ns;
}

void
script_finish(struct script *script, enum vprof_cause cause)
{
   submit(script, VPROF_REASON_FINISH);
   wait_until(script, script->gpu_free_ns, cause);
}

void
script_swap(struct script *script, uint64_t period_ns)
{
   uint64_t done_ns = MAX(script->gpu_free_ns, period_ns ? script->now_ns : 0);

   submit(script, VPROF_REASON_SWAP);
   wait_until(script, period_ns ? (done_ns / period_ns + 1) * period_ns : done_ns,
              VPROF_CAUSE_PRESENT);
}

void
script_frame(struct script *script)
{
   script->frame.duration_ns = script->now_ns - script->frame_start_ns;
   vprof_put_frame(&script->guest, now(script), script->frame);
   vprof_note_boundary(&script->host, (struct vprof_boundary_record){0});
   script->frame = (struct vprof_frame_record){.number = script->frame.number + 1};
   script->frame_start_ns = script->now_ns;
}

void
script_restart(struct script *script)
{
   vprof_note_restart(&script->guest, (struct vprof_restart_record){0});
   script->frame.number = 0;
   script->restarts++;
}

/* Returns the block before the lane's first, or its last if the lane is to be left out. */
static struct vprof_queued_block *
start_of(struct script *script, enum vprof_lane lane)
{
   struct vprof_stream *streams[] = {NULL, &script->guest, &script->host, &script->gpu};
   bool left_out = lane == VPROF_LANE_GUEST ? script->without_guest : script->without_host;

   vprof_stream_commit(streams[lane]);
   return left_out ? script->lanes[lane].last : script->lanes[lane].first;
}

static struct vprof_cursor
cursor_of(struct script *script, enum vprof_lane lane)
{
   struct vprof_cursor cursor = vprof_block_queue_cursor(&script->lanes[lane]);

   cursor.place = start_of(script, lane);
   vprof_block_queue_wake(&cursor);
   return cursor;
}

static void
keep_frame(void *data, struct vprof_frame *frame)
{
   g_array_append_vals(data, frame, 1);
}

GArray *
script_meter(struct script *script)
{
   GArray *frames = g_array_new(false, false, sizeof(struct vprof_frame));
   g_autofree struct vprof_meter *meter = g_new0(struct vprof_meter, 1);
   struct vprof_clock_fit clock = {!script->without_host, .offset_ns = SCRIPT_OFFSET_NS};

   vprof_meter_init(meter, script->timing, &clock,
                    (struct vprof_meter_visitor){NULL, keep_frame, frames});
   meter->restarts = script->restarts;
   meter->join.host = meter->timeline.host = cursor_of(script, VPROF_LANE_HOST);
   meter->join.gpu = meter->timeline.gpu = cursor_of(script, VPROF_LANE_GPU);
   for (unsigned kind = 0; kind < G_N_ELEMENTS(names); kind++)
      meter->kinds[kind] = kind;

   for (struct vprof_cursor cursor =
           cursor_of(script, script->without_guest ? VPROF_LANE_HOST : VPROF_LANE_GUEST);
        !cursor.ended; vprof_cursor_step(&cursor))
      (script->without_guest ? vprof_meter_read_host : vprof_meter_read_guest)(meter,
                                                                               &cursor.record);
   return frames;
}

struct vprof_profile *
script_open(struct script *script)
{
   char path[] = "script.vprof";
   uint8_t header[VPROF_FILE_HEADER_SIZE];
   struct vprof_batch batch = {0};
   g_autoptr(GString) file = g_string_new(NULL);
   g_autoptr(GError) error = NULL;

   for (enum vprof_lane lane = VPROF_LANE_GUEST; lane < VPROF_TIMED_LANES; lane++) {
      const struct vprof_queued_block *first = start_of(script, lane)->next;

      for (const struct vprof_queued_block *block = first; block; block = block->next)
         memcpy(vprof_batch_reserve(&batch, 1, lane, block->size), block->bytes, block->size);
      if (first)
         vprof_batch_end_lane(&batch, 1, lane);
   }
   vprof_batch_end_lane(&batch, 0, 0);
   vprof_batch_seal(&batch);

   vprof_file_header_encode(header);
   g_string_append_len(file, (const char *)header, sizeof(header));
   g_string_append_len(file, (const char *)batch.bytes, (gssize)batch.size);
   free(batch.bytes);

   struct vprof_profile *profile = g_file_set_contents(path, file->str, (gssize)file->len, &error)
                                      ? vprof_profile_open((char *[]){path, NULL}, &error)
                                      : NULL;
   if (!profile)
      g_error("%s", error->message);
   return profile;
}

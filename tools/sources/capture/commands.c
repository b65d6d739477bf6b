/* SPDX-License-Identifier: MIT */

#include "commands.h"

/* From here on, a host's opcodes stand for what is not one command. */
#define FIRST_MADE_UP_OPCODE 240

static const char *const request_words[VPROF_REQUEST_COUNT] = {
#define X(name, word) word,
   VPROF_REQUESTS(X)
#undef X
};

static bool
read_host(const struct vprof_record *record, struct vprof_command_use *use)
{
   const struct vprof_command_record *command = &record->command;
   bool is_count = record->type == VPROF_RECORD_COMMANDS;

   if (!is_count && record->type != VPROF_RECORD_COMMAND)
      return false;

   uint64_t opcode = is_count ? record->commands.opcode : command->opcode;
   struct vprof_name name = vprof_side_name(&use->context->host, opcode);
   use->name = name.text;
   use->kind = name.kind;
   if (is_count) {
      use->count = record->commands.count;
      use->bytes = record->commands.bytes;
      use->timed = record->commands.timed;
      use->timed_ns = record->commands.timed_ns;
      return true;
   }

   struct vprof_host_cost cost = vprof_host_cost_of(command);
   bool is_request = opcode > FIRST_MADE_UP_OPCODE && name.kind != VPROF_KIND_SHADER;
   use->sort = is_request ? VPROF_HOST_REQUEST : VPROF_IN_BUFFER;
   use->count = is_request;
   use->data_bytes = command->bytes;
   use->host_ns = vprof_host_cost_cpu_ns(&cost);
   return true;
}

static bool
read_guest(const struct vprof_record *record, struct vprof_command_use *use)
{
   use->sort = VPROF_GUEST_REQUEST;
   if (record->type == VPROF_RECORD_SUBMIT) {
      use->name = request_words[VPROF_REQUEST_SUBMIT];
      use->count = 1;
      use->bytes = record->submit.dwords * sizeof(uint32_t);
   } else if (record->type == VPROF_RECORD_WAIT && record->wait.request < VPROF_REQUEST_COUNT) {
      use->name = request_words[record->wait.request];
      use->count = record->wait.request != VPROF_REQUEST_SUBMIT;
      use->wait_ns = record->wait.duration_ns;
   }
   return use->name;
}

void
vprof_commands_read(const struct vprof_recorded_context *context,
                    const struct vprof_visitor *visitor, struct vprof_cursor *host,
                    const struct vprof_record *record, uint64_t frame)
{
   const struct vprof_command_use blank = {.context = context, .frame = frame};
   struct vprof_command_use use = blank;

   if ((context->guest.present ? read_guest : read_host)(record, &use))
      visitor->command(visitor->data, &use);
   if (!context->guest.present || record->type != VPROF_RECORD_FRAME)
      return;

   for (; !host->ended && host->record.position <= record->position; vprof_cursor_step(host)) {
      use = blank;
      if (read_host(&host->record, &use))
         visitor->command(visitor->data, &use);
   }
}

/* SPDX-License-Identifier: MIT */

#include "vprof_request.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#define MAX_PATIENCE_MS (UINT64_C(24) * 3600 * 1000)

const char *
vprof_request_begin(struct vprof_request *request, struct vprof_peer *peer)
{
   struct vprof_message_header header = vprof_message_header(peer->command);

   *request = (struct vprof_request){.peer = peer};
   if (header.version != VPROF_CONTROL_VERSION)
      vprof_request_fail(request, "it speaks version %d of the control protocol, not version %u",
                         VPROF_CONTROL_VERSION, header.version);
   else if (!header.length || peer->command[VPROF_CONTROL_HEADER + header.length - 1])
      vprof_request_fail(request, "the command does not end with a zero byte");
   if (request->error[0])
      return "";

   peer->context = vprof_request_count(request, "context", VPROF_NONE);
   request->lease = vprof_request_count(request, "lease", 0);
   request->patience_ns =
      vprof_min(vprof_request_count(request, "patience", VPROF_PATIENCE_MS), MAX_PATIENCE_MS) *
      VPROF_MS;
   return vprof_message_word(peer->command);
}

void
vprof_request_fail(struct vprof_request *request, const char *format, ...)
{
   va_list args;

   va_start(args, format);
   if (!request->error[0])
      vsnprintf(request->error, sizeof(request->error), format, args);
   va_end(args);
}

bool
vprof_request_succeeds(struct vprof_request *request, const char *why_not)
{
   if (why_not)
      vprof_request_fail(request, "%s", why_not);
   return !why_not;
}

const char *
vprof_request_value(const struct vprof_request *request, const char *key)
{
   return vprof_message_get(request->peer->command, key);
}

void
vprof_request_check(struct vprof_request *request, const char *key, bool sound)
{
   if (!sound)
      vprof_request_fail(request, "'%.80s' is not a value of %s", vprof_request_value(request, key),
                         key);
}

uint64_t
vprof_request_count(struct vprof_request *request, const char *key, uint64_t count)
{
   const char *text = vprof_request_value(request, key);

   vprof_request_check(request, key, !text || vprof_parse_count(text, &count));
   return count;
}

int
vprof_request_word(struct vprof_request *request, const char *key, const char *const *words,
                   int index)
{
   const char *text = vprof_request_value(request, key);

   index = text ? vprof_find_word(words, text) : index;
   vprof_request_check(request, key, index >= 0);
   return index;
}

uint32_t
vprof_request_set(struct vprof_request *request, const char *key, const char *const *words,
                  uint32_t set)
{
   const char *text = vprof_request_value(request, key);

   vprof_request_check(request, key, !text || vprof_parse_word_set(text, words, &set));
   return set;
}

const void *
vprof_request_holder(struct vprof_request *request)
{
   request->peer->leases |= request->lease;
   return request->lease ? request->peer : NULL;
}

void
vprof_reply_error(struct vprof_message *reply, const char *format, ...)
{
   char text[512];
   va_list args;

   va_start(args, format);
   vsnprintf(text, sizeof(text), format, args);
   va_end(args);
   vprof_message_begin(reply, "error");
   vprof_message_add(reply, "message=%s", text);
}

void
vprof_reply_board(struct vprof_message *reply, const struct vprof_live_stats *board)
{
   vprof_message_add(reply, "gpu_timing=%s", vprof_timing_words[board->timing]);
#define X(key, member) vprof_message_add_number(reply, "sum_" key, board->sums.member);
   VPROF_LIVE_STATS_SUMS(X)
#undef X
   for (enum vprof_limit limit = 0; limit < VPROF_LIMIT_COUNT; limit++)
      vprof_message_add(reply, "share=%" PRIu64, board->sums.budget.shares_ns[limit]);

   vprof_message_add_number(reply, "clearings", board->clearings);
   for (unsigned i = 0; i < board->program_count; i++) {
      const struct vprof_live_stats_program *program = &board->programs[i];

      vprof_message_add(reply,
                        "program=%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64
                        " %" PRIu64 " %s",
                        program->name, program->hash, program->draws, program->guest_ns,
                        program->host_ns, program->gpu_ns, program->label);
   }
}

/* SPDX-License-Identifier: MIT */

/* Runs of plain calls and commands, taken for one. */

#include "unit.h"

#include "common/format/vprof_run.h"
#include "common/record/vprof_stream.h"

#define COUNT 100

static struct vprof_stream stream;
static struct vprof_decoder decoder;
static struct vprof_record record;

/* Each lasts 100 ns longer than the one before. The odd one out is the 50th. */
static void
write_commands(struct vprof_command_record odd, uint64_t gap_ns)
{
   uint64_t time_ns = 1000;

   vprof_stream_init(&stream, VPROF_LANE_HOST, NULL, NULL);
   for (uint64_t i = 1; i <= COUNT; i++) {
      struct vprof_command_record command = {.opcode = 8, .gl_ns = i, .draws = 1};

      command = i == 50 ? odd : command;
      command.duration_ns = 100 * i;
      time_ns += i == 50 ? gap_ns : 0;
      stream.position = 10 * i;
      vprof_put_command(&stream, (vprof_host_time){time_ns}, command);
      time_ns += command.duration_ns;
   }
   decoder = vprof_decoder_for(stream.block, stream.size);
   assert_true(vprof_decode(&decoder, &record));
}

static void
assert_run_of(uint64_t count)
{
   uint64_t sum = count * (count + 1) / 2;

   assert_int_equal(record.time_ns, 1000);
   assert_int_equal(record.position, 10 * count);
   assert_int_equal(record.command.draws, count);
   assert_int_equal(record.command.gl_ns, sum);
   assert_int_equal(record.command.duration_ns, 100 * sum);

   assert_true(vprof_decode(&decoder, &record));
   assert_int_equal(record.position, 10 * (count + 1));
   assert_in_range(record.time_ns - 1000, 100 * sum, 100 * sum + 1);
}

TEST(commands_are_added_up_to_a_position_or_a_time)
{
   write_commands((struct vprof_command_record){0}, 0);
   vprof_run_add_commands(&decoder, &record, 200, UINT64_MAX);
   assert_run_of(19);

   write_commands((struct vprof_command_record){0}, 0);
   vprof_run_add_commands(&decoder, &record, UINT64_MAX, 1000 + 5500);
   assert_run_of(9);
}

TEST(a_command_that_differs_ends_the_run)
{
   static const struct {
      struct vprof_command_record command;
      uint64_t gap_ns;
   } cases[] = {
      {{.opcode = 7, .draws = 1}, 0},
      {{.opcode = 8, .draws = 1}, 1},
      {{.opcode = 8, .draws = 1, .compile_ns = 1}, 0},
      {{.opcode = 8, .draws = 1, .gl_ns = 5001}, 0},
      {{.opcode = 8, .draws = 1 << 14}, 0},
   };

   for (unsigned i = 0; i < sizeof(cases) / sizeof(cases[0]); i++) {
      write_commands(cases[i].command, cases[i].gap_ns);
      vprof_run_add_commands(&decoder, &record, UINT64_MAX, UINT64_MAX);
      assert_run_of(49);
   }
}

TEST(calls_end_where_the_last_does_and_before_one_that_waited)
{
   vprof_stream_init(&stream, VPROF_LANE_GUEST, NULL, NULL);
   for (uint64_t i = 1; i <= COUNT; i++) {
      stream.position = 10 * i;
      vprof_put_call(&stream, (vprof_guest_time){1000 * i},
                     (struct vprof_call_record){.function = 3,
                                                .duration_ns = 4 * i,
                                                .flags = i % 2 ? VPROF_CALL_LARGE : 0,
                                                .wait_ns = i == 50});
   }
   decoder = vprof_decoder_for(stream.block, stream.size);
   assert_true(vprof_decode(&decoder, &record));

   assert_int_equal(vprof_run_add_calls(&decoder, &record, UINT64_MAX), 48);
   assert_int_equal(record.position, 490);
   assert_int_equal(record.call.extra_draws, 48);
   assert_int_equal(record.call.duration_ns, 4 * 49 * 50 / 2);
   assert_int_equal(record.time_ns + record.call.duration_ns, 49000 + 4 * 49);

   assert_true(vprof_decode(&decoder, &record));
   assert_int_equal(vprof_run_add_calls(&decoder, &record, UINT64_MAX), 0);
   assert_int_equal(record.time_ns, 50000);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(commands_are_added_up_to_a_position_or_a_time),
      cmocka_unit_test(a_command_that_differs_ends_the_run),
      cmocka_unit_test(calls_end_where_the_last_does_and_before_one_that_waited),
   };

   return cmocka_run_group_tests(tests, NULL, NULL);
}

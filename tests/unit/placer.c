/* SPDX-License-Identifier: MIT */

/* The guest's own timestamps, made into a GPU's lane. */

#include "unit.h"

#include "common/format/vprof_decode.h"
#include "common/record/vprof_pass_placer.h"

#define MS VPROF_MS
/* What the GPU's clock reads when the guest's reads 0. */
#define EPOCH_NS (5000 * VPROF_S)

static struct vprof_stream stream;
static struct vprof_pass_placer placer;
static struct vprof_record sample, command; /* the last of each */

static bool
take(void *data, enum vprof_lane lane, const uint8_t *block, uint32_t size)
{
   struct vprof_decoder decoder = vprof_decoder_for(block, size);
   struct vprof_record record;

   (void)data;
   assert_int_equal(lane, VPROF_LANE_GPU);
   while (vprof_decode(&decoder, &record)) {
      if (record.type == VPROF_RECORD_SAMPLE)
         sample = record;
      else if (record.type == VPROF_RECORD_COMMAND)
         command = record;
   }
   return true;
}

static int
set_up(__attribute__((unused)) void **state)
{
   vprof_stream_init(&stream, VPROF_LANE_GPU, take, NULL);
   placer = (struct vprof_pass_placer){&stream, .has_host = true};
   vprof_pass_placer_bound(&placer, (vprof_guest_time){MS}, (vprof_gpu_time){EPOCH_NS + MS});
   return 0;
}

/* Its times are in milliseconds, and a begin of 0 is none. */
static struct vprof_stamped_pass
pass(uint64_t submit, uint64_t sent, uint64_t begin, uint64_t end, uint64_t seen)
{
   return (struct vprof_stamped_pass){
      .position = vprof_position(submit, 100),
      .work = VPROF_GPU_WORK_PLAIN,
      .sent = {sent * MS},
      .seen = {seen * MS},
      .begin = {begin ? EPOCH_NS + begin * MS : 0},
      .end = {EPOCH_NS + end * MS},
   };
}

static void
add(struct vprof_stamped_pass stamped)
{
   vprof_pass_placer_add(&placer, &stamped);
   vprof_stream_commit(&stream);
}

static void
assert_sample(uint64_t start, uint64_t length)
{
   assert_int_equal(sample.sample.status, VPROF_SAMPLE_VALID);
   assert_int_equal(sample.time_ns, start * MS);
   assert_int_equal(sample.sample.duration_ns, length * MS);
}

TEST(the_host_has_the_time_in_which_the_gpu_waits_for_what_was_sent)
{
   struct vprof_stamped_pass first = pass(1, 10, 17, 20, 40);

   first.before = VPROF_CAUSE_UPLOAD;
   add(first);
   assert_sample(17, 3);
   assert_int_equal(command.time_ns, 10 * MS);
   assert_int_equal(command.command.upload_ns, 7 * MS);
   add(pass(1, 10, 0, 29, 40));
   assert_sample(20, 9);
   add(pass(2, 12, 29, 31, 40));
   assert_sample(29, 2);
   assert_int_equal(command.command.duration_ns, 0);
}

TEST(only_a_long_time_to_issue_is_taken_out)
{
   struct vprof_stamped_pass stamped = pass(1, 10, 10, 20, 40);

   stamped.least_issue_ns = 4 * MS;
   stamped.issued.ns = EPOCH_NS + 13 * MS;
   add(stamped);
   assert_sample(10, 10);

   stamped.begin.ns = 0;
   stamped.issued.ns = EPOCH_NS + 28 * MS;
   stamped.end.ns = EPOCH_NS + 30 * MS;
   add(stamped);
   assert_sample(28, 2);
   assert_int_equal(command.command.duration_ns, 8 * MS);
}

TEST(a_clock_that_jumps_either_way_keeps_its_lengths)
{
   add(pass(1, 10, 9010, 9015, 15));
   assert_sample(10, 5);
   add(pass(2, 20, 30, 34, 90));
   assert_sample(20, 4);
}

TEST(what_cannot_be_true_is_rejected_and_moves_no_clock)
{
   struct vprof_stamped_pass zero = pass(1, 10, 0, 0, 20);

   zero.end.ns = 0;
   add(zero);
   assert_int_equal(sample.sample.status, VPROF_SAMPLE_ZERO);
   add(pass(2, 10, 18, 12, 20));
   assert_int_equal(sample.sample.status, VPROF_SAMPLE_BACKWARD);
   add(pass(3, 10, 11, 900, 20));
   assert_int_equal(sample.sample.status, VPROF_SAMPLE_IMPOSSIBLE);
   add(pass(3, 10, 0, 19, 20));
   assert_int_equal(sample.sample.status, VPROF_SAMPLE_UNFINISHED);
   add(pass(4, 30, 32, 35, 40));
   assert_sample(32, 3);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup(the_host_has_the_time_in_which_the_gpu_waits_for_what_was_sent,
                             set_up),
      cmocka_unit_test_setup(only_a_long_time_to_issue_is_taken_out, set_up),
      cmocka_unit_test_setup(a_clock_that_jumps_either_way_keeps_its_lengths, set_up),
      cmocka_unit_test_setup(what_cannot_be_true_is_rejected_and_moves_no_clock, set_up),
   };

   return cmocka_run_group_tests(tests, NULL, NULL);
}

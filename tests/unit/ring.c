/* SPDX-License-Identifier: MIT */

/* The ring, with the producer's view scattered as a VM's memory is. */

#include "unit.h"

#include <string.h>

#include "common/record/vprof_ring.h"

#define CAPACITY 65536
#define SIZE     (VPROF_RING_HEADER_SIZE + CAPACITY)
#define GUARD    0xa5

static _Alignas(8) uint8_t memory[SIZE + 1];
static const struct iovec whole = {memory, SIZE};
static const struct iovec pieces[] = {
   {memory, 200}, {memory + 200, 0}, {memory + 200, 5001}, {memory + 5201, SIZE - 5201}};
static struct vprof_ring producer, consumer;
static uint8_t block[CAPACITY];

static int
start(__attribute__((unused)) void **state)
{
   memset(memory, GUARD, sizeof(memory));
   assert_true(vprof_ring_init(&producer, pieces, 4) && vprof_ring_init(&consumer, &whole, 1));
   vprof_ring_reset(&consumer);
   return 0;
}

TEST(blocks_arrive_whole_across_pieces_and_wraps)
{
   /* So that the indices overflow on the way. */
   uint32_t head = UINT32_MAX - 100000, tail = head;
   uint8_t out[3000];

   vprof_ring_release(&consumer, tail);
   for (unsigned i = 0; i < 500; i++) {
      struct vprof_ring_block found;
      uint32_t size = 1 + i * 37 % (unsigned)sizeof(out);

      for (unsigned j = 0; j < size; j++)
         block[j] = (uint8_t)(i + j);
      assert_true(vprof_ring_push(&producer, &head, VPROF_LANE_GPU, block, size));
      assert_true(vprof_ring_next(&consumer, &tail, vprof_ring_head(&consumer, tail), &found));
      assert_true(found.lane == VPROF_LANE_GPU && found.size == size);
      vprof_ring_copy(&consumer, &found, out);
      assert_memory_equal(out, block, size);
      vprof_ring_release(&consumer, tail);
   }
   assert_int_equal(memory[SIZE], GUARD);
}

TEST(a_full_ring_refuses)
{
   uint32_t head = 0;

   assert_true(vprof_ring_push(&producer, &head, VPROF_LANE_HOST, block, CAPACITY - 10));
   assert_false(vprof_ring_push(&producer, &head, VPROF_LANE_HOST, block, 3));
   assert_true(vprof_ring_push(&producer, &head, VPROF_LANE_HOST, block, 2));
}

TEST(a_lying_consumer_cannot_move_a_write_outside)
{
   uint32_t head = 0;

   for (uint32_t i = 0; i < 2000; i++) {
      vprof_ring_release(&consumer, i % 2 ? head : i * UINT32_C(2654435761));
      vprof_ring_push(&producer, &head, VPROF_LANE_HOST, block, 4001);
   }
   assert_true(head > CAPACITY);
   assert_int_equal(memory[SIZE], GUARD);
}

TEST(a_lying_producer_cannot_move_a_read_outside)
{
   struct vprof_ring_block found;
   uint32_t index = 0;

   assert_false(vprof_ring_next(&consumer, &index, CAPACITY, &found));
   memset(memory, 0x7f, 4);
   assert_int_equal(vprof_ring_head(&consumer, 0), 0);
}

TEST(unfit_memory_is_no_ring)
{
   struct vprof_ring ring;

   assert_false(vprof_ring_init(&ring, NULL, 0));
   assert_false(vprof_ring_init(&ring, &(struct iovec){memory, SIZE - 1}, 1));
   assert_false(vprof_ring_init(&ring, &(struct iovec){memory + 1, SIZE}, 1));
   assert_false(vprof_ring_init(&ring, (struct iovec[]){{memory, 8}, {memory, SIZE}}, 2));
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup(blocks_arrive_whole_across_pieces_and_wraps, start),
      cmocka_unit_test_setup(a_full_ring_refuses, start),
      cmocka_unit_test_setup(a_lying_consumer_cannot_move_a_write_outside, start),
      cmocka_unit_test_setup(a_lying_producer_cannot_move_a_read_outside, start),
      cmocka_unit_test(unfit_memory_is_no_ring),
   };

   return cmocka_run_group_tests(tests, NULL, NULL);
}

/* SPDX-License-Identifier: MIT */

/* Encoding and decoding: records, tags and chunk headers. */

#include "unit.h"

#include "common/format/vprof_container.h"
#include "common/format/vprof_decode.h"
#include "common/format/vprof_tag.h"
#include "common/record/vprof_stream.h"

static struct vprof_stream stream;
static uint8_t sunk[1 << 20];
static size_t sunk_size;
static bool refusing;

static bool
sink(void *data, enum vprof_lane lane, const uint8_t *block, uint32_t size)
{
   (void)data;
   (void)lane;
   if (refusing)
      return false;
   memcpy(sunk + sunk_size, block, size);
   sunk_size += size;
   return true;
}

static int
start(__attribute__((unused)) void **state)
{
   sunk_size = 0;
   refusing = false;
   vprof_stream_init(&stream, VPROF_LANE_GUEST, sink, NULL);
   return 0;
}

static uint64_t
scrambled(uint64_t i)
{
   return i * UINT64_C(0x9e3779b97f4a7c15) >> i % 64;
}

TEST(any_values_survive_across_blocks)
{
   struct vprof_record record = {0};

   for (uint64_t i = 0; i < 10000; i++) {
      stream.position = scrambled(i + 1);
      vprof_put_call(&stream, (vprof_guest_time){scrambled(i)},
                     (struct vprof_call_record){.function = i, .bytes = scrambled(i + 2)});
   }
   vprof_stream_commit(&stream);
   assert_true(sunk_size > 2 * VPROF_BLOCK_MAX);

   struct vprof_decoder decoder = vprof_decoder_for(sunk, sunk_size);
   for (uint64_t i = 0; i < 10000; i++) {
      assert_true(vprof_decode(&decoder, &record));
      assert_int_equal(record.time_ns, scrambled(i));
      assert_int_equal(record.position, scrambled(i + 1));
      assert_int_equal(record.call.function, i);
      assert_int_equal(record.call.bytes, scrambled(i + 2));
      assert_int_equal(record.call.extra_draws, 0);
   }
   assert_false(vprof_decode(&decoder, &record));
   assert_false(decoder.malformed);
}

TEST(refused_blocks_are_counted_in_the_next)
{
   struct vprof_record record = {0};

   refusing = true;
   for (unsigned i = 0; i < 7; i++) {
      stream.position = i;
      vprof_note_group(&stream, (struct vprof_group_record){i});
      if (i % 3 == 0)
         vprof_stream_commit(&stream);
   }
   assert_true(stream.lost_context);
   refusing = false;
   vprof_stream_commit(&stream);

   struct vprof_decoder decoder = vprof_decoder_for(sunk, sunk_size);
   assert_true(vprof_decode(&decoder, &record));
   assert_int_equal(record.type, VPROF_RECORD_DROPPED);
   assert_int_equal(record.dropped.records, 7);
   assert_int_equal(record.position, 6);
   assert_false(vprof_decode(&decoder, &record));
}

TEST(a_later_versions_records_and_fields_are_skipped)
{
   uint64_t fields[VPROF_MAX_FIELDS + 1] = {5, [VPROF_MAX_FIELDS] = 9};
   struct vprof_record record = {0};

   vprof_stream_put_text(&stream, (enum vprof_record_type)200, fields, 1, "new", 3);
   vprof_stream_put(&stream, VPROF_RECORD_GROUP, 0, fields, VPROF_MAX_FIELDS + 1);
   vprof_note_stack(&stream, (struct vprof_stack_record){3});
   vprof_stream_commit(&stream);

   struct vprof_decoder decoder = vprof_decoder_for(sunk, sunk_size);
   assert_true(vprof_decode(&decoder, &record) && record.type == 200 && record.text_length == 3);
   assert_true(vprof_decode(&decoder, &record) && record.group.path == 5);
   assert_true(vprof_decode(&decoder, &record) && record.stack.frames == 3);
}

TEST(a_record_cut_anywhere_is_malformed)
{
   struct vprof_record record;

   vprof_stream_info(&stream, "key", "%s", "value");
   vprof_stream_commit(&stream);
   for (size_t size = 2; size < sunk_size; size++) {
      struct vprof_decoder decoder = vprof_decoder_for(sunk, size);
      assert_false(vprof_decode(&decoder, &record));
      assert_true(decoder.malformed);
   }
}

TEST(a_tag_is_taken_only_when_well_formed)
{
   struct vprof_tag in = {VPROF_TAG_PING,  UINT64_C(0x1122334455667788), 3,    4,     5, 6,
                          VPROF_LEVEL_ALL, VPROF_TIMING_SERIAL,          true, 0x4155},
                    out;
   uint32_t dwords[VPROF_TAG_DWORDS + 1] = {0};

   vprof_tag_encode(&in, dwords);
   assert_true(vprof_tag_decode(&out, dwords, VPROF_TAG_DWORDS + 1));
   assert_true(out.kind == in.kind && out.stream == in.stream && out.sub_context == 3 &&
               out.number == 4 && out.frame == 5 && out.ring == 6 && out.level == in.level &&
               out.timing == in.timing && out.counters && out.stubs == 0x4155);
   assert_false(vprof_tag_decode(&out, dwords, VPROF_TAG_DWORDS - 1));

   static const struct {
      unsigned index;
      uint32_t added;
   } flaws[] = {{0, 1}, {1, 1}, {1, 3 << 16}, {8, 1}, {8, 1 << 8}};
   for (unsigned i = 0; i < sizeof(flaws) / sizeof(flaws[0]); i++) {
      vprof_tag_encode(&in, dwords);
      dwords[flaws[i].index] += flaws[i].added;
      assert_false(vprof_tag_decode(&out, dwords, VPROF_TAG_DWORDS));
   }
}

TEST(the_checksum_is_fletcher_64)
{
   assert_int_equal(vprof_checksum((const uint8_t *)"abcde", 5), UINT64_C(0xc8c6c527646362c6));
   assert_int_equal(vprof_checksum((const uint8_t *)"abcdefgh", 8), UINT64_C(0x312e2b28cccac8c6));

   /* The sums must not overflow on the worst input. */
   memset(sunk, 0xff, sizeof(sunk));
   assert_int_equal(vprof_checksum(sunk, sizeof(sunk)), 0);
}

TEST(any_flipped_bit_in_a_chunk_header_is_noticed)
{
   struct vprof_chunk chunk = {.stream = 77, .size = 1000, .unpacked_size = 1000, .lane = 1};
   uint8_t header[VPROF_CHUNK_HEADER_SIZE];

   vprof_chunk_encode(&chunk, header);
   for (unsigned bit = 0; bit < 8 * sizeof(header); bit++) {
      header[bit / 8] ^= 1u << bit % 8;
      assert_false(vprof_chunk_decode(&chunk, header));
      header[bit / 8] ^= 1u << bit % 8;
   }
   assert_true(vprof_chunk_decode(&chunk, header));

   chunk.unpacked_size = VPROF_CHUNK_MAX + 1;
   vprof_chunk_encode(&chunk, header);
   assert_false(vprof_chunk_decode(&chunk, header));
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup(any_values_survive_across_blocks, start),
      cmocka_unit_test_setup(refused_blocks_are_counted_in_the_next, start),
      cmocka_unit_test_setup(a_later_versions_records_and_fields_are_skipped, start),
      cmocka_unit_test_setup(a_record_cut_anywhere_is_malformed, start),
      cmocka_unit_test(a_tag_is_taken_only_when_well_formed),
      cmocka_unit_test(the_checksum_is_fletcher_64),
      cmocka_unit_test(any_flipped_bit_in_a_chunk_header_is_noticed),
   };

   return cmocka_run_group_tests(tests, NULL, NULL);
}

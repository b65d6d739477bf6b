/* SPDX-License-Identifier: MIT */

/* Where frames are found to end, for written-down programs. */

#include "unit.h"

#include "common/record/vprof_boundary.h"

/* d draws, s swaps, f flushes, w finishes and r reads back. Returns the frames that stand. */
static unsigned
count_frames(const char *start, const char *frame, unsigned frames, const char *end)
{
   struct vprof_boundary_finder finder = {0};
   unsigned count = 0, work = 0;

   for (unsigned i = 0; i < frames + 2; i++) {
      for (const char *call = !i ? start : i <= frames ? frame : end; *call; call++) {
         enum vprof_frame_on event = *call == 's'   ? VPROF_FRAME_ON_SWAP
                                     : *call == 'f' ? VPROF_FRAME_ON_FLUSH
                                     : *call == 'w' ? VPROF_FRAME_ON_FINISH
                                                    : VPROF_FRAME_ON_READBACK;
         enum vprof_boundary found =
            *call == 'd' ? VPROF_BOUNDARY_NONE : vprof_boundary_find(&finder, event, work);

         work += *call == 'd';
         count = found == VPROF_BOUNDARY_FIRST_FRAME ? 1 : count + (found == VPROF_BOUNDARY_FRAME);
      }
   }
   return count;
}

TEST(each_kind_ends_frames)
{
   assert_int_equal(count_frames("", "ds", 100, ""), 100);
   assert_int_equal(count_frames("", "df", 100, ""), 100);
   assert_int_equal(count_frames("", "dw", 100, ""), 100);
   assert_int_equal(count_frames("", "dr", 100, ""), 100);
}

TEST(a_swap_settles_it)
{
   assert_int_equal(count_frames("dwdfdr", "dfdwdrs", 100, "dw"), 100);
}

TEST(calls_with_no_drawing_between_end_one_frame)
{
   assert_int_equal(count_frames("wfr", "dfwrr", 100, "w"), 100);
}

TEST(waits_take_over_from_several_flushes)
{
   /* The first two are the start-up. */
   assert_int_equal(count_frames("", "dfdfdfr", 100, ""), 99);
   assert_int_equal(count_frames("", "dfdfdr", 100, ""), 99);
}

TEST(a_rare_wait_does_not)
{
   assert_int_equal(count_frames("dw", "df", 100, "r"), 101);
}

TEST(flushes_come_back_when_the_waits_stop)
{
   assert_in_range(count_frames("dfdfwdfdfw", "df", 1000, ""), 900, 1000);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_kind_ends_frames),
      cmocka_unit_test(a_swap_settles_it),
      cmocka_unit_test(calls_with_no_drawing_between_end_one_frame),
      cmocka_unit_test(waits_take_over_from_several_flushes),
      cmocka_unit_test(a_rare_wait_does_not),
      cmocka_unit_test(flushes_come_back_when_the_waits_stop),
   };

   return cmocka_run_group_tests(tests, NULL, NULL);
}

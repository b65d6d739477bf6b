/* SPDX-License-Identifier: MIT */

#include "rule.h"

const struct vprof_rule_page vprof_page_debug_flags = {
   .why = "No word of VIRGL_DEBUG makes a program faster. `sync` waits after each submit, "
          "`shader_sync` after each link, `xfer` for each transfer, and `nocoherent` turns "
          "persistent maps off.",
   .fix = "Unset VIRGL_DEBUG in the guest.",
};

void
vprof_check_debug_flags(struct vprof_check *check)
{
   static const char *const words[] = {
#define X(name, word) word,
      VPROF_DEBUG_FLAGS(X) NULL,
#undef X
   };
   uint64_t flags = vprof_side_number(&check->context->guest, "virgl_debug");

   if (flags && flags != VPROF_NONE)
      vprof_found(
         check, vprof_sentence("VIRGL_DEBUG has %s.", vprof_word_list(words, (uint32_t)flags).text),
         NULL);
}

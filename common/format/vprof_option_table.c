/* SPDX-License-Identifier: MIT */

#include "vprof_option_table.h"

#include <string.h>

#include "common/base/vprof_value.h"
#include "vprof_contents.h"
#include "vprof_stubs.h"

static const char *const allow_words[] = {"times", "stubs", "serial", "others", "samples", NULL};

/* A prime, so as not to keep step with frames. */
#define DEFAULT_HZ 499
#define MAX_HZ     10000

static bool
parse_rate(const char *text, uint64_t *hz)
{
   *hz = 0;
   return !strcmp(text, "off") || (vprof_parse_count(text, hz) && *hz >= 1 && *hz <= MAX_HZ);
}

/* clang-format off */
#define OPTION(id, takes, ...) [VPROF_OPTION_##id] = {.kind = VPROF_TAKES_##takes, __VA_ARGS__}
/* One that is a flag, a variable and a key alike. */
#define SHARED(id, takes, word, ...) \
   OPTION(id, takes, .name = word, .key = word, .variable = "VIRGLPROF_" #id, __VA_ARGS__)

const struct vprof_option vprof_options[VPROF_OPTION_COUNT] = {
   OPTION(OUTPUT, TEXT, .variable = "VIRGLPROF_OUTPUT", .key = "path"),
   SHARED(RECORD, WORD, "record", .words = vprof_level_words, .fallback = VPROF_LEVEL_CALLS,
          .placeholder = "LEVEL",
          .help = "%s: all has state calls too, and off waits for 'ctl start'"),
   SHARED(GPU_TIMING, WORD, "gpu-timing", .words = vprof_timing_words,
          .fallback = VPROF_TIMING_AUTO, .placeholder = "MODE", .help = "%s"),
   SHARED(COUNTERS, FLAG, "counters",
          .help = "Also count vertices, primitives and pixels on the host"),
   SHARED(FRAMES, FRAMES, "frames", .placeholder = "FIRST-LAST", .help = "Only these frames"),
   OPTION(FRAME_COUNT, NUMBER, .key = "count"),
   SHARED(FRAME_ON, WORD, "frame-on", .words = vprof_frame_on_words,
          .fallback = VPROF_FRAME_ON_AUTO, .placeholder = "EVENT", .help = "End frames at %s"),
   SHARED(KEEP_SLOWER_THAN, NUMBER, "keep-slower-than", .parse = vprof_parse_milliseconds,
          .expected = "milliseconds above 0, such as 50 or 16.7", .placeholder = "MS",
          .help = "Keep calls only for slower frames, and 3 on each side"),
   SHARED(CONTENTS, WORDS, "contents", .words = vprof_content_words, .placeholder = "LIST",
          .help = "Also capture %s"),
   OPTION(STUB, WORDS, .name = "stub", .key = "stubs", .variable = "VIRGLPROF_STUB",
          .words = vprof_stub_words, .placeholder = "LIST", .help = "Switch off %s"),
   SHARED(ONLY_PROGRAM, NUMBER, "only-program", .fallback = VPROF_EVERY_PROGRAM,
          .placeholder = "N", .help = "Stub only the draws of this GL program"),
   OPTION(STUB_ON_HOST, FLAG, .variable = "VIRGLPROF_STUB_ON_HOST"),
   OPTION(EXPERIMENT, TEXT, .variable = "VIRGLPROF_EXPERIMENT"),
   /* It is on unless given. A mistyped value turns it off, as was most likely meant. */
   OPTION(CONTROL, FLAG, .variable = "VIRGLPROF_CONTROL"),
   OPTION(CONTEXT, NUMBER, .name = "context", .key = "context", .fallback = VPROF_NONE,
          .placeholder = "N", .help = "This context, not the busiest"),
   OPTION(LEASE, NUMBER, .key = "lease"),
   OPTION(PATIENCE, NUMBER, .key = "patience", .fallback = VPROF_PATIENCE_MS),
   OPTION(SAMPLE, NUMBER, .name = "sample", .variable = "VIRGLPROF_SAMPLE", .parse = parse_rate,
          .fallback = DEFAULT_HZ, .expected = "a rate from 1 to 10000, or off",
          .placeholder = "HZ|off", .help = "Sample the CPU this often (default: 499)"),
   OPTION(SAMPLE_FILTERS, NUMBER, .variable = "VIRGLPROF_SAMPLE_FILTERS"),

   OPTION(HOST, FLAG, .variable = "VIRGLPROF_HOST"),
   /* The default tells a guest nothing of its neighbours, and does not hold them up. */
   OPTION(HOST_ALLOW, WORDS, .variable = "VIRGLPROF_HOST_ALLOW", .words = allow_words,
          .fallback = VPROF_ALLOW_TIMES | VPROF_ALLOW_STUBS),
   OPTION(HOST_OUTPUT, TEXT, .variable = "VIRGLPROF_HOST_OUTPUT"),
   OPTION(HOST_RUN, TEXT, .variable = "VIRGLPROF_HOST_RUN"),
   OPTION(HOST_CONTROL, FLAG, .name = "control", .variable = "VIRGLPROF_HOST_CONTROL",
          .help = "Let 'list', 'ctl' and 'top' reach the guest's contexts"),
   OPTION(HOST_IDLE, NUMBER, .variable = "VIRGLPROF_HOST_IDLE", .fallback = 1),
   OPTION(HOST_GPU_TIMING, WORD, .name = "gpu-timing", .variable = "VIRGLPROF_HOST_GPU_TIMING",
          .words = vprof_timing_words, .fallback = VPROF_TIMING_AUTO, .placeholder = "MODE",
          .help = "%s, unless a guest asks for another"),
   OPTION(HOST_COUNTERS, FLAG, .name = "counters", .variable = "VIRGLPROF_HOST_COUNTERS",
          .help = "Also count vertices, primitives and pixels"),
   OPTION(HOST_STUB, WORDS, .name = "stub", .variable = "VIRGLPROF_HOST_STUB",
          .words = vprof_stub_words, .refused = ~VPROF_HOST_STUBS,
          .refusal = "only a guest can stub", .placeholder = "LIST", .help = "Switch off %s"),
   OPTION(HOST_MAX_MIB, NUMBER, .variable = "VIRGLPROF_HOST_MAX_MIB", .fallback = 4096),
};
/* clang-format on */

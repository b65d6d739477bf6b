/* SPDX-License-Identifier: MIT */

#include "compare_words.h"

#include <math.h>

#include "phrases.h"
#include "util/intern.h"

/* Frames that are within this factor of one another for sure are the same. */
#define SAME 1.05

static bool
is_virgl(const struct vprof_variant *variant)
{
   return g_str_has_prefix(variant->drawn_on.renderer, "virgl");
}

char *
vprof_variant_description(const struct vprof_variant *variant)
{
   const char *transport =
      variant->context ? vprof_side_info(&variant->context->guest, "transport") : NULL;
   const char *what = variant->workload.plan.local ? "The system's own GL"
                      : is_virgl(variant)          ? "VirGL"
                                                   : "virglprof's Mesa, without VirGL";
   bool over = transport && is_virgl(variant);

   return g_strconcat(what, over ? " over " : "", over ? transport : "",
                      variant->settings ? ", with " : NULL, variant->settings, NULL);
}

/* For the middle of a sentence. */
static const char *
subject(const struct vprof_variant *variant)
{
   const char *renderer = variant->drawn_on.renderer;
   g_autofree char *text =
      variant->settings ? g_strdup_printf("with '%s'", variant->settings)
      : variant->workload.plan.local
         ? g_strdup_printf("on the local %.*s", (int)strcspn(renderer, "("), renderer)
         : g_strdup("on VirGL");

   return vprof_intern_string(g_strchomp(text));
}

static const char *
base_subject(const struct vprof_schedule *schedule)
{
   const struct vprof_variant *base = &schedule->variants[VPROF_BASE];

   return !base->settings && !base->workload.plan.local &&
                !schedule->variants[VPROF_WITH].workload.plan.local
             ? "without"
             : subject(base);
}

static void
judge(struct vprof_compare_words *words, const struct vprof_schedule *schedule)
{
   const struct vprof_outcome *outcome = &schedule->outcome;
   const uint64_t *period_ns = outcome->period_ns;
   const char *with = subject(&schedule->variants[VPROF_WITH]), *base = base_subject(schedule);
   struct vprof_estimate ratio = outcome->ratio;
   g_autofree char *times =
      g_strdup_printf("%s a frame against %s", DURATION((uint64_t)outcome->frame_ns[VPROF_WITH]),
                      DURATION((uint64_t)outcome->frame_ns[VPROF_BASE]));

   words->verdict = "inconclusive";
   if (isnan(ratio.low)) {
      words->sentence =
         g_strdup_printf("Only %u of the %d rounds needed were run, so the noise is not known: %s.",
                         schedule->rounds->len, VPROF_MIN_ROUNDS, times);
   } else if (period_ns[VPROF_BASE] && period_ns[VPROF_WITH] &&
              fabs(log(ratio.value)) < log(SAME)) {
      words->verdict = "capped";
      words->sentence = g_strdup_printf(
         "Vsync or a limiter holds both to %s fps, so frame times cannot say which is faster.",
         vprof_text_fps(period_ns[VPROF_BASE]).text);
      words->advice = g_strdup("Turn it off in the program, and compare again.");
   } else if (ratio.low > 1 || ratio.high < 1) {
      bool slower = ratio.low > 1;
      const char *bound = period_ns[slower ? VPROF_BASE : VPROF_WITH] ? "at least " : "";

      words->verdict = slower ? "slower" : "faster";
      words->sentence =
         slower
            ? g_strdup_printf("It is slower %s: frames take %s%.2f times as long as %s (%.2f to "
                              "%.2f), %s.",
                              with, bound, ratio.value, base, ratio.low, ratio.high, times)
            : g_strdup_printf("It is faster %s: %s%.2f times as fast as %s (%.2f to %.2f), %s.",
                              with, bound, 1 / ratio.value, base, 1 / ratio.high, 1 / ratio.low,
                              times);
   } else if (ratio.low > 1 / SAME && ratio.high < SAME) {
      words->verdict = "same";
      words->sentence = g_strdup_printf("It is as fast %s as %s, to within %.0f%%: %s.", with, base,
                                        ceil(100 * (fmax(ratio.high, 1 / ratio.low) - 1)), times);
   } else {
      words->sentence = g_strdup_printf(
         "The noise hides any difference: %s, frames take %.2f to %.2f times as long as %s.", with,
         ratio.low, ratio.high, base);
      words->advice = g_strdup("Give more --rounds, or compare on a quieter machine.");
   }
}

/* The part that does most to make the slower variant so. */
static char *
advise(const struct vprof_schedule *schedule)
{
   const struct vprof_outcome *outcome = &schedule->outcome;
   unsigned slower = outcome->ratio.value > 1 ? VPROF_WITH : VPROF_BASE;

   for (const struct vprof_part_change *change = outcome->parts;
        change < outcome->parts + outcome->part_count; change++) {
      struct vprof_estimate more = change->difference_ns;

      if (change->ns[slower] <= change->ns[!slower])
         continue;
      if (!(more.low > 0 || more.high < 0))
         break;
      return g_strdup_printf(
         "The largest part of the difference, %s a frame, is %s.%s",
         DURATION((uint64_t)fabs(more.value)), vprof_time_parts[change->part].meaning,
         is_virgl(&schedule->variants[slower]) ? " 'virglprof run' says what to mend." : "");
   }
   return NULL;
}

static void
note_frames(GPtrArray *notes, const struct vprof_schedule *schedule)
{
   const struct vprof_variant *base = &schedule->variants[VPROF_BASE];

   if (!isnan(schedule->outcome.shared_ratio))
      vprof_note(notes,
                 "Its frames change as it runs, and one variant got further. Over the same frame "
                 "numbers the ratio is %.2f, and the interval holds both. If it counts frames and "
                 "not time, give --frames.",
                 schedule->outcome.shared_ratio);
   if (schedule->stopped && schedule->frames.last == VPROF_ALL_FRAMES.last)
      vprof_note(notes,
                 base->first_frame
                    ? "Each run was stopped after %s of frames. --whole lets it end by itself."
                    : "Its pace was never even for %s, so loading may be among the timed frames. "
                      "--frames chooses them.",
                 DURATION(schedule->duration_ns));
   if (schedule->frame_on != VPROF_FRAME_ON_SWAP)
      vprof_note(notes, "Frames end at each %s.", vprof_frame_on_words[schedule->frame_on]);
   if (schedule->waits)
      vprof_note(notes, "Each frame was made to wait for the GPU, as the program does not.");
}

static void
note_variant(GPtrArray *notes, const struct vprof_variant *variant,
             const struct vprof_variant *other)
{
   const char *host =
      variant->context ? vprof_side_info(&variant->context->host, "renderer") : NULL;

   if (!variant->workload.plan.local && variant->workload.plan.transport != VPROF_TRANSPORT_NONE &&
       !variant->context)
      vprof_note(notes, "'%s' could not be recorded, so its time is divided no further.",
                 variant->name);
   if (!other->workload.plan.local || !variant->context)
      return;
   if (vprof_side_info(&variant->context->guest, "emulated"))
      vprof_note(notes, "The guest's CPU is emulated, which slows its own renderer far more than "
                        "VirGL. With KVM the ratio would be quite another.");
   if (host && !variant->context->has_device && strcmp(host, other->drawn_on.renderer) != 0)
      vprof_note(notes,
                 "The two do not end in the same GL: the host has %s, and the local run had %s. So "
                 "the difference is not VirGL's alone.",
                 host, other->drawn_on.renderer);
   else if (host && (strstr(host, "llvmpipe") || strstr(host, "softpipe")))
      vprof_note(notes, "The host renders in software too, so VirGL has no GPU to offer here.");
}

void
vprof_compare_words_init(struct vprof_compare_words *words, const struct vprof_schedule *schedule)
{
   const struct vprof_variant *variants = schedule->variants;
   const int32_t *base = variants[VPROF_BASE].drawn_on.viewport,
                 *with = variants[VPROF_WITH].drawn_on.viewport;

   *words = (struct vprof_compare_words){.notes = g_ptr_array_new_with_free_func(g_free)};
   judge(words, schedule);
   if (!strcmp(words->verdict, "slower") || !strcmp(words->verdict, "faster"))
      words->advice = advise(schedule);

   if (base[2] != with[2] || base[3] != with[3])
      vprof_note(words->notes, "The two draw at different sizes: %dx%d and %dx%d.", base[2],
                 base[3], with[2], with[3]);
   for (unsigned i = 0; i < VPROF_VARIANTS; i++) {
      if (schedule->outcome.period_ns[i] && strcmp(words->verdict, "capped") != 0)
         vprof_note(words->notes, "Vsync or a limiter holds '%s' to %s fps.", variants[i].name,
                    vprof_text_fps(schedule->outcome.period_ns[i]).text);
      note_variant(words->notes, &variants[i], &variants[!i]);
   }
   note_frames(words->notes, schedule);
}

void
vprof_compare_words_finish(struct vprof_compare_words *words)
{
   g_free(words->sentence);
   g_free(words->advice);
   g_ptr_array_unref(words->notes);
}

/* SPDX-License-Identifier: MIT */

#include "diff_words.h"

#include "phrases.h"

/* Of the largest share's change, and of a count, and of a processor's speed. */
#define NOTABLE_SHARE    0.1
#define NOTABLE_WORK     0.02
#define NOTABLE_SLOWNESS 0.03
#define MAX_WHOLE        1e18

const char *const vprof_basis_words[VPROF_BASIS_COUNT] = {
   NULL, "scatter", "noise", "machine", "ending", "frame-time", "cpu-time", "counts", "limit",
};

static uint64_t
whole(double value)
{
   return (uint64_t)llround(CLAMP(value, 0, MAX_WHOLE));
}

char *
vprof_diff_failure(const struct vprof_comparison *comparison, enum vprof_age age)
{
   const struct vprof_profile *profile = comparison->runs[age].profile;
   g_autofree char *sentence =
      vprof_ending_sentence(profile, vprof_runs_worst(&comparison->runs[age]));

   return sentence ? g_strdup_printf("In the %s: %s", age == VPROF_OLD ? "old" : "new", sentence)
                   : NULL;
}

static const char *
noise_of(const struct vprof_judgement *judgement)
{
   if (judgement->frame.low_ns == VPROF_SIGNED_NONE)
      return "One run of each cannot tell that from the noise between runs; 'run --repeat 5' can.";
   if (judgement->frame.significant == VPROF_NONE)
      return "The machine was busier or slower on that side, which may be all there is to it.";
   return judgement->frame.significant ? "That is beyond the noise between runs."
                                       : "That is within the noise between runs.";
}

char *
vprof_diff_headline(const struct vprof_judgement *judgement)
{
   const struct vprof_change *frame = &judgement->frame;

   if (!frame->metric)
      return NULL;
   if (!frame->difference_ns)
      return g_strdup_printf("The mean frame takes %s in both.", DURATION(frame->new_ns));
   return g_strdup_printf("The mean frame is %.1f%% %s: from %s to %s. %s",
                          100 * fabs(frame->ratio - 1), frame->ratio > 1 ? "longer" : "shorter",
                          DURATION(frame->old_ns), DURATION(frame->new_ns), noise_of(judgement));
}

static char *
describe_work(const struct vprof_comparison *comparison, enum vprof_metric work)
{
   g_autofree char *name = g_strdelimit(g_strdup(vprof_metric_infos[work].key), "_", ' ');
   struct vprof_short_text texts[VPROF_AGES];

   for (enum vprof_age age = 0; age < VPROF_AGES; age++) {
      double mean = comparison->runs[age].means.work[work];

      texts[age] = g_str_has_suffix(name, "bytes") ? vprof_text_bytes(whole(mean))
                                                   : vprof_text_rate(whole(100 * mean), 100);
   }
   if (!strcmp(texts[VPROF_OLD].text, texts[VPROF_NEW].text))
      return g_strdup_printf("%s from %.2f to %.2f", name,
                             comparison->runs[VPROF_OLD].means.work[work],
                             comparison->runs[VPROF_NEW].means.work[work]);
   return g_strdup_printf("%s from %s to %s", name, texts[VPROF_OLD].text, texts[VPROF_NEW].text);
}

char *
vprof_diff_verdict(const struct vprof_comparison *comparison,
                   const struct vprof_judgement *judgement)
{
   static const char *const parts[VPROF_NEED_COUNT] = {"the guest's CPU time",
                                                       "the host's CPU time", "sleep", "GPU time"};
   const double *cpu_ns = judgement->cpu_ns;
   const char *caveat =
      judgement->repeated ? "" : ". That rests on a single run, which may be slow by chance";
   g_autofree char *above = g_strdup_printf("the mean frame is %.1f%% longer, which is above %g%%",
                                            100 * (judgement->frame.ratio - 1), judgement->percent);
   g_autofree char *work =
      judgement->basis == VPROF_BASIS_COUNTS ? describe_work(comparison, judgement->grown) : NULL;

   switch (judgement->basis) {
   case VPROF_BASIS_SCATTER:
      return g_strdup_printf("Passes: %s but within the scatter of the frames themselves, as one "
                             "hitch is. Record with --repeat 5 to be sure.",
                             above);
   case VPROF_BASIS_NOISE:
      return g_strdup_printf("Passes: %s but within the noise between runs. More runs would tell.",
                             above);
   case VPROF_BASIS_MACHINE:
      return g_strdup_printf("Passes: %s, but a busier or slower machine can explain that, and a "
                             "frame's CPU time does not bear it out. Run both again to be sure.",
                             above);
   case VPROF_BASIS_ENDING:
      return g_strdup("Fails: a run crashed, lost its host, or ended as the old ones did not.");
   case VPROF_BASIS_FRAME_TIME:
      return g_strdup_printf("Fails: %s%s.", above, caveat);
   case VPROF_BASIS_CPU_TIME:
      return g_strdup_printf("Fails: with other work taken out, a frame needs %.1f%% more, which "
                             "is above %g%%. Most of that is %s%s.",
                             100 * (cpu_ns[VPROF_NEW] / cpu_ns[VPROF_OLD] - 1), judgement->percent,
                             parts[judgement->part], caveat);
   case VPROF_BASIS_COUNTS:
      return g_strdup_printf(
         "Fails: %s, and the machine is not all that changed: a frame has %s%s.", above, work,
         caveat);
   default:
      return NULL;
   }
}

/* Two means that differ by a few percent must not read the same. */
static struct vprof_short_text
figure_text(const struct vprof_gate *gate, double value)
{
   struct vprof_short_text out;

   if (gate->figure == VPROF_FIGURE_P99)
      return vprof_text_duration(whole(value));
   if (value >= 1000)
      return vprof_text_count(whole(value));
   snprintf(out.text, sizeof(out.text), value < 1 ? "%.2g" : "%g",
            value < 1 ? value : round(100 * value) / 100);
   return out;
}

static char *
describe_growth(const struct vprof_gate *gate)
{
   static const char *const spans[] = {"", " a run", " a frame"};
   GString *text = g_string_new(NULL);

   g_string_printf(text, "%s went from %s to %s%s", vprof_gate_name(gate),
                   figure_text(gate, gate->means[VPROF_OLD]).text,
                   figure_text(gate, gate->means[VPROF_NEW]).text, spans[gate->figure]);
   if (gate->expected > 0)
      g_string_append_printf(text, ", %.1f%% more%s",
                             100 * (gate->means[VPROF_NEW] / gate->expected - 1),
                             gate->expected == gate->means[VPROF_OLD] ? "" : " for its length");
   g_string_append_printf(text, ", which is above %g%%", gate->percent);
   return g_string_free(text, false);
}

char *
vprof_gate_verdict(const struct vprof_gate *gate, const struct vprof_judgement *judgement)
{
   static const char *const reasons[] = {
      [VPROF_BASIS_SCATTER] =
         " but within the scatter of the frames themselves. Record with --repeat 5 to be sure",
      [VPROF_BASIS_NOISE] = " but within the noise between runs",
      [VPROF_BASIS_MACHINE] = ", but a busier or slower machine can explain that, and those "
                              "frames' CPU time does not bear it out. Run both again to be sure",
   };

   if (gate->basis == VPROF_BASIS_NONE)
      return NULL;

   g_autofree char *growth = describe_growth(gate);
   if (gate->basis != VPROF_BASIS_GATE)
      return g_strdup_printf("Passes: %s%s.", growth, reasons[gate->basis]);
   return g_strdup_printf("Fails: %s%s.", growth,
                          judgement->repeated ? "" : ". That rests on a single run");
}

GPtrArray *
vprof_diff_verdicts(const struct vprof_comparison *comparison,
                    const struct vprof_judgement *judgement, const GArray *gates)
{
   GPtrArray *verdicts = g_ptr_array_new_with_free_func(g_free);
   char *of_mean = vprof_diff_verdict(comparison, judgement);
   int passes = of_mean && !vprof_judgement_fails(judgement);

   if (of_mean)
      g_ptr_array_add(verdicts, of_mean);
   for (unsigned i = 0; i < gates->len; i++) {
      const struct vprof_gate *gate = &g_array_index(gates, struct vprof_gate, i);

      if (gate->basis != VPROF_BASIS_NONE)
         g_ptr_array_insert(verdicts, gate->basis == VPROF_BASIS_GATE ? -1 : passes++,
                            vprof_gate_verdict(gate, judgement));
   }
   return verdicts;
}

char *
vprof_diff_slowest(const struct vprof_gate *p99, const struct vprof_gate *hitches)
{
   const double *ns = p99->means;

   if (!isfinite(ns[VPROF_NEW] / ns[VPROF_OLD]))
      return NULL;
   return g_strdup_printf("p99 is %s, then %s: %+.1f%%; hitches in a run: %s, then %s",
                          DURATION(whole(ns[VPROF_OLD])), DURATION(whole(ns[VPROF_NEW])),
                          100 * (ns[VPROF_NEW] / ns[VPROF_OLD] - 1),
                          figure_text(hitches, hitches->means[VPROF_OLD]).text,
                          figure_text(hitches, hitches->means[VPROF_NEW]).text);
}

char *
vprof_diff_where(const struct vprof_comparison *comparison)
{
   g_autoptr(GString) text = g_string_new(NULL);
   double changes_ns[VPROF_LIMIT_COUNT], least_ns = 1;

   for (enum vprof_limit limit = 0; limit < VPROF_LIMIT_COUNT; limit++)
      changes_ns[limit] = comparison->runs[VPROF_NEW].means.shares_ns[limit] -
                          comparison->runs[VPROF_OLD].means.shares_ns[limit];
   for (;;) {
      enum vprof_limit top = 0;

      for (enum vprof_limit limit = 0; limit < VPROF_LIMIT_COUNT; limit++)
         top = fabs(changes_ns[limit]) > fabs(changes_ns[top]) ? limit : top;

      double size_ns = fabs(changes_ns[top]);
      if (!(size_ns >= least_ns))
         return text->len ? g_strdup(text->str) : NULL;
      vprof_phrase(text, "%s %c%s", vprof_limit_word(top) ? vprof_limit_word(top) : "other waits",
                   changes_ns[top] > 0 ? '+' : '-', DURATION(whole(size_ns)));
      least_ns = fmax(least_ns, NOTABLE_SHARE * size_ns);
      changes_ns[top] = 0;
   }
}

char *
vprof_diff_work(const struct vprof_comparison *comparison)
{
   g_autoptr(GString) text = g_string_new(NULL);

   for (enum vprof_metric work = 0; work < VPROF_METRIC_COUNT; work++) {
      double old = comparison->runs[VPROF_OLD].means.work[work];
      double new = comparison->runs[VPROF_NEW].means.work[work];

      if (fabs(new - old) > NOTABLE_WORK * fmax(old, 1)) {
         g_autofree char *part = describe_work(comparison, work);
         vprof_phrase(text, "%s%s", text->len ? "" : "A frame has ", part);
      }
   }
   return text->len ? g_strdup(text->str) : NULL;
}

char *
vprof_diff_machine(const struct vprof_comparison *comparison,
                   const struct vprof_judgement *judgement)
{
   const double *taken = judgement->taken, slowness = judgement->slowness;

   if (isnan(taken[VPROF_OLD] + taken[VPROF_NEW]))
      return NULL;

   GString *text = g_string_new(NULL);
   g_string_printf(text, "Other work took %.0f%% of it, then %.0f%%", 100 * taken[VPROF_OLD],
                   100 * taken[VPROF_NEW]);
   if (!vprof_comparison_context(comparison, VPROF_OLD)->guest.present ||
       !vprof_comparison_context(comparison, VPROF_NEW)->guest.present)
      g_string_append(text, "; that is not allowed for without the guest's CPU time");
   else if (!comparison->in_totals &&
            isnan(judgement->cpu_ns[VPROF_OLD] + judgement->cpu_ns[VPROF_NEW]))
      g_string_append(text, "; that is not allowed for without the host's CPU time, which needs "
                            "virglprof's host, with 'others' in its VIRGLPROF_HOST_ALLOW");
   if (fabs(slowness - 1) > NOTABLE_SLOWNESS)
      g_string_append_printf(text, "; its processor needed %.0f%% more time in the %s",
                             100 * (fmax(slowness, 1 / slowness) - 1),
                             slowness > 1 ? "new" : "old");
   return g_string_free(text, false);
}

char *
vprof_diff_cpu(const struct vprof_judgement *judgement)
{
   double old_ns = judgement->cpu_ns[VPROF_OLD], new_ns = judgement->cpu_ns[VPROF_NEW];

   if (!isfinite(new_ns / old_ns))
      return NULL;
   return g_strdup_printf("%s frame needs %s, then %s: %+.1f%%",
                          judgement->repeated ? "At best, a" : "A", DURATION(whole(old_ns)),
                          DURATION(whole(new_ns)), 100 * (new_ns / old_ns - 1));
}

/* SPDX-License-Identifier: MIT */

#include <math.h>

#include "rule.h"
#include "util/intern.h"

/* A finding is worth this part of the frame or of the hitches' time; those, this part of the run.
 */
#define LEAST_GAIN    0.03
#define LEAST_HITCHES 0.01
/* From this part of the frame, it takes the place of the limit's own advice. */
#define LEADING_GAIN 0.10

#define PAGE_OF_FINDING(name)  &vprof_page_##name
#define PAGE_OF_HEADLINE(name) NULL
#define PAGE_OF_CAVEAT(name)   NULL

const struct vprof_rule vprof_rules[] = {
#define X(name, id, kind, who, title) \
   {id, title, VPROF_RULE_##kind, VPROF_WHO_##who, PAGE_OF_##kind(name)},
   VPROF_RULES(X){0},
#undef X
};

static void (*const checks[])(struct vprof_check *check) = {
#define X(name, ...) vprof_check_##name,
   VPROF_RULES(X)
#undef X
};

const char *const vprof_who_words[] = {"author", "admin", "driver"};
const char *const vprof_who_phrases[] = {"The program's author", "The VM's administrator",
                                         "The driver's authors"};
const char *const vprof_gain_words[] = {"ceiling", "modelled", "measured"};

static bool ignored[G_N_ELEMENTS(checks)];

const struct vprof_rule *
vprof_rule_find(const char *id, GError **error)
{
   for (const struct vprof_rule *rule = vprof_rules; rule->id; rule++) {
      if (rule->page && !strcmp(rule->id, id))
         return rule;
   }
   vprof_fail(error, "no finding is called '%s'; 'virglprof explain' lists them", id);
   return NULL;
}

void
vprof_findings_ignore(const struct vprof_rule *rule)
{
   ignored[rule - vprof_rules] = true;
}

const char *
vprof_keep(char *text)
{
   const char *kept = vprof_intern_string(text);

   g_free(text);
   return kept;
}

const char *
vprof_sentence(const char *format, ...)
{
   va_list args;

   va_start(args, format);
   char *text = g_strdup_vprintf(format, args);
   va_end(args);
   return vprof_keep(text);
}

struct vprof_finding *
vprof_found(struct vprof_check *check, const char *evidence, const char *fix)
{
   const struct vprof_rule_page *page = check->rule->page;
   struct vprof_finding finding = {
      .rule = check->rule,
      .gain_ns = VPROF_NONE,
      .low_ns = VPROF_NONE,
      .high_ns = VPROF_NONE,
      .count = NAN,
      .bytes = NAN,
      .evidence = evidence,
      .fix = fix || !page ? fix : page->fix,
   };

   g_array_append_val(check->findings, finding);
   return &g_array_index(check->findings, struct vprof_finding, check->findings->len - 1);
}

struct vprof_finding *
vprof_found_cost(struct vprof_check *check, uint64_t ceiling_ns, const char *evidence,
                 const char *fix)
{
   struct vprof_finding *finding = vprof_found(check, evidence, fix);

   finding->gain_ns = vprof_value_mean(ceiling_ns, check->summary->counted.frames);
   finding->gain_kind = VPROF_GAIN_CEILING;
   return finding;
}

static GArray *
run_rules(struct vprof_check check, enum vprof_rule_kind kind)
{
   check.findings = g_array_new(false, false, sizeof(struct vprof_finding));
   for (unsigned i = 0; i < G_N_ELEMENTS(checks); i++) {
      check.rule = &vprof_rules[i];
      if (check.rule->kind == kind && !ignored[i])
         checks[i](&check);
   }
   return check.findings;
}

static GArray *
check_summary(const struct vprof_summary *summary, enum vprof_rule_kind kind)
{
   if (kind == VPROF_RULE_FINDING && !summary->frames_timed)
      return g_array_new(false, false, sizeof(struct vprof_finding));
   return run_rules((struct vprof_check){.profile = summary->profile,
                                         .context = summary->context,
                                         .summary = summary},
                    kind);
}

static void
take_measurement(struct vprof_finding *finding, const struct vprof_measured_gain *measured)
{
   finding->gain_kind = VPROF_GAIN_MEASURED;
   finding->gain_ns = measured->low_ns > 0 ? (uint64_t)measured->gain_ns : 0;
   finding->low_ns = (uint64_t)fmax(measured->low_ns, 0);
   finding->high_ns = (uint64_t)fmax(measured->high_ns, 0);
   finding->image = measured->image;
}

static bool
is_worth_acting_on(const struct vprof_finding *finding, const struct vprof_summary *summary)
{
   double hitch_ns = (double)summary->hitch_ns;

   return finding->gain_ns == VPROF_NONE ||
          (double)finding->gain_ns >= LEAST_GAIN * (double)summary->stats.mean_ns ||
          (hitch_ns >= LEAST_HITCHES * (double)summary->sums.total.frame_ns &&
           (double)finding->hitch_ns >= LEAST_GAIN * hitch_ns);
}

/* Those with no gain go last. */
static int
by_gain(const void *a, const void *b)
{
   uint64_t x = ((const struct vprof_finding *)a)->gain_ns + 1,
            y = ((const struct vprof_finding *)b)->gain_ns + 1;

   return (x < y) - (x > y);
}

GArray *
vprof_findings(const struct vprof_summary *summary, const struct vprof_measured_gain *measured)
{
   GArray *findings = check_summary(summary, VPROF_RULE_FINDING);

   for (unsigned i = findings->len; i--;) {
      struct vprof_finding *finding = &g_array_index(findings, struct vprof_finding, i);

      if (measured && measured[finding->path].known)
         take_measurement(finding, &measured[finding->path]);
      if (!is_worth_acting_on(finding, summary))
         g_array_remove_index(findings, i);
   }
   g_array_sort(findings, by_gain);
   return findings;
}

GArray *
vprof_minor_findings(const struct vprof_summary *summary)
{
   GArray *findings = check_summary(summary, VPROF_RULE_FINDING);

   for (unsigned i = findings->len; i--;) {
      if (is_worth_acting_on(&g_array_index(findings, struct vprof_finding, i), summary))
         g_array_remove_index(findings, i);
   }
   return findings;
}

GArray *
vprof_setup_findings(const struct vprof_summary *summary)
{
   GArray *findings = check_summary(summary, VPROF_RULE_FINDING);

   for (unsigned i = findings->len; i--;) {
      if (g_array_index(findings, struct vprof_finding, i).rule->who != VPROF_WHO_ADMIN)
         g_array_remove_index(findings, i);
   }
   return findings;
}

static const char *
text_of(const struct vprof_finding *finding)
{
   if (finding->evidence && finding->fix)
      return vprof_sentence("%s %s", finding->evidence, finding->fix);
   return finding->evidence ? finding->evidence : finding->fix;
}

struct vprof_verdict
vprof_verdict(const struct vprof_summary *summary)
{
   g_autoptr(GArray) headlines = check_summary(summary, VPROF_RULE_HEADLINE);
   g_autoptr(GArray) findings = vprof_findings(summary, NULL);
   g_autoptr(GString) remarks = g_string_new(NULL);
   const struct vprof_finding *first =
      findings->len ? &g_array_index(findings, struct vprof_finding, 0) : NULL;
   struct vprof_verdict verdict = {0};
   bool is_general = true;

   for (unsigned i = 0; i < headlines->len; i++) {
      const struct vprof_finding *finding = &g_array_index(headlines, struct vprof_finding, i);

      verdict.headline = verdict.headline ? verdict.headline : finding->headline;
      if (!verdict.advice && (verdict.advice = text_of(finding)))
         is_general = checks[finding->rule - vprof_rules] == vprof_check_limit;
      if (finding->remark)
         g_string_append_printf(remarks, " %s", finding->remark);
   }
   if (verdict.headline)
      verdict.headline = vprof_sentence("%s%s", verdict.headline, remarks->str);

   verdict.of_finding = is_general && first && first->gain_ns != VPROF_NONE &&
                        (double)first->gain_ns >= LEADING_GAIN * (double)summary->stats.mean_ns;
   if (verdict.of_finding)
      verdict.advice = text_of(first);
   return verdict;
}

GPtrArray *
vprof_caveats(const struct vprof_profile *profile, const struct vprof_recorded_context *context)
{
   g_autoptr(GArray) findings =
      run_rules((struct vprof_check){.profile = profile, .context = context}, VPROF_RULE_CAVEAT);
   GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);

   for (unsigned i = 0; i < findings->len; i++)
      g_ptr_array_add(texts, g_strdup(text_of(&g_array_index(findings, struct vprof_finding, i))));
   return texts;
}

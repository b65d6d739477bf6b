/* SPDX-License-Identifier: MIT */

#include "rule.h"
#include "util/intern.h"

static const struct {
   void (*check)(struct vprof_check *check);
   const char *id, *title;
   enum vprof_rule_kind kind;
   enum vprof_who who;
} rules[] = {
#define X(name, id, kind, who, title) \
   {vprof_check_##name, id, title, VPROF_RULE_##kind, VPROF_WHO_##who},
   VPROF_RULES(X)
#undef X
};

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
   check->blank.evidence = evidence;
   check->blank.fix = fix;
   g_array_append_val(check->findings, check->blank);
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
   for (unsigned i = 0; i < G_N_ELEMENTS(rules); i++) {
      check.blank = (struct vprof_finding){
         .id = rules[i].id,
         .title = rules[i].title,
         .who = rules[i].who,
         .gain_ns = VPROF_NONE,
         .low_ns = VPROF_NONE,
         .high_ns = VPROF_NONE,
      };
      if (rules[i].kind == kind)
         rules[i].check(&check);
   }
   return check.findings;
}

GArray *
vprof_findings(const struct vprof_summary *summary)
{
   return run_rules((struct vprof_check){.profile = summary->profile,
                                         .context = summary->context,
                                         .summary = summary},
                    VPROF_RULE_ADVICE);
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
   g_autoptr(GArray) findings = vprof_findings(summary);
   g_autoptr(GString) remarks = g_string_new(NULL);
   struct vprof_verdict verdict = {0};

   for (unsigned i = 0; i < findings->len; i++) {
      const struct vprof_finding *finding = &g_array_index(findings, struct vprof_finding, i);

      verdict.headline = verdict.headline ? verdict.headline : finding->headline;
      verdict.advice = verdict.advice ? verdict.advice : text_of(finding);
      if (finding->remark)
         g_string_append_printf(remarks, " %s", finding->remark);
   }
   if (verdict.headline)
      verdict.headline = vprof_sentence("%s%s", verdict.headline, remarks->str);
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

/* SPDX-License-Identifier: MIT */

#include "html_vocabulary.h"

#include "analysis/findings/findings.h"
#include "model/environment.h"
#include "render/metrics_text.h"

static json_t *
limits_json(void)
{
   static const char *const keys[] = {
#define X(name, word) #name,
      VPROF_LIMITS(X)
#undef X
   };
   json_t *limits = json_array();

   for (enum vprof_limit i = 0; i < VPROF_LIMIT_COUNT; i++) {
      struct vprof_limit_words words = vprof_limit_words(i);

      vprof_json_put(limits, NULL,
                     json_pack("{ss ss ss? ss?}", "key", keys[i], "name",
                               vprof_limit_word(i) ? vprof_limit_word(i) : "unknown", "subject",
                               words.subject, "what", words.what));
   }
   return limits;
}

static json_t *
metrics_json(enum vprof_metric_group group)
{
   static const char *const units[] = {"ns", "count", "bytes"};
   enum vprof_metric list[VPROF_METRIC_COUNT];
   json_t *metrics = json_array();

   for (unsigned i = 0, count = vprof_metrics_of(group, list); i < count; i++) {
      const struct vprof_metric_info *info = &vprof_metric_infos[list[i]];

      vprof_json_put(metrics, NULL,
                     json_pack("{ss ss ss ss sb}", "key", info->key, "title",
                               vprof_metric_title(list[i]), "unit", units[info->unit], "help",
                               info->help, "needs_every_frame", info->needs_every_frame));
   }
   return metrics;
}

static json_t *
findings_json(void)
{
   json_t *findings = json_object();

   for (const struct vprof_rule *rule = vprof_rules; rule->id; rule++) {
      if (rule->page)
         vprof_json_put(findings, rule->id,
                        json_pack("{ss ss ss ss ss? ss?}", "title", rule->title, "who",
                                  vprof_who_phrases[rule->who], "why", rule->page->why, "fix",
                                  rule->page->fix, "before", rule->page->before, "after",
                                  rule->page->after));
   }
   return findings;
}

json_t *
vprof_html_vocabulary(void)
{
   json_t *stubs = json_object(), *environment = json_object();

#define X(name, bit, word, key, side, need, above, removes, shows) \
   vprof_json_put_text(stubs, word, removes);
   VPROF_STUBS(X)
#undef X
#define X(key, title) vprof_json_put_text(environment, #key, title);
   VPROF_ENVIRONMENT(X)
#undef X

   json_t *metrics = json_pack(
      "{so so so so so so}", "guest", metrics_json(VPROF_METRIC_GROUP_GUEST_BUDGET), "host",
      metrics_json(VPROF_METRIC_GROUP_HOST_BUDGET), "amounts",
      metrics_json(VPROF_METRIC_GROUP_PER_FRAME), "between",
      metrics_json(VPROF_METRIC_GROUP_BETWEEN), "kernel", metrics_json(VPROF_METRIC_GROUP_KERNEL),
      "others", metrics_json(VPROF_METRIC_GROUP_NONE));
   return json_pack("{so so so so so}", "limits", limits_json(), "stubs", stubs, "environment",
                    environment, "findings", findings_json(), "metrics", metrics);
}

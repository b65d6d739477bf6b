/* SPDX-License-Identifier: MIT */

/* What the rules of slow paths share: the evidence, the site and the gain. */

#include "analysis/gain.h"
#include "model/symbols.h"
#include "rule.h"

/* Fewer frames than this, unless they are half of all, may be a level's loading. */
#define RECURRING_FRAMES 8

/* The time that samples found in the front end, in GL calls of these names, over all the frames. */
static uint64_t
frontend_ns_in(const struct vprof_summary *summary, const char *pattern)
{
   const struct vprof_hot_functions *hot = &summary->hot;
   uint64_t ns = 0;

   for (unsigned i = 0; pattern && i < hot->gl_calls.entries->len; i++) {
      const struct vprof_entry *call = hot->gl_calls.entries->pdata[i];

      ns += g_regex_match_simple(pattern, call->key.texts[0], 0, 0) ? call->cost_ns : 0;
   }
   return ns ? vprof_share(summary->sums.total.frontend_ns, ns, hot->frontend_ns) : 0;
}

static struct vprof_saving
saving_of(const struct vprof_check *check, const struct vprof_slow_cost *cost, unsigned saves,
          uint64_t frames)
{
   struct vprof_saving saving = {0};

   if (saves & VPROF_SAVES_GUEST)
      saving.work_ns[VPROF_STAGE_GUEST] = cost->guest_ns / frames;
   if (saves & VPROF_SAVES_HOST) {
      saving.work_ns[VPROF_STAGE_HOST] = cost->host_ns / frames;
      saving.work_ns[VPROF_STAGE_GPU] = cost->gpu_ns / frames;
   }
   if (saves & VPROF_SAVES_WAITS) {
      saving.work_ns[VPROF_STAGE_HOST] += cost->split_host_ns / frames;
      saving.work_ns[VPROF_STAGE_GPU] += cost->split_gpu_ns / frames;
      saving.latency_ns = saves & VPROF_SAVES_NO_LATENCY ? 0 : cost->latency_ns / frames;
      /* vtest's swap waits for all the work, so what has not been sent would only be waited for
       * there. */
      bool runs_on = check->context->has_device || check->context->frame_on != VPROF_FRAME_ON_SWAP;
      saving.overlap_ns =
         (runs_on ? vprof_minus(cost->wait_ns, cost->latency_ns) : cost->unforced_ns) / frames;
   }
   return saving;
}

static uint64_t
all_of(const struct vprof_saving *saving)
{
   return saving->work_ns[VPROF_STAGE_GUEST] + saving->work_ns[VPROF_STAGE_HOST] +
          saving->work_ns[VPROF_STAGE_GPU] + saving->latency_ns;
}

static void
set_gain(const struct vprof_check *check, struct vprof_finding *finding,
         const struct vprof_slow_cost *cost, unsigned saves)
{
   const struct vprof_summary *summary = check->summary;
   struct vprof_saving saving = saving_of(check, cost, saves, summary->frames_timed);

   bool knows_waits =
      check->context->level >= VPROF_LEVEL_CALLS || cost->latency_ns || !cost->wait_ns;
   bool knows_work = !(saves & VPROF_SAVES_HOST) || !vprof_context_infers_host(check->context);

   if (!check->context->guest.present || !vprof_sees_during_waits(check->context) || !knows_waits ||
       !knows_work) {
      saving.latency_ns = saves & VPROF_SAVES_WAITS ? cost->wait_ns / summary->frames_timed : 0;
      finding->gain_ns = MIN(all_of(&saving), summary->stats.mean_ns);
      finding->gain_kind = VPROF_GAIN_CEILING;
   } else {
      finding->gain_ns = vprof_modelled_gain_ns(&summary->sums, &saving);
      finding->gain_kind = VPROF_GAIN_MODELLED;
      if (saves & VPROF_SAVES_AT_MOST && finding->gain_ns >= all_of(&saving) / 2) {
         finding->gain_ns = MIN(MAX(finding->gain_ns, all_of(&saving)), summary->stats.mean_ns);
         finding->gain_kind = VPROF_GAIN_CEILING;
      }
   }
}

/* A path that is taken no more often in hitches did not cause them, however long it took there. */
static uint64_t
part_of_hitches_ns(const struct vprof_check *check, const struct vprof_slow_path_sum *sum,
                   const struct vprof_slow_path_rule *rule)
{
   const struct vprof_slow_paths *paths = &check->summary->slow_paths;
   uint64_t others = paths->frames - paths->hitches;
   struct vprof_saving all = saving_of(check, &sum->all, rule->saves, 1);
   struct vprof_saving in_hitches = saving_of(check, &sum->in_hitches, rule->saves, 1);

   if (!others || !paths->hitches ||
       (!rule->may_be_rare && sum->in_hitches.count * others <=
                                 2 * (sum->all.count - sum->in_hitches.count) * paths->hitches))
      return 0;
   return vprof_minus(all_of(&in_hitches),
                      (all_of(&all) - all_of(&in_hitches)) / others * paths->hitches);
}

static void
append_time(GString *text, unsigned *written, uint64_t ns, uint64_t least_ns, uint64_t frames,
            const char *where)
{
   if (ns > least_ns)
      g_string_append_printf(text, "%s%s %s", (*written)++ ? ", " : ": ",
                             vprof_text_duration(ns / frames).text, where);
}

static const char *
plural(const char *noun)
{
   if (g_str_has_suffix(noun, "y"))
      return vprof_sentence("%.*sies", (int)strlen(noun) - 1, noun);
   return vprof_sentence("%s%s", noun, g_str_has_suffix(noun, "h") ? "es" : "s");
}

static const char *
describe(const struct vprof_slow_path_sum *sum, const struct vprof_slow_cost *cost,
         const char *noun, uint64_t frames)
{
   GString *text = g_string_new(NULL);
   bool is_rare = sum->frames < frames / 2 || cost->count < frames / 2;
   uint64_t host_ns = cost->host_ns + cost->split_host_ns,
            gpu_ns = cost->gpu_ns + cost->split_gpu_ns;
   uint64_t least_ns = (cost->guest_ns + cost->wait_ns + host_ns + gpu_ns) / 20,
            per = is_rare ? 1 : sum->frames;
   const char *count = vprof_keep(g_strdup(vprof_text_rate(cost->count, per).text));
   unsigned written = 0;

   if (cost->count)
      g_string_printf(text, "%s %s", count, strcmp(count, "1") ? plural(noun) : noun);
   if (cost->count && cost->bytes)
      g_string_append_printf(text, " (%s)", vprof_text_bytes(cost->bytes / per).text);
   if (is_rare && sum->frames)
      g_string_append_printf(text, "%s %s", cost->count ? " in" : "In",
                             vprof_text_counted(sum->frames, "frame").text);
   else if (is_rare)
      g_string_append(text, "In all");
   else
      g_string_append(text, cost->count ? " a frame" : "In a frame");
   append_time(text, &written, cost->guest_ns, least_ns, per, "in the guest");
   append_time(text, &written, cost->wait_ns, least_ns, per, "waiting");
   append_time(text, &written, host_ns, least_ns, per, "on the host");
   append_time(text, &written, gpu_ns, least_ns, per, "on the GPU");
   return vprof_keep(g_string_free(g_string_append_c(text, '.'), false));
}

static void
add_objects(struct vprof_finding *finding, const struct vprof_tally *objects)
{
   const struct vprof_entry *first = objects->entries ? objects->entries->pdata[0] : NULL;
   bool alone = true;

   if (!first)
      return;
   for (unsigned i = 1; i < objects->entries->len; i++)
      alone &= ((const struct vprof_entry *)objects->entries->pdata[i])->key.texts[0] ==
               first->key.texts[0];

   finding->object = first->key.texts[0];
   if (finding->object)
      finding->evidence =
         vprof_sentence("%s %s %s.", finding->evidence, alone ? "It is with" : "Some of it is with",
                        finding->object);
   if (first->key.texts[1])
      finding->evidence = vprof_sentence("%s %s.", finding->evidence, first->key.texts[1]);
}

struct vprof_finding *
vprof_found_slow_path(struct vprof_check *check, const struct vprof_slow_path_rule *rule)
{
   const struct vprof_summary *summary = check->summary;
   const struct vprof_slow_path_sum *sum = &summary->slow_paths.of[rule->path];
   struct vprof_slow_cost cost = sum->all;
   uint64_t frames = summary->frames_timed, frontend_ns = frontend_ns_in(summary, rule->gl_calls);

   if (!sum->frames || cost.count < rule->least_count * sum->frames ||
       (!rule->may_be_rare && sum->frames < MIN(RECURRING_FRAMES, (frames + 1) / 2)))
      return NULL;

   if (rule->path == VPROF_SLOW_SMALL_DRAWS || rule->path == VPROF_SLOW_PROGRAM_SWITCHES) {
      uint64_t draws = MAX(summary->sums.total.draws, cost.count);

      frontend_ns = vprof_share(frontend_ns, cost.count, draws);
      if (vprof_context_infers_host(check->context))
         cost.host_ns =
            vprof_share(summary->sums.total.shares_ns[VPROF_LIMIT_HOST_CPU], cost.count, draws);
   }
   cost.guest_ns += frontend_ns;

   struct vprof_finding *finding =
      vprof_found(check, describe(sum, &cost, rule->noun, frames), NULL);
   finding->path = rule->path;
   finding->count = (double)cost.count / (double)frames;
   finding->bytes = cost.bytes ? (double)cost.bytes / (double)frames : finding->bytes;
   finding->stack = sum->sites.entries
                       ? ((const struct vprof_entry *)sum->sites.entries->pdata[0])->key.texts[0]
                       : NULL;
   finding->site = vprof_stack_innermost(finding->stack);
   finding->hitch_ns = part_of_hitches_ns(check, sum, rule);
   add_objects(finding, &sum->objects);
   if (!check->context->guest.present)
      finding->evidence =
         vprof_sentence("%s What it costs the guest is not known.", finding->evidence);

   if (rule->less && rule->less->count) {
      cost.guest_ns =
         vprof_minus(cost.guest_ns, rule->less->guest_ns / rule->less->count * cost.count);
      cost.host_ns =
         vprof_minus(cost.host_ns, rule->less->host_ns / rule->less->count * cost.count);
   }
   set_gain(check, finding, &cost, rule->saves);
   /* A cap takes back what other frames gain. */
   if (summary->limit == VPROF_LIMIT_CAPPED)
      finding->gain_ns = MIN(finding->gain_ns, finding->hitch_ns / frames);
   return finding;
}

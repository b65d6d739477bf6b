/* SPDX-License-Identifier: MIT */

#include "diff_warnings.h"

#include "analysis/findings/findings.h"
#include "phrases.h"
#include "source.h"

/* Of the mean frame of a context that is not the one compared. */
#define NOTABLE_GROWTH 0.25

static char *
readable(const json_t *value)
{
   if (json_is_string(value))
      return g_strdup(json_string_value(value));
   if (json_is_integer(value))
      return g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
   if (json_is_boolean(value))
      return g_strdup(json_is_true(value) ? "on" : "off");
   return g_strdup("none");
}

static void
warn_if_differs(GPtrArray *warnings, const char *what, const json_t *old, const json_t *new,
                const char *key)
{
   g_autofree char *before = readable(json_object_get(old, key));
   g_autofree char *after = readable(json_object_get(new, key));

   if (strcmp(before, after) != 0)
      vprof_note(warnings, "The %s differs: %s, then %s.", what, before, after);
}

static const char *
sides_of(const struct vprof_recorded_context *context)
{
   return !context->guest.present ? "only the host"
          : context->host.present ? "both sides"
                                  : "only the guest";
}

static void
warn_of_setups(GPtrArray *warnings, const struct vprof_recorded_context *old,
               const struct vprof_recorded_context *new)
{
   json_auto_t *before = vprof_source_json(old);
   json_auto_t *after = vprof_source_json(new);
   json_t *options = json_object_get(after, "options");
   const char *key;
   json_t *value;

   if (old->source != new->source) {
      vprof_note(warnings, "One is an apitrace profile and one a capture. A profile "
                           "times GL calls, and a capture the driver's part of them.");
      return;
   }
   if (old->times_cpu && new->times_cpu && old->omits_short_calls != new->omits_short_calls)
      vprof_note(warnings,
                 "The %s has no call under 1 us, so it seems to have been made "
                 "without --min-cpu-time=0, and its sums are too low.",
                 old->omits_short_calls ? "old" : "new");

   if (!vprof_have_same_sides(old, new))
      vprof_note(warnings,
                 "The old has %s, and the new %s. So only their frame times can be compared, and "
                 "not where the time goes.",
                 sides_of(old), sides_of(new));
   if (old->host.present == new->host.present)
      warn_if_differs(warnings, "host's renderer", before, after, "host_renderer");
   if (old->guest.present == new->guest.present) {
      warn_if_differs(warnings, "guest's renderer", before, after, "guest_renderer");
      warn_if_differs(warnings, "transport", before, after, "transport");
   }
   if (old->width != new->width || old->height != new->height)
      vprof_note(warnings,
                 "The resolution differs: %" PRIu64 "x%" PRIu64 ", then %" PRIu64 "x%" PRIu64 ".",
                 old->width, old->height, new->width, new->height);
   json_object_foreach (options, key, value) {
      g_autofree char *what = g_strdelimit(g_strdup_printf("option %s", key), "_", '-');
      warn_if_differs(warnings, what, json_object_get(before, "options"), options, key);
   }
}

/* Two builds lie in different folders, and a number among the arguments is only a setting. */
static char *
essence_of(const char *command)
{
   g_autoptr(GRegex) incidental =
      g_regex_new("[^ =]*/|(?<=[ =:,])[0-9][0-9.x]*(?=[ :,]|$)", G_REGEX_RAW, 0, NULL);

   return g_regex_replace_literal(incidental, command, -1, 0, "", 0, NULL);
}

char *
vprof_diff_mismatch(const struct vprof_comparison *comparison)
{
   const struct vprof_recorded_context *old = vprof_comparison_context(comparison, VPROF_OLD),
                                       *new = vprof_comparison_context(comparison, VPROF_NEW);

   /* A profile does not name its trace. */
   if (!old->source->sees_driver || !new->source->sees_driver) {
      return old->source == new->source && old->frames->len != new->frames->len
                ? g_strdup_printf("These may be different traces: they have %s, then %s.",
                                  vprof_text_counted(old->frames->len, "frame").text,
                                  COUNT(new->frames->len))
                : NULL;
   }

   /* The host knows only a program's name. */
   bool by_host = !old->guest.present || !new->guest.present;
   const char *before =
      by_host ? vprof_side_info(&old->host, "program") : vprof_context_program(old);
   const char *after =
      by_host ? vprof_side_info(&new->host, "program") : vprof_context_program(new);
   if (!before || !after)
      return NULL;

   g_autofree char *first = essence_of(before), *second = essence_of(after);
   if (!g_strcmp0(first, second))
      return NULL;

   size_t length = strcspn(first, " ");
   bool same_program = length == strcspn(second, " ") && !strncmp(first, second, length);
   return same_program
             ? g_strdup_printf("The program was given different arguments: '%s', then '%s'.",
                               before, after)
             : g_strdup_printf("These are different programs: '%s', then '%s'.", before, after);
}

static void
warn_of_losses(GPtrArray *warnings, const struct vprof_runs *runs, const char *age)
{
   for (unsigned i = 0; i < runs->count; i++) {
      const GPtrArray *losses = runs->of[i].context->losses;

      for (unsigned j = 0; j < losses->len; j++) {
         g_autofree char *text = g_strdup_printf("In the %s: %s", age, (char *)losses->pdata[j]);

         if (!g_ptr_array_find_with_equal_func(warnings, text, g_str_equal, NULL))
            g_ptr_array_add(warnings, g_steal_pointer(&text));
      }
   }
   if (runs->left_out)
      vprof_note(warnings, "In the %s: %s left out, with no timed frame in that context.", age,
                 vprof_text_counted(runs->left_out, "run").text);
}

static double
mean_frame_ns(const struct vprof_recorded_context *context)
{
   return (double)context->framed_ns / (context->frames->len - 1);
}

static void
warn_of_contexts(GPtrArray *warnings, const struct vprof_recorded_context *old,
                 const struct vprof_recorded_context *new)
{
   g_autoptr(GPtrArray) before = vprof_contexts_beside(old);
   g_autoptr(GPtrArray) after = vprof_contexts_beside(new);
   const struct vprof_recorded_context *worst = NULL;
   double most = NOTABLE_GROWTH;

   if (before->len < 2 && after->len < 2)
      return;

   unsigned pairs = vprof_contexts_match(before, after) ? before->len : 0;
   for (unsigned i = 0; i < pairs; i++) {
      double growth = mean_frame_ns(after->pdata[i]) / mean_frame_ns(before->pdata[i]) - 1;

      if (before->pdata[i] != old && isfinite(growth) && growth > most) {
         worst = after->pdata[i];
         most = growth;
      }
   }

   g_autofree char *first = vprof_context_selector(old->profile, old),
                   *second = vprof_context_selector(new->profile, new);
   vprof_note(warnings,
              "Several contexts have frames, and this compares only the old's %s with the new's "
              "%s. --context picks another.",
              first, second);
   if (worst)
      vprof_note(warnings,
                 "The frames of %s, context %" PRIu64
                 ", which are not compared here, are %.0f%% longer.",
                 vprof_context_name(worst), worst->index, 100 * most);
}

GPtrArray *
vprof_diff_warnings(const struct vprof_comparison *comparison)
{
   GPtrArray *warnings = g_ptr_array_new_with_free_func(g_free);

   warn_of_setups(warnings, vprof_comparison_context(comparison, VPROF_OLD),
                  vprof_comparison_context(comparison, VPROF_NEW));
   if (!comparison->has_selector)
      warn_of_contexts(warnings, vprof_comparison_context(comparison, VPROF_OLD),
                       vprof_comparison_context(comparison, VPROF_NEW));
   warn_of_losses(warnings, &comparison->runs[VPROF_OLD], "old");
   warn_of_losses(warnings, &comparison->runs[VPROF_NEW], "new");
   if (comparison->in_totals)
      vprof_note(warnings, "One has no timed frame, so the times are totals.");
   return warnings;
}

/* SPDX-License-Identifier: MIT */

#include "profile.h"

#include <inttypes.h>

#include "anonymous.h"
#include "phases.h"
#include "processes.h"

const char *const vprof_activity_names[VPROF_ACTIVITY_COUNT] = {
#define X(name, gl_name, ...) gl_name,
   VPROF_ACTIVITIES(X)
#undef X
};

const char *const vprof_sample_words[VPROF_SAMPLE_STATUS_COUNT] = {
#define X(name, word) word,
   VPROF_SAMPLE_STATUSES(X)
#undef X
};

const char *
vprof_side_info(const struct vprof_side *side, const char *key)
{
   return g_hash_table_lookup(side->info, key);
}

uint64_t
vprof_side_number(const struct vprof_side *side, const char *key)
{
   const char *text = vprof_side_info(side, key);
   uint64_t number;

   return text && vprof_parse_count(text, &number) ? number : VPROF_NONE;
}

uint32_t
vprof_context_host_stubs(const struct vprof_recorded_context *context)
{
   uint64_t stubs = vprof_side_number(&context->host, "stubs");

   return ((stubs == VPROF_NONE ? 0 : stubs) | context->ordered_stubs) & VPROF_ALL_STUBS;
}

void
vprof_context_read(const struct vprof_recorded_context *context, enum vprof_lane lane,
                   struct vprof_cursor *cursor)
{
   *cursor = (struct vprof_cursor){.ended = true};
   if (vprof_context_has_lane(context, lane))
      context->source->read(context, lane, cursor);
}

void
vprof_context_drop_frames(struct vprof_recorded_context *context)
{
   context->restarts++;
   context->framed_ns = 0;
   g_array_set_size(context->frames, 0);
   context->frame_on = VPROF_FRAME_ON_AUTO;
}

uint64_t
vprof_context_invalid_samples(const struct vprof_recorded_context *context)
{
   uint64_t count = 0;

   for (unsigned i = VPROF_SAMPLE_VALID + 1; i < VPROF_SAMPLE_STATUS_COUNT; i++)
      count += context->samples[i];
   return count;
}

static int
by_process(const void *a, const void *b)
{
   const struct vprof_recorded_context *x = *(struct vprof_recorded_context *const *)a,
                                       *y = *(struct vprof_recorded_context *const *)b;

   if (x->pid != y->pid)
      return x->pid < y->pid ? -1 : 1;
   if (x->run != y->run)
      return x->run < y->run ? -1 : 1;
   return (x->index > y->index) - (x->index < y->index);
}

/* A host's file may hold the guest's whole desktop, beside the program that was wrapped. */
static bool
says_more(const struct vprof_recorded_context *a, const struct vprof_recorded_context *b)
{
   bool a_wrapped = a->guest.present && a->frames->len,
        b_wrapped = b->guest.present && b->frames->len;

   if (a_wrapped != b_wrapped)
      return a_wrapped;
   if (vprof_is_chosen_last(a) != vprof_is_chosen_last(b) &&
       (vprof_is_chosen_last(a) ? b : a)->frames->len)
      return vprof_is_chosen_last(b);
   /* A helper that flushes is not the game, and a splash screen is not either. */
   if (a_wrapped && vprof_context_guesses_frames(a) != vprof_context_guesses_frames(b))
      return vprof_context_guesses_frames(a) ? a->framed_ns > 2 * b->framed_ns
                                             : b->framed_ns <= 2 * a->framed_ns;
   /* The host takes a context that only starts up for one with a frame. */
   unsigned least = vprof_is_host_only(a) && vprof_is_host_only(b);
   unsigned a_frames = MAX(a->frames->len, least), b_frames = MAX(b->frames->len, least);
   return a_frames != b_frames ? a_frames > b_frames : a->calls > b->calls;
}

static bool
was_used_later(const struct vprof_recorded_context *a, const struct vprof_recorded_context *b)
{
   return vprof_ended_in_call(a) != vprof_ended_in_call(b) ? vprof_ended_in_call(a)
                                                           : a->last_ns > b->last_ns;
}

/* A process guesses no more once it has swapped, but a worker may have been at work before that. */
static void
settle_process(struct vprof_recorded_context *const *contexts, unsigned count)
{
   const struct vprof_recorded_context *last_used = contexts[0];
   bool swaps = false;

   for (unsigned i = 0; i < count; i++) {
      swaps |= contexts[i]->frame_on == VPROF_FRAME_ON_SWAP;
      last_used = was_used_later(contexts[i], last_used) ? contexts[i] : last_used;
   }
   for (unsigned i = 0; i < count; i++) {
      contexts[i]->last_used = contexts[i]->guest.present ? last_used : contexts[i];
      if (swaps && vprof_context_guesses_frames(contexts[i]))
         vprof_context_drop_frames(contexts[i]);
   }
}

static void
settle_processes(const GPtrArray *sorted)
{
   struct vprof_recorded_context *const *contexts =
      (struct vprof_recorded_context *const *)sorted->pdata;

   for (unsigned first = 0, end = 0; first < sorted->len; first = end) {
      while (end < sorted->len && vprof_is_same_process(contexts[first], contexts[end]))
         end++;
      settle_process(contexts + first, end - first);
   }
}

static void
find_runs(struct vprof_profile *profile)
{
   profile->runs = 1;
   for (unsigned i = 0; i < profile->contexts->len; i++) {
      const struct vprof_recorded_context *context = profile->contexts->pdata[i];

      profile->runs = MAX(profile->runs, context->run + 1);
      if (vprof_ending_is_failure(&context->ending) &&
          (!profile->failed || says_more(context, profile->failed)))
         profile->failed = context;
   }
}

static void
number_phases(const GPtrArray *contexts)
{
   uint64_t count = 0;

   for (unsigned i = 0; i < contexts->len; i++) {
      struct vprof_recorded_context *context = contexts->pdata[i];

      vprof_find_phases(context);
      context->first_phase = count;
      count += context->phases->len;
   }
}

static void
finish_side(struct vprof_side *side)
{
   g_hash_table_unref(side->info);
   g_free(side->names);
}

static void
destroy_context(void *data)
{
   struct vprof_recorded_context *context = data;

   finish_side(&context->guest);
   finish_side(&context->host);
   finish_side(&context->launch);
   g_array_unref(context->frames);
   g_array_unref(context->phases);
   g_array_unref(context->linked);
   g_array_unref(context->later_clocks);
   g_ptr_array_unref(context->notes);
   g_ptr_array_unref(context->losses);
   g_free(context);
}

struct vprof_profile *
vprof_profile_create(const struct vprof_source *source, const char *name, void *data)
{
   struct vprof_profile *profile = g_new(struct vprof_profile, 1);

   *profile = (struct vprof_profile){source, data, name,
                                     .contexts = g_ptr_array_new_with_free_func(destroy_context),
                                     .carriers = g_ptr_array_new()};
   return profile;
}

struct vprof_recorded_context *
vprof_profile_add_context(struct vprof_profile *profile, const void *data)
{
   struct vprof_recorded_context *context = g_new(struct vprof_recorded_context, 1);

   *context = (struct vprof_recorded_context){
      .profile = profile,
      .source = profile->source,
      .data = data,
      .program = "an unnamed program",
      .name = "an unnamed program",
      .pid = VPROF_NONE,
      .index = profile->contexts->len,
      .guest.info = g_hash_table_new(g_str_hash, g_str_equal),
      .host.info = g_hash_table_new(g_str_hash, g_str_equal),
      .launch.info = g_hash_table_new(g_str_hash, g_str_equal),
      .ending.status = VPROF_NONE,
      .later_clocks = g_array_new(false, false, sizeof(struct vprof_clock_fit)),
      .level = VPROF_LEVEL_CALLS,
      .timing = VPROF_TIMING_OFF,
      .frame_on = VPROF_FRAME_ON_AUTO,
      .only_program = VPROF_NONE,
      .slow_ns = VPROF_NONE,
      .linked = g_array_new(false, false, sizeof(struct vprof_linked_record)),
      .frames = g_array_new(false, false, sizeof(struct vprof_frame_time)),
      .phases = g_array_new(false, false, sizeof(struct vprof_frame_range)),
      .notes = g_ptr_array_new_with_free_func(g_free),
      .losses = g_ptr_array_new_with_free_func(g_free),
   };
   g_ptr_array_add(profile->contexts, context);
   return context;
}

void
vprof_profile_settle(struct vprof_profile *profile)
{
   g_ptr_array_sort(profile->contexts, by_process);

   /* After exec a process counts its contexts from 0 again, and each VM has the same ids. */
   for (unsigned i = 1; i < profile->contexts->len; i++) {
      struct vprof_recorded_context *before = profile->contexts->pdata[i - 1],
                                    *context = profile->contexts->pdata[i];
      if (context->pid == before->pid)
         context->index = MAX(context->index, before->index + 1);
   }
   for (unsigned i = 0; i < profile->contexts->len; i++) {
      vprof_anonymous_context(profile->contexts->pdata[i]);
      if (vprof_context_has_lane(profile->contexts->pdata[i], VPROF_LANE_GUEST_CPU) ||
          vprof_context_has_lane(profile->contexts->pdata[i], VPROF_LANE_HOST_CPU))
         g_ptr_array_add(profile->carriers, profile->contexts->pdata[i]);
   }
   settle_processes(profile->contexts);
   find_runs(profile);
   number_phases(profile->contexts);
}

void
vprof_profile_destroy(struct vprof_profile *profile)
{
   if (!profile)
      return;
   g_ptr_array_unref(profile->carriers);
   g_ptr_array_unref(profile->contexts);
   profile->source->destroy(profile->data);
   g_free(profile);
}

static char *
full_selector(const struct vprof_recorded_context *context)
{
   return context->pid == VPROF_NONE
             ? g_strdup_printf("host:%" PRIu64, context->index)
             : g_strdup_printf("%" PRIu64 ":%" PRIu64, context->pid, context->index);
}

char *
vprof_context_selector(const struct vprof_profile *profile,
                       const struct vprof_recorded_context *context)
{
   const struct vprof_recorded_context *first = profile->contexts->pdata[0],
                                       *last = profile->contexts->pdata[profile->contexts->len - 1];

   /* They are in order of process. */
   return first->pid != last->pid ? full_selector(context)
                                  : g_strdup_printf("%" PRIu64, context->index);
}

bool
vprof_context_is_selected(const struct vprof_recorded_context *context, const char *selector)
{
   g_autofree char *full = full_selector(context);

   return !selector || !strcmp(selector, full) || !strcmp(selector, strchr(full, ':') + 1) ||
          !strcmp(selector, vprof_context_name(context));
}

/* Each run of a command has the same names again. */
static bool
check_name(const struct vprof_recorded_context *chosen, const char *name, GError **error)
{
   g_autoptr(GArray) uses = vprof_processes_of_run(chosen->profile, chosen->run);
   g_autoptr(GString) list = g_string_new(NULL);
   unsigned count = 0;

   for (unsigned i = 0; i < uses->len; i++) {
      const struct vprof_process_use *use = &g_array_index(uses, struct vprof_process_use, i);

      if (!strcmp(use->name, name))
         g_string_append_printf(list, "%s%s", count++ ? " or " : "", use->selector);
   }
   return count < 2 || vprof_fail(error, "%u processes are named '%s'; choose --context %s", count,
                                  name, list->str);
}

const struct vprof_recorded_context *
vprof_profile_choose(const struct vprof_profile *profile, const char *selector, GError **error)
{
   return vprof_profile_choose_in_run(profile, VPROF_NONE, selector, error);
}

const struct vprof_recorded_context *
vprof_profile_choose_in_run(const struct vprof_profile *profile, uint64_t run, const char *selector,
                            GError **error)
{
   const struct vprof_recorded_context *best = NULL;

   for (unsigned i = 0; i < profile->contexts->len; i++) {
      const struct vprof_recorded_context *context = profile->contexts->pdata[i];

      if ((run == VPROF_NONE || context->run == run) &&
          vprof_context_is_selected(context, selector) && (!best || says_more(context, best)))
         best = context;
   }

   if (!profile->contexts->len) {
      vprof_fail(error, "%s holds no GL context%s", profile->name,
                 profile->truncated ? ": it ends before its first records" : "");
   } else if (!best && !selector) {
      vprof_fail(error, "run %" PRIu64 " of %s made no GL context", run + 1, profile->name);
   } else if (!best) {
      vprof_fail(error,
                 "%s has no context '%s'; 'virglprof report --by context' lists them, to be named "
                 "as N, PID:N, host:N or by their program",
                 profile->name, selector);
   }
   return best && selector && !check_name(best, selector, error) ? NULL : best;
}

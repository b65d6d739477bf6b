/* SPDX-License-Identifier: MIT */

#include "slow_paths.h"

#include "util/intern.h"

/* A submit or a pass has a fixed cost, which the cheapest of the last few dozen shows. One is taken
 * to vary up to this many times that; and if even the cheapest takes this long, it is all real
 * work. On a busy machine a lone one may be timed at next to nothing, so each lowers the cheapest
 * only so many times.
 */
#define FIXED_COST_SPREAD 3
#define STEEPEST_FALL     4
#define FORGET_OVER       64
#define MOST_FIXED_NS     (500 * VPROF_US)

/* A hitch that makes this many more than usual is a load. So is the start, and so are the long
 * frames soon after either, which first draw what was loaded.
 */
#define LOADING_RESOURCES 16
#define LOADING_PROGRAMS  16
#define SETTLING_FRAMES   4

const char *const vprof_host_reason_words[VPROF_HOST_REASON_COUNT] = {
#define X(name, words) words,
   VPROF_HOST_REASONS(X)
#undef X
};

static struct vprof_slow_cost *
cost_of(struct vprof_slow_paths *paths, enum vprof_slow_path path)
{
   paths->taken |= 1u << path;
   return &paths->frame[path];
}

static struct vprof_slow_cost *
charge_call(struct vprof_slow_paths *paths, enum vprof_slow_path path)
{
   paths->of_call |= 1u << path;
   return cost_of(paths, path);
}

struct weight {
   enum vprof_slow_path path;
   const char *stack, *object, *detail;
   uint64_t ns;
};

/* It is held until the frame is known to count. */
static void
add_weight(struct vprof_slow_paths *paths, struct weight weight)
{
   if (!weight.stack && !weight.object && !weight.detail)
      return;
   if (!paths->weights)
      paths->weights = g_array_new(false, false, sizeof(weight));
   g_array_append_val(paths->weights, weight);
}

void
vprof_slow_paths_add_news(struct vprof_slow_paths *paths, const struct vprof_slow_path_news *news)
{
   struct vprof_slow_cost *cost = cost_of(paths, news->path);

   cost->count += news->sums.count;
   cost->bytes += news->sums.bytes;
   cost->guest_ns += news->sums.guest_ns;
   cost->wait_ns += news->sums.wait_ns;
   add_weight(
      paths, (struct weight){news->path, news->stack, news->object, news->detail, news->weight_ns});
}

/* An experiment records only the calls that wait, and each is given all the work since the last. */
static bool
stands_alone(const struct vprof_call *call)
{
   return call->context->level >= VPROF_LEVEL_CALLS;
}

static uint64_t
steady_host_ns(const struct vprof_call *call)
{
   if (!stands_alone(call))
      return call->during_wait.upload_ns + call->during_wait.readback_ns;
   return vprof_minus(vprof_value_or_0(call->host_ns), call->host.compile_ns);
}

/* Ends a stretch of work. Its fixed cost goes to the path that cut it off, if one did. */
static void
end_split(struct vprof_split *split, struct vprof_slow_cost *cost)
{
   uint64_t ns = split->host_ns + split->gpu_ns, last_ns = split->least_ns;

   if (ns && split->draws)
      split->least_ns =
         last_ns ? CLAMP(ns, last_ns / STEEPEST_FALL, last_ns + last_ns / FORGET_OVER + 1) : ns;
   if (cost && ns && split->least_ns <= MOST_FIXED_NS) {
      uint64_t fixed_ns = MIN(ns, MIN(FIXED_COST_SPREAD * split->least_ns, MOST_FIXED_NS));

      cost->split_host_ns += vprof_share(fixed_ns, split->host_ns, ns);
      cost->split_gpu_ns += vprof_share(fixed_ns, split->gpu_ns, ns);
   }
   *split = (struct vprof_split){.least_ns = split->least_ns};
}

static void
add_to_split(struct vprof_split *split, const struct vprof_call *call)
{
   split->host_ns += steady_host_ns(call);
   split->gpu_ns += vprof_value_or_0(call->pass_gpu_ns);
   split->draws += call->draws;
}

/* Returns when the name was last used, or 0. A name that was pushed out counts as new. */
static uint64_t
use_again(struct vprof_last_use *uses, uint64_t name, uint64_t now)
{
   struct vprof_last_use *use =
      &uses[(name * UINT64_C(0x9e3779b97f4a7c15) >> 32) % VPROF_TRACKED_NAMES];
   uint64_t before = use->name == name ? use->when : 0;

   *use = (struct vprof_last_use){name, now};
   return before;
}

static void
end_visit(struct vprof_slow_paths *paths)
{
   struct vprof_slow_cost *cost =
      paths->returned ? cost_of(paths, VPROF_SLOW_TARGET_SWITCHES) : NULL;

   if (cost) {
      cost->count++;
      add_weight(paths,
                 (struct weight){VPROF_SLOW_TARGET_SWITCHES, .object = paths->target, .ns = 1});
   }
   end_split(&paths->on_target, cost);
   paths->returned = false;
   paths->target = NULL;
}

/* A return to a target is needless if nothing since the last visit read what any target holds. */
static void
follow_targets(struct vprof_slow_paths *paths, const struct vprof_call *call)
{
   bool renders = call->kind == VPROF_KIND_DRAW || call->kind == VPROF_KIND_CLEAR;

   if (renders && call->target != paths->target) {
      end_visit(paths);
      paths->target = call->target;

      uint64_t before = use_again(paths->targets, (uintptr_t)call->target, ++paths->visit);
      paths->returned = before > MAX(paths->first_visit, paths->last_read_visit);
   }
   if (call->reads_target || (call->pass && !renders) || call->cause == VPROF_CAUSE_READBACK ||
       call->host_slow_path == VPROF_SLOW_PIXEL_READBACK) {
      paths->last_read_visit = paths->visit;
      paths->returned = false;
   }
   if (renders)
      add_to_split(&paths->on_target, call);
   if (paths->returned && call->draws) {
      paths->of_call |= 1u << VPROF_SLOW_TARGET_SWITCHES;
      add_weight(paths, (struct weight){VPROF_SLOW_TARGET_SWITCHES, call->stack, .ns = 1});
   }
}

static void
add_draw_cost(struct vprof_slow_cost *cost, const struct vprof_call *call)
{
   cost->count += call->draws;
   cost->guest_ns += vprof_value_or_0(call->guest_ns);
   cost->host_ns += steady_host_ns(call);
}

/* Blended draws must keep their order. The first of a pass or a submit pays for that. */
static void
add_draw(struct vprof_slow_paths *paths, const struct vprof_call *call)
{
   bool switches = call->program.name != paths->program;
   bool returns =
      switches && use_again(paths->programs, call->program.name, paths->visit) == paths->visit;
   bool is_first = call->pass != paths->pass || !paths->submit.draws;

   if (call->pass != paths->pass)
      use_again(paths->programs, call->program.name, paths->visit);
   paths->program = call->program.name;
   paths->pass = call->pass;
   if (call->large || call->empty || is_first || call->slow_path ||
       (switches && (!returns || call->blended)))
      return;

   enum vprof_slow_path path = switches ? VPROF_SLOW_PROGRAM_SWITCHES : VPROF_SLOW_SMALL_DRAWS;
   add_draw_cost(charge_call(paths, path), call);
   if (call->stack) {
      g_autofree char *name = vprof_program_name(call->program.name, call->program.label);

      add_weight(paths, (struct weight){path, call->stack, vprof_intern_string(name), .ns = 1});
   }
}

static void
add_host_reason(struct vprof_slow_paths *paths, enum vprof_slow_path path,
                const struct vprof_call *call, uint64_t ns)
{
   g_autofree char *program = call->program.name == VPROF_NONE
                                 ? NULL
                                 : vprof_program_name(call->program.name, call->program.label);
   g_autofree char *detail =
      path == VPROF_SLOW_BLIT
         ? g_strdup_printf("That is because %s", vprof_host_reason_words[call->host_reason])
      : path == VPROF_SLOW_RECOMPILE
         ? g_strdup_printf("In %s, what changed is %s", program ? program : "a program",
                           vprof_host_reason_words[call->host_reason])
      : program ? g_strdup_printf("It is the first use of %s", program)
                : NULL;

   add_weight(paths, (struct weight){path, call->stack, NULL, vprof_intern_string(detail), ns});
}

static void
add_compile(struct vprof_slow_paths *paths, const struct vprof_call *call)
{
   bool again = call->host_slow_path == VPROF_SLOW_RECOMPILE && call->host_reason;
   enum vprof_slow_path path = again || call->slow_path == VPROF_SLOW_RECOMPILE
                                  ? VPROF_SLOW_RECOMPILE
                                  : VPROF_SLOW_LATE_COMPILE;
   struct vprof_slow_cost *cost = charge_call(paths, path);

   cost->host_ns += call->host.compile_ns;
   cost->count += again || (!call->context->guest.present && call->host.estimated_ns);
   if (again || call->kind == VPROF_KIND_DRAW)
      add_host_reason(paths, again ? path : VPROF_SLOW_LATE_COMPILE, call, call->host.compile_ns);
}

/* The path that the host's side of a call shows, where the guest gives none. */
static enum vprof_slow_path
path_on_host(const struct vprof_call *call)
{
   if (call->host_slow_path == VPROF_SLOW_BLIT)
      return call->host_reason ? VPROF_SLOW_BLIT : VPROF_SLOW_NONE;
   if (call->context->guest.present || call->host_slow_path == VPROF_SLOW_RECOMPILE)
      return VPROF_SLOW_NONE;
   if (call->host_slow_path)
      return call->large ? VPROF_SLOW_NONE : call->host_slow_path;
   if (call->cause == VPROF_CAUSE_UPLOAD && call->bytes < VPROF_SMALL_UPLOAD_BYTES)
      return VPROF_SLOW_SMALL_UPLOADS;
   if (call->kind == VPROF_KIND_FLUSH)
      return VPROF_SLOW_FREQUENT_FLUSH;
   return call->kind == VPROF_KIND_RESOURCE ? VPROF_SLOW_RESOURCE_CHURN : VPROF_SLOW_NONE;
}

static uint64_t
latency_of(const struct vprof_call *call)
{
   const struct vprof_overlap *during = &call->during_wait;

   return vprof_minus(vprof_value_or_0(call->wait_ns), during->cpu_ns + during->compile_ns +
                                                          during->upload_ns + during->readback_ns +
                                                          during->gpu_ns + during->gpu_queue_ns);
}

/* A run of blits has one GPU sample, so each is given an equal part. */
static void
share_blits(struct vprof_slow_paths *paths, enum vprof_slow_path path, uint64_t gpu_ns)
{
   paths->blits[path]++;
   paths->all_blits++;
   if (gpu_ns == VPROF_NONE)
      return;
   for (unsigned i = 0; i < VPROF_SLOW_PATH_COUNT; i++) {
      if (i && paths->blits[i])
         cost_of(paths, i)->gpu_ns += vprof_share(gpu_ns, paths->blits[i], paths->all_blits);
      paths->blits[i] = 0;
   }
   paths->all_blits = 0;
}

void
vprof_slow_paths_add_call(struct vprof_slow_paths *paths, const struct vprof_call *call)
{
   const struct vprof_recorded_context *context = call->context;
   enum vprof_slow_path path = call->slow_path ? call->slow_path : path_on_host(call);
   struct vprof_slow_cost *cost = path ? charge_call(paths, path) : NULL;

   if (vprof_kind_is_ours(call->kind))
      return;
   if (call->host.compile_ns)
      add_compile(paths, call);
   follow_targets(paths, call);
   if (call->kind == VPROF_KIND_BLIT && stands_alone(call))
      share_blits(paths, path, call->pass_gpu_ns);
   if (call->kind == VPROF_KIND_DRAW && !path)
      add_draw(paths, call);

   if (cost) {
      cost->host_ns += steady_host_ns(call);
      cost->gpu_ns += call->kind == VPROF_KIND_DRAW ? vprof_value_or_0(call->gpu_ns) : 0;
      cost->latency_ns += latency_of(call);
      cost->unforced_ns +=
         call->submits || paths->forced ? 0 : vprof_value_or_0(call->wait_ns) - latency_of(call);
   } else {
      add_to_split(&paths->submit, call);
   }
   if (cost && !call->slow_path) {
      cost->count++;
      cost->bytes += vprof_value_or_0(call->bytes);
   }
   if (path == VPROF_SLOW_BLIT)
      add_host_reason(paths, path, call, 1 + steady_host_ns(call));
   if (context->guest.present ? call->submits > 0 : call->kind == VPROF_KIND_FLUSH) {
      end_split(&paths->submit, cost);
      paths->forced = cost && path != VPROF_SLOW_FREQUENT_FLUSH;
   }
}

static void
add_cost(struct vprof_slow_cost *sum, const struct vprof_slow_cost *cost)
{
   for (unsigned i = 0; i < G_N_ELEMENTS(sum->values); i++)
      sum->values[i] += cost->values[i];
}

static void
tally_weight(struct vprof_tally *tally, const char *first, const char *second, uint64_t ns)
{
   if (!first && !second)
      return;
   if (!tally->entries)
      vprof_tally_init(tally);
   vprof_tally_find(tally, &(struct vprof_key){0, {first, second}})->cost_ns += ns;
}

/* Loading is where compiling and making textures belong, though decoding them on the CPU does not.
 * Returns the set of paths that count.
 */
static uint32_t
follow_loading(struct vprof_slow_paths *paths, const struct vprof_frame *frame, bool is_hitch)
{
   bool makes_much =
      vprof_value_or_0(frame->resources_created) >= 2 * paths->usual_made + LOADING_RESOURCES ||
      vprof_value_or_0(frame->links) >= LOADING_PROGRAMS;

   if (is_hitch && makes_much)
      paths->last_load = frame->number;
   if (!is_hitch)
      paths->usual_made = vprof_value_or_0(frame->resources_created);
   return frame->number - paths->last_load <= SETTLING_FRAMES &&
                (is_hitch || vprof_value_or_0(frame->links))
             ? 1u << VPROF_SLOW_COMPRESSED_FALLBACK
             : UINT32_MAX;
}

void
vprof_slow_paths_add_frame(struct vprof_slow_paths *paths, const struct vprof_frame *frame,
                           bool is_hitch)
{
   end_visit(paths);
   end_split(&paths->submit, NULL);
   paths->first_visit = paths->visit;
   if (frame->swizzle_ns)
      *cost_of(paths, VPROF_SLOW_HOST_SWIZZLE) =
         (struct vprof_slow_cost){.count = 1, .host_ns = frame->swizzle_ns};
   if (frame->pixels != VPROF_NONE) {
      paths->pixels += frame->pixels;
      paths->target_pixels += frame->target_pixels;
   }

   uint32_t counted = follow_loading(paths, frame, is_hitch);
   for (unsigned i = 0; paths->weights && i < paths->weights->len; i++) {
      const struct weight *weight = &g_array_index(paths->weights, struct weight, i);

      if (counted & 1u << weight->path) {
         tally_weight(&paths->of[weight->path].sites, weight->stack, NULL, weight->ns);
         tally_weight(&paths->of[weight->path].objects, weight->object, weight->detail, weight->ns);
      }
   }
   if (paths->weights)
      g_array_set_size(paths->weights, 0);

   paths->of_frame = paths->taken & counted;
   paths->frames++;
   paths->hitches += is_hitch;
   for (; paths->taken; paths->taken &= paths->taken - 1) {
      unsigned path = (unsigned)__builtin_ctz(paths->taken);
      const struct vprof_slow_cost *cost = &paths->frame[path];

      if (counted & 1u << path) {
         paths->of[path].frames++;
         add_cost(&paths->of[path].all, cost);
      }
      if (counted & 1u << path && is_hitch)
         add_cost(&paths->of[path].in_hitches, cost);
      paths->of_frame_ns[path] = cost->guest_ns + cost->latency_ns + cost->host_ns + cost->gpu_ns;
      paths->frame[path] = (struct vprof_slow_cost){0};
   }
}

static void
for_each_tally(struct vprof_slow_paths *paths, void (*act)(struct vprof_tally *tally))
{
   for (unsigned i = 0; i < VPROF_SLOW_PATH_COUNT; i++) {
      if (paths->of[i].sites.entries)
         act(&paths->of[i].sites);
      if (paths->of[i].objects.entries)
         act(&paths->of[i].objects);
   }
}

static void
rank(struct vprof_tally *tally)
{
   vprof_tally_rank(tally, false);
}

void
vprof_slow_paths_rank(struct vprof_slow_paths *paths)
{
   for_each_tally(paths, rank);
}

void
vprof_slow_paths_finish(struct vprof_slow_paths *paths)
{
   for_each_tally(paths, vprof_tally_finish);
   g_clear_pointer(&paths->weights, g_array_unref);
}

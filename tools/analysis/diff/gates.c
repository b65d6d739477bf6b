/* SPDX-License-Identifier: MIT */

#include "gates.h"

#include "common/base/vprof_clock.h"
#include "slow_frames.h"
#include "stretches.h"

/* Frames that may be slow by chance in all of a side's runs, where none is expected. */
#define STRAYS 2
/* The tail of one program's CPU time differs by this much. */
#define TAIL_NOISE 0.1
/* Half of the least that a hitch adds. */
#define LEAST_SPIKE_NS (4.0 * VPROF_MS)
#define MOST_SPIKE_NS  (60.0 * VPROF_S)

const char *
vprof_gate_name(const struct vprof_gate *gate)
{
   return gate->figure == VPROF_FIGURE_P99       ? "p99"
          : gate->figure == VPROF_FIGURE_HITCHES ? "hitches"
                                                 : vprof_metric_infos[gate->work].key;
}

static bool
find_figure(const char *name, struct vprof_gate *gate, GError **error)
{
   g_autoptr(GString) names = g_string_new("mean");

   for (unsigned i = 0; i < VPROF_FIGURE_WORK + VPROF_METRIC_COUNT; i++) {
      gate->figure = MIN(i, VPROF_FIGURE_WORK);
      gate->work = i - gate->figure;
      if (gate->figure == VPROF_FIGURE_WORK && !vprof_metric_is_work(gate->work))
         continue;
      if (!strcmp(name, vprof_gate_name(gate)))
         return true;
      g_string_append_printf(names, ", %s", vprof_gate_name(gate));
   }
   return vprof_fail(error, "--fail-above has no figure '%s'; it has %s", name, names->str);
}

static bool
parse_limit(const char *text, double *mean_percent, GArray *gates, GError **error)
{
   const char *equals = strchr(text, '='), *number = equals ? equals + 1 : text;
   g_autofree char *name = equals ? g_strndup(text, (size_t)(equals - text)) : g_strdup("mean");
   char *end;
   struct vprof_gate gate = {.percent = g_ascii_strtod(number, &end)};

   if (end == number || (*end && strcmp(end, "%") != 0) || !isfinite(gate.percent) ||
       gate.percent < 0)
      return vprof_fail(
         error, "--fail-above takes a percentage from 0 up, as in 10 or p99=20, not '%s'", text);
   if (!strcmp(name, "mean")) {
      *mean_percent = gate.percent;
      return true;
   }
   if (!find_figure(name, &gate, error))
      return false;
   for (unsigned i = 0; i < gates->len; i++) {
      if (!strcmp(name, vprof_gate_name(&g_array_index(gates, struct vprof_gate, i))))
         g_array_remove_index(gates, i);
   }
   g_array_append_val(gates, gate);
   return true;
}

bool
vprof_gates_parse(char *const *lists, double *mean_percent, GArray *gates, GError **error)
{
   for (; lists && *lists; lists++) {
      g_auto(GStrv) limits = g_strsplit(*lists, ",", -1);

      /* "2,5" may be meant as 2.5, and "" has no parts. */
      if (!strchr(*lists, '=') && !parse_limit(*lists, mean_percent, gates, error))
         return false;
      for (char **limit = limits; *limit; limit++) {
         if (limit != limits && !strchr(*limit, '='))
            return vprof_fail(
               error,
               "in --fail-above %s, '%s' has no figure: write mean=%s, or a point for a decimal",
               *lists, *limit, *limit);
         if (!parse_limit(*limit, mean_percent, gates, error))
            return false;
      }
   }
   return true;
}

/* One figure of each of a side's runs. */
struct range {
   struct vprof_spread spread;
   double least, most;
};

static void
range_add(struct range *range, double value)
{
   range->least = range->spread.count ? fmin(range->least, value) : value;
   range->most = range->spread.count ? fmax(range->most, value) : value;
   vprof_spread_add(&range->spread, value);
}

static double
mean_of(struct range range)
{
   return range.spread.count ? range.spread.mean : NAN;
}

/* What every new run has to be above. */
static double
bar_of(struct range old, double limit)
{
   return fmax(old.most, mean_of(old) * (1 + limit));
}

struct check {
   struct vprof_gate *gate;
   const struct vprof_comparison *comparison;
   const struct vprof_runs *old, *new;
   double limit;
   unsigned runs;  /* of the side with fewer */
   bool has_needs; /* without them, to blame the machine would let any regression through */
};

/* How many more slow frames than expected each run may have by chance. */
static unsigned
strays_of(const struct check *check, double expected)
{
   return (unsigned)((STRAYS + 2 * sqrt(expected)) / check->runs);
}

static struct range
p99_of(const struct check *check, enum vprof_age age, enum vprof_length length, bool less_strays)
{
   const struct vprof_runs *runs = &check->comparison->runs[age];
   struct range range = {0};

   for (unsigned i = 0; i < runs->count; i++) {
      g_autoptr(GArray) longest = vprof_longest_frames(check->comparison, age, i, length);
      unsigned rank = longest->len / 100;

      rank += less_strays ? strays_of(check, rank) : 0;
      range_add(&range, rank < longest->len ? g_array_index(longest, double, rank) : 0);
   }
   return range;
}

static enum vprof_basis
judge_p99(const struct check *check)
{
   struct range old = p99_of(check, VPROF_OLD, VPROF_LENGTH_WALL, false);
   struct range new = p99_of(check, VPROF_NEW, VPROF_LENGTH_WALL, false);
   double bar = bar_of(old, check->limit);

   check->gate->means[VPROF_OLD] = check->gate->expected = mean_of(old);
   check->gate->means[VPROF_NEW] = mean_of(new);
   if (!(mean_of(new) > mean_of(old) * (1 + check->limit)))
      return VPROF_BASIS_NONE;
   if (new.least <= bar)
      return VPROF_BASIS_NOISE;
   if (p99_of(check, VPROF_NEW, VPROF_LENGTH_WALL, true).least <= bar)
      return VPROF_BASIS_SCATTER;

   if (!check->has_needs)
      return VPROF_BASIS_GATE;

   /* A need is the sum of stages that overlap, so it grows by a smaller share than the frame. */
   struct range needs = p99_of(check, VPROF_OLD, VPROF_LENGTH_NEED, false);
   double growth_ns = fmax(check->limit / 2, TAIL_NOISE) * fmax(mean_of(needs), mean_of(old));
   return p99_of(check, VPROF_NEW, VPROF_LENGTH_NEED, true).least >
                fmax(needs.most, mean_of(needs) + growth_ns)
             ? VPROF_BASIS_GATE
             : VPROF_BASIS_MACHINE;
}

/* A longer run has more hitches, whether they come with its frames or with time. */
static double
length_ratio(const struct check *check)
{
   double frames = ((double)check->new->frames_timed / check->new->count) /
                   ((double)check->old->frames_timed / check->old->count);
   double pace = check->new->means.ns[VPROF_COST_FRAME] / check->old->means.ns[VPROF_COST_FRAME];

   return check->comparison->paired ? 1 : frames * fmax(1, pace);
}

static bool
are_surely_more(const struct check *check, struct range old, struct range new)
{
   return new.least > fmax(bar_of(old, check->limit), old.most + strays_of(check, old.most));
}

/* Whether more frames need much more than their neighbours, at any size. The old's count from half
 * that size, or those that are near it would come and go.
 */
static bool
has_more_spikes(const struct check *check)
{
   g_autoptr(GPtrArray) spikes = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);

   for (enum vprof_age age = 0; age < VPROF_AGES; age++) {
      for (unsigned i = 0; i < check->comparison->runs[age].count; i++)
         g_ptr_array_add(spikes,
                         vprof_longest_frames(check->comparison, age, i, VPROF_LENGTH_SPIKE));
   }
   for (int doublings = 0; ldexp(LEAST_SPIKE_NS, doublings) < MOST_SPIKE_NS; doublings++) {
      struct range counts[VPROF_AGES] = {0};

      for (unsigned i = 0; i < spikes->len; i++) {
         const GArray *sizes = spikes->pdata[i];
         bool is_old = i < check->old->count;
         unsigned count = 0;

         while (count < sizes->len &&
                g_array_index(sizes, double, count) > ldexp(LEAST_SPIKE_NS, doublings - is_old))
            count++;
         range_add(&counts[is_old ? VPROF_OLD : VPROF_NEW],
                   count * (is_old ? length_ratio(check) : 1));
      }
      if (are_surely_more(check, counts[VPROF_OLD], counts[VPROF_NEW]))
         return true;
   }
   return false;
}

static enum vprof_basis
judge_hitches(const struct check *check)
{
   struct range old = {0}, new = {0};

   for (unsigned i = 0; i < check->old->count; i++)
      range_add(&old, check->old->of[i].hitches * length_ratio(check));
   for (unsigned i = 0; i < check->new->count; i++)
      range_add(&new, check->new->of[i].hitches);

   check->gate->expected = mean_of(old);
   check->gate->means[VPROF_OLD] = mean_of(old) / length_ratio(check);
   check->gate->means[VPROF_NEW] = mean_of(new);
   if (!(mean_of(new) > mean_of(old) * (1 + check->limit)))
      return VPROF_BASIS_NONE;
   if (new.least <= bar_of(old, check->limit))
      return VPROF_BASIS_NOISE;
   if (!are_surely_more(check, old, new))
      return VPROF_BASIS_SCATTER;
   return check->has_needs && !has_more_spikes(check) ? VPROF_BASIS_MACHINE : VPROF_BASIS_GATE;
}

static enum vprof_basis
judge_work(const struct check *check)
{
   struct vprof_gate *gate = check->gate;
   struct range old = {0}, new = {0};

   for (unsigned i = 0; i < check->old->count; i++)
      range_add(&old, check->old->of[i].means.work[gate->work]);
   for (unsigned i = 0; i < check->new->count; i++)
      range_add(&new, check->new->of[i].means.work[gate->work]);

   gate->means[VPROF_OLD] = gate->expected = mean_of(old);
   gate->means[VPROF_NEW] = mean_of(new);
   if (!(mean_of(new) > mean_of(old) * (1 + check->limit)))
      return VPROF_BASIS_NONE;
   if (new.least <= bar_of(old, check->limit))
      return VPROF_BASIS_NOISE;

   /* What happens once in each of several runs is no stray, if the old's all agree. */
   bool is_exact = check->runs > STRAYS && old.least == old.most;
   return is_exact || vprof_work_moved(check->comparison, gate->work) ? VPROF_BASIS_GATE
                                                                      : VPROF_BASIS_SCATTER;
}

void
vprof_gate_judge(struct vprof_gate *gate, const struct vprof_comparison *comparison,
                 const struct vprof_judgement *judgement)
{
   const struct vprof_runs *old = &comparison->runs[VPROF_OLD], *new = &comparison->runs[VPROF_NEW];
   const struct check check = {
      .gate = gate,
      .comparison = comparison,
      .old = old,
      .new = new,
      .limit = gate->percent / 100,
      .runs = MIN(old->count, new->count),
      .has_needs = !isnan(judgement->cpu_ns[VPROF_OLD] + judgement->cpu_ns[VPROF_NEW]),
   };

   gate->means[VPROF_OLD] = gate->means[VPROF_NEW] = gate->expected = NAN;
   gate->basis = comparison->in_totals                  ? VPROF_BASIS_NONE
                 : gate->figure == VPROF_FIGURE_P99     ? judge_p99(&check)
                 : gate->figure == VPROF_FIGURE_HITCHES ? judge_hitches(&check)
                                                        : judge_work(&check);
}

const struct vprof_gate *
vprof_gates_failure(const GArray *gates)
{
   for (unsigned i = 0; i < gates->len; i++) {
      if (g_array_index(gates, struct vprof_gate, i).basis == VPROF_BASIS_GATE)
         return &g_array_index(gates, struct vprof_gate, i);
   }
   return NULL;
}

/* SPDX-License-Identifier: MIT */

#include "cap.h"

#include <math.h>

#include "common/base/vprof_clock.h"
#include "estimate.h"
#include "stages.h"

#define SHORTEST_PERIOD_NS (4 * VPROF_MS)
#define RATE_TOLERANCE     0.004
#define STRETCH            16 /* frames */

/* As parts of the period, of the frames, and of the time. */
#define JITTER    0.25
#define STEADY    0.1
#define ON_TIME   0.7
#define MIN_SLACK 0.05
#define SATURATED 0.93

bool
vprof_is_display_rate(double frame_ns)
{
   static const double rates[] = {24, 25, 30, 50, 60, 72, 75, 90, 100, 120, 144, 165, 240};

   for (unsigned i = 0; i < G_N_ELEMENTS(rates); i++) {
      if (fabs(frame_ns * rates[i] / VPROF_S - 1) < RATE_TOLERANCE)
         return true;
   }
   return false;
}

struct vprof_paced_frame
vprof_paced_frame(const struct vprof_frame *frame)
{
   const struct vprof_sleep_record *sleep = &frame->sleep;
   uint64_t others_ns = sleep->thread_ns + frame->followed_ns;

   return (struct vprof_paced_frame){
      (float)frame->frame_ns,
      (float)(vprof_minus(frame->idle_ns, sleep->starved_ns + others_ns) + frame->window_wait_ns),
      (float)(sleep->starved_ns + sleep->thread_ns),
      others_ns > frame->idle_ns / 2 && sleep->locked_ns};
}

/* The part of `present` that is no one's work. */
static uint64_t
present_wait_ns(const struct vprof_metrics *total)
{
   uint64_t copy_ns = total->readbacks ? 0 : total->readback_ns;

   if (!vprof_value_or_0(total->guest_ns))
      return 0;
   return vprof_minus(total->shares_ns[VPROF_LIMIT_PRESENT],
                      vprof_minus(total->guest_ns, total->app_ns + total->driver_ns) + copy_ns);
}

static uint64_t
sync_wait_ns(const struct vprof_metrics *total)
{
   return vprof_minus(total->shares_ns[VPROF_LIMIT_SYNC],
                      vprof_value_or_0(total->gpu_queue_ns) + vprof_value_or_0(total->others_ns));
}

void
vprof_cap_charge(struct vprof_metrics *total)
{
   const uint64_t waits_ns[VPROF_LIMIT_COUNT] = {
      /* The host alone cannot tell the guest's wait from its work. */
      [VPROF_LIMIT_APP] = vprof_value_or_0(total->guest_ns) ? 0 : total->shares_ns[VPROF_LIMIT_APP],
      [VPROF_LIMIT_IDLE] = total->shares_ns[VPROF_LIMIT_IDLE],
      [VPROF_LIMIT_SYNC] = sync_wait_ns(total),
      [VPROF_LIMIT_PRESENT] = present_wait_ns(total),
   };

   for (unsigned i = 0; i < VPROF_LIMIT_COUNT; i++) {
      total->shares_ns[i] -= waits_ns[i];
      total->shares_ns[VPROF_LIMIT_CAPPED] += waits_ns[i];
   }
}

/* This leaves them in their order. */
static double
quantile(const double *values, unsigned count, double place)
{
   g_autofree double *sorted = g_memdup2(values, count * sizeof(*values));

   return vprof_quantile(sorted, count, place);
}

/* Takes the middle out of the values, and cuts outliers down. */
static void
centre(double *values, unsigned count)
{
   double middle = quantile(values, count, 0.5);
   double reach = MAX(quantile(values, count, 0.9) - middle, middle - quantile(values, count, 0.1));

   for (unsigned i = 0; i < count; i++)
      values[i] = CLAMP(values[i] - middle, -reach, reach);
}

/* Of a against b. They are NAN if either never changes. */
struct line {
   double correlation, slope;
};

static struct line
fit_line(const double *a, const double *b, unsigned count)
{
   double sum_a = 0, sum_b = 0, aa = 0, bb = 0, ab = 0;

   for (unsigned i = 0; i < count; i++) {
      sum_a += a[i];
      sum_b += b[i];
      aa += a[i] * a[i];
      bb += b[i] * b[i];
      ab += a[i] * b[i];
   }
   aa -= sum_a * sum_a / count;
   bb -= sum_b * sum_b / count;
   ab -= sum_a * sum_b / count;
   return (struct line){ab / sqrt(aa * bb), ab / bb};
}

static double
spread(const double *values, unsigned count)
{
   return quantile(values, count, 0.9) - quantile(values, count, 0.1);
}

/* How much more a stretch of frames varies than one does. The sums are room to work in. */
static double
drift(const double *errors, double *sums, unsigned count)
{
   unsigned stretches = count > STRETCH ? count - STRETCH : 0;

   for (unsigned i = 0; i < stretches; i++) {
      sums[i] = 0;
      for (unsigned j = 0; j < STRETCH; j++)
         sums[i] += errors[i + j];
   }
   return stretches ? spread(sums, stretches) / spread(errors, count) : NAN;
}

/* The median, or a whole part of it that many frames take. */
static double
rough_period_ns(const GArray *frames)
{
   g_autofree double *lengths = g_new(double, frames->len);

   for (unsigned i = 0; i < frames->len; i++)
      lengths[i] = g_array_index(frames, struct vprof_paced_frame, i).frame_ns;

   double median = vprof_quantile(lengths, frames->len, 0.5);
   double low = vprof_quantile(lengths, frames->len, 0.15), times = round(median / low);
   return times <= 3 && fabs(median / low - times) < 0.1 ? median / times : median;
}

/* Work that is too long for one refresh of the usual display waits for the next. */
static double
refresh_ns(double period_ns, double work_ns)
{
   double usual_ns = (double)VPROF_S / 60, times = round(period_ns / usual_ns);

   return times >= 2 && fabs(period_ns / usual_ns / times - 1) < 0.02 &&
                work_ns > (times - 1) * usual_ns
             ? period_ns / times
             : period_ns;
}

struct fit {
   struct vprof_cap cap;
   unsigned count;   /* of the frames that take a whole number of periods */
   double spread_ns; /* of their errors */
   double echo;      /* the correlation of each one's error with the next one's: -0.5 for a clock */
   double drift;     /* 1 for a clock, and otherwise about the root of STRETCH */
   unsigned awaiting; /* frames that sleep mostly for another thread or context */
   struct line give;  /* of sleep against the rest of the frame: -1 for a limiter */
   double growth;     /* the slope of the whole frame against that rest: 0 for a limiter */
};

static double
periods_in(double frame_ns, double period_ns)
{
   return CLAMP(round(frame_ns / period_ns), 1, UINT32_MAX);
}

/* Whether there is such a frame, and it is further than that from a whole number of periods. */
static bool
strays(const GArray *frames, unsigned i, double period_ns, double most)
{
   if (i >= frames->len)
      return false;

   double frame_ns = g_array_index(frames, struct vprof_paced_frame, i).frame_ns;
   return fabs(frame_ns / period_ns - periods_in(frame_ns, period_ns)) > most;
}

static struct fit
fit_period(const GArray *frames, double rough_ns)
{
   g_autoptr(GArray) room = g_array_sized_new(false, false, 4 * sizeof(double), frames->len);
   double *errors = (double *)g_array_set_size(room, frames->len)->data;
   double *asleep = errors + frames->len, *awake = asleep + frames->len,
          *sums = awake + frames->len;
   struct fit fit = {.cap.frames = frames->len};
   double total_ns = 0, periods = 0;
   unsigned on_time = 0;

   for (unsigned i = 0; i < frames->len; i++) {
      struct vprof_paced_frame frame = g_array_index(frames, struct vprof_paced_frame, i);
      double times = periods_in(frame.frame_ns, rough_ns);

      fit.awaiting += frame.awaits;
      fit.cap.late_frames += times > 1;
      fit.cap.missed += (uint64_t)times - 1;
      if (strays(frames, i, rough_ns, JITTER))
         continue;
      on_time++;
      /* A late waking lengthens one frame and shortens the next. One of them alone is drift. */
      if (strays(frames, i, rough_ns, STEADY) &&
          (strays(frames, i - 1, rough_ns, JITTER) || strays(frames, i + 1, rough_ns, JITTER)))
         continue;
      errors[fit.count] = frame.frame_ns - times * rough_ns;
      asleep[fit.count] = frame.asleep_ns;
      awake[fit.count++] = frame.frame_ns - frame.asleep_ns - frame.estimated_ns;
      total_ns += frame.frame_ns;
      periods += times;
   }
   if (on_time < ON_TIME * frames->len)
      return (struct fit){0};

   fit.spread_ns = spread(errors, fit.count);
   fit.drift = drift(errors, sums, fit.count);
   centre(errors, fit.count);
   centre(asleep, fit.count);
   centre(awake, fit.count);
   fit.cap.period_ns = (uint64_t)(total_ns / periods);
   fit.echo = fit_line(errors, errors + 1, fit.count - 1).correlation;
   fit.give = fit_line(asleep, awake, fit.count);
   fit.growth = fit_line(errors, awake, fit.count).slope;
   return fit;
}

/* A stage that is always at work is a clock too. */
static bool
is_saturated(const struct vprof_metric_sums *sums, enum vprof_stage stage)
{
   uint64_t busy_ns = vprof_stage_busy_ns(sums, stage);

   return busy_ns != VPROF_NONE &&
          (double)busy_ns > SATURATED * (double)vprof_metric_mean(sums, VPROF_METRIC_FRAME_NS);
}

/* So is QEMU's timer for fences. */
static bool
may_be_polling(uint64_t period_ns)
{
   return (period_ns + VPROF_MS / 2) % (10 * VPROF_MS) < VPROF_MS;
}

static uint64_t
sleep_ns(const struct vprof_metrics *total)
{
   return total->shares_ns[VPROF_LIMIT_IDLE] + MIN(total->window_wait_ns, present_wait_ns(total));
}

bool
vprof_seems_capped(const struct vprof_metric_sums *sums)
{
   return sums->measured.idle_ns &&
          (double)sleep_ns(&sums->total) > MIN_SLACK * (double)sums->total.frame_ns &&
          vprof_is_display_rate((double)vprof_metric_mean(sums, VPROF_METRIC_FRAME_NS));
}

/* Without a clock the echo has a deviation of 1 / sqrt(count), and for work that alternates it is
 * -1. */
static bool
is_clocked(const struct fit *fit)
{
   return fit->echo < -0.3 && fit->echo > -0.8 && fit->echo * sqrt(fit->count) < -3.3 &&
          fit->drift < 1.7;
}

/* Enough at a display's rate. A run of a few stretches shows as much by chance. */
static bool
seems_clocked(const struct fit *fit)
{
   return fit->count >= 4 * STRETCH && fit->echo < -0.2 && !(fit->drift > 2.5);
}

/* Enough at a display's rate too. On a busy machine, wakings that are late for many frames in a row
 * hide a clock's echo, and look like drift.
 */
static bool
waits_steadily(const struct fit *fit, const struct vprof_metrics *total)
{
   return fit->count >= 4 * STRETCH && fit->spread_ns < STEADY * (double)fit->cap.period_ns &&
          sync_wait_ns(total) > total->frame_ns / 2 && !may_be_polling(fit->cap.period_ns);
}

/* The host sees no sleep, so the clock must speak for itself. */
static struct vprof_cap
find_from_host(const GArray *frames, const struct vprof_metrics *total, double rough_ns)
{
   struct fit fit = fit_period(frames, rough_ns);
   bool has_slack =
      (double)total->shares_ns[VPROF_LIMIT_APP] >= MIN_SLACK * (double)total->frame_ns;
   bool keeps_time = is_clocked(&fit) || seems_clocked(&fit);

   return has_slack && keeps_time && vprof_is_display_rate((double)fit.cap.period_ns) &&
                !may_be_polling(fit.cap.period_ns)
             ? fit.cap
             : (struct vprof_cap){0};
}

struct vprof_cap
vprof_cap_find(const GArray *frames, const struct vprof_metric_sums *sums)
{
   const struct vprof_metrics *total = &sums->total;
   double rough_ns = rough_period_ns(frames);

   if (!(rough_ns > 0) || is_saturated(sums, VPROF_STAGE_HOST) ||
       is_saturated(sums, VPROF_STAGE_GPU))
      return (struct vprof_cap){0};
   if (!sums->measured.idle_ns)
      return find_from_host(frames, total, rough_ns);
   /* The scheduler's ticks are a clock too, for a thread that mostly waits for its turn. */
   if (total->shares_ns[VPROF_LIMIT_STARVED] > total->frame_ns / 2)
      return (struct vprof_cap){0};

   uint64_t least_ns = (uint64_t)(MIN_SLACK * (double)total->frame_ns);
   uint64_t idle_ns = total->shares_ns[VPROF_LIMIT_IDLE];
   uint64_t slack_ns = idle_ns + present_wait_ns(total) + sync_wait_ns(total);
   bool sleeps = sleep_ns(total) >= least_ns, in_program = idle_ns > slack_ns / 2;
   double work_ns = (double)vprof_minus(total->frame_ns, slack_ns) / (double)sums->frames;
   struct fit fit = fit_period(frames, in_program ? rough_ns : refresh_ns(rough_ns, work_ns));

   /* A display's rate is evidence too, so less is then needed. */
   bool clocked = is_clocked(&fit);
   /* A wait for work that goes on meanwhile gives too, and only samples tell it from sleep. So
    * does a sleep from which too long a wait for a CPU was taken, but then the frame still grows.
    */
   bool gives = sleeps && fit.awaiting < frames->len / 8 && fit.give.slope < -0.6 &&
                fit.give.correlation * sqrt(fit.count) < -3.3 && fit.growth < 0.5;
   bool at_rate = vprof_is_display_rate((double)fit.cap.period_ns) &&
                  (sleeps || !may_be_polling(fit.cap.period_ns));

   fit.cap.in_program = in_program || is_saturated(sums, VPROF_STAGE_GUEST);
   /* A compositor's timer may be no clock at all. A swap also sleeps while an X server copies the
    * image, but for no longer than the other copies take.
    */
   uint64_t window_ns = sleep_ns(total) - idle_ns;
   if (window_ns > total->frame_ns / 3 && fit.cap.period_ns >= SHORTEST_PERIOD_NS &&
       window_ns / 3 > total->shares_ns[VPROF_LIMIT_PRESENT] - window_ns)
      return fit.cap;
   if (at_rate ? clocked || gives || (slack_ns >= least_ns && seems_clocked(&fit)) ||
                    waits_steadily(&fit, total)
               : (clocked || gives) && idle_ns >= 2 * least_ns && fit.cap.in_program)
      return fit.cap;
   return (struct vprof_cap){0};
}

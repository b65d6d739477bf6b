/* SPDX-License-Identifier: MIT */

/* The contexts in what was read, and what one pass over each can tell about it. */

#ifndef VPROF_PROFILE_H
#define VPROF_PROFILE_H

#include "common/base/vprof_display_servers.h"
#include "common/base/vprof_options.h"
#include "common/base/vprof_value.h"
#include "common/format/vprof_stubs.h"
#include "common/meter/vprof_clock_fit.h"
#include "common/record/vprof_pass_placer.h"
#include "ending.h"
#include "source.h"
#include "util/error.h"

#define VPROF_MAX_RUNS 200

struct vprof_name {
   const char *text;
   enum vprof_kind kind;
};

struct vprof_side {
   bool present;
   GHashTable *info;         /* interned strings, by key */
   struct vprof_name *names; /* NULL, or VPROF_MAX_NAMES of them */
};

struct vprof_frame_time {
   uint64_t number;
   uint64_t duration_ns;
   bool by_switch;     /* the last before the stubs were switched, or the first after */
   bool slowed;        /* by capturing contents */
   bool thinned, slow; /* by --keep-slower-than */
   /* Of its length, for which the guest's thread was at work, and asleep. Without a guest, only the
    * second: for which the host had no work. */
   uint8_t busy_percent, idle_percent;
   bool paused;     /* the process was stopped in it */
   uint64_t end_ns; /* on the guest's clock, if it was recorded */
};

/* Whether statistics take it in. See analysis/timed_frames.h. */
static inline bool
vprof_frame_is_timed(const struct vprof_frame_time *frame)
{
   return frame->number && !frame->by_switch && !frame->slowed && !frame->paused &&
          frame->duration_ns != VPROF_NONE;
}

struct vprof_recorded_context {
   const struct vprof_profile *profile;
   const struct vprof_source *source;
   const void *data; /* the source's */
   uint64_t stream;  /* its id in a capture */
   uint32_t lanes;   /* a bit for each that it has records in */

   const char *program; /* the command, or failing that, any name that it was known by */
   const char *name;    /* the program's, with no folder and no arguments */
   uint64_t pid;        /* VPROF_NONE if only the host was recorded */
   uint64_t index;
   struct vprof_side guest, host;
   struct vprof_side launch; /* what `run` saw from outside */
   uint64_t run;             /* of `run --repeat`, from 0 */
   struct vprof_ending ending;
   struct vprof_clock_fit clock; /* its error is the worst of all the stretches' */
   GArray *later_clocks;         /* what that links to */
   uint64_t pauses, paused_ns;   /* of its VM */
   uint64_t stops, stopped_ns;   /* of its process */
   uint64_t thread;              /* that made its last call, or 0 */

   enum vprof_level level;
   enum vprof_timing timing;  /* as used */
   bool times_cpu, times_gpu; /* of the program's calls, even if all that came of it is zeros */
   bool timed_by_guest;       /* the GPU was, or was to be, for lack of a host that does */
   enum vprof_method method;  /* of that timing */
   bool omits_short_calls;
   const char *profiled; /* the options of another profiler that made it, or NULL */
   bool asked_host;      /* the guest sent pings */
   bool has_device;      /* the transport is virtio-gpu's */
   bool has_retires;     /* the host saw when fences were signalled */
   bool is_replay;       /* by glretrace, which takes the traced program's name */
   bool has_markers;
   bool has_counters;
   bool has_hud;
   uint32_t boundaries_seen; /* a bit for each enum vprof_frame_on that was not the chosen one */
   enum vprof_frame_on frame_on; /* what ended most frames; auto if there are none */
   bool off_screen;              /* and that was the swap of a pbuffer */
   uint64_t restarts;            /* frame records before the last of these are parts of frame 0 */
   bool unseen_uploads;          /* in any frame */
   uint64_t width, height;
   uint32_t stubs;         /* that the guest had on at any time */
   uint32_t ordered_stubs; /* that the host had on for a time, through its control socket */
   uint64_t only_program;  /* that they were for, or VPROF_NONE */
   bool used_only_program;
   uint32_t contents; /* whose capture slowed any frame */
   uint64_t slow_ns;  /* --keep-slower-than, or VPROF_NONE */
   GArray *linked;    /* of struct vprof_linked_record: programs from before a late capture */

   GArray *frames;       /* of struct vprof_frame_time: the whole ones */
   GArray *phases;       /* of struct vprof_frame_range */
   uint64_t first_phase; /* they are numbered through the profile */
   uint64_t calls;
   uint64_t last_function, last_activity;
   uint64_t first_ns;  /* of its first call */
   uint64_t last_ns;   /* of its last call or frame, on the guest's clock */
   uint64_t framed_ns; /* the length of its frames but the first */
   const struct vprof_recorded_context *last_used; /* of its process's */
   uint64_t host_busy_ns, gpu_busy_ns;             /* in all of its records */
   vprof_host_time host_first, host_last;          /* of its commands */
   uint64_t driver_thread_ns, host_overhead_ns;
   uint64_t records_dropped;
   uint64_t damaged_stretches;
   uint64_t samples[VPROF_SAMPLE_STATUS_COUNT];
   bool truncated;
   bool cut_short; /* its guest did not close its file */

   /* Sentences: on what its source could not measure, and on what is missing from the input. */
   GPtrArray *notes, *losses;
};

struct vprof_profile {
   const struct vprof_source *source;
   void *data;          /* the source's */
   const char *name;    /* of its first file */
   bool truncated;      /* any of the files is */
   bool has_stray_host; /* one is a host's, from some other run */
   GPtrArray *contexts;
   GPtrArray *carriers;                         /* those that have CPU samples stored with them */
   uint64_t runs;                               /* 1 without `run --repeat` */
   const struct vprof_recorded_context *failed; /* the chief of those that did, or NULL */
};
typedef struct vprof_profile vprof_profile;

void vprof_profile_destroy(struct vprof_profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(vprof_profile, vprof_profile_destroy)

/* The context with the most frames. With a selector, "N", "PID:N" or a name, only among those it
 * names. */
const struct vprof_recorded_context *vprof_profile_choose(const struct vprof_profile *profile,
                                                          const char *selector, GError **error);

/* The one that a report describes, which covers the most time. The run may be VPROF_NONE. */
const struct vprof_recorded_context *vprof_profile_main_context(const struct vprof_profile *profile,
                                                                uint64_t run, const char *selector,
                                                                GError **error);
/* The one with the most frames among the contexts of one run. */
const struct vprof_recorded_context *
vprof_profile_choose_in_run(const struct vprof_profile *profile, uint64_t run, const char *selector,
                            GError **error);

/* Whether they are one process's, and one ended before the other's frames began. */
bool vprof_came_in_turn(const struct vprof_recorded_context *a,
                        const struct vprof_recorded_context *b);
bool vprof_context_is_selected(const struct vprof_recorded_context *context, const char *selector);
/* The shortest selector that names the context and no other. */
char *vprof_context_selector(const struct vprof_profile *profile,
                             const struct vprof_recorded_context *context);

/* NULL if the side did not say. */
const char *vprof_side_info(const struct vprof_side *side, const char *key);
uint64_t vprof_side_number(const struct vprof_side *side, const char *key);

static inline struct vprof_name
vprof_side_name(const struct vprof_side *side, uint64_t number)
{
   if (side->names && number < VPROF_MAX_NAMES && side->names[number].text)
      return side->names[number];
   return (struct vprof_name){"unknown", VPROF_KIND_STATE};
}

/* What the host's owner stubs for every guest. */
uint32_t vprof_context_host_stubs(const struct vprof_recorded_context *context);

/* Leaves the cursor on the first record; an absent lane has ended at once. It needs finishing. */
void vprof_context_read(const struct vprof_recorded_context *context, enum vprof_lane lane,
                        struct vprof_cursor *cursor);

static inline bool
vprof_context_has_lane(const struct vprof_recorded_context *context, enum vprof_lane lane)
{
   return context->lanes & 1u << lane;
}

static inline bool
vprof_is_host_only(const struct vprof_recorded_context *context)
{
   return context->host.present && !context->guest.present;
}

static inline bool
vprof_have_same_sides(const struct vprof_recorded_context *a,
                      const struct vprof_recorded_context *b)
{
   return a->guest.present == b->guest.present && a->host.present == b->host.present;
}

/* A host's capture also has the guest's desktop, and the stretches in which `diagnose` stubbed. */
static inline bool
vprof_is_chosen_last(const struct vprof_recorded_context *context)
{
   return vprof_is_host_only(context) && (context->stubs || vprof_is_display_server(context->name));
}

static inline bool
vprof_is_same_process(const struct vprof_recorded_context *a,
                      const struct vprof_recorded_context *b)
{
   return a->pid == b->pid && a->run == b->run;
}

static inline const char *
vprof_context_program(const struct vprof_recorded_context *context)
{
   return context->program;
}

/* Interned. An apitrace profile names no program, and has its file's name. */
static inline const char *
vprof_context_name(const struct vprof_recorded_context *context)
{
   return context->name;
}

/* The GL call that each stands for, or NULL. */
extern const char *const vprof_activity_names[VPROF_ACTIVITY_COUNT];
extern const char *const vprof_sample_words[VPROF_SAMPLE_STATUS_COUNT];
uint64_t vprof_context_invalid_samples(const struct vprof_recorded_context *context);

static inline bool
vprof_context_is_truncated(const struct vprof_profile *profile,
                           const struct vprof_recorded_context *context)
{
   return context->truncated || profile->truncated;
}

/* The mode that was used, or NULL if it was not recorded. */
static inline const char *
vprof_context_timing_word(const struct vprof_recorded_context *context)
{
   return context->host.present || context->timed_by_guest || !context->source->sees_driver
             ? vprof_timing_words[context->timing]
             : NULL;
}

/* Whether it has a host, of which only the guest's timestamps tell. */
static inline bool
vprof_context_infers_host(const struct vprof_recorded_context *context)
{
   return context->timed_by_guest && context->asked_host;
}

/* Whether its GPU times include the host's time to issue the work. */
static inline bool
vprof_context_mixes_gpu_and_host(const struct vprof_recorded_context *context)
{
   return vprof_context_infers_host(context) && context->method != VPROF_METHOD_BRACKETS;
}

/* Why that is not the one asked for, or NULL. */
static inline const char *
vprof_context_timing_note(const struct vprof_recorded_context *context)
{
   return context->timed_by_guest ? vprof_side_info(&context->guest, VPROF_OWN_NOTE_KEY)
                                  : vprof_side_info(&context->host, "gpu_timing_note");
}

/* What recording cost a frame, in a capture that does not say so of each; or VPROF_NONE. */
static inline uint64_t
vprof_side_mean_overhead_ns(const struct vprof_side *side)
{
   return vprof_side_number(side, "overhead_ns");
}

/* Whether its frames end at something other than a swap, without the user having said so. */
static inline bool
vprof_context_guesses_frames(const struct vprof_recorded_context *context)
{
   return context->frame_on != VPROF_FRAME_ON_SWAP && context->frame_on != VPROF_FRAME_ON_AUTO &&
          !g_strcmp0(vprof_side_info(&context->guest, "frame_on"), "auto");
}

/* What ended its frames, or if there are none what was to. NULL if the guest was not recorded. */
static inline const char *
vprof_context_frame_on_word(const struct vprof_recorded_context *context)
{
   return context->frame_on == VPROF_FRAME_ON_AUTO ? vprof_side_info(&context->guest, "frame_on")
                                                   : vprof_frame_on_words[context->frame_on];
}

static inline bool
vprof_side_sees_slow_paths(const struct vprof_side *side)
{
   return vprof_side_number(side, VPROF_SLOW_PATHS_KEY) == 1;
}

static inline bool
vprof_context_sees_others(const struct vprof_recorded_context *context)
{
   return vprof_side_number(&context->host, "shows_others") == 1;
}

/* Whether what the host's CPU and GPU did during a wait is known. */
static inline bool
vprof_sees_during_waits(const struct vprof_recorded_context *context)
{
   return (context->clock.known || context->timed_by_guest) && context->samples[VPROF_SAMPLE_VALID];
}

static inline bool
vprof_context_times_draws(const struct vprof_recorded_context *context)
{
   return context->timing == VPROF_TIMING_DRAW || context->timing == VPROF_TIMING_SERIAL;
}

#endif

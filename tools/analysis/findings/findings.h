/* SPDX-License-Identifier: MIT */

/* What a report has to say beyond its numbers: why frames are slow, and what to distrust.
 *
 * Each rule is a row here and a function in the file of its name. It looks at
 * a context, and adds what it finds as data. The rules know nothing of each
 * other, and nothing of how a finding is shown.
 */

#ifndef VPROF_FINDINGS_H
#define VPROF_FINDINGS_H

#include "analysis/summary.h"

enum vprof_rule_kind {
   VPROF_RULE_HEADLINE, /* what limits the frame, and where to look next */
   VPROF_RULE_FINDING,  /* a cause and its fix. These are listed, and have a page */
   VPROF_RULE_CAVEAT,   /* the numbers mean less than they seem to; only these need no summary */
};

/* Who can act on a finding. */
enum vprof_who {
   VPROF_WHO_AUTHOR, /* of the program, who is also taken to have made the capture */
   VPROF_WHO_ADMIN,  /* of the VM and its host */
   VPROF_WHO_DRIVER,
};

/* X(file, id, KIND, WHO, title). Of the headlines the first is shown, so the specific go first. */
#define VPROF_RULES(X)                                                                             \
   X(no_frames, "no-frames", HEADLINE, AUTHOR, "There is no frame to time")                        \
   X(no_guest, "no-guest", HEADLINE, AUTHOR, "The guest's waits were not recorded")                \
   X(host_alone, "host-alone", HEADLINE, AUTHOR, "What the host can tell of the guest")            \
   X(runs_ahead, "runs-ahead", HEADLINE, AUTHOR, "The program never waits for its frames")         \
   X(capped, "capped", HEADLINE, AUTHOR, "Vsync or a limiter sets the pace")                       \
   X(elsewhere, "elsewhere", HEADLINE, AUTHOR, "It waits for another thread or context")           \
   X(phases, "phases", HEADLINE, AUTHOR, "Parts of the run have different limits")                 \
   X(hitches, "hitches", HEADLINE, AUTHOR, "Much of the time goes on a few long frames")           \
   X(slow_submits, "slow-submits", HEADLINE, AUTHOR, "Submits are slow in the guest's kernel")     \
   X(gpu_queue, "gpu-queue", HEADLINE, ADMIN, "Work waits its turn on the GPU")                    \
   X(queueing, "queueing", HEADLINE, ADMIN, "The host takes submits up late")                      \
   X(late_waking, "late-waking", HEADLINE, ADMIN, "The guest wakes late")                          \
   X(software, "software", HEADLINE, ADMIN, "The times are a software renderer's")                 \
   X(limit, "limit", HEADLINE, AUTHOR, "The largest share of the critical path")                   \
   X(map_busy_buffer, "map-busy-buffer", FINDING, AUTHOR,                                          \
     "A buffer is written while it is in use")                                                     \
   X(map_reads_back, "map-reads-back", FINDING, AUTHOR,                                            \
     "A map for writing first reads the buffer back")                                              \
   X(buffer_readback, "buffer-readback", FINDING, AUTHOR, "A buffer is read back from the host")   \
   X(pixel_readback, "pixel-readback", FINDING, AUTHOR, "Pixels are read back from the host")      \
   X(upload_from_pbo, "upload-from-pbo", FINDING, AUTHOR,                                          \
     "Textures are uploaded through a pixel buffer")                                               \
   X(format_conversion, "format-conversion", FINDING, AUTHOR,                                      \
     "Pixels are converted on the guest's CPU")                                                    \
   X(resource_churn, "resource-churn", FINDING, AUTHOR,                                            \
     "Resources are made and deleted again and again")                                             \
   X(small_uploads, "small-uploads", FINDING, AUTHOR, "Data is sent in many small pieces")         \
   X(unchanged_upload, "unchanged-upload", FINDING, AUTHOR, "The same data is sent again")         \
   X(finish, "finish", FINDING, AUTHOR, "The program waits for the host in mid-frame")             \
   X(frequent_flush, "frequent-flush", FINDING, AUTHOR, "Commands are flushed many times a frame") \
   X(query_wait, "query-wait", FINDING, AUTHOR, "A query is read in the frame that issued it")     \
   X(client_arrays, "client-arrays", FINDING, AUTHOR, "Vertices are copied for each draw")         \
   X(primitive_conversion, "primitive-conversion", FINDING, AUTHOR,                                \
     "Indices or vertices are converted for each draw")                                            \
   X(small_draws, "small-draws", FINDING, AUTHOR, "The frame is made of many small draws")         \
   X(large_uniform_block, "large-uniform-block", FINDING, AUTHOR,                                  \
     "A small change sends a large block of uniforms")                                             \
   X(program_switches, "program-switches", FINDING, AUTHOR,                                        \
     "Draws switch to and fro between programs")                                                   \
   X(target_switches, "target-switches", FINDING, AUTHOR,                                          \
     "Draws switch to and fro between framebuffers")                                               \
   X(software_fallback, "software-fallback", FINDING, AUTHOR, "Mesa emulates an old part of GL")   \
   X(overdraw, "overdraw", FINDING, AUTHOR, "Each pixel is drawn many times")                      \
   X(compressed_fallback, "compressed-fallback", FINDING, AUTHOR,                                  \
     "Compressed textures are decoded on the guest's CPU")                                         \
   X(mipmaps_each_frame, "mipmaps-each-frame", FINDING, AUTHOR,                                    \
     "Mipmaps are made again from the same image")                                                 \
   X(late_compile, "late-compile", FINDING, AUTHOR, "Shaders are compiled during play")            \
   X(recompile, "recompile", FINDING, AUTHOR, "A change of state compiles a shader again")         \
   X(context_switches, "context-switches", FINDING, AUTHOR,                                        \
     "The thread switches between contexts")                                                       \
   X(slow_blit, "slow-blit", FINDING, AUTHOR, "The host has to emulate a blit")                    \
   X(host_swizzle, "host-swizzle", FINDING, AUTHOR, "The host reorders pixels on its CPU")         \
   X(cpu_hotspot, "cpu-hotspot", FINDING, AUTHOR, "One function or GL call has much of the CPU")   \
   X(software_host, "software-host", FINDING, ADMIN, "The host renders in software")               \
   X(fence_polling, "fence-polling", FINDING, ADMIN, "The VMM polls fences")                       \
   X(no_blob, "no-blob", FINDING, ADMIN, "The guest cannot map the host's memory")                 \
   X(present_copy, "present-copy", FINDING, ADMIN, "Each frame is copied to be shown")             \
   X(debug_flags, "debug-flags", FINDING, ADMIN, "A debugging flag slows the driver")              \
   X(slow_clock, "slow-clock", FINDING, ADMIN, "The clock is slow to read")                        \
   X(busy_neighbour, "busy-neighbour", FINDING, ADMIN, "Other contexts hold the host")             \
   X(one_sided, "one-sided", CAVEAT, ADMIN, "The two sides were not joined")                       \
   X(vm, "vm", CAVEAT, ADMIN, "The VM distorts or hides times")                                    \
   X(guest_timer, "guest-timer", CAVEAT, ADMIN, "The GPU was timed from the guest")                \
   X(gpu_timer, "gpu-timer", CAVEAT, AUTHOR, "GPU times are missing or wrong")                     \
   X(host_driver, "host-driver", CAVEAT, ADMIN, "The host's driver blurs the times")               \
   X(stubbed, "stubbed", CAVEAT, AUTHOR, "Stages were stubbed")                                    \
   X(recording, "recording", CAVEAT, AUTHOR, "The way of recording leaves things out")             \
   X(cpu_sampling, "cpu-sampling", CAVEAT, ADMIN, "CPU samples are missing")                       \
   X(incomplete, "incomplete", CAVEAT, AUTHOR, "The input is cut short, damaged or lacks times")   \
   X(clock_cost, "clock-cost", CAVEAT, ADMIN, "Reading the clock inflates short calls")

/* What `explain` prints. The code may be NULL. */
struct vprof_rule_page {
   const char *why, *fix;
   const char *before, *after;
};

struct vprof_rule {
   const char *id, *title;
   enum vprof_rule_kind kind;
   enum vprof_who who;
   const struct vprof_rule_page *page; /* of a finding */
};

/* It ends with one that has no id. */
extern const struct vprof_rule vprof_rules[];
extern const char *const vprof_who_words[], *const vprof_who_phrases[], *const vprof_gain_words[];

/* The finding of that id. The error lists them. */
const struct vprof_rule *vprof_rule_find(const char *id, GError **error);

/* Its texts last as long as the command. */
struct vprof_finding {
   const struct vprof_rule *rule;
   enum vprof_slow_path path; /* if it is of one */

   uint64_t gain_ns; /* in a frame, or VPROF_NONE */
   enum vprof_gain_kind {
      VPROF_GAIN_CEILING,  /* all the time that goes on the cause */
      VPROF_GAIN_MODELLED, /* the part of it on the critical path */
      VPROF_GAIN_MEASURED, /* by an experiment, which also gives the bounds */
   } gain_kind;
   uint64_t low_ns, high_ns;
   uint64_t hitch_ns;   /* how much of the hitches' time it explains */
   const char *image;   /* if measured: "same", "changed", or NULL if that could not be told */
   double count, bytes; /* in a frame, or NAN */

   /* Each may be NULL. */
   const char *headline;       /* what limits the frame, or why that cannot be said */
   const char *remark;         /* a sentence to follow whichever headline is shown */
   const char *evidence, *fix; /* sentences */
   const char *object;
   const char *site, *stack; /* in the program: a line, and how it was reached */
};

/* What an experiment found that a slow path's fix gains in a frame. */
struct vprof_measured_gain {
   bool known;
   double gain_ns, low_ns, high_ns;
   const char *image;
};

/* Returns an array of the findings that are worth acting on, by gain. `measured` is NULL, or has
 * an entry for each slow path.
 */
GArray *vprof_findings(const struct vprof_summary *summary,
                       const struct vprof_measured_gain *measured);
/* The others, which may still be much of a few frames. */
GArray *vprof_minor_findings(const struct vprof_summary *summary);
/* Those of the set-up, however little they cost this program. */
GArray *vprof_setup_findings(const struct vprof_summary *summary);
/* From now on, as if its rule did not exist. */
void vprof_findings_ignore(const struct vprof_rule *rule);

/* The first headline with every remark, and what to do. Either may be NULL. */
struct vprof_verdict {
   const char *headline, *advice;
   bool of_finding; /* the advice is the first finding's evidence and fix */
};

struct vprof_verdict vprof_verdict(const struct vprof_summary *summary);

/* The texts of a context's caveats. This does not walk it. */
GPtrArray *vprof_caveats(const struct vprof_profile *profile,
                         const struct vprof_recorded_context *context);

/* The parts of "SUBJECT limits the frame: N% of it is WHAT." Both are NULL for some limits. */
struct vprof_limit_words {
   const char *subject, *what;
};

struct vprof_limit_words vprof_limit_words(enum vprof_limit limit);

/* Rules lend these words to commands that have no summary. The first is NULL without a limit. */
char *vprof_limit_sentence(const struct vprof_metrics *metrics, enum vprof_limit limit);
char *vprof_host_sentence(uint64_t frame_ns, uint64_t cpu_ns, uint64_t gpu_ns);
/* For a side that nobody asked to have sampled. Otherwise NULL. */
const char *vprof_how_to_sample(const struct vprof_recorded_context *context,
                                enum vprof_cpu_side side);
char *vprof_suggest_boundary(const struct vprof_recorded_context *context);

#endif

/* SPDX-License-Identifier: MIT */

#include "diagnosis_words.h"

#include <math.h>

#include "phrases.h"

/* Rounds this many times as slow as others are a different scene. */
#define CHANGED_SCENE 2.0
/* An interval this wide, as a share of the frame, cannot tell even large parts apart. */
#define NOISY 0.30

static const struct {
   const char *subject;
   const char *advice;
} parts[VPROF_PART_COUNT] = {
   [VPROF_PART_COMPILE] = {"compiling shaders",
                           "Make programs ahead of time. 'virglprof run', then 'report --by "
                           "program', shows which are new."},
   [VPROF_PART_UPLOAD] = {"uploading",
                          "Send less, and do not write to a buffer that is still being drawn from. "
                          "'virglprof run' names the objects."},
   [VPROF_PART_READBACK] = {"reading back",
                            "Read once a frame, or a frame late. 'virglprof run' names the calls."},
   [VPROF_PART_FRAGMENT] = {"fragment shading",
                            "Simplify the most expensive fragment shaders, or shade fewer pixels. "
                            "'virglprof shaders' ranks them."},
   [VPROF_PART_RASTER] = {"rasterisation",
                          "Cover fewer pixels: less overdraw and blending, fewer samples, or "
                          "smaller targets. 'virglprof shaders' shows whose they are."},
   [VPROF_PART_VERTEX] = {"vertex work",
                          "Draw fewer vertices, or simplify their shaders. 'virglprof shaders' "
                          "ranks them."},
   [VPROF_PART_DRAW_CALLS] = {"the fixed cost of draws",
                              "Batch or instance them. What 'draws' saves beyond 'host-draws' is "
                              "encoding, transport and decoding."},
   [VPROF_PART_APP] = {"the program's own CPU work", "'virglprof run' names the functions."},
   [VPROF_PART_FRONTEND] = {"Mesa's GL front end",
                            "'virglprof run' names the GL call and the functions."},
   [VPROF_PART_IDLE] = {"sleeping outside the driver",
                        "Look for a fixed delay, a wait for input, or a lack of CPU. 'virglprof "
                        "run' tells them apart."},
   [VPROF_PART_SYNC] = {"waiting for an idle host",
                        "That is the latency of round trips and fences. Wait less often: "
                        "'virglprof run' lists the stalls."},
   [VPROF_PART_PRESENT] = {"presenting",
                           "The drawing itself is cheap. This cost grows with the window's size, "
                           "and vtest, which copies each frame back, adds to it."},
   [VPROF_PART_MULTISAMPLE] = {"multisampling",
                               "That is rasterising, clearing and resolving targets that have "
                               "several samples. Use fewer, or anti-alias in a shader."},
   [VPROF_PART_BLIT] = {"clearing and copying",
                        "Clear and copy less, or smaller targets, and make mipmaps less often. "
                        "'virglprof run', then 'report --by pass', lists them."},
   [VPROF_PART_COMPUTE] =
      {"compute work", "Dispatch less, or simplify the shaders. 'virglprof shaders' ranks them."},
   [VPROF_PART_STATE] =
      {"changing state",
       "Sort draws by program and texture, and set only what has changed. 'virglprof run --record "
       "all', then 'report --by function', ranks the calls."},
   [VPROF_PART_OVERDRAW] = {"overdraw",
                            "Draw opaque things front to back, and blend fewer or smaller layers. "
                            "'virglprof shaders' shows whose pixels they are."},
   [VPROF_PART_OTHER] = {"work that no stub removes",
                         "'virglprof run', then 'report --by function', shows which calls cost "
                         "most."},
   [VPROF_PART_TEXTURE] = {"fetching textures",
                           "Use mipmaps, or smaller or compressed textures. 'virglprof shaders' "
                           "shows which programs pay for it."},
   [VPROF_PART_LIGHTS] = {"fixed-function lighting",
                          "Use fewer lights, directional ones, or no specular term; or draw fewer "
                          "lit vertices."},
};

const char *
vprof_frame_part_subject(enum vprof_frame_part part, const struct vprof_diagnosis *diagnosis)
{
   return diagnosis->host_only && part == VPROF_PART_APP ? "the guest" : parts[part].subject;
}

static double
percent(double share)
{
   return 100 * CLAMP(share, 0, 1);
}

static char *
state_verdict(const struct vprof_diagnosis *diagnosis)
{
   struct vprof_estimate share = diagnosis->parts[diagnosis->largest];
   g_autofree char *times =
      diagnosis->largest == VPROF_PART_OVERDRAW
         ? g_strdup_printf(" Each pixel is drawn %.0f times.", diagnosis->overdraw)
         : g_strdup("");
   char *sentence = g_strdup_printf("%s limits the frame: it takes %.0f%% of it.%s",
                                    vprof_frame_part_subject(diagnosis->largest, diagnosis),
                                    percent(share.value), times);

   sentence[0] = g_ascii_toupper(sentence[0]);
   return sentence;
}

static void
explain_tie(struct vprof_diagnosis_words *words, const struct vprof_diagnosis *diagnosis,
            const struct vprof_runner *runner)
{
   struct vprof_estimate first = diagnosis->parts[diagnosis->largest],
                         second = diagnosis->parts[diagnosis->rival];
   bool noisy = fmax(first.high - first.low, second.high - second.low) > NOISY;
   const char *cause = runner->ending == VPROF_ENDING_EXITED ? "The program exited too soon"
                                                             : "The frames vary too much";
   const char *one = vprof_frame_part_subject(diagnosis->largest, diagnosis),
              *other = vprof_frame_part_subject(diagnosis->rival, diagnosis);

   words->sentence =
      noisy
         ? g_strdup_printf("%s to tell %s from %s.", cause, one, other)
         : g_strdup_printf("No one part stands out: %s takes %.0f%% of the frame, and %s %.0f%%.",
                           one, percent(first.value), other, percent(second.value));
   words->advice = noisy
                      ? "Let it run longer, on a steady scene and a quiet machine. --frames "
                        "picks a stretch. It stops early if the program exits, or after --seconds."
                      : "Both are worth working on.";
}

static void
explain_doubt(struct vprof_diagnosis_words *words, const struct vprof_diagnosis *diagnosis,
              const struct vprof_runner *runner)
{
   switch (diagnosis->doubt) {
   case VPROF_DOUBT_TOO_SHORT:
      words->sentence = vprof_runner_shortfall(runner);
      break;
   case VPROF_DOUBT_LIMITER:
      words->verdict = "capped";
      words->sentence = g_strdup_printf(
         "A frame limiter or vsync holds the program at %.1f fps, whatever is stubbed.",
         VPROF_S / diagnosis->frame_ns.value);
      words->advice = "Switch it off and try again. vblank_mode=0 does that for Mesa's vsync.";
      break;
   case VPROF_DOUBT_EXPENSIVE_DRAWS:
      words->sentence = g_strdup_printf(
         "%.0f%% of the frame goes only with the draws themselves, yet there are too few for that "
         "to be their fixed cost.",
         percent(diagnosis->parts[VPROF_PART_DRAW_CALLS].value));
      words->advice = "Look for large DrawPixels, CopyPixels or Bitmap calls, which no other stub "
                      "touches, or for state changes that make the host's driver compile.";
      break;
   case VPROF_DOUBT_TIE:
      explain_tie(words, diagnosis, runner);
      break;
   default:
      words->sentence = g_strdup_printf(
         "%.0f%% of the frame is work that no stub removes: %sclears, blits, multisample resolves, "
         "compute or state changes%s.",
         percent(diagnosis->parts[VPROF_PART_OTHER].value),
         runner->workload->options[VPROF_OPTION_ONLY_PROGRAM].text ? "other programs' draws, " : "",
         vprof_runner_context(runner)->host.present || vprof_runner_context(runner)->times_gpu
            ? ""
            : "; or waits that nothing timed");
      words->advice = parts[VPROF_PART_OTHER].advice;
   }
}

static void
add_notes(GPtrArray *notes, const struct vprof_diagnosis *diagnosis,
          const struct vprof_runner *runner)
{
   const struct vprof_recorded_context *context = vprof_runner_context(runner);
   const struct vprof_estimate *placebo = &diagnosis->savings[VPROF_ARM_PLACEBO];
   const char *only = runner->workload->options[VPROF_OPTION_ONLY_PROGRAM].text;

   vprof_runner_add_notes(runner, notes);
   if (only && !(runner->evidence.seen & VPROF_SEEN_SELECTED))
      vprof_note(notes, "Nothing was stubbed, because program %s never drew.", only);
   else if (only)
      vprof_note(notes, "Only the draws of program %s were stubbed.", only);
   if (placebo->low > 0 || placebo->high < 0)
      vprof_note(notes, "The placebo, which changes nothing, seems to have had an effect. Take "
                        "small savings with care.");
   if (diagnosis->capped && diagnosis->doubt != VPROF_DOUBT_LIMITER)
      vprof_note(notes, "A frame limiter or vsync holds back the stubbed frames, so the savings "
                        "are too small. Switch it off to be sure.");
   if (diagnosis->slow_frame_ns > CHANGED_SCENE * diagnosis->quick_frame_ns)
      vprof_note(notes,
                 "Frames took from %s to %s as the scene changed. The numbers are for a typical "
                 "one, and --frames picks a stretch.",
                 DURATION((uint64_t)diagnosis->quick_frame_ns),
                 DURATION((uint64_t)diagnosis->slow_frame_ns));
   if (diagnosis->coverage_costs)
      vprof_note(notes, "Some fragment work decides discard or depth, so the stub keeps it. It was "
                        "measured apart, and counts as fragment.");
   if (runner->evidence.seen & VPROF_SEEN_WRITES)
      vprof_note(
         notes,
         "Some fragment shaders write memory. No stub removes that work, so it counts as raster.");
   if (diagnosis->amplifying_costs)
      vprof_note(notes, "Even one primitive of a draw is expensive, through tessellation or a "
                        "geometry shader. That counts as vertex.");
   if (runner->workload->is_trace && diagnosis->largest == VPROF_PART_APP)
      vprof_note(notes, "In a replay, the program's own work is the replayer's.");
   if (context->timed_by_guest && context->times_gpu)
      vprof_note(notes, "The GPU was timed from the guest. Without our host, overdraw shows "
                        "as raster or fragment, and state changes as draw-calls.");
   else if (!context->host.present)
      vprof_note(notes,
                 "No host was timed, so its compiles and idle waits cannot be told from the rest.");
}

void
vprof_diagnosis_words_init(struct vprof_diagnosis_words *words,
                           const struct vprof_diagnosis *diagnosis,
                           const struct vprof_runner *runner)
{
   *words = (struct vprof_diagnosis_words){.verdict = "inconclusive",
                                           .notes = g_ptr_array_new_with_free_func(g_free)};
   if (diagnosis->doubt) {
      explain_doubt(words, diagnosis, runner);
   } else {
      words->verdict = vprof_frame_part_words[diagnosis->largest];
      words->sentence = state_verdict(diagnosis);
      words->advice =
         diagnosis->host_only && diagnosis->largest == VPROF_PART_APP
            ? "That may be the program, its driver, a sleep, or a wait for a round trip. "
              "'virglprof run' in the guest tells which."
            : parts[diagnosis->largest].advice;
   }
   if (diagnosis->doubt != VPROF_DOUBT_TOO_SHORT)
      add_notes(words->notes, diagnosis, runner);
}

void
vprof_diagnosis_words_finish(struct vprof_diagnosis_words *words)
{
   g_ptr_array_unref(words->notes);
   g_free(words->sentence);
}

const char *
vprof_arm_word(enum vprof_arm arm)
{
   static const char *const words[VPROF_ARM_COUNT] = {
#define X(name, bit, word, ...) [VPROF_ARM_##name] = word,
      VPROF_STUBS(X)
#undef X
   };

   return words[arm] ? words[arm] : "placebo";
}

const char *
vprof_arm_excuse(enum vprof_arm arm, const struct vprof_diagnosis *diagnosis,
                 const struct vprof_runner *runner)
{
   bool seen = runner->evidence.seen & vprof_diagnosis_arms[arm];

   if (diagnosis->doubt == VPROF_DOUBT_TOO_SHORT)
      return NULL;
   if (diagnosis->host_only)
      return arm == VPROF_ARM_DRAWS || arm == VPROF_ARM_LIGHTS
                ? "not applicable: only a guest can stub that"
                : NULL;
   if (arm == VPROF_ARM_TEXTURES && !seen)
      return "not applicable: no texture is sampled";
   if (arm == VPROF_ARM_LIGHTS && !seen)
      return "not applicable: no fixed-function lighting";
   if (arm == VPROF_ARM_HOST_DRAWS && !diagnosis->host_stubs)
      return seen ? "not applicable: the host takes no stubs" : "not applicable: there is no host";
   return NULL;
}

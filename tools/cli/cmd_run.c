/* SPDX-License-Identifier: MIT */

#include "render/export/export.h"
#include "render/export/page.h"
#include "render/summary_output.h"
#include "run/launch/result.h"
#include "run/live/client.h"
#include "run/system/browser.h"
#include "sources/capture/pack.h"
#include "util/output_file.h"
#include "workload_options.h"

static struct vprof_option_value output, hud, keep_parts, repeat, bare, context, format, open_page,
   stock_guest;
static char *page;
static struct vprof_workload workload;

static const struct vprof_command_option options[] = {
   VPROF_OUTPUT_OPTION(&output, "FILE",
                       "Write the capture here (default: " VPROF_DEFAULT_OUTPUT ")"),
   VPROF_SHARED_OPTION(RECORD, NULL),
   VPROF_SHARED_OPTION(GPU_TIMING, NULL),
   VPROF_SHARED_OPTION(COUNTERS, NULL),
   VPROF_SHARED_OPTION(SAMPLE, NULL),
   VPROF_SHARED_OPTION(STUB, NULL),
   VPROF_SHARED_OPTION(ONLY_PROGRAM, NULL),
   VPROF_SHARED_OPTION(CONTENTS, NULL),
   VPROF_SHARED_OPTION(KEEP_SLOWER_THAN, NULL),
   VPROF_OWN_OPTION(&hud, "hud", FLAG, NULL, "Show live graphs over the program's window"),
   VPROF_OWN_OPTION(&keep_parts, "keep-parts", TEXT, "DIR",
                    "Record each side to its own file, and keep them here"),
   VPROF_OWN_OPTION(&repeat, "repeat", NUMBER, "N",
                    "Run it N times into one capture, so that 'diff' knows the noise",
                    .fallback = 1, .least = 1, .most = VPROF_MAX_RUNS),
   VPROF_OWN_OPTION(&bare, "bare", FLAG, NULL,
                    "The same stack with the profiler off, as a baseline"),
   VPROF_OWN_OPTION(&stock_guest, "stock-guest", FLAG, NULL,
                    "Record from the host alone; with qemu, on the system's own Mesa"),
   VPROF_OWN_OPTION(&open_page, "open", FLAG, NULL,
                    "Also write the report's page beside the capture, and show it in the browser"),
   VPROF_OWN_OPTION(&context, "context", TEXT, "[PID:]N",
                    "Summarise this context, not the longest"),
   VPROF_FORMAT_OPTION(&format),
   {0},
};

static bool
take_stock_guest(GError **error)
{
   static const enum vprof_option_id wrappers[] = {
      VPROF_OPTION_RECORD,           VPROF_OPTION_ONLY_PROGRAM, VPROF_OPTION_CONTENTS,
      VPROF_OPTION_KEEP_SLOWER_THAN, VPROF_OPTION_FRAMES,       VPROF_OPTION_FRAME_ON,
   };
   enum vprof_transport transport = vprof_transport_resolve(workload.plan.transport);
   const char *unfit = hud.text ? "hud" : bare.text ? "bare" : NULL;

   for (unsigned i = 0; i < G_N_ELEMENTS(wrappers); i++)
      unfit = vprof_given[wrappers[i]].text ? vprof_options[wrappers[i]].name : unfit;
   if (workload.plan.stock_host)
      return vprof_fail(error, "--stock-guest and --stock-host together leave no side to record");
   if (unfit)
      return vprof_fail(error, "--stock-guest leaves out the wrapper, so it takes no --%s", unfit);
   uint64_t stubs = vprof_given[VPROF_OPTION_STUB].number & ~VPROF_HOST_STUBS;
   if (stubs)
      return vprof_fail(error, "--stock-guest leaves out the wrapper, and only that can stub %s",
                        vprof_stub_words[__builtin_ctzll(stubs)]);
   workload.plan.stock_guest = vprof_given;
   return transport == VPROF_TRANSPORT_VTEST || transport == VPROF_TRANSPORT_QEMU ||
          vprof_fail(
             error,
             "--stock-guest needs a host that virglprof starts, as with --transport vtest or qemu");
}

static bool
check(const struct vprof_invocation *invocation, GError **error)
{
   bool stub = vprof_given[VPROF_OPTION_STUB].text,
        slow = vprof_given[VPROF_OPTION_KEEP_SLOWER_THAN].text;
   const char *wrapped = stub                                      ? "stub"
                         : hud.text                                ? "hud"
                         : vprof_given[VPROF_OPTION_CONTENTS].text ? "contents"
                         : slow                                    ? "keep-slower-than"
                                                                   : NULL;

   if (!vprof_workload_take(&workload, invocation, NULL, true, error))
      return false;
   if (stock_guest.text && !take_stock_guest(error))
      return false;
   if (workload.plan.stock_host && vprof_given[VPROF_OPTION_COUNTERS].text)
      return vprof_fail(error, "--stock-host leaves out the host's hooks, which --counters needs");
   if (workload.plan.stock_host && vprof_given[VPROF_OPTION_STUB].number & ~VPROF_GUEST_STUBS)
      return vprof_fail(
         error, "--stock-host leaves out the host's hooks, which the stub host-draws needs");
   workload.hud = hud.text;
   workload.plan.bare = bare.text;
   workload.plan.parts = keep_parts.text;
   workload.plan.samples_host = true;
   workload.plan.sample_rate = vprof_given[VPROF_OPTION_SAMPLE].text;
   if (slow && !workload.plan.sample_rate &&
       !vprof_env(vprof_options[VPROF_OPTION_SAMPLE].variable))
      workload.plan.sample_rate = G_STRINGIFY(VPROF_SPARING_HZ);
   /* The VM's Weston is on the system's Mesa. The host's own file cannot be thinned. */
   workload.plan.records_others = workload.plan.transport == VPROF_TRANSPORT_QEMU &&
                                  workload.plan.vm.display == VPROF_VM_WAYLAND && !bare.text &&
                                  !vprof_given[VPROF_OPTION_KEEP_SLOWER_THAN].text;

   if (bare.text && keep_parts.text)
      return vprof_fail(error,
                        "--bare records nothing, so there are no parts for --keep-parts to keep");
   if (bare.text && open_page.text)
      return vprof_fail(error, "--bare records nothing, so there is no report for --open to show");
   if (bare.text && wrapped)
      return vprof_fail(error, "--bare leaves out the wrapper, which --%s needs", wrapped);
   if (keep_parts.text && slow)
      return vprof_fail(error, "--keep-slower-than needs the host's records in the guest, and "
                               "--keep-parts leaves them on the host");
   return !vprof_given[VPROF_OPTION_ONLY_PROGRAM].text || stub ||
          vprof_env(vprof_options[VPROF_OPTION_STUB].variable) ||
          vprof_fail(error, "--only-program chooses the draws to stub, so it needs --stub");
}

static void
summarise(const struct vprof_profile *profile, const struct vprof_recorded_context *chosen)
{
   struct vprof_summary summary;

   vprof_summary_init(&summary, profile, chosen, VPROF_ALL_FRAMES);
   if (!context.text)
      vprof_summary_add_other_phases(&summary);
   fputs(format.number == VPROF_FORMAT_TABLE ? "\n" : "", stderr);
   vprof_summary_write(stderr, &summary, format.number);
   fputs(format.number == VPROF_FORMAT_TABLE ? "\n" : "", stderr);
   vprof_summary_finish(&summary);
}

/* The capture has been saved, and the status is the program's, so a failure is only told. */
static void
show_page(const struct vprof_profile *profile, const struct vprof_recorded_context *chosen)
{
   struct vprof_selection selection = {profile, &chosen, 1, VPROF_ALL_FRAMES,
                                       .whole_run = !context.text};
   g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
   g_auto(vprof_output_file) out = {0};
   g_autoptr(GError) error = NULL;

   if (!vprof_output_file_open(&out, page, &error) ||
       !vprof_html_write(out.file, &selection, notes, &error) ||
       !vprof_output_file_commit(&out, &error) || !vprof_browser_open(page, &error))
      vprof_say("%s", error->message);
   vprof_say_each(notes);
}

static bool
run(struct vprof_invocation *invocation, GError **error)
{
   const char *path = output.text ? output.text : VPROF_DEFAULT_OUTPUT;
   g_auto(vprof_repeats) runs = {&workload, .quiet = format.text};

   /* Fails now if the capture could not be written, or would replace what it is made from. */
   if (!bare.text && strcmp(path, VPROF_NO_OUTPUT) != 0 &&
       !(vprof_output_check_inputs(path, workload.command, error) &&
         vprof_pack_check_path(path, error)))
      return false;
   if (open_page.text)
      page = vprof_page_beside(strcmp(path, VPROF_NO_OUTPUT) != 0 ? path : VPROF_DEFAULT_OUTPUT);
   if (page && !(vprof_output_check_inputs(page, workload.command, error) &&
                 vprof_page_check(page, NULL, error)))
      return false;

   g_autoptr(GPtrArray) leftovers = runs.quiet ? NULL : vprof_leftovers();
   if (leftovers)
      vprof_say_each(leftovers);
   vprof_repeats_run(&runs, repeat.number);
   if (!bare.text &&
       !vprof_result_save(&runs, path, context.text, summarise, page ? show_page : NULL))
      return false;
   invocation->status = runs.status;
   return true;
}

const struct vprof_command vprof_command_run = {
   .name = "run",
   .job = "Profile a program or an apitrace file, and say what limits its frames",
   .operands = "(-- COMMAND [ARGUMENT...] | TRACE)",
   .summary =
      "Profiles a GL program or an apitrace file on both sides of VirGL, writes a capture,\n"
      "and prints its summary on standard error.",
   .examples = "Examples:\n"
               "  virglprof run -- glmark2 --benchmark terrain\n"
               "  virglprof run --gpu-timing serial -o game.vprof game.trace\n",
   .options = {options, vprof_workload_options},
   .program = "a program",
   .passes_status = true,
   .check = check,
   .run = run,
};

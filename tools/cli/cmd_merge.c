/* SPDX-License-Identifier: MIT */

#include "cli.h"
#include "model/profile.h"
#include "sources/apitrace/merge.h"
#include "sources/capture/pack.h"
#include "util/output_file.h"
#include "util/text.h"

static char *output, *cpu, *gpu;

static const GOptionEntry entries[] = {
   VPROF_TEXT_OPTION("output", 'o', &output, "FILE", "Write the result here"),
   VPROF_TEXT_OPTION("cpu", 0, &cpu, "FILE", "What 'glretrace --pcpu' printed; also spelt -cpu"),
   VPROF_TEXT_OPTION("gpu", 0, &gpu, "FILE", "What 'glretrace --pgpu' printed; also spelt -gpu"),
   {0},
};

static const struct vprof_usage usage = {
   "(GUEST HOST... -o FILE | -cpu FILE -gpu FILE)",
   "Joins the captures that the two sides wrote in one run. A HOST may hold other programs\n"
   "too, or be a folder of captures. Or joins two apitrace profiles of one trace, to standard\n"
   "output unless -o is given.",
   "Examples:\n"
   "  virglprof merge guest-1234.vprof host-567.vprof -o game.vprof\n"
   "  virglprof merge -cpu game.cpu.prof -gpu game.gpu.prof.xz > game.prof\n",
};

/* The file's busiest context, or NULL if the other side could not have recorded any of it. */
static const struct vprof_recorded_context *
main_context(GHashTable *contexts, const struct vprof_file *file)
{
   const struct vprof_recorded_context *best = NULL;

   for (unsigned i = 0; i < file->stream_ids->len; i++) {
      const struct vprof_recorded_context *context =
         g_hash_table_lookup(contexts, &g_array_index(file->stream_ids, uint64_t, i));

      if (context && (context->asked_host || context->calls || !file->has_guest) &&
          (!best || context->frames->len > best->frames->len))
         best = context;
   }
   return best;
}

static bool
check_sides(const struct vprof_capture *capture, GError **error)
{
   const struct vprof_file *first = capture->files->pdata[0];
   unsigned guests = 0;

   for (unsigned i = 0; i < capture->files->len; i++) {
      const struct vprof_file *file = capture->files->pdata[i];
      if (!file->stream_ids->len && !file->from_folder)
         return vprof_fail(error, "%s holds no GL context", file->path);
      guests += file->has_guest;
   }
   if (!guests)
      return vprof_fail(error,
                        "%s is a host's capture, and so are the others; a guest's is needed too",
                        first->path);
   if (guests == capture->files->len) {
      return vprof_fail(
         error, "these are all guests' captures, so from different runs or processes; each is "
                "merged with the host-*.vprof of its own run");
   }
   return true;
}

static bool
check_strays(const struct vprof_profile *profile, GError **error)
{
   const struct vprof_capture *capture = profile->capture;
   g_autoptr(GHashTable) contexts = g_hash_table_new(g_int64_hash, g_int64_equal);
   unsigned partnered = 0;

   for (unsigned i = 0; i < profile->contexts->len; i++) {
      struct vprof_recorded_context *context = profile->contexts->pdata[i];
      g_hash_table_insert(contexts, (void *)&context->lanes->id, context);
   }
   for (unsigned i = 0; i < capture->files->len; i++) {
      const struct vprof_file *file = capture->files->pdata[i];
      const struct vprof_recorded_context *context = main_context(contexts, file);

      if (file->has_partner) {
         partnered++;
      } else if (file->from_folder && !file->has_guest) {
         continue;
      } else if (context && !file->has_guest && vprof_side_number(&context->host, "tagged") == 0) {
         return vprof_fail(error,
                           "%s is from a different run: its guest (%s) was not wrapped, so no "
                           "guest capture goes with it",
                           file->path, vprof_context_program(context));
      } else if (context) {
         return vprof_fail(
            error, "%s (%s) is from a different run: none of its contexts is in the %s capture",
            file->path, vprof_context_program(context), file->has_guest ? "host's" : "guest's");
      }
   }
   return partnered ||
          vprof_fail(error,
                     "these captures are from different runs: they have no context in common");
}

/* Records are read only if some file has no partner, to tell whether it should have. */
static bool
check_one_run(const struct vprof_capture *capture, char *const *paths, GError **error)
{
   for (unsigned i = 0; i < capture->files->len; i++) {
      const struct vprof_file *file = capture->files->pdata[i];

      if (!file->has_partner && (file->has_guest || !file->from_folder)) {
         g_autoptr(vprof_profile) profile = vprof_profile_open(paths, error);
         return profile && check_strays(profile, error);
      }
   }
   return true;
}

static void
warn_of_truncated(const struct vprof_capture *capture)
{
   const char *first = NULL;
   unsigned count = 0;

   for (unsigned i = 0; i < capture->files->len; i++) {
      const struct vprof_file *file = capture->files->pdata[i];

      if (file->truncated && (file->has_guest || file->has_partner) && !count++)
         first = file->path;
   }
   if (count > 1)
      vprof_say("%s and %s are truncated or damaged; what they hold was merged", first,
                vprof_text_counted(count - 1, "other file").text);
   else if (count)
      vprof_say("%s is truncated or damaged; what it holds was merged", first);
}

static int
merge_profiles(char **operands)
{
   g_autoptr(GError) error = NULL;
   g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
   g_auto(vprof_output_file) out = {0};

   if (!cpu || !gpu)
      vprof_fail(&error, "-cpu and -gpu go together, and %s is missing", cpu ? "-gpu" : "-cpu");
   else if (operands[0])
      vprof_fail(&error, "'%s' is one file too many; the result goes where -o says", operands[0]);
   else if (!strcmp(cpu, "-") && !strcmp(gpu, "-"))
      vprof_fail(&error, "only one of the two can be standard input");
   if (error)
      return vprof_cli_misused("merge", error, VPROF_EXIT_USAGE);

   if (!vprof_output_check_inputs(output, (char *[]){cpu, gpu, NULL}, &error) ||
       !vprof_output_stream_open(&out, output, &error) ||
       !vprof_apitrace_merge(cpu, gpu, out.file, notes, &error) ||
       !vprof_output_file_commit(&out, &error))
      return vprof_cli_failed(error, VPROF_EXIT_FAILURE);
   vprof_say_each(notes);
   return VPROF_EXIT_SUCCESS;
}

/* ChromeOS's merge gives its long options one dash. */
static char **
respell(char **argv)
{
   char **respelt = g_strdupv(argv);

   for (unsigned i = 0; argv[i] && strcmp(argv[i], "--") != 0; i++) {
      if (g_regex_match_simple("^-[cg]pu(=|$)", argv[i], G_REGEX_RAW, 0)) {
         g_free(respelt[i]);
         respelt[i] = g_strconcat("-", argv[i], NULL);
      }
   }
   return respelt;
}

int
vprof_merge_main(char **argv)
{
   g_autoptr(GError) error = NULL;
   g_auto(GStrv) arguments = respell(argv);
   g_auto(GStrv) files = vprof_cli_parse(arguments, &usage, entries, &error);

   if (files && (cpu || gpu))
      return merge_profiles(files);
   if (files && (!files[0] || (!files[1] && !g_file_test(files[0], G_FILE_TEST_IS_DIR))))
      vprof_fail(&error,
                 "name a guest's capture and at least one of the host's, or give -cpu and -gpu");
   else if (files && !output)
      vprof_fail(
         &error,
         "say where to write the result, with -o FILE. Two apitrace profiles take -cpu and -gpu");
   if (error)
      return vprof_cli_misused("merge", error, VPROF_EXIT_USAGE);

   g_autoptr(vprof_capture) capture =
      vprof_pack_check_path(output, &error) ? vprof_capture_open(files, &error) : NULL;
   if (!capture || !check_sides(capture, &error) || !check_one_run(capture, files, &error) ||
       !vprof_pack(capture, VPROF_PACK_GUESTS, output, false, &error))
      return vprof_cli_failed(error, VPROF_EXIT_FAILURE);
   warn_of_truncated(capture);
   return VPROF_EXIT_SUCCESS;
}

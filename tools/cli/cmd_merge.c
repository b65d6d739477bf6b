/* SPDX-License-Identifier: MIT */

#include "command.h"
#include "sources/apitrace/merge.h"
#include "sources/capture/merge.h"
#include "util/output_file.h"

static struct vprof_option_value output, cpu, gpu;

static const struct vprof_command_option options[] = {
   VPROF_OUTPUT_OPTION(&output, "FILE", "Write the result here"),
   VPROF_OWN_OPTION(&cpu, "cpu", TEXT, "FILE", "What 'glretrace --pcpu' printed; also spelt -cpu"),
   VPROF_OWN_OPTION(&gpu, "gpu", TEXT, "FILE", "What 'glretrace --pgpu' printed; also spelt -gpu"),
   {0},
};

static bool
check_profiles(char **operands, GError **error)
{
   if (!cpu.text || !gpu.text)
      return vprof_fail(error, "-cpu and -gpu go together, and %s is missing",
                        cpu.text ? "-gpu" : "-cpu");
   if (operands[0])
      return vprof_fail(error, "'%s' is one file too many; the result goes where -o says",
                        operands[0]);
   return strcmp(cpu.text, "-") != 0 || strcmp(gpu.text, "-") != 0 ||
          vprof_fail(error, "only one of the two can be standard input");
}

static bool
check(const struct vprof_invocation *invocation, GError **error)
{
   char **files = invocation->operands;

   if (cpu.text || gpu.text)
      return check_profiles(files, error);
   if (!files[0] || (!files[1] && !g_file_test(files[0], G_FILE_TEST_IS_DIR)))
      return vprof_fail(
         error, "name a guest's capture and at least one of the host's, or give -cpu and -gpu");
   return output.text || vprof_fail(error, "say where to write the result, with -o FILE. Two "
                                           "apitrace profiles take -cpu and -gpu");
}

static bool
run(struct vprof_invocation *invocation, GError **error)
{
   if (!cpu.text)
      return vprof_captures_merge(invocation->operands, output.text, error);

   g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
   g_auto(vprof_output_file) out = {0};
   if (!vprof_output_check_inputs(output.text, (char *[]){(char *)cpu.text, (char *)gpu.text, NULL},
                                  error) ||
       !vprof_output_stream_open(&out, output.text, error) ||
       !vprof_apitrace_merge(cpu.text, gpu.text, out.file, notes, error) ||
       !vprof_output_file_commit(&out, error))
      return false;
   vprof_say_each(notes);
   return true;
}

const struct vprof_command vprof_command_merge = {
   .name = "merge",
   .job = "Join a guest's capture with a host's, or a CPU profile with a GPU one",
   .operands = "(GUEST HOST... -o FILE | -cpu FILE -gpu FILE)",
   .summary =
      "Joins the captures that the two sides wrote in one run. A HOST may hold other programs\n"
      "too, or be a folder of captures. Or joins two apitrace profiles of one trace, to standard\n"
      "output unless -o is given.",
   .examples = "Examples:\n"
               "  virglprof merge guest-1234.vprof host-567.vprof -o game.vprof\n"
               "  virglprof merge -cpu game.cpu.prof -gpu game.gpu.prof.xz > game.prof\n",
   .options = {options},
   .single_dash = "^-[cg]pu(=|$)", /* as in ChromeOS's merge */
   .check = check,
   .run = run,
};

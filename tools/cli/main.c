/* SPDX-License-Identifier: MIT */

#include <errno.h>
#include <locale.h>
#include <stdio.h>

#include "cli.h"
#include "common/base/vprof_version.h"

static const struct {
   const char *name;
   int (*main)(char **argv);
   const char *job;
} commands[] = {
   {"run", vprof_run_main, "Profile a program or an apitrace file, and say what limits its frames"},
   {"diagnose", vprof_diagnose_main, "Switch pipeline stages off in turn, and name the bottleneck"},
   {"shaders", vprof_shaders_main, "Rank a program's shaders by GPU time, stage by stage"},
   {"report", vprof_report_main,
    "Print the summary, a table or a plot of a capture or apitrace profile"},
   {"diff", vprof_diff_main, "Compare two captures or profiles"},
   {"merge", vprof_merge_main,
    "Join a guest's capture with a host's, or a CPU profile with a GPU one"},
   {"export", vprof_export_main, "Convert a capture for other tools"},
   {"inspect", vprof_inspect_main,
    "Show or extract a capture's images, uniforms, vertices and shaders"},
   {"list", vprof_list_main, "List the running programs that can be controlled"},
   {"ctl", vprof_ctl_main, "Start or stop recording, or switch stubs, in a running program"},
   {"top", vprof_top_main, "Watch a running program's frame budget and most expensive programs"},
   {"host", vprof_host_main,
    "Start QEMU, crosvm or a vtest server, and record its guest's contexts"},
   {"doctor", vprof_doctor_main, "Check the set-up, and say how to fix what is wrong"},
};

static void
print_usage(FILE *out)
{
   fputs("Usage: virglprof COMMAND [OPTION...]\n\n"
         "Times a GL program on both sides of VirGL.\n\n",
         out);
   for (unsigned i = 0; i < G_N_ELEMENTS(commands); i++)
      fprintf(out, "  %-9s %s\n", commands[i].name, commands[i].job);
   fputs("\nStart with:  virglprof run -- glxgears\n"
         "Each command takes --help.\n",
         out);
}

static int
dispatch(char **argv)
{
   if (!argv[0]) {
      print_usage(stderr);
      return VPROF_EXIT_USAGE;
   }
   if (!strcmp(argv[0], "--version")) {
      puts("virglprof " VPROF_VERSION);
      return VPROF_EXIT_SUCCESS;
   }

   bool help = !strcmp(argv[0], "help") || !strcmp(argv[0], "--help") || !strcmp(argv[0], "-h");
   if (help && !argv[1]) {
      print_usage(stdout);
      return VPROF_EXIT_SUCCESS;
   }

   char *name = argv[help];
   for (unsigned i = 0; i < G_N_ELEMENTS(commands); i++) {
      if (!strcmp(name, commands[i].name))
         return commands[i].main(help ? (char *[]){name, "--help", NULL} : argv);
   }
   vprof_say("unknown %s '%s'", name[0] == '-' ? "option" : "command", name);
   print_usage(stderr);
   return VPROF_EXIT_USAGE;
}

int
main(int argc, char **argv)
{
   /* Not LC_NUMERIC: scripts read the numbers. */
   setlocale(LC_CTYPE, "");

   int status = argc > 0 ? dispatch(argv + 1) : VPROF_EXIT_USAGE;
   if (fflush(stdout) || ferror(stdout)) {
      vprof_say("cannot write the output: %s", g_strerror(errno));
      return status ? status : VPROF_EXIT_FAILURE;
   }
   return status;
}

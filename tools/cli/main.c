/* SPDX-License-Identifier: MIT */

#include <errno.h>
#include <locale.h>
#include <stdio.h>

#include "command.h"
#include "common/base/vprof_version.h"

#define X(name) &vprof_command_##name,
static const struct vprof_command *const commands[] = {VPROF_COMMANDS(X)};
#undef X

static void
print_usage(FILE *out)
{
   fputs("Usage: virglprof COMMAND [OPTION...]\n\n"
         "Times a GL program on both sides of VirGL.\n\n",
         out);
   for (unsigned i = 0; i < G_N_ELEMENTS(commands); i++)
      fprintf(out, "  %-9s %s\n", commands[i]->name, commands[i]->job);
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

   /* For the shell's completion: --words COMMAND OPTION. */
   bool words = !strcmp(argv[0], "--words") && argv[1] && argv[2];
   char *name = argv[help || words];
   for (unsigned i = 0; i < G_N_ELEMENTS(commands); i++) {
      if (strcmp(name, commands[i]->name) != 0)
         continue;
      if (!words)
         return vprof_command_main(commands[i], help ? (char *[]){name, "--help", NULL} : argv);
      vprof_command_complete(commands[i], argv[2]);
      return VPROF_EXIT_SUCCESS;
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

/* SPDX-License-Identifier: MIT */

/* What the subcommands share: option parsing and exit statuses. */

#ifndef VPROF_CLI_H
#define VPROF_CLI_H

#include "common/base/vprof_options.h"
#include "util/error.h"

enum vprof_exit {
   VPROF_EXIT_SUCCESS = 0,
   VPROF_EXIT_FAILURE = 1,
   VPROF_EXIT_USAGE = 2,
   VPROF_EXIT_REGRESSION = 3,
   /* `run` leaves the low numbers to the program, as env does. */
   VPROF_EXIT_RUN_FAILED = 125,
   VPROF_EXIT_CANNOT_EXECUTE = 126,
   VPROF_EXIT_NOT_FOUND = 127,
};

struct vprof_usage {
   const char *operands;
   const char *summary;
   const char *examples;
};

/* An option whose value is taken as it is, in whatever encoding. */
#define VPROF_TEXT_OPTION(name, letter, variable, value, help)      \
   {                                                                \
      name, letter, 0, G_OPTION_ARG_FILENAME, variable, help, value \
   }
#define VPROF_LIST_OPTION(name, variable, value, help)                                   \
   {                                                                                     \
      name, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, variable, help "; may be repeated", value \
   }
#define VPROF_FLAG_OPTION(name, variable, help)           \
   {                                                      \
      name, 0, 0, G_OPTION_ARG_NONE, variable, help, NULL \
   }

#define VPROF_HTML_OPTION(variable) \
   VPROF_TEXT_OPTION("html", 0, variable, "FILE", "Also draw the result, in one HTML file")

/* Parses a subcommand's arguments, of which argv[0] is its name. Returns its
 * operands, or NULL on bad usage. Prints help and exits if asked to.
 */
char **vprof_cli_parse(char **argv, const struct vprof_usage *usage, const GOptionEntry *entries,
                       GError **error);

/* Returns the arguments before "--", and points `command` at those after it, or sets it to NULL. */
char **vprof_cli_split(char **argv, char ***command);

/* These leave the result as it is when the option was not given. */
bool vprof_cli_word(const char *option, const char *value, const char *const *words, int *index,
                    GError **error);
/* A bit for each word of a comma-separated list, or "none". */
bool vprof_cli_word_set(const char *option, const char *value, const char *const *words,
                        uint32_t *set, GError **error);
bool vprof_cli_count(const char *option, const char *value, uint64_t *count, GError **error);
/* A number with ns, us, ms or s after it; without, nanoseconds. */
bool vprof_cli_duration(const char *option, const char *value, uint64_t *ns, GError **error);
bool vprof_cli_frames(const char *value, struct vprof_frame_range *range, GError **error);

/* Prints the error and returns the status. */
int vprof_cli_failed(const GError *error, int status);
/* The same, and says where the help is. */
int vprof_cli_misused(const char *command, const GError *error, int status);

/* Each takes the arguments from its own name on. */
int vprof_run_main(char **argv);
int vprof_diagnose_main(char **argv);
int vprof_shaders_main(char **argv);
int vprof_merge_main(char **argv);
int vprof_report_main(char **argv);
int vprof_diff_main(char **argv);
int vprof_export_main(char **argv);
int vprof_inspect_main(char **argv);
int vprof_list_main(char **argv);
int vprof_ctl_main(char **argv);
int vprof_top_main(char **argv);
int vprof_host_main(char **argv);
int vprof_doctor_main(char **argv);

#endif

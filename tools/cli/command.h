/* SPDX-License-Identifier: MIT */

/* A subcommand is a table of options and two functions. Help and completion follow from that. */

#ifndef VPROF_CLI_COMMAND_H
#define VPROF_CLI_COMMAND_H

#include "common/base/vprof_value.h"
#include "common/format/vprof_option_table.h"
#include "util/error.h"
#include "util/format.h"

/* What goes on to a program or a VMM, in its environment or in a command. */
extern struct vprof_option_value vprof_given[VPROF_OPTION_COUNT];

/* An option of one subcommand. Its value is set before `check`, to the default if not given. */
struct vprof_command_option {
   struct vprof_option_value *value;
   const struct vprof_option *option;
   const char *help; /* or NULL for the option's own */
   char letter;
};

/* clang-format off */
/* One of the subcommand's own. More members of struct vprof_option may follow the help. */
#define VPROF_OWN_OPTION(to, flag, takes, what, ...)                                         \
   {.value = (to), .option = &(const struct vprof_option){                                   \
      .name = flag, .kind = VPROF_TAKES_##takes, .placeholder = what, .help = __VA_ARGS__}}
/* A row of vprof_options, whose value goes to vprof_given. The help may be NULL. */
#define VPROF_SHARED_OPTION(id, text) \
   {&vprof_given[VPROF_OPTION_##id], &vprof_options[VPROF_OPTION_##id], .help = (text)}
#define VPROF_OUTPUT_OPTION(to, what, text)                                                  \
   {.value = (to), .letter = 'o',                                                            \
    .option = &(const struct vprof_option){.name = "output", .placeholder = what, .help = text}}
#define VPROF_FORMAT_OPTION(to) \
   VPROF_OWN_OPTION(to, "format", WORD, "FORMAT", "%s", .words = vprof_format_words)
#define VPROF_DOCUMENT_FORMAT_OPTION(to) \
   VPROF_OWN_OPTION(to, "format", WORD, "FORMAT", "%s", .words = vprof_document_format_words)
#define VPROF_PAGE_OPTION(to) \
   VPROF_OWN_OPTION(to, "html", TEXT, "FILE", "Also draw the result, in one HTML file")
#define VPROF_SECONDS_OPTION(to)                                                             \
   VPROF_OWN_OPTION(to, "seconds", NUMBER, "N",                                              \
                    "Take at most this long, even if the answer is not clear",               \
                    .parse = vprof_parse_seconds, .least = VPROF_S, .most = 86400 * VPROF_S, \
                    .expected = "a number from 1 to 86400")
#define VPROF_TIME_OPTION(to, flag, text)                                                    \
   VPROF_OWN_OPTION(to, flag, NUMBER, "TIME", text, .parse = vprof_parse_duration,           \
                    .expected = "a time, such as 500us or 2.5ms")
/* clang-format on */

struct vprof_invocation {
   char **argv; /* from the subcommand's name on */
   char **operands;
   char **program; /* what follows "--", if the subcommand takes a program; or NULL */
   int status;     /* to exit with, if not the usual one for success or failure */
};

struct vprof_command {
   const char *name;
   const char *job; /* one line, for the list of subcommands */
   const char *operands, *summary, *examples;
   const struct vprof_command_option *options[3]; /* tables that end with {0}, or NULL */
   const char *program;     /* what to call the one after "--", or "" for arguments; or NULL */
   const char *single_dash; /* a regex for long options that may have one dash, or NULL */
   bool passes_status;      /* it exits as its program did, so its own failures are 125 */

   /* A failure of the first is bad usage. Without it, there may be no operands. The second may
    * fail without an error, if it has spoken.
    */
   bool (*check)(const struct vprof_invocation *invocation, GError **error);
   bool (*run)(struct vprof_invocation *invocation, GError **error);
};

/* X(name) for each cmd_NAME.c, in the order of --help. */
#define VPROF_COMMANDS(X) \
   X(run)                 \
   X(diagnose)            \
   X(shaders)             \
   X(compare)             \
   X(report)              \
   X(explain)             \
   X(diff) X(merge) X(export) X(inspect) X(list) X(ctl) X(top) X(host) X(libvirt) X(doctor)
#define X(name) extern const struct vprof_command vprof_command_##name;
VPROF_COMMANDS(X)
#undef X

/* Returns the exit status. Prints help and exits if asked to. */
int vprof_command_main(const struct vprof_command *command, char **argv);
/* Sets its options' values, and the invocation's operands and program. */
bool vprof_command_read(const struct vprof_command *command, struct vprof_invocation *invocation,
                        GError **error);
/* Prints the words that its option of this name takes, one to a line. */
void vprof_command_complete(const struct vprof_command *command, const char *name);
/* Reads an option's value, which is the default if the text is NULL. */
bool vprof_command_parse(const struct vprof_option *option, const char *text,
                         struct vprof_option_value *value, GError **error);

/* Both give nanoseconds. The first takes ns, us, ms or s after the number, and ns without. */
bool vprof_parse_duration(const char *text, uint64_t *ns);
bool vprof_parse_seconds(const char *text, uint64_t *ns);

#endif

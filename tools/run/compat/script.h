/* SPDX-License-Identifier: MIT */

/* Reads a shell script for the commands that it is sure to run, without running it.
 *
 * What is under a condition, in a loop or in a function is passed over, and what it assigns becomes
 * unknown. Reading stops where the rest is in doubt. wordexp() would not do: it takes one command,
 * and only this process's variables.
 */

#ifndef VPROF_SCRIPT_H
#define VPROF_SCRIPT_H

#include "util/error.h"

/* Stands in a word for whatever cannot be known. */
#define VPROF_UNKNOWN "\1"

/* The words are expanded, and may begin with assignments. */
typedef void (*vprof_command_visitor)(char **words, char **env, void *data);

void vprof_script_read(const char *text, char **arguments, char **env, vprof_command_visitor visit,
                       void *data);

/* If the word is NAME=VALUE, sets that and returns true. */
bool vprof_env_assign(char ***env, const char *word);

#endif

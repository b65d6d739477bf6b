/* SPDX-License-Identifier: MIT */

#include "vmm.h"

#include <stdlib.h>

#include "renderer.h"
#include "run/system/install.h"
#include "script.h"
#include "util/files.h"

/* Of scripts, which may run each other. */
#define MAX_SCRIPTS     32
#define MAX_SCRIPT_SIZE (1 << 20)

struct search {
   GPtrArray *found;
   unsigned scripts;
};

static const char *const shells[] = {"sh", "bash", "dash", "ash", "ksh", "zsh", NULL};

/* These run a command that follows their own options, and leave its variables alone. */
static const char *const launchers[] = {
   "exec",
   "nice",
   "ionice",
   "chrt",
   "taskset",
   "numactl",
   "nohup",
   "setsid",
   "time",
   "timeout",
   "stdbuf",
   "prlimit",
   "strace",
   "xvfb-run",
   "gamemoderun",
   "prime-run",
   "mangohud",
   "gdb",
   "perf",
   "valgrind",
   "flock",
   "dbus-run-session",
   "systemd-inhibit",
   NULL,
};

static void search_command(char **words, char **given_env, void *data);

static enum vprof_vmm_kind
kind_of(const char *path)
{
   g_autofree char *name = g_path_get_basename(path);

   if (g_str_has_prefix(name, "qemu-system-") || !strcmp(name, "qemu-kvm") || !strcmp(name, "kvm"))
      return VPROF_VMM_QEMU;
   return !strcmp(name, "crosvm")              ? VPROF_VMM_CROSVM
          : !strcmp(name, "virgl_test_server") ? VPROF_VMM_VTEST
                                               : VPROF_VMM_OTHER;
}

static char *
find_program(const char *word, char **env)
{
   const char *search = g_environ_getenv(env, "PATH");
   g_auto(GStrv) folders = g_strsplit(search ? search : "/bin:/usr/bin", ":", -1);

   for (char **folder = folders; *folder; folder++) {
      g_autofree char *path = g_build_filename(strchr(word, '/') ? "" : *folder, word, NULL);

      if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
         return realpath(path, NULL);
   }
   return NULL;
}

static void
search_text(struct search *search, const char *text, char **arguments, char **env)
{
   if (search->scripts++ < MAX_SCRIPTS)
      vprof_script_read(text, arguments, env, search_command, search);
}

/* Unless a shell is given the file, its first line must name one. */
static void
search_file(struct search *search, const char *path, bool given, char **arguments, char **env)
{
   g_autoptr(GMappedFile) file = vprof_file_map(path);
   size_t size = file ? g_mapped_file_get_length(file) : 0;
   g_autofree char *text =
      size && size <= MAX_SCRIPT_SIZE ? g_strndup(g_mapped_file_get_contents(file), size) : NULL;

   if (text &&
       (given || g_regex_match_simple("^#!.*[/ ](ba|da|a|k|z)?sh\\b", text, G_REGEX_RAW, 0)))
      search_text(search, text, arguments, env);
}

static void
search_shell(struct search *search, char **words, char **env)
{
   bool inline_script = false;

   for (words++; *words && **words == '-'; words++) {
      inline_script |= (*words)[1] != '-' && strchr(*words, 'c');
      words += (*words)[1] != '-' && g_str_has_suffix(*words, "o") && words[1];
   }
   if (*words && inline_script)
      search_text(search, *words, words + 1 + !!words[1], env);
   else if (*words)
      search_file(search, *words, true, words + 1, env);
}

/* Applies its options, and returns what follows them; or NULL if one is not understood. */
static char **
skip_env(char **words, char ***env)
{
   for (words++; *words && **words == '-'; words++) {
      if (g_strv_contains((const char *const[]){"-", "-i", "--ignore-environment", NULL}, *words))
         g_strfreev(g_steal_pointer(env));
      else if ((!strcmp(*words, "-u") || !strcmp(*words, "--unset")) && words[1])
         vprof_env_set(env, *++words, NULL);
      else if (g_str_has_prefix(*words, "--unset="))
         vprof_env_set(env, *words + strlen("--unset="), NULL);
      else if (strcmp(*words, "--") != 0)
         return NULL;
   }
   return words;
}

static char **
skip_launcher(char **words, char **env)
{
   for (words++; *words; words++) {
      g_autofree char *path = find_program(*words, env);

      if (path || kind_of(*words))
         break;
   }
   return words;
}

static void
destroy_vmm(void *data)
{
   struct vprof_vmm *vmm = data;

   g_free(vmm->name);
   g_free(vmm->path);
   g_strfreev(vmm->argv);
   g_strfreev(vmm->env);
   g_free(vmm);
}

static void
search_program(struct search *search, char **words, char **env)
{
   g_autofree char *path = find_program(*words, env);
   g_autoptr(vprof_binary) binary = vprof_binary_open(path);
   enum vprof_vmm_kind kind = kind_of(*words) || !path ? kind_of(*words) : kind_of(path);
   unsigned before = search->found->len;

   if (path && !binary)
      search_file(search, path, false, words + 1, env);

   /* A script that has a VMM's name stands for it, if the real one cannot be made out. */
   bool is_vmm = kind ? path || search->scripts
                      : binary && g_hash_table_contains(binary->needed, VPROF_RENDERER_SONAME);
   if (is_vmm && search->found->len == before) {
      struct vprof_vmm *vmm = g_new(struct vprof_vmm, 1);

      *vmm = (struct vprof_vmm){kind,
                                g_path_get_basename(*words),
                                g_steal_pointer(&path),
                                g_strdupv(words),
                                g_strdupv(env),
                                search->scripts};
      g_ptr_array_add(search->found, vmm);
   }
}

static void
search_command(char **words, char **given_env, void *data)
{
   g_auto(GStrv) env = g_strdupv(given_env);

   while (words && *words) {
      g_autofree char *name = g_path_get_basename(*words);

      if (vprof_env_assign(&env, *words)) {
         words++;
      } else if (!strcmp(name, "env")) {
         words = skip_env(words, &env);
      } else if (g_strv_contains(launchers, name)) {
         words = skip_launcher(words, env);
      } else {
         (g_strv_contains(shells, name) ? search_shell : search_program)(data, words, env);
         return;
      }
   }
}

GPtrArray *
vprof_vmms_in(char **command, char **env)
{
   struct search search = {g_ptr_array_new_with_free_func(destroy_vmm), 0};

   search_command(command, env, &search);
   return search.found;
}

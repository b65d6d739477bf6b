/* SPDX-License-Identifier: MIT */

/* Where our Mesa and virglrenderer are, and how a process is made to use them. */

#ifndef VPROF_INSTALL_H
#define VPROF_INSTALL_H

#include "common/format/vprof_option_table.h"
#include "util/error.h"

/* A path under lib/virglprof, beside the folder of the command. It is interned. */
const char *vprof_install_path(const char *relative);

/* A package may have one side alone. */
enum {
   VPROF_INSTALL_GUEST = 1 << 0,
   VPROF_INSTALL_HOST = 1 << 1
};
unsigned vprof_install_sides(void);
/* Fails unless these sides are here, and what is here is whole. */
bool vprof_install_check(unsigned sides, GError **error);

/* Ours; or with the guest's package the system's, or NULL. */
char *vprof_install_vtest_server(void);
/* The guest's package has no LLVM, and so has not. */
bool vprof_install_has_llvmpipe(void);
/* The libvirglrenderer that hosts are given. */
char *vprof_install_renderer(void);
/* Names the system's libraries that the guest's Mesa needs and cannot find, or returns NULL. */
char *vprof_install_missing_libraries(void);
/* The same for the host's virglrenderer. */
char *vprof_install_missing_host_libraries(void);
/* What the loader says against the guest's Mesa with this LD_LIBRARY_PATH, or NULL. */
char *vprof_install_load_failure(char **env, const char *search_path);

/* What the loader gives a file, as NAME=PATH or "NAME=not found", for g_environ_getenv(). */
char **vprof_libraries_of(const char *path, char **env);

/* These must never meet in one environment: a server that loaded our Mesa would connect to itself.
 */
void vprof_env_use_guest_mesa(char ***env);
char **vprof_env_for_host(void);
/* The seccomp filters that we run under let us start programs, and so will let a program start its
 * sampler. So will `more` that it adds.
 */
void vprof_env_trust_filters(char ***env, unsigned more);
/* Has the guest's Mesa read the system's settings, through links that it makes in the folder. */
bool vprof_env_use_drirc(char ***env, const char *folder, GError **error);

/* Removes all that is meant for a guest, for the helpers that must not see it. */
void vprof_env_strip_guest(char ***env);

/* A NULL value unsets. */
void vprof_env_set(char ***env, const char *name, const char *value);
/* Each is NAME=VALUE. The list may be NULL. */
void vprof_env_set_all(char ***env, char **settings);
void vprof_env_set_option(char ***env, enum vprof_option_id id, const char *value);
/* Sets the variable of each that was given. */
void vprof_env_set_options(char ***env,
                           const struct vprof_option_value options[VPROF_OPTION_COUNT]);

/* Whether this is a VM with a virtio-gpu device that has 3D. */
bool vprof_is_virgl_guest(void);

#endif

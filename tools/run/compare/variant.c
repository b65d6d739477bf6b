/* SPDX-License-Identifier: MIT */

#include "variant.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/base/vprof_clock.h"
#include "run/system/children.h"
#include "run/system/install.h"
#include "sources/open.h"

#define TICK_MS 100
/* For a program to end a frame, and for one that its launcher has left running. */
#define PATIENCE_NS (180 * VPROF_S)
#define SURVIVOR_NS (10 * VPROF_S)
#define GRACE_NS    (1 * VPROF_S)

struct running {
   struct vprof_variant_run *run;
   struct vprof_launch launch;
   struct vprof_family family;
   struct vprof_frame_log *log;
   char *output;
   int status; /* as from waitpid() */
   bool stalled;
};

static void
prepend_to(char ***env, const char *name, const char *item)
{
   const char *old = g_environ_getenv(*env, name);
   g_autofree char *all = g_strconcat(item, old && *old ? ":" : NULL, old, NULL);

   vprof_env_set(env, name, all);
}

static bool
map_log(struct running *running, const char *path, GError **error)
{
   const struct vprof_variant_run *run = running->run;
   int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
   void *log = MAP_FAILED;

   if (fd >= 0 && !ftruncate(fd, sizeof(*running->log)))
      log = mmap(NULL, sizeof(*running->log), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
   if (log == MAP_FAILED)
      vprof_fail(error, "cannot make the frame timer's log: %s", g_strerror(errno));
   if (fd >= 0)
      close(fd);
   if (log == MAP_FAILED)
      return false;

   running->log = log;
   running->log->events =
      run->frame_on == VPROF_FRAME_ON_AUTO ? ~(1u << VPROF_FRAME_ON_MARKER) : 1u << run->frame_on;
   running->log->waits = run->waits;
   return true;
}

static bool
start(struct running *running, GError **error)
{
   struct vprof_variant_run *run = running->run;
   struct vprof_workload workload = run->variant->workload;
   char ***env = &running->launch.env;

   workload.plan.bare = !run->recorded;
   if (!vprof_workload_start(&workload, &running->launch, error))
      return false;

   g_autofree char *path = g_build_filename(running->launch.folder.path, "frames", NULL);
   if (!map_log(running, path, error))
      return false;

   running->output = g_build_filename(running->launch.folder.path, "program.log", NULL);
   vprof_env_set_option(env, VPROF_OPTION_FRAMES, NULL);
   vprof_env_set_option(env, VPROF_OPTION_STUB, NULL);
   vprof_env_set_option(env, VPROF_OPTION_CONTENTS, NULL);
   /* One driver may wait for the display where the other cannot. */
   *env = g_environ_setenv(*env, "vblank_mode", "0", false);
   *env = g_environ_setenv(*env, "__GL_SYNC_TO_VBLANK", "0", false);
   vprof_env_set_all(env, run->variant->variables);

   vprof_env_set(env, VPROF_FRAME_LOG_VARIABLE, path);
   /* glibc 2.36 asks no audit library about a dlsym() behind one that binds no symbols. */
   prepend_to(env, "LD_AUDIT", vprof_install_path("timer.so"));
   /* The timer cannot step aside, as audit.c does, for a library that needs much static TLS. */
   prepend_to(env, "GLIBC_TUNABLES", "glibc.rtld.optional_static_tls=8192");

   running->family.unrelated = vprof_children_list();
   run->start_ns = vprof_monotonic_ns();
   running->family.program = vprof_child_start(
      (struct vprof_child){workload.command, *env, VPROF_CHILD_SUBJECT, .log = running->output},
      error);
   return running->family.program;
}

static void
read_ends(struct running *running)
{
   vprof_variant_run_finish(running->run);
   running->run->ends = vprof_frame_ends(running->log);
}

/* A launcher may exit and leave the program running. */
static bool
has_exited(struct running *running, uint64_t still_ns)
{
   if (running->family.program && waitpid(running->family.program, &running->status, WNOHANG) > 0)
      running->family.program = 0;
   return !running->family.program &&
          (running->status || still_ns > (running->run->ends->len ? GRACE_NS : SURVIVOR_NS) ||
           !vprof_family_signal(&running->family, 0));
}

static void
watch(struct running *running)
{
   struct vprof_variant_run *run = running->run;
   uint64_t moved_ns = run->start_ns;

   for (unsigned frames = 0;; frames = run->ends->len) {
      vprof_children_sleep(0, -1, TICK_MS);
      read_ends(running);

      uint64_t now_ns = vprof_monotonic_ns();
      moved_ns = run->ends->len != frames ? now_ns : moved_ns;
      run->exited = has_exited(running, now_ns - moved_ns);
      running->stalled = now_ns - moved_ns > PATIENCE_NS;
      if (run->exited)
         read_ends(running);
      if (run->exited || running->stalled || vprof_children_stop_signal() ||
          run->is_over(run->data, run) || running->log->count >= VPROF_FRAME_LOG_ENDS)
         return;
   }
}

static bool
check_ending(const struct running *running, GError **error)
{
   const struct vprof_variant_run *run = running->run;
   const char *program = run->variant->workload.command[0], *name = run->variant->name;
   struct vprof_short_text frames = vprof_text_counted(run->ends->len, "frame");

   /* Ctrl-C reaches the program too, and its death by that is no crash. One that has not exited was
    * stopped by us, which may be during its start-up when time is up.
    */
   if (vprof_children_stop_signal() ||
       (!running->status && !running->stalled && (run->ends->len > 1 || !run->exited)))
      return true;

   g_autofree char *said = vprof_log_tail(running->output);
   if (*said)
      vprof_say("the program said: %s", said);
   vprof_launch_explain(&running->launch, true);
   if (running->status)
      return vprof_fail(error, "'%s' %s after %s, in the variant '%s'%s", program,
                        vprof_wait_status_text(running->status).text, frames.text, name,
                        run->ends->len > 2 ? "; --frames can end its runs before that" : "");
   if (run->ends->len > 1)
      return vprof_fail(error,
                        "'%s' ended no frame for 3 minutes after %s, in the variant '%s'; --frames "
                        "can end its runs before that",
                        program, frames.text, name);
   return vprof_fail(error,
                     "'%s' ended %s in the variant '%s', so there is no frame time. It must be a "
                     "program of this machine's word size that reaches GL through glvnd, with "
                     "LD_AUDIT left as it is; see also --frame-on",
                     program, frames.text, name);
}

static void
take_capture(struct vprof_variant *variant, const struct vprof_launch *launch)
{
   g_auto(GStrv) paths = vprof_launch_captures(launch);

   vprof_profile_destroy(variant->profile);
   variant->profile = paths[0] ? vprof_profile_open(paths, NULL) : NULL;
   variant->context = variant->profile
                         ? vprof_profile_main_context(variant->profile, VPROF_NONE, NULL, NULL)
                         : NULL;
}

bool
vprof_variant_run_once(struct vprof_variant_run *run, GError **error)
{
   struct vprof_variant *variant = run->variant;
   struct running running = {.run = run};
   bool ran = start(&running, error);

   if (ran) {
      watch(&running);
      /* A replayer has nothing to save, and would report the signal as a crash. */
      vprof_family_stop(&running.family, variant->workload.is_trace ? 0 : GRACE_NS);
      if (running.family.program)
         waitpid(running.family.program, NULL, WNOHANG);
      variant->drawn_on = running.log->drawn_on;
      variant->drawn_on.renderer[sizeof(variant->drawn_on.renderer) - 1] = '\0';
      variant->drawn_on.version[sizeof(variant->drawn_on.version) - 1] = '\0';
   }
   vprof_launch_abort(&running.launch);
   ran = ran && check_ending(&running, error);
   if (ran && run->recorded && !vprof_children_stop_signal())
      take_capture(variant, &running.launch);

   if (running.log)
      munmap(running.log, sizeof(*running.log));
   if (running.family.unrelated)
      g_array_unref((GArray *)running.family.unrelated);
   g_free(running.output);
   vprof_launch_finish(&running.launch);
   return ran;
}

void
vprof_variant_run_finish(struct vprof_variant_run *run)
{
   g_clear_pointer(&run->ends, g_array_unref);
}

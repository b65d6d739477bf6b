/* SPDX-License-Identifier: MIT */

/* Starts QEMU, with the best of KVM and the host's GPU that turns out to work.
 *
 * With a display, QEMU opens a window on it. Without, it renders through a render node if one
 * works, and otherwise under Xvfb.
 */

#include "vm.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/base/vprof_clock.h"
#include "run/system/children.h"
#include "run/system/display.h"
#include "run/system/install.h"
#include "util/files.h"

#define QEMU "qemu-system-x86_64"

/* A KVM that opens may still not run this guest, or only by emulating it slowly. */
#define KVM_BOOT_NS (5 * VPROF_S)
#define BOOT_NS     (120 * VPROF_S)
#define OFF_NS      (5 * VPROF_S)
#define POLL_MS     50

/* The guest's clock is the host's counter, which the kernel would doubt whenever QEMU was held up.
 * The rest leaves out what is slow to emulate.
 */
#define KERNEL_OPTIONS                                                                           \
   "console=ttyS0 quiet panic=-1 tsc=reliable mitigations=off cryptomgr.notests no_timer_check " \
   "init_on_alloc=0 nokaslr"

const char *const vprof_vm_accel_words[] = {"auto", "kvm", "tcg", NULL};
const char *const vprof_vm_display_words[] = {"x11", "wayland", "none", NULL};

struct attempt {
   bool kvm;
   const char *render_node; /* or NULL for a window */
};

/* QEMU reads a doubled comma as a comma. */
static void
add_with_path(GStrvBuilder *argv, const char *option, const char *settings, const char *path)
{
   g_autoptr(GString) value = g_string_new(path);

   g_string_replace(value, ",", ",,", 0);
   g_strv_builder_add_many(argv, option, g_string_prepend(value, settings)->str, NULL);
}

static void
add_export(GStrvBuilder *argv, const char *tag, const char *path, bool writable)
{
   g_autofree char *settings = g_strdup_printf(
      "local,mount_tag=%s,security_model=none,multidevs=remap,readonly=%s,path=", tag,
      writable ? "off" : "on");

   add_with_path(argv, "-virtfs", settings, path);
}

static char **
qemu_command(const struct vprof_vm *vm, const struct vprof_vm_plan *plan, struct attempt attempt)
{
   g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
   const char *kernel = vprof_install_path("vm/kernel");
   const char *initramfs = vprof_install_path("vm/initramfs");

   /* clang-format off */
   g_strv_builder_add_many(argv, QEMU,
      "-name", "virglprof", "-nodefaults", "-no-user-config", "-no-reboot", "-sandbox", "on",
      "-machine", "q35,sata=off,smm=off,i8042=off", "-m", "2G", "-nic", "none",
      "-accel", attempt.kvm ? "kvm" : "tcg", "-cpu", attempt.kvm ? "host" : "Nehalem",
      "-smp", attempt.kvm ? "2" : "1",
      "-kernel", kernel, "-initrd", initramfs, "-append", KERNEL_OPTIONS,
      "-chardev", "file,id=console,path=/dev/stderr,append=on", "-serial", "chardev:console",
      "-device", "virtio-serial-pci,max_ports=2",
      "-chardev", "socket,id=channel,fd=3", "-device", "virtserialport,chardev=channel,nr=1",
      "-device", "virtio-gpu-gl-pci,xres=1024,yres=768", NULL);
   /* clang-format on */

   if (attempt.render_node)
      add_with_path(argv, "-display", "egl-headless,rendernode=", attempt.render_node);
   else
      g_strv_builder_add_many(argv, "-display", "sdl,gl=on", NULL);

   add_export(argv, "root", "/", false);
   for (unsigned i = 0; vm->shares[i]; i++) {
      g_autofree char *tag = g_strdup_printf("share%u", i);
      add_export(argv, tag, vm->shares[i], true);
   }
   if (plan->arguments)
      g_strv_builder_addv(argv, (const char **)plan->arguments);
   return g_strv_builder_end(argv);
}

static void
stop_qemu(struct vprof_vm *vm, uint64_t grace_ns)
{
   vprof_helper_stop(vm->qemu, grace_ns, NULL);
   if (vm->qemu)
      close(vm->channel);
   vm->qemu = 0;
}

static bool
await_boot(struct vprof_vm *vm, uint64_t patience_ns, GError **error)
{
   struct vprof_packet packet;
   uint64_t start_ns = vprof_monotonic_ns();
   bool late = false;

   while (!late && !poll(&(struct pollfd){vm->channel, POLLIN, 0}, 1, POLL_MS)) {
      if (vprof_children_stop_signal())
         return vprof_fail(error, "stopped while the VM was booting");
      late = vprof_monotonic_ns() - start_ns > patience_ns;
   }
   if (!late && vprof_packet_receive(vm->channel, &packet) && packet.type == VPROF_PACKET_BOOTED)
      return true;
   return vprof_helper_fail(error, late ? "the VM did not boot in time" : "the VM did not boot",
                            vm->log);
}

static bool
boot(struct vprof_vm *vm, const struct vprof_vm_plan *plan, struct attempt attempt, char **env,
     GError **error)
{
   g_auto(GStrv) argv = qemu_command(vm, plan, attempt);
   bool has_fallback = attempt.kvm && plan->accel == VPROF_VM_ANY;
   int ends[2];

   if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
      return vprof_fail(error, "cannot start QEMU: %s", g_strerror(errno));

   unlink(vm->log);
   vm->qemu =
      vprof_child_start((struct vprof_child){argv, env, VPROF_CHILD_VMM, vm->log, ends[1]}, error);
   vm->channel = ends[0];
   close(ends[1]);
   if (vm->qemu && await_boot(vm, has_fallback ? KVM_BOOT_NS : BOOT_NS, error))
      return true;

   if (!vm->qemu)
      close(vm->channel);
   stop_qemu(vm, 0);
   return false;
}

static bool
boot_with_best_accel(struct vprof_vm *vm, const struct vprof_vm_plan *plan, const char *render_node,
                     char **env, GError **error)
{
   if (plan->accel == VPROF_VM_ANY && !access("/dev/kvm", R_OK | W_OK)) {
      if (boot(vm, plan, (struct attempt){true, render_node}, env, NULL))
         return true;
      if (!vprof_children_stop_signal())
         vprof_say("the VM did not boot with KVM; trying without, as --vm-accel tcg does at once");
   }
   vm->is_emulated = plan->accel != VPROF_VM_KVM;
   return boot(vm, plan, (struct attempt){plan->accel == VPROF_VM_KVM, render_node}, env, error);
}

static char *
find_render_node(void)
{
   g_auto(GStrv) nodes = vprof_files_in("/dev/dri", "renderD*");
   char **node = nodes;

   while (*node && access(*node, R_OK | W_OK))
      node++;
   return g_strdup(*node);
}

static bool
check_parts(GError **error)
{
   g_autofree char *qemu = g_find_program_in_path(QEMU);
   const char *initramfs = vprof_install_path("vm/initramfs");

   if (!qemu)
      return vprof_fail(error, "--transport qemu needs " QEMU
                               ", which was not found (Debian: qemu-system-x86 qemu-system-gui)");
   return g_file_test(initramfs, G_FILE_TEST_EXISTS) ||
          vprof_fail(error, "%s is missing; './dev build' makes it on Debian for x86-64",
                     initramfs);
}

/* The guest mounts each where the host has it, and cannot follow a link that it is hiding. */
static bool
resolve_shares(struct vprof_vm *vm, char **shares, const char *own, GError **error)
{
   unsigned count = shares ? g_strv_length(shares) : 0;

   vm->shares = g_new0(char *, count + 2);
   for (unsigned i = 0; i <= count; i++) {
      const char *folder = i < count ? shares[i] : own;

      vm->shares[i] = realpath(folder, NULL);
      if (!vm->shares[i] || !g_file_test(vm->shares[i], G_FILE_TEST_IS_DIR))
         return vprof_fail(error, "cannot share %s with the VM: %s", folder,
                           g_strerror(vm->shares[i] ? ENOTDIR : errno));
   }
   return true;
}

bool
vprof_vm_start(struct vprof_vm *vm, const struct vprof_vm_plan *plan, const char *folder,
               char **qemu_env, const char *log, GError **error)
{
   const char *display = g_getenv("DISPLAY"), *wayland = g_getenv("WAYLAND_DISPLAY");
   bool has_screen = (display && *display) || (wayland && *wayland);
   g_autofree char *render_node = has_screen ? NULL : find_render_node();
   g_auto(GStrv) env = g_strdupv(qemu_env);

   *vm = (struct vprof_vm){.display = plan->display, .log = log};
   if (!check_parts(error) || !resolve_shares(vm, plan->shares, folder, error))
      return false;
   if (render_node && boot_with_best_accel(vm, plan, render_node, env, NULL))
      return true;

   return (has_screen || vprof_display_start(folder, &env, &vm->xvfb, error)) &&
          boot_with_best_accel(vm, plan, NULL, env, error);
}

void
vprof_vm_stop(struct vprof_vm *vm)
{
   /* The channel ends when QEMU has. */
   if (vm->qemu && vprof_packet_send(vm->channel, VPROF_PACKET_POWER_OFF, 0, NULL, 0))
      poll(&(struct pollfd){vm->channel, POLLRDHUP, 0}, 1, (int)(OFF_NS / VPROF_MS));
   stop_qemu(vm, OFF_NS);
   vprof_helper_stop(vm->xvfb, OFF_NS, NULL);
   g_strfreev(vm->shares);
   *vm = (struct vprof_vm){0};
}

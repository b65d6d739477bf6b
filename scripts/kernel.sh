# shellcheck shell=bash
# SPDX-License-Identifier: MIT
# Makes the kernel and initramfs that --transport qemu boots, from Debian's kernel package.

VM_MODULES="virtio_pci virtio_console 9pnet_virtio 9p overlay virtio-gpu"

# Numbers each module in the order of loading, which is all that our init knows about them.
copy_modules() {
   local tree=$1 out=$2 version file count=10
   [ -d "$tree/lib" ] || ln -s usr/lib "$tree/lib"
   version=$(ls "$tree/lib/modules")
   /sbin/depmod -b "$tree" "$version" || return

   # shellcheck disable=SC2086 # a list of words
   while IFS= read -r file; do
      count=$((count + 1))
      xz -dcf "$file" >"$out/$count-$(basename "${file%.xz}")" || return
   done < <(/sbin/modprobe -C /dev/null -d "$tree" -S "$version" -a --show-depends $VM_MODULES |
      sed -n 's/^insmod \(.*[^ ]\) *$/\1/p' | awk '!seen[$0]++')
   [ "$count" != 10 ]
}

# QEMU boots the bare ELF file too, which spares an emulated processor seconds of unpacking.
# The offsets are those of the x86 boot protocol's header.
unpack_kernel() {
   local image=$1 out=$2 sectors offset length
   read -r sectors < <(od -An -tu1 -j $((0x1f1)) -N 1 "$image")
   read -r offset length < <(od -An -tu4 -j $((0x248)) -N 8 "$image")
   dd if="$image" of="$out.packed" iflag=skip_bytes,count_bytes status=none \
      skip=$(((sectors + 1) * 512 + offset)) count=$((length - 4))
   xz -dc "$out.packed" >"$out" 2>/dev/null || zstd -qdc "$out.packed" >"$out" || cp "$image" "$out"
   rm "$out.packed"
}

describe_kernel() {
   echo "The kernel and its modules here are Debian's, under the GNU GPL, version 2."
   echo "Debian's archive has the source of this package:"
   dpkg-deb -f "$1" Package Version Source
}

# The package is unpacked, and never installed.
fetch_kernel() {
   local home=$1 work=$1.partial suite image
   suite=$(debian_release)
   step "Downloading Debian's kernel into $home"
   rm -rf "$work"
   mkdir -p "$work/download" "$work/modules"
   (
      cd "$work/download" && private_apt deb "$suite" download "linux-image-amd64/$suite" &&
         image=$(dpkg-deb -f linux-image-amd64_*.deb Depends | grep -o -m 1 'linux-image-[^ ,]*') &&
         private_apt deb "$suite" download "$image/$suite" && dpkg-deb -x "$image"_*.deb . &&
         describe_kernel "$image"_*.deb >"$work/origin" &&
         unpack_kernel boot/vmlinuz-* "$work/kernel" && copy_modules "$PWD" "$work/modules"
   ) || return
   rm -rf "$work/download" "$home"
   mv "$work" "$home"
}

# build_vm MESON_FOLDER: a failure costs only that transport, so the build goes on.
build_vm() {
   local home=$CACHE/kernel vm=$1/vm init=$1/tools/vm-init

   [ -n "$(debian_release)" ] && [ "$(uname -m)" = x86_64 ] && [ -e "$init" ] || return 0
   if [ "$(cat "$home/list" 2>/dev/null)" != "$VM_MODULES" ] || [ ! -e "$home/origin" ]; then
      if ! fetch_kernel "$home"; then
         step "There is no kernel to be had, so --transport qemu will not work"
         return 0
      fi
      echo "$VM_MODULES" >"$home/list"
   fi

   [ "$init" -nt "$vm/initramfs" ] || [ "$home/list" -nt "$vm/initramfs" ] || return 0
   rm -rf "$vm/root"
   install -D -s "$init" "$vm/root/init"
   cp -r "$home/modules" "$vm/root/"
   (cd "$vm/root" && find . | sort | cpio -o -H newc -R 0:0 --quiet) >"$vm/initramfs.partial"
   mv "$vm/initramfs.partial" "$vm/initramfs"
   rm -r "$vm/root"
   ln -sf "$home/kernel" "$home/origin" "$vm/"
}

stage_vm() {
   build_vm "$BUILD/meson"
   stage "$BUILD/meson" "$BUILD"
}

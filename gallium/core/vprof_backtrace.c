/* SPDX-License-Identifier: MIT */

#include "vprof_backtrace.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unwind.h>

#include "util/detect_arch.h"
#include "util/macros.h"

#define MAX_FRAMES_SHOWN 12
#define MAX_BUILD_ID     32
#define MAX_FRAME_SIZE   65536

static _Unwind_Reason_Code
add_address(struct _Unwind_Context *unwind, void *data)
{
   struct vprof_stack *stack = data;
   uintptr_t address = _Unwind_GetIP(unwind);

   /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
   stack->places[stack->depth] = (const uintptr_t *)_Unwind_GetCFA(unwind) - 1;
   stack->addresses[stack->depth++] = address;
   return address && stack->depth < VPROF_MAX_DEPTH ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/* From the innermost outward: each address that matches shows that the next place is in use. The
 * first is our own, and the last may be 0. Only x86 keeps return addresses in these places.
 */
static bool
is_current(const struct vprof_stack *stack, const void *top)
{
   if (!DETECT_ARCH_X86 && !DETECT_ARCH_X86_64)
      return false;

   bool same = stack->top == top;
   for (unsigned i = 1; same && i < stack->depth && stack->addresses[i]; i++)
      same = *stack->places[i] == stack->addresses[i];
   return same;
}

static struct vprof_stack *
current_stack(struct vprof_recent_stacks *recent)
{
   const void *top = __builtin_frame_address(0);

   for (unsigned i = 0; i < VPROF_RECENT_STACKS; i++) {
      if (is_current(&recent->stacks[i], top))
         return &recent->stacks[i];
   }

   struct vprof_stack *stack = &recent->stacks[recent->next++ % VPROF_RECENT_STACKS];
   stack->top = top;
   stack->depth = 0;
   stack->text_length = 0;
   _Unwind_Backtrace(add_address, stack);

   /* A signal handler or a coroutine may have come from another stack, which can be freed. */
   for (unsigned i = 1; i < stack->depth && stack->addresses[i]; i++) {
      if ((uintptr_t)stack->places[i] - (uintptr_t)stack->places[i - 1] > MAX_FRAME_SIZE)
         stack->top = NULL;
   }
   return stack;
}

static bool
is_gl_library(const char *path)
{
   static const char *const prefixes[] = {"libgallium", "libGL", "libEGL", "libOpenGL"};
   const char *slash = strrchr(path, '/');
   const char *name = slash ? slash + 1 : path;

   for (unsigned i = 0; i < ARRAY_SIZE(prefixes); i++) {
      if (!strncmp(name, prefixes[i], strlen(prefixes[i])))
         return true;
   }
   return false;
}

struct module {
   uintptr_t address; /* to look for */
   uintptr_t base;
   const char *name;
   char build_id[2 * MAX_BUILD_ID + 1];
};

static void
read_build_id(const char *notes, size_t size, size_t alignment, struct module *module)
{
   for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
      const ElfW(Nhdr) *note = (const void *)(notes + at);
      size_t data = ALIGN_POT(at + sizeof(*note) + note->n_namesz, alignment);

      at = ALIGN_POT(data + note->n_descsz, alignment);
      if (at > size || note->n_type != NT_GNU_BUILD_ID || note->n_namesz != sizeof("GNU") ||
          memcmp(note + 1, "GNU", sizeof("GNU")) != 0)
         continue;
      for (size_t i = 0; i < MIN2(note->n_descsz, MAX_BUILD_ID); i++)
         snprintf(module->build_id + 2 * i, 3, "%02x", (uint8_t)notes[data + i]);
   }
}

/* dladdr() would search all of the module's symbols, which takes milliseconds in a large program.
 */
static int
find_module(struct dl_phdr_info *info, UNUSED size_t size, void *data)
{
   const ElfW(Phdr) *first = info->dlpi_phdr, *end = first + info->dlpi_phnum, *part = first;
   struct module *module = data;

   while (part < end && (part->p_type != PT_LOAD ||
                         module->address - info->dlpi_addr - part->p_vaddr >= part->p_memsz))
      part++;
   if (part == end)
      return false;

   module->base = info->dlpi_addr;
   module->name = info->dlpi_name;
   for (part = first; part < end; part++) {
      /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
      const char *start = (const char *)(info->dlpi_addr + part->p_vaddr);

      if (part->p_type == PT_NOTE)
         read_build_id(start, part->p_memsz, part->p_align == 8 ? 8 : 4, module);
   }
   return true;
}

/* Writes "offset build-id path\n". Returns its length, or 0 for a frame to leave out. */
static size_t
format_frame(uintptr_t address, char *out, size_t size)
{
   struct module module = {address, .build_id = "-"};
   char path[PATH_MAX];

   if (!dl_iterate_phdr(find_module, &module) || is_gl_library(module.name))
      return 0;
   if (!realpath(*module.name ? module.name : "/proc/self/exe", path))
      snprintf(path, sizeof(path), "%s", *module.name ? module.name : program_invocation_name);

   int length =
      snprintf(out, size, "%" PRIxPTR " %s %s\n", address - module.base, module.build_id, path);
   return length > 0 && (size_t)length < size ? (size_t)length : 0;
}

static void
format_stack(struct vprof_stack *stack)
{
   for (unsigned i = 0, shown = 0; i < stack->depth && shown < MAX_FRAMES_SHOWN; i++) {
      /* A return address may already be in the next line or function. */
      size_t added = format_frame(stack->addresses[i] - 1, stack->text + stack->text_length,
                                  sizeof(stack->text) - stack->text_length);
      stack->text_length += added;
      shown += added > 0;
   }
}

void
vprof_backtrace_note(struct vprof_recent_stacks *recent, struct vprof_strings *strings,
                     struct vprof_stream *stream)
{
   struct vprof_stack *stack = current_stack(recent);
   uint64_t slot;

   if (!vprof_strings_find(strings, stack->addresses, stack->depth * sizeof(stack->addresses[0]),
                           &slot)) {
      if (!stack->text_length)
         format_stack(stack);
      vprof_stream_put_text(stream, VPROF_RECORD_STRING, &slot, 1, stack->text, stack->text_length);
   }
   vprof_note_stack(stream, (struct vprof_stack_record){slot});
}

static _Unwind_Reason_Code
find_signal_frame(struct _Unwind_Context *unwind, void *data)
{
   int *interrupted = data;

   _Unwind_GetIPInfo(unwind, interrupted);
   return *interrupted ? _URC_END_OF_STACK : _URC_NO_REASON;
}

bool
vprof_backtrace_in_signal_handler(void)
{
   int interrupted = 0;

   _Unwind_Backtrace(find_signal_frame, &interrupted);
   return interrupted;
}

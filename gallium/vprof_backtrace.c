/* SPDX-License-Identifier: MIT */

#include "vprof_backtrace.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <unistd.h>
#include <unwind.h>

#include "util/build_id.h"

#define XXH_INLINE_ALL
#include "util/xxhash.h"

#include "vprof_context.h"

#define MAX_DEPTH        32
#define MAX_FRAMES_SHOWN 12
#define MAX_BUILD_ID     32

struct trace {
   uintptr_t addresses[MAX_DEPTH];
   unsigned depth;
};

static _Unwind_Reason_Code
add_address(struct _Unwind_Context *unwind, void *data)
{
   struct trace *trace = data;

   /* A return address may already be in the next line or function. */
   trace->addresses[trace->depth++] = _Unwind_GetIP(unwind) - 1;
   return trace->depth < MAX_DEPTH ? _URC_NO_REASON : _URC_END_OF_STACK;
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

static void
format_build_id(const void *address, char out[2 * MAX_BUILD_ID + 1])
{
   const struct build_id_note *note = build_id_find_nhdr_for_addr(address);
   size_t length = note ? MIN2(build_id_length(note), MAX_BUILD_ID) : 0;

   snprintf(out, 2, "-");
   for (size_t i = 0; i < length; i++)
      snprintf(out + 2 * i, 3, "%02x", build_id_data(note)[i]);
}

/* Writes "offset build-id path\n". Returns its length, or 0 for a frame to leave out. */
static size_t
format_frame(uintptr_t address, char *out, size_t size)
{
   const void *pointer = (const void *)address; /* NOLINT(performance-no-int-to-ptr) */
   struct link_map *module;
   Dl_info info;

   if (!dladdr1(pointer, &info, (void **)&module, RTLD_DL_LINKMAP) || is_gl_library(module->l_name))
      return 0;

   char path[PATH_MAX], build_id[2 * MAX_BUILD_ID + 1];
   if (!realpath(*module->l_name ? module->l_name : "/proc/self/exe", path))
      snprintf(path, sizeof(path), "%s", info.dli_fname);
   format_build_id(pointer, build_id);

   int length =
      snprintf(out, size, "%" PRIxPTR " %s %s\n", address - module->l_addr, build_id, path);
   return length > 0 && (size_t)length < size ? (size_t)length : 0;
}

static void
define_stack(struct vprof_context *ctx, uint64_t slot, const struct trace *trace)
{
   char text[VPROF_MAX_TEXT];
   size_t length = 0;

   for (unsigned i = 0, shown = 0; i < trace->depth && shown < MAX_FRAMES_SHOWN; i++) {
      size_t added = format_frame(trace->addresses[i], text + length, sizeof(text) - length);
      length += added;
      shown += added > 0;
   }
   vprof_labels_define(ctx, slot, text, length);
}

void
vprof_backtrace_note(struct vprof_context *ctx)
{
   struct trace trace = {.depth = 0};
   uint64_t slot;

   _Unwind_Backtrace(add_address, &trace);
   uint64_t hash = XXH64(trace.addresses, trace.depth * sizeof(trace.addresses[0]), 0);
   if (!vprof_labels_find(&ctx->labels, hash, &slot))
      define_stack(ctx, slot, &trace);
   vprof_note_stack(ctx->stream, (struct vprof_stack_record){slot});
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

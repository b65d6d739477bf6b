/* SPDX-License-Identifier: MIT */

#include "symbols.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdlib.h>

#include <elfutils/libdwfl.h>
#include <glib.h>

#include "util/intern.h"

/* From libstdc++, whose header is for C++ only. */
char *cxa_demangle(const char *name, char *buffer, size_t *length,
                   int *status) __asm__("__cxa_demangle");

struct described {
   const char *innermost;
   const char *whole;
};

static Dwfl_Module *
load_module(const char *path)
{
   static const Dwfl_Callbacks callbacks = {
      .find_debuginfo = dwfl_standard_find_debuginfo,
      .section_address = dwfl_offline_section_address,
   };

   /* A report should not wait for the network, nor tell it what was profiled. */
   g_unsetenv("DEBUGINFOD_URLS");

   Dwfl *session = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? dwfl_begin(&callbacks) : NULL;
   Dwfl_Module *module = session ? dwfl_report_elf(session, path, path, -1, 0, true) : NULL;
   if (module)
      dwfl_report_end(session, NULL, NULL);
   else
      dwfl_end(session);
   return module;
}

static bool
is_same_build(Dwfl_Module *module, const char *build_id)
{
   g_autoptr(GString) digits = g_string_new(NULL);
   const unsigned char *bytes;
   GElf_Addr address;

   dwfl_module_getelf(module, &address);
   int length = dwfl_module_build_id(module, &bytes, &address);
   for (int i = 0; i < length; i++)
      g_string_append_printf(digits, "%02x", bytes[i]);
   return !strcmp(digits->len ? digits->str : "-", build_id);
}

static Dwfl_Module *
find_module(const char *path, const char *build_id)
{
   static GHashTable *modules;
   void *module;

   if (!modules)
      modules = g_hash_table_new(g_str_hash, g_str_equal);
   if (!g_hash_table_lookup_extended(modules, path, NULL, &module)) {
      module = load_module(path);
      g_hash_table_insert(modules, g_strdup(path), module);
   }
   return module && is_same_build(module, build_id) ? module : NULL;
}

static void
append_function(GString *out, const char *symbol)
{
   char *demangled = g_str_has_prefix(symbol, "_Z") ? cxa_demangle(symbol, NULL, NULL, NULL) : NULL;

   /* Without parameters, or the suffixes of the compiler's clones and of symbol versions. */
   g_string_append_len(
      out, demangled ? demangled : symbol,
      (gssize)(demangled ? strcspn(demangled + 1, "(") + 1 : strcspn(symbol, ".@")));
   free(demangled);
}

static char *
describe_frame(const char *line)
{
   g_auto(GStrv) parts = g_strsplit(line, " ", 3);

   if (g_strv_length(parts) != 3)
      return NULL;

   uint64_t offset = g_ascii_strtoull(parts[0], NULL, 16);
   g_autofree char *module_name = g_path_get_basename(parts[2]);
   Dwfl_Module *module = find_module(parts[2], parts[1]);
   GElf_Off inside;
   GElf_Sym symbol;
   const char *name =
      module ? dwfl_module_addrinfo(module, offset, &inside, &symbol, NULL, NULL, NULL) : NULL;
   if (!name || inside >= symbol.st_size)
      return g_strdup_printf("%s+0x%" PRIx64, module_name, offset);

   GString *text = g_string_new(NULL);
   Dwfl_Line *place = dwfl_module_getsrc(module, offset);
   int number = 0;
   const char *source = place ? dwfl_lineinfo(place, NULL, &number, NULL, NULL, NULL) : NULL;
   g_autofree char *source_name = source ? g_path_get_basename(source) : NULL;

   append_function(text, name);
   if (source_name)
      g_string_append_printf(text, " (%s:%d)", source_name, number);
   else
      g_string_append_printf(text, " (%s)", module_name);
   return g_string_free(text, false);
}

static struct described
describe(const char *stack)
{
   g_auto(GStrv) lines = g_strsplit(stack, "\n", -1);
   g_autoptr(GString) whole = g_string_new(NULL);
   struct described described = {0};

   for (char **line = lines; *line; line++) {
      /* Past here is only the C library starting the program or the thread. */
      if (whole->len && strstr(*line, "/libc.so"))
         break;

      g_autofree char *frame = describe_frame(*line);
      if (!frame)
         continue;
      if (!whole->len)
         described.innermost = vprof_intern(frame, strlen(frame));
      g_string_append_printf(whole, "%s%s", whole->len ? " < " : "", frame);
   }
   described.whole = whole->len ? vprof_intern(whole->str, whole->len) : NULL;
   return described;
}

static struct described
lookup(const char *stack)
{
   static GHashTable *stacks;

   if (!stack)
      return (struct described){0};
   if (!stacks)
      stacks = g_hash_table_new(NULL, NULL);

   struct described *known = g_hash_table_lookup(stacks, stack);
   if (!known) {
      known = g_new(struct described, 1);
      *known = describe(stack);
      g_hash_table_insert(stacks, (char *)stack, known);
   }
   return *known;
}

const char *
vprof_stack_innermost(const char *stack)
{
   return lookup(stack).innermost;
}

const char *
vprof_stack_whole(const char *stack)
{
   return lookup(stack).whole;
}

/* SPDX-License-Identifier: MIT */

#include "elf_file.h"

#include <dwarf.h>
#include <stdlib.h>

#include <elfutils/libdwfl.h>
#include <glib.h>
#include <libiberty/demangle.h>

#include "util/intern.h"

struct function {
   uint64_t start, size;
   const char *name;
};

struct vprof_elf_file {
   Dwfl_Module *module;
   Elf *elf;
   GArray *functions; /* in order, once one has been asked for: libdw would search them all */
};

struct vprof_elf_file *
vprof_elf_open(const char *path, int fd)
{
   static const Dwfl_Callbacks callbacks = {
      .find_debuginfo = dwfl_standard_find_debuginfo,
      .section_address = dwfl_offline_section_address,
   };
   Dwfl *session =
      fd >= 0 || g_file_test(path, G_FILE_TEST_IS_REGULAR) ? dwfl_begin(&callbacks) : NULL;
   Dwfl_Module *module = session ? dwfl_report_elf(session, path, path, fd, 0, true) : NULL;
   Elf *elf = module && !dwfl_report_end(session, NULL, NULL)
                 ? dwfl_module_getelf(module, &(GElf_Addr){0})
                 : NULL;

   if (elf)
      return g_memdup2(&(struct vprof_elf_file){module, elf, NULL}, sizeof(struct vprof_elf_file));
   dwfl_end(session);
   return NULL;
}

const char *
vprof_elf_build_id(struct vprof_elf_file *file)
{
   g_autoptr(GString) digits = g_string_new(NULL);
   const unsigned char *bytes;
   int length = dwfl_module_build_id(file->module, &bytes, &(GElf_Addr){0});

   for (int i = 0; i < length; i++)
      g_string_append_printf(digits, "%02x", bytes[i]);
   return vprof_intern_string(digits->len ? digits->str : "-");
}

uint64_t
vprof_elf_address_of_offset(struct vprof_elf_file *file, uint64_t offset)
{
   GElf_Phdr segment;

   for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
      if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz)
         return offset - segment.p_offset + segment.p_vaddr;
   }
   return offset;
}

/* Of several names for one function, the plainest comes last. */
static int
by_start(const void *a, const void *b)
{
   const struct function *x = a, *y = b;

   if (x->start != y->start)
      return x->start < y->start ? -1 : 1;

   int order = (int)strspn(y->name, "_") - (int)strspn(x->name, "_");
   return order ? order : (int)strlen(y->name) - (int)strlen(x->name);
}

static GArray *
list_functions(Dwfl_Module *module)
{
   GArray *functions = g_array_new(false, false, sizeof(struct function));

   for (int i = 0, count = dwfl_module_getsymtab(module); i < count; i++) {
      GElf_Sym symbol;
      GElf_Addr start;
      GElf_Word section;
      const char *name = dwfl_module_getsym_info(module, i, &symbol, &start, &section, NULL, NULL);

      if (name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size && section)
         g_array_append_vals(functions, &(struct function){start, symbol.st_size, name}, 1);
   }
   g_array_sort(functions, by_start);
   return functions;
}

/* Without the suffixes of the compiler's clones and of symbol versions. */
static const char *
plain_name(const char *symbol)
{
   static const char *const suffixes[] = {"@",      ".cold",  ".part.",    ".constprop.",
                                          ".isra.", ".llvm.", ".lto_priv."};
   g_autofree char *stem = g_strdup(symbol);

   for (unsigned i = 0; i < G_N_ELEMENTS(suffixes); i++) {
      char *suffix = strstr(stem, suffixes[i]);
      if (suffix)
         *suffix = '\0';
   }

   char *demangled = cplus_demangle(stem, DMGL_AUTO);
   const char *name = demangled ? demangled : stem;
   name = vprof_intern(name, strlen(name));
   free(demangled);
   return name;
}

/* .eh_frame_hdr has a table of where each function starts, which stripping leaves. */
static uint64_t
unnamed_start(struct vprof_elf_file *file, uint64_t address)
{
   static const uint8_t usual[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                   DW_EH_PE_datarel | DW_EH_PE_sdata4};
   const size_t header_words = 3;
   GElf_Phdr segment = {0};

   for (int i = 0; segment.p_type != PT_GNU_EH_FRAME; i++) {
      if (!gelf_getphdr(file->elf, i, &segment))
         return address;
   }

   size_t size, words = segment.p_filesz / sizeof(int32_t), low = 0;
   const char *bytes = elf_rawfile(file->elf, &size);
   if (!bytes || segment.p_offset > size || segment.p_filesz > size - segment.p_offset ||
       segment.p_offset % sizeof(int32_t) || words < header_words ||
       memcmp(bytes + segment.p_offset, usual, sizeof(usual)) != 0)
      return address;

   const int32_t *pairs = (const int32_t *)(bytes + segment.p_offset) + header_words;
   for (size_t high = (words - header_words) / 2; low < high;) {
      size_t middle = low + (high - low) / 2;

      if (segment.p_vaddr + (uint64_t)pairs[2 * middle] <= address)
         low = middle + 1;
      else
         high = middle;
   }
   return low ? segment.p_vaddr + (uint64_t)pairs[2 * (low - 1)] : address;
}

/* The stubs through which a module calls others have no symbols, even in a debug file. */
static const char *
stub_name(struct vprof_elf_file *file, uint64_t address)
{
   Dwarf_Addr bias;
   Elf *elf = dwfl_module_getelf(file->module, &bias);
   size_t names;
   GElf_Shdr header;

   for (Elf_Scn *section = NULL;
        elf && !elf_getshdrstrndx(elf, &names) && (section = elf_nextscn(elf, section));) {
      const char *name =
         gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;

      if (name && g_str_has_prefix(name, ".plt") &&
          address - bias - header.sh_addr < header.sh_size)
         return vprof_intern_string("[plt]");
   }
   return NULL;
}

const char *
vprof_elf_function(struct vprof_elf_file *file, uint64_t address, uint64_t *start)
{
   if (!file->functions)
      file->functions = list_functions(file->module);

   const struct function *functions = (const struct function *)file->functions->data;
   unsigned low = 0;
   for (unsigned high = file->functions->len; low < high;) {
      unsigned middle = low + (high - low) / 2;

      if (functions[middle].start <= address)
         low = middle + 1;
      else
         high = middle;
   }

   bool found = low && address - functions[low - 1].start < functions[low - 1].size;
   *start = found ? functions[low - 1].start : unnamed_start(file, address);
   return found ? plain_name(functions[low - 1].name) : stub_name(file, address);
}

/* clang writes no table of each unit's addresses, and libdw looks only in that. */
static Dwarf_Line *
search_units(Dwfl_Module *module, uint64_t address)
{
   Dwarf_Addr bias;

   for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(module, unit, &bias));) {
      if (dwarf_haspc(unit, address - bias) > 0)
         return dwarf_getsrc_die(unit, address - bias);
   }
   return NULL;
}

const char *
vprof_elf_line(struct vprof_elf_file *file, uint64_t address, unsigned *line)
{
   Dwfl_Line *quick = dwfl_module_getsrc(file->module, address);
   Dwarf_Line *found =
      quick ? dwfl_dwarf_line(quick, &(Dwarf_Addr){0}) : search_units(file->module, address);
   int number = 0;
   const char *path =
      found && !dwarf_lineno(found, &number) ? dwarf_linesrc(found, NULL, NULL) : NULL;

   *line = (unsigned)number;
   return path && number ? vprof_intern(path, strlen(path)) : NULL;
}

Dwarf_Frame *
vprof_elf_frame(struct vprof_elf_file *file, uint64_t address)
{
   Dwarf_Addr bias;
   Dwarf_CFI *tables = dwfl_module_eh_cfi(file->module, &bias);
   Dwarf_Frame *frame;

   return tables && !dwarf_cfi_addrframe(tables, address - bias, &frame) ? frame : NULL;
}

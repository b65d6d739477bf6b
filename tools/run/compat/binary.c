/* SPDX-License-Identifier: MIT */

#include "binary.h"

#include <gelf.h>

#include "util/files.h"

static void
add_name(GHashTable *names, Elf *elf, const GElf_Shdr *header, size_t offset)
{
   const char *name = elf_strptr(elf, header->sh_link, offset);

   if (name && *name)
      g_hash_table_add(names, g_strdup(name));
}

static void
read_section(struct vprof_binary *binary, Elf *elf, Elf_Scn *section)
{
   GElf_Shdr header;
   GElf_Sym symbol;
   GElf_Dyn entry;

   if (!gelf_getshdr(section, &header) ||
       (header.sh_type != SHT_DYNSYM && header.sh_type != SHT_DYNAMIC))
      return;

   Elf_Data *data = elf_getdata(section, NULL);
   for (int i = 0; header.sh_type == SHT_DYNSYM && gelf_getsym(data, i, &symbol); i++) {
      if (symbol.st_shndx != SHN_UNDEF)
         add_name(binary->exports, elf, &header, symbol.st_name);
      else if (GELF_ST_BIND(symbol.st_info) != STB_WEAK)
         add_name(binary->imports, elf, &header, symbol.st_name);
   }
   for (int i = 0; header.sh_type == SHT_DYNAMIC && gelf_getdyn(data, i, &entry); i++) {
      if (entry.d_tag == DT_NEEDED)
         add_name(binary->needed, elf, &header, entry.d_un.d_val);
   }
}

static GHashTable *
create_set(void)
{
   return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

struct vprof_binary *
vprof_binary_open(const char *path)
{
   g_autoptr(GMappedFile) file = vprof_file_map(path);
   struct vprof_binary *binary = NULL;

   elf_version(EV_CURRENT);
   Elf *elf =
      file ? elf_memory(g_mapped_file_get_contents(file), g_mapped_file_get_length(file)) : NULL;
   if (elf_kind(elf) == ELF_K_ELF) {
      binary = g_new(struct vprof_binary, 1);
      *binary = (struct vprof_binary){g_strdup(path), g_mapped_file_ref(file), create_set(),
                                      create_set(), create_set()};
      for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
         read_section(binary, elf, section);
   }
   elf_end(elf);
   return binary;
}

void
vprof_binary_destroy(struct vprof_binary *binary)
{
   if (!binary)
      return;
   g_hash_table_unref(binary->imports);
   g_hash_table_unref(binary->exports);
   g_hash_table_unref(binary->needed);
   g_mapped_file_unref(binary->file);
   g_free(binary->path);
   g_free(binary);
}

const char *
vprof_binary_find_text(const struct vprof_binary *binary, const char *text)
{
   const char *start = g_mapped_file_get_contents(binary->file);
   size_t size = g_mapped_file_get_length(binary->file);
   const char *found = memmem(start, size, text, strlen(text));

   return found && memchr(found, '\0', size - (size_t)(found - start)) ? found + strlen(text)
                                                                       : NULL;
}

/* SPDX-License-Identifier: MIT */

#include "address_space.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/intern.h"

#define VDSO    "[vdso]"
#define DELETED " (deleted)"

struct mapping {
   uint64_t low, high, offset;
   struct vprof_mapped_file *file; /* NULL unless it is code */
   bool is_main_stack;
};

static struct vprof_mapped_file *
file_of(struct vprof_address_space *space, const char *path, const char *inode, bool is_hooked)
{
   bool has_file = (*path == '/' && !g_str_has_prefix(path, "/memfd:")) || !strcmp(path, VDSO);
   g_autofree char *key = g_strconcat(has_file ? inode : "", has_file ? path : "", NULL);

   if (g_str_has_suffix(key, DELETED))
      key[strlen(key) - strlen(DELETED)] = '\0';

   struct vprof_mapped_file *file = g_hash_table_lookup(space->files, key);
   if (file)
      return file;

   file = g_new0(struct vprof_mapped_file, 1);
   file->path = has_file ? vprof_intern_string(key + strlen(inode)) : "[generated]";
   file->role = !has_file                                ? VPROF_MODULE_NO_FILE
                : is_hooked                              ? VPROF_MODULE_HOOKED
                : !g_strcmp0(file->path, space->program) ? VPROF_MODULE_PROGRAM
                                                         : VPROF_MODULE_LIBRARY;
   /* What has its name now is another file. */
   file->opened = !has_file || g_str_has_suffix(path, DELETED);
   g_hash_table_insert(space->files, g_steal_pointer(&key), file);
   return file;
}

static void
add_mapping(struct vprof_address_space *space, char *line)
{
   struct mapping mapping = {.low = g_ascii_strtoull(line, &line, 16)};

   if (*line != '-')
      return;
   mapping.high = g_ascii_strtoull(line + 1, &line, 16);

   /* Permissions, offset, device, inode and path. */
   g_auto(GStrv) fields = g_strsplit(line + 1, " ", 5);
   if (g_strv_length(fields) < 5)
      return;

   const char *path = g_strchug(fields[4]);
   uint64_t hooked = space->shared->hooked_address;
   mapping.offset = g_ascii_strtoull(fields[1], NULL, 16);
   mapping.is_main_stack = !strcmp(path, "[stack]");
   if (strchr(fields[0], 'x'))
      mapping.file =
         file_of(space, path, fields[3], hooked >= mapping.low && hooked < mapping.high);
   space->is_ours |= g_str_has_prefix(path, "/memfd:" VPROF_SAMPLER_NAME);
   space->has_io_uring |= g_str_has_suffix(path, "[io_uring]");
   g_array_append_val(space->mappings, mapping);
}

void
vprof_address_space_refresh(struct vprof_address_space *space)
{
   if (space->is_fresh)
      return;

   g_autoptr(GString) text = g_string_new(NULL);
   char piece[16384];
   lseek(space->maps_fd, 0, SEEK_SET);
   for (ssize_t size; (size = read(space->maps_fd, piece, sizeof(piece))) > 0;)
      g_string_append_len(text, piece, size);

   space->is_fresh = true;
   space->is_ours = false;
   g_array_set_size(space->mappings, 0);
   for (char *rest = text->str, *line; (line = strsep(&rest, "\n"));)
      add_mapping(space, line);
}

void
vprof_address_space_init(struct vprof_address_space *space, const struct vprof_sampling *shared)
{
   g_autofree char *maps = g_strdup_printf("/proc/%d/maps", shared->process);
   g_autofree char *link = g_strdup_printf("/proc/%d/exe", shared->process);

   *space = (struct vprof_address_space){
      .shared = shared,
      .maps_fd = open(maps, O_RDONLY),
      .program = g_file_read_link(link, NULL),
      .mappings = g_array_new(false, false, sizeof(struct mapping)),
      .files = g_hash_table_new(g_str_hash, g_str_equal),
   };
   vprof_address_space_refresh(space);
}

static int
compare(const void *address, const void *element)
{
   const struct mapping *mapping = element;

   return (*(const uint64_t *)address >= mapping->high) -
          (*(const uint64_t *)address < mapping->low);
}

static const struct mapping *
find(const struct vprof_address_space *space, uint64_t address)
{
   return space->mappings->len ? bsearch(&address, space->mappings->data, space->mappings->len,
                                         sizeof(struct mapping), compare)
                               : NULL;
}

/* Ours is the same, unless the program is a 32-bit one. */
static struct vprof_elf_file *
open_vdso(const struct vprof_address_space *space, size_t size)
{
   const void *image = (void *)getauxval(AT_SYSINFO_EHDR); /* NOLINT(performance-no-int-to-ptr) */
   int fd = space->shared->word_size == sizeof(void *) ? memfd_create(VDSO, 0) : -1;

   return fd >= 0 && write(fd, image, size) > 0 ? vprof_elf_open(VDSO, fd) : NULL;
}

struct vprof_location
vprof_address_space_locate(struct vprof_address_space *space, uint64_t address, bool is_sure)
{
   const struct mapping *mapping = find(space, address);

   if (is_sure && !(mapping && mapping->file)) {
      vprof_address_space_refresh(space);
      mapping = find(space, address);
   }

   struct vprof_mapped_file *file = mapping ? mapping->file : NULL;
   if (file && !file->opened)
      file->elf = strcmp(file->path, VDSO) ? vprof_elf_open(file->path, -1)
                                           : open_vdso(space, mapping->high - mapping->low);
   if (!file)
      return (struct vprof_location){0};
   file->opened = true;
   return (struct vprof_location){
      file, file->elf
               ? vprof_elf_address_of_offset(file->elf, address - mapping->low + mapping->offset)
               : 0};
}

bool
vprof_address_space_bounds(struct vprof_address_space *space, uint64_t address, uint64_t *low,
                           uint64_t *high)
{
   vprof_address_space_refresh(space);
   for (unsigned i = 0; i < space->mappings->len; i++) {
      const struct mapping *mapping = &g_array_index(space->mappings, struct mapping, i);

      if (address ? !compare(&address, mapping) : mapping->is_main_stack) {
         *low = mapping->low;
         *high = mapping->high;
         return true;
      }
   }
   return false;
}

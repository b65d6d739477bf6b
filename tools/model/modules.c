/* SPDX-License-Identifier: MIT */

#include "modules.h"

#include <inttypes.h>

#include "anonymous.h"
#include "elf_file.h"
#include "util/error.h"
#include "util/intern.h"

#define SERVERS "DEBUGINFOD_URLS"

static bool uses_servers;

static const char *
path_in(const char *key)
{
   return strchr(key, ' ') ? strchr(key, ' ') + 1 : key;
}

struct vprof_module *
vprof_module_find(const char *key, size_t length)
{
   static GHashTable *modules;
   g_autofree char *copy = g_strndup(key, length);

   if (!modules)
      modules = g_hash_table_new(g_str_hash, g_str_equal);

   struct vprof_module *module = g_hash_table_lookup(modules, copy);
   if (module)
      return module;

   module = g_new0(struct vprof_module, 1);
   module->key = module->recorded = vprof_intern_string(copy);
   module->path = path_in(module->key);
   module->name = strrchr(module->path, '/') ? strrchr(module->path, '/') + 1 : module->path;
   module->name = vprof_intern(module->name, strlen(module->name));
   if (vprof_is_anonymous()) {
      g_autofree char *bare =
         g_strdup_printf("%.*s%s", (int)(module->path - module->key), module->key, module->name);

      module->key = vprof_intern_string(bare);
      module->path = module->name;
   }
   module->sites = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
   g_hash_table_insert(modules, (char *)module->recorded, module);
   return module;
}

void
vprof_module_store(struct vprof_module *module, struct vprof_site site)
{
   site.file = vprof_anonymous_source_file(site.file);
   if (!g_hash_table_contains(module->sites, &site))
      g_hash_table_add(module->sites, g_memdup2(&site, sizeof(site)));
}

void
vprof_modules_use_servers(bool use)
{
   const char *urls = g_getenv(SERVERS);

   uses_servers = use && urls && *urls;
   /* Its library would otherwise wait 90 s for a server, and without limit for a file. */
   g_setenv("DEBUGINFOD_TIMEOUT", "5", false);
   g_setenv("DEBUGINFOD_MAXTIME", "120", false);
}

static void
open_file(struct vprof_module *module)
{
   const char *path = path_in(module->recorded);

   module->opened = true;
   module->file = *path == '/' ? vprof_elf_open(path, -1) : NULL;
   if (!module->file)
      return;

   g_autofree char *key = g_strconcat(vprof_elf_build_id(module->file), " ", path, NULL);
   if (strcmp(key, module->recorded) != 0)
      module->file = NULL;
}

const struct vprof_site *
vprof_module_site(struct vprof_module *module, uint64_t offset)
{
   struct vprof_site site = {.offset = offset};
   const struct vprof_site *known = g_hash_table_lookup(module->sites, &site);

   if (known)
      return known;
   if (!uses_servers)
      g_unsetenv(SERVERS);
   if (!module->opened)
      open_file(module);
   if (module->file) {
      site.function = vprof_elf_function(module->file, offset, &(uint64_t){0});
      site.file = vprof_elf_line(module->file, offset, &site.line);
   }
   vprof_module_store(module, site);
   return g_hash_table_lookup(module->sites, &site);
}

const char *
vprof_module_stand_in(const struct vprof_module *module, uint64_t offset)
{
   g_autofree char *text = g_strdup_printf("%s+0x%" PRIx64, module->name, offset);

   return vprof_intern_string(text);
}

const char *
vprof_site_line(const struct vprof_site *site)
{
   if (!site->file)
      return NULL;

   g_autofree char *name = g_path_get_basename(site->file);
   g_autofree char *text = g_strdup_printf("%s:%u", name, site->line);
   return vprof_intern_string(text);
}

/* SPDX-License-Identifier: MIT */

#include "sites.h"

#include <unistd.h>

#include "append.h"
#include "common/record/vprof_stream.h"
#include "cursor.h"
#include "model/packages.h"
#include "model/symbols.h"
#include "util/intern.h"

/* The debug files of a system's libraries are large. With fewer samples, one is not worth them. */
#define LEAST_SAMPLES 50

#define PACKAGE_KEY "package"

struct site_use {
   GArray *offsets;
   uint64_t samples; /* that were in it, and not only below it */
   bool has_stalls, lacks_names;
};

/* Of one context. */
struct collector {
   GHashTable *uses; /* by module */
   /* By the numbers that a sampler gave: each is a module, and for a symbol its start too. */
   GHashTable *modules, *symbols, *starts, *frames;
};

static void
load_lane(const struct vprof_lane_index *lane)
{
   struct vprof_cursor cursor;
   const struct vprof_record *record = &cursor.record;
   struct vprof_module *module = NULL;
   struct vprof_site site = {0};

   for (vprof_lane_read(lane, &cursor); !cursor.ended; vprof_cursor_step(&cursor)) {
      size_t split = MIN(record->type == VPROF_RECORD_SITE ? record->site.function_length
                                                           : record->info.key_length,
                         record->text_length);
      const char *first = split ? vprof_intern(record->text, split) : NULL;
      const char *second = split < record->text_length
                              ? vprof_intern(record->text + split, record->text_length - split)
                              : NULL;

      if (record->type == VPROF_RECORD_MODULE) {
         module = vprof_module_find(record->text, record->text_length);
      } else if (record->type == VPROF_RECORD_DROPPED) {
         module = NULL;
      } else if (module && record->type == VPROF_RECORD_INFO && !g_strcmp0(first, PACKAGE_KEY)) {
         module->package = second;
      } else if (module && record->type == VPROF_RECORD_SITE) {
         site = (struct vprof_site){
            record->site.offset, record->site.same_function ? site.function : first,
            record->site.same_file ? site.file : second, (unsigned)record->site.line};
         vprof_module_store(module, site);
      }
   }
   vprof_cursor_finish(&cursor);
}

void
vprof_sites_load(const struct vprof_capture *capture)
{
   for (unsigned i = 0; i < capture->stored_sites->len; i++)
      load_lane(&g_array_index(capture->stored_sites, struct vprof_lane_index, i));
}

static void
destroy_use(void *use)
{
   g_array_unref(((struct site_use *)use)->offsets);
   g_free(use);
}

static struct site_use *
add_offset(struct collector *collector, struct vprof_module *module, uint64_t offset)
{
   struct site_use *use = g_hash_table_lookup(collector->uses, module);

   if (!use) {
      use = g_new0(struct site_use, 1);
      use->offsets = g_array_new(false, false, sizeof(offset));
      g_hash_table_insert(collector->uses, module, use);
   }
   g_array_append_val(use->offsets, offset);
   return use;
}

static void
add_stall_frame(void *collector, struct vprof_module *module, uint64_t offset)
{
   add_offset(collector, module, offset)->has_stalls = true;
}

/* A stack's text is put in its slot just before its first use. */
static void
collect_stalls(struct collector *collector, const struct vprof_lane_index *lane)
{
   g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
   g_autofree char *text = NULL;
   struct vprof_cursor cursor;
   const struct vprof_record *record = &cursor.record;
   uint64_t slot = 0;

   for (vprof_lane_read(lane, &cursor); !cursor.ended; vprof_cursor_step(&cursor)) {
      if (record->type == VPROF_RECORD_STRING) {
         g_free(text);
         text = g_utf8_make_valid(record->text, (gssize)record->text_length);
         slot = record->string.slot;
      } else if (record->type == VPROF_RECORD_STACK && text && record->stack.frames == slot &&
                 !g_hash_table_contains(seen, text)) {
         vprof_stack_each(text, add_stall_frame, collector);
         g_hash_table_add(seen, g_steal_pointer(&text));
      }
   }
   vprof_cursor_finish(&cursor);
}

/* NOLINTBEGIN(performance-no-int-to-ptr) */
static void
collect_record(struct collector *collector, const struct vprof_record *record)
{
   void *number = GSIZE_TO_POINTER(record->fields[0]);
   struct vprof_module *module;

   if (record->type == VPROF_RECORD_MODULE) {
      g_hash_table_insert(collector->modules, number,
                          vprof_module_find(record->text, record->text_length));
   } else if (record->type == VPROF_RECORD_SYMBOL) {
      module = g_hash_table_lookup(collector->modules, GSIZE_TO_POINTER(record->symbol.module));
      g_hash_table_insert(collector->symbols, number, module);
      g_hash_table_insert(collector->starts, number, GSIZE_TO_POINTER(record->symbol.start));
      if (module && !record->text_length)
         add_offset(collector, module, record->symbol.start)->lacks_names = true;
   } else if (record->type == VPROF_RECORD_STACK_FRAME) {
      void *symbol = GSIZE_TO_POINTER(record->stack_frame.symbol);
      uint64_t start = GPOINTER_TO_SIZE(g_hash_table_lookup(collector->starts, symbol));

      module = g_hash_table_lookup(collector->symbols, symbol);
      g_hash_table_insert(collector->frames, number,
                          module ? add_offset(collector, module, start + record->stack_frame.offset)
                                 : NULL);
   } else if (record->type == VPROF_RECORD_CPU_SAMPLE) {
      struct site_use *use =
         g_hash_table_lookup(collector->frames, GSIZE_TO_POINTER(record->cpu_sample.frame));
      if (use)
         use->samples++;
   }
}
/* NOLINTEND(performance-no-int-to-ptr) */

/* Returns each module's use. */
static GHashTable *
collect(const struct vprof_lanes *lanes)
{
   g_autoptr(GHashTable) modules = g_hash_table_new(NULL, NULL);
   g_autoptr(GHashTable) symbols = g_hash_table_new(NULL, NULL);
   g_autoptr(GHashTable) starts = g_hash_table_new(NULL, NULL);
   g_autoptr(GHashTable) frames = g_hash_table_new(NULL, NULL);
   struct collector collector = {g_hash_table_new_full(NULL, NULL, NULL, destroy_use), modules,
                                 symbols, starts, frames};
   struct vprof_cursor cursor;

   collect_stalls(&collector, &lanes->of[VPROF_LANE_GUEST]);
   for (enum vprof_lane lane = VPROF_LANE_GUEST_CPU; lane <= VPROF_LANE_HOST_CPU; lane++) {
      for (vprof_lane_read(&lanes->of[lane], &cursor); !cursor.ended; vprof_cursor_step(&cursor))
         collect_record(&collector, &cursor.record);
      vprof_cursor_finish(&cursor);
   }
   return collector.uses;
}

static bool
is_worth_lookup(const struct vprof_module *module, const struct site_use *use)
{
   return use->has_stalls || use->samples >= LEAST_SAMPLES ||
          !(g_str_has_prefix(module->path, "/usr/lib") || g_str_has_prefix(module->path, "/lib"));
}

/* Adds the system's modules that had a function with no name. */
static void
look_up(GHashTable *uses, GPtrArray *stripped)
{
   GHashTableIter each;
   struct vprof_module *module;
   struct site_use *use;

   for (g_hash_table_iter_init(&each, uses);
        g_hash_table_iter_next(&each, (void **)&module, (void **)&use);) {
      g_array_sort(use->offsets, vprof_value_compare);
      for (unsigned i = 0; is_worth_lookup(module, use) && i < use->offsets->len; i++)
         use->lacks_names |=
            !vprof_module_site(module, g_array_index(use->offsets, uint64_t, i))->function;
      if (use->lacks_names && !module->package && g_str_has_prefix(module->path, "/usr/"))
         vprof_modules_add(stripped, module);
   }
}

static bool
add_block(void *blocks, enum vprof_lane lane, const uint8_t *block, uint32_t size)
{
   (void)lane;
   g_ptr_array_add(blocks, g_bytes_new(block, size));
   return true;
}

static void
put_site(struct vprof_stream *stream, const struct vprof_site *site, const struct vprof_site *last)
{
   bool same_function = last && last->function == site->function;
   bool same_file = last && last->file == site->file;
   g_autofree char *function =
      g_strndup(site->function && !same_function ? site->function : "", VPROF_MAX_TEXT / 2);
   g_autofree char *text = g_strconcat(function, same_file ? NULL : site->file, NULL);
   const uint64_t fields[] = {site->offset, site->line, same_function, same_file, strlen(function)};

   vprof_stream_put_text(stream, VPROF_RECORD_SITE, fields, G_N_ELEMENTS(fields), text,
                         strlen(text));
}

static void
put_module(struct vprof_stream *stream, const struct vprof_module *module, const GArray *offsets)
{
   const struct vprof_site *last = NULL;

   vprof_stream_put_text(stream, VPROF_RECORD_MODULE, NULL, 0, module->key, strlen(module->key));
   if (module->package)
      vprof_stream_info(stream, PACKAGE_KEY, "%s", module->package);
   for (unsigned i = 0; i < offsets->len; i++) {
      const struct vprof_site *site =
         g_hash_table_lookup(module->sites, &g_array_index(offsets, uint64_t, i));

      if (site && site != last && site->function) {
         put_site(stream, site, last);
         last = site;
      }
   }
}

static GPtrArray *
encode(GHashTable *uses)
{
   static struct vprof_stream stream;
   GPtrArray *blocks = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
   GHashTableIter each;
   void *module, *use;

   vprof_stream_init(&stream, VPROF_LANE_SITES, add_block, blocks);
   for (g_hash_table_iter_init(&each, uses); g_hash_table_iter_next(&each, &module, &use);)
      put_module(&stream, module, ((struct site_use *)use)->offsets);
   vprof_stream_commit(&stream);
   return blocks;
}

void
vprof_sites_resolve(const struct vprof_capture *capture)
{
   g_autoptr(GPtrArray) uses = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
   g_autoptr(GPtrArray) stripped = g_ptr_array_new();

   vprof_sites_load(capture);
   vprof_modules_use_servers(true);
   for (unsigned i = 0; i < capture->streams->len; i++) {
      g_ptr_array_add(uses, collect(capture->streams->pdata[i]));
      look_up(uses->pdata[i], stripped);
   }
   vprof_modules_use_servers(false);
   vprof_packages_find(stripped);
   for (unsigned i = 0; i < capture->streams->len; i++)
      ((struct vprof_lanes *)capture->streams->pdata[i])->sites = encode(uses->pdata[i]);
}

void
vprof_sites_append(const char *path)
{
   if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
      return;

   g_auto(vprof_appender) appender;
   if (!vprof_appender_init(&appender, path, NULL) || !appender.ends_in_order)
      return;
   vprof_sites_resolve(appender.capture);
   for (unsigned i = 0; i < appender.capture->streams->len; i++) {
      const struct vprof_lanes *lanes = appender.capture->streams->pdata[i];

      for (unsigned j = 0; j < lanes->sites->len; j++)
         vprof_appender_add(&appender, lanes->id, VPROF_LANE_SITES,
                            g_bytes_get_data(lanes->sites->pdata[j], NULL),
                            g_bytes_get_size(lanes->sites->pdata[j]));
   }
   if (!vprof_appender_commit(&appender, NULL))
      (void)!ftruncate(appender.fd, (off_t)appender.file->whole_size);
}

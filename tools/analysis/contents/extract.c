/* SPDX-License-Identifier: MIT */

#include "extract.h"

#include <errno.h>
#include <inttypes.h>

#include "picture.h"
#include "util/format.h"
#include "util/intern.h"
#include "util/output_file.h"

#define MAX_NAME 64

struct source {
   const struct vprof_item *item;
   const uint8_t *data;
   uint64_t layer;
};

typedef bool (*writer)(FILE *out, const struct source *source);

static bool
write_png(FILE *out, const struct source *source)
{
   return vprof_picture_write(out, source->item, source->data, source->layer, 0);
}

static void
write_components(FILE *out, const struct source *source, uint64_t index)
{
   const struct vprof_item_record *record = &source->item->record;

   for (uint64_t i = 0; i < record->components; i++)
      fprintf(out, ",%s",
              vprof_scalar_text(record->scalar, source->data, index * record->components + i).text);
   fputc('\n', out);
}

static bool
write_pixels(FILE *out, const struct source *source)
{
   const struct vprof_item_record *record = &source->item->record;
   uint64_t pixels = record->width * record->height;

   fprintf(out, "x,y,%s\n", record->components == 1 ? "depth" : "r,g,b,a");
   for (uint64_t i = 0; i < pixels; i++) {
      fprintf(out, "%" PRIu64 ",%" PRIu64, i % record->width, i / record->width);
      write_components(out, source, source->layer * pixels + i);
   }
   return true;
}

static bool
write_array(FILE *out, const struct source *source)
{
   const struct vprof_item_record *record = &source->item->record;
   bool of_indices = source->item->kind == VPROF_ITEM_INDICES;

   if (of_indices)
      fputs("element,index\n", out);
   else
      fprintf(out, "%s%.*s\n", record->y ? "instance" : "vertex", (int)(2 * record->components),
              ",x,y,z,w");

   for (uint64_t i = 0; i < record->width; i++) {
      fprintf(out, "%" PRIu64, of_indices ? i : record->x + i);
      write_components(out, source, i);
   }
   return true;
}

static bool
write_variables(FILE *out, const struct source *source)
{
   g_autoptr(GArray) variables = vprof_variables_read(source->data, source->item->record.size);

   fputs("kind,name,type,location,component,value\n", out);
   for (unsigned i = 0; i < variables->len; i++) {
      const struct vprof_variable *variable = &g_array_index(variables, struct vprof_variable, i);

      for (uint64_t j = 0; j < MAX(variable->count, 1); j++) {
         fprintf(out, "%s,", variable->role);
         vprof_csv_text(out, variable->name);
         fputc(',', out);
         vprof_csv_text(out, variable->type);
         fputc(',', out);
         if (variable->location != VPROF_NONE)
            fprintf(out, "%" PRIu64, variable->location);
         if (variable->count)
            fprintf(out, ",%" PRIu64 ",%s\n", j,
                    vprof_scalar_text(variable->scalar, variable->values, j).text);
         else
            fputs(",,\n", out);
      }
   }
   return true;
}

static bool
write_text(FILE *out, const struct source *source)
{
   return fwrite(source->data, source->item->record.size, 1, out);
}

/* The capture's own text may not choose the folder, or look like an option. */
static char *
stem_of(struct vprof_extractor *extractor, const struct vprof_item *item)
{
   const struct vprof_item_record *record = &item->record;
   g_autofree char *context = vprof_context_selector(extractor->profile, item->context);
   GString *stem = g_string_new(NULL);

   if (extractor->names_contexts)
      g_string_printf(stem, "context-%s-", context);
   if (item->kind == VPROF_ITEM_SHADER)
      g_string_append_printf(stem, "program-%s", vprof_item_number(item).text);
   else
      g_string_append_printf(stem, "frame-%" PRIu64, item->frame);
   if (item->call != VPROF_NONE)
      g_string_append_printf(stem, "-call-%" PRIu64, item->call);

   if (item->kind != VPROF_ITEM_SHADER)
      g_string_append_printf(stem, "-%s", vprof_item_words[item->kind]);
   if (item->kind == VPROF_ITEM_TEXTURE)
      g_string_append_printf(stem, "-%s-level-%" PRIu64, vprof_item_number(item).text,
                             record->level);
   else if (*item->name &&
            (item->kind != VPROF_ITEM_SWAP_IMAGE || strcmp(item->name, "color0") != 0))
      g_string_append_printf(stem, "-%.*s", MAX_NAME, item->name);
   g_strcanon(stem->str, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_", '_');

   unsigned uses = GPOINTER_TO_UINT(g_hash_table_lookup(extractor->stems, stem->str)) + 1;
   g_hash_table_insert(extractor->stems, g_strdup(stem->str), GUINT_TO_POINTER(uses));
   if (uses > 1)
      g_string_append_printf(stem, ".%u", uses);
   return g_string_free(stem, false);
}

static const char *
write_file(struct vprof_extractor *extractor, const char *stem, const char *extension, writer write,
           const struct source *source, GError **error)
{
   g_autofree char *name = g_strconcat(stem, extension, NULL);
   g_autofree char *path = g_build_filename(extractor->folder, name, NULL);
   g_auto(vprof_output_file) out = {.quiet = true, .no_follow = true};

   if (!vprof_output_file_open(&out, path, error))
      return NULL;
   if (!write(out.file, source) && !ferror(out.file)) {
      vprof_fail(error, "cannot encode %s", path);
      return NULL;
   }
   if (!vprof_output_file_commit(&out, error))
      return NULL;

   extractor->files++;
   if (out.backup && !extractor->backups++)
      extractor->first_backup = vprof_intern_string(out.backup);
   return vprof_intern_string(path);
}

/* A PNG cannot hold floats or integers, so those have their values beside it. */
static const char *
write_image(struct vprof_extractor *extractor, const char *stem, struct source source,
            GError **error)
{
   const struct vprof_item_record *record = &source.item->record;
   const char *first = NULL;

   for (; source.layer < record->depth; source.layer++) {
      g_autofree char *name =
         record->depth > 1 || record->z
            ? g_strdup_printf("%s-layer-%" PRIu64, stem, record->z + source.layer)
            : g_strdup(stem);
      const char *path = write_file(extractor, name, ".png", write_png, &source, error);

      if (!path || (record->scalar != VPROF_SCALAR_BYTE &&
                    !write_file(extractor, name, ".csv", write_pixels, &source, error)))
         return NULL;
      first = first ? first : path;
   }
   return first;
}

const char *
vprof_extract(struct vprof_extractor *extractor, const struct vprof_item *item, const uint8_t *data,
              GError **error)
{
   g_autofree char *stem = stem_of(extractor, item);
   struct source source = {item, data, 0};

   if (vprof_item_is_image(item))
      return write_image(extractor, stem, source, error);
   if (item->kind == VPROF_ITEM_SHADER)
      return write_file(extractor, stem, ".glsl", write_text, &source, error);
   return write_file(extractor, stem, ".csv",
                     item->kind == VPROF_ITEM_UNIFORMS ? write_variables : write_array, &source,
                     error);
}

bool
vprof_extractor_init(struct vprof_extractor *extractor, const struct vprof_profile *profile,
                     const char *folder, GError **error)
{
   *extractor = (struct vprof_extractor){
      .profile = profile,
      .folder = folder,
      .names_contexts = vprof_contexts_with_items(profile) > 1,
      .stems = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
   };
   return !g_mkdir_with_parents(folder, 0777) ||
          vprof_fail(error, "cannot make the folder %s: %s", folder, g_strerror(errno));
}

void
vprof_extractor_finish(struct vprof_extractor *extractor)
{
   g_clear_pointer(&extractor->stems, g_hash_table_unref);
}

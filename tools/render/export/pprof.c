/* SPDX-License-Identifier: MIT */

/* Writes CPU samples as a gzipped pprof profile. */

#include "export.h"

#include <errno.h>
#include <unistd.h>

#include <zlib.h>

#include "model/processes.h"
#include "pprof.pb-c.h"
#include "util/intern.h"
#include "util/numbering.h"

#define LABELS 5

struct pprof_writer {
   gzFile out;
   GHashTable *strings, *mappings, *functions, *locations;
};

/* Profiles that follow each other are one profile, so each part goes as one of its own. */
static void
send_part(struct pprof_writer *writer, Pprof__Profile part)
{
   part.base = (ProtobufCMessage)PROTOBUF_C_MESSAGE_INIT(&pprof__profile__descriptor);

   g_autoptr(GByteArray) bytes = g_byte_array_new();
   g_byte_array_set_size(bytes, (unsigned)pprof__profile__get_packed_size(&part));
   gzwrite(writer->out, bytes->data, (unsigned)pprof__profile__pack(&part, bytes->data));
}

static int64_t
string(struct pprof_writer *writer, const char *text)
{
   char *valid = (char *)vprof_intern(text ? text : "", text ? strlen(text) : 0);
   struct vprof_numbered known = {.owner = valid};

   if (vprof_number(writer->strings, &known))
      send_part(writer, (Pprof__Profile){.n_string_table = 1, .string_table = &valid});
   return (int64_t)known.number - 1;
}

static uint64_t
mapping(struct pprof_writer *writer, const struct vprof_module *module)
{
   struct vprof_numbered known = {.owner = module};
   Pprof__Mapping part = PPROF__MAPPING__INIT, *parts = &part;

   if (vprof_number(writer->mappings, &known)) {
      g_autofree char *build_id = g_strndup(module->key, strcspn(module->key, "- "));

      part.id = known.number;
      part.filename = string(writer, module->path);
      part.build_id = string(writer, build_id);
      part.has_functions = true;
      send_part(writer, (Pprof__Profile){.n_mapping = 1, .mapping = &parts});
   }
   return known.number;
}

static uint64_t
function(struct pprof_writer *writer, const char *name, const char *file)
{
   struct vprof_numbered known = {name, .first = (uintptr_t)file};
   Pprof__Function part = PPROF__FUNCTION__INIT, *parts = &part;

   if (vprof_number(writer->functions, &known)) {
      part.id = known.number;
      part.name = string(writer, name);
      part.filename = string(writer, file);
      send_part(writer, (Pprof__Profile){.n_function = 1, .function = &parts});
   }
   return known.number;
}

static uint64_t
location(struct pprof_writer *writer, const struct vprof_stack_frame *frame)
{
   struct vprof_numbered known = {frame->symbol.module, .first = frame->offset};
   Pprof__Location part = PPROF__LOCATION__INIT, *parts = &part;
   Pprof__Line line = PPROF__LINE__INIT;

   if (vprof_number(writer->locations, &known)) {
      const struct vprof_site *site = vprof_module_site(frame->symbol.module, frame->offset);

      line.function_id = function(writer, frame->symbol.name, site->file);
      line.line = site->line;
      part.id = known.number;
      part.mapping_id = mapping(writer, frame->symbol.module);
      part.address = frame->offset;
      part.line = &line;
      send_part(writer, (Pprof__Profile){.n_location = 1, .location = &parts});
   }
   return known.number;
}

static void
add_sample(void *data, const struct vprof_cpu_sample *sample)
{
   struct pprof_writer *writer = data;
   const char *const texts[LABELS][2] = {
      {"side", vprof_cpu_side_words[sample->stack->side]},
      {"process", vprof_context_name(sample->context)},
      {"thread", sample->thread->name},
      {"layer", vprof_layer_words[sample->stack->layer]},
      {"gl_name", sample->call},
   };
   Pprof__Sample part = PPROF__SAMPLE__INIT, *parts = &part;
   Pprof__Label labels[LABELS], *label_list[LABELS];
   uint64_t locations[VPROF_MAX_STACK_DEPTH];
   int64_t values[] = {1, (int64_t)sample->cpu_ns};

   for (const struct vprof_stack_frame *frame = sample->stack; frame; frame = frame->caller)
      locations[part.n_location_id++] = location(writer, frame);
   for (unsigned i = 0; i < LABELS; i++) {
      pprof__label__init(&labels[i]);
      labels[i].key = string(writer, texts[i][0]);
      labels[i].str = string(writer, texts[i][1]);
      if (labels[i].str)
         label_list[part.n_label++] = &labels[i];
   }
   part.location_id = locations;
   part.label = label_list;
   part.n_value = G_N_ELEMENTS(values);
   part.value = values;
   send_part(writer, (Pprof__Profile){.n_sample = 1, .sample = &parts});
}

static void
add_value_type(struct pprof_writer *writer, const char *type, const char *unit)
{
   Pprof__ValueType part = PPROF__VALUE_TYPE__INIT, *parts = &part;

   part.type = string(writer, type);
   part.unit = string(writer, unit);
   send_part(writer, (Pprof__Profile){.n_sample_type = 1, .sample_type = &parts});
}

bool
vprof_pprof_write(FILE *out, const struct vprof_selection *selection, GError **error)
{
   g_autoptr(GHashTable) strings = vprof_numbering_create();
   g_autoptr(GHashTable) mappings = vprof_numbering_create();
   g_autoptr(GHashTable) functions = vprof_numbering_create();
   g_autoptr(GHashTable) locations = vprof_numbering_create();
   struct pprof_writer writer = {gzdopen(dup(fileno(out)), "wb"), strings, mappings, functions,
                                 locations};

   string(&writer, "");
   add_value_type(&writer, "samples", "count");
   add_value_type(&writer, "cpu", "nanoseconds");

   bool found = vprof_selection_each_sample(selection, add_sample, &writer, error);
   bool written = gzclose(writer.out) == Z_OK;
   return found &&
          (written || vprof_fail(error, "cannot write the profile: %s", g_strerror(errno)));
}

/* SPDX-License-Identifier: MIT */

#include "import.h"

#include <inttypes.h>

#include "functions.h"
#include "model/anonymous.h"
#include "reader.h"
#include "util/intern.h"

/* GL has about 3,300. */
#define MAX_FUNCTIONS 20000
#define MAX_TRACES    10000

struct importer {
   struct vprof_import *import;
   struct vprof_reader reader;
   GHashTable *indices; /* of functions, plus one, by the name's own bytes */
   struct vprof_imported_trace *trace;
   uint64_t offset;
};

static void
destroy_trace(void *data)
{
   struct vprof_imported_trace *trace = data;

   vprof_durations_finish(&trace->cpu);
   vprof_durations_finish(&trace->gpu);
   g_free(trace);
}

static bool
fail_too_many(const struct importer *importer, int most, const char *what, GError **error)
{
   return vprof_fail(error, "%s, line %" PRIu64 ": there are more than %d %s",
                     importer->reader.lines.name, importer->reader.line_number, most, what);
}

static void
open_trace(struct importer *importer)
{
   importer->trace = g_new0(struct vprof_imported_trace, 1);
   importer->trace->import = importer->import;
   importer->trace->from = importer->offset;
   vprof_durations_init(&importer->trace->cpu, false);
   vprof_durations_init(&importer->trace->gpu, true);
   g_ptr_array_add(importer->import->traces, importer->trace);
}

static bool
close_trace(struct importer *importer, GError **error)
{
   const struct vprof_reader *reader = &importer->reader;
   struct vprof_imported_trace *trace = g_steal_pointer(&importer->trace);
   double seconds = reader->event == VPROF_EVENT_RENDERED ? reader->seconds : 0;

   if (!trace)
      return true;
   vprof_durations_close(&trace->cpu, seconds);
   vprof_durations_close(&trace->gpu, seconds);
   trace->cut = reader->event == VPROF_EVENT_END && vprof_reader_was_cut(reader);

   bool written = vprof_spool_mark(importer->import->spool, &importer->offset, error);
   trace->to = importer->offset;
   return written;
}

static bool
find_function(struct importer *importer, uint64_t *index, GError **error)
{
   GArray *functions = importer->import->functions;
   char name[VPROF_MAX_FUNCTION_NAME + 1];
   unsigned length;
   const char *text = vprof_call_line_name(&importer->reader.call, &length);

   *(char *)mempcpy(name, text, length) = '\0';
   *index = GPOINTER_TO_UINT(g_hash_table_lookup(importer->indices, name));
   if ((*index)--)
      return true;
   if (functions->len >= MAX_FUNCTIONS)
      return fail_too_many(importer, MAX_FUNCTIONS, "different functions", error);

   struct vprof_imported_function function = {vprof_intern(name, length), vprof_function_kind(name),
                                              vprof_function_changes_target(name)};
   *index = functions->len;
   g_array_append_val(functions, function);
   g_hash_table_insert(importer->indices, g_strdup(name), GUINT_TO_POINTER(functions->len));
   return true;
}

static bool
add_call(struct importer *importer, GError **error)
{
   struct vprof_imported_trace *trace = importer->trace;
   const int64_t *values = importer->reader.call.values;
   struct vprof_spooled call = {
      .number = (uint64_t)values[VPROF_FIELD_NO],
      .program = (uint64_t)values[VPROF_FIELD_PROGRAM],
      .cpu_start = values[VPROF_FIELD_CPU_START],
      .cpu_dura = values[VPROF_FIELD_CPU_DURA],
      .gpu_start = values[VPROF_FIELD_GPU_START],
      .gpu_dura = values[VPROF_FIELD_GPU_DURA],
      .pixels = values[VPROF_FIELD_PIXELS],
   };

   if (!find_function(importer, &call.function, error))
      return false;
   if (call.cpu_start || call.cpu_dura)
      vprof_durations_add(&trace->cpu, trace->calls, call.cpu_start, call.cpu_dura);
   if (call.gpu_start || call.gpu_dura)
      vprof_durations_add(&trace->gpu, trace->calls, call.gpu_start, call.gpu_dura);
   trace->has_pixels |= call.pixels != 0;
   trace->calls++;
   vprof_spool_add(importer->import->spool, &call);
   return true;
}

static bool
read_event(struct importer *importer, enum vprof_event event, GError **error)
{
   if (event >= VPROF_EVENT_HEADER)
      return event != VPROF_EVENT_FAILED && close_trace(importer, error);
   if (!importer->trace && importer->import->traces->len >= MAX_TRACES)
      return fail_too_many(importer, MAX_TRACES, "traces", error);
   if (!importer->trace)
      open_trace(importer);
   if (event == VPROF_EVENT_CALL)
      return add_call(importer, error);

   vprof_durations_end_frame(&importer->trace->cpu);
   vprof_durations_end_frame(&importer->trace->gpu);
   vprof_spool_add(importer->import->spool,
                   &(struct vprof_spooled){.function = VPROF_SPOOLED_FRAME_END});
   return true;
}

struct vprof_import *
vprof_import_open(const char *path, GError **error)
{
   struct vprof_import *import = g_new0(struct vprof_import, 1);
   g_autoptr(GHashTable) indices = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
   struct importer importer = {.import = import, .indices = indices};
   struct vprof_reader *reader = &importer.reader;

   import->functions = g_array_new(false, false, sizeof(struct vprof_imported_function));
   import->traces = g_ptr_array_new_with_free_func(destroy_trace);
   import->notes = g_ptr_array_new_with_free_func(g_free);
   if (vprof_reader_init(reader, path, error))
      import->spool = vprof_spool_create(error);

   bool sound = import->spool;
   while (sound && reader->event != VPROF_EVENT_END)
      sound = read_event(&importer, vprof_reader_step(reader, error), error);

   if (vprof_is_anonymous())
      reader->lines.name = "the profile";
   import->name = vprof_intern(reader->lines.name, strlen(reader->lines.name));
   if (sound)
      vprof_reader_add_notes(reader, import->notes);
   else
      g_clear_pointer(&import, vprof_import_destroy);
   vprof_reader_finish(reader);
   return import;
}

void
vprof_import_destroy(struct vprof_import *import)
{
   if (!import)
      return;
   vprof_spool_destroy(import->spool);
   g_array_unref(import->functions);
   g_ptr_array_unref(import->traces);
   g_ptr_array_unref(import->notes);
   g_free(import);
}

/* SPDX-License-Identifier: MIT */

#include "items.h"

#include <inttypes.h>

#include "model/walk.h"
#include "util/intern.h"

const char *const vprof_item_words[VPROF_ITEM_KIND_COUNT] = {
   "swap-image", "draw-image", "texture", "uniforms", "vertices", "indices", "shader",
};

struct item_walk {
   const struct vprof_item_choice *choice;
   void (*visit)(void *data, const struct vprof_item *item);
   void *data;
   GHashTable *used;    /* the keys of the programs that the chosen calls use, or NULL for all */
   GHashTable *visited; /* sources */
   uint64_t lost;
};

static bool
is_chosen(const struct vprof_item_choice *choice, uint64_t frame, uint64_t call)
{
   return (choice->frame == VPROF_NONE || choice->frame == frame) &&
          (choice->call == VPROF_NONE || choice->call == call);
}

static char *
program_key(const struct vprof_recorded_context *context, uint64_t name, const char *hash)
{
   return g_strdup_printf("%" PRIu64 " %" PRIu64 " %s", context->pid, name, hash);
}

static void
note_use(void *data, const struct vprof_call *call)
{
   struct item_walk *walk = data;

   if (!call->program.hash || !is_chosen(walk->choice, call->frame, call->sequence))
      return;

   /* In a replay, a program's number may not be known yet when it is linked. */
   g_hash_table_add(walk->used, program_key(call->context, call->program.name, call->program.hash));
   g_hash_table_add(walk->used, program_key(call->context, VPROF_NONE, call->program.hash));
}

static bool
wants_source(struct item_walk *walk, const struct vprof_item *item)
{
   g_autofree char *hash = g_strdup_printf("%016" PRIx64, item->record.x);
   g_autofree char *key = program_key(item->context, item->record.object, hash);

   return (!walk->used || g_hash_table_contains(walk->used, key)) &&
          g_hash_table_add(walk->visited, g_strdup_printf("%s %" PRIu64, key, item->record.level));
}

/* An array whose sizes do not multiply to its length is never read. */
static bool
is_sound(const struct vprof_item_record *record)
{
   const uint64_t factors[] = {record->width, record->height, record->depth, record->components};
   uint64_t size = vprof_scalar_size(record->scalar);

   if (!record->size || record->kind == VPROF_ITEM_UNIFORMS || record->kind == VPROF_ITEM_SHADER)
      return true;
   for (unsigned i = 0; i < G_N_ELEMENTS(factors); i++) {
      if (__builtin_mul_overflow(size, factors[i], &size))
         return false;
   }
   return size == record->size && record->components <= 4;
}

static void
walk_lane(struct item_walk *walk, const struct vprof_recorded_context *context, bool sources)
{
   struct vprof_cursor cursor;
   const struct vprof_record *record = &cursor.record;

   for (vprof_context_read(context, VPROF_LANE_ITEMS, &cursor); !cursor.ended;
        vprof_cursor_step(&cursor)) {
      if (record->type == VPROF_RECORD_DROPPED && !sources)
         walk->lost += MAX(record->dropped.records, 1);
      if (record->type != VPROF_RECORD_ITEM || record->item.kind >= VPROF_ITEM_KIND_COUNT ||
          (record->item.kind == VPROF_ITEM_SHADER) != sources)
         continue;

      struct vprof_item item = {context,
                                (enum vprof_item_kind)record->item.kind,
                                record->item.frame - 1,
                                record->item.call - 1,
                                vprof_intern(record->text, record->text_length),
                                record->item};
      if (!is_sound(&record->item))
         walk->lost++;
      else if (sources ? wants_source(walk, &item) : is_chosen(walk->choice, item.frame, item.call))
         walk->visit(walk->data, &item);
   }
   vprof_cursor_finish(&cursor);
}

unsigned
vprof_contexts_with_items(const struct vprof_profile *profile)
{
   unsigned count = 0;

   for (unsigned i = 0; i < profile->contexts->len; i++)
      count += vprof_context_has_lane(profile->contexts->pdata[i], VPROF_LANE_ITEMS);
   return count;
}

uint64_t
vprof_items_visit(const struct vprof_profile *profile, const struct vprof_item_choice *choice,
                  void (*visit)(void *data, const struct vprof_item *item), void *data)
{
   if (!vprof_contexts_with_items(profile))
      return 0;

   bool narrowed = choice->context || choice->frame != VPROF_NONE || choice->call != VPROF_NONE;
   g_autoptr(GHashTable) used =
      narrowed ? g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) : NULL;
   g_autoptr(GHashTable) visited = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
   struct item_walk walk = {choice, visit, data, used, visited, 0};

   for (unsigned i = 0; i < profile->contexts->len; i++) {
      const struct vprof_recorded_context *context = profile->contexts->pdata[i];

      if (choice->context && choice->context != context)
         continue;
      walk_lane(&walk, context, false);
      if (used)
         vprof_walk(context, &(struct vprof_visitor){.call = note_use, .data = &walk});
   }

   /* A program may have been linked by another context of its share group. */
   for (unsigned i = 0; i < profile->contexts->len; i++)
      walk_lane(&walk, profile->contexts->pdata[i], true);
   return walk.lost;
}

const char *
vprof_item_absence(const struct vprof_item *item)
{
   if (item->record.size)
      return "its data is missing: the capture is cut short or damaged";
   if (item->record.key_low == VPROF_ABSENT_TOO_LARGE)
      return "not stored: it is over 256 MiB";
   if (item->record.key_low == VPROF_ABSENT_DROPPED)
      return "not stored: the disk was too slow";
   return "it could not be read";
}

struct vprof_short_text
vprof_item_number(const struct vprof_item *item)
{
   struct vprof_short_text number = {"unknown"};

   if (item->record.object != VPROF_NONE)
      snprintf(number.text, sizeof(number.text), "%" PRIu64, item->record.object);
   return number;
}

static void
add_image_detail(GString *text, const struct vprof_item *item, const char *type)
{
   const struct vprof_item_record *record = &item->record;

   if (item->kind == VPROF_ITEM_TEXTURE)
      g_string_printf(text, "texture %s, level %" PRIu64 ", ", vprof_item_number(item).text,
                      record->level);
   else if (record->object)
      g_string_printf(text, "framebuffer %s, ", vprof_item_number(item).text);

   g_string_append_printf(text, "%" PRIu64 "x%" PRIu64, record->width, record->height);
   if (record->depth > 1)
      g_string_append_printf(text, "x%" PRIu64, record->depth);
   g_string_append_printf(text, " %s", type);
   if (record->x || record->y || record->z)
      g_string_append_printf(text, " at %" PRIu64 ",%" PRIu64 ",%" PRIu64, record->x, record->y,
                             record->z);
}

static void
add_vertices_detail(GString *text, const struct vprof_item_record *record, const char *type)
{
   g_string_printf(text, "%" PRIu64 " x %s, ", record->components, type);
   if (record->z)
      g_string_append(text, "constant");
   else
      g_string_append_printf(text, "%s %" PRIu64 " to %" PRIu64,
                             record->y ? "by instance," : "vertices", record->x,
                             record->x + record->width - 1);
}

char *
vprof_item_detail(const struct vprof_item *item)
{
   static const char *const types[] = {"",     "byte",   "float", "int",
                                       "uint", "double", "int64", "uint64"};
   const struct vprof_item_record *record = &item->record;
   const char *type = types[record->scalar < G_N_ELEMENTS(types) ? record->scalar : 0];
   GString *text = g_string_new(NULL);

   if (vprof_item_is_image(item)) {
      add_image_detail(text, item, type);
   } else if (item->kind == VPROF_ITEM_ATTRIBUTE && record->width) {
      add_vertices_detail(text, record, type);
   } else if (item->kind == VPROF_ITEM_INDICES) {
      g_string_printf(text, "%s of them", vprof_text_count(record->width).text);
      if (record->x)
         g_string_append_printf(text, ", base vertex %" PRId32, (int32_t)record->x);
   } else if (item->kind == VPROF_ITEM_SHADER) {
      g_string_printf(text, "hash %016" PRIx64, record->x);
   }
   return g_string_free(text, false);
}

union scalar {
   uint8_t byte;
   float single;
   double wide;
   int32_t i32;
   uint32_t u32;
   int64_t i64;
   uint64_t u64;
};

static union scalar
scalar_at(uint64_t scalar, const uint8_t *values, uint64_t index)
{
   union scalar value = {.u64 = 0};

   memcpy(&value, values + index * vprof_scalar_size(scalar), vprof_scalar_size(scalar));
   return value;
}

double
vprof_scalar_value(uint64_t scalar, const uint8_t *values, uint64_t index)
{
   union scalar value = scalar_at(scalar, values, index);

   switch (scalar) {
   case VPROF_SCALAR_FLOAT:
      return value.single;
   case VPROF_SCALAR_DOUBLE:
      return value.wide;
   case VPROF_SCALAR_INT:
      return value.i32;
   case VPROF_SCALAR_INT64:
      return (double)value.i64;
   default:
      return (double)value.u64;
   }
}

struct vprof_short_text
vprof_scalar_text(uint64_t scalar, const uint8_t *values, uint64_t index)
{
   union scalar value = scalar_at(scalar, values, index);
   double real = vprof_scalar_value(scalar, values, index);
   struct vprof_short_text out;

   if (scalar == VPROF_SCALAR_INT || scalar == VPROF_SCALAR_INT64) {
      snprintf(out.text, sizeof(out.text), "%" PRId64,
               scalar == VPROF_SCALAR_INT ? value.i32 : value.i64);
   } else if (scalar != VPROF_SCALAR_FLOAT && scalar != VPROF_SCALAR_DOUBLE) {
      snprintf(out.text, sizeof(out.text), "%" PRIu64, value.u64);
   } else {
      for (int digits = FLT_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
         snprintf(out.text, sizeof(out.text), "%.*g", digits, real);
         double back = g_ascii_strtod(out.text, NULL);
         if (scalar == VPROF_SCALAR_FLOAT ? (float)back == value.single : back == real)
            break;
      }
   }
   return out;
}

GArray *
vprof_variables_read(const uint8_t *data, size_t size)
{
   GArray *variables = g_array_new(false, false, sizeof(struct vprof_variable));
   struct vprof_decoder decoder = vprof_decoder_for(data, size);
   struct vprof_record record;

   while (vprof_decode(&decoder, &record)) {
      const struct vprof_variable_record *line = &record.variable;

      if (record.type != VPROF_RECORD_VARIABLE || line->name_length > record.text_length ||
          line->type_length > record.text_length - line->name_length)
         continue;

      size_t names = line->name_length + line->type_length, each = vprof_scalar_size(line->scalar);
      struct vprof_variable variable = {
         .role = line->role == VPROF_VARIABLE_ATTRIBUTE ? "attribute" : "uniform",
         .name = vprof_intern(record.text, line->name_length),
         .type = vprof_intern(record.text + line->name_length, line->type_length),
         .location = line->location - 1,
         .scalar = line->scalar,
         .count = each ? (record.text_length - names) / each : 0,
         .values = (const uint8_t *)record.text + names,
      };
      g_array_append_val(variables, variable);
   }
   return variables;
}

/* SPDX-License-Identifier: MIT */

#include "anonymous.h"

#include "common/record/vprof_pass_placer.h"
#include "profile.h"
#include "util/intern.h"

static bool anonymous;

void
vprof_anonymous_begin(void)
{
   anonymous = true;
}

bool
vprof_is_anonymous(void)
{
   return anonymous;
}

static const char *
numbered(GHashTable **known, const char *noun, const char *text)
{
   if (!anonymous || !text || !*text)
      return text;
   if (!*known)
      *known = g_hash_table_new(g_str_hash, g_str_equal);
   if (!g_hash_table_contains(*known, text)) {
      g_autofree char *name = g_strdup_printf("%s %u", noun, g_hash_table_size(*known) + 1);

      g_hash_table_insert(*known, (char *)vprof_intern_string(text),
                          (char *)vprof_intern_string(name));
   }
   return g_hash_table_lookup(*known, text);
}

const char *
vprof_anonymous_label(const char *label)
{
   static GHashTable *labels;

   return numbered(&labels, "label", label);
}

const char *
vprof_anonymous_groups(const char *path)
{
   static GHashTable *groups;

   if (!anonymous || !path)
      return path;

   g_auto(GStrv) names = g_strsplit(path, "/", -1);
   g_autoptr(GString) text = g_string_new(NULL);
   for (char **name = names; *name; name++)
      g_string_append_printf(text, "%s%s", name == names ? "" : "/",
                             numbered(&groups, "group", *name));
   return vprof_intern_string(text->str);
}

/* The analysis knows a software renderer's threads by their names. */
const char *
vprof_anonymous_thread(const char *name)
{
   static GHashTable *threads;
   const char *number = name && g_str_has_prefix(name, "llvmpipe-") ? strchr(name, '-') + 1 : NULL;

   return number && !number[strspn(number, "0123456789")] ? name
                                                          : numbered(&threads, "thread", name);
}

/* A report tells files apart by their last part alone. */
const char *
vprof_anonymous_source_file(const char *path)
{
   static GHashTable *files;

   if (!anonymous || !path)
      return path;

   g_autofree char *name = g_path_get_basename(path);
   return numbered(&files, "file", name);
}

const char *
vprof_anonymous_sentence(const char *sentence)
{
   const char *first = anonymous && sentence ? strchr(sentence, '"') : NULL;

   if (!first)
      return sentence;

   const char *last = strrchr(++first, '"');
   g_autofree char *label = last ? g_strndup(first, (size_t)(last - first)) : g_strdup(first);
   g_autofree char *text = g_strdup_printf("%.*s%s%s", (int)(first - sentence), sentence,
                                           vprof_anonymous_label(label), last ? last : "\"");
   return vprof_intern_string(text);
}

/* So a key that is added later is left out until it is listed here, unless it is a number. */
static gboolean
may_be_private(void *key, void *value, G_GNUC_UNUSED void *data)
{
   static const char *const harmless[] = {
      "api",
      "client",
      "cpu",
      "ending",
      "frame_on",
      "frames",
      "gl_version",
      "gpu_timing",
      "gpu_timing_note",
      "host_ending",
      "kernel",
      "mesa",
      "record",
      "renderer",
      "signal",
      "transport",
      "virglprof",
      "virglrenderer",
      "vmm",
      VPROF_OWN_TIMING_KEY,
      VPROF_OWN_METHOD_KEY,
      VPROF_OWN_NOTE_KEY,
      NULL,
   };

   return !g_strv_contains(harmless, key) && !vprof_parse_count(value, &(uint64_t){0});
}

/* Whoever builds a kernel may put any words after its version. */
static void
clear_side(struct vprof_side *side)
{
   const char *kernel = vprof_side_info(side, "kernel");
   const char *version = kernel ? kernel + strcspn(kernel, "0123456789") : NULL;

   g_hash_table_foreach_remove(side->info, may_be_private, NULL);
   if (kernel)
      g_hash_table_insert(
         side->info, "kernel",
         (char *)vprof_intern(kernel, (size_t)(version - kernel) + strspn(version, "0123456789.")));
}

void
vprof_anonymous_context(struct vprof_recorded_context *context)
{
   if (!anonymous)
      return;
   context->program = context->name;
   context->lanes &= ~(1u << VPROF_LANE_ITEMS | 1u << VPROF_LANE_BLOBS);
   clear_side(&context->guest);
   clear_side(&context->host);
   clear_side(&context->launch);
}

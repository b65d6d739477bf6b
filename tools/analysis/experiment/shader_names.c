/* SPDX-License-Identifier: MIT */

#include "shader_names.h"

#include "analysis/contents/items.h"
#include "sources/capture/blobs.h"
#include "util/intern.h"

#define NAME_WIDTH 40
#define UNIFORMS   3

/* The texts are interned. */
struct shader {
   GPtrArray *comments, *uniforms;
};

struct vprof_shader_names {
   GHashTable *shaders;  /* by source; the same one may be in many programs */
   GHashTable *of_stage; /* of those, by program and stage */
   GHashTable *uses;     /* how many shaders have each text */
   GRegex *comment, *uniform, *legal;
   struct vprof_blobs *blobs; /* while reading */
};

static void
destroy_shader(void *data)
{
   struct shader *shader = data;

   g_ptr_array_unref(shader->comments);
   g_ptr_array_unref(shader->uniforms);
   g_free(shader);
}

static unsigned
uses_of(const struct vprof_shader_names *names, const char *text)
{
   return GPOINTER_TO_UINT(g_hash_table_lookup(names->uses, text));
}

static GPtrArray *
find_all(struct vprof_shader_names *names, const GRegex *pattern, const char *source)
{
   GPtrArray *texts = g_ptr_array_new();
   g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
   g_autoptr(GMatchInfo) match = NULL;

   for (g_regex_match(pattern, source, 0, &match); g_match_info_matches(match);
        g_match_info_next(match, NULL)) {
      g_autofree char *found = g_match_info_fetch(match, 1);
      const char *text = vprof_intern(g_strchomp(found), strlen(found));

      if (!g_regex_match(names->legal, text, 0, NULL) && g_hash_table_add(seen, (char *)text)) {
         g_ptr_array_add(texts, (char *)text);
         g_hash_table_insert(names->uses, (char *)text, GUINT_TO_POINTER(uses_of(names, text) + 1));
      }
   }
   return texts;
}

void
vprof_shader_names_add(struct vprof_shader_names *names, const char *hash, const char *stage,
                       const char *source)
{
   struct shader *shader = g_hash_table_lookup(names->shaders, source);

   if (!shader) {
      /* What follows the start of main() is about a line, and not about the shader. */
      const char *body = strstr(source, "void main");
      g_autofree char *head = g_strndup(source, body ? (size_t)(body - source) : strlen(source));

      shader = g_new(struct shader, 1);
      *shader = (struct shader){find_all(names, names->comment, head),
                                find_all(names, names->uniform, source)};
      g_hash_table_insert(names->shaders, g_strdup(source), shader);
   }
   g_hash_table_insert(names->of_stage, g_strconcat(hash, stage, NULL), shader);
}

static void
add_item(void *data, const struct vprof_item *item)
{
   struct vprof_shader_names *names = data;
   g_autofree uint8_t *bytes =
      item->kind == VPROF_ITEM_SHADER ? vprof_blobs_load(names->blobs, &item->record) : NULL;
   g_autofree char *source =
      bytes ? g_utf8_make_valid((char *)bytes, (gssize)item->record.size) : NULL;

   if (source)
      vprof_shader_names_add(names, vprof_intern_hash(item->record.x), item->name, source);
}

struct vprof_shader_names *
vprof_shader_names_create(const struct vprof_profile *profile)
{
   struct vprof_shader_names *names = g_new(struct vprof_shader_names, 1);

   *names = (struct vprof_shader_names){
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, destroy_shader),
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
      g_hash_table_new(NULL, NULL),
      /* A comment on a line of its own that is not code. */
      .comment =
         g_regex_new("^[ \\t]*(?://+|/\\*+)[ \\t]*(\\w[^\\n;{}=]{2,}?)[ \\t\\r]*(?:\\*+/|$)",
                     G_REGEX_MULTILINE, 0, NULL),
      .uniform = g_regex_new("\\buniform\\s+(?:\\w+\\s+){0,2}(\\w+)\\s*[;,[{=]", 0, 0, NULL),
      .legal = g_regex_new("copyright|licen[cs]e|warranty|^\\(c\\)", G_REGEX_CASELESS, 0, NULL),
   };
   if (profile) {
      names->blobs = vprof_blobs_index(profile);
      vprof_items_visit(profile, &(struct vprof_item_choice){NULL, VPROF_NONE, VPROF_NONE},
                        add_item, names);
      g_clear_pointer(&names->blobs, vprof_blobs_destroy);
   }
   return names;
}

void
vprof_shader_names_destroy(struct vprof_shader_names *names)
{
   g_hash_table_unref(names->shaders);
   g_hash_table_unref(names->of_stage);
   g_hash_table_unref(names->uses);
   g_regex_unref(names->comment);
   g_regex_unref(names->uniform);
   g_regex_unref(names->legal);
   g_free(names);
}

static int
rarest_first(const void *a, const void *b, void *names)
{
   return (int)uses_of(names, *(char *const *)a) - (int)uses_of(names, *(char *const *)b);
}

const char *
vprof_shader_name(const struct vprof_shader_names *names, const char *hash, const char *stage)
{
   g_autofree char *key = g_strconcat(hash ? hash : "", stage, NULL);
   const struct shader *shader = g_hash_table_lookup(names->of_stage, key);
   g_autoptr(GString) name = g_string_new(NULL);

   for (unsigned i = 0; shader && i < shader->comments->len && !name->len; i++) {
      if (uses_of(names, shader->comments->pdata[i]) == 1)
         g_string_assign(name, shader->comments->pdata[i]);
   }
   /* Engines write the path of the file there. */
   if (strrchr(name->str, '/') && !strchr(strrchr(name->str, '/'), ' '))
      g_string_erase(name, 0, strrchr(name->str, '/') + 1 - name->str);
   if (shader && !name->len) {
      g_ptr_array_sort_with_data(shader->uniforms, rarest_first, (void *)names);
      for (unsigned i = 0; i < MIN(shader->uniforms->len, UNIFORMS); i++)
         g_string_append_printf(name, "%s%s", i ? ", " : "uses ",
                                (char *)shader->uniforms->pdata[i]);
   }

   g_autofree char *fitted = vprof_text_fit(name->str, NAME_WIDTH);
   return name->len ? vprof_intern_string(fitted) : NULL;
}

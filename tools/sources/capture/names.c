/* SPDX-License-Identifier: MIT */

#include "names.h"

#include <inttypes.h>

#include "model/anonymous.h"
#include "util/intern.h"
#include "util/text.h"

/* Stands in for an object's kind in the cache, for a program's hash. */
#define HASH_KEY UINT64_MAX

void
vprof_names_reset(struct vprof_names *names)
{
   memset(names, 0, sizeof(*names));
   names->program.name = VPROF_NONE;
   for (unsigned i = 0; i < VPROF_ACTIVITY_COUNT; i++)
      names->activities[i] = vprof_intern_string(vprof_activity_names[i]);
}

static const char *
string_at(const struct vprof_names *names, uint64_t slot)
{
   return slot < VPROF_STRING_SLOTS ? names->strings[slot] : NULL;
}

/* Returns the place for this key's text, which is NULL if it has yet to be made. */
static const char **
known_text(struct vprof_names *names, const struct vprof_object_record *object, const char *label)
{
   uint64_t key[] = {object->kind,   object->name,  object->width,
                     object->height, object->depth, (uintptr_t)label};
   uint64_t hash = 0;

   for (unsigned i = 0; i < G_N_ELEMENTS(key); i++)
      hash = (hash + key[i]) * UINT64_C(0x9e3779b97f4a7c15);

   struct vprof_known_text *known = &names->known[(hash >> 32) % G_N_ELEMENTS(names->known)];
   if (memcmp(known->key, key, sizeof(key)) != 0) {
      memcpy(known->key, key, sizeof(key));
      known->text = NULL;
   }
   return &known->text;
}

static const char *
hash_text(struct vprof_names *names, uint64_t hash)
{
   const char **text =
      known_text(names, &(struct vprof_object_record){.kind = HASH_KEY, .name = hash}, NULL);

   if (!*text)
      *text = vprof_intern_hash(hash);
   return *text;
}

static const char *
format_object(const struct vprof_object_record *object, const char *label)
{
   static const char *const kinds[] = {"object", "buffer", "texture", "framebuffer"};
   const char *kind = kinds[object->kind < G_N_ELEMENTS(kinds) ? object->kind : 0];
   g_autoptr(GString) text = g_string_new(NULL);

   /* The record holds the GL name plus one, and 0 for something that only Mesa knows. */
   if (object->kind == VPROF_OBJECT_FRAMEBUFFER && object->name == 1)
      g_string_append(text, "window");
   else if (!object->name)
      g_string_append_printf(text, "a %s", kind);
   else
      g_string_append_printf(text, "%s %" PRIu64, kind, object->name - 1);

   if (label)
      g_string_append_printf(text, " \"%s\"", label);

   if (object->kind == VPROF_OBJECT_BUFFER)
      g_string_append_printf(text, " (%s)", vprof_text_bytes(object->width).text);
   else if (object->depth > 1)
      g_string_append_printf(text, " (%" PRIu64 "x%" PRIu64 "x%" PRIu64 ")", object->width,
                             object->height, object->depth);
   else if (object->width)
      g_string_append_printf(text, " (%" PRIu64 "x%" PRIu64 ")", object->width, object->height);
   return vprof_intern_string(text->str);
}

static const char *
object_text(struct vprof_names *names, const struct vprof_object_record *object)
{
   const char *label = vprof_anonymous_label(string_at(names, object->label));
   const char **text = known_text(names, object, label);

   if (!*text)
      *text = format_object(object, label);
   return *text;
}

void
vprof_names_read(struct vprof_names *names, const struct vprof_record *record)
{
   switch (record->type) {
   case VPROF_RECORD_STRING:
      if (record->string.slot && record->string.slot < VPROF_STRING_SLOTS)
         names->strings[record->string.slot] = vprof_intern(record->text, record->text_length);
      break;
   case VPROF_RECORD_GROUP:
      names->group = vprof_anonymous_groups(string_at(names, record->group.path));
      break;
   case VPROF_RECORD_PROGRAM:
      names->program =
         (struct vprof_program){record->program.name, hash_text(names, record->program.hash),
                                vprof_anonymous_label(string_at(names, record->program.label))};
      break;
   case VPROF_RECORD_TARGET:
      names->target = object_text(
         names, &(struct vprof_object_record){VPROF_OBJECT_FRAMEBUFFER, record->target.name + 1,
                                              record->target.label, record->target.width,
                                              record->target.height, 1});
      break;
   case VPROF_RECORD_MARKER:
      names->gl_call = record->marker.gl_call;
      names->gl_name = string_at(names, record->marker.name);
      break;
   case VPROF_RECORD_THREAD:
      names->thread = record->thread.id;
      names->thread_name = vprof_anonymous_thread(string_at(names, record->thread.name));
      break;
   case VPROF_RECORD_OBJECT:
      names->object = object_text(names, &record->object);
      break;
   case VPROF_RECORD_STACK:
      names->stack = string_at(names, record->stack.frames);
      break;
   case VPROF_RECORD_USES:
      names->resource = record->uses.id;
      break;
   default:
      break;
   }
}

struct vprof_slow_path_news
vprof_names_of_site(struct vprof_names *names, const struct vprof_slow_site_record *site)
{
   return (struct vprof_slow_path_news){
      .weight_ns = MAX(site->weight_ns, 1),
      .object = g_steal_pointer(&names->object),
      .detail = vprof_anonymous_sentence(string_at(names, site->detail)),
      .stack = g_steal_pointer(&names->stack),
   };
}

struct vprof_resource_news
vprof_names_of_resource(struct vprof_names *names, const struct vprof_resource_record *resource)
{
   return (struct vprof_resource_news){
      .record = *resource,
      .format = string_at(names, resource->format),
      .binding = string_at(names, resource->binding),
      .maker = string_at(names, resource->maker),
      .stack = g_steal_pointer(&names->stack),
   };
}

void
vprof_names_apply(struct vprof_names *names, const struct vprof_call_record *record,
                  struct vprof_call *call)
{
   bool has_program = (call->kind == VPROF_KIND_DRAW || call->kind == VPROF_KIND_DISPATCH ||
                       call->kind == VPROF_KIND_SHADER) &&
                      !(record->flags & VPROF_CALL_NO_PROGRAM);
   const char *activity =
      record->activity < VPROF_ACTIVITY_COUNT ? names->activities[record->activity] : NULL;
   const char *marked = !vprof_kind_is_ours(call->kind) ? names->gl_name : NULL;

   call->gl_call = marked ? names->gl_call - 1 : VPROF_NONE;
   call->gl_name = marked ? marked : activity;
   call->name = call->gl_name && call->context->has_markers ? call->gl_name : call->function;
   call->program = has_program ? names->program : (struct vprof_program){.name = VPROF_NONE};
   call->thread = names->thread;
   call->thread_name = names->thread_name;
   call->group = names->group;
   call->target = names->target;
   call->object = g_steal_pointer(&names->object);
   call->stack = g_steal_pointer(&names->stack);
   call->resource = names->resource;
   names->resource = 0;
}

/* SPDX-License-Identifier: MIT */

#include "vprof_trace_names.h"

#include <ctype.h>

#include "main/hash.h"
#include "main/mtypes.h"
#include "main/shader_types.h"
#include "util/hash_table.h"
#include "util/ralloc.h"
#include "util/set.h"
#include "util/simple_mtx.h"
#include "util/u_atomic.h"

#include "common/base/vprof_value.h"

/* In one call. */
#define MAX_MADE (1u << 20)

#define TABLE(member) offsetof(struct gl_shared_state, member)

/* The calls that make objects. Their text ends as "2, {5, 6})", "1, &5)" or ") = 5". */
static const struct maker {
   const char *function;
   size_t table;
   unsigned count; /* of names that it takes, of which it returns the last; or 0 for an array */
} makers[] = {
   {"glGenBuffers", TABLE(BufferObjects), 0},
   {"glCreateBuffers", TABLE(BufferObjects), 0},
   {"glGenTextures", TABLE(TexObjects), 0},
   {"glCreateTextures", TABLE(TexObjects), 0},
   {"glGenFramebuffers", TABLE(FrameBuffers), 0},
   {"glCreateFramebuffers", TABLE(FrameBuffers), 0},
   {"glGenPrograms", TABLE(Programs), 0},
   {"glCreateProgram", TABLE(ShaderObjects), 1},
   {"glCreateProgramObject", TABLE(ShaderObjects), 1},
   {"glCreateShaderProgramv", TABLE(ShaderObjects), 2},
};

struct name_pair {
   const struct _mesa_HashTable *table;
   unsigned name;
   uint64_t traced;
};

static simple_mtx_t lock = SIMPLE_MTX_INITIALIZER;
static struct set *pairs; /* NULL outside a replay */
static bool any_program_hidden;

static uint32_t
hash_pair(const void *key)
{
   const struct name_pair *pair = key;

   return _mesa_hash_pointer(pair->table) + pair->name;
}

static bool
is_same_object(const void *a, const void *b)
{
   const struct name_pair *x = a, *y = b;

   return x->table == y->table && x->name == y->name;
}

static struct name_pair *
find(const struct _mesa_HashTable *table, unsigned name)
{
   struct set_entry *entry =
      pairs ? _mesa_set_search(pairs, &(struct name_pair){table, name, 0}) : NULL;

   return entry ? (struct name_pair *)entry->key : NULL;
}

static void
remember(const struct _mesa_HashTable *table, unsigned name, uint64_t traced)
{
   simple_mtx_lock(&lock);
   if (!pairs)
      p_atomic_set(&pairs, _mesa_set_create(NULL, hash_pair, is_same_object));

   struct name_pair *known = find(table, name);
   struct name_pair *pair = known || !pairs ? known : ralloc(pairs, struct name_pair);
   if (pair)
      *pair = (struct name_pair){table, name, traced};
   if (pair && !known)
      _mesa_set_add(pairs, pair);
   simple_mtx_unlock(&lock);
}

__attribute__((destructor)) static void
forget_all(void)
{
   if (!p_atomic_read(&pairs))
      return;
   simple_mtx_lock(&lock);
   _mesa_set_destroy(pairs, NULL);
   p_atomic_set(&pairs, NULL);
   simple_mtx_unlock(&lock);
}

/* A name that no call made is one that the traced program chose, and glretrace passes it on. */
uint64_t
vprof_trace_name(const struct _mesa_HashTable *table, unsigned name)
{
   if (likely(!p_atomic_read(&pairs)))
      return name;

   simple_mtx_lock(&lock);
   const struct name_pair *pair = find(table, name);
   uint64_t traced = pair ? pair->traced : name;
   simple_mtx_unlock(&lock);
   return traced;
}

/* With any vendor's suffix. */
static bool
is_function(const char *function, const char *stem)
{
   size_t length = strlen(stem);

   if (strncmp(function, stem, length) != 0)
      return false;
   while (isupper((unsigned char)function[length]))
      length++;
   return !function[length];
}

/* The next argument or element that is a decimal number, and not cut short. */
static uint64_t
next_number(const char **at)
{
   while (*(*at += strspn(*at, " ,&{")) != '\0') {
      char *end;
      uint64_t number = strtoull(*at, &end, 10);
      bool is_whole = isdigit((unsigned char)**at) && *end && strchr(",})", *end);

      *at += strcspn(*at, ",");
      if (is_whole)
         return number;
   }
   return VPROF_NONE;
}

static uint64_t
result_of(const char *text)
{
   const char *close = strrchr(text, ')');

   return close && !strncmp(close, ") = ", 4) ? strtoull(close + 4, NULL, 10) : VPROF_NONE;
}

/* Takes the names that the call is about to get, and gives them back. */
static void
foresee(struct _mesa_HashTable *table, GLuint *names, unsigned count)
{
   _mesa_HashLockMutex(table);
   _mesa_HashFindFreeKeys(table, names, count);
   for (unsigned i = 0; i < count && names[i]; i++)
      _mesa_HashRemoveLocked(table, names[i]);
   _mesa_HashUnlockMutex(table);
}

static void
read_maker(const struct maker *maker, struct gl_context *gl, const char *text, bool is_cut)
{
   struct _mesa_HashTable *table = (void *)((char *)gl->Shared + maker->table);
   uint64_t count = maker->count ? maker->count : next_number(&text);
   GLuint *names = count && count <= MAX_MADE ? calloc(count, sizeof(*names)) : NULL;

   if (!names)
      return;
   foresee(table, names, (unsigned)count);
   if (maker->count && is_cut)
      p_atomic_set(&any_program_hidden, true);
   if (maker->count)
      remember(table, names[count - 1], is_cut ? VPROF_NONE : result_of(text));
   for (uint64_t i = 0; !maker->count && i < count; i++)
      remember(table, names[i], next_number(&text));
   free(names);
}

struct name_use {
   struct gl_context *gl;
   uint64_t traced;
};

static void
name_stages(void *object, void *data)
{
   const struct gl_pipeline_object *pipeline = object;
   const struct name_use *use = data;
   const struct _mesa_HashTable *table = &use->gl->Shared->ShaderObjects;

   for (unsigned i = 0; pipeline && i < MESA_SHADER_STAGES; i++) {
      const struct gl_program *stage = pipeline->CurrentProgram[i];

      if (stage && vprof_trace_name(table, stage->Id) == VPROF_NONE)
         remember(table, stage->Id, use->traced);
   }
}

/* A long source hides the result of glCreateShaderProgramv. Once a call has put a program to use,
 * the one in use that has no number is that one.
 */
static void
name_used_program(struct gl_context *gl, uint64_t traced)
{
   name_stages(&gl->Shader, &(struct name_use){gl, traced});
   _mesa_HashWalk(&gl->Pipeline.Objects, name_stages, &(struct name_use){gl, traced});
}

static uint64_t
last_number(const char *text)
{
   const char *last = strrchr(text, ',');

   last = last ? last : text;
   return next_number(&last);
}

void
vprof_trace_names_read(struct vprof_trace_names *names, struct gl_context *gl, const char *function,
                       const char *text, size_t length, bool is_cut)
{
   if (names->used_program)
      name_used_program(gl, names->used_program);
   names->used_program = 0;

   bool uses = p_atomic_read(&any_program_hidden) && (is_function(function, "glUseProgram") ||
                                                      is_function(function, "glUseProgramStages"));
   const struct maker *maker = NULL;
   for (unsigned i = 0; !maker && i < ARRAY_SIZE(makers); i++)
      maker = is_function(function, makers[i].function) ? &makers[i] : NULL;

   char *copy = uses || maker ? strndup(text, length) : NULL;
   if (copy && maker)
      read_maker(maker, gl, copy, is_cut);
   else if (copy)
      names->used_program = last_number(copy);
   free(copy);
}

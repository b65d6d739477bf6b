/* SPDX-License-Identifier: MIT */

#include "symbols.h"

#include "util/intern.h"

#define MAX_FRAMES_SHOWN 12

struct described {
   const char *innermost;
   const char *whole;
   struct vprof_module *stripped;
};

void
vprof_stack_each(const char *stack,
                 void (*visit)(void *data, struct vprof_module *module, uint64_t offset),
                 void *data)
{
   g_auto(GStrv) lines = g_strsplit(stack, "\n", -1);

   for (char **line = lines; *line; line++) {
      const char *key = strchr(*line, ' ');

      /* Past here is only the C library starting the program or the thread. */
      if (line != lines && strstr(*line, "/libc.so"))
         break;
      if (key && strchr(++key, ' '))
         visit(data, vprof_module_find(key, strlen(key)), g_ascii_strtoull(*line, NULL, 16));
   }
}

static void
add_frame(struct described *described, const char *function, struct vprof_module *module,
          uint64_t offset)
{
   const char *line = vprof_site_line(vprof_module_site(module, offset));
   g_autofree char *frame =
      function && function != module->name
         ? g_strdup_printf("%s (%s)", function, line ? line : module->name)
         : g_strdup(function ? function : vprof_module_stand_in(module, offset));

   if (described->whole) {
      g_autofree char *whole = g_strconcat(described->whole, " < ", frame, NULL);
      described->whole = vprof_intern_string(whole);
   } else {
      described->innermost = described->whole = vprof_intern_string(frame);
      described->stripped = function ? NULL : module;
   }
}

static void
add_recorded_frame(void *described, struct vprof_module *module, uint64_t offset)
{
   add_frame(described, vprof_module_site(module, offset)->function, module, offset);
}

/* It is all zeros the first time. */
static struct described *
place_for(const char *stack)
{
   static GHashTable *stacks;

   if (!stacks)
      stacks = g_hash_table_new(NULL, NULL);
   if (!g_hash_table_contains(stacks, stack))
      g_hash_table_insert(stacks, (char *)stack, g_new0(struct described, 1));
   return g_hash_table_lookup(stacks, stack);
}

static struct described
lookup(const char *stack)
{
   if (!stack)
      return (struct described){0};

   struct described *described = place_for(stack);
   if (!described->whole)
      vprof_stack_each(stack, add_recorded_frame, described);
   return *described;
}

const char *
vprof_stack_innermost(const char *stack)
{
   return lookup(stack).innermost;
}

const char *
vprof_stack_whole(const char *stack)
{
   return lookup(stack).whole;
}

struct vprof_module *
vprof_stack_stripped(const char *stack)
{
   return lookup(stack).stripped;
}

const char *
vprof_stack_of(const struct vprof_stack_frame *innermost)
{
   struct described described = {0};
   unsigned shown = 0;

   for (const struct vprof_stack_frame *frame = innermost; frame && shown < MAX_FRAMES_SHOWN;
        frame = frame->caller) {
      const struct vprof_symbol *symbol = &frame->symbol;

      if (shown && g_str_has_prefix(symbol->module->name, "libc.so"))
         break;
      if (frame->side == VPROF_CPU_HOST || vprof_layer_is_outside_gl(frame->layer)) {
         add_frame(&described, symbol->is_named ? symbol->name : NULL, symbol->module,
                   symbol->is_named ? frame->offset : symbol->start);
         shown++;
      }
   }
   if (shown)
      *place_for(described.whole) = described;
   return described.whole;
}

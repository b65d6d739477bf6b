/* SPDX-License-Identifier: MIT */

/* Writes CPU samples as folded stacks: a line for each stack, from the outermost frame. */

#include "export.h"

#include <inttypes.h>

#include "util/text.h"

/* A semicolon would split the frame. */
static void
prepend(GString *line, const char *name)
{
   g_autofree char *text = vprof_text_printable(name);

   if (line->len)
      g_string_prepend_c(line, ';');
   g_string_prepend(line, g_strdelimit(text, ";", ':'));
}

static void
add_sample(void *lines, const struct vprof_cpu_sample *sample)
{
   g_autoptr(GString) line = g_string_new(NULL);
   const char *side = vprof_cpu_side_words[sample->stack->side];

   for (const struct vprof_stack_frame *frame = sample->stack; frame; frame = frame->caller)
      prepend(line, frame->symbol.name);
   prepend(line, *sample->thread->name ? sample->thread->name : "thread");
   prepend(line, side);

   uint64_t *ns = g_tree_lookup(lines, line->str);
   if (!ns)
      g_tree_insert(lines, g_strdup(line->str), ns = g_new0(uint64_t, 1));
   *ns += sample->cpu_ns;
}

static int
write_line(void *line, void *ns, void *out)
{
   fprintf(out, "%s %" PRIu64 "\n", (char *)line, *(uint64_t *)ns / VPROF_US);
   return false;
}

static int
in_order(const void *a, const void *b, void *data)
{
   (void)data;
   return strcmp(a, b);
}

bool
vprof_folded_write(FILE *out, const struct vprof_selection *selection, GError **error)
{
   g_autoptr(GTree) lines = g_tree_new_full(in_order, NULL, g_free, g_free);
   bool found = vprof_selection_each_sample(selection, add_sample, lines, error);

   g_tree_foreach(lines, write_line, out);
   return found;
}

/* SPDX-License-Identifier: MIT */

/* What an experiment needs to mend a slow path: a pool of resources, and a check of the image. */

#include "vprof_stub_state.h"

#include "main/mtypes.h"
#include "pipe/p_screen.h"
#include "util/format/u_format.h"
#include "util/u_inlines.h"

#define XXH_INLINE_ALL
#include "util/xxhash.h"

/* Reading the image disturbs the frame after, so most rounds go without. */
#define IMAGE_EVERY 3

#define NOT_OURS_TO_KEEP \
   (PIPE_BIND_SHARED | PIPE_BIND_SCANOUT | PIPE_BIND_DISPLAY_TARGET | PIPE_BIND_CUSTOM)

bool
vprof_fix_applies(const struct vprof_stubs *stubs, enum vprof_fix fix)
{
   if (likely(!stubs->desired || !stubs->desired->experiment))
      return false;
   /* One that has something to mend only at the start would add its arm to every round. */
   if (stubs->tracer->frame.record.number > 1)
      vprof_stubs_saw(stubs, VPROF_FIX_BIT(fix));
   return stubs->chosen & VPROF_FIX_BIT(fix);
}

bool
vprof_fix_keep(struct vprof_stubs *stubs, struct pipe_resource *resource)
{
   if (!(stubs->chosen & VPROF_FIX_BIT(VPROF_FIX_RESOURCE_CHURN)) ||
       stubs->pooled == ARRAY_SIZE(stubs->pool) || resource->bind & NOT_OURS_TO_KEEP ||
       resource->next)
      return false;
   pipe_reference_init(&resource->reference, 1);
   stubs->pool[stubs->pooled++] = resource;
   return true;
}

static bool
are_alike(const struct pipe_resource *a, const struct pipe_resource *b)
{
   return a->target == b->target && a->format == b->format && a->width0 == b->width0 &&
          a->height0 == b->height0 && a->depth0 == b->depth0 && a->array_size == b->array_size &&
          a->last_level == b->last_level && a->nr_samples == b->nr_samples &&
          a->usage == b->usage && a->bind == b->bind && a->flags == b->flags;
}

/* The oldest, which is least likely to be in use still. */
struct pipe_resource *
vprof_fix_reuse(struct vprof_stubs *stubs, const struct pipe_resource *template)
{
   for (unsigned i = 0; i < stubs->pooled; i++) {
      struct pipe_resource *resource = stubs->pool[i];

      if (are_alike(resource, template)) {
         memmove(&stubs->pool[i], &stubs->pool[i + 1], (--stubs->pooled - i) * sizeof(void *));
         return resource;
      }
   }
   return NULL;
}

void
vprof_fix_empty_pool(struct vprof_stubs *stubs)
{
   stubs->chosen &= ~(uint32_t)VPROF_FIX_BIT(VPROF_FIX_RESOURCE_CHURN);
   while (stubs->pooled)
      pipe_resource_reference(&stubs->pool[--stubs->pooled], NULL);
}

static uint64_t
hash_image(struct pipe_context *pipe, struct pipe_resource *image)
{
   struct pipe_transfer *transfer;
   const uint8_t *row = pipe_texture_map(pipe, image, 0, 0, PIPE_MAP_READ, 0, 0, image->width0,
                                         image->height0, &transfer);
   uint64_t hash = 0;

   if (!row)
      return 0;
   for (unsigned y = 0; y < image->height0; y++, row += transfer->stride)
      hash = XXH64(row, util_format_get_stride(image->format, image->width0), hash);
   pipe->texture_unmap(pipe, transfer);
   return hash;
}

/* In the first frame of a block, whose time does not count. */
void
vprof_fix_note_image(struct vprof_stubs *stubs, struct pipe_resource *window)
{
   const struct vprof_experiment *experiment = stubs->desired->experiment;
   struct vprof_tracer *tracer = stubs->tracer;
   bool is_first = stubs->block_is_new;

   stubs->block_is_new = false;
   if (!is_first || !experiment || !(experiment->seen & VPROF_ALL_FIXES) ||
       stubs->chosen & ~(uint32_t)VPROF_ALL_FIXES || tracer->stubs.round % IMAGE_EVERY != 2 ||
       window->nr_samples > 1 || !vprof_call_begin(tracer, VPROF_FUNCTION_contents))
      return;

   uint64_t hash = hash_image(stubs->pipe, window);
   vprof_call_end(tracer);
   vprof_note_image(vprof_tracer_stream(tracer), (struct vprof_image_record){hash});
}

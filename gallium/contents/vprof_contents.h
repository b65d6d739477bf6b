/* SPDX-License-Identifier: MIT */

/* Captures what a context draws, and what with.
 *
 * Reading it back stalls the pipeline. Each such stretch is recorded as one
 * call that is not the program's, and the frame is marked as slowed.
 */

#ifndef VPROF_GALLIUM_CONTENTS_H
#define VPROF_GALLIUM_CONTENTS_H

#include "common/format/vprof_contents.h"
#include "gallium/core/vprof_recording.h"
#include "gallium/core/vprof_tracer.h"

struct gl_framebuffer;

#define VPROF_CONTENTS_OF_DRAWS (VPROF_CONTENT_UNIFORMS | VPROF_CONTENT_VERTICES)

struct vprof_contents {
   struct gl_context *gl;
   struct pipe_context *pipe;
   struct vprof_tracer *tracer;

   uint32_t chosen;
   uint32_t taken; /* in this frame */
   struct vprof_store *store;
   uint64_t last_draw; /* its call's number plus one */

   /* The upload in progress, or NULL. */
   const struct gl_texture_image *image;
   struct pipe_box region;
   uint64_t calls_before;
};

/* They go to that stream of that recording. To change those, choose none first. */
void vprof_contents_choose(struct vprof_contents *contents, uint32_t chosen,
                           struct vprof_recording *recording, uint64_t stream);
void vprof_contents_swap(struct vprof_contents *contents, struct pipe_resource *window);
/* Comes before the frame's record. */
void vprof_contents_end_frame(struct vprof_contents *contents);

/* In Mesa's GL front end: makes the draw, and takes what it read; or returns false. */
bool vprof_contents_draw(struct vprof_contents *contents, const struct pipe_draw_info *info,
                         unsigned drawid, const struct pipe_draw_indirect_info *indirect,
                         const struct pipe_draw_start_count_bias *draws, unsigned count);
/* Follows a draw into the driver. */
void vprof_contents_drawn(struct vprof_contents *contents);

void vprof_contents_begin_upload(struct vprof_contents *contents,
                                 const struct gl_texture_image *image, struct pipe_box region);
void vprof_contents_end_upload(struct vprof_contents *contents);

/* In a file each. They are given an item that has its frame and call, and fill in the rest. */
void vprof_images_take_window(struct vprof_contents *contents, struct vprof_item_record item,
                              struct pipe_resource *window);
void vprof_images_take_framebuffer(struct vprof_contents *contents, struct vprof_item_record item,
                                   const struct gl_framebuffer *fb);
void vprof_images_take_texture(struct vprof_contents *contents, struct vprof_item_record item,
                               const struct gl_texture_image *image, struct pipe_box region);
void vprof_uniforms_take(struct vprof_contents *contents, struct vprof_item_record item);
void vprof_vertices_take(struct vprof_contents *contents, struct vprof_item_record item,
                         const struct pipe_draw_info *info,
                         const struct pipe_draw_start_count_bias *range);

#endif

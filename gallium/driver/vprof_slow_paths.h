/* SPDX-License-Identifier: MIT */

/* Decides which slow path a call or a branch of Mesa's is, if any. The rules of the same names in
 * tools/analysis/findings/ say why each is slow.
 *
 * A call's path shows in what it asked of the winsys, so the virgl driver needs no hook. Mesa's
 * fallbacks work before the driver is called, so the patches mark those branches.
 */

#ifndef VPROF_DRIVER_SLOW_PATHS_H
#define VPROF_DRIVER_SLOW_PATHS_H

#include "gallium/core/vprof_resources.h"

#define VPROF_CHURN_KINDS    32
#define VPROF_RECENT_FENCES  8
#define VPROF_LINKED_HASHES  256
#define VPROF_UNIFORM_BLOCKS 8

#define VPROF_USE(name, ...) ((struct vprof_slow_use){VPROF_SLOW_##name, __VA_ARGS__})
#define VPROF_NO_USE         ((struct vprof_slow_use){0})

struct vprof_context;

/* What a context remembers for that. Its pointers are only ever compared. */
struct vprof_slow_path_clues {
   /* Of the frame in progress. */
   struct vprof_frame_clues {
      unsigned flushes, target_changes, fences;
      bool flushed_for_query;
      const struct pipe_fence_handle *recent_fences[VPROF_RECENT_FENCES];
   } frame;

   /* Of the GL call in progress. */
   struct vprof_slow_use conversion;
   bool staged, orphaned;

   const struct pipe_resource *targets[PIPE_MAX_COLOR_BUFS + 1]; /* that the driver has bound */
   bool maps_unsynchronized; /* so its own waits may be what keeps its data whole */

   bool sent_large_uniforms; /* for the next draw */
   struct vprof_uniform_sample {
      const struct gl_program *program;
      unsigned count;
      uint64_t hashes[16]; /* of as many parts of its default block */
      bool mostly_unchanged;
   } uniforms[VPROF_UNIFORM_BLOCKS];

   /* How many of each kind of resource were destroyed lately, and not yet made again. */
   struct vprof_churn {
      uint64_t kind, frame;
      unsigned count;
   } churn[VPROF_CHURN_KINDS];

   uint64_t linked[VPROF_LINKED_HASHES];
   char program[96]; /* the name of the one being compiled */
};

/* In vprof_transfer_paths.c. The first comes just before a timed transfer ends. */
void vprof_transfer_paths_mark(struct vprof_context *ctx, unsigned usage, bool unchanged);
/* After the driver has mapped a buffer, which had this storage before. */
void vprof_transfer_paths_mapped(struct vprof_context *ctx, struct pipe_transfer *transfer,
                                 const void *storage);
/* The driver's storage for a resource, or NULL if that is not known. */
const void *vprof_transfer_paths_storage(const struct vprof_context *ctx,
                                         struct pipe_resource *resource);
/* Whether a map for writing will first fetch what the host has. */
bool vprof_map_will_read_back(const struct vprof_context *ctx, struct pipe_resource *resource,
                              unsigned usage, const struct pipe_box *box);
/* Whether the program sends what the resource already has, as far as samples tell. */
bool vprof_upload_is_unchanged(struct vprof_context *ctx, const struct pipe_resource *resource,
                               const struct pipe_box *box, const void *data, size_t stride);
/* This level of it is written other than by such an upload. It may be NULL. */
void vprof_resource_written(struct vprof_context *ctx, const struct pipe_resource *resource,
                            unsigned level);
/* Whether a draw, a shader or another process may write it with no call that says so. */
bool vprof_resource_is_written_unseen(const struct vprof_context *ctx,
                                      const struct pipe_resource *resource);

/* In vprof_draw_paths.c. The first two come just before the call ends. */
void vprof_draw_paths_mark(struct vprof_context *ctx, const struct pipe_draw_info *info,
                           bool indirect, unsigned vertices);
void vprof_wait_paths_mark(struct vprof_context *ctx, const struct pipe_fence_handle *fence,
                           bool signalled);
/* Returns true if an experiment leaves this flush out. */
bool vprof_flush_is_dropped(struct vprof_context *ctx);

#endif

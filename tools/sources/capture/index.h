/* SPDX-License-Identifier: MIT */

/* Lets a large capture be opened, and a few of its frames be read, without unpacking the rest.
 *
 * For each chunk of the timed lanes the index has a chunk record, which sums up its calls or
 * commands, and then copies of the few records that the scan needs or that hold for later chunks.
 * It follows from those lanes alone. One that does not match them is ignored, and so is the index
 * of a damaged file: the scan must meet the damage to report it.
 */

#ifndef VPROF_INDEX_H
#define VPROF_INDEX_H

#include "capture.h"
#include "common/record/vprof_stream.h"

/* Returns NULL if the context is too small to need one. Its blocks go to the sink. */
struct vprof_index_builder *vprof_index_builder_create(const struct vprof_lanes *lanes,
                                                       vprof_sink sink, void *sink_data);
/* Takes each chunk as it is stored. These two accept NULL. */
void vprof_index_builder_add(struct vprof_index_builder *builder, const struct vprof_chunk *chunk,
                             const GByteArray *records);
void vprof_index_builder_destroy(struct vprof_index_builder *builder);

/* Gives the timed lanes their `ends`, if they have an index that can be used. */
void vprof_index_load(struct vprof_lanes *lanes);

/* Each returns the number of the chunk to begin with, which is 0 without an index. The first leaves
 * room for the meter to settle.
 */
unsigned vprof_index_find_frame(const struct vprof_lane_index *guest, uint64_t frame);
unsigned vprof_index_find_position(const struct vprof_lane_index *lane, uint64_t position);

#endif

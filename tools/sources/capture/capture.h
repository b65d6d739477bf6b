/* SPDX-License-Identifier: MIT */

/* An index of the chunks in one or more capture files.
 *
 * Only chunk headers are read here. Lanes with one stream id belong to one
 * context, whichever files they are in, so opening a guest's file together with
 * a host's already joins them.
 */

#ifndef VPROF_CAPTURE_H
#define VPROF_CAPTURE_H

#include "common/format/vprof_container.h"
#include "common/format/vprof_records.h"
#include "util/error.h"

struct vprof_file {
   char *path;
   int fd;
   bool truncated;
   uint64_t whole_size; /* up to the end of its last whole chunk */
   GArray *stream_ids;  /* of uint64_t */
   bool has_guest;
   bool has_partner; /* a file of the other side has one of its contexts */
   bool from_folder; /* and so was not named by the user */
};

struct vprof_chunk_place {
   struct vprof_chunk chunk;
   uint64_t offset; /* of the payload */
};

/* How far a lane has got after one of its chunks. The last two are of the guest's alone. */
struct vprof_chunk_end {
   uint64_t position, frame, calls;
};

struct vprof_lane_index {
   const struct vprof_file *file; /* NULL if the lane is absent */
   GArray *chunks;                /* of struct vprof_chunk_place */
   GArray *ends;                  /* of struct vprof_chunk_end, or NULL: see index.h */
   uint64_t bytes;                /* unpacked */
   bool closed;
};

struct vprof_lanes {
   uint64_t id;
   struct vprof_lane_index of[VPROF_LANE_COUNT];
   bool in_guest_file, in_host_file;
   GPtrArray *sites; /* of GBytes: blocks for that lane, once they have been resolved */
};

struct vprof_capture {
   GPtrArray *files;
   GPtrArray *streams; /* of struct vprof_lanes, in order of appearance */
   GArray
      *stored_sites; /* of struct vprof_lane_index: each file's, which are in no context's lanes */
   bool truncated;
   bool has_stray_host; /* some host's file has no partner */
};

/* Whether it is a regular file that begins as a capture does, if perhaps a damaged one. */
bool vprof_looks_like_capture(const char *path);

/* The paths of a folder's *.vprof files that have more than a header, in order of name. */
char **vprof_captures_in(const char *folder);

/* A path may be a folder of captures. */
struct vprof_capture *vprof_capture_open(char *const *paths, GError **error);
void vprof_capture_destroy(struct vprof_capture *capture);
typedef struct vprof_capture vprof_capture;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(vprof_capture, vprof_capture_destroy)

/* Reads and checks a chunk as it is stored. Returns false if it is damaged. */
bool vprof_chunk_read(const struct vprof_file *file, const struct vprof_chunk_place *place,
                      GByteArray *out);
/* Reads, checks and unpacks a chunk into `out`. Returns false if it is damaged. */
bool vprof_chunk_load(const struct vprof_file *file, const struct vprof_chunk_place *place,
                      GByteArray *out);

#endif

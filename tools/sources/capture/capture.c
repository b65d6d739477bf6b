/* SPDX-License-Identifier: MIT */

#include "capture.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <zstd.h>

#include "common/base/vprof_version.h"
#include "util/files.h"

/* Each takes memory to read. */
#define MAX_CONTEXTS    50000
#define ALWAYS_UNPACKED ((uint64_t)16 << 20)

static bool
read_at(int fd, void *out, size_t size, uint64_t offset)
{
   for (size_t done = 0; done < size;) {
      ssize_t got = pread(fd, (char *)out + done, size - done, (off_t)(offset + done));
      if (got == 0 || (got < 0 && errno != EINTR))
         return false;
      done += got > 0 ? (size_t)got : 0;
   }
   return true;
}

static void
destroy_file(void *data)
{
   struct vprof_file *file = data;

   if (file->fd >= 0)
      close(file->fd);
   g_array_unref(file->stream_ids);
   g_free(file->path);
   g_free(file);
}

static void
destroy_lanes(void *data)
{
   struct vprof_lanes *lanes = data;

   for (unsigned i = 0; i < VPROF_LANE_COUNT; i++) {
      g_clear_pointer(&lanes->of[i].chunks, g_array_unref);
      g_clear_pointer(&lanes->of[i].ends, g_array_unref);
   }
   g_clear_pointer(&lanes->sites, g_ptr_array_unref);
   g_free(lanes);
}

/* Names what a file that is not a capture seems to be. */
static const char *
guess_content(const uint8_t start[VPROF_FILE_HEADER_SIZE])
{
   if (!memcmp(start, "at", 2))
      return "; it looks like an apitrace file, which 'virglprof run FILE' replays and profiles";
   if (!memcmp(start, "# call", 6))
      return "; it looks like an apitrace profile. 'virglprof merge -cpu FILE -gpu FILE' joins two "
             "of those, and 'report' takes one";
   if (!memcmp(start + 1, "VPROF", 5))
      return "; it was one, but has been altered, as by a transfer in text mode";
   if (!memcmp(start, "\x1f\x8b", 2) || !memcmp(start, "\3757zX", 4) ||
       !memcmp(start, "\x28\xb5\x2f\xfd", 4))
      return "; it is compressed, so unpack it first";
   return "";
}

static bool
check_header(const struct vprof_file *file, uint64_t size, GError **error)
{
   uint8_t header[VPROF_FILE_HEADER_SIZE] = {0};
   size_t present = MIN(size, sizeof(header));
   unsigned major, minor;

   if (!size)
      return vprof_fail(error, "%s is empty", file->path);
   if (!read_at(file->fd, header, present, 0))
      return vprof_fail(error, "cannot read %s: %s", file->path, g_strerror(errno));
   if (!vprof_file_header_decode(header, &major, &minor))
      return vprof_fail(error, "%s is not a virglprof capture%s", file->path,
                        guess_content(header));
   if (present < sizeof(header))
      return vprof_fail(error, "%s ends inside its header, and holds nothing", file->path);
   if (major != VPROF_FORMAT_MAJOR) {
      return vprof_fail(
         error,
         "%s is in capture format %u.%u, and virglprof %s reads format %d; use a newer virglprof",
         file->path, major, minor, VPROF_VERSION, VPROF_FORMAT_MAJOR);
   }
   return true;
}

static struct vprof_lanes *
find_or_add(GHashTable *by_id, GPtrArray *in_order, uint64_t id)
{
   struct vprof_lanes *lanes = g_hash_table_lookup(by_id, &id);

   if (!lanes) {
      lanes = g_new0(struct vprof_lanes, 1);
      lanes->id = id;
      g_hash_table_insert(by_id, &lanes->id, lanes);
      g_ptr_array_add(in_order, lanes);
   }
   return lanes;
}

static void
add_chunk(struct vprof_lane_index *lane, const struct vprof_file *file,
          const struct vprof_chunk_place *place)
{
   if (!lane->file) {
      lane->file = file;
      lane->chunks = g_array_new(false, false, sizeof(*place));
   }
   if (place->chunk.size)
      g_array_append_vals(lane->chunks, place, 1);
   lane->bytes += place->chunk.unpacked_size;
   lane->closed = place->chunk.flags & VPROF_CHUNK_LAST;
}

/* Finds the next sound chunk header after a damaged one, or returns the file's size. */
static uint64_t
resynchronize(int fd, uint64_t offset, uint64_t size)
{
   uint8_t window[65536];
   struct vprof_chunk chunk;

   while (size - offset >= VPROF_CHUNK_HEADER_SIZE) {
      size_t length = MIN(size - offset, sizeof(window));
      if (!read_at(fd, window, length, offset))
         break;
      for (size_t i = 0; i + VPROF_CHUNK_HEADER_SIZE <= length; i++, offset++) {
         if (window[i] == 'V' && vprof_chunk_decode(&chunk, window + i))
            return offset;
      }
   }
   return size;
}

/* Nobody can tell whose chunk was lost, so every open lane gets one that fails to load. */
static void
mark_gap(GPtrArray *streams, const struct vprof_file *file)
{
   for (unsigned i = 0; i < streams->len; i++) {
      struct vprof_lanes *lanes = streams->pdata[i];
      for (unsigned lane = 0; lane < VPROF_LANE_COUNT; lane++) {
         const GArray *chunks = lanes->of[lane].chunks;
         if (chunks && chunks->len && !lanes->of[lane].closed &&
             g_array_index(chunks, struct vprof_chunk_place, chunks->len - 1).offset)
            add_chunk(&lanes->of[lane], file, &(struct vprof_chunk_place){.chunk.size = 1});
      }
   }
}

static GPtrArray *
index_chunks(struct vprof_file *file, uint64_t size)
{
   g_autoptr(GHashTable) by_id = g_hash_table_new(g_int64_hash, g_int64_equal);
   GPtrArray *streams = g_ptr_array_new_with_free_func(destroy_lanes);
   uint8_t header[VPROF_CHUNK_HEADER_SIZE];
   bool ended = false, damaged = false;

   file->whole_size = VPROF_FILE_HEADER_SIZE;
   for (uint64_t offset = VPROF_FILE_HEADER_SIZE;
        streams->len <= MAX_CONTEXTS && read_at(file->fd, header, sizeof(header), offset);) {
      struct vprof_chunk_place place = {.offset = offset + sizeof(header)};

      if (!vprof_chunk_decode(&place.chunk, header)) {
         offset = resynchronize(file->fd, offset + 1, size);
         if (offset < size)
            mark_gap(streams, file);
         damaged = true;
         continue;
      }
      offset = place.offset + place.chunk.size;
      if (offset > size)
         break;
      file->whole_size = offset;

      unsigned lane = place.chunk.lane;
      ended = lane == 0 && place.chunk.flags & VPROF_CHUNK_LAST;
      if (lane >= VPROF_LANE_GUEST && lane < VPROF_LANE_COUNT)
         add_chunk(&find_or_add(by_id, streams, place.chunk.stream)->of[lane], file, &place);
      file->has_guest |= lane == VPROF_LANE_GUEST;
   }
   file->truncated = !ended || damaged;
   return streams;
}

static void
swap_lane(struct vprof_lanes *a, struct vprof_lanes *b, enum vprof_lane lane)
{
   struct vprof_lane_index held = a->of[lane];

   a->of[lane] = b->of[lane];
   b->of[lane] = held;
}

/* A side can be there twice, from the ring and from the host's file: the fuller copy stays. */
static void
keep_fuller(struct vprof_lanes *kept, struct vprof_lanes *other)
{
   if (other->of[VPROF_LANE_GUEST].bytes > kept->of[VPROF_LANE_GUEST].bytes) {
      swap_lane(kept, other, VPROF_LANE_GUEST);
      swap_lane(kept, other, VPROF_LANE_ITEMS);
      swap_lane(kept, other, VPROF_LANE_BLOBS);
      swap_lane(kept, other, VPROF_LANE_INDEX);
      /* A guest may have timed the GPU itself. A host's times come before those. */
      if (!kept->of[VPROF_LANE_HOST].file && !other->of[VPROF_LANE_HOST].file)
         swap_lane(kept, other, VPROF_LANE_GPU);
   }
   for (enum vprof_lane lane = VPROF_LANE_LAUNCH; lane < VPROF_LANE_SITES; lane++) {
      if (other->of[lane].bytes > kept->of[lane].bytes)
         swap_lane(kept, other, lane);
   }
   if (other->of[VPROF_LANE_HOST].bytes > kept->of[VPROF_LANE_HOST].bytes) {
      swap_lane(kept, other, VPROF_LANE_HOST);
      swap_lane(kept, other, VPROF_LANE_GPU);
   }
}

/* Images are left out: a plain one packs to almost nothing, and only one is unpacked at a time. */
static bool
check_unpacked_size(const struct vprof_file *file, uint64_t size, const GPtrArray *streams,
                    GError **error)
{
   uint64_t unpacked = 0;

   for (unsigned i = 0; i < streams->len; i++) {
      const struct vprof_lanes *lanes = streams->pdata[i];

      for (enum vprof_lane lane = VPROF_LANE_GUEST; lane < VPROF_LANE_COUNT; lane++)
         unpacked += lane == VPROF_LANE_BLOBS ? 0 : lanes->of[lane].bytes;
   }
   if (unpacked <= ALWAYS_UNPACKED + VPROF_MAX_RATIO * size)
      return true;

   g_autofree char *text = g_format_size_full(unpacked, G_FORMAT_SIZE_IEC_UNITS);
   return vprof_fail(error, "%s would unpack to %s, over %d times its size, which is the limit",
                     file->path, text, VPROF_MAX_RATIO);
}

static bool
add_file(struct vprof_capture *capture, GHashTable *by_id, const char *path, GError **error)
{
   struct vprof_file *file = g_new0(struct vprof_file, 1);
   struct stat status;

   file->path = g_strdup(path);
   file->stream_ids = g_array_new(false, false, sizeof(uint64_t));
   g_ptr_array_add(capture->files, file);

   file->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
   if (file->fd < 0 || fstat(file->fd, &status))
      return vprof_fail(error, "cannot open %s: %s", path, g_strerror(errno));
   if (!S_ISREG(status.st_mode))
      return vprof_fail(error, "%s is a pipe or a device; save the capture to a file first", path);
   if (!check_header(file, (uint64_t)status.st_size, error))
      return false;

   g_autoptr(GPtrArray) streams = index_chunks(file, (uint64_t)status.st_size);
   if (!check_unpacked_size(file, (uint64_t)status.st_size, streams, error))
      return false;

   for (unsigned i = 0; i < streams->len; i++) {
      struct vprof_lanes *lanes = streams->pdata[i];
      g_array_append_val(file->stream_ids, lanes->id);

      struct vprof_lanes *kept = find_or_add(by_id, capture->streams, lanes->id);
      keep_fuller(kept, lanes);
      if (lanes->of[VPROF_LANE_SITES].file) {
         g_array_append_val(capture->stored_sites, lanes->of[VPROF_LANE_SITES]);
         lanes->of[VPROF_LANE_SITES] = (struct vprof_lane_index){0};
      }
      *(file->has_guest ? &kept->in_guest_file : &kept->in_host_file) = true;
   }
   if (capture->streams->len > MAX_CONTEXTS)
      return vprof_fail(error, "%s takes the number of contexts past %d,000, which is the limit",
                        path, MAX_CONTEXTS / 1000);
   return true;
}

char **
vprof_captures_in(const char *folder)
{
   g_auto(GStrv) all = vprof_files_in(folder, "*.vprof");
   g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
   struct stat status;

   /* A process killed in its first moments leaves less than a header. */
   for (char **path = all; *path; path++) {
      if (!stat(*path, &status) && S_ISREG(status.st_mode) &&
          status.st_size > VPROF_FILE_HEADER_SIZE)
         g_strv_builder_add(paths, *path);
   }
   return g_strv_builder_end(paths);
}

/* A vtest server writes a file for each client, so there may be thousands. */
static void
allow_many_files(void)
{
   struct rlimit limit;

   if (!getrlimit(RLIMIT_NOFILE, &limit)) {
      limit.rlim_cur = limit.rlim_max;
      setrlimit(RLIMIT_NOFILE, &limit);
   }
}

static bool
add_folder(struct vprof_capture *capture, GHashTable *by_id, const char *folder, GError **error)
{
   g_auto(GStrv) paths = vprof_captures_in(folder);

   if (access(folder, R_OK | X_OK))
      return vprof_fail(error, "cannot open %s: %s", folder, g_strerror(errno));
   if (!paths[0])
      return vprof_fail(error, "%s is a folder with no capture (*.vprof) in it", folder);

   allow_many_files();
   for (char **path = paths; *path; path++) {
      if (!add_file(capture, by_id, *path, error))
         return false;
      ((struct vprof_file *)capture->files->pdata[capture->files->len - 1])->from_folder = true;
   }
   return true;
}

bool
vprof_looks_like_capture(const char *path)
{
   uint8_t start[VPROF_FILE_HEADER_SIZE] = {0};
   struct stat status;

   if (!strcmp(path, "-") || stat(path, &status) || !S_ISREG(status.st_mode))
      return false;

   int fd = open(path, O_RDONLY | O_CLOEXEC);
   if (fd >= 0) {
      read_at(fd, start, sizeof(start), 0);
      close(fd);
   }
   /* The first byte may have been altered, as by a transfer in text mode. */
   return memmem(start, sizeof(start), "VPROF", strlen("VPROF")) || !memcmp(start, "\x89V", 2);
}

static void
survey_files(struct vprof_capture *capture, GHashTable *by_id)
{
   for (unsigned i = 0; i < capture->files->len; i++) {
      struct vprof_file *file = capture->files->pdata[i];

      for (unsigned j = 0; j < file->stream_ids->len; j++) {
         const struct vprof_lanes *lanes =
            g_hash_table_lookup(by_id, &g_array_index(file->stream_ids, uint64_t, j));
         file->has_partner |= lanes->in_guest_file && lanes->in_host_file;
      }
      capture->truncated |= file->truncated;
      capture->has_stray_host |= !file->has_guest && file->stream_ids->len && !file->has_partner;
   }
}

struct vprof_capture *
vprof_capture_open(char *const *paths, GError **error)
{
   g_autoptr(GHashTable) by_id = g_hash_table_new(g_int64_hash, g_int64_equal);
   struct vprof_capture *capture = g_new0(struct vprof_capture, 1);

   capture->files = g_ptr_array_new_with_free_func(destroy_file);
   capture->streams = g_ptr_array_new_with_free_func(destroy_lanes);
   capture->stored_sites = g_array_new(false, false, sizeof(struct vprof_lane_index));
   for (; *paths; paths++) {
      if (!(g_file_test(*paths, G_FILE_TEST_IS_DIR) ? add_folder : add_file)(capture, by_id, *paths,
                                                                             error)) {
         vprof_capture_destroy(capture);
         return NULL;
      }
   }
   survey_files(capture, by_id);
   return capture;
}

void
vprof_capture_destroy(struct vprof_capture *capture)
{
   if (!capture)
      return;
   for (unsigned i = 0; i < capture->stored_sites->len; i++)
      g_array_unref(g_array_index(capture->stored_sites, struct vprof_lane_index, i).chunks);
   g_array_unref(capture->stored_sites);
   g_ptr_array_unref(capture->streams);
   g_ptr_array_unref(capture->files);
   g_free(capture);
}

bool
vprof_chunk_read(const struct vprof_file *file, const struct vprof_chunk_place *place,
                 GByteArray *out)
{
   g_byte_array_set_size(out, place->chunk.size);
   return place->offset && read_at(file->fd, out->data, out->len, place->offset) &&
          vprof_checksum(out->data, out->len) == place->chunk.checksum;
}

bool
vprof_chunk_load(const struct vprof_file *file, const struct vprof_chunk_place *place,
                 GByteArray *out)
{
   g_autoptr(GByteArray) packed = g_byte_array_new();

   if (!(place->chunk.flags & VPROF_CHUNK_ZSTD))
      return vprof_chunk_read(file, place, out);
   g_byte_array_set_size(out, place->chunk.unpacked_size);
   return vprof_chunk_read(file, place, packed) &&
          ZSTD_decompress(out->data, out->len, packed->data, packed->len) == out->len;
}

/* SPDX-License-Identifier: MIT */

/* What a program can do that is slow on VirGL, and what an experiment can do about it. */

#ifndef VPROF_SLOW_PATHS_H
#define VPROF_SLOW_PATHS_H

/* The numbers are part of the capture format: append only. */
enum vprof_slow_path {
   VPROF_SLOW_NONE,
   VPROF_SLOW_MAP_BUSY_BUFFER,
   VPROF_SLOW_MAP_READS_BACK,
   VPROF_SLOW_BUFFER_READBACK,
   VPROF_SLOW_PIXEL_READBACK,
   VPROF_SLOW_UPLOAD_FROM_PBO,
   VPROF_SLOW_FORMAT_CONVERSION,
   VPROF_SLOW_RESOURCE_CHURN,
   VPROF_SLOW_SMALL_UPLOADS,
   VPROF_SLOW_UNCHANGED_UPLOAD,
   VPROF_SLOW_FINISH,
   VPROF_SLOW_FREQUENT_FLUSH,
   VPROF_SLOW_QUERY_WAIT,
   VPROF_SLOW_CLIENT_ARRAYS,
   VPROF_SLOW_PRIMITIVE_CONVERSION,
   VPROF_SLOW_LARGE_UNIFORM_BLOCK,
   VPROF_SLOW_SOFTWARE_FALLBACK,
   VPROF_SLOW_COMPRESSED_FALLBACK,
   VPROF_SLOW_MIPMAPS_EACH_FRAME,
   VPROF_SLOW_LATE_COMPILE,
   VPROF_SLOW_RECOMPILE,
   VPROF_SLOW_CONTEXT_SWITCHES,
   VPROF_SLOW_BLIT,
   /* No record has these. A reader works them out from calls. */
   VPROF_SLOW_HOST_SWIZZLE,
   VPROF_SLOW_SMALL_DRAWS,
   VPROF_SLOW_PROGRAM_SWITCHES,
   VPROF_SLOW_TARGET_SWITCHES,
   VPROF_SLOW_PATH_COUNT,
};

#define VPROF_SMALL_DRAW_VERTICES 256
#define VPROF_SMALL_UPLOAD_BYTES  4096
#define VPROF_LARGE_UNIFORM_BYTES 1024

/* Why the host took a slow path. X(NAME, words). Append only. */
#define VPROF_HOST_REASONS(X)                                                   \
   X(NONE, NULL)                                                                \
   X(SWIZZLE, "the two formats order their channels differently")               \
   X(SRGB, "the host must convert to or from sRGB itself")                      \
   X(RESOLVE, "it scales, flips, moves or converts a multisampled image")       \
   X(DEPTH, "it converts or filters depth")                                     \
   X(FORMAT, "the host cannot render to the format, or it scales a 3D texture") \
   X(CPU_COPY, "the host cannot copy the format, so its CPU does")              \
   X(ALPHA_TEST, "the alpha test")                                              \
   X(FLAT_SHADING, "flat shading")                                              \
   X(TWO_SIDES, "two-sided colour")                                             \
   X(POINTS, "drawing points")                                                  \
   X(STIPPLE, "polygon stipple")                                                \
   X(LOGIC_OP, "the logic operation")                                           \
   X(ORIGIN, "drawing to the window and to a texture, which are upside down")   \
   X(TARGET_FORMATS, "the formats of the targets")                              \
   X(TEXTURE_FORMATS, "the swizzles or kinds of the textures")                  \
   X(ATTRIBUTES, "the formats of the vertex attributes")                        \
   X(CLIPPING, "clip planes")                                                   \
   X(STAGES, "the other shaders that it is used with")

enum vprof_host_reason {
#define X(name, words) VPROF_BECAUSE_##name,
   VPROF_HOST_REASONS(X)
#undef X
   VPROF_HOST_REASON_COUNT
};

/* The words of VIRGL_DEBUG that slow a program. X(NAME, word). Append only. */
#define VPROF_DEBUG_FLAGS(X) \
   X(SYNC, "sync") X(XFER, "xfer") X(SHADER_SYNC, "shader_sync") X(NO_COHERENT, "nocoherent")

enum vprof_debug_flag {
#define X(name, word) VPROF_DEBUG_##name,
   VPROF_DEBUG_FLAGS(X)
#undef X
};

/* The slow paths that the wrapper can mend for a few frames. X(NAME, whether it is safe)
 *
 * One that is not may leave wrong data in a buffer or a texture for good.
 */
#define VPROF_FIXES(X)          \
   X(FREQUENT_FLUSH, true)      \
   X(FINISH, false)             \
   X(UNCHANGED_UPLOAD, false)   \
   X(MIPMAPS_EACH_FRAME, false) \
   X(MAP_READS_BACK, false)     \
   X(RESOURCE_CHURN, true)

enum vprof_fix {
#define X(name, safe) VPROF_FIX_##name,
   VPROF_FIXES(X)
#undef X
   VPROF_FIX_COUNT
};

/* Its place in a set of stubs, above those that a tag has room for and those of vprof_seen. */
#define VPROF_FIX_BIT(fix) (1 << (24 + (fix)))
#define VPROF_ALL_FIXES    (VPROF_FIX_BIT(VPROF_FIX_COUNT) - VPROF_FIX_BIT(0))

#endif

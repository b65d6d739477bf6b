/* SPDX-License-Identifier: MIT */

/* What Mesa's GL front end is doing while it calls the driver.
 *
 * A Gallium call does not say why it is made: glReadPixels is a resource
 * creation, a blit and a map. The patches mark such stretches, so that the
 * calls inside are named and charged as the user knows them. The numbers are
 * part of the capture format: append only.
 */

#ifndef VPROF_ACTIVITY_H
#define VPROF_ACTIVITY_H

/* X(NAME, GL name, cause, kind of object) */
#define VPROF_ACTIVITIES(X)                                       \
   X(NONE, NULL, NONE, NONE)                                      \
   X(SWAP, "SwapBuffers", NONE, NONE)                             \
   X(FLUSH, "glFlush", NONE, NONE)                                \
   X(FINISH, "glFinish", NONE, NONE)                              \
   X(BUFFER_DATA, "glBufferData", UPLOAD, BUFFER)                 \
   X(BUFFER_SUB_DATA, "glBufferSubData", UPLOAD, BUFFER)          \
   X(GET_BUFFER_SUB_DATA, "glGetBufferSubData", READBACK, BUFFER) \
   X(MAP_BUFFER, "glMapBuffer", NONE, BUFFER)                     \
   X(UNMAP_BUFFER, "glUnmapBuffer", NONE, BUFFER)                 \
   X(TEX_IMAGE, "glTex[Sub]Image", UPLOAD, TEXTURE)               \
   X(GET_TEX_IMAGE, "glGetTexImage", READBACK, TEXTURE)           \
   X(READ_PIXELS, "glReadPixels", READBACK, FRAMEBUFFER)          \
   X(QUAD_CLEAR, "glClear", NONE, NONE)                           \
   X(QUAD_COPY, NULL, NONE, NONE)                                 \
   X(FULL_BUFFER, NULL, NONE, NONE)                               \
   X(REPLAYER_FLUSH, "glretrace's flush", NONE, NONE)             \
   X(REPLAYER_FINISH, "glretrace's finish", NONE, NONE)

enum vprof_activity {
#define X(name, gl_name, cause, object) VPROF_ACTIVITY_##name,
   VPROF_ACTIVITIES(X)
#undef X
   VPROF_ACTIVITY_COUNT
};

#endif

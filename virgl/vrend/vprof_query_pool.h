/* SPDX-License-Identifier: MIT */

/* Keeps a GL context's spare query objects of one target. */

#ifndef VPROF_QUERY_POOL_H
#define VPROF_QUERY_POOL_H

#include <stdbool.h>

#include <epoxy/gl.h>

struct vprof_query_pool {
   GLuint *spare;
   unsigned count;
   unsigned capacity;
};

GLuint vprof_query_take(struct vprof_query_pool *pool);
/* Reads a finished query, and puts it back. */
GLuint64 vprof_query_collect(struct vprof_query_pool *pool, GLuint query);
/* These two take 0 for no query. */
bool vprof_query_is_ready(GLuint query);
void vprof_query_put_back(struct vprof_query_pool *pool, GLuint query, bool gl_current);
/* If the context is not current, its queries are left to go with it. */
void vprof_query_pool_finish(struct vprof_query_pool *pool, bool gl_current);

#endif

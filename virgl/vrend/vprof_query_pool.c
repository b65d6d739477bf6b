/* SPDX-License-Identifier: MIT */

#include "vprof_query_pool.h"

#include <stdlib.h>

GLuint
vprof_query_take(struct vprof_query_pool *pool)
{
   GLuint query = 0;

   if (pool->count)
      return pool->spare[--pool->count];
   glGenQueries(1, &query);
   return query;
}

bool
vprof_query_is_ready(GLuint query)
{
   GLuint ready = GL_TRUE;

   if (query)
      glGetQueryObjectuiv(query, GL_QUERY_RESULT_AVAILABLE, &ready);
   return ready;
}

void
vprof_query_put_back(struct vprof_query_pool *pool, GLuint query, bool gl_current)
{
   if (!query || !gl_current)
      return;

   if (pool->count == pool->capacity) {
      unsigned capacity = 2 * pool->capacity + 64;
      GLuint *spare = realloc(pool->spare, capacity * sizeof(*spare));
      if (!spare) {
         glDeleteQueries(1, &query);
         return;
      }
      pool->spare = spare;
      pool->capacity = capacity;
   }
   pool->spare[pool->count++] = query;
}

GLuint64
vprof_query_collect(struct vprof_query_pool *pool, GLuint query)
{
   GLuint64 result = 0;

   if (query)
      glGetQueryObjectui64v(query, GL_QUERY_RESULT, &result);
   vprof_query_put_back(pool, query, true);
   return result;
}

void
vprof_query_pool_finish(struct vprof_query_pool *pool, bool gl_current)
{
   if (gl_current && pool->count)
      glDeleteQueries((GLsizei)pool->count, pool->spare);
   free(pool->spare);
   *pool = (struct vprof_query_pool){0};
}
